"""The trainer, a fitted member's outputs, and what each pool says of itself."""

import numpy as np
import pytest
from helpers import labelled, whole
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member
from mcs_cli.pools.pool import Pool, Trainer, predict_member
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.registry.components import component

ROWS = labelled(np.eye(4), [0, 1, 2, 2])


class Echo(Member):
    """Its state is its sample, or in a model made by hand the output to give."""

    def fit(self, sample):
        return sample

    def predict_proba(self, state, features):
        return state


KINDS = [component(Member, Echo)] * 2


def sample_seen_by(member):
    return member["models"][0]["state"]


def test_listed_kinds_take_turns_and_each_member_has_its_own_seed():
    trainer = Trainer(KINDS, whole(ROWS), ROWS, seed=0)
    members = [trainer.fit(index) for index in range(3)]
    assert [member["kind"] for member in members] == [0, 1, 0]
    assert [(member["weight"], member["hard"]) for member in members] == [(1, False)] * 3
    assert len({sample_seen_by(member).seed for member in members}) == 3


def test_a_member_is_fitted_on_the_drawn_weights_or_on_another_sample():
    trainer = Trainer(KINDS, whole(ROWS).with_weights(np.array([0.5, 2, 1, 0])), ROWS, seed=0)
    assert sample_seen_by(trainer.fit(0)).weights.tolist() == [0.5, 2, 1, 0]
    assert sample_seen_by(trainer.fit(0, np.full(4, 3))).weights.tolist() == [3, 3, 3, 0]
    assert sample_seen_by(trainer.fit(0, whole(ROWS))).weights.tolist() == [1, 1, 1, 1]


def output_of(*outputs, hard=False):
    """The output of a member whose models give these."""
    plain = {"columns": None, "projection": None, "statistics": None, "seen": np.arange(3)}
    models = [plain | {"state": output} for output in outputs]
    member = {"kind": 0, "weight": 1.0, "hard": hard, "models": models}
    return predict_member(KINDS, member, ROWS.features.rows(slice(1)), ROWS.class_list)


def test_a_members_output_is_the_mean_of_its_models_or_only_its_label():
    supports = np.array([[[0.6, 0.4, 0]], [[0, 0.5, 0.5]], [[0.3, 0.6, 0.1]]])
    assert_allclose(output_of(supports[0]), supports[0])
    assert_allclose(output_of(*supports), [[0.3, 0.5, 0.2]])
    assert output_of(*supports, hard=True).tolist() == [[0, 1, 0]]


def test_the_mean_of_masses_and_supports_is_masses():
    mean = output_of(Masses((0b001, 0b111), np.array([[0.4, 0.6]]), 3), np.array([[0.2, 0.8, 0]]))
    by_set = dict(zip(mean.sets, mean.values[0], strict=True))
    assert by_set == pytest.approx({0b001: 0.3, 0b010: 0.4, 0b100: 0, 0b111: 0.3})


def test_only_pools_that_do_not_look_at_their_size_start_larger_ones():
    pools = {name: component(Pool, name).built for name in CATALOG["pool"]}
    assert [name for name in pools if not pools[name].shares_prefix] == ["self-paced"]
    assert [name for name in pools if pools[name].searches] == ["subspaces"]
    assert [name for name in pools if pools[name].averages_folds] == ["folds"]
    assert pools["bagging"].most_columns(7) == 7


@pytest.mark.parametrize(
    ("name", "defaults"),
    [
        ("restarts", {"size": 10}),
        ("adaboost", {"size": 50}),
        ("under-bagging", {"size": 25}),
        ("smote-bagging", {"size": 25, "neighbours": 5}),
        ("smoteboost", {"size": 50, "neighbours": 5}),
        ("easy-ensemble", {"size": 10, "rounds": 10}),
        ("self-paced", {"size": 25, "bins": 5}),
        ("subspaces", {"block_size": 3, "partitions": 30, "blocks": None}),
    ],
)
def test_the_documented_defaults(name, defaults):
    assert component(Pool, name).describe() == {"name": name, **defaults}


def test_a_pool_has_from_one_to_ten_thousand_members():
    for size in (1, 10_000):
        assert component(Pool, {"name": "bagging", "size": size}).built.member_count(3, 4) == size
    for size in (0, 10_001):
        with pytest.raises(InputError):
            component(Pool, {"name": "bagging", "size": size})
