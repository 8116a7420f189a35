"""A pool on its training rows: what is fitted when, on which rows, and for how long."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import labelled
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.evidence.masses import Masses
from mcs_cli.members.member import Member
from mcs_cli.pools import training
from mcs_cli.pools.pool import Pool
from mcs_cli.pools.training import PoolFit, chosen_options
from mcs_cli.registry.components import component

LABELS = np.array([0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1])
ROWS = labelled(np.arange(12.0)[:, None], LABELS)
TIMED = replace(ROWS, times=np.arange(12))
RESTARTS = {"name": "restarts", "size": 4}

fitted = []  # the sample of each fit so far


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """Each fit takes a second, and nothing else takes any time."""
    fitted.clear()

    def now():
        return 100 + len(fitted)

    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=now, perf_counter=now))


class Prior(Member):
    """Gives the weighted shares of the classes in its sample."""

    as_masses: bool = False

    def fit(self, sample):
        fitted.append(sample)
        return sample.targets().sum(axis=0) / sample.weights.sum()

    def predict_proba(self, state, features):
        supports = np.tile(state, (len(features), 1))
        return Masses.of_supports(supports) if self.as_masses else supports


class InTurn(Pool):
    """Makes `made` members. One's weight is its number times the sum of its rows' features."""

    size: int = 5
    made: int = 2

    def fit(self, trainer):
        total = trainer.sample.weights @ trainer.sample.features.values[:, 0]
        for index in range(self.made):
            yield trainer.fit(index) | {"weight": (index + 1) * total, "index": index}


def pool_on(rows, pool=RESTARTS, member=Prior, **options):
    return PoolFit([component(Member, member)], component(Pool, pool), rows, 0, **options)


def test_members_are_fitted_when_first_asked_for_and_then_kept():
    pool = pool_on(ROWS)
    first, second, again = pool.members([2, 0, 2])
    assert first is again
    assert pool.members([0, 1])[0] is second
    assert len(fitted) == 3
    assert_allclose(pool.predict(first, ROWS.features)[0], [7 / 12, 5 / 12])


@pytest.mark.parametrize("as_masses", [False, True])
def test_a_rows_output_comes_from_the_weighted_rows_outside_its_fold(as_masses):
    weights = np.arange(1.0, 13)
    pool = pool_on(replace(ROWS, weights=weights), member=Prior(as_masses=as_masses))
    known = pool.out_of_fold([0])
    assert len(pool.folds) == 5
    for fold in pool.folds:
        share = np.average(LABELS[fold.train], weights=weights[fold.train])
        assert_allclose(known.outputs.supports[0, fold.test, 1], share)
    assert known.outputs.features is ROWS.features
    assert known.truth.tolist() == LABELS.tolist()
    assert (known.outputs.masses is not None) == as_masses


def test_masses_survive_a_fold_that_has_one_class_and_so_gives_supports():
    rows = replace(ROWS, labels=np.array([0] * 11 + [1]))
    (masses,) = pool_on(rows, member=Prior(as_masses=True)).out_of_fold([0]).outputs.masses
    assert masses.pignistic()[-1].tolist() == [1, 0]


def test_out_of_fold_outputs_are_worked_out_once_and_timed_apart():
    pool = pool_on(ROWS)
    known = pool.out_of_fold([0, 1])
    assert pool.out_of_fold(range(2)) is known
    assert pool.out_of_fold([1, 2, 0]).outputs.members == 3
    pool.members([0])
    assert len(fitted) == 3 * 5 + 1
    assert [pool.fit_seconds(0, on_folds=True), pool.fit_seconds(0, on_folds=False)] == [5, 1]
    assert len({sample.seed for sample in fitted}) == 3  # a member has one seed in all its fits


def test_the_earliest_of_timed_rows_are_never_held_out():
    pool = pool_on(TIMED)
    known = pool.out_of_fold([0])
    assert known.outputs.features.values[:, 0].tolist() == list(range(2, 12))
    assert_allclose(known.outputs.supports[0, ::2, 1], [1 / 2, 1 / 4, 2 / 6, 3 / 8, 4 / 10])
    assert not pool.folds_cover_rows


def test_rows_of_one_group_are_held_out_at_once_from_members_that_know_nothing():
    pool = pool_on(replace(ROWS, groups=np.zeros(12, int)), "under-bagging")
    assert pool.out_of_fold([0]).outputs.supports.tolist() == [[[0.5, 0.5]] * 12]
    assert pool.folds[0].train.tolist() == []
    assert not pool.folds_cover_rows
    assert pool_on(replace(ROWS, groups=np.arange(12) // 6)).folds_cover_rows
    with pytest.raises(InputError, match="every past row shares a group with a later one"):
        pool_on(replace(TIMED, groups=np.zeros(12, int))).out_of_fold([0])


def test_a_member_of_the_folds_pool_is_the_mean_of_its_fits_in_the_folds():
    pool = pool_on(ROWS, "folds")
    (member,) = pool.members([0])
    pool.out_of_fold([0])
    assert len({sample.seed for sample in fitted}) == len(fitted) == 5
    shares = [LABELS[fold.train].mean() for fold in pool.folds]
    assert_allclose(pool.predict(member, ROWS.features)[:, 1], np.mean(shares))
    (member,) = pool_on(TIMED, "folds").members([0])
    assert len(member["models"]) == 1


def test_a_pool_goes_on_where_it_left_off_and_is_filled_up_with_copies():
    pool = pool_on(ROWS, InTurn)
    pool.members([0])
    assert len(fitted) == 1
    members = pool.members([1, 0, 2, 3, 4])
    assert [member["index"] for member in members] == [1, 0, 0, 1, 0]
    assert [member["weight"] for member in members] == [132, 66, 0, 0, 0]
    with pytest.raises(InputError, match="the pool gave no member"):
        pool_on(ROWS, InTurn(made=0)).members([0])


def test_an_earlier_member_costs_no_further_fit():
    pool = pool_on(ROWS, InTurn(made=5))
    pool.members([1, 0])
    assert len(fitted) == 2


def test_a_pool_that_failed_is_not_taken_to_have_ended_early(monkeypatch):
    pool = pool_on(ROWS, InTurn)
    pool.members([0])
    with monkeypatch.context() as patch:
        patch.setattr(Prior, "fit", lambda self, sample: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            pool.members([1])
    assert pool.members([1])[0]["weight"] == 132


def test_out_of_fold_a_member_has_the_weight_that_the_rows_own_fold_gave_it():
    pool = pool_on(ROWS, InTurn)
    weights = pool.out_of_fold([0, 1, 2]).outputs.weights
    for fold in pool.folds:
        total = fold.train.sum()
        assert weights[:, fold.test].T.tolist() == [[total, 2 * total, 0]] * len(fold.test)
    assert pool.held_out[2].weight == 0


@pytest.mark.parametrize(("pool", "jobs"), [(RESTARTS, [2, 10]), (InTurn, [5])])
def test_threads_get_independent_members_or_else_whole_folds(pool, jobs):
    batches = []

    def mapper(function, items):
        batches.append(len(items))
        return map(function, items)

    shared = pool_on(ROWS, pool, mapper=mapper).for_rows(ROWS)
    shared.members([0, 1])
    shared.out_of_fold([0, 1])
    assert batches == jobs


@pytest.mark.parametrize(
    ("seconds", "with_folds", "members", "fits"),
    [
        (-1, False, 1, 1),
        (-1, True, 1, 6),
        (2.5, False, 3, 3),
        (7.5, True, 1, 8),
        (11.5, True, 2, 12),
        (99, True, 4, 24),
    ],
)
def test_fitting_stops_at_the_deadline_but_finishes_the_first_member(
    seconds, with_folds, members, fits
):
    pool = pool_on(ROWS, deadline=100 + seconds)
    assert pool.fit_until_deadline(4, with_folds) == list(range(members))
    assert len(fitted) == fits


def test_a_plain_request_for_outputs_heeds_no_deadline():
    assert pool_on(ROWS, deadline=0).out_of_fold([0, 1]).outputs.members == 2


def test_the_options_that_tuning_chose_are_named_for_each_model():
    name = "sklearn.naive_bayes.BernoulliNB"
    pool = pool_on(ROWS, member={"name": name, "tune": {"alpha": [1, 10]}})
    models = [{"state": {"chosen": 1}}, {"state": None}, {"state": {"chosen": 0}}]
    member = {"kind": 0, "models": models}
    assert chosen_options(pool.kinds, member) == ["BernoulliNB: alpha=10", "BernoulliNB: alpha=1"]
    assert chosen_options(pool_on(ROWS).kinds, member) == []
