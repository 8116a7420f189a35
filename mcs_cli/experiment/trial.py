"""A trial is one pool on one split, with the methods that share the pool."""

import pickle
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcs_cli.combine.combiner import FittedCombiner
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.core.errors import LONGEST_ERROR_TEXT
from mcs_cli.data.features import Features
from mcs_cli.evaluation.diversity import describe_pool, kappa_error
from mcs_cli.experiment.store_entries import (
    MemberEntry,
    MethodEntry,
    PoolEntry,
    member_entry,
    member_output,
)
from mcs_cli.experiment.store_keys import Keys
from mcs_cli.pools.outputs import Outputs
from mcs_cli.pools.training import HeldOut, PoolFit, chosen_options
from mcs_cli.system.method import Method
from mcs_cli.system.system import System, fit_combiner
from mcs_cli.system.view_scores import score_views

SCALAR_BYTES = 8  # what a lone number or word adds to a model's size


class _Fit(NamedTuple):
    """What a method has learned beyond its pool's members."""

    key: str
    learned: FittedCombiner | System  # a whole system, if it has other members than the pool's
    seconds: float
    warnings: list[str]


class _Prediction(NamedTuple):
    """A method's decision on the test rows, and what that cost."""

    decision: Decision
    seconds: float
    model_bytes: int
    details: JsonDict


class _PoolOutputs(NamedTuple):
    """The outputs of a pool's first members on the test rows, and what a record says of them."""

    outputs: Outputs
    details: JsonDict


@dataclass(eq=False)
class _TestedRows:
    """The test rows, as they are or spoilt in one way, with the first members' outputs so far."""

    features: Features
    truth: Array  # which reaches only the oracle and the description of the pool
    members: list[MemberEntry]
    latest: _PoolOutputs | None = None  # kept for the next method of the same size


