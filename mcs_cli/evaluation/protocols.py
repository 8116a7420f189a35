"""Protocols: which rows each trial trains and tests on. Groups stay whole."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, Lt

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Fraction, Share
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import counted
from mcs_cli.data.features import Labelled
from mcs_cli.data.folds import deal, hold_out, in_time_order
from mcs_cli.registry.components import Kind
from mcs_cli.registry.functions import FromFunction

Repeats = Annotated[Count, "fresh shuffles"]


Part = tuple[Array, Array]  # per row: whether it trains, and whether it tests


class Protocol(Kind, ABC):
    """Splits rows for one repeat. The repeats differ in their seeds.

    >>> class LastTenth(Protocol):
    ...     def split(self, rows, seed):
    ...         test = np.arange(len(rows.labels)) >= 0.9 * len(rows.labels)
    ...         return [(~test, test)]
    """

    kind = "protocol"

    repeats: Repeats = 1
    label_noise: Annotated[Share, Lt(1), "the share of training labels to change at random"] = 0.0

    @abstractmethod
    def split(self, rows: Labelled, seed: int) -> Iterable[Part]: ...

    def in_words(self) -> str:
        return f"{getattr(self, 'name', type(self).__name__)}, {counted(self.repeats, 'repeat')}"


class KFold(Protocol):
    """Repeated k-fold cross-validation."""

    folds: Annotated[int, Ge(2), Le(100_000), "each is the test set once"] = 10

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        dealt = _dealt(rows, self.folds, seed)
        return (_testing(dealt == fold) for fold in range(self.folds))

    def in_words(self) -> str:
        return f"{self.repeats} x {self.folds}-fold cross-validation"


class FiveByTwo(Protocol):
    """Five shuffles of two folds each."""

    repeats: Repeats = 5

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        return KFold(folds=2).split(rows, seed)

    def in_words(self) -> str:
        return f"{self.repeats}x2 cross-validation"


class ThreeOfFive(Protocol):
    """Each repeat deals five fresh folds, trains on three and tests on two."""

    repeats: Repeats = 10

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        return [_testing(_dealt(rows, 5, seed) >= 3)]

    def in_words(self) -> str:
        return f"5-fold-3-2 (three folds train, two test), {counted(self.repeats, 'repeat')}"


class Holdout(Protocol):
    """Repeated random splits."""

    repeats: Repeats = 10
    test: Annotated[Annotated[int, Ge(1)] | Fraction, "a number of rows, or a share"] = 0.3

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        total = len(rows.labels)
        count = self.test if isinstance(self.test, int) else max(1, round(self.test * total))
        if count >= total:
            raise InputError(
                f"{count} test rows of {total} leave none to train on; set `test` lower"
            )
        _require_parts(rows, 2)
        return [_testing(hold_out(rows.labels, count, seed, rows.groups))]

    def in_words(self) -> str:
        size = f"{self.test} rows" if isinstance(self.test, int) else f"{100 * self.test:g}%"
        return f"{counted(self.repeats, 'holdout split')} testing on {size}"


class Forward(Protocol):
    """Train on the past and test on the next stretch, by the dataset's `time` or its row order."""

    folds: Annotated[int, Ge(1), Le(100_000), "stretches to test on, after a first one"] = 5

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        times = np.arange(len(rows.labels)) if rows.times is None else rows.times
        stretch = in_time_order(times, self.folds + 1)
        if len(np.unique(stretch)) <= self.folds:
            raise InputError(f"there are too few distinct times for {self.folds} folds; use fewer")
        for fold in range(1, self.folds + 1):
            train, test = stretch < fold, stretch == fold
            if rows.groups is not None:
                train &= ~np.isin(rows.groups, rows.groups[test])
            if not train.any():
                raise InputError("every past row shares a group with a test row; remove `group`")
            yield train, test

    def in_words(self) -> str:
        return f"forward in time, {counted(self.folds, 'fold')}, {counted(self.repeats, 'repeat')}"


class FunctionProtocol(FromFunction, Protocol):
    inputs = ("labels", "groups", "times", "features", "rng")

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        def mask(index: object) -> Array:
            chosen = np.zeros(len(rows.labels), bool)
            chosen[np.asarray(index)] = True
            return chosen

        parts = self.call(
            labels=lambda: rows.labels,
            groups=lambda: rows.groups,
            times=lambda: rows.times,
            features=lambda: rows.features.values,
            rng=lambda: np.random.default_rng(seed),
        )
        for part in parts:
            paired = np.ndim(part[0]) > 0
            yield (mask(part[0]), mask(part[1])) if paired else _testing(mask(part))


class FixedTest(Protocol):
    """A dataset's own test file, whose rows come last. Repeats differ only in their seeds."""

    rows: int

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        return [_testing(np.arange(len(rows.labels))[::-1] < self.rows)]

    def in_words(self) -> str:
        return f"a fixed test file, {counted(self.repeats, 'repeat')}"


def with_noise(rows: Labelled, share: float, seed: int) -> Labelled:
    """That share of the labels changed to another class. A greater share changes more of them."""
    rng, count = np.random.default_rng(seed), len(rows.labels)
    changed = rng.permutation(count) < round(share * count)
    first, steps = rows.class_list.first, rng.integers(1, rows.classes, count)
    others = first[(first.argsort()[rows.labels] + steps) % rows.classes]
    return replace(rows, labels=np.where(changed, others, rows.labels))


def _testing(test: Array) -> Part:
    return ~test, test


def _dealt(rows: Labelled, folds: int, seed: int) -> Array:
    _require_parts(rows, folds)
    return deal(rows.labels, folds, seed, rows.groups)


def _require_parts(rows: Labelled, parts: int) -> None:
    units = len(rows.labels) if rows.groups is None else len(set(rows.groups))
    if units < parts:
        what = "rows" if rows.groups is None else "groups"
        raise InputError(f"{units} {what} cannot fill {parts} folds; use a protocol with fewer")
