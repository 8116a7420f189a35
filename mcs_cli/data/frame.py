"""A table's cells before they have a meaning, whether they came from a file or a DataFrame."""

import datetime
import numbers
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.data.spelling import ALWAYS_MISSING, as_text, merge_spellings
from mcs_cli.data.zones import Zoning

TIME = "datetime64[s]"
DURATION = "timedelta64[us]"
LARGEST_EXACT_INTEGER = 2**53  # in float64; longer ids are kept as text, so that they stay apart
UNNAMED = "unnamed "  # with its number, the name of a column whose header cell is empty
_UNNAMED_BY_PANDAS = re.compile(r"Unnamed: (\d{1,9})")


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column of text, held as its distinct spellings and a code for each row."""

    codes: Array  # each row's place in `spellings`, or -1 for an empty cell
    spellings: list[str]

    @classmethod
    def of(cls, codes: Array, spellings: Iterable[str]) -> "TextColumn":
        """From raw spellings, which are stripped. Those that always mean missing become gaps."""
        return cls(codes, [text.strip() for text in spellings]).without(ALWAYS_MISSING)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array) -> "TextColumn":
        """Some rows, with only the spellings that they have, in order of first appearance."""
        codes = self.codes[rows]
        present, first_rows = np.unique(codes[codes >= 0], return_index=True)
        return TextColumn(codes, self.spellings)._keeping(present[first_rows.argsort()])

    def without(self, missing: Collection[str]) -> "TextColumn":
        """The column with the `missing` spellings turned into gaps."""
        if set(missing).isdisjoint(self.spellings):
            return self
        kept = [place for place, text in enumerate(self.spellings) if text not in missing]
        return self._keeping(kept)

    def merged(self) -> "TextColumn":
        """The column with one spelling for each value, so that 1 and 1.0 share a code."""
        values, places = merge_spellings(self.spellings)
        return TextColumn(self.by_row(places, -1), values)

    def by_row(self, per_spelling: Array | Sequence[float], empty: float = np.nan) -> Array:
        """Spread a value for each spelling over the rows. The result has the type of `empty`."""
        lookup = np.append(per_spelling, empty)  # a gap's code, -1, finds the last entry
        return lookup.astype(type(empty), copy=False)[self.codes]

    def counts(self) -> Array:
        """How many rows have each spelling."""
        return np.bincount(self.codes + 1, minlength=len(self.spellings) + 1)[1:]

    def first_row(self, place: int) -> int:
        """The first row that has the spelling at `place`."""
        return int((self.codes == place).argmax())

    def _keeping(self, kept: Array | list[int]) -> "TextColumn":
        """The column with only the spellings at these places, in this order."""
        new_codes = np.full(len(self.spellings), -1)
        new_codes[kept] = np.arange(len(kept))
        return TextColumn(self.by_row(new_codes, -1), [self.spellings[place] for place in kept])


Cells = Array | TextColumn  # an array holds float64 numbers, times or durations


def cells_from_values(values: Sequence[object] | Array) -> Cells:
    """Python values, with None for an empty cell, as cells of the kind that they share."""
    types: set[type] = set(map(type, values)) - {type(None)}
    if bool not in types and all(issubclass(kind, numbers.Real | Decimal) for kind in types):
        floats = np.array(values, float)
        if float in types or not has_long_integers(floats):
            return floats
    elif all(issubclass(kind, datetime.timedelta) for kind in types):
        return np.array(values, DURATION)
    elif all(issubclass(kind, datetime.date) for kind in types):
        has_zones = any(getattr(value, "tzinfo", None) for value in values)
        if not has_zones:  # otherwise they are spelt out, with their offsets
            return np.array(values, TIME)

    code_of_text: dict[str, int] = {}
    codes = []
    for value in values:
        text = "" if value is None else as_text(value)
        codes.append(code_of_text.setdefault(text, len(code_of_text)))
    return TextColumn.of(np.array(codes), code_of_text)


def has_long_integers(floats: Array) -> bool:
    """Whether some of these floats, which were integers, may have been rounded."""
    return bool((np.abs(floats) >= LARGEST_EXACT_INTEGER).any())


def holds_times(cells: Array) -> bool:
    """Whether an array of cells holds times, and not numbers."""
    return cells.dtype.kind == "M"


def gap_mask(cells: Cells) -> Array:
    """Whether each cell is empty."""
    if isinstance(cells, TextColumn):
        return cells.codes < 0
    return np.isnan(cells)


def as_text_column(cells: Cells) -> TextColumn:
    """Any column as text. Numbers and times are spelt out, in order of first appearance."""
    if isinstance(cells, TextColumn):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    if cells.dtype.kind == "m":
        values = values.astype(object)  # which are spelt as on a clock
    spellings = [as_text(value).removesuffix("T00:00:00") for value in values]
    by_value = TextColumn(np.where(gap_mask(cells), -1, codes), spellings)
    return by_value[np.arange(len(cells))]  # taking rows puts the spellings in their order


def take_or_gap(cells: Cells, rows: Array) -> Cells:
    """The cells of these rows, with a gap where the row is -1."""
    if isinstance(cells, TextColumn):
        with_gap = TextColumn(np.append(cells.codes, -1), cells.spellings)
        return with_gap[rows]
    gap = np.array(["nan" if cells.dtype.kind == "f" else "NaT"], cells.dtype)
    return np.append(cells, gap)[rows]


def concatenated(parts: Sequence[Cells]) -> Cells:
    """The cells of one column in several tables, end to end. If any part is text, all are."""
    arrays = [part for part in parts if not isinstance(part, TextColumn)]
    if len(arrays) == len(parts):
        return np.concatenate(arrays)
    code_of_text: dict[str, int] = {}
    codes = []
    for words in map(as_text_column, parts):
        new_codes = [code_of_text.setdefault(text, len(code_of_text)) for text in words.spellings]
        codes.append(words.by_row(new_codes, -1))
    return TextColumn(np.concatenate(codes), list(code_of_text))


@dataclass(frozen=True)
class FormatDeclarations:
    """What a format such as ARFF says about its own columns."""

    target: str | None = None
    nominal: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()
    weight: str | None = None
    folds: str | None = None
    features: frozenset[str] = frozenset()  # columns that are, whatever they look like
    views: Mapping[str, list[str]] = field(default_factory=dict)  # each one's columns


def row_number(row: int) -> str:
    """What an error calls a row of a table that has no lines."""
    return f"row {row + 1}"


@dataclass(frozen=True, eq=False)
class Frame:
    """Named columns of cells, with what is known of the file that they came from."""

    columns: dict[str, Cells]
    origin: str  # what errors call the table
    describe_row: Callable[[int], str] = row_number  # what errors call a row, such as "line 12"
    separator: str = ","  # under a semicolon, 8.500 may well be thousands
    decimal: str | None = None  # the mark that the file's numbers have shown
    has_header: bool = True
    declared: FormatDeclarations = field(default_factory=FormatDeclarations)
    # For each column of times whose type has a zone. Its cells are on that zone's clock.
    zonings: dict[str, Zoning] = field(default_factory=dict)
    positions: Array | None = None  # of its rows in the table, once some have been left out

    @staticmethod
    def side_by_side(parts: Sequence["Frame"]) -> "Frame":
        """Frames of different columns of one table, as one."""
        columns = {}
        zonings = {}
        for part in parts:
            columns.update(part.columns)
            zonings.update(part.zonings)
        return replace(parts[0], columns=columns, zonings=zonings)

    def __len__(self) -> int:
        if not self.columns:
            return 0
        first_column = next(iter(self.columns.values()))
        return len(first_column)

    def rows(self, kept: Array) -> "Frame":
        """The rows at these positions. Errors still name their places in the file."""
        columns = {name: cells[kept] for name, cells in self.columns.items()}
        zonings = {}
        for name, zoning in self.zonings.items():
            zonings[name] = zoning._replace(offsets=zoning.offsets[kept])
        return replace(
            self,
            columns=columns,
            zonings=zonings,
            positions=kept if self.positions is None else self.positions[kept],
            describe_row=lambda row: self.describe_row(int(kept[row])),
        )

    def error(self, message: str) -> InputError:
        """An error that names the table."""
        return InputError(f"{self.origin}: {message}")

    def describe_cell(self, name: str, words: TextColumn, place: int) -> str:
        """A phrase for an error: the column's spelling at `place`, and where it first stands."""
        where = self.describe_row(words.first_row(place))
        return f"{name!r} has {words.spellings[place]!r:.40} on {where}"


