"""One pool on one split, and the methods that share it. This is what a worker runs."""

import functools
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict, TypeVar

import numpy as np

from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import describe
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import Features, Labelled
from mcs_cli.evaluation.diversity import describe_pool, kappa_error
from mcs_cli.evaluation.protocols import with_noise
from mcs_cli.evidence.masses import Masses
from mcs_cli.experiment.plan import Case, Keys, Split
from mcs_cli.members.tuning import Tuned
from mcs_cli.pools.outputs import Outputs
from mcs_cli.pools.pool import Fitted
from mcs_cli.pools.training import HeldOut, PoolFit
from mcs_cli.registry import catalog, identity
from mcs_cli.registry.components import in_words
from mcs_cli.system.method import Method
from mcs_cli.system.system import System, fit_combiner

T = TypeVar("T")


class MemberEntry(TypedDict):
    """One member's outputs, on the test rows or out of fold."""

    values: Array
    sets: list[int] | None  # if they are masses
    weight: float | Array  # out of fold, perhaps one for each row
    fit_seconds: float
    seconds: NotRequired[float]
    bytes: NotRequired[int]
    tuned: NotRequired[list[str]]


class StoreEntry(TypedDict):
    """What the store keeps."""

    warnings: list[str]
    reads: dict[str, str]  # the files that users' code read, each with its digest


class PoolEntry(StoreEntry):
    members: list[MemberEntry]


class MethodEntry(StoreEntry):
    labels: Array
    scores: Array
    sets: Array | None
    costs: dict[str, float]
    details: Plain  # what goes into its record as it is


@dataclass(frozen=True)
class Work:
    """What every worker is sent once."""

    cases: list[Case]
    metrics: Plain  # users' own, which a rule or a grid may name


@dataclass(frozen=True, eq=False)
class Task:
    case: int
    split: Split
    methods: dict[str, Keys]
    stored: dict[str, PoolEntry]  # what the store already has of their pools


@dataclass
class Finished:
    pools: dict[str, PoolEntry] = field(default_factory=dict)  # by key
    methods: dict[str, MethodEntry] = field(default_factory=dict)  # by name
    errors: dict[str, str] = field(default_factory=dict)


_reads: dict[str, str] = {}  # a module or a cached file is read once in a process, not once a trial


def run_task(work: Work, task: Task) -> Finished:
    catalog.CATALOG["metric"].update(work.metrics)
    case, split, finished = work.cases[task.case], task.split, Finished()
    methods = {name: case.methods[name] for name in task.methods}
    whole = case.dataset.rows_for(any(method.wants_raw for method in methods.values()))
    test = np.flatnonzero(split.tested)
    rows, features = whole.split(np.flatnonzero(split.trained), test)
    users_code = any(not part.built_in for method in methods.values() for part in method.parts)
    trials: dict[tuple[str, str], Trial] = {}
    with identity.watching_reads() if users_code else nullcontext(set[str]()) as read:
        for name, keys in task.methods.items():
            pool = (keys.test, keys.out_of_fold)
            try:
                if pool not in trials:
                    sharing = (methods[n] for n, k in task.methods.items() if k.test == keys.test)
                    largest = max(sharing, key=lambda method: method.size(features.width))
                    noise = case.noise[name]
                    own = (
                        with_noise(rows, noise, derive_seed(split.seed, "noise")) if noise else rows
                    )
                    trials[pool] = Trial(largest, own, features, split, *map(task.stored.get, pool))
                finished.methods[name] = trials[pool].run(methods[name], whole.labels[test])
            except (Exception, SystemExit) as error:
                finished.errors[name] = describe(error)
    for pool, trial in trials.items():
        finished.pools |= {
            key: new for key, new in zip(pool, trial.additions(), strict=True) if new
        }
    _reads.update({file: identity.file_digest(file) for file in read - _reads.keys()})
    for entry in [*finished.pools.values(), *finished.methods.values()] if users_code else ():
        entry["reads"] = _reads | entry["reads"]
    return finished


