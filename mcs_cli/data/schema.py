"""How a table's columns become features, in training and ever after."""

import functools
import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict, row_blocks
from mcs_cli.core.words import listing
from mcs_cli.data import dates
from mcs_cli.data.features import TEXT, Columns, Features
from mcs_cli.data.frame import Frame, TextColumn, as_text_column, gap_mask
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.spelling import NO_MEASURE
from mcs_cli.data.texts import as_codes, gaps_of
from mcs_cli.data.views import Views

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

# Columns are turned into rows in blocks that stay in the cache. A wide table is counted as
# narrower, since blocks of very few rows would cost more in calls than they save.
BLOCK_CELLS = 50_000
WIDEST_BLOCK = 100

# New numbers are suspected of another unit if most lie far outside training's usual range,
FAR_RANGES = 2
FAR_SHARE = 0.5
# or if there are enough of them to judge by, and nearly all lie outside it.
FEWEST_TO_JUDGE = 10
OUTSIDE_SHARE = 0.9

Warned = set[tuple[str, str]]  # pairs of a column's name and the kind of surprise in it


class _Surprise(NamedTuple):
    """A way in which new rows of a column differ from training's."""

    kind: str
    text: str  # follows the column's name in a warning


@dataclass(frozen=True)
class Schema:
    """What training settled about a table. The fields' names are keys of a saved model."""

    columns: list[Column]  # those that give features
    header: list[str] = field(default_factory=list)  # the training file's, for one that has none
    target: str | None = None
    identifier: str | None = None  # the unused column that names each row
    encoding: str | None = None  # of the training file's text, if it was set or guessed
    missing: list[str] = field(default_factory=list)  # words that the user calls missing
    subheadings: list[list[str]] = field(default_factory=list)  # further rows of the file's header
    layout: JsonDict = field(default_factory=dict)  # the user's settings that found its table
    views: Views = field(default_factory=dict)

    @classmethod
    @functools.lru_cache(maxsize=8)
    def of_numbers(cls, width: int) -> "Schema":
        """The schema of an array of numbers, whose columns are named 0, 1, ..."""
        return cls([Column(str(position)) for position in range(width)])

    @functools.cached_property
    def names(self) -> list[str]:
        """The names of the table's columns that the features are read from."""
        return [column.name for column in self.columns if column.flag_of is None]

    @functools.cached_property
    def inputs(self) -> list[str]:
        """The features' names. A column of dates has several."""
        names = []
        for column in self.columns:
            names += column.inputs
        return names

    @functools.cached_property
    def features_of_column(self) -> dict[str, list[int]]:
        """The positions of the features that each of the `names` gives, as a date has its parts."""
        positions_of_source = defaultdict(list)
        position = 0
        for column in self.columns:
            for _ in column.inputs:
                positions_of_source[column.source].append(position)
                position += 1
        return dict(positions_of_source)

    @functools.cached_property
    def view_columns(self) -> dict[str, Columns]:
        """The positions of each view's features, among which are a date's parts and any flags."""
        view_columns = {}
        for view, names in self.views.items():
            positions = []
            for name in names:
                positions += self.features_of_column.get(name, [])
            if positions:  # a model may have kept none of a view's rare categories
                view_columns[view] = tuple(sorted(positions))
        return view_columns

    def columns_of_lacking_views(self, has_column: Callable[[str], object]) -> list[str]:
        """The columns of the views of which a table has none, unless it lacks every view."""
        lacking = []
        has_any_view = False
        for names in self.views.values():
            if any(map(has_column, names)):
                has_any_view = True
            else:
                lacking += names
        return list(dict.fromkeys(lacking)) if has_any_view else []

    @functools.cached_property
    def nominal(self) -> list[str]:
        """The names of the columns of categories."""
        return [column.name for column in self.columns if column.kind == "category"]

    @functools.cached_property
    def text(self) -> list[str]:
        """The names of the columns of free text."""
        return [column.name for column in self.columns if column.kind == "text"]

    @property
    def spelt(self) -> list[str]:
        """The names of the columns whose cells must not be parsed, as 01 is not 1 in them."""
        return self.nominal + self.text

    @functools.cached_property
    def levels(self) -> Array:
        """For each feature, how many categories it has, or 0 for numbers, or TEXT."""
        levels = []
        for column in self.columns:
            count = 0 if column.categories is None else max(1, len(column.categories))
            if column.kind == "text":
                count = TEXT
            levels += [count] * len(column.inputs)
        return np.array(levels, np.int64)

    @functools.cached_property
    def is_plain(self) -> bool:
        """Whether an array of numbers can be taken as the features just as it is."""
        if any(column.kind != "number" or column.flag_of for column in self.columns):
            return False
        # An array for an estimator also has the columns that training left out.
        return self.target is not None or len(self.header) in (0, len(self.columns))

    def read(
        self, frame: Frame, overrides: SpellingOverrides, warned: Warned | None = None
    ) -> list[Array]:
        """Each column's values in new rows, with a warning of those that are unlike training's.

        A warning that is in `warned` is not given again, and each new one is added to it.
        """
        if warned is None:
            warned = set()
        columns = [column.read(frame, overrides) for column in self.columns]
        absent_views = self._wholly_absent_views(columns)
        in_absent_views = set()
        for view in absent_views:
            in_absent_views.update(self.views[view])

        warnings = []
        for column, values in zip(self.columns, columns, strict=True):
            surprise = _find_surprise(column, values, frame)
            if surprise is None or (column.name, surprise.kind) in warned:
                continue
            if surprise.kind != "empty" or column.source not in in_absent_views:
                warned.add((column.name, surprise.kind))
                warnings.append(f"{column.name!r} {surprise.text}")
        newly_absent = [view for view in absent_views if (view, "absent") not in warned]
        if newly_absent:
            warned.update((view, "absent") for view in newly_absent)
            warnings.append(f"no row has the view(s) {listing(list(map(repr, newly_absent)))}")
        if warnings:
            log.warning(f"in {frame.origin}, {listing(warnings, 10)}")
        return columns

    def _wholly_absent_views(self, values: Sequence[Array]) -> list[str]:
        if not self.views:
            return []
        filled = set()
        for column, column_values in zip(self.columns, values, strict=True):
            if not gaps_of(column_values).all():
                filled.add(column.source)
        return [view for view, names in self.views.items() if filled.isdisjoint(names)]

    def features(self, values: Sequence[Array]) -> Features:
        """The columns' values as one matrix, with the parts of dates added. Infinity is a gap."""
        texts = None
        if self.text:
            texts, values = as_codes(values)
        inputs = []
        for column, column_values in zip(self.columns, values, strict=True):
            inputs.append(column_values)
            if column.parts:
                inputs += dates.calendar_parts(column_values)[: column.parts]

        matrix = np.empty((len(inputs[0]), len(inputs)))
        for rows in row_blocks(len(matrix), min(len(inputs), WIDEST_BLOCK), cells=BLOCK_CELLS):
            block = [feature[rows] for feature in inputs]
            matrix[rows] = np.array(block).T
        matrix[np.isinf(matrix)] = np.nan
        return Features(matrix, self.levels, texts=texts)

    def as_dataframe(self, values: Sequence[Array]) -> "pd.DataFrame":
        """The columns under their names, for a pipeline that prepares them itself."""
        import pandas as pd

        decoded = {}
        for column, column_values in zip(self.columns, values, strict=True):
            if column.categories is not None:
                codes = np.nan_to_num(column_values, nan=-1).astype(int)
                decoded[column.name] = np.array([*column.categories, None], object)[codes]
            elif column.kind == "date":
                decoded[column.name] = dates.times_of(column_values)
            elif column.kind == "text":  # scikit-learn's vectorisers take no gaps
                decoded[column.name] = np.where(gaps_of(column_values), "", column_values)
            else:
                decoded[column.name] = column_values
        return pd.DataFrame(decoded)


