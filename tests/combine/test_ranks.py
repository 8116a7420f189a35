"""Averaging of ranks, with and without labels."""

import numpy as np
import pytest
from known_supports import as_known, as_outputs, binary, built, decided, learned
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from mcs_cli import fuse
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.net_kernels import probabilities


def test_rank_averaging_ignores_each_models_scale():
    chances = np.array([[0.9, 0.91, 0.92], [0.3, 0.1, 0.5]])
    found = fuse(np.stack([1 - chances, chances], axis=2), "rank-mean").scores[:, 1]
    assert_allclose(found, np.array([0.5 + 1.5, 1.5 + 0.5, 2.5 + 2.5]) / 6)


def test_with_labels_a_mean_of_ranks_is_a_probability_that_keeps_their_order():
    rng = np.random.default_rng(0)
    truth = (rng.random(4000) < 0.05).astype(int)
    logits = np.array([[1], [5]]) * (2 * truth + rng.normal(size=(2, 4000)) - 1)
    supports = 1 / (1 + np.exp(np.stack([logits, -logits], axis=2)))
    learned = fuse(supports, "rank-mean", known=supports, truth=truth)
    assert learned.scores[:, 1].mean() == pytest.approx(truth.mean(), abs=0.005)
    assert learned.labels.mean() < 0.06
    plain = roc_auc_score(truth, fuse(supports, "rank-mean").scores[:, 1])
    assert roc_auc_score(truth, learned.scores[:, 1]) == pytest.approx(plain, abs=0.001)


def test_a_rank_counts_the_labelled_rows_below_and_half_of_the_equal_ones():
    known = as_known(binary([0.2, 0.6, 0.2, 0.9], [0.1, 0.2, 0.3, 0.4]), [0, 1, 0, 1])
    curve = learned("rule", "rank-mean", known)["curves"][0][1]
    expected = [[0, 0.2, 0.6, 0.9, 1], [1 / 8, 2 / 8, 5 / 8, 7 / 8, 15 / 16]]
    assert_allclose(curve, expected, atol=1e-8)
    assert curve[0, 0] < 0
    assert curve[0, -1] > 1

    def log_odds(second_ranks):
        ranks = binary(second_ranks)[0]
        return np.log(ranks / (1 - ranks))

    regression = Logistic().fit_inputs(log_odds([3 / 16, 8 / 16, 7 / 16, 14 / 16]), known.targets())
    scores = decided(as_outputs(binary([0.75], [0.15])), "rank-mean", known).scores
    assert_allclose(scores, probabilities(regression, log_odds([0.5])), atol=1e-4)
    scores = decided(as_outputs(binary([0.9], [0.3])), "rank-mean", known).scores
    assert_allclose(scores, probabilities(regression, log_odds([0.75])), atol=1e-4)


def test_a_long_curve_is_thinned_evenly_to_500_knots():
    chances = np.arange(1, 1000) / 1000
    known = as_known(binary(chances), np.arange(999) % 2)
    knots, ranks = learned("rule", "rank-mean", known)["curves"][0][1]
    assert_allclose(knots[1:-1], chances[::2])
    assert_allclose(ranks[1:-1], (np.arange(0, 999, 2) + 0.5) / 999)


def test_ranks_need_either_labels_or_the_rows_beside():
    rule = built("rule", "rank-mean")
    assert not rule.needs_labels
    assert rule.reads_batch(labelled=False)
    assert not rule.reads_batch(labelled=True)
