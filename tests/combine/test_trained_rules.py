"""Rules that learn from out-of-fold outputs, by hand and against scikit-learn."""

import numpy as np
import pytest
from known_supports import (
    LEARNED,
    as_known,
    as_outputs,
    built,
    decided,
    learned,
    noisy,
    shares,
    sure_of,
)
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mcs_cli import InputError, fuse
from mcs_cli.data.features import ClassList
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.net_kernels import probabilities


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


# Four classes, of which the last has no row.
WEIGHTED = as_known(
    sure_of([0, 0, 1, 1, 2], [0, 0, 1, 2, 2], classes=4), [0, 1, 1, 1, 2], weights=[3, 1, 2, 1, 0.5]
)


def test_bayes_multiplies_the_prior_by_smoothed_and_weighted_confusions():
    scores = decided(as_outputs(sure_of([1], [2], classes=4)), "bayes", WEIGHTED).scores
    by_class = [3 * (0.25 / 4) ** 2, 4 * 3.25 / 5 * 1.25 / 5, 0.5 * 0.25 / 1.5 * 0.75 / 1.5, 0]
    assert_allclose(scores, shares(*by_class))


def test_bks_gives_a_pattern_its_weighted_classes_and_a_new_one_its_votes():
    outputs = as_outputs(sure_of([0, 1, 2, 0, 3], [0, 2, 2, 1, 3], classes=4))
    expected = [[0.75, 0.25, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0.5, 0.5, 0, 0], [0, 0, 0, 1]]
    assert_allclose(decided(outputs, "bks", WEIGHTED).scores, expected)


def test_a_decision_template_is_a_weighted_mean_and_a_class_without_rows_has_none():
    profile, _ = noisy(2, 1, 4, 0)
    similarities = []
    for label in range(3):
        weights = WEIGHTED.weights * (WEIGHTED.truth == label)
        template = np.average(WEIGHTED.outputs.supports, axis=1, weights=weights)
        similarities.append(1 - np.mean((profile[:, 0] - template) ** 2))
    scores = decided(as_outputs(profile), "decision-templates", WEIGHTED).scores
    assert_allclose(scores, shares(*similarities, 0))


def test_a_stack_shrinks_how_each_member_differs_from_the_rest():
    supports, truth = noisy(3, 12, 4, 0)
    supports[0, 0] = [0, 0.5, 0.25, 0.25]
    known = as_known(supports, truth)
    logs = np.log(supports.clip(1e-5))
    logs -= logs.mean(axis=2, keepdims=True)
    shared = logs.mean(axis=0)
    inputs = np.hstack((logs - shared) * 2 / 3 + shared / np.sqrt(3))
    regression = Logistic(decay=1.0).fit_inputs(inputs, known.targets())
    scores = decided(known.outputs, "stacking", known).scores
    assert_allclose(scores, probabilities(regression, inputs), atol=1e-3)
    saved_net = learned("rule", "stacking", known)["net"]
    assert_allclose(scores, probabilities(saved_net, inputs), atol=1e-5)


def test_a_stack_from_an_older_file_takes_the_centred_supports():
    known = as_known(*noisy(2, 12, 3, 0))
    state = learned("rule", "stacking", known) | {"on_logs": False}
    scores = built("rule", "stacking").predict_proba(state, known.outputs, None).values
    assert_allclose(scores, probabilities(state["net"], np.hstack(known.outputs.supports) - 1 / 3))


def test_a_stack_has_at_most_half_a_million_weights():
    stacking = built("rule", "stacking")
    stacking.check(50, ClassList.numbered(100))
    stacking.check(None, ClassList.numbered(707))
    with pytest.raises(InputError, match=r"510,000 weights .* limit of 500,000; use greedy"):
        stacking.check(51, ClassList.numbered(100))
