"""Protocols: which rows each trial trains and tests on. Groups stay whole."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le, Lt
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Fraction, Portion, Share
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import counted
from mcs_cli.data.copies import find_twins
from mcs_cli.data.features import LabelledRows
from mcs_cli.data.folds import BareRows, Fold, cut_lazily, hold_out
from mcs_cli.registry.components import ComponentBase
from mcs_cli.registry.from_function import FromFunction

Repeats = Annotated[Count, "fresh shuffles"]
SplitMasks = tuple[Array, Array]  # a split: for each row, whether it trains, and whether it tests


class Protocol(ComponentBase, ABC):
    """Makes the train/test splits of one repeat. Each repeat gets another seed.

    >>> class LastTenth(Protocol):
    ...     def split(self, rows, seed):
    ...         test = np.arange(len(rows.labels)) >= 0.9 * len(rows.labels)
    ...         return [(~test, test)]
    """

    kind = "protocol"

    repeats: Repeats = 1
    label_noise: Annotated[Share, Lt(1), "the share of training labels to change at random"] = 0.0
    validation: Annotated[Share, Lt(1), "the share of all rows to hold out for the steps"] = 0.0
    train: Annotated[Portion, "the share of the training rows that the members get"] = 1.0
    test_noise: Annotated[Share, "the share of the test rows' views to add noise to"] = 0.0
    test_dropout: Annotated[Share, "the share of the test rows' views to make absent"] = 0.0
    test_conflict: Annotated[Share, "the share of test rows with a view from another class"] = 0.0

    @abstractmethod
    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        """The training rows and the test rows of each split, as boolean masks."""

    def in_words(self) -> str:
        """The protocol as a report's caption names it."""
        name = getattr(self, "name", type(self).__name__)  # only a function's adapter has a name
        return f"{name}, {counted(self.repeats, 'repeat')}"


class Shuffled(Protocol):
    """A protocol that splits rows at random, whatever their times."""

    copies: Annotated[
        Literal["apart", "together"], "whether a split may part rows with the same features"
    ] = "apart"

    def rows_to_cut(self, rows: LabelledRows, parts: int) -> BareRows:
        """The rows with their groups and copies but no times. Too few for `parts` are refused."""
        twins = None
        if self.copies == "together":
            twins = find_twins(rows.features.values.T)
        if rows.groups is not None:
            units = len(np.unique(rows.groups))
            noun = "groups"
        elif twins is not None:
            units = len(np.unique(twins))
            noun = "distinct rows"
        else:
            units = len(rows.labels)
            noun = "rows"
        if units < parts:
            raise InputError(f"{units} {noun} cannot fill {parts} folds; use a protocol with fewer")
        return BareRows(rows.labels, groups=rows.groups, copies=twins)

    def k_folds(self, rows: LabelledRows, folds: int, seed: int) -> Iterator[SplitMasks]:
        """The splits of one k-fold cross-validation."""
        for fold in cut_lazily(self.rows_to_cut(rows, folds), folds, seed):
            yield _as_masks(fold, rows)


class KFold(Shuffled):
    """Repeated k-fold cross-validation."""

    folds: Annotated[int, Ge(2), Le(100_000), "each is the test set once"] = 10

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        return self.k_folds(rows, self.folds, seed)

    def in_words(self) -> str:
        return f"{self.repeats} x {self.folds}-fold cross-validation"


class FiveByTwo(Shuffled):
    """Five shuffles of two folds each."""

    repeats: Repeats = 5

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        return self.k_folds(rows, 2, seed)

    def in_words(self) -> str:
        return f"{self.repeats}x2 cross-validation"


class ThreeOfFive(Shuffled):
    """Each repeat cuts five fresh folds, trains on three and tests on two."""

    repeats: Repeats = 10

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        # A row trains only if neither of the last two folds holds out its group or a copy of it.
        last_two = list(self.k_folds(rows, 5, seed))[-2:]
        trains, tests = zip(*last_two, strict=True)
        return [(np.all(trains, axis=0), np.any(tests, axis=0))]

    def in_words(self) -> str:
        return f"5-fold-3-2 (three folds train, two test), {counted(self.repeats, 'repeat')}"


