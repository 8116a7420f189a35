"""Protocols: which rows each trial tests on. All are stratified, and keep groups whole."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count, Fraction
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import Labelled
from mcs_cli.data.folds import deal, hold_out
from mcs_cli.report.table import counted

Repeats = Annotated[Count, "fresh shuffles"]


@dataclass(kw_only=True)
class Protocol(ABC):
    repeats: Repeats = 10

    @property
    def per_repeat(self) -> int:
        return 1

    @abstractmethod
    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        """For each trial of one repeat, which rows are its test rows."""

    @abstractmethod
    def in_words(self) -> str: ...


@dataclass(kw_only=True)
class KFold(Protocol):
    """Repeated k-fold cross-validation."""

    repeats: Repeats = 1
    folds: Annotated[int, Ge(2), Le(100_000), "each is the test set once"] = 10

    @property
    def per_repeat(self) -> int:
        return self.folds

    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        dealt = _dealt(rows, self.folds, seed)
        return (dealt == fold for fold in range(self.folds))

    def in_words(self) -> str:
        return f"{self.repeats} x {self.folds}-fold cross-validation"


@dataclass(kw_only=True)
class FiveByTwo(Protocol):
    """Five shuffles of two folds each."""

    repeats: Repeats = 5

    @property
    def per_repeat(self) -> int:
        return 2

    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        return KFold(folds=2).tests(rows, seed)

    def in_words(self) -> str:
        return f"{self.repeats}x2 cross-validation"


@dataclass(kw_only=True)
class ThreeOfFive(Protocol):
    """Each repeat deals five fresh folds, trains on three and tests on two."""

    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        return [_dealt(rows, 5, seed) >= 3]

    def in_words(self) -> str:
        return f"5-fold-3-2 (three folds train, two test), {counted(self.repeats, 'repeat')}"


@dataclass(kw_only=True)
class Holdout(Protocol):
    """Repeated random splits."""

    test: Annotated[Annotated[int, Ge(1)] | Fraction, "a number of rows, or a share"] = 0.3

    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        total = len(rows.labels)
        count = self.test if isinstance(self.test, int) else max(1, round(self.test * total))
        if count >= total:
            raise InputError(
                f"{count} test rows of {total} leave none to train on; set `test` lower"
            )
        _require_parts(rows, 2)
        return [hold_out(rows.labels, count, seed, rows.groups)]

    def in_words(self) -> str:
        size = f"{self.test} rows" if isinstance(self.test, int) else f"{100 * self.test:g}%"
        return f"{counted(self.repeats, 'holdout split')} testing on {size}"


@dataclass(kw_only=True)
class FixedTest(Protocol):
    """A dataset's own test file, whose rows come last. Repeats differ only in their seeds."""

    rows: int

    def tests(self, rows: Labelled, seed: int) -> Iterable[Array]:
        return [np.arange(len(rows.labels))[::-1] < self.rows]

    def in_words(self) -> str:
        return f"a fixed test file, {counted(self.repeats, 'repeat')}"


def _dealt(rows: Labelled, folds: int, seed: int) -> Array:
    _require_parts(rows, folds)
    return deal(rows.labels, folds, seed, rows.groups)


def _require_parts(rows: Labelled, parts: int) -> None:
    units = len(rows.labels) if rows.groups is None else len(set(rows.groups))
    if units < parts:
        what = "rows" if rows.groups is None else "groups"
        raise InputError(f"{units} {what} cannot fill {parts} folds; use a protocol with fewer")
