"""The search for nearest neighbours."""

import numpy as np
import pytest
from helpers import blobs
from numpy.testing import assert_allclose

from mcs_cli.data.neighbours import nearest


@pytest.mark.parametrize(("references", "features"), [(3, 2), (333, 40), (12_000, 2)])
def test_nearest_neighbours_by_scan_and_by_tree(references, features):
    points = blobs([references], features)[0]
    queries = blobs([9], features)[0] + 0.1
    squares = ((queries[:, None] - points) ** 2).sum(axis=2)
    indices, distances = nearest(points, queries, 5)
    assert (indices == squares.argsort(axis=1)[:, :5]).all()
    assert_allclose(distances, np.sort(squares)[:, :5], rtol=1e-2)
