"""A pool on one set of training rows: its members, and their outputs out of fold."""

import functools
import itertools
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.core.threads import Mapper, in_turn
from mcs_cli.data.features import Features, Labelled
from mcs_cli.data.folds import deal, in_time_order
from mcs_cli.evidence.masses import Masses, as_supports, stacked
from mcs_cli.members.member import Sample
from mcs_cli.members.model import Choice
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.pools.pool import Fitted, IndependentPool, Pool, Trainer, predict_member
from mcs_cli.registry.components import Component

FOLDS = 5
ALL = -1  # in place of a fold: no row is held out
HeldOut = tuple[Array | Masses, float]  # a member's out-of-fold output, and its mean say


class PoolFit:
    """Members are fitted when first asked for, and then kept."""

    def __init__(
        self,
        kinds: Sequence[Choice],
        pool: Component[Pool],
        rows: Labelled,
        seed: int,
        mapper: Mapper = in_turn,
        deadline: float = math.inf,
    ) -> None:
        self.kinds, self.pool, self.rows, self.mapper = kinds, pool.built, rows, mapper
        self.seed = derive_seed(seed, digest(pool.name, pool.changed("size")))
        self.deadline = deadline
        self.held_out: dict[int, HeldOut] = {}
        self.seconds: dict[tuple[int, bool], float] = defaultdict(float)  # by member and in-fold
        self._whole: dict[int, Fitted] = {}
        self._parts: dict[int, list[Fitted]] = {}
        self._trainers: dict[int, Trainer] = {}
        self._sequences: dict[int, tuple[Iterator[Fitted], list[Fitted]]] = {}
        self._latest: tuple[list[int], OutOfFold] | None = None

    @functools.cached_property
    def folds(self) -> Array:
        rows = self.rows
        if rows.times is not None and rows.groups is None and np.ptp(rows.times):
            return in_time_order(rows.times, FOLDS)
        return deal(rows.labels, FOLDS, derive_seed(self.seed, "folds"), rows.groups)

    def members(self, indices: Sequence[int]) -> list[Fitted]:
        missing = [index for index in dict.fromkeys(indices) if index not in self._whole]
        if self.pool.averages_folds and np.ptp(self.folds):
            self._fit_folds([index for index in missing if index not in self._parts])
            for index in missing:
                models = [part["models"][0] for part in self._parts[index]]
                self._whole[index] = self._parts[index][0] | {"models": models}
        elif missing:
            self._trainer(ALL)
            mapper = self.mapper if isinstance(self.pool, IndependentPool) else in_turn
            fitted = mapper(lambda index: self._fit(index, ALL), missing)
            self._whole.update(zip(missing, fitted, strict=True))
        return [self._whole[index] for index in indices]

    def predict(self, member: Fitted, features: Features) -> Array | Masses:
        return predict_member(self.kinds, member, features, self.rows.class_list)

    def out_of_fold(self, indices: Sequence[int]) -> OutOfFold:
        """Each training row's outputs from members fitted without that row's fold."""
        if self._latest is None or self._latest[0] != [*indices]:
            self._fit_folds([index for index in indices if index not in self.held_out])
            rows = self.rows
            held, says = zip(*(self.held_out[index] for index in indices), strict=True)
            outputs = Outputs.of(held, rows.class_list, rows.features, says)
            self._latest = [*indices], OutOfFold(outputs, rows.labels, rows.groups, rows.weights)
        return self._latest[1]

    def in_time(self, count: int, with_folds: bool) -> list[int]:
        """Fit members in order until the deadline, and return those that finished: one at least."""
        for index in range(count):
            try:
                if with_folds:
                    self._fit_folds([index], may_stop=index > 0)
                self.members([index])
            except TimeoutError:
                return [*range(index)]
            if time.monotonic() > self.deadline:
                return [*range(index + 1)]
        return [*range(count)]

    def _fit_folds(self, indices: list[int], may_stop: bool = False) -> None:
        if not indices:
            return
        folds = np.unique(self.folds).tolist()
        places = {fold: np.flatnonzero(self.folds == fold) for fold in folds}
        features = {fold: self.rows.features.rows(rows) for fold, rows in places.items()}
        for fold in folds:
            self._trainer(fold)

        def held_out(index: int, fold: int) -> tuple[Fitted, Array | Masses]:
            if may_stop and time.monotonic() > self.deadline:
                raise TimeoutError
            member = self._fit(index, fold)
            output = self.predict(member, features[fold])
            return (member if self.pool.averages_folds else member | {"models": []}), output

        if isinstance(self.pool, IndependentPool):
            done = iter(
                self.mapper(lambda job: held_out(*job), [*itertools.product(indices, folds)])
            )
        else:
            by_fold = self.mapper(lambda fold: [held_out(i, fold) for i in indices], folds)
            done = itertools.chain(*zip(*by_fold, strict=True))
        back = np.concatenate([*places.values()]).argsort()
        for index in indices:
            members, outputs = zip(*itertools.islice(done, len(folds)), strict=True)
            if any(isinstance(output, Masses) for output in outputs):
                whole: Array | Masses = stacked(outputs).rows(back)
            else:
                whole = np.concatenate([*map(as_supports, outputs)]).take(back, axis=0)
            self._parts[index] = [*members]
            self.held_out[index] = whole, float(np.mean([one["weight"] for one in members]))

    def _trainer(self, fold: int) -> Trainer:
        if fold not in self._trainers:
            rows, seed = self.rows, self.seed
            weights = np.ones(len(rows.labels)) if rows.weights is None else _as_rows(rows.weights)
            if fold != ALL:
                weights = weights * (self.folds != fold)
                seed = derive_seed(seed, fold) if self.pool.averages_folds else seed
            sample = Sample(rows.features, rows.labels, weights, rows.class_list, seed, rows.groups)
            sample = replace(sample, deadline=self.deadline) if self.deadline < math.inf else sample
            self._trainers[fold] = Trainer(self.kinds, sample, rows, self.seed)
        return self._trainers[fold]

    def _fit(self, index: int, fold: int) -> Fitted:
        started, trainer = time.perf_counter(), self._trainers[fold]
        if not trainer.sample.weights.any():
            member = trainer.fit(index)
        elif isinstance(self.pool, IndependentPool):
            member = self.pool.fit_member(trainer, index)
        else:
            if fold not in self._sequences:
                self._sequences[fold] = iter(self.pool.fit(trainer)), []
            sequence, made = self._sequences[fold]
            try:
                made += itertools.islice(sequence, max(0, index + 1 - len(made)))
            except BaseException:
                del self._sequences[fold]  # or the next method would take it for finished
                raise
            if not made:
                raise InputError("the pool gave no member")
            member = made[index] if index < len(made) else made[index % len(made)] | {"weight": 0.0}
        self.seconds[index, fold != ALL] += time.perf_counter() - started
        return member


def _as_rows(weights: Array) -> Array:
    """Members count a weight as so many rows. Shares, or a survey's thousands, are not that."""
    mean = weights.mean()
    return weights if 0.1 <= mean <= 20 or not mean else weights / mean
