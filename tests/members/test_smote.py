"""Balancing classes by SMOTE."""

import numpy as np
from helpers import blobs
from numpy.testing import assert_allclose

from mcs_cli.members import smote


def test_smote_balances_classes_of_four_rows_and_of_one():
    line = np.array([[i, 2 * i] for i in (0, 1, 2, 3)])
    points = np.vstack([blobs([20], 2)[0], line, [[7, 7]]]).astype(np.float32)
    grown, labels = smote.balance(
        points, np.repeat([0, 1, 2], [20, 4, 1]), 5, np.random.default_rng(0)
    )
    assert np.bincount(labels).tolist() == [20, 20, 20]
    assert (grown[labels == 2] == 7).all()
    between = grown[labels == 1]
    assert_allclose(between[:, 1], 2 * between[:, 0])
    assert 0 <= between.min() <= between.max() <= 6
    assert len(np.unique(between[:, 0])) == 20