def with_missing_emptied(frame: Frame, missing: Sequence[str]) -> Frame:
    """The frame with gaps for the cells that the user calls missing, be they words or -999."""
    if not missing:
        return frame
    numbers = [number.point for number in map(parse_number, missing) if number]
    missing_numbers = np.array(numbers, float)
    columns = dict(frame.columns)
    for name, cells in frame.columns.items():
        if isinstance(cells, TextColumn):
            columns[name] = cells.without(missing)
        elif cells.dtype.kind == "f":
            columns[name] = np.where(np.isin(cells, missing_numbers), np.nan, cells)
    return replace(frame, columns=columns)


def _find_surprise(column: Column, values: Array, frame: Frame) -> _Surprise | None:
    """What is odd about a column's new values: unknown categories, none at all, or their size."""
    if column.kind == "text":
        return _Surprise("empty", "is wholly empty") if gaps_of(values).all() else None
    if len(values) == 1 and column.kind != "date":  # a short cut for serving single rows
        low, high = column.usual or (-np.inf, np.inf)
        if low <= float(values[0]) <= high:
            return None

    if column.categories is not None:
        cells = frame.columns[column.name]
        unknown_rows = np.flatnonzero(np.isnan(values) & ~gap_mask(cells))
        if len(unknown_rows):
            example = as_text_column(cells[unknown_rows[:1]]).spellings[0]
            return _Surprise(
                "new",
                f"has {len(unknown_rows):,} value(s) that the model does not know, such as "
                f"{example!r:.40}, which count as missing",
            )

    if column.kind == "date" and column.zone is None and _names_a_zone(frame, column.name):
        return _Surprise("zone", "has a time zone, which is passed over as the model keeps none")

    known = values[np.isfinite(values)]
    if not len(known):
        return _Surprise("empty", "is wholly empty")
    if column.usual is None:
        return None
    low, high = column.usual
    if not _lie_far_outside(known, low, high):
        return None
    return _Surprise(
        "far",
        f"is around {np.median(known):.6g}, far outside training's {low:.6g} to {high:.6g} "
        "(is its unit the same?)",
    )


def _names_a_zone(frame: Frame, name: str) -> bool:
    """Whether a column of dates has a zone, as its type or its first cell shows."""
    cells = frame.columns[name]
    if not isinstance(cells, TextColumn):
        return name in frame.zonings
    first = dates.parse_dates(cells.without(NO_MEASURE).spellings[:1])
    return bool(np.isfinite(first.offsets).any())


def _lie_far_outside(values: Array, low: float, high: float) -> bool:
    """Whether the values as a whole are so far from a range as to suggest another unit."""
    distance = np.maximum(low - values, values - high)  # negative within the range
    far_share = np.count_nonzero(distance > FAR_RANGES * (high - low)) / len(values)
    if high > low and far_share > FAR_SHARE:
        return True
    outside_share = np.count_nonzero(distance > 0) / len(values)
    return len(values) >= FEWEST_TO_JUDGE and bool(outside_share > OUTSIDE_SHARE)
