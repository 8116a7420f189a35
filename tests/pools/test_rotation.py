"""Rotation forest."""

import numpy as np
from helpers import states
from numpy.testing import assert_allclose

from mcs_cli import Ensemble


def test_rotations_are_orthogonal_blocks_and_help_on_a_slanted_border():
    x = np.random.default_rng(0).normal(size=(1200, 6))
    x[:, 1:] += x[:, :1]
    y = x[:, 1] + x[:, 2] > x[:, 3] + x[:, 4]
    rotated = Ensemble("c45", {"name": "rotation", "size": 10}).fit(x[:200], y[:200])
    bagged = Ensemble("c45", {"name": "bagging", "size": 10}).fit(x[:200], y[:200])
    matrix = states(rotated)[0]["projection"]["matrix"]
    assert_allclose(matrix @ matrix.T, np.eye(6), atol=1e-5)
    assert np.count_nonzero(matrix) == 18
    assert rotated.score(x[200:], y[200:]) > bagged.score(x[200:], y[200:]) + 0.02
