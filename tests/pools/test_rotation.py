"""Rotation forest."""

import numpy as np
import pytest
from helpers import states
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from stub_trainer import stub_trainer

from mcs_cli import Ensemble, InputError
from mcs_cli.data.encoding import encode
from mcs_cli.pools.rotation import Rotation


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


class InOrder:
    """A generator that shuffles nothing, and notes the size of each draw of rows."""

    def __init__(self, *class_draws):
        self.class_draws = np.array(class_draws)
        self.draws = []

    def permutation(self, count):
        return np.arange(count)

    def random(self, classes):
        return self.class_draws

    def integers(self, count, size=None):
        if size is None:
            return 0
        self.draws.append((size, count))
        return np.arange(size)


def test_a_block_gets_the_principal_axes_of_a_share_of_some_classes_rows():
    x = np.random.default_rng(0).normal(size=(24, 5)).cumsum(axis=1)
    labels = np.arange(24) % 3
    # Class 1 is chosen, and class 0 because it has the random row.
    trainer = stub_trainer(labels, x=x, generator=InOrder(0.9, 0.49, 0.51))
    projection = Rotation().fit_member(trainer, 0)["projection"]

    points = encode(projection["encoding"], trainer.sample.features)[labels < 2][:12]
    expected = np.zeros((5, 5))
    for block in (slice(0, 3), slice(3, 5)):
        expected[block, block] = PCA().fit(points[:, block]).components_[::-1].T
    assert_allclose(abs(projection["matrix"]), abs(expected), atol=1e-4)


@pytest.mark.parametrize(
    ("rows", "share", "draw"),
    [(1999, 1.0, (1999, 1999)), (2000, 1.0, (1000, 1000)), (10, 0.01, (1, 10))],
)
def test_axes_come_from_at_least_one_row_and_under_two_thousand(rows, share, draw):
    generator = InOrder(0, 0)
    Rotation(rows=share).fit_member(stub_trainer(np.arange(rows) % 2, generator=generator), 0)
    assert generator.draws == [draw]


def test_at_most_two_thousand_columns_are_rotated():
    assert Rotation().member_count(1, 2000) == 10
    with pytest.raises(InputError, match="2,001 columns to rotate"):
        Rotation().member_count(1, 2001)
