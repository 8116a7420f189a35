"""Calibrators recover true probabilities, and learn from cross-fitted scores."""

import numpy as np
import pytest
from helpers import calibrated, central_differences
from known_supports import as_known, as_outputs, binary, built, decided, learned, noisy
from numpy.testing import assert_allclose
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.isotonic import IsotonicRegression

from mcs_cli import Calibration, InputError, fuse
from mcs_cli.combine.calibrate import _LinearMapLoss


def test_temperature_undoes_a_power_and_isotonic_is_scikit_learns():
    chances, truth = calibrated(5000, prior=(1, 1))
    cubed = chances**3
    tempered = fuse(cubed, calibrate="temperature", known=cubed, truth=truth).scores
    assert_allclose(tempered, chances[0], atol=0.02)
    sharp = cubed[0, :, 1] / cubed[0].sum(axis=1)
    isotonic = fuse(cubed, calibrate="isotonic", known=cubed, truth=truth).scores
    assert_allclose(isotonic[:, 1], IsotonicRegression().fit_transform(sharp, truth), atol=1e-3)


def test_calibration_is_cross_fitted_behind_a_rule_that_memorises():
    rng = np.random.default_rng(0)
    known, asked = rng.dirichlet([1, 1], (2, 12, 400))
    learned = {"known": known, "truth": rng.integers(2, size=400), "calibrate": "temperature"}
    assert fuse(known, "bks", **learned).scores.max(axis=1).mean() < 0.65
    assert fuse(asked, "bks", **learned).scores.max(axis=1).mean() < 0.65


SUPPORTS, TRUTH = noisy(1, 18, 3, 0)
WEIGHTS = 1.0 + np.arange(18) % 4
KNOWN = as_known(SUPPORTS, TRUTH, weights=WEIGHTS)
LOGS = np.log(SUPPORTS[0])
TARGETS = 0.95 * np.eye(3)[TRUTH] + 0.05 / 3  # Platt's, for 18 rows


def log_loss(logits):
    return -(WEIGHTS / WEIGHTS.mean()) @ (TARGETS * log_softmax(logits, axis=1)).sum(axis=1)


def platts_loss(point, logs=LOGS):
    slope, shifts = point[0], point[1:]
    return log_loss(slope * logs + shifts) + 0.1 * shifts @ shifts / 2


def test_the_temperature_has_the_least_log_loss_on_smoothed_and_weighted_labels():
    best = minimize_scalar(lambda power: log_loss(power * LOGS)).x
    assert learned("calibrate", "temperature", KNOWN) == pytest.approx(best, rel=1e-4)
    scores = built("calibrate", "temperature").calibrated(2, np.array([[0.25, 0.75, 0]]))
    assert_allclose(scores, [[0.1, 0.9, 0]], atol=1e-9)


@pytest.mark.parametrize(("truth", "power"), [([0, 1], 100), ([1, 0], 0.01)])
def test_the_power_stays_between_a_hundredth_and_a_hundred(truth, power):
    known = as_known(binary([0.499, 0.501]), truth)
    assert learned("calibrate", "temperature", known) == pytest.approx(power, rel=1e-3)


def test_platts_map_has_the_least_penalised_log_loss():
    slope, *shifts = minimize(platts_loss, np.zeros(4), tol=1e-8).x
    state = learned("calibrate", "platt", KNOWN)
    assert_allclose([state["slope"], *state["shifts"]], [slope, *shifts], atol=1e-3)
    scores = built("calibrate", "platt").calibrated(state, SUPPORTS[0])
    assert_allclose(scores, softmax(slope * LOGS + shifts, axis=1), atol=1e-3)


def test_platt_never_turns_the_scores_round_but_still_fits_the_shifts():
    backwards = as_known(softmax(-LOGS, axis=1)[None], TRUTH, weights=WEIGHTS)
    best = minimize(lambda shifts: platts_loss(np.append(0.01, shifts), -LOGS), np.zeros(3)).x
    state = learned("calibrate", "platt", backwards)
    assert state["slope"] == 0.01
    assert_allclose(state["shifts"], best, atol=1e-3)


def test_newtons_method_has_exact_derivatives_and_converges_from_afar():
    loss = _LinearMapLoss(LOGS, TARGETS, WEIGHTS / WEIGHTS.mean())

    def gradient_at(point):
        return loss._derivatives(point, loss._evaluate(point)[1])[0]

    point = np.array([1.5, 0.3, -0.2, 0.7])
    value, probabilities = loss._evaluate(point)
    gradient, hessian = loss._derivatives(point, probabilities)
    assert value == pytest.approx(platts_loss(point))
    assert_allclose(gradient, central_differences(platts_loss, point, 1e-5), atol=1e-6)
    assert_allclose(hessian, central_differences(gradient_at, point, 1e-5), atol=1e-6)
    far = np.array([900.0, 5, 0, -5])
    assert_allclose(gradient_at(loss.minimise(far, slice(None))), 0, atol=1e-3)


def test_isotonic_curves_pool_weighted_rows_and_stop_short_of_certainty():
    chances = [0.1, 0.2, 0.3, 0.4, 0.4, 0.8, 0.9, 0.95]
    known = as_known(binary(chances), [0, 1, 0, 0, 1, 1, 1, 1], weights=[1, 2, 3, 3, 0, 1, 1, 1])
    state = learned("calibrate", "isotonic", known)
    assert_allclose(state[1], [[0.1, 0.2, 0.4, 0.8, 0.95], [0.1, 0.25, 0.25, 0.9, 0.9]])
    scores = built("calibrate", "isotonic").calibrated(state, binary([0, 0.3, 0.6])[0])
    assert_allclose(scores, binary([0.1, 0.25, 0.575])[0])


def test_a_score_that_only_weightless_rows_have_leaves_the_curve_as_it_is():
    known = as_known(binary([0.1, 0.5, 0.9]), [0, 1, 1], weights=[1, 0, 1])
    state = learned("calibrate", "isotonic", known)
    scores = built("calibrate", "isotonic").calibrated(state, binary([0.1, 0.9])[0])
    assert_allclose(scores, binary([0.2, 0.8])[0])


def returning(result):
    class Constant(Calibration):
        def calibrated(self, state, scores):
            return result

    return Constant


def test_a_users_calibration_is_scaled_and_checked_and_may_change_the_answer():
    outputs = as_outputs(binary([0.9]))
    decision = decided(outputs, calibrate=returning([[3, 1]]))
    assert decision.scores.tolist() == [[0.75, 0.25]]
    assert decision.labels.tolist() == [0]
    with pytest.raises(InputError, match=r"Constant returned the shape \(2,\)"):
        decided(outputs, calibrate=returning([3, 1]))
