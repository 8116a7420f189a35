"""Rules that learn from out-of-fold outputs, by hand and against scikit-learn."""

import numpy as np
import pytest
from known_supports import LEARNED, noisy, shares, sure_of
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mcs_cli import fuse


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "weighted-vote": shares(2, 3),
        "weighted-mean": shares(0.75 * 0.2 + 0.5 * 0.9, 0.75 * 0.8 + 0.5 * 0.1),
        "single-best": shares(0.2, 0.8),
        "bayes": shares(0.5 / 3 * 1.5 / 3, 1.5 / 3 * 1.5 / 3),
        "bks": shares(0, 1),
        # The templates are (1, 0, .5, .5) and (.5, .5, .5, .5).
        "decision-templates": shares(1 - (1.28 + 0.32) / 4, 1 - (0.18 + 0.32) / 4),
    }.items(),
)
def test_trained_rules_worked_by_hand(name, expected):
    assert_allclose(fuse([[[0.2, 0.8]], [[0.9, 0.1]]], name, **LEARNED).scores, expected)


def test_bks_puts_an_unseen_pattern_to_the_vote():
    assert_allclose(fuse(sure_of([1], [1]), "bks", **LEARNED).scores, [[0, 1]])


def test_stacking_is_logistic_regression_on_the_logs():
    known, truth = noisy(3, 200, 3, 0)
    logs = np.log(np.maximum(known, 1e-5))
    inputs = np.hstack(logs - logs.mean(axis=2, keepdims=True))
    expected = LogisticRegression(C=1e6, tol=1e-9, max_iter=2000).fit(inputs, truth)
    stacked = fuse(known, {"name": "stacking", "decay": 0}, known=known, truth=truth)
    assert_allclose(stacked.scores, expected.predict_proba(inputs), atol=0.01)


def test_a_stack_of_good_models_beats_the_best_as_a_logit_stack_does():
    rng = np.random.default_rng(0)
    signal = 2.5 * rng.normal(size=6000)
    truth = (rng.random(6000) < 1 / (1 + np.exp(-signal))).astype(int)
    logits = signal + np.array([[0.3], [0.5], [0.6], [0.8]]) * rng.normal(size=(4, 6000))
    supports = 1 / (1 + np.exp(np.stack([logits, -logits], axis=2)))
    stacked = fuse(supports[:, 3000:], "stacking", known=supports[:, :3000], truth=truth[:3000])
    peer = LogisticRegression().fit(logits.T[:3000], truth[:3000]).predict_proba(logits.T[3000:])
    loss = log_loss(truth[3000:], stacked.scores)
    assert loss == pytest.approx(log_loss(truth[3000:], peer), abs=0.001)
    assert loss < min(log_loss(truth[3000:], own[3000:]) for own in supports)


@pytest.mark.parametrize("loss", ["brier", "error"])
def test_greedy_finds_two_members_whose_errors_cancel(loss):
    known = np.array([[[1, 0], [0.6, 0.4]], [[0.4, 0.6], [0, 1]], [[0, 1], [1, 0]]])
    decision = fuse(known, {"name": "greedy", "loss": loss}, known=known, truth=[0, 1])
    assert_allclose(decision.scores, known[:2].mean(axis=0))
