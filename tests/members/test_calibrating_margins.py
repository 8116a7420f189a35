"""The steps from margins to probabilities, against plain formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from mcs_cli.members import margins


def along_classes(logits):
    return softmax(logits, axis=-1)


def test_labels_are_smoothed_as_if_by_two_more_rows():
    targets = margins.smoothed_targets(np.array([2, 0]), 3)
    assert_allclose(12 * targets, [[1, 1, 10], [10, 1, 1]])


def test_without_calibration_margins_are_logits():
    values = np.array([[2.0, 0, -1]])
    found = margins.calibrated(margins.uncalibrated(3), values, np.array([0]))
    assert_allclose(found, along_classes(values))


def test_calibration_minimises_the_weighted_log_loss_with_a_pull_towards_no_change():
    rng = np.random.default_rng(0)
    labels = np.array([0, 0, 0, 0, 1, 1, 2, 2])
    values = 5 * rng.normal(size=(8, 3)) + 12 * np.eye(3)[labels] + 20
    weights = np.array([1, 2, 3, 4, 1, 9, 2, 2.0])
    spread = (values - values.mean(axis=1, keepdims=True)).std()
    targets = 0.9 * np.eye(3)[labels] + 0.1 / 3

    def loss(point):
        logs = log_softmax(np.exp(point[0]) * values / spread + point[1:], axis=1)
        return 0.1 * point @ point / 2 - (weights / 3) @ (targets * logs).sum(axis=1)

    best = minimize(loss, np.zeros(4)).x
    found = margins.fit_calibration(values, labels, weights)
    assert found["slope"] == pytest.approx(np.exp(best[0]) / spread, rel=1e-3)
    assert_allclose(found["shifts"], best[1:], atol=2e-3)


def test_margins_that_are_all_equal_keep_their_slope():
    found = margins.fit_calibration(np.ones((4, 2)), np.array([0, 0, 0, 1]), np.ones(4))
    assert found["slope"] == 1
    assert found["shifts"][0] > 0 > found["shifts"][1]


@pytest.mark.parametrize(
    ("row", "logits"),
    [
        ([3, 1, 0], [6, 2, 5]),  # the label stays ahead
        ([2, 0.5, 0], [5 + 0.001 * 3, 1, 5]),  # it is overtaken, and keeps a thousandth of its lead
        ([0, 1, 0], [5 + 0.001**2, 2, 5]),  # it never had a lead
    ],
)
def test_calibration_never_overturns_the_classifiers_label(row, logits):
    scaling = {"slope": 2.0, "shifts": np.array([0, 0, 5])}
    found = margins.calibrated(scaling, np.array([row], float), np.array([0]))
    assert_allclose(found, along_classes([logits]), rtol=1e-12)


@pytest.mark.parametrize(
    ("decisions", "classes", "pairwise", "expected"),
    [
        ([3], 2, False, [[-1.5, 1.5]]),
        ([[3]], 2, True, [[-1.5, 1.5]]),
        ([[1, 4]], 2, False, [[1, 4]]),
        ([[2, -1, 3]], 3, False, [[2, -1, 3]]),
        ([[2, 1, 3]], 3, True, [[1 + 3 / 12, 0 + 1 / 6, -1 - 4 / 15]]),
        ([[1, 1, 1, 1, 1, 1]], 4, False, [[1.5 + 1 / 4, 0.5 + 1 / 6, -0.5 - 1 / 6, -1.5 - 1 / 4]]),
        ([[1, 2, 3, 4]], 4, True, [[1, 2, 3, 4]]),
    ],
)
def test_decisions_become_a_margin_for_each_class(decisions, classes, pairwise, expected):
    found = margins.margins_by_class(np.array(decisions, float), classes, pairwise)
    assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("decisions", "message"),
    [([1, np.nan, 0], "NaN or infinite values"), ([1], "gave 1 columns for 3 classes")],
)
def test_unusable_decisions_are_refused(decisions, message):
    with pytest.raises(ValueError, match=message):
        margins.margins_by_class(np.array([decisions], float), 3, False)


def test_the_sharpness_is_the_factor_of_the_grid_with_the_least_smoothed_log_loss():
    grid = np.geomspace(0.1, 30, 18)
    rng = np.random.default_rng(0)
    labels = np.array([0, 2, 1, 0, 0])
    targets = (6 / 7) * np.eye(3)[labels] + 1 / 21
    for unit in np.geomspace(0.01, 20, 25):
        values = unit * (np.eye(3)[labels] + 0.2 * rng.normal(size=(5, 3)))
        logs = np.log(along_classes(grid[:, None, None] * values) + 1e-12)
        best = grid[(targets * logs).sum(axis=(1, 2)).argmax()]
        assert margins.fit_sharpness(along_classes, values, labels) == pytest.approx(best)


def test_without_rows_the_sharpness_is_1():
    assert margins.fit_sharpness(along_classes, np.zeros((0, 2)), np.zeros(0, int)) == 1
