"""Getting a plan's trials from the store and from workers, and making records of them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from small_plans import case_of, last_three, numbers, plan_of, write_table

from mcs_cli.experiment import execution
from mcs_cli.experiment.description import describe_run
from mcs_cli.experiment.dispatch import Dispatcher, SplitResults, with_metrics
from mcs_cli.experiment.execution import _local_workers, execute  # before a fixture replaces it
from mcs_cli.experiment.lazy_dataset import LazyDataset
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.tasks import TaskResult
from mcs_cli.registry import catalog
from mcs_cli.results.metric_values import metrics_by_name

TWO_POOLS = {"A": None, "B": {"pool": "single", "fusion": "greedy"}, "C": {"member": "knn"}}


def entry(labels, **changes):
    labels = np.array(labels)
    plain = {"labels": labels, "scores": np.eye(2)[labels], "sets": None, "reads": {}}
    return plain | {"costs": {}, "details": {}, "warnings": []} | changes


class Workers:
    """Answers class 0 for every row, and finishes the latest task first."""

    def __init__(self, room=99, failing=()):
        self.room = room
        self.failing = failing
        self.submitted = []
        self.queue = []

    @property
    def full(self):
        return len(self.queue) >= self.room

    def submit(self, task):
        assert not self.full
        self.submitted.append(task)
        self.queue.append(task)

    def collect(self):
        task = self.queue.pop()
        result = TaskResult()
        for name, keys in task.methods.items():
            result.pools[keys.test] = {"members": "on test rows"}
            result.pools[keys.out_of_fold] = {"members": "out of fold"}
            if name in self.failing:
                result.errors[name] = "it broke"
            else:
                result.methods[name] = entry([0] * task.split.is_test.sum())
        return task, result

    def close(self):
        self.closed = True

    def groups(self):
        return ["".join(task.methods) for task in self.submitted]


@pytest.fixture
def store():
    Path("trials").mkdir()
    return Store(Path("trials"))


def dispatch(plan, store, workers):
    """The splits' results, and for each trial whether the store had it."""
    progress = []
    return list(Dispatcher(plan, store, progress.append).run(workers)), progress


def test_a_record_counts_right_and_missing_answers_and_omits_empty_details():
    write_table(labels="bbbab" + "aaabb")
    case = case_of(protocol=lambda labels: [np.arange(5, 10)], methods={"A": None, "B": None})
    results = SplitResults(0, case, next(case.splits()))
    details = {"tied": 2, "conflicts": 0}
    results.add("A", entry([0, 0, -1, 1, 1], details=details, costs={"fit-time": 3}))
    assert (results.done, results.missing_methods()) == (False, ["B"])
    results.add_error("B", "it broke")
    assert results.done
    place = {"dataset": "t", "repeat": 0, "fold": 0, "split": results.split.rows_digest}
    assert results.records["B"] == place | {"method": "B", "error": "it broke"}
    assert results.records["A"] == place | {
        "method": "A",
        "scores": {"accuracy": 0.8, "fit-time": 3},
        "rows": 5,
        "right": 4,
        "abstained": 1,
        "tied": 2,
        "majority": 2,
    }


@pytest.mark.parametrize("room", [1, 3, 99])
def test_splits_come_in_order_however_their_tasks_finish(room):
    plan = plan_of(methods=TWO_POOLS, repeats=2)
    workers = Workers(room)
    splits, progress = dispatch(plan, Store(None), workers)
    places = [(results.split.repeat, results.split.fold) for results in splits]
    assert places == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert workers.groups() == ["AB", "C"] * 4
    assert progress == [False] * 8


def test_two_hundred_splits_may_wait_behind_a_slow_one():
    plan = plan_of(protocol=lambda labels: [[0]] * 203)
    workers = Workers(room=999)
    next(Dispatcher(plan, Store(None), lambda stored: None).run(workers))
    assert len(workers.submitted) == 201


def test_a_failed_method_alone_runs_again_and_starts_from_its_pools_stored_outputs(store):
    plan = plan_of(methods=TWO_POOLS, protocol=last_three)
    (results,), _ = dispatch(plan, store, Workers(failing="AB"))
    assert [record.get("error") for record in results.records.values()].count("it broke") == 2

    def stored_for_next_run(failing):
        workers = Workers(failing=failing)
        _, progress = dispatch(plan, store, workers)
        assert progress == [True, False]
        (task,) = workers.submitted
        return workers.groups(), sorted(pool["members"] for pool in task.stored.values())

    assert stored_for_next_run(failing="A") == (["AB"], ["on test rows", "out of fold"])
    assert stored_for_next_run(failing="") == (["A"], ["on test rows"])  # A learns nothing
    assert dispatch(plan, store, Workers())[1] == [True, True]


