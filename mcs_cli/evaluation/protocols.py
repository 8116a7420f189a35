"""Protocols: which rows each trial trains and tests on. Groups stay whole."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le, Lt

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Fraction, Share
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import counted
from mcs_cli.data.copies import find_twins
from mcs_cli.data.features import Labelled
from mcs_cli.data.folds import BareRows, Fold, cut_lazily, hold_out
from mcs_cli.registry.components import Kind
from mcs_cli.registry.from_function import FromFunction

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


class Shuffled(Protocol):
    """A protocol that deals rows at random, whatever their times."""

    copies: Annotated[
        Literal["apart", "together"], "whether a split may part rows with the same features"
    ] = "apart"

    def dealt(self, rows: Labelled, parts: int) -> BareRows:
        """The rows as this protocol sees them, if they can fill this many parts."""
        twins = None
        if self.copies == "together":
            twins = find_twins(rows.features.values.T)
        if rows.groups is not None:
            units, noun = len(np.unique(rows.groups)), "groups"
        elif twins is not None:
            units, noun = len(np.unique(twins)), "distinct rows"
        else:
            units, noun = len(rows.labels), "rows"
        if units < parts:
            raise InputError(f"{units} {noun} cannot fill {parts} folds; use a protocol with fewer")
        return BareRows(rows.labels, groups=rows.groups, copies=twins)

    def cross_validated(self, rows: Labelled, folds: int, seed: int) -> Iterator[Part]:
        for fold in cut_lazily(self.dealt(rows, folds), folds, seed):
            yield _as_masks(fold, rows)


class KFold(Shuffled):
    """Repeated k-fold cross-validation."""

    folds: Annotated[int, Ge(2), Le(100_000), "each is the test set once"] = 10

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        return self.cross_validated(rows, self.folds, seed)

    def in_words(self) -> str:
        return f"{self.repeats} x {self.folds}-fold cross-validation"


class FiveByTwo(Shuffled):
    """Five shuffles of two folds each."""

    repeats: Repeats = 5

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        return self.cross_validated(rows, 2, seed)

    def in_words(self) -> str:
        return f"{self.repeats}x2 cross-validation"


class ThreeOfFive(Shuffled):
    """Each repeat deals five fresh folds, trains on three and tests on two."""

    repeats: Repeats = 10

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        trains, tests = zip(*self.cross_validated(rows, 5, seed), strict=True)
        return [(np.all(trains[-2:], axis=0), np.any(tests[-2:], axis=0))]

    def in_words(self) -> str:
        return f"5-fold-3-2 (three folds train, two test), {counted(self.repeats, 'repeat')}"


class Holdout(Shuffled):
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
        return [_as_masks(hold_out(self.dealt(rows, 2), count, seed), rows)]

    def in_words(self) -> str:
        size = f"{self.test} rows" if isinstance(self.test, int) else f"{100 * self.test:g}%"
        return f"{counted(self.repeats, 'holdout split')} testing on {size}"


class Forward(Protocol):
    """Train on the past and test on the next stretch, by the dataset's `time` or its row order."""

    folds: Annotated[int, Ge(1), Le(100_000), "stretches to test on, after a first one"] = 5

    def split(self, rows: Labelled, seed: int) -> Iterable[Part]:
        times = np.arange(len(rows.labels)) if rows.times is None else rows.times
        timed = BareRows(rows.labels, rows.groups, times, copies=rows.copies)
        made = 0
        for fold in cut_lazily(timed, self.folds, seed):
            made += 1
            yield _as_masks(fold, rows)
        if made < self.folds and rows.groups is not None:
            raise InputError(
                f"the rows fill only {made} of {self.folds} folds, as a past row that shares a "
                "group with a test row cannot train; use fewer folds, or remove `group`"
            )
        if made < self.folds:
            raise InputError(f"there are too few distinct times for {self.folds} folds; use fewer")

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


def _as_masks(fold: Fold, rows: Labelled) -> Part:
    train, test = np.zeros((2, len(rows.labels)), bool)
    train[fold.train] = True
    test[fold.test] = True
    return train, test
