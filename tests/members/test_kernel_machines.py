"""SVMs, least-squares SVMs and perceptrons, against plain solutions on a few rows."""

import numpy as np
import pytest
from helpers import blobs
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import zscore
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from small_samples import output_of, sample_of, spy_on

from mcs_cli.members import lssvm, perceptron, svm, svm_kernels
from mcs_cli.members.kernel_machine import default_gamma
from mcs_cli.members.samme import samme_round

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, Y = blobs([8, 6, 5], features=2, spread=2.5)
X = zscore(X)  # so that a member's scaling changes nothing
WEIGHTS = 1.0 + np.arange(19) % 3


def test_the_default_gamma_is_one_over_the_summed_variance():
    assert default_gamma(np.array([[0, 1], [2, 5]])) == 1 / 5
    assert default_gamma(np.ones((3, 2))) == 1


@pytest.mark.parametrize(
    "options",
    [{"kernel": "rbf", "C": 3, "gamma": 0.7}, {"kernel": "linear", "C": 0.5}, {"C": 0.01}],
)
def test_an_svms_supports_couple_the_margins_of_scikit_learns_pairs(options):
    peer = SVC(**options, decision_function_shape="ovo", tol=1e-6).fit(X, Y, WEIGHTS)
    ab, ac, bc = np.exp(peer.decision_function(X)).T
    expected = 1 / np.column_stack([1 + 1 / ab + 1 / ac, 1 + ab + 1 / bc, 1 + ac + bc])
    found = output_of(svm.SVM(**options), sample_of(X, Y, WEIGHTS, labels_only=True), X)
    assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), atol=2e-3)


@pytest.mark.parametrize(
    ("bound", "coefficient", "bias"),
    [(9, 0.5, 2), (0.25, 0.25, 1)],  # on the margin, and within it
)
def test_the_dual_of_two_points_puts_the_boundary_halfway(bound, coefficient, bias):
    points = np.array([[1], [3]], np.float32)
    duals, found_bias = svm_kernels.solve(points, np.array([bound, -bound], float), 0.0)
    assert (duals.tolist(), found_bias) == ([coefficient, -coefficient], bias)


@pytest.mark.parametrize("limit", ["CACHE_FLOATS", "BURST_OPERATIONS"])
def test_the_dual_is_the_same_with_the_least_cache_or_a_step_at_a_time(monkeypatch, limit):
    problem = (X.astype(np.float32), np.where(Y == 0, 3.0, -3.0), 0.7)
    duals, bias = svm_kernels.solve(*problem)
    monkeypatch.setattr(svm_kernels, limit, 1)
    limited_duals, limited_bias = svm_kernels.solve(*problem)
    assert_allclose(limited_duals, duals, atol=1e-5)
    assert limited_bias == pytest.approx(bias)


def test_an_svm_keeps_only_its_support_vectors():
    state = svm.SVM(C=100, gamma=0.05).fit(sample_of([-7, -1, 1, 7], [0, 0, 1, 1]))
    assert_allclose(state["centres"], [[-0.2], [0.2]])


def test_an_svms_margins_are_sharpened_by_three_folds_of_at_most_1500_rows(monkeypatch):
    solved = spy_on(monkeypatch, svm_kernels, "solve")
    sharpened = spy_on(monkeypatch, svm, "fit_sharpness")
    labels = np.arange(2999) >= 1500
    member = svm.SVM(kernel="linear")
    state = member.fit(sample_of(labels, labels))
    assert [len(points) for points, _, _ in solved] == [2999, 1000, 1000, 1000]
    _, margins, held_out_labels = sharpened[0]
    assert_allclose(margins[:, 0], 1 - 2 * held_out_labels, atol=1e-3)
    first = member.predict_proba(state, sample_of([0], [0]).features)[0]
    assert np.log(first[0] / first[1]) == pytest.approx(state["sharpness"], rel=1e-3)
    assert state["sharpness"] == pytest.approx(np.log(2 * 1502), rel=0.2)  # the smoothed odds


def test_an_svm_without_rows_to_hold_out_is_not_sharpened():
    assert svm.SVM().fit(sample_of([0, 1], [0, 1]))["sharpness"] == 1


def suykens_margins(train, weights, cost, gamma):
    """The margins (row, class) of all rows, from the linear system of the training rows."""
    kernel = rbf_kernel(X, X[train], gamma=gamma)
    system = np.pad(kernel[train] + np.diag(1 / (cost * weights[train])), (0, 1), constant_values=1)
    system[-1, -1] = 0
    signs = np.vstack([2 * np.eye(3)[Y[train]] - 1, np.zeros(3)])
    solution = np.linalg.solve(system, signs)
    return kernel @ solution[:-1] + solution[-1]


