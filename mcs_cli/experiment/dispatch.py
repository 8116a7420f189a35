"""Running a plan: take what the store has, hand the rest to workers, and yield splits in order."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.evaluation.metrics import Answers
from mcs_cli.experiment.plan import Case, Plan, Split
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.trial import Task
from mcs_cli.experiment.workers import Workers
from mcs_cli.registry import catalog
from mcs_cli.results.results import Record

AHEAD = 500  # finished splits that may wait, as labels and scores alone, behind a slow one


@dataclass(eq=False)
class Scored:
    """A split's results, filled in as its methods finish."""

    case: Case
    split: Split
    metrics: list[str]
    records: dict[str, Record] = field(default_factory=dict)
    labels: dict[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        rows = self.case.dataset.rows
        self.truth = rows.labels[self.split.tested]
        tested = np.bincount(self.truth, minlength=rows.classes)
        self.majority = int(tested[(rows.class_counts - tested).argmax()])

    @property
    def done(self) -> bool:
        return len(self.records) == len(self.case.methods)

    def add(self, method: str, entry: State) -> None:
        """Score a method's outputs, or note the error that stands in their place."""
        split, record = self.split, entry
        if "error" not in entry:
            self.labels[method] = entry["labels"].copy()
            record = score(entry, self.truth, self.metrics) | {"majority": self.majority}
        place = {"dataset": self.case.dataset.name, "method": method}
        self.records[method] = place | {"repeat": split.repeat, "fold": split.fold} | record


def score(entry: State, truth: Array, metrics: list[str]) -> Record:
    labels = entry["labels"]
    answers = Answers(truth, labels, entry["scores"])
    scores = {
        name: catalog.load(catalog.CATALOG["metric"][name])(answers)
        for name in ["accuracy", *metrics]
    }
    if "bytes" in entry:
        scores |= {"model-size": entry["bytes"], "prediction-time": entry["seconds"] / len(truth)}
    counts = {
        "rows": len(truth),
        "right": int((labels == truth).sum()),
        "abstained": int((labels < 0).sum()),
    }
    others = {
        key: entry[key] for key in ("tied", "conflicts", "pool", "warnings") if entry.get(key)
    }
    return {"scores": scores} | counts | others


class Runner:
    """`advance` is told of each finished trial, and whether the store had it."""

    def __init__(self, plan: Plan, store: Store, advance: Callable[[bool], None]) -> None:
        self.plan, self.store, self.advance = plan, store, advance
        self.waiting: dict[Split, Scored] = {}

    def run(self, workers: Workers) -> Iterator[Scored]:
        for index, scored, missing in self.survey():
            self.waiting[scored.split] = scored
            for task in self._tasks(index, scored.split, missing):
                while workers.full:
                    self._collect(workers)
                workers.submit(task)
            yield from self._release(workers, AHEAD)
        yield from self._release(workers, 0)

    def survey(self) -> Iterator[tuple[int, Scored, list[str]]]:
        """Each split with what the store has of it, and the methods that it lacks."""
        for index, case in enumerate(self.plan.cases):
            for split in case.splits():
                scored = Scored(case, split, self.plan.experiment.spec.metrics)
                for name in case.methods:
                    if entry := self.store.load(case.keys(split, name).method):
                        scored.add(name, entry)
                missing = [name for name in case.methods if name not in scored.records]
                for _ in set(case.pool_keys.values()) - {case.pool_keys[name] for name in missing}:
                    self.advance(True)
                yield index, scored, missing

    def _tasks(self, index: int, split: Split, missing: list[str]) -> Iterator[Task]:
        """One task a pool. Pools that search for the same columns go together, to search once."""
        case, groups = self.plan.cases[index], defaultdict(list)
        for name in missing:
            method = case.methods[name]
            # Another library's code may kill its worker, so it shares a task with no other pool.
            shares = method.pool.built.searches and all(m.built_in for m in method.members)
            groups[str(method.draws()) if shares else case.pool_keys[name]].append(name)
        for names in groups.values():
            methods = {name: case.keys(split, name) for name in names}
            wanted = {keys.test for keys in methods.values()}
            wanted |= {methods[n].out_of_fold for n in names if case.methods[n].stages.learns}
            yield Task(index, split, methods, {k: e for k in wanted if (e := self.store.load(k))})

    def _collect(self, workers: Workers) -> None:
        task, finished = workers.collect()
        for key, entry in finished.entries.items():
            self.store.save(key, entry)
        scored = self.waiting[task.split]
        for name, keys in task.methods.items():
            scored.add(name, finished.entries.get(keys.method) or {"error": finished.errors[name]})
        for _ in {scored.case.pool_keys[name] for name in task.methods}:
            self.advance(False)

    def _release(self, workers: Workers, most_waiting: int) -> Iterator[Scored]:
        while self.waiting:
            first = next(iter(self.waiting.values()))
            if first.done:
                yield self.waiting.pop(first.split)
            elif len(self.waiting) > most_waiting:
                self._collect(workers)
            else:
                return
