"""Feature rows as numbers, and labelled rows, which is all that training sees."""

import functools
from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input

Columns = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Features:
    """float64 (row, column). NaN is missing, and a nominal column holds codes 0, 1, ..."""

    values: Array
    levels: Array  # per column: how many categories, or 0 for numbers
    _views: dict[Columns, "Features"] = field(default_factory=dict, repr=False)

    @classmethod
    def of_numbers(cls, values: Array) -> "Features":
        return cls(as_kernel_input(values), np.zeros(values.shape[1], np.int64))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def rows(self, index: Array | slice) -> "Features":
        values = self.values[index] if isinstance(index, slice) else self.values.take(index, axis=0)
        return Features(values, self.levels)

    def columns(self, chosen: Columns | None) -> "Features":
        """Some columns, or all. The latest choice is kept, so that its members share one sort."""
        if chosen is None:
            return self
        view = self._views.get(chosen)
        if view is None:
            view = Features(self.values.take(chosen, axis=1), self.levels.take(chosen))
            self._views.clear()
            self._views[chosen] = view
        return view

    @functools.cached_property
    def by_column(self) -> Array:
        return np.ascontiguousarray(self.values.T)

    @functools.cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @functools.cached_property
    def order(self) -> Array:
        """For each numeric column, its rows by rising value, the missing ones last."""
        return self.by_column[self.levels == 0].argsort(axis=1).astype(np.uint32)

    def split(self, train: Array, test: Array) -> tuple["Features", "Features"]:
        """Both parts, with categories coded from the training rows alone.

        A category that only test rows have becomes a missing value.
        """
        seen, unseen, levels = self.rows(train).values, self.rows(test).values, self.levels.copy()
        for column in np.flatnonzero(levels):
            codes = seen[:, column]
            present, first = np.unique(codes[~np.isnan(codes)].astype(int), return_index=True)
            recoded = np.full(levels[column] + 1, np.nan)
            recoded[present[first.argsort()]] = np.arange(len(present))
            for part in (seen, unseen):
                part[:, column] = recoded[np.nan_to_num(part[:, column], nan=-1).astype(int)]
            levels[column] = max(1, len(present))
        return Features(seen, levels), Features(unseen, levels)


@dataclass(frozen=True, eq=False)
class Labelled:
    """Training rows. Labels are codes into the dataset's class list."""

    table: Features
    labels: Array
    classes: int
    groups: Array | None = None  # rows of one group are never separated

    @functools.cached_property
    def class_counts(self) -> Array:
        return np.bincount(self.labels, minlength=self.classes)

    def split(self, train: Array, test: Array) -> tuple["Labelled", Features]:
        """The training part with its labels, and the test part without."""
        seen, unseen = self.table.split(train, test)
        groups = None if self.groups is None else self.groups[train]
        return Labelled(seen, self.labels[train], self.classes, groups), unseen
