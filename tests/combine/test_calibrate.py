"""Calibrators recover true probabilities, and learn from cross-fitted scores."""

import numpy as np
from helpers import calibrated
from numpy.testing import assert_allclose
from sklearn.isotonic import IsotonicRegression

from mcs_cli import fuse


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
