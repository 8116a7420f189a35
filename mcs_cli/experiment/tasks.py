"""What a worker is sent and what it sends back: a task is some methods on one split."""

from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import describe_error
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import Features, LabelledRows
from mcs_cli.evaluation.protocols import with_noise
from mcs_cli.experiment.plan import Case, Split
from mcs_cli.experiment.store_entries import MethodEntry, PoolEntry
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.experiment.trial import Trial
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry import catalog, identity
from mcs_cli.system.method import Method


@dataclass(frozen=True)
class SharedWork:
    """What every worker is sent once."""

    cases: list[Case]
    metrics: JsonDict  # users' own, which a rule or a grid may name


@dataclass(frozen=True, eq=False)
class Task:
    """Some methods to run on one split. They share one pool, or a few."""

    case_index: int  # a position in `SharedWork.cases`
    split: Split
    methods: dict[str, Keys]  # by name
    stored: dict[str, PoolEntry]  # what the store already has of their pools, by key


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
    rows = case.dataset.rows_for(any(method.wants_raw for method in methods))
    if all(_is_built_in(method) for method in methods):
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


def _run_methods(case: Case, task: Task, rows: LabelledRows) -> TaskResult:
    """Split the dataset's rows, and run each method in the trial of its pool."""
    train = np.flatnonzero(task.split.is_train)
    test = np.flatnonzero(task.split.is_test)
    training, test_features = rows.split(train, test)
    result = TaskResult()
    trials: dict[str, Trial] = {}  # by the key of the pool's test outputs
    for name, keys in task.methods.items():
        try:
            if keys.test not in trials:
                trials[keys.test] = _start_trial(case, task, name, training, test_features)
            trial = trials[keys.test]
            result.methods[name] = trial.run(case.methods[name], rows.labels[test])
        except (Exception, SystemExit) as error:  # a user's code may call `sys.exit`
            result.errors[name] = describe_error(error)
    for trial in trials.values():
        result.pools.update(trial.new_entries())
    return result


def _start_trial(
    case: Case, task: Task, name: str, training: LabelledRows, test_features: Features
) -> Trial:
    """The trial of a method's pool, which is as large as any method that shares it needs."""
    keys = task.methods[name]
    sharing = []
    for other, other_keys in task.methods.items():
        if other_keys.test == keys.test:
            sharing.append(case.methods[other])
    largest = max(sharing, key=lambda method: method.size(test_features.width))

    if case.label_noise[name]:
        noise_seed = derive_seed(task.split.seed, "noise")
        training = with_noise(training, case.label_noise[name], noise_seed)
    pool = PoolFit(largest.members, largest.pool, training, task.split.seed)
    return Trial(pool, test_features, keys, task.stored, task.split.is_first)
