"""Running a plan: take what the store has, hand the rest to workers, and yield splits in order."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from mcs_cli.evaluation.metric import Answers, Metric
from mcs_cli.experiment.plan import Case, Plan, Split
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.trial import MethodEntry, PoolEntry, Task
from mcs_cli.experiment.workers import Workers
from mcs_cli.registry.components import Component
from mcs_cli.results.header import Record
from mcs_cli.results.metric_values import score_repeat

AHEAD = 200  # finished splits that may wait behind a slow one


@dataclass(eq=False)
class SplitResults:
    """A split's results, filled in as its methods finish."""

    case: Case
    split: Split
    records: dict[str, Record] = field(default_factory=dict)
    answers: dict[str, Answers] = field(default_factory=dict)

    def __post_init__(self) -> None:
        labels, classes = self.case.dataset.labels, len(self.case.dataset.class_list)
        self.truth = labels[self.split.tested]
        commonest = np.bincount(labels[self.split.trained], minlength=classes).argmax()
        self.majority = int(np.count_nonzero(self.truth == commonest))

    @property
    def done(self) -> bool:
        return len(self.records) == len(self.case.methods)

    def add(self, method: str, entry: MethodEntry | str) -> None:
        """Take a method's outputs, or the error that stands in their place."""
        dataset, split = self.case.dataset, self.split
        record = Record(dataset=dataset.name, method=method, repeat=split.repeat, fold=split.fold)
        self.records[method] = record
        if isinstance(entry, str):
            record["error"] = entry
            return
        labels, rows = entry["labels"].astype(int), len(self.truth)
        self.answers[method] = Answers(
            self.truth, labels, entry["scores"], dataset.class_list.positive, entry["sets"]
        )
        right = int(np.count_nonzero(labels == self.truth))
        record["scores"] = {"accuracy": right / rows, **entry["costs"]}
        record.update(
            {"rows": rows, "right": right, "abstained": int(np.count_nonzero(labels < 0))}
        )
        details = entry["details"] | {"warnings": entry["warnings"], "majority": self.majority}
        record.update(cast(Record, {key: value for key, value in details.items() if value}))


def scored(
    outcomes: Iterable[SplitResults], metrics: Mapping[str, Component[Metric]]
) -> Iterator[SplitResults]:
    """With the metrics in their records. One that needs every class waits for the whole repeat."""
    waits = any(metric.built.classwise for metric in metrics.values())
    wanted = {name: metric for name, metric in metrics.items() if name != "accuracy"}
    outcomes = iter(outcomes)
    for first in outcomes:
        group = [first, *itertools.islice(outcomes, (len(first.case.sizes) - 1) * waits)]
        for method in first.case.methods if wanted else ():
            if finished := [outcome for outcome in group if method in outcome.answers]:
                records = [outcome.records[method] for outcome in finished]
                score_repeat(records, [outcome.answers[method] for outcome in finished], wanted)
        yield from group


class Dispatcher:
    """`advance` is told of each finished trial, and whether the store had it."""

    def __init__(self, plan: Plan, store: Store, advance: Callable[[bool], None]) -> None:
        self.plan, self.store, self.advance = plan, store, advance
        self.waiting: dict[Split, SplitResults] = {}

    def run(self, workers: Workers) -> Iterator[SplitResults]:
        for index, outcome, missing in self.survey():
            self.waiting[outcome.split] = outcome
            for task in self._tasks(index, outcome.split, missing):
                while workers.full:
                    self._collect(workers)
                workers.submit(task)
            yield from self._release(workers, AHEAD)
        yield from self._release(workers, 0)

    def survey(self) -> Iterator[tuple[int, SplitResults, list[str]]]:
        """Each split with what the store has of it, and the methods that it lacks."""
        for index, case in enumerate(self.plan.cases):
            for split in case.splits():
                outcome = SplitResults(case, split)
                for name in case.methods if self.store.folder else ():
                    if entry := self.store.load(case.keys(split, name).method):
                        outcome.add(name, cast(MethodEntry, entry))
                missing = [name for name in case.methods if name not in outcome.records]
                for _ in set(case.pool_keys.values()) - {case.pool_keys[name] for name in missing}:
                    self.advance(True)
                yield index, outcome, missing

    def _tasks(self, index: int, split: Split, missing: list[str]) -> Iterator[Task]:
        """One task a pool. Pools that search for the same columns go together, to search once."""
        case, groups = self.plan.cases[index], defaultdict(list)
        for name in missing:
            method = case.methods[name]
            # Another library's code may kill its worker, so it shares a task with no other pool.
            shares = method.pool.built.searches and all(m.built_in for m in method.members)
            groups[str(method.pool) if shares else case.pool_keys[name]].append(name)
        for names in groups.values():
            methods = {name: case.keys(split, name) for name in names}
            wanted = {keys.test for keys in methods.values()}
            wanted |= {methods[n].out_of_fold for n in names if case.methods[n].combiner.learns}
            stored = {
                key: cast(PoolEntry, found) for key in wanted if (found := self.store.load(key))
            }
            yield Task(index, split, methods, stored)

    def _collect(self, workers: Workers) -> None:
        task, finished = workers.collect()
        outcome = self.waiting[task.split]
        for key, pool in finished.pools.items():
            self.store.save(key, pool)
        for name, keys in task.methods.items():
            if name in finished.methods:
                self.store.save(keys.method, finished.methods[name])
            outcome.add(name, finished.methods.get(name) or finished.errors[name])
        for _ in {outcome.case.pool_keys[name] for name in task.methods}:
            self.advance(False)

    def _release(self, workers: Workers, most_waiting: int) -> Iterator[SplitResults]:
        while self.waiting:
            first = next(iter(self.waiting.values()))
            if first.done:
                yield self.waiting.pop(first.split)
            elif len(self.waiting) > most_waiting:
                self._collect(workers)
            else:
                return
