"""Feature rows as numbers, and labelled rows, which is all that training sees."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input, take_rows
from mcs_cli.core.errors import unknown_name
from mcs_cli.data.copies import count_repeats, find_copies, find_twins
from mcs_cli.data.spelling import match_spellings, natural_order
from mcs_cli.data.texts import Texts

if TYPE_CHECKING:
    import pandas as pd

Columns = tuple[int, ...]  # positions among the features
TEXT = -1  # in place of a column's number of categories
# Rows with the same text are copies, unless a table has this many for each distinct one.
ROWS_PER_STOCK_PHRASE = 10
# Of two equally common classes, one with such a name is the positive one.
AFFIRMATIVE = ["1", "yes", "y", "true", "positive", "pos"]


@dataclass(frozen=True, eq=False)
class Features:
    """Rows of features. NaN is missing, and a nominal column holds the codes 0, 1, ...

    A column of text holds codes into `texts`. A member meets one only if it `reads_text`.
    """

    values: Array  # float64 (row, column)
    levels: Array  # per column: how many categories, or 0 for numbers, or TEXT
    raw: "pd.DataFrame | Array | None" = None  # as the user gave them, if a member wants that
    texts: Texts | None = None
    _views: dict[Columns, "Features"] = field(default_factory=dict, repr=False)

    @classmethod
    def of_numbers(cls, values: Array) -> "Features":
        """From a matrix (row, column) in which no column is nominal."""
        return cls(as_kernel_input(values), np.zeros(values.shape[1], np.int64))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @functools.cached_property
    def text_columns(self) -> Array:
        return np.flatnonzero(self.levels == TEXT)

    @property
    def has_text(self) -> bool:
        return self.texts is not None and len(self.text_columns) > 0

    def with_values(self, values: Array) -> "Features":
        """Other rows (row, column) that are coded like these."""
        return Features(values, self.levels, texts=self.texts)

    def replacing(self, columns: Array, numbers: Sequence[Array]) -> "Features":
        """The features without `columns`, and with blocks of `numbers` (row, column) at the end."""
        is_kept = np.ones(self.width, bool)
        is_kept[columns] = False
        values = np.ascontiguousarray(np.hstack([self.values[:, is_kept], *numbers]))
        levels = np.zeros(values.shape[1], np.int64)
        kept_levels = self.levels[is_kept]
        levels[: len(kept_levels)] = kept_levels
        return Features(values, levels, texts=self.texts)

    def rows(self, index: Array | slice) -> "Features":
        """The rows at these positions. Their categories keep their codes."""
        if isinstance(index, slice):
            values = self.values[index]
        else:
            values = self.values.take(index, axis=0)
        if self.raw is None:
            return self.with_values(values)
        by_position = getattr(self.raw, "iloc", self.raw)  # of a DataFrame or an array
        return Features(values, self.levels, by_position[index], self.texts)

    def columns(self, chosen: Columns | None) -> "Features":
        """The chosen columns, or all for None.

        The latest choice is kept, so that members on the same columns share one `sorted_rows`.
        """
        if chosen is None:
            return self
        view = self._views.get(chosen)
        if view is None:
            values = self.values.take(chosen, axis=1)
            view = Features(values, self.levels.take(chosen), texts=self.texts)
            self._views.clear()
            self._views[chosen] = view
        return view

    @functools.cached_property
    def by_column(self) -> Array:
        """The values as a contiguous (column, row)."""
        return np.ascontiguousarray(self.values.T)

    @functools.cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @functools.cached_property
    def copies(self) -> Array | None:
        """A code for each row that its copies share, if the rows evidently have copies."""
        if not self.has_text:
            return find_copies(self.values)
        # Shuffling cannot show how seldom chance writes one text twice.
        twins = find_twins(self.values.T)
        if twins is None:
            return None
        distinct = len(twins) - count_repeats(twins)
        return twins if len(twins) < ROWS_PER_STOCK_PHRASE * distinct else find_copies(self.values)

    @functools.cached_property
    def memo(self) -> dict[object, Any]:
        """A cache for what members work out from these rows once, and share."""
        return {}

    @functools.cached_property
    def sorted_rows(self) -> Array:
        """The rows by rising value, the missing ones last, as (numeric column, rank)."""
        return self.by_column[self.levels == 0].argsort(axis=1).astype(np.uint32)

    def split(self, train: Array, test: Array) -> tuple["Features", "Features"]:
        """The training rows and the test rows, with categories coded from the training rows alone.

        A category that only test rows have becomes a missing value.
        """
        training = self.rows(train)
        testing = self.rows(test)
        levels = self.levels.copy()
        for column in np.flatnonzero(levels > 0):
            codes = training.values[:, column]
            present, first_rows = np.unique(codes[~np.isnan(codes)].astype(int), return_index=True)
            new_codes = np.full(levels[column] + 1, np.nan)  # the last entry is for a gap
            new_codes[present[first_rows.argsort()]] = np.arange(len(present))
            for values in (training.values, testing.values):
                old_codes = np.nan_to_num(values[:, column], nan=-1).astype(int)
                values[:, column] = new_codes[old_codes]
            levels[column] = max(1, len(present))
        return (
            Features(training.values, levels, training.raw, self.texts),
            Features(testing.values, levels, testing.raw, self.texts),
        )


@dataclass(frozen=True, eq=False)
class ClassList:
    """The classes, in natural sorted order. A class's code is its place in `names`."""

    names: list[str]
    by_appearance: Array  # the codes in that order; ties go by this, so that spelling decides none
    positive: int | None = None  # the code of the class that f1 and the like are about
    values: Array | None = None  # the labels as Python gave them
    _subsets: dict[bytes, "ClassList"] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_names(
        cls, names: Sequence[str], codes: Array, positive: str | None = None
    ) -> tuple["ClassList", Array]:
        """The class list and each row's label, from names in order of appearance.

        `codes` is each row's place in `names`, and a label is its place in the sorted list.
        """
        order = natural_order(names)
        sorted_names = [names[place] for place in order]
        by_appearance = np.argsort(order)
        labels = by_appearance[codes]
        return cls(sorted_names, by_appearance).with_positive(positive, labels), labels

    @classmethod
    def numbered(cls, count: int) -> "ClassList":
        """Classes named 0, 1, ... Of two, 1 is the positive one."""
        names = [str(code) for code in range(count)]
        positive = 1 if count == 2 else None
        return cls(names, np.arange(count), positive)

    def __len__(self) -> int:
        return len(self.names)

    def code(self, name: str, what: str = "class") -> int:
        """The code of a named class. The error for an unknown name calls it `what`."""
        (place,) = match_spellings(self.names, [name])
        if place < 0:
            raise unknown_name(what, name, self.names)
        return int(place)

    def with_positive(self, name: str | None, labels: Array) -> "ClassList":
        """The list with the named class as the positive one, or else the rarer of two."""
        if name is not None:
            return replace(self, positive=self.code(name, "`positive` class"))
        if len(self) != 2:
            return replace(self, positive=None)
        counts = np.bincount(labels, minlength=2)
        if counts[0] != counts[1]:
            return replace(self, positive=int(counts.argmin()))
        second_is_affirmative = match_spellings(AFFIRMATIVE, [self.names[1]])[0] >= 0
        if second_is_affirmative or not len(labels):
            return replace(self, positive=1)
        return replace(self, positive=int(self.by_appearance[1]))  # the second to appear

    @functools.cached_property
    def labels(self) -> Array:
        """The classes as Python sees them: booleans and whole numbers as such, and else names."""
        if self.values is not None:
            return self.values
        if [name.lower() for name in self.names] == ["false", "true"]:
            return np.array([False, True])
        try:
            numbers = np.array([float(name) for name in self.names])
        except ValueError:
            return np.array(self.names)
        are_whole = (numbers % 1 == 0).all()
        stay_distinct = len(set(numbers)) == len(numbers)  # 01 and 1 would not
        if are_whole and stay_distinct:
            return numbers.astype(int)
        return np.array(self.names)

    @property
    def appearance_ranks(self) -> Array:
        """For each code, its class's place in the order of first appearance."""
        return self.by_appearance.argsort()

    def argmax(self, scores: Array) -> Array:
        """The class with the highest score along the last axis; of equals, the first to appear."""
        appear_in_order = (self.by_appearance[:-1] < self.by_appearance[1:]).all()
        if appear_in_order:
            return scores.argmax(axis=-1)
        return self.by_appearance[scores.take(self.by_appearance, axis=-1).argmax(axis=-1)]

    def subset(self, codes: Array) -> "ClassList":
        """A list of the classes with these codes, which are coded anew in the order given."""
        key = codes.tobytes()
        if key not in self._subsets:
            kept = codes.tolist()
            positive = kept.index(self.positive) if self.positive in kept else None
            names = [self.names[code] for code in kept]
            self._subsets[key] = ClassList(
                names, np.arange(len(kept)), positive, self.labels[codes]
            )
        return self._subsets[key]


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Training rows. Labels are codes into the class list."""

    features: Features
    labels: Array
    class_list: ClassList
    groups: Array | None = None  # rows of one group are never separated
    weights: Array | None = None  # as `relative_weights` gives them
    times: Array | None = None
    given_folds: Array | None = None  # as `Dataset.folds`; a part of the rows has none

    @property
    def classes(self) -> int:
        """The number of classes, whether or not these rows have them all."""
        return len(self.class_list)

    @property
    def copies(self) -> Array | None:
        return self.features.copies

    @functools.cached_property
    def class_counts(self) -> Array:
        return np.bincount(self.labels, minlength=self.classes)

    def rows(self, index: Array) -> "LabelledRows":
        """The rows at these positions. Their categories keep their codes."""
        return self._with_features(self.features.rows(index), index)

    def split(self, train: Array, test: Array) -> tuple["LabelledRows", Features]:
        """The training part with its labels, and the test part without."""
        training_features, test_features = self.features.split(train, test)
        return self._with_features(training_features, train), test_features

    def _with_features(self, features: Features, index: Array) -> "LabelledRows":
        return LabelledRows(
            features,
            self.labels[index],
            self.class_list,
            groups=take_rows(self.groups, index),
            weights=relative_weights(take_rows(self.weights, index)),
            times=take_rows(self.times, index),
        )


def relative_weights(weights: Array | None) -> Array | None:
    """Positive weights scaled to a mean of 1, so that their unit changes nothing.

    Weights that are all equal become None.

    >>> relative_weights(np.array([20.1, 60.3]))
    array([0.5, 1.5])
    """
    if weights is None or (weights == weights[0]).all():
        return None
    shares = weights / weights.max()  # first, so that their sum cannot overflow
    # Single precision drops the rounding errors that would still tell one unit from another.
    rounded = (shares / shares.mean()).astype(np.float32)
    return np.maximum(rounded, np.finfo(np.float32).tiny).astype(float)
