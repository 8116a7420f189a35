"""A plan's cases: their splits, seeds, keys, cautions and methods."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import write
from small_plans import case_of, experiment_of, last_three, numbers, plan_of, write_table

from mcs_cli import InputError
from mcs_cli.core import limits
from mcs_cli.experiment.lazy_dataset import LazyDataset
from mcs_cli.experiment.plan import Plan, adapt_to_dataset, warn_of_slow_members
from mcs_cli.io import loading
from mcs_cli.system.method import Method

TWO_BY_THREE = {"name": "kfold", "folds": 3, "repeats": 2}
COPIED_ROWS = "x,z,w,label\n" + "".join(f"{n}.1,{n}.2,{n}.3,{n % 2}\n" * 2 for n in range(20))


def seeds(**keys):
    return [split.seed for split in case_of(**keys).splits()]


def test_splits_come_in_order_each_with_its_own_seed_and_key():
    case = case_of(protocol=TWO_BY_THREE)
    splits = list(case.splits())
    places = [(split.repeat, split.fold) for split in splits]
    assert places == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]
    assert [split.is_first for split in splits] == [True] + [False] * 5
    assert len({split.seed for split in splits}) == len({split.key for split in splits}) == 6
    assert sorted(case.sizes.tolist()) == [[5, 3], [5, 3], [6, 2]]


def test_a_trial_is_one_pool_on_one_split(monkeypatch):
    methods = {"A": None, "B": {"pool": "single", "fusion": "min"}, "C": {"member": "knn"}}
    monkeypatch.setattr(limits, "TRIALS", 12)
    case = case_of(protocol=TWO_BY_THREE, methods=methods)
    assert (case.split_count, case.trial_count) == (6, 12)
    first, second, *_ = case.splits()
    a, b, later = case.keys(first, "A"), case.keys(first, "B"), case.keys(second, "A")
    assert (a.test, a.out_of_fold) == (b.test, b.out_of_fold)
    assert len({a.method, b.method, a.test, a.out_of_fold, *later[:3]}) == 7
    with pytest.raises(InputError, match="18 trials is over the limit of 12"):
        plan_of(protocol=TWO_BY_THREE, methods=methods, repeats=3)


def test_more_repeats_and_noisier_labels_keep_the_seeds_and_other_options_do_not():
    plain = seeds(protocol=TWO_BY_THREE)
    assert seeds(protocol=TWO_BY_THREE | {"repeats": 3, "label_noise": 0.1})[:6] == plain
    assert seeds(protocol=TWO_BY_THREE | {"folds": 2})[0] != plain[0]
    assert seeds(protocol=TWO_BY_THREE, seed=1)[0] != plain[0]


def test_a_test_file_is_the_only_split_and_its_length_changes_no_seed():
    short = {"path": "t.csv", "test": write_table("short.csv", "ab", first_row=8)}
    longer = {"path": "t.csv", "test": write_table("longer.csv", "abb", first_row=8)}
    case = case_of(dataset=longer, protocol={"name": "kfold", "repeats": 4, "label_noise": 0.2})
    expected = {"name": "fixed", "repeats": 1, "label_noise": 0.2, "rows": 3}
    assert case.protocol.describe().items() >= expected.items()
    assert case.sizes.tolist() == [[8, 3]]
    assert seeds(dataset=short) == seeds(dataset=longer, repeats=2)[:1]
    assert len(seeds(dataset=longer, repeats=2)) == 2


@pytest.mark.parametrize(
    ("splits", "message"),
    [
        ([], "t: the protocol .* gave no split"),
        ([([0, 1], [1, 2])], "t: a split needs training rows and other rows to test on"),
        ([([False] * 8, [1])], "a split needs training rows"),
        ([([1], [False] * 8)], "a split needs training rows"),
        ([([1], [99])], "t: the protocol .* failed: IndexError"),
    ],
)
def test_the_splits_of_a_users_protocol_are_checked(splits, message):
    with pytest.raises(InputError, match=message):
        plan_of(protocol=lambda labels: splits)


def test_a_protocol_must_give_as_many_splits_each_time():
    splits = [[0], [1]]
    case = case_of(protocol=lambda labels: splits)
    splits.pop()
    with pytest.raises(InputError, match="must give as many splits in every repeat"):
        list(case.splits())


def test_copied_rows_are_kept_together_unless_a_protocol_is_named():
    write("t.csv", COPIED_ROWS)
    chosen = case_of()
    assert (chosen.protocol.built.copies, chosen.cautions) == ("together", [])
    named = case_of(protocol="5x2cv")
    assert named.protocol.built.copies == "apart"
    (caution,) = named.cautions
    assert caution.startswith("20 of 40 rows are duplicates of others, so test rows have twins")
    grouped = replace(named.dataset, groups=np.arange(40) // 2)
    assert replace(named, data=LazyDataset(grouped)).cautions == []
    assert case_of(dataset={"path": "t.csv", "time": "x"}).protocol.name == "forward"


@pytest.mark.parametrize(("duplicates", "cautions"), [(3, 0), (4, 1)])
def test_duplicates_that_chance_explains_get_a_caution_above_a_quarter(duplicates, cautions):
    column = np.maximum(np.arange(12.0), duplicates)
    dataset = replace(numbers(rows=12, columns=1), values=[column])
    case = case_of()
    assert case.protocol.built.copies == "apart"
    assert len(replace(case, data=LazyDataset(dataset)).cautions) == cautions


def test_shuffling_rows_that_have_times_gets_a_caution():
    timed = {"path": "t.csv", "time": "x"}
    (caution,) = case_of(dataset=timed, protocol="5x2cv").cautions
    assert caution.startswith("5x2cv shuffles rows that have a `time`, so it trains on the future")
    assert case_of(dataset=timed).cautions == []


def test_a_dataset_that_is_not_fetched_is_left_out_unless_it_is_the_only_one(monkeypatch):
    def load(entry, folder):
        if entry.title != "t":
            raise loading.NotFetchedError(f"fetch {entry.title}")
        return numbers(rows=8, columns=2)

    monkeypatch.setattr(loading, "load", load)
    plan = plan_of(dataset=["a.csv", "t.csv"])
    assert (len(plan.cases), plan.about[0]) == (1, {"name": "a", "unavailable": "fetch a"})
    with pytest.raises(InputError, match=r"^fetch a; fetch b$"):
        plan_of(dataset=["a.csv", "b.csv"])
    with pytest.raises(InputError, match="the spec names no `dataset`"):
        plan_of(dataset=[])


def test_a_datasets_pool_replaces_only_pools_of_its_name():
    dataset = {"path": "t.csv", "pool": {"name": "bagging", "size": 3}}
    case = case_of(dataset=dataset, methods={"A": {"pool": "bagging"}, "B": {"pool": "restarts"}})
    assert [method.size(2) for method in case.methods.values()] == [3, 10]


def test_a_sweeps_label_noise_comes_before_the_protocols_even_if_it_is_zero():
    methods = {"A": None, "B": {"sweep": {"label_noise": [0, 0.3]}}}
    case = case_of(protocol={"name": "5x2cv", "label_noise": 0.1}, methods=methods)
    assert [treatment.label_noise for treatment in case.treatments.values()] == [0.1, 0, 0.3]


def test_a_method_that_does_not_suit_a_dataset_is_refused_or_skipped():
    unfit = {"A": {"member": ["knn", "c45"], "pool": {"name": "bagging", "size": 1}}}
    reason = "a pool of 1 cannot hold 2 kinds; raise `size`"
    with pytest.raises(InputError, match=f"^A on t: {reason}"):
        Plan.of(experiment_of(dataset=write_table(), methods=unfit | {"B": None}))
    plan = plan_of(methods=unfit | {"B": None}, skip_unfit=True)
    assert (list(plan.cases[0].methods), plan.about[0]["skipped"]) == (["B"], {"A": reason})
    with pytest.raises(InputError, match=f"^nothing can run on t: {reason}"):
        plan_of(methods=unfit, skip_unfit=True)


def test_members_are_chosen_by_the_most_training_rows_of_any_split():
    members = [{"name": "knn", "when": {"rows": [6, 6]}}, {"name": "c45", "when": {"rows": [5, 5]}}]
    case = case_of(member=members, methods={"A": None}, protocol=TWO_BY_THREE)
    assert [member.name for member in case.methods["A"].members] == ["knn"]


@pytest.mark.parametrize(("rule", "cells"), [("mean", 5 * 7 * 3), ("greedy", 5 * 18 * 3)])
def test_outputs_are_counted_on_the_training_rows_too_if_a_step_learns(monkeypatch, rule, cells):
    monkeypatch.setattr(limits, "ARRAY_CELLS", 1)
    method = Method.of({"member": "knn", "pool": {"name": "bagging", "size": 5}, "fusion": rule})
    with pytest.raises(InputError, match=rf"^{cells} outputs \(members x rows x classes\)"):
        adapt_to_dataset(method, numbers(18, 2, classes=3), train_rows=11, test_rows=7)


def test_each_slow_member_is_warned_of_once(caplog):
    methods = [Method.of({"member": members}) for members in (["svm", "c45"], "svm")]
    warn_of_slow_members(methods, numbers(4, 2), rows=100)
    warn_of_slow_members(methods, numbers(4, 2), rows=1_000_000)
    (warning,) = caplog.messages
    assert warning.startswith("the time that svm takes grows with the square of the rows, and t")


def test_a_users_protocol_gets_no_caution():
    write("t.csv", COPIED_ROWS)
    assert case_of(protocol=last_three).cautions == []
