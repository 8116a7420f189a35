"""Running a plan: take what the store has, hand the rest to workers, and yield splits in order."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import cast

import numpy as np

from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.experiment.case import Case, Split
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.store_entries import MethodEntry, PoolEntry
from mcs_cli.experiment.tasks import Task
from mcs_cli.experiment.workers import Workers
from mcs_cli.registry.components import Component
from mcs_cli.results.header import Record
from mcs_cli.results.metric_values import score_repeat

MOST_WAITING = 200  # splits that may be held in memory behind a slow one


class SplitResults:
    """A split's results, filled in as its methods finish. A failed method has no answers."""

    def __init__(self, case_index: int, case: Case, split: Split) -> None:
        self.case_index = case_index  # the case's position in the plan
        self.case = case
        self.split = split
        self.records: dict[str, Record] = {}
        self.answers: dict[str, Answers] = {}

        labels = case.dataset.labels
        self.truth = labels[split.is_test]
        # The test rows that one gets right by always answering the commonest training class.
        commonest = np.bincount(labels[split.is_train]).argmax()
        self.majority = int(np.count_nonzero(self.truth == commonest))

    @property
    def done(self) -> bool:
        return len(self.records) == len(self.case.methods)

    def missing_methods(self) -> list[str]:
        return [name for name in self.case.methods if name not in self.records]

    def add(self, method: str, entry: MethodEntry) -> None:
        """Record a method's outputs, with its accuracy and its costs."""
        predictions = entry["labels"].astype(int)
        positive = self.case.data.class_list.positive
        self.answers[method] = Answers(
            self.truth, predictions, entry["scores"], positive, entry["sets"]
        )

        rows = len(self.truth)
        right = int(np.count_nonzero(predictions == self.truth))
        record = self._start_record(method)
        record["scores"] = {"accuracy": right / rows, **entry["costs"]}
        record["rows"] = rows
        record["right"] = right
        record["abstained"] = int(np.count_nonzero(predictions < 0))

        details = entry["details"] | {"warnings": entry["warnings"], "majority": self.majority}
        not_empty = {key: value for key, value in details.items() if value}
        record.update(cast(Record, not_empty))

    def add_error(self, method: str, message: str) -> None:
        """Record that a method failed."""
        record = self._start_record(method)
        record["error"] = message

    def _start_record(self, method: str) -> Record:
        self.records[method] = Record(
            dataset=self.case.data.name,
            method=method,
            repeat=self.split.repeat,
            fold=self.split.fold,
            split=self.split.rows_digest,
        )
        return self.records[method]


def with_metrics(
    splits: Iterable[SplitResults], metrics: Mapping[str, Component[Metric]]
) -> Iterator[SplitResults]:
    """The splits' results, with the metrics added to their records.

    A metric that needs every class may pool a repeat's folds, so those are then scored together.
    """
    needs_whole_repeats = any(metric.built.classwise for metric in metrics.values())
    # A record has its accuracy from the start.
    other_metrics = {name: metric for name, metric in metrics.items() if name != "accuracy"}
    remaining = iter(splits)
    for first in remaining:
        batch = [first]
        if needs_whole_repeats:
            folds_per_repeat = len(first.case.sizes)
            batch.extend(itertools.islice(remaining, folds_per_repeat - 1))
        if other_metrics:
            _add_metrics(batch, other_metrics)
        yield from batch


def _add_metrics(folds: list[SplitResults], metrics: Mapping[str, Component[Metric]]) -> None:
    """Score each method on those folds of one repeat on which it did not fail."""
    for method in folds[0].case.methods:
        answered = [fold for fold in folds if method in fold.answers]
        if answered:
            records = [fold.records[method] for fold in answered]
            answers = [fold.answers[method] for fold in answered]
            score_repeat(records, answers, metrics)


class Dispatcher:
    """Gets each of a plan's trials from the store or from a worker.

    `on_trial_done` is called for each finished trial, with whether the store had it.
    """

    def __init__(self, plan: Plan, store: Store, on_trial_done: Callable[[bool], None]) -> None:
        self.plan = plan
        self.store = store
        self.on_trial_done = on_trial_done
        self.waiting: dict[Split, SplitResults] = {}  # begun and not yet yielded, oldest first

    def run(self, workers: Workers) -> Iterator[SplitResults]:
        """Every split's complete results, in the plan's order."""
        for results in self.survey():
            self.waiting[results.split] = results
            for names in _task_groups(results.case, results.missing_methods()):
                task = self._task(results, names)
                while workers.full:
                    self._collect(workers)
                workers.submit(task)
            yield from self._release(workers, MOST_WAITING)
        yield from self._release(workers, most_waiting=0)

    def survey(self) -> Iterator[SplitResults]:
        """Each split, with the results that the store has for it. Nothing is trained."""
        for case_index, case in enumerate(self.plan.cases):
            for split in case.splits():
                results = SplitResults(case_index, case, split)
                if self.store.folder is not None:
                    self._add_stored(results)
                yield results

    def _add_stored(self, results: SplitResults) -> None:
        """Take a split's stored results. A trial is finished if none of its methods is missing."""
        case = results.case
        for name in case.methods:
            entry = self.store.load(case.keys(results.split, name).method)
            if entry:
                results.add(name, cast(MethodEntry, entry))
        trials = case.count_pools(case.methods)
        unfinished_trials = case.count_pools(results.missing_methods())
        for _ in range(trials - unfinished_trials):
            self.on_trial_done(True)

    def _task(self, results: SplitResults, names: list[str]) -> Task:
        """The task of running these methods on a split, with any stored outputs of their pools."""
        case = results.case
        methods = {name: case.keys(results.split, name) for name in names}
        pool_keys = set()
        for name, keys in methods.items():
            pool_keys.add(keys.test)
            if case.methods[name].combiner.learns or case.treatments[name].validation:
                pool_keys.add(keys.out_of_fold)

        stored = {}
        for key in pool_keys:
            entry = self.store.load(key)
            if entry:
                stored[key] = cast(PoolEntry, entry)
        return Task(results.case_index, results.split, methods, stored, case.dataset)

    def _collect(self, workers: Workers) -> None:
        """Wait for any one task, and store and record what it gave."""
        task, task_result = workers.collect()
        results = self.waiting[task.split]
        for key, pool in task_result.pools.items():
            self.store.save(key, pool)
        for name, keys in task.methods.items():
            if name in task_result.methods:
                self.store.save(keys.method, task_result.methods[name])
                results.add(name, task_result.methods[name])
            else:
                results.add_error(name, task_result.errors[name])
        for _ in range(results.case.count_pools(task.methods)):
            self.on_trial_done(False)

    def _release(self, workers: Workers, most_waiting: int) -> Iterator[SplitResults]:
        """Yield the oldest splits as far as they are done, waiting for them if too many remain."""
        while self.waiting:
            oldest = next(iter(self.waiting.values()))
            if oldest.done:
                yield self.waiting.pop(oldest.split)
            elif len(self.waiting) > most_waiting:
                self._collect(workers)
            else:
                return


def _task_groups(case: Case, names: list[str]) -> list[list[str]]:
    """The methods that go into each task: those that share a pool.

    Pools that search for the same columns also go together, so that the search is made once. But
    another library's code may kill its worker, so it shares a task with no other pool.
    """
    groups = defaultdict(list)
    for name in names:
        method = case.methods[name]
        built_in = all(member.built_in for member in method.members)
        if method.pool.built.searches and built_in:
            groups[str((method.pool, case.treatments[name].of_training))].append(name)
        else:
            groups[case.method_keys[name].out_of_fold].append(name)
    return list(groups.values())
