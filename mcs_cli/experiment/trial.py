"""A trial is one pool on one split, with the methods that share the pool."""

import pickle
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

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

SCALAR_BYTES = 8  # what a lone number or word adds to a model's size


class _Prediction(NamedTuple):
    """A method's decision on the test rows, and what it cost once the members were fitted."""

    decision: Decision
    fit_seconds: float
    predict_seconds: float
    model_bytes: int
    details: JsonDict
    tuned: tuple[str, ...]


class _PoolOutputs(NamedTuple):
    """The outputs of a pool's first members on the test rows, and what a record says of them."""

    outputs: Outputs
    details: JsonDict


class Trial:
    """One pool on one split, on which any number of methods can be run.

    It starts with the members' outputs that were stored, and fits more as methods ask for them.
    """

    def __init__(
        self,
        pool: PoolFit,
        test_features: Features,
        keys: Keys,
        stored: Mapping[str, PoolEntry],
        is_first_split: bool,
    ) -> None:
        self.pool = pool
        self.test_features = test_features
        self.keys = keys
        self.stored = stored
        self.is_first_split = is_first_split
        self._latest: _PoolOutputs | None = None  # kept for the next method of the same size

        # The outputs of the pool's first members, so far.
        self.on_test_rows = list(self._stored_members(keys.test))
        self.out_of_fold = list(self._stored_members(keys.out_of_fold))
        for index, entry in enumerate(self.out_of_fold):  # which the pool need not fit again
            output = member_output(entry, pool.rows.classes)
            pool.held_out[index] = HeldOut(output, entry["weight"])

        self.member_warnings: list[str] = []
        self.reads: dict[str, str] = {}
        for key in (keys.test, keys.out_of_fold):
            if key in stored:
                self.member_warnings += stored[key]["warnings"]
                self.reads.update(stored[key]["reads"])

    def run(self, method: Method, truth: Array) -> MethodEntry:
        """Fit a method's steps and predict the test rows.

        `truth`, their labels, reaches only the oracle and the description of the pool.
        """
        size = 0 if method.pool.grid else method.size(self.test_features.width)
        if method.combiner.learns and len(self.out_of_fold) < size:
            with _collecting_warnings(self.member_warnings):
                self._extend_out_of_fold(size)
        if len(self.on_test_rows) < size:
            with _collecting_warnings(self.member_warnings):
                self._extend_on_test_rows(size)
        members_seconds = self._seconds_to_fit_members(method, size)

        method_warnings: list[str] = []
        with _collecting_warnings(method_warnings):
            if method.distil or method.pool.grid:
                prediction = self._fit_whole_system(method, size, truth)
            else:
                prediction = self._fuse(method, size, truth)

        decision = prediction.decision
        tuned = list(prediction.tuned)
        for member in self.on_test_rows[:size]:
            tuned += member.get("tuned", [])
        details = {"tied": decision.tied, "conflicts": decision.conflicts, "tuned": tuned}
        return MethodEntry(
            labels=decision.labels.astype(np.int16),
            scores=decision.scores,
            sets=decision.sets,
            costs={
                "fit-time": prediction.fit_seconds + members_seconds,
                "prediction-time": prediction.predict_seconds / len(truth),
                "model-size": prediction.model_bytes,
            },
            details=prediction.details | details,
            warnings=list(dict.fromkeys(self.member_warnings + method_warnings)),
            reads=self.reads,
        )

    def new_entries(self) -> dict[str, PoolEntry]:
        """By key, the pool's test outputs and its out-of-fold outputs, if the store has fewer."""
        members_by_key = {
            self.keys.test: self.on_test_rows,
            self.keys.out_of_fold: self.out_of_fold,
        }
        entries = {}
        for key, members in members_by_key.items():
            if len(members) > len(self._stored_members(key)):
                entries[key] = PoolEntry(
                    members=members, warnings=self.member_warnings, reads=self.reads
                )
        return entries

    def _stored_members(self, key: str) -> list[MemberEntry]:
        if key not in self.stored:
            return []
        return self.stored[key]["members"]

    def _extend_out_of_fold(self, size: int) -> None:
        """Fit members on the folds, until the first `size` have out-of-fold outputs."""
        pool = self.pool
        pool.out_of_fold(range(size))
        for index in range(len(self.out_of_fold), size):
            output, weight = pool.held_out[index]
            seconds_on_folds = pool.fit_seconds(index, on_folds=True)
            self.out_of_fold.append(member_entry(output, weight, seconds_on_folds))

    def _extend_on_test_rows(self, size: int) -> None:
        """Fit members, until the first `size` have outputs on the test rows."""
        pool = self.pool
        for index in range(len(self.on_test_rows), size):
            (member,) = pool.members([index])
            started = time.perf_counter()
            output = pool.predict(member, self.test_features)
            predict_seconds = time.perf_counter() - started

            fit_seconds = pool.fit_seconds(index, on_folds=pool.averages_folds)
            entry = member_entry(output, member["weight"], fit_seconds)
            entry["bytes"] = _size_in_bytes(member)
            entry["seconds"] = predict_seconds
            entry["tuned"] = chosen_options(pool.kinds, member)
            self.on_test_rows.append(entry)

    def _seconds_to_fit_members(self, method: Method, size: int) -> float:
        """How long the members' fits that a method needs took, whichever method made them."""
        seconds = 0.0
        if method.combiner.learns or self.pool.averages_folds:
            seconds = sum(member["fit_seconds"] for member in self.out_of_fold[:size])
        if self.pool.averages_folds and seconds > 0:  # the same fits predict the test rows
            return seconds
        return seconds + sum(member["fit_seconds"] for member in self.on_test_rows[:size])

    def _fuse(self, method: Method, size: int, truth: Array) -> _Prediction:
        """Fit the method's steps, and apply them to the members' test outputs."""
        if self._latest is None or self._latest.outputs.members != size:
            self._latest = self._test_outputs(size, truth)
        outputs, details = self._latest

        started = time.perf_counter()
        combiner = fit_combiner(method, self.pool, range(size))
        fitted = time.perf_counter()
        decision = combiner.decide(outputs, truth)
        decided = time.perf_counter()

        # A member that the steps have dropped would not be part of a saved model.
        kept, _ = combiner.without_unused_members(size)
        members_seconds = sum(self.on_test_rows[index]["seconds"] for index in kept)
        members_bytes = sum(self.on_test_rows[index]["bytes"] for index in kept)
        return _Prediction(
            decision,
            fit_seconds=fitted - started,
            predict_seconds=decided - fitted + members_seconds,
            model_bytes=_size_in_bytes(combiner.states) + members_bytes,
            details=details,
            tuned=combiner.tuned,
        )

    def _test_outputs(self, size: int, truth: Array) -> _PoolOutputs:
        """Join the first members' test outputs, and measure their accuracy and diversity."""
        class_list = self.pool.rows.class_list
        members = self.on_test_rows[:size]
        by_member = [member_output(member, len(class_list)) for member in members]
        weights = [member["weight"] for member in members]
        outputs = Outputs.of(by_member, class_list, self.test_features, weights)

        details: JsonDict = {"pool": describe_pool(outputs.votes == truth)}
        if self.is_first_split:
            details["kappa_error"] = kappa_error(outputs.votes, truth)
        return _PoolOutputs(outputs, details)

    def _fit_whole_system(self, method: Method, size: int, truth: Array) -> _Prediction:
        """Distil the method's ensemble into one net, and let that predict the test rows."""
        self.pool.members(range(size))  # before the clock starts, as their time is counted apart
        started = time.perf_counter()
        system = System.fit(method, self.pool)
        fitted = time.perf_counter()
        decision = system.fitted.decide(system.outputs(self.test_features), truth)
        decided = time.perf_counter()
        return _Prediction(
            decision,
            fit_seconds=fitted - started,
            predict_seconds=decided - fitted,
            model_bytes=_size_in_bytes(system.members),
            details={},
            tuned=system.tuned,
        )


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
