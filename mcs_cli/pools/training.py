"""A pool on one set of training rows. Each member is a recipe: kind, rows, columns and seed."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.core.hashing import derive_seed, digest
from mcs_cli.data.features import Features, Labelled
from mcs_cli.data.folds import deal
from mcs_cli.evidence.masses import Masses, bitmask, membership
from mcs_cli.members.member import Sample
from mcs_cli.pools.outputs import OutOfFold, Outputs, as_supports
from mcs_cli.system.method import Method

FOLDS = 5
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


class Recipes:
    """Members are fitted when first asked for, and then kept."""

    def __init__(self, method: Method, rows: Labelled, seed: int, mapper: Mapper = map) -> None:
        self.method, self.rows, self.mapper = method, rows, mapper
        self.seed = derive_seed(seed, digest(method.draws()))
        self.fitted: dict[int, State] = {}
        self.out_of_fold: list[Array] = []

    @functools.cached_property
    def folds(self) -> Array:
        return deal(self.rows.labels, FOLDS, derive_seed(self.seed, "folds"), self.rows.groups)

    def members(self, indices: Sequence[int]) -> list[State]:
        missing = [index for index in indices if index not in self.fitted]
        self.fitted.update(zip(missing, self.mapper(self.fit, missing), strict=True))
        return [self.fitted[index] for index in indices]

    def known(self, size: int) -> OutOfFold:
        """Each training row's outputs from members refitted without that row's fold."""
        missing, folds = range(len(self.out_of_fold), size), np.unique(self.folds)
        jobs = [(index, self.folds == fold) for index in missing for fold in folds]
        parts = iter(self.mapper(lambda job: self._held_out(*job), jobs))
        for _ in missing:
            supports = np.empty((len(self.folds), self.rows.classes))
            for fold in folds:
                supports[self.folds == fold] = next(parts)
            self.out_of_fold.append(supports)
        return OutOfFold(Outputs.of(self.out_of_fold[:size], self.rows.table), self.rows.labels)

    def fit(self, index: int, without: Array | None = None) -> State:
        rows, pool, kinds = self.rows, self.method.pool.built, self.method.members
        seed = derive_seed(self.seed, index)
        counts = pool.counts(len(rows.labels), derive_seed(seed, "rows"))
        if without is not None:
            counts[without] = 0
        columns = pool.columns(rows, self.seed, index, len(kinds))
        # A member sees only the classes that it drew, and with fewer than two it is not trained.
        seen = np.bincount(rows.labels, counts, rows.classes).nonzero()[0]
        member: State = {
            "kind": index % len(kinds),
            "columns": columns,
            "seen": seen,
            "model": None,
        }
        if len(seen) > 1:
            labels = rows.labels
            if len(seen) < rows.classes:
                labels = np.searchsorted(seen, labels).clip(max=len(seen) - 1)
            sample = Sample(rows.table.columns(columns), labels, counts, len(seen), seed)
            member["model"] = kinds[member["kind"]].built.train(sample)
        return member

    def _held_out(self, index: int, fold: Array) -> Array:
        table = self.rows.table.rows(np.flatnonzero(fold))
        return as_supports(
            member_output(self.method, self.fit(index, fold), table, self.rows.classes)
        )


def member_output(method: Method, member: State, table: Features, classes: int) -> Array | Masses:
    """A fitted member's output, aligned to the dataset's class list."""
    seen = member["seen"]
    if member["model"] is None:
        output: Array | Masses = np.ones((len(table), len(seen)))
    else:
        columns = None if member["columns"] is None else tuple(member["columns"])
        output = method.members[member["kind"]].built.apply(member["model"], table.columns(columns))
        values = output.values if isinstance(output, Masses) else output
        if not values.sum() < np.inf:
            raise ValueError(f"{method.members[member['kind']].name} returned NaN")
    if len(seen) == classes:
        return output
    if isinstance(output, Masses):
        sets = (bitmask(seen[held > 0]) for held in membership(output.sets, len(seen)))
        return Masses(tuple(sets), output.values, classes)
    aligned = np.full((len(table), classes), 0 if len(seen) else 1 / classes, float)
    aligned[:, seen] = output
    return aligned
