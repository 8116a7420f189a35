"""Opening a prediction file or a labels file: finding its ids, and reading its other columns."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending import column_names
from mcs_cli.blending.array_files import ARRAY_SUFFIXES, open_arrays
from mcs_cli.core.arrays import Array
from mcs_cli.core.words import without_formula_guard
from mcs_cli.data.frame import Cells, ColumnLookup, Frame, TextColumn, as_text_column, gap_mask
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.numbers import is_number_or_boolean, is_plain_number, parse_number
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.ids import as_ids
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet, is_unnamed

log = logging.getLogger(__name__)
SAMPLE_SIZE = 1000  # so many rows or distinct texts nearly always show what a column holds
ENOUGH_ROWS = 30  # fewer may look like another form by chance: all whole, or all between 0 and 1
_WHOLE_FLOAT = re.compile(r"^(-?\d+)\.0+$")


@dataclass(frozen=True)
class ReadingOptions:
    """What the user declares about the files, in place of what would be guessed."""

    layout: Format = field(default_factory=Format)
    id_column: str | None = None
    logits: bool = False
    positive: str | None = None
    target: str | None = None
    group: str | None = None
    keep: tuple[str, ...] = ()  # columns that are models, whatever they look like
    columns: tuple[str, ...] = ()  # the item's, source's and answer's, if each row is one answer


@dataclass(frozen=True, eq=False)
class PredictionTable:
    """A file's ids and its other columns, each of which can be read as numbers or as labels."""

    frame: Frame  # without the ids
    ids: pa.Array | None
    id_column: str | None
    layout: Format
    _numbers: dict[str, Array] = field(default_factory=dict)  # the columns read so far

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, name: str | None) -> str | None:
        """The column of this name in upper or lower case, if there is one."""
        if name is None:
            return None
        return ColumnLookup(self.frame.columns, self.frame.origin).find(name)

    def require(self, name: str) -> str:
        """The column of this name in upper or lower case. Its absence is an error."""
        return ColumnLookup(self.frame.columns, self.frame.origin).require(name)

    def holds_numbers(self, name: str) -> bool:
        """Whether a column is mostly numbers. A stray word is refused when it is read."""
        cells = self.frame.columns[name]
        if not isinstance(cells, TextColumn):
            return cells.dtype.kind == "f" and not np.isnan(cells).all()
        numbers = 0
        words = 0
        for text in cells.spellings[:SAMPLE_SIZE]:
            if text in MISSING_NUMBER:
                continue
            if is_plain_number(text):
                numbers += 1
            else:
                words += 1
        return numbers > 0 and numbers >= words

    def holds_fractions(self, name: str) -> bool:
        """Whether a column holds numbers that cannot be labels."""
        if not self.holds_numbers(name):
            return False
        cells = self.frame.columns[name]
        if isinstance(cells, TextColumn):
            return any(_is_fraction(text) for text in cells.spellings)
        # The first rows usually settle it, which saves a pass over the whole column.
        return bool((cells[:SAMPLE_SIZE] % 1 > 0).any() or (cells % 1 > 0).any())

    def numbers(self, name: str) -> Array:
        """A column as numbers, in which an empty cell is NaN and 5% is 0.05."""
        if name not in self._numbers:
            self._numbers[name] = self._read_numbers(name)
        return self._numbers[name]

    def labels(self, name: str) -> TextColumn:
        """A column as classes. Among numbers or booleans, NA and its kin are gaps."""
        words = as_text_column(self.frame.columns[name]).without(self.layout.missing or ())
        filled = words.without(MISSING_NUMBER)
        if all(is_number_or_boolean(text) for text in filled.spellings):
            words = filled
        spellings = []
        for text in words.spellings:
            label = without_formula_guard(text)
            # pandas writes the class 1 as 1.0 as soon as the column has a gap.
            spellings.append(_WHOLE_FLOAT.sub(r"\1", label))
        return TextColumn(words.codes, spellings).merged()

    def _read_numbers(self, name: str) -> Array:
        cells = self.frame.columns[name]
        column = Column(name, decimal=self.frame.decimal)
        overrides = SpellingOverrides(self.layout.decimal)
        if not isinstance(cells, TextColumn):
            return column.read(self.frame, overrides)

        words = cells.without([*MISSING_NUMBER, *(self.layout.missing or ())])
        frame = replace(self.frame, columns={name: words})
        in_percent = any("%" in text for text in words.spellings[:SAMPLE_SIZE])
        if in_percent:
            column = replace(column, unit="%")
        values = column.read(frame, overrides)
        return values / 100 if in_percent else values


