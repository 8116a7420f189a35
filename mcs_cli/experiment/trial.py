"""One pool on one split, and the methods that share it. This is what a worker runs."""

import functools
import os
import pickle
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import Array, State, keep_freed_memory
from mcs_cli.core.errors import describe
from mcs_cli.data.features import Features, Labelled
from mcs_cli.evaluation.diversity import describe_pool
from mcs_cli.evidence.masses import Masses
from mcs_cli.experiment.plan import Case, Keys, Split
from mcs_cli.pools.outputs import Outputs
from mcs_cli.pools.training import Recipes, member_output
from mcs_cli.system.method import Method
from mcs_cli.system.system import System, learn_stages


@dataclass(frozen=True, eq=False)
class Task:
    case: int
    split: Split
    methods: dict[str, Keys]
    stored: dict[str, State]  # what the store already has of their pools


@dataclass
class Finished:
    entries: dict[str, State] = field(default_factory=dict)  # for the store, by key
    errors: dict[str, str] = field(default_factory=dict)  # by method


def run_task(cases: list[Case], task: Task) -> Finished:
    _prepare_process()
    case, split, finished = cases[task.case], task.split, Finished()
    test = np.flatnonzero(split.tested)
    rows, table = case.dataset.rows.split(np.flatnonzero(~split.tested), test)
    trials: dict[tuple[str, str], Trial] = {}
    for name, keys in task.methods.items():
        method, pool = case.methods[name], (keys.test, keys.out_of_fold)
        if pool not in trials:
            trials[pool] = Trial(method, rows, table, split.seed, *map(task.stored.get, pool))
        try:
            finished.entries[keys.method] = trials[pool].run(method, case.dataset.rows.labels[test])
        except (Exception, SystemExit) as error:
            finished.errors[name] = describe(error)
    for pool, trial in trials.items():
        finished.entries |= {key: new for key, new in zip(pool, trial.news(), strict=True) if new}
    return finished


class Trial:
    """Members are trained as methods ask for them, beyond those whose outputs were stored."""

    def __init__(
        self,
        method: Method,
        rows: Labelled,
        table: Features,
        seed: int,
        tested: State | None,
        held_out: State | None,
    ) -> None:
        self.recipes, self.table = Recipes(method, rows, seed), table
        self.members: list[State] = [*tested["members"]] if tested else []
        self.recipes.out_of_fold += held_out["members"] if held_out else []
        self.stored = len(self.members), len(self.recipes.out_of_fold)
        self.warnings = [w for entry in (tested, held_out) if entry for w in entry["warnings"]]
        self._latest: tuple[Outputs, State] | None = None

    def run(self, method: Method, truth: Array) -> State:
        """`truth` reaches only the oracle and the description of the pool."""
        size, raised = method.size(self.table.width), list[str]()
        with _noting(self.warnings):  # what members warn of is stored with the pool
            if method.stages.learns:
                self.recipes.known(size)
            if not method.distil:
                self._test_members(size)
        with _noting(raised):
            entry = self._distilled(method) if method.distil else self._fused(method, size, truth)
        return entry | {"warnings": [*dict.fromkeys(self.warnings + raised)]}

    def news(self) -> list[State | None]:
        """The pool's test outputs and its out-of-fold outputs, if this trial added to them."""
        parts: list[list] = [self.members, self.recipes.out_of_fold]
        return [
            {"members": now, "warnings": self.warnings} if len(now) > had else None
            for now, had in zip(parts, self.stored, strict=True)
        ]

    def _test_members(self, size: int) -> None:
        recipes, classes = self.recipes, self.recipes.rows.classes
        for index in range(len(self.members), size):
            (member,) = recipes.members([index])
            output, seconds = _timed(member_output, recipes.method, member, self.table, classes)
            held = vars(output) if isinstance(output, Masses) else {"values": output}
            self.members.append(held | {"bytes": size_of(member), "seconds": seconds})

    def _fused(self, method: Method, size: int, truth: Array) -> State:
        if self._latest is None or self._latest[0].members != size:
            outputs = Outputs.of([*map(_output, self.members[:size])], self.table)
            self._latest = outputs, describe_pool(outputs.votes == truth)
        (outputs, pool), state = self._latest, learn_stages(method, self.recipes)
        decision, seconds = _timed(method.stages.assess, state, outputs, truth)
        used = [self.members[index] for index in state["chosen"]]
        return as_entry(decision) | {
            "bytes": size_of(state) + sum(member["bytes"] for member in used),
            "seconds": seconds + sum(member["seconds"] for member in used),
            "pool": pool,
        }

    def _distilled(self, method: Method) -> State:
        system = System.train(method, self.recipes)
        decision, seconds = _timed(system.decide, self.table)
        return as_entry(decision) | {"bytes": size_of(system.state), "seconds": seconds}


def _output(member: State) -> Array | Masses:
    if "sets" in member:
        return Masses(tuple(member["sets"]), member["values"], member["classes"])
    return member["values"]


def as_entry(decision: Decision) -> State:
    labels = decision.labels.astype(np.int16)
    return {
        "labels": labels,
        "scores": decision.scores,
        "tied": decision.tied,
        "conflicts": decision.conflicts,
    }


def size_of(state: Any) -> int:
    """The bytes of a model's numbers; for another library's estimator, of its pickle."""
    if isinstance(state, np.ndarray):
        return state.nbytes
    if isinstance(state, dict | list | tuple):
        return sum(map(size_of, state.values() if isinstance(state, dict) else state))
    if not hasattr(state, "fit"):
        return 8
    try:
        return len(pickle.dumps(state))
    except (pickle.PicklingError, TypeError, AttributeError):
        return size_of(
            {key: value for key, value in vars(state).items() if not hasattr(value, "fit")}
        )


def _timed(function: Any, *arguments: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


@contextmanager
def _noting(raised: list[str]) -> Iterator[None]:
    """Warning filters do not reach a worker, so warnings travel back as text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        yield
    texts = (" ".join(str(warning.message).split())[:300] for warning in caught)
    raised[:] = dict.fromkeys([*raised, *texts])


@functools.cache
def _prepare_process() -> None:
    """Trials already fill the cores, and sums must not depend on the number of threads."""
    from threadpoolctl import threadpool_limits

    # threadpoolctl reaches the libraries that are loaded; the variables reach the rest.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    threadpool_limits(1)
    keep_freed_memory()
