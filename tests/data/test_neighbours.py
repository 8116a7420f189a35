"""The search for nearest neighbours."""

import numpy as np
import pytest
from helpers import blobs
from numpy.testing import assert_allclose

from mcs_cli.data.neighbours import (
    jittered,
    nearest,
    nearest_others,
    search_is_slow,
    tree_is_faster,
)


@pytest.mark.parametrize(("references", "features"), [(3, 2), (333, 40), (12_000, 2)])
def test_nearest_neighbours_by_scan_and_by_tree(references, features):
    points = blobs([references], features)[0]
    queries = blobs([9], features)[0] + 0.1
    squares = ((queries[:, None] - points) ** 2).sum(axis=2)
    indices, distances = nearest(points, queries, 5)
    assert (indices == squares.argsort(axis=1)[:, :5]).all()
    assert_allclose(distances, np.sort(squares)[:, :5], rtol=1e-2)


def test_a_point_is_not_its_own_neighbour_unless_it_is_alone():
    points = np.array([[0.0], [1], [3], [7]])
    assert nearest_others(points, 2).tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]
    assert nearest_others(points, 9, among=np.array([3])).tolist() == [[2, 1, 0]]
    assert nearest_others(points[:1], 2).tolist() == [[0]]


def test_jitter_moves_points_either_way_by_up_to_two_millionths():
    moves = jittered(np.ones((500, 2)), np.random.default_rng(0)) - 1
    assert_allclose([moves.min(), moves.max()], [-2e-6, 2e-6], rtol=0.02)


def test_a_tree_pays_for_many_references_in_few_dimensions():
    assert tree_is_faster(6401, 1)
    assert not tree_is_faster(6400, 1)
    assert not tree_is_faster(16_000, 3)
    assert not tree_is_faster(10**9, 10_000)


def test_a_search_is_slow_above_50000_references_where_no_tree_helps():
    assert search_is_slow(50_001, 20)
    assert not search_is_slow(50_000, 20)
    assert not search_is_slow(50_001, 2)