class Trial:
    """Members are fitted as methods ask for them, beyond those whose outputs were stored."""

    def __init__(
        self,
        method: Method,
        rows: Labelled,
        features: Features,
        split: Split,
        tested: PoolEntry | None,
        held_out: PoolEntry | None,
    ) -> None:
        self.pool = PoolFit(method.members, method.pool, rows, split.seed)
        self.features, self.is_first = features, split.repeat == split.fold == 0
        self.tested, self.held_out = (
            [*entry["members"]] if entry else [] for entry in (tested, held_out)
        )
        self.stored = len(self.tested), len(self.held_out)
        for index, member in enumerate(self.held_out):
            self.pool.held_out[index] = HeldOut(_output(member, rows.classes), member["weight"])
        entries = [entry for entry in (tested, held_out) if entry]
        self.warnings = [text for entry in entries for text in entry["warnings"]]
        self.reads = {file: found for entry in entries for file, found in entry["reads"].items()}
        self._latest: tuple[Outputs, Plain] | None = None

    def run(self, method: Method, truth: Array) -> MethodEntry:
        """`truth` reaches only the oracle and the description of the pool."""
        size, raised = method.size(self.features.width), list[str]()
        uses_folds = method.combiner.learns or self.pool.averages_folds
        # What members warn of is stored with the pool.
        if method.combiner.learns and len(self.held_out) < size:
            with _noting(self.warnings):
                self._hold_out(size)
        if len(self.tested) < size:
            with _noting(self.warnings):
                self._test_members(size)
        fitting = sum(member["fit_seconds"] for member in self.held_out[: size * uses_folds])
        if not (self.pool.averages_folds and fitting):
            fitting += sum(member["fit_seconds"] for member in self.tested[:size])
        with _noting(raised):
            decision, costs, details = (
                self._distilled(method) if method.distil else self._fused(method, size, truth)
            )
        costs["fit-time"] += fitting
        costs["prediction-time"] /= len(truth)
        tuned = [text for member in self.tested[:size] for text in member.get("tuned", ())]
        return MethodEntry(
            labels=decision.labels.astype(np.int16),
            scores=decision.scores,
            sets=decision.sets,
            costs=costs,
            details=details
            | {"tied": decision.tied, "conflicts": decision.conflicts, "tuned": tuned},
            warnings=[*dict.fromkeys(self.warnings + raised)],
            reads=self.reads,
        )

    def additions(self) -> list[PoolEntry | None]:
        """The pool's test outputs and its out-of-fold outputs, if this trial added to them."""
        return [
            PoolEntry(members=now, warnings=self.warnings, reads=self.reads)
            if len(now) > had
            else None
            for now, had in zip((self.tested, self.held_out), self.stored, strict=True)
        ]

    def _hold_out(self, size: int) -> None:
        self.pool.out_of_fold(range(size))
        for index in range(len(self.held_out), size):
            self.held_out.append(_entry(*self.pool.held_out[index], self.pool.seconds[index, True]))

    def _test_members(self, size: int) -> None:
        pool = self.pool
        for index in range(len(self.tested), size):
            (member,) = pool.members([index])
            output, seconds = _timed(functools.partial(pool.predict, member, self.features))
            entry = _entry(output, member["weight"], pool.seconds[index, pool.averages_folds])
            self.tested.append(
                entry
                | {"bytes": size_of(member), "seconds": seconds, "tuned": tuned_to(pool, member)}
            )

    def _fused(
        self, method: Method, size: int, truth: Array
    ) -> tuple[Decision, dict[str, float], Plain]:
        class_list, members = self.pool.rows.class_list, self.tested[:size]
        if self._latest is None or self._latest[0].members != size:
            said = [_output(member, len(class_list)) for member in members]
            outputs = Outputs.of(
                said, class_list, self.features, [one["weight"] for one in members]
            )
            details: Plain = {"pool": describe_pool(outputs.votes == truth)}
            if self.is_first:
                details["kappa_error"] = kappa_error(outputs.votes, truth)
            self._latest = outputs, details
        outputs, details = self._latest
        combiner, fitting = _timed(lambda: fit_combiner(method, self.pool, range(size)))
        decision, seconds = _timed(lambda: combiner.decide(outputs, truth))
        used = [members[index] for index in combiner.narrowed(size)[0]]
        costs = {
            "fit-time": fitting,
            "prediction-time": seconds + sum(member["seconds"] for member in used),
            "model-size": size_of(combiner.states) + sum(member["bytes"] for member in used),
        }
        return decision, costs, details

    def _distilled(self, method: Method) -> tuple[Decision, dict[str, float], Plain]:
        self.pool.members(range(method.size(self.features.width)))
        system, fitting = _timed(lambda: System.fit(method, self.pool))
        decision, seconds = _timed(lambda: system.predict(self.features))
        costs = {
            "fit-time": fitting,
            "prediction-time": seconds,
            "model-size": size_of(system.members),
        }
        return decision, costs, {}


def tuned_to(pool: PoolFit, member: Fitted) -> list[str]:
    """The options that tuning chose for it, in words."""
    choice = pool.kinds[member["kind"]]
    if not isinstance(choice.built, Tuned):
        return []
    points = (
        choice.built.points[one["state"]["chosen"]] for one in member["models"] if one["state"]
    )
    name = choice.name.rpartition(".")[2]
    return [
        f"{name}: " + ", ".join(f"{k}={in_words(v)}" for k, v in point.items()) for point in points
    ]


def _entry(output: Array | Masses, weight: float | Array, seconds: float) -> MemberEntry:
    if isinstance(output, Masses):
        return MemberEntry(
            values=output.values, sets=[*output.sets], weight=weight, fit_seconds=seconds
        )
    return MemberEntry(values=output, sets=None, weight=weight, fit_seconds=seconds)


def _output(member: MemberEntry, classes: int) -> Array | Masses:
    sets = member["sets"]
    return member["values"] if sets is None else Masses(tuple(sets), member["values"], classes)


def size_of(state: Any) -> int:
    """The bytes of a model's numbers; for another library's estimator, of its pickle."""
    if isinstance(state, np.ndarray):
        return state.nbytes
    if isinstance(state, dict | list | tuple):
        return sum(map(size_of, state.values() if isinstance(state, dict) else state))
    if not hasattr(state, "fit"):
        return 8 * (state is not None)
    try:
        return len(pickle.dumps(state))
    except (pickle.PicklingError, TypeError, AttributeError):
        return size_of(
            {key: value for key, value in vars(state).items() if not hasattr(value, "fit")}
        )


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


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