class ColumnLookup:
    """Finds a column by its name, or else by the only name that differs just in case or spaces.

    A column that has one of the `taken` names never stands in for another.
    """

    def __init__(self, names: Iterable[str], origin: object, taken: Iterable[str] = ()) -> None:
        self.exact = dict.fromkeys(names)  # a set that keeps its order
        self.origin = origin
        self._by_folded: dict[str, str | None] = {}
        for name in self.exact.keys() - set(taken):
            folded = _folded(name)
            if folded in self._by_folded:
                self._by_folded[folded] = None  # two candidates are no match
            else:
                self._by_folded[folded] = name

    def find(self, name: str) -> str | None:
        """The column's name as the table spells it, or None if there is no such column."""
        if name in self.exact:
            return name
        return self._by_folded.get(_folded(name))

    def require(self, name: str) -> str:
        """The column's name as the table spells it. An unknown name is an error."""
        column = self.find(name)
        if column is None:
            raise unknown_name(f"column of {self.origin}:", name, self.exact)
        return column


def _folded(name: str) -> str:
    """A name without what may differ between files: case, spaces or underscores, and Unicode."""
    unnamed = _UNNAMED_BY_PANDAS.fullmatch(name)
    if unnamed:  # pandas counts from 0, and we from 1
        return f"{UNNAMED}{int(unnamed[1]) + 1}"
    spaced = unicodedata.normalize("NFKC", name).replace("_", " ")
    return " ".join(spaced.casefold().split())
