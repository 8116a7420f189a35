"""Pools whose members see different columns."""

import numpy as np
from helpers import blobs, states

from mcs_cli import Ensemble


def columns_of(pool, x, y, member="naive-bayes"):
    return [tuple(one["columns"]) for one in states(Ensemble(member, pool).fit(x, y))]


def test_subspaces_cut_all_columns_into_blocks_and_are_the_same_for_any_member():
    x, y = blobs([30, 30], features=8, spread=4)
    blocks = columns_of("subspaces", x, y)
    assert [len(block) for block in blocks] == [3, 3, 2]
    assert sorted(sum(blocks, ())) == list(range(8))
    assert columns_of("subspaces", x, y, "evidential-net") == blocks


def test_the_most_diverse_partition_keeps_twin_columns_together():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    x = rng.normal(y[:, None], size=(400, 2))[:, [0, 1, 0, 1]]  # split twins give equal members
    assert sorted(columns_of({"name": "subspaces", "block_size": 2}, x, y)) == [(0, 2), (1, 3)]


def test_random_subspaces_differ_and_a_small_pool_starts_a_large_one():
    x, y = blobs([20, 20], features=9)
    few = columns_of({"name": "random-subspace", "size": 3}, x, y)
    many = columns_of({"name": "random-subspace", "size": 8}, x, y)
    assert many[:3] == few
    assert {len(block) for block in many} == {5}
    assert len(set(many)) > 5