def test_built_in_members_share_a_task_if_their_pools_search_for_the_same_columns():
    outside = "sklearn.naive_bayes.GaussianNB"
    members = {"A": "knn", "B": "c45", "C": outside, "D": ["knn", outside]}
    methods = {name: {"member": member} for name, member in members.items()}
    plan = plan_of(pool="subspaces", methods=methods, protocol=last_three)
    workers = Workers()
    _, progress = dispatch(plan, Store(None), workers)
    assert (workers.groups(), len(progress)) == (["AB", "C", "D"], 4)


def test_a_metric_that_needs_every_class_pools_the_folds_of_each_repeat_alone():
    """Each fold has one class. Answering `a` is right for 3 of its 3 rows, and none of b's 5."""

    def by_class(labels):
        return [labels == 0, labels == 1]

    plan = plan_of(protocol=by_class, repeats=2, methods={"A": None, "B": {"member": "knn"}})
    splits, _ = dispatch(plan, Store(None), Workers(failing="B"))
    unread = iter(splits)
    scored = with_metrics(unread, metrics_by_name(["accuracy", "balanced-accuracy"]))
    first = next(scored)
    assert first.records["A"]["scores"] == {"accuracy": 1, "balanced-accuracy": 0.5}
    assert "scores" not in first.records["B"]
    assert (next(scored), list(unread)) == (splits[1], splits[2:])


def test_other_metrics_score_each_split_as_soon_as_it_comes():
    splits, _ = dispatch(plan_of(methods={"A": None}, repeats=1), Store(None), Workers())
    unread = iter(splits)
    first = next(with_metrics(unread, metrics_by_name(["brier"])))
    assert list(first.records["A"]["scores"]) == ["accuracy", "brier"]
    assert list(unread) == splits[1:]


@pytest.fixture
def local_options(monkeypatch):
    """A function from a plan to how its local workers are set up, on a machine of three cores."""
    monkeypatch.setattr(execution, "cores", lambda: 3)

    def set_up(work, jobs, caller_helps, reusable):
        return {"jobs": jobs, "helps": caller_helps, "reusable": reusable, "metrics": work.metrics}

    monkeypatch.setattr(execution, "LocalWorkers", set_up)
    return lambda plan, jobs=2, owns_process=True: _local_workers(plan, jobs, owns_process)


def test_the_caller_helps_two_to_four_jobs_if_it_owns_its_process(local_options):
    plan = plan_of()
    by_jobs = [local_options(plan, jobs) for jobs in (None, -1, 0, 1, 2, 4, 5)]
    assert [options["jobs"] for options in by_jobs] == [3, 3, 3, 1, 2, 4, 5]
    assert [options["helps"] for options in by_jobs] == [True, True, True, False, True, True, False]
    assert all(options["reusable"] for options in by_jobs)
    assert not local_options(plan, owns_process=False)["helps"]


@pytest.mark.parametrize(
    ("rows", "columns", "members", "helps"),
    [(1000, 100, 5000, True), (9091, 11, 1, False), (1000, 1, 5001, False)],
)
def test_the_caller_helps_only_if_every_trial_is_small(
    local_options, rows, columns, members, helps
):
    plan = plan_of(methods={"A": None, "B": {"pool": {"name": "bagging", "size": members}}})
    larger = replace(plan.cases[0], data=LazyDataset(numbers(rows, columns)))
    assert local_options(replace(plan, cases=[*plan.cases, larger]))["helps"] == helps


def test_users_code_runs_in_fresh_workers_which_get_the_metrics_that_it_names(local_options):
    def mine(truth, predictions):
        return 0.0

    catalog.register("metric", "mine", mine)
    catalog.register("metric", "unnamed", mine)
    fresh = {"jobs": 2, "helps": False, "reusable": False}
    assert local_options(plan_of(protocol=last_three)) == fresh | {"metrics": {}}
    tuned = {"name": "bp", "tune": {"hidden": [1, 2], "by": "mine"}}
    assert local_options(plan_of(member=tuned, fusion="greedy")) == fresh | {
        "metrics": {"mine": mine}
    }


def test_a_run_warns_of_differences_sweeps_the_store_and_closes_its_workers(monkeypatch, caplog):
    workers = Workers()
    set_ups = []

    def local_workers(plan, jobs, owns_process):
        set_ups.append((jobs, owns_process))
        return workers

    monkeypatch.setattr(execution, "_local_workers", local_workers)
    monkeypatch.setattr(execution, "_cluster_workers", None)  # no scheduler is given
    plan = plan_of(protocol=last_three)
    earlier = describe_run(plan, None) | {"plugins": {"mine.py": "1"}}
    store = Store(Path("new/trials"))
    execute(plan, store, out=Path("out"), jobs=2, earlier=earlier)
    assert "this may not repeat that run exactly: the plug-in mine.py is not loaded" in caplog.text
    assert (set_ups, workers.closed) == ([(2, False)], True)
    assert (len(store.files()), store.unswept) == (3, 0)
    assert len(Path("out/predictions.csv").read_text().splitlines()) == 1 + 3
