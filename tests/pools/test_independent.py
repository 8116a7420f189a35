"""Bagging and restarts."""

from types import SimpleNamespace

import numpy as np
import pytest
from helpers import blobs, states
from numpy.testing import assert_allclose
from stub_trainer import stub_trainer

from mcs_cli import Ensemble, InputError
from mcs_cli.pools.independent import Bagging, RandomPatches, RandomSubspace, Single, bootstrap
from mcs_cli.pools.pool import Pool
from mcs_cli.registry.components import component


def test_a_bootstrap_draws_as_many_rows_as_there_are():
    counts = bootstrap(10_000, 10_000, np.random.default_rng(1))
    assert counts.sum() == 10_000
    assert np.mean(counts > 0) == pytest.approx(1 - 1 / np.e, abs=0.02)


def test_restarts_differ_only_in_their_seeds():
    model = Ensemble("bp", {"name": "restarts", "size": 2}).fit(*blobs([20, 20]))
    first, second = (member["state"] for member in states(model))
    assert_allclose(first["encoding"]["scaling"], second["encoding"]["scaling"])
    assert not np.allclose(first["weights"], second["weights"])


def test_each_draw_picks_the_row_at_its_share_of_the_way():
    generator = SimpleNamespace(random=lambda draws: np.array([0.1, 0.3, 0.49, 0.74]))
    assert bootstrap(4, 4, generator).tolist() == [1, 2, 1, 0]


def test_a_single_pool_has_each_listed_kind_once_on_all_the_data():
    members = list(Single().fit(stub_trainer([0, 1], kinds=3)))
    assert [member["index"] for member in members] == [0, 1, 2]
    assert all(member["drawn"] is None and member["columns"] is None for member in members)


@pytest.mark.parametrize(
    ("pool", "draws"), [(Bagging(), 10), (Bagging(rows=0.36), 4), (Bagging(rows=0.01), 1)]
)
def test_bagging_draws_a_share_of_the_rows_and_keeps_their_weights(pool, draws):
    weights = np.arange(2, 12)
    counts = pool.fit_member(stub_trainer([0, 1] * 5, weights), 0)["drawn"] / weights
    assert counts.sum() == draws
    assert not (counts % 1).any()


@pytest.mark.parametrize(("features", "count"), [(1, 1), (1.0, 7), (0.3, 3), (4, 4), (9, 7)])
def test_a_subspace_is_a_count_or_a_share_of_the_columns(features, count):
    trainer = stub_trainer([0, 1], x=np.zeros((2, 7)))
    columns = RandomSubspace(features=features).fit_member(trainer, 0)["columns"]
    assert len(columns) == count
    assert list(columns) == sorted(set(columns))


def test_a_patch_is_half_of_the_rows_and_half_of_the_columns():
    member = RandomPatches().fit_member(stub_trainer([0, 1] * 4, x=np.zeros((8, 6))), 0)
    assert (member["drawn"].sum(), len(member["columns"])) == (4, 3)


def test_a_functions_weights_multiply_the_rows_own():
    def by_label(labels, features, index, rng):
        return labels * index + features[:, 0] / 4

    pool = component(Pool, by_label).built
    members = list(pool.fit(stub_trainer([0, 1, 0], [5, 2, 3])))
    assert len(members) == 25
    assert members[3]["drawn"].tolist() == [0, 6.5, 1.5]


@pytest.mark.parametrize("weights", [[1, -0.5], [0, 0]])
def test_a_function_that_gives_no_usable_weights_is_refused(weights):
    def fixed(labels):
        return weights

    with pytest.raises(InputError, match="returned a negative weight, or only zeros"):
        component(Pool, fixed).built.fit_member(stub_trainer([0, 1]), 0)
