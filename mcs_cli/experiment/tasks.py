"""What a worker is sent and what it sends back: a task is some methods on one split."""

import functools
import itertools
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import describe_error
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.rehearsals import Rehearsals, while_waiting
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import Features, LabelledRows
from mcs_cli.data.folds import Fold
from mcs_cli.evaluation.faults import with_faults
from mcs_cli.evaluation.treatment import Treatment, choose_training_rows, with_noise
from mcs_cli.experiment.case import Split
from mcs_cli.experiment.rehearsals import rehearsals_for
from mcs_cli.experiment.store_entries import MethodEntry, PoolEntry
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.experiment.trial import Trial
from mcs_cli.pools.training import PoolFit
from mcs_cli.pools.validated import ValidatedPoolFit
from mcs_cli.registry import catalog, identity
from mcs_cli.system.method import Method


class CaseWork(NamedTuple):
    """What is to be run on one case's splits, by the methods' names."""

    methods: dict[str, Method]
    treatments: dict[str, Treatment]


@dataclass(frozen=True)
class SharedWork:
    """What every worker is sent once. A dataset travels apart, when its turn comes."""

    cases: list[CaseWork]
    metrics: JsonDict  # users' own, which a rule or a grid may name

    @functools.cached_property
    def rehearsals(self) -> Rehearsals:
        return rehearsals_for(self.cases[0].methods.values())


@dataclass(frozen=True, eq=False)
class Task:
    """Some methods to run on one split. They share one pool, or a few."""

    case_index: int  # a position in `SharedWork.cases`
    split: Split
    methods: dict[str, Keys]  # by name
    stored: dict[str, PoolEntry]  # what the store already has of their pools, by key
    dataset: Dataset | None = None  # None on the way to a worker that has it already

    def without_dataset(self) -> "Task":
        return replace(self, dataset=None)

    def with_bare_dataset(self) -> "Task":
        """The task without what its dataset has cached, which is quicker made than sent."""
        if self.dataset is None:
            return self
        return replace(self, dataset=replace(self.dataset))


@dataclass
class TaskResult:
    """What a task gave. Each of its methods is either in `methods` or in `errors`."""

    pools: dict[str, PoolEntry] = field(default_factory=dict)  # by key
    methods: dict[str, MethodEntry] = field(default_factory=dict)  # by name
    errors: dict[str, str] = field(default_factory=dict)  # by name


# The digest of each file that users' code has read in this process. They add up over tasks, since a
# module or a cached file is read only by the first trial that needs it.
_reads: dict[str, str] = {}


def run_task(work: SharedWork, task: Task) -> TaskResult:
    """Run a task's methods. One that fails gives an error, and does not stop the others."""
    catalog.CATALOG["metric"].update(work.metrics)
    case = work.cases[task.case_index]
    methods = [case.methods[name] for name in task.methods]
    assert task.dataset is not None
    rows = _SplitRows(task.dataset, task.split, any(method.wants_raw for method in methods))
    if all(_is_built_in(method) for method in methods):
        with while_waiting(work.rehearsals):
            return _run_methods(case, task, rows)

    # The outputs of users' code go stale when a file that it read changes.
    with identity.watching_reads() as files:
        result = _run_methods(case, task, rows)
    for file in files - _reads.keys():
        _reads[file] = identity.file_digest(file)
    for entry in [*result.pools.values(), *result.methods.values()]:
        entry["reads"] = _reads | entry["reads"]
    return result


def _is_built_in(method: Method) -> bool:
    return all(part.built_in for part in method.parts)


class _Treated(NamedTuple):
    """A split's rows under one treatment."""

    training: LabelledRows
    validation: Fold | None
    test_features: Features


class _SplitRows:
    """A split's rows. Pools under the same treatment get the very same ones, and so share work."""

    def __init__(self, dataset: Dataset, split: Split, wants_raw: bool) -> None:
        self.dataset = dataset
        self.wants_raw = wants_raw
        self.rows = dataset.rows_for(wants_raw)
        self.split = split
        self.test = np.flatnonzero(split.is_test)
        self.truth = dataset.labels[self.test]
        self._treated: dict[Treatment, _Treated] = {}

    def under(self, treatment: Treatment) -> _Treated:
        if treatment not in self._treated:
            self._treated[treatment] = self._treat(treatment)
        return self._treated[treatment]

    def _treat(self, treatment: Treatment) -> _Treated:
        seed = self.split.seed
        train = np.flatnonzero(self.split.is_train)
        chosen = choose_training_rows(self.rows, train, treatment, seed)
        if treatment.spoils_test_rows:
            spoilt = with_faults(self.dataset, train, self.test, treatment, seed)
            _, test_features = spoilt.rows_for(self.wants_raw).split(chosen.positions, self.test)
            return self.under(treatment.of_training)._replace(test_features=test_features)

        training, test_features = self.rows.split(chosen.positions, self.test)
        if treatment.label_noise:
            training = with_noise(training, treatment.label_noise, derive_seed(seed, "noise"))
        return _Treated(training, chosen.validation, test_features)


def _run_methods(case: CaseWork, task: Task, rows: _SplitRows) -> TaskResult:
    """Run each method in the trial of its pool."""
    result = TaskResult()
    trials: dict[str, Trial] = {}  # by the key of the pool's out-of-fold outputs
    for name in _sharing_fits_in_a_row(task.methods):
        keys = task.methods[name]
        try:
            treated = rows.under(case.treatments[name])
            if keys.out_of_fold not in trials:
                trials[keys.out_of_fold] = _start_trial(case, task, keys.out_of_fold, treated)
            trial = trials[keys.out_of_fold]
            method = case.methods[name]
            result.methods[name] = trial.run(method, keys, treated.test_features, rows.truth)
        except (Exception, SystemExit) as error:  # a user's code may call `sys.exit`
            result.errors[name] = describe_error(error)
    for trial in trials.values():
        result.pools.update(trial.new_entries())
    return result


def _sharing_fits_in_a_row(methods: dict[str, Keys]) -> list[str]:
    """The methods' names, with those together that one fit serves, as a trial keeps only one."""
    names_by_fit = defaultdict(list)
    for name, keys in methods.items():
        names_by_fit[keys.fit].append(name)
    return list(itertools.chain.from_iterable(names_by_fit.values()))


def _start_trial(case: CaseWork, task: Task, pool_key: str, treated: _Treated) -> Trial:
    """The trial of one pool, which is as large as any method that shares it needs."""
    sharing = []
    for name, keys in task.methods.items():
        if keys.out_of_fold == pool_key:
            sharing.append(case.methods[name])
    largest = max(sharing, key=lambda method: method.size(treated.test_features.width))

    seed = task.split.seed
    if treated.validation is None:
        pool = PoolFit(largest.members, largest.pool, treated.training, seed)
    else:
        pool = ValidatedPoolFit(
            largest.members, largest.pool, treated.training, treated.validation, seed
        )
    return Trial(pool, pool_key, task.stored, task.split.is_first)
