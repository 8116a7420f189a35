"""Pools whose members see different columns."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import blobs, states
from stub_trainer import stub_trainer

from mcs_cli import Ensemble, InputError
from mcs_cli.members import net_kernels
from mcs_cli.pools import subspaces
from mcs_cli.pools.pool import Pool
from mcs_cli.pools.subspaces import Subspaces
from mcs_cli.registry.components import component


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


def test_each_listed_block_gets_one_member_of_each_kind():
    pool = Subspaces(blocks=[[2], [0, 1], [1]])
    members = pool.fit(stub_trainer([0, 1], x=np.zeros((2, 3)), kinds=2))
    assert [member["columns"] for member in members] == [(2,), (2,), (0, 1), (0, 1), (1,), (1,)]
    assert pool.most_columns(3) == 2
    assert (Subspaces().member_count(2, 7), Subspaces().most_columns(7)) == (6, 3)


def test_listed_columns_are_names_or_positions_that_exist():
    names = ["size", "weight", "age"]
    assert Subspaces.positions([["age", 0], [2]], names) == [[2, 0], [2]]
    assert Subspaces.positions(None, names) is None
    with pytest.raises(InputError, match="`blocks` has column 3; use 0 to 2"):
        Subspaces.positions([[3]], names)
    with pytest.raises(InputError, match="did you mean 'weight'"):
        Subspaces.positions([["wieght"]], names)


def test_the_bounds_of_the_options():
    for options in ({"blocks": [[0]]}, {"partitions": 1}, {"partitions": 10_000}):
        component(Pool, {"name": "subspaces", **options})
    for options in ({"blocks": []}, {"blocks": [[]]}, {"blocks": [[-1]]}, {"partitions": 10_001}):
        with pytest.raises(InputError):
            component(Pool, {"name": "subspaces", **options})


@pytest.fixture
def judged_blocks(monkeypatch):
    """Replaces the nets by judges that are right where a block's first input is above its mean.

    A wrong judge prefers the next class, and every judge likes the one after that least.
    """
    blocks = []

    def fit_inputs(inputs, targets, rng):
        blocks.append(inputs)
        return targets

    def probabilities(targets, inputs):
        next_class = np.roll(targets, 1, axis=1)
        return targets + next_class * np.where(inputs[:, :1] > 0, 0.5, 2)

    monkeypatch.setattr(subspaces, "BP", lambda: SimpleNamespace(fit_inputs=fit_inputs))
    monkeypatch.setattr(net_kernels, "probabilities", probabilities)
    return blocks


def test_the_partition_whose_judges_disagree_most_wins(judged_blocks):
    # Column 0 always leads a block. The other is led by 1 or by 2, of which one is unlike 0.
    alike = np.array([1, 1, 1, -1, -1, -1])
    for unlike_column in (1, 2):
        x = np.tile(alike[:, None], 4)
        x[:, unlike_column] = -alike
        members = Subspaces(block_size=2).fit(stub_trainer([0, 1, 2] * 2, x=x))
        assert {member["columns"][0] for member in members} == {0, unlike_column}
    assert [inputs.shape for inputs in judged_blocks] == [(6, 2)] * 12  # each block once


def test_columns_that_fit_one_block_need_no_search(judged_blocks):
    (member,) = Subspaces().fit(stub_trainer([0, 1], x=np.eye(2, 3)))
    assert (member["columns"], judged_blocks) == ((0, 1, 2), [])