class Trial:
    """One pool on one split, on which any number of methods can be run.

    It starts with the members' outputs that were stored, and fits more as methods ask for them.
    `key` is that of the pool's out-of-fold outputs.
    """

    def __init__(
        self, pool: PoolFit, key: str, stored: Mapping[str, PoolEntry], is_first_split: bool
    ) -> None:
        self.pool = pool
        self.key = key
        self.stored = stored
        self.is_first_split = is_first_split
        self.member_warnings: list[str] = []
        self.reads: dict[str, str] = {}
        self._tested: dict[str, _TestedRows] = {}  # by the key of the members' outputs on them
        self._latest_fit: _Fit | None = None

        self.out_of_fold = self._take_stored(key)  # of the pool's first members, so far
        for index, entry in enumerate(self.out_of_fold):  # which the pool need not fit again
            output = member_output(entry, pool.rows.classes)
            pool.held_out[index] = HeldOut(output, entry["weight"])

    def run(self, method: Method, keys: Keys, features: Features, truth: Array) -> MethodEntry:
        """Fit a method's steps and predict the test rows, which have these features and labels."""
        if keys.test not in self._tested:
            self._tested[keys.test] = _TestedRows(features, truth, self._take_stored(keys.test))
        tested = self._tested[keys.test]
        # A tuned pool has no members of its own: its candidates have them.
        size = 0 if method.pool.grid else method.size(features.width)
        self._extend(method, size, tested)

        if self._latest_fit is None or self._latest_fit.key != keys.fit:
            self._latest_fit = self._fit(method, size, keys.fit)
        fit = self._latest_fit
        method_warnings = list(fit.warnings)
        tuned = list(fit.learned.tuned)
        with _collecting_warnings(method_warnings):
            if isinstance(fit.learned, System):
                prediction = _predict_by_system(fit.learned, tested)
            else:
                prediction = self._fuse(method, fit.learned, size, tested)
                for member in tested.members[:size]:
                    tuned += member.get("tuned", [])

        decision = prediction.decision
        details = {"tied": decision.tied, "conflicts": decision.conflicts, "tuned": tuned}
        return MethodEntry(
            labels=decision.labels.astype(np.int16),
            scores=decision.scores,
            sets=decision.sets,
            costs={
                "fit-time": fit.seconds + self._seconds_to_fit_members(method, size, tested),
                "prediction-time": prediction.seconds / len(truth),
                "model-size": prediction.model_bytes,
            },
            details=prediction.details | details,
            warnings=list(dict.fromkeys(self.member_warnings + method_warnings)),
            reads=self.reads,
        )

    def new_entries(self) -> dict[str, PoolEntry]:
        """By key, the pool's test outputs and its out-of-fold outputs, if the store has fewer."""
        members_by_key = {key: tested.members for key, tested in self._tested.items()}
        members_by_key[self.key] = self.out_of_fold
        entries = {}
        for key, members in members_by_key.items():
            stored_members = self.stored[key]["members"] if key in self.stored else []
            if len(members) > len(stored_members):
                entries[key] = PoolEntry(
                    members=members, warnings=self.member_warnings, reads=self.reads
                )
        return entries

    def _take_stored(self, key: str) -> list[MemberEntry]:
        """The members' outputs that the store has under a key, whose warnings then hold here."""
        if key not in self.stored:
            return []
        entry = self.stored[key]
        self.member_warnings += entry["warnings"]
        self.reads.update(entry["reads"])
        return list(entry["members"])

    def _extend(self, method: Method, size: int, tested: _TestedRows) -> None:
        """Fit members until the first `size` have all the outputs that a method needs."""
        # Cheap held-out outputs are made at once, so that a rule added later trains nothing.
        wants_held_out = method.combiner.learns or self.pool.holds_out_cheaply
        if wants_held_out and len(self.out_of_fold) < size:
            with _collecting_warnings(self.member_warnings):
                self._extend_out_of_fold(size)
        if len(tested.members) < size:
            with _collecting_warnings(self.member_warnings):
                self._extend_on_test_rows(size, tested)

    def _extend_out_of_fold(self, size: int) -> None:
        pool = self.pool
        pool.out_of_fold(range(size))
        for index in range(len(self.out_of_fold), size):
            output, weight = pool.held_out[index]
            seconds_on_folds = pool.fit_seconds(index, on_folds=True)
            self.out_of_fold.append(member_entry(output, weight, seconds_on_folds))

    def _extend_on_test_rows(self, size: int, tested: _TestedRows) -> None:
        pool = self.pool
        for index in range(len(tested.members), size):
            (member,) = pool.members([index])
            started = time.perf_counter()
            output = pool.predict(member, tested.features)
            predict_seconds = time.perf_counter() - started

            fit_seconds = pool.fit_seconds(index, on_folds=pool.averages_folds)
            entry = member_entry(output, member["weight"], fit_seconds)
            entry["bytes"] = _size_in_bytes(member)
            entry["seconds"] = predict_seconds
            entry["tuned"] = chosen_options(pool.kinds, member)
            tested.members.append(entry)

    def _seconds_to_fit_members(self, method: Method, size: int, tested: _TestedRows) -> float:
        """How long the members' fits that a method needs took, whichever method made them."""
        if method.pool.grid:
            return self.pool.candidates_seconds
        seconds = 0.0
        if method.combiner.learns or self.pool.averages_folds:
            seconds = sum(member["fit_seconds"] for member in self.out_of_fold[:size])
        if self.pool.averages_folds and seconds > 0:  # the same fits predict the test rows
            return seconds
        return seconds + sum(member["fit_seconds"] for member in tested.members[:size])

    def _fit(self, method: Method, size: int, key: str) -> _Fit:
        """Fit all of a method but its pool's members, whose time is counted apart."""
        pool = self.pool
        caught: list[str] = []
        learned: FittedCombiner | System
        with _collecting_warnings(caught):
            if method.distil:  # the store may have the teacher's outputs, but never its members
                pool.members(range(size))
            started = time.perf_counter() - pool.candidates_seconds
            if method.distil or method.pool.grid:
                learned = System.fit(method, pool)
            else:
                learned = fit_combiner(method, pool, range(size))
            seconds = time.perf_counter() - pool.candidates_seconds - started
        return _Fit(key, learned, seconds, caught)

    def _fuse(
        self, method: Method, combiner: FittedCombiner, size: int, tested: _TestedRows
    ) -> _Prediction:
        """Apply fitted steps to the first members' test outputs."""
        if tested.latest is None or tested.latest.outputs.members != size:
            tested.latest = self._test_outputs(size, tested)
        outputs, details = tested.latest
        if method.uses_views:
            views = score_views(method.members, outputs, tested.truth, combiner)
            details = details | {"views": views}

        started = time.perf_counter()
        decision = combiner.decide(outputs, tested.truth)
        seconds = time.perf_counter() - started

        # A member that the steps have dropped would not be part of a saved model.
        kept, _ = combiner.without_unused_members(size, method.uses_views)
        members_seconds = sum(tested.members[index]["seconds"] for index in kept)
        members_bytes = sum(tested.members[index]["bytes"] for index in kept)
        model_bytes = _size_in_bytes(combiner.states) + members_bytes
        return _Prediction(decision, seconds + members_seconds, model_bytes, details)

    def _test_outputs(self, size: int, tested: _TestedRows) -> _PoolOutputs:
        """Join the first members' test outputs, and measure their accuracy and diversity."""
        class_list = self.pool.rows.class_list
        members = tested.members[:size]
        by_member = [member_output(member, len(class_list)) for member in members]
        weights = [member["weight"] for member in members]
        outputs = Outputs.of(by_member, class_list, tested.features, weights)

        details: JsonDict = {"pool": describe_pool(outputs.cast_votes == tested.truth)}
        if self.is_first_split:
            details["kappa_error"] = kappa_error(outputs.cast_votes, tested.truth)
        return _PoolOutputs(outputs, details)


def _predict_by_system(system: System, tested: _TestedRows) -> _Prediction:
    """Let a distilled net, or the members of a tuned pool, predict the test rows."""
    started = time.perf_counter()
    decision = system.fitted.decide(system.outputs(tested.features), tested.truth)
    seconds = time.perf_counter() - started
    model_bytes = _size_in_bytes([system.members, system.fitted.states])
    return _Prediction(decision, seconds, model_bytes, details={})


def _size_in_bytes(state: object) -> int:
    """The bytes of a model's numbers; for another library's estimator, those of its pickle."""
    if state is None:
        return 0
    if isinstance(state, np.ndarray):
        return state.nbytes
    if isinstance(state, dict):
        return sum(map(_size_in_bytes, state.values()))
    if isinstance(state, list | tuple):
        return sum(map(_size_in_bytes, state))
    if not hasattr(state, "fit"):
        return SCALAR_BYTES
    try:
        return len(pickle.dumps(state))
    except (pickle.PicklingError, TypeError, AttributeError):
        # Estimators within it are left out, since they may lead back to it.
        attributes = [value for value in vars(state).values() if not hasattr(value, "fit")]
        return _size_in_bytes(attributes)


@contextmanager
def _collecting_warnings(texts: list[str]) -> Iterator[None]:
    """Add the block's warnings to `texts`, each once.

    The user's warning filters do not reach a worker, so warnings travel back as text.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for category in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", category)
        yield
    for warning in caught:
        one_line = " ".join(str(warning.message).split())
        texts.append(one_line[:LONGEST_ERROR_TEXT])
    texts[:] = dict.fromkeys(texts)
