"""Fitting a pool on one set of training rows: its members, and their outputs out of fold."""

import functools
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.core.threads import Mapper, serial_map
from mcs_cli.data.features import Features, LabelledRows
from mcs_cli.data.folds import FOLDS, Fold, cut, is_timed, tested_rows
from mcs_cli.evidence.masses import Masses, as_supports, stacked
from mcs_cli.members.member import Sample
from mcs_cli.members.model import MemberComponent
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.pools.pool import (
    FittedMember,
    IndependentPool,
    Pool,
    Trainer,
    fit_together,
    predict_member,
    without_size,
)
from mcs_cli.registry.components import Component

ALL_ROWS = -1  # in place of a fold's number: no row is held out


class HeldOut(NamedTuple):
    """One member's out-of-fold output on all the rows that some fold holds out."""

    output: Array | Masses
    weight: float | Array  # one for each row, if it differs between the folds


class FoldFit(NamedTuple):
    """A member fitted on one fold's training rows, and its output on the fold's held-out rows."""

    member: FittedMember
    output: Array | Masses


class PoolRun(NamedTuple):
    """The progress, in one fold, of a pool that makes its members one after another."""

    made: list[FittedMember]
    remaining: Iterator[FittedMember]


class PoolFit:
    """A pool on its training rows. Members are fitted when first asked for, and then kept.

    A member, known by its index, is fitted on all rows to predict new ones, and once in each fold
    to give out-of-fold outputs. `mapper` may share those fits among threads, and `deadline` is a
    time on `time.monotonic()`.
    """

    holds_out_cheaply: ClassVar[bool] = False  # whether held-out outputs take no further fit

    def __init__(
        self,
        kinds: Sequence[MemberComponent],
        pool: Component[Pool],
        rows: LabelledRows,
        seed: int,
        mapper: Mapper = serial_map,
        deadline: float = math.inf,
    ) -> None:
        self.kinds = kinds
        self.pool = pool.built
        self.rows = rows
        # The size is left out of the seed, so that a small pool can be the start of a large one.
        self.seed = derive_seed(seed, digest(pool.name, pool.non_default_options("size")))
        self.mapper = mapper
        self.deadline = deadline
        self._component = pool
        self._given_seed = seed
        self._candidates: dict[str, PoolFit] = {}  # if the pool is tuned, by all but their sizes

        # By member:
        self.held_out: dict[int, HeldOut] = {}
        self._members: dict[int, FittedMember] = {}
        self._members_in_folds: dict[int, list[FittedMember]] = {}
        # By fold:
        self._trainers: dict[int, Trainer] = {}
        self._runs: dict[int, PoolRun] = {}

        # The time spent fitting, by member and by whether that was in the folds.
        self._seconds: dict[tuple[int, bool], float] = defaultdict(float)
        # The out-of-fold outputs of whole systems that are built on this pool.
        self.system_outputs: dict[str, OutOfFold] = {}
        # The members that `out_of_fold` was last asked for, and its answer.
        self._latest_indices: list[int] = []
        self._latest_out_of_fold: OutOfFold | None = None

    def fit_seconds(self, index: int, on_folds: bool) -> float:
        """The time spent fitting a member, either in all the folds or on all rows."""
        return self._seconds[index, on_folds]

    def for_rows(self, rows: LabelledRows) -> "PoolFit":
        """The same pool, unfitted, on other rows."""
        return PoolFit(self.kinds, self._component, rows, self.seed, self.mapper, self.deadline)

    def of_candidate(self, candidate: Component[Pool]) -> "PoolFit":
        """One candidate of a tuned pool, on the same rows and folds. Its members are kept."""
        key = str(without_size(candidate))
        if key not in self._candidates:
            alike = [pool for pool in self._component.candidates if str(without_size(pool)) == key]
            width = self.rows.features.width
            largest = max(alike, key=lambda pool: pool.built.member_count(len(self.kinds), width))
            self._candidates[key] = self._with_pool(largest)
        return self._candidates[key]

    def _with_pool(self, pool: Component[Pool]) -> "PoolFit":
        other = PoolFit(self.kinds, pool, self.rows, self._given_seed, self.mapper, self.deadline)
        other.folds = self.folds
        return other

    @property
    def candidates_seconds(self) -> float:
        """The time spent so far on fitting the members of a tuned pool's candidates."""
        return sum(candidate._total_seconds for candidate in self._candidates.values())

    @property
    def _total_seconds(self) -> float:
        return sum(self._seconds.values())

    @functools.cached_property
    def folds(self) -> list[Fold]:
        """The folds that give the out-of-fold outputs. All members have the same ones."""
        folds = cut(self.rows, FOLDS, derive_seed(self.seed, "folds"))
        if folds:
            return folds
        if is_timed(self.rows) and self.rows.groups is not None:
            raise InputError(
                "every past row shares a group with a later one, so none can be held out; "
                "remove `group` or `time`"
            )
        # No row can be held out from the others, as when all are of one group. All are then held
        # out at once, from members that have no rows and so favour no class.
        return [Fold(train=np.arange(0), test=np.arange(len(self.rows.labels)))]

    @property
    def folds_cover_rows(self) -> bool:
        """Whether each row is held out once, and trained on otherwise."""
        if is_timed(self.rows) or len(self.folds) < 2:
            return False
        return sum(len(fold.test) for fold in self.folds) == len(self.rows.labels)

    @functools.cached_property
    def averages_folds(self) -> bool:
        """Whether a member is the mean of its fits in the folds, and has no fit on all rows.

        That is never so for rows with times, since every fold would lack the latest rows.
        """
        return self.pool.averages_folds and self.folds_cover_rows

    def members(self, indices: Sequence[int]) -> list[FittedMember]:
        """The members with these indices, ready to predict new rows."""
        missing = [index for index in dict.fromkeys(indices) if index not in self._members]
        if self.averages_folds:
            self._average_folds(missing)
        elif missing:
            self._fit_on_all_rows(missing)
        return [self._members[index] for index in indices]

    def predict(self, member: FittedMember, features: Features) -> Array | Masses:
        """A fitted member's supports (row, class), or its masses."""
        return predict_member(self.kinds, member, features, self.rows.class_list)

    def out_of_fold(self, indices: Sequence[int]) -> OutOfFold:
        """These members' outputs on the held-out rows, each from a fit without the row's fold."""
        # Steps that get the very same object share what they work out from it.
        if self._latest_out_of_fold is not None and self._latest_indices == list(indices):
            return self._latest_out_of_fold

        missing = [index for index in indices if index not in self.held_out]
        self._hold_out(missing)
        tested = self._held_out_rows()
        features = self.rows.features
        if len(tested) < len(features):
            features = features.rows(tested)
        member_outputs = [self.held_out[index].output for index in indices]
        member_weights = [self.held_out[index].weight for index in indices]
        outputs = Outputs.of(member_outputs, self.rows.class_list, features, member_weights)

        self._latest_out_of_fold = OutOfFold.of(outputs, self.rows, tested)
        self._latest_indices = list(indices)
        return self._latest_out_of_fold

    def fit_until_deadline(self, count: int, with_folds: bool) -> list[int]:
        """Fit up to `count` members in order until the deadline, and return the finished indices.

        The first member is always finished.
        """
        finished = []
        for index in range(count):
            try:
                if with_folds:
                    self._hold_out([index], may_stop=index > 0)
                self.members([index])
            except TimeoutError:
                break
            finished.append(index)
            if time.monotonic() > self.deadline:
                break
        return finished

    def _held_out_rows(self) -> Array:
        tested, _ = tested_rows(self.folds)
        return tested

    def _fit_on_all_rows(self, indices: list[int]) -> None:
        self._prepare_trainer(ALL_ROWS)
        mapper = self.mapper if isinstance(self.pool, IndependentPool) else serial_map
        fitted = mapper(lambda index: self._fit(index, ALL_ROWS), indices)
        self._members.update(zip(indices, fitted, strict=True))

    def _average_folds(self, indices: list[int]) -> None:
        """Make each of these members from its models in all the folds."""
        missing = [index for index in indices if index not in self._members_in_folds]
        self._hold_out(missing)
        for index in indices:
            by_fold = self._members_in_folds[index]
            models = [member["models"][0] for member in by_fold]
            self._members[index] = by_fold[0] | {"models": models}

    def _hold_out(self, indices: list[int], may_stop: bool = False) -> None:
        """Fit these members in every fold, and keep their outputs on the held-out rows.

        If `may_stop`, a fit that would start after the deadline raises TimeoutError.
        """
        if not indices:
            return
        _, row_order = tested_rows(self.folds)
        for index, fits in zip(indices, self._fit_in_folds(indices, may_stop), strict=True):
            members = [fit.member for fit in fits]
            outputs = [fit.output for fit in fits]
            self._members_in_folds[index] = members
            self.held_out[index] = HeldOut(
                output=_join_folds(outputs, row_order),
                weight=self._weight_out_of_fold(members, row_order),
            )

    def _fit_in_folds(self, indices: list[int], may_stop: bool) -> Iterator[Sequence[FoldFit]]:
        """For each of these members in turn, yield its fit in every fold."""
        fold_numbers = range(len(self.folds))
        held_out_features = [self.rows.features.rows(fold.test) for fold in self.folds]
        for fold in fold_numbers:
            self._prepare_trainer(fold)

        def require_time() -> None:
            if may_stop and time.monotonic() > self.deadline:
                raise TimeoutError

        fitted_together = {}
        for index in filter(self._stops_together, indices):
            require_time()
            fitted_together[index] = self._fit_together(index)

        def fit_member(index: int, fold: int) -> FoldFit:
            if index in fitted_together:
                member = fitted_together[index][fold]
            else:
                require_time()
                member = self._fit(index, fold)
            output = self.predict(member, held_out_features[fold])
            if not self.averages_folds:
                member = member | {"models": []}  # to free their memory
            return FoldFit(member, output)

        def fit_fold(fold: int) -> list[FoldFit]:
            return [fit_member(index, fold) for index in indices]

        if isinstance(self.pool, IndependentPool):
            jobs = list(itertools.product(indices, fold_numbers))
            fits = iter(self.mapper(lambda job: fit_member(*job), jobs))
            for _ in indices:
                yield list(itertools.islice(fits, len(fold_numbers)))
        else:
            # Members depend on those before them, so only whole folds can run side by side.
            fits_by_fold = self.mapper(fit_fold, fold_numbers)
            yield from zip(*fits_by_fold, strict=True)

    def _stops_together(self, index: int) -> bool:
        """Whether a member's fits in the folds all stop at once, by their mean loss."""
        kind = self.kinds[index % len(self.kinds)]
        if not self.averages_folds or not kind.built.stops_together or kind.view is not None:
            return False
        classes = len(np.unique(self.rows.labels))
        for fold in self.folds:
            if len(np.unique(self.rows.labels[fold.train])) < max(classes, 2):
                return False
        return True

    def _fit_together(self, index: int) -> list[FittedMember]:
        started = time.perf_counter()
        trainers = [self._trainers[fold] for fold in range(len(self.folds))]
        members = fit_together(trainers, index, self.mapper)
        self._seconds[index, True] += time.perf_counter() - started
        return members

    def _weight_out_of_fold(
        self, by_fold: Sequence[FittedMember], row_order: Array
    ) -> float | Array:
        """A member's weight, or its weight for each row if that differs between the folds.

        A row's vote must not be weighted by a fold that trained on the row.
        """
        weights = [member["weight"] for member in by_fold]
        if len(set(weights)) == 1:
            return weights[0]
        fold_sizes = [len(fold.test) for fold in self.folds]
        return np.repeat(weights, fold_sizes)[row_order]

    def _prepare_trainer(self, fold: int) -> None:
        """Make a fold's trainer. That is done before any fit, so that threads only read it."""
        if fold in self._trainers:
            return
        rows = self.rows
        seed = self.seed
        weights = np.ones(len(rows.labels)) if rows.weights is None else rows.weights
        if fold != ALL_ROWS:
            is_training_row = np.bincount(self.folds[fold].train, minlength=len(weights))
            weights = weights * is_training_row
            if self.averages_folds:  # a mean gains from fits that differ
                seed = derive_seed(seed, fold)
        sample = Sample(
            rows.features,
            rows.labels,
            weights,
            rows.class_list,
            seed,
            groups=rows.groups,
            times=rows.times,
            deadline=self.deadline,
        )
        self._trainers[fold] = Trainer(self.kinds, sample, rows, self.seed)

    def _fit(self, index: int, fold: int) -> FittedMember:
        """Fit one member in one fold, and add the time that it took to its total."""
        started = time.perf_counter()
        trainer = self._trainers[fold]
        if not trainer.sample.weights.any():  # the pool would have no rows to draw from
            member = trainer.fit(index)
        elif isinstance(self.pool, IndependentPool):
            member = self.pool.fit_member(trainer, index)
        else:
            member = self._run_pool_up_to(index, fold)
        in_folds = fold != ALL_ROWS
        self._seconds[index, in_folds] += time.perf_counter() - started
        return member

    def _run_pool_up_to(self, index: int, fold: int) -> FittedMember:
        """Member `index` of a pool that makes its members in turn. It goes on where it left off."""
        if fold not in self._runs:
            members = self.pool.fit(self._trainers[fold])
            self._runs[fold] = PoolRun(made=[], remaining=iter(members))
        made, remaining = self._runs[fold]
        lacking = max(0, index + 1 - len(made))
        try:
            made.extend(itertools.islice(remaining, lacking))
        except BaseException:
            # A generator that has raised yields no more, and would pass for having ended early.
            del self._runs[fold]
            raise

        if not made:
            raise InputError("the pool gave no member")
        if index < len(made):
            return made[index]
        # The pool ended early, so copies of its members fill it up.
        return made[index % len(made)] | {"weight": 0.0}


def _join_folds(by_fold: Sequence[Array | Masses], row_order: Array) -> Array | Masses:
    """Join one member's outputs on each fold's held-out rows, and put the rows in their order."""
    if any(isinstance(output, Masses) for output in by_fold):
        return stacked(by_fold).rows(row_order)
    supports = np.concatenate([as_supports(output) for output in by_fold])
    return supports.take(row_order, axis=0)


def chosen_options(kinds: Sequence[MemberComponent], member: FittedMember) -> list[str]:
    """The options that tuning chose for each of a member's models, such as "SVC: C=10"."""
    kind = kinds[member["kind"]]
    if not kind.grid:
        return []
    phrases = []
    for model in member["models"]:
        if model["state"]:
            phrases.append(kind.choice_in_words(model["state"]["chosen"]))
    return phrases
