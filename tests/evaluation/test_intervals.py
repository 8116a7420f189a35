"""Intervals of a score on one set of rows, against SciPy's and by simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_rel

from mcs_cli.evaluation.intervals import paired_gain, score_with_interval
from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.registry.components import component


def metric(name):
    return component(Metric, name).built


def two_models(rows, rng, prior=0.2):
    """The answers of two equally good, calibrated models, whose errors are correlated."""
    truth = (rng.random(rows) < prior).astype(int)
    shared = rng.normal(size=rows)
    models = []
    for _ in range(2):
        signal = 2 * truth - 1 + 0.8 * shared + 0.6 * rng.normal(size=rows)
        p = 1 / (1 + np.exp(-2 * signal) * (1 - prior) / prior)
        models.append(Answers(truth, (p > 0.5).astype(int), np.column_stack([1 - p, p]), 1))
    return models


@pytest.mark.parametrize("wrong", [0, 3, 70])
def test_accuracy_has_wilsons_interval(wrong):
    truth = np.arange(200) % 2
    answers = Answers(truth, np.where(np.arange(200) < wrong, 1 - truth, truth), np.ones((200, 2)))
    score = score_with_interval(metric("accuracy"), answers, np.arange(200))
    expected = binomtest(200 - wrong, 200).proportion_ci(method="wilson")
    assert (score.low, score.high) == pytest.approx(expected, abs=0.001)


def test_a_mean_loss_is_compared_by_the_paired_t_test():
    first, second = two_models(150, np.random.default_rng(0))
    scores = [score_with_interval(metric("brier"), one, np.arange(150)) for one in (first, second)]
    losses = [(one.scores[:, 1] - one.truth) ** 2 for one in (second, first)]
    expected = ttest_rel(*losses)
    gain = paired_gain(*scores, direction=-1, unseen=0)
    assert gain.p == pytest.approx(expected.pvalue)
    assert (gain.low, gain.high) == pytest.approx(expected.confidence_interval())


@pytest.mark.parametrize("name", ["balanced-accuracy", "f1", "roc-auc", "log-loss", "mcc"])
def test_intervals_cover_and_equal_models_are_seldom_told_apart(name):
    rng = np.random.default_rng(0)
    scorer = metric(name)
    truth = scorer.score(two_models(100_000, rng)[0])
    covered = []
    told_apart = []
    for _ in range(120):
        blocks = np.arange(200) % 20
        first, second = (score_with_interval(scorer, one, blocks) for one in two_models(200, rng))
        covered += [score.low <= truth <= score.high for score in (first, second)]
        told_apart.append(paired_gain(first, second, scorer.direction, 0.05).p < 0.05)
    assert 0.9 <= np.mean(covered) < 1
    assert np.mean(told_apart) <= 0.07