class Holdout(Shuffled):
    """Repeated random splits."""

    repeats: Repeats = 10
    test: Annotated[Annotated[int, Ge(1)] | Fraction, "a number of rows, or a share"] = 0.3

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        total = len(rows.labels)
        if isinstance(self.test, int):
            count = self.test
        else:
            count = max(1, round(self.test * total))
        if count >= total:
            raise InputError(
                f"{count} test rows of {total} leave none to train on; set `test` lower"
            )
        fold = hold_out(self.rows_to_cut(rows, parts=2), count, seed)
        return [_as_masks(fold, rows)]

    def in_words(self) -> str:
        if isinstance(self.test, int):
            size = f"{self.test} rows"
        else:
            size = f"{100 * self.test:g}%"
        return f"{counted(self.repeats, 'holdout split')} testing on {size}"


class Forward(Protocol):
    """Train on the past and test on the next stretch, by the dataset's `time` or its row order."""

    folds: Annotated[int, Ge(1), Le(100_000), "stretches to test on, after a first one"] = 5

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        times = rows.times
        if times is None:
            times = np.arange(len(rows.labels))
        timed = BareRows(rows.labels, rows.groups, times, copies=rows.copies)
        folds_made = 0
        for fold in cut_lazily(timed, self.folds, seed):
            folds_made += 1
            yield _as_masks(fold, rows)
        if folds_made < self.folds and rows.groups is not None:
            raise InputError(
                f"the rows fill only {folds_made} of {self.folds} folds, as a past row that shares "
                "a group with a test row cannot train; use fewer folds, or remove `group`"
            )
        if folds_made < self.folds:
            raise InputError(f"there are too few distinct times for {self.folds} folds; use fewer")

    def in_words(self) -> str:
        return f"forward in time, {counted(self.folds, 'fold')}, {counted(self.repeats, 'repeat')}"


class FunctionProtocol(FromFunction, Protocol):
    """A protocol that is written as a plain function.

    For each split the function gives the test rows, or a pair of training rows and test rows.
    """

    inputs = ("labels", "groups", "times", "features", "rng")

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        splits = self.call_with_inputs(
            labels=lambda: rows.labels,
            groups=lambda: rows.groups,
            times=lambda: rows.times,
            features=lambda: rows.features.values,
            rng=lambda: np.random.default_rng(seed),
        )
        for split in splits:
            is_pair = np.ndim(split[0]) > 0
            if is_pair:
                yield _mask(split[0], rows), _mask(split[1], rows)
            else:
                test = _mask(split, rows)
                yield ~test, test


class FixedTest(Protocol):
    """A dataset's own test file, whose rows come last. Repeats differ only in their seeds."""

    rows: int

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        total = len(rows.labels)
        test = np.arange(total) >= total - self.rows
        return [(~test, test)]

    def in_words(self) -> str:
        return f"a fixed test file, {counted(self.repeats, 'repeat')}"


class GivenFolds(Protocol):
    """A dataset's own folds. Repeats differ only in their seeds."""

    folds: int

    def split(self, rows: LabelledRows, seed: int) -> Iterable[SplitMasks]:
        for fold in range(self.folds):
            test = np.asarray(rows.given_folds) == fold
            yield ~test, test

    def in_words(self) -> str:
        return f"{counted(self.folds, 'given fold')}, {counted(self.repeats, 'repeat')}"


def _as_masks(fold: Fold, rows: LabelledRows) -> SplitMasks:
    return _mask(fold.train, rows), _mask(fold.test, rows)


def _mask(index: ArrayLike, rows: LabelledRows) -> Array:
    """Whether each row is picked by an index, which may hold positions or be a mask itself."""
    mask = np.zeros(len(rows.labels), bool)
    mask[np.asarray(index)] = True
    return mask