def open_table(
    path: Path, options: ReadingOptions, likely_ids: Sequence[str] = ()
) -> PredictionTable:
    """Open a file and set its ids apart. `likely_ids` are the id columns' names in other files."""
    return table_of(sheet_at(path, options), path, options, likely_ids)


def sheet_at(path: Path, options: ReadingOptions) -> Sheet:
    """Open a table, or a file of NumPy's arrays."""
    if suffix_of(path) in ARRAY_SUFFIXES:
        return open_arrays(path)
    return open_sheet(path, options.layout)


def table_of(
    sheet: Sheet, path: Path, options: ReadingOptions, likely_ids: Sequence[str]
) -> PredictionTable:
    """Read the sheet that was opened at `path`, as `open_table` does."""
    candidates = _id_candidates(sheet, options)
    id_column = _id_by_name(sheet, candidates, options.id_column, likely_ids)

    # Ids are read as text, so that 01 and 1 stay apart.
    first = sheet.names[0]
    if id_column is not None:
        columns = sheet.columns([id_column])
    elif ID_NAME.fullmatch(first):
        columns = sheet.columns([first])
    else:
        columns = sheet.columns()

    # If no name gives the ids away, the first column's cells may.
    if id_column is None and first in candidates:
        cells = sheet.frame({first: columns[first]}).columns[first]
        if _could_be_ids(cells):
            id_column = first

    ids = None
    if id_column is not None:
        ids = as_ids(columns.pop(id_column))
    named_columns = {name: cells for name, cells in columns.items() if not is_unnamed(name)}
    frame = sheet.frame(named_columns)
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    if not frame.columns:
        raise sheet.error("it has no column beside its ids; check the file")
    return PredictionTable(frame, ids, id_column, options.layout)


def _id_candidates(sheet: Sheet, options: ReadingOptions) -> list[str]:
    """The columns that may hold ids: those of the first two that have no other role."""
    if len(sheet.names) == 1:
        return []
    lookup = sheet.lookup()
    taken = []
    for declared in (options.target, options.group):
        if declared:
            taken.append(lookup.find(declared))
    candidates = []
    for name in sheet.names[:2]:
        if name not in taken and not column_names.has_a_role(name):
            candidates.append(name)
    return candidates


def _id_by_name(
    sheet: Sheet, candidates: Collection[str], requested: str | None, likely: Sequence[str]
) -> str | None:
    """The id column, if its name gives it away."""
    lookup = sheet.lookup()
    if not sheet.has_header:
        return lookup.find(requested or "id")
    if requested is not None:
        return lookup.require(requested)
    for name in (*likely, "id"):
        column = lookup.find(name)
        if column is not None and not is_unnamed(column):
            return column

    # pandas' leftover index, "Unnamed: 0", gives way to a real id beside it.
    leftover_index = None
    for name in candidates:
        if is_unnamed(name) or not ID_NAME.fullmatch(name):
            continue
        if not name.startswith("Unnamed"):
            return name
        leftover_index = leftover_index or name
    return leftover_index


def _could_be_ids(cells: Cells) -> bool:
    """Whether a column holds distinct words, or distinct whole numbers."""
    if gap_mask(cells).any():
        return False
    if isinstance(cells, TextColumn):
        if len(cells.spellings) != len(cells):
            return False
        return not any(_is_fraction(text) for text in cells.spellings[:SAMPLE_SIZE])
    if cells.dtype.kind != "f" or (cells % 1).any() or cells.max() <= 1:  # 0 and 1 are labels
        return False
    return len(np.unique(cells)) == len(cells)


def _is_fraction(text: str) -> bool:
    """Whether a text is a percentage, or a number that is not whole."""
    number = parse_number(text)
    if number is None:
        return False
    value = number.under(number.mark) or 0
    return number.unit == "%" or value % 1 > 0
