"""What a member is given to learn from, and what it must do."""

import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mcs_cli.core.arrays import Array, State, one_hot
from mcs_cli.data.features import Features
from mcs_cli.evidence.masses import Masses


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows and how often each was drawn. Every class, of two or more, is drawn."""

    table: Features
    labels: Array
    counts: Array
    classes: int
    seed: int

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def drawn(self, at_most: int | None = None) -> "Sample":
        """Without the rows that were not drawn, and cut down to a stratified `at_most`."""
        kept = self.counts.nonzero()[0]
        if at_most is not None and len(kept) > at_most:
            kept = self.rng.permutation(kept)
            kept = kept[self.labels[kept].argsort(kind="stable")]
            firsts = np.unique(self.labels[kept], return_index=True)[1]
            kept = kept[np.union1d(np.linspace(0, len(kept) - 1, at_most).astype(int), firsts)]
        return self if len(kept) == len(self.labels) else self._take(kept, self.counts[kept])

    def repeated(self) -> "Sample":
        """Each row as often as it was drawn, for learners that take no weights."""
        rows = np.repeat(np.arange(len(self.labels)), self.counts.astype(int))
        return self._take(rows, np.ones(len(rows)))

    def targets(self) -> Array:
        """(row, class): a row's count under its own class."""
        return one_hot(self.labels, self.classes) * self.counts[:, None]

    def _take(self, rows: Array, counts: Array) -> "Sample":
        return Sample(self.table.rows(rows), self.labels[rows], counts, self.classes, self.seed)


class Member(ABC):
    """A dataclass of options. It keeps nothing: what it learns is the state that it returns."""

    suited_pool: ClassVar[str] = "bagging"  # when a spec names a fusion rule but no pool

    @abstractmethod
    def train(self, sample: Sample) -> State: ...

    @abstractmethod
    def apply(self, state: State, table: Features) -> Array | Masses:
        """Supports (row, class) that sum to 1, or masses."""

    def is_quadratic(self, rows: int, features: int) -> bool:
        """Whether it is slow on this much data, with a time that grows as the rows' square."""
        return False

    def check(self, features: int, classes: int) -> None:  # noqa: B027
        """Refuse, before any training, options that are too large for this data."""