def test_an_lssvm_sharpens_suykens_margins_by_those_of_each_row_left_out(monkeypatch):
    sharpened = []

    def triple(supports, margins, labels):
        sharpened.append(margins)
        return 3

    monkeypatch.setattr(lssvm, "fit_sharpness", triple)
    found = output_of(lssvm.LSSVM(C=2, gamma=0.7), sample_of(X, Y, WEIGHTS), X)
    rows = np.arange(len(X))
    assert_allclose(found, softmax(3 * suykens_margins(rows, WEIGHTS, 2, 0.7), axis=1), atol=1e-3)
    left_out = [suykens_margins(rows != row, WEIGHTS, 2, 0.7)[row] for row in rows]
    assert_allclose(sharpened[0], left_out, atol=1e-3)


@pytest.mark.parametrize(("rows", "used"), [(300, 300), (301, 151)])
def test_an_lssvm_has_its_number_of_centres_and_sharpens_on_300_rows(monkeypatch, rows, used):
    sharpened = spy_on(monkeypatch, lssvm, "fit_sharpness")
    state = lssvm.LSSVM(centres=4).fit(sample_of(range(rows), np.arange(rows) % 2))
    assert state["centres"].shape == (4, 1)
    assert state["gamma"] == pytest.approx(1)
    _, margins, _ = sharpened[0]
    assert len(margins) == used


def test_a_round_of_samme_raises_the_wrong_rows_by_the_odds():
    vote, weights = samme_round(np.array([True, False, False]), np.array([2.0, 5, 3]), 3)
    assert vote == pytest.approx(np.log(4 * 2))
    assert_allclose(weights, np.array([16, 5, 3]) * 10 / 24)


@pytest.mark.parametrize(("wrong", "sign"), [(False, 1), (True, -1)])
def test_a_member_that_is_always_right_or_wrong_gets_a_finite_vote(wrong, sign):
    vote, weights = samme_round(np.full(2, wrong), np.array([1.0, 3]), 2)
    assert vote == pytest.approx(sign * np.log(1e10))
    assert_allclose(weights, [1, 3])


def test_boosted_machines_vote_by_their_samme_weights():
    weights = WEIGHTS
    tally = np.zeros((len(X), 3))
    for _ in range(3):
        answers = suykens_margins(np.arange(len(X)), weights, 0.2, 0.7).argmax(axis=1)
        vote, weights = samme_round(answers != Y, weights, 3)
        tally += vote * np.eye(3)[answers]
    member = lssvm.BoostedLSSVM(C=0.2, gamma=0.7, rounds=3)
    found = output_of(member, sample_of(X, Y, WEIGHTS), X)
    assert_allclose(found, tally / tally.sum(axis=1, keepdims=True), atol=1e-6)


def test_boosting_stops_at_a_machine_without_errors():
    assert len(lssvm.BoostedLSSVM().fit(sample_of([0, 1], [0, 1]))["says"]) == 1


@pytest.mark.parametrize(
    ("votes", "kept"), [([2, 0.5, 0, 3], [2, 0.5]), ([-1, 3, -1, 3], [1e-6, 3])]
)
def test_boosting_stops_before_a_machine_no_better_than_chance_but_keeps_the_first(
    monkeypatch, votes, kept
):
    script = iter(votes)
    monkeypatch.setattr(lssvm, "samme_round", lambda wrong, weights, _: (next(script), weights))
    state = lssvm.BoostedLSSVM(rounds=4).fit(sample_of([0, 0, 1], [0, 1, 1]))
    assert state["says"].tolist() == kept


def test_a_perceptron_follows_rosenblatts_rule_and_scales_its_planes(monkeypatch):
    monkeypatch.setattr(perceptron, "fit_sharpness", lambda *arguments: 3)
    inputs = np.column_stack([X, np.ones(len(X))])
    signs = 2 * np.eye(3)[Y] - 1
    planes = np.zeros((3, 3))  # (input, class)
    for row in np.tile(np.random.default_rng(4).permutation(len(X)), 2):
        is_wrong = signs[row] * (inputs[row] @ planes) <= 0
        planes += np.outer(inputs[row], signs[row] * is_wrong)
    mean_length = np.linalg.norm(planes) / 3**0.5
    found = output_of(perceptron.Perceptron(max_iter=2), sample_of(X, Y, seed=4), X)
    assert_allclose(found, softmax(3 * inputs @ planes / mean_length, axis=1), atol=1e-5)


def test_a_perceptron_sharpens_on_200_rows_and_may_learn_nothing(monkeypatch):
    sharpened = spy_on(monkeypatch, perceptron, "fit_sharpness")
    perceptron.Perceptron().fit(sample_of(range(210), np.arange(210) % 2))
    _, margins, _ = sharpened[0]
    assert len(margins) == 200
    assert_allclose(output_of(perceptron.Perceptron(), sample_of([0, 0], [0, 1]), [0]), 0.5)
