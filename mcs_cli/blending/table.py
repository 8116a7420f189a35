"""A prediction file or a labels file as its ids and its other columns, before those mean much."""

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
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import unguarded
from mcs_cli.data.frame import Cells, Frame, Names, Words, as_words, gaps
from mcs_cli.data.kinds import Column, Overrides
from mcs_cli.data.numbers import written
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import MISSING_NUMBER
from mcs_cli.io.ids import ids_of
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet, is_unnamed

log = logging.getLogger(__name__)
GLANCE = 1000  # rows or spellings that nearly always show what a column holds


@dataclass(frozen=True)
class ReadingOptions:
    """What the user said about the files, in place of what would be guessed."""

    layout: Format = field(default_factory=Format)
    id_column: str | None = None
    logits: bool = False
    positive: str | None = None
    target: str | None = None
    group: str | None = None
    keep: tuple[str, ...] = ()  # columns that are models, whatever they look like


@dataclass(frozen=True, eq=False)
class PredictionTable:
    frame: Frame  # without the ids
    ids: pa.Array | None
    id_column: str | None
    layout: Format
    _numbers: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, name: str | None) -> str | None:
        """The column of this name, in whatever case."""
        if name is None:
            return None
        return Names(self.frame.columns, self.frame.origin).find(name)

    def require(self, name: str) -> str:
        return Names(self.frame.columns, self.frame.origin).require(name)

    def holds_numbers(self, name: str) -> bool:
        """Whether most of its cells are numbers. A stray word is refused when they are read."""
        cells = self.frame.columns[name]
        if not isinstance(cells, Words):
            return cells.dtype.kind == "f" and not np.isnan(cells).all()
        filled = [text for text in cells.spellings[:GLANCE] if text not in MISSING_NUMBER]
        numbers = sum(map(_is_number, filled))
        return numbers > 0 and numbers >= len(filled) / 2

    def holds_fractions(self, name: str) -> bool:
        """Whether it holds numbers that cannot be labels."""
        if not self.holds_numbers(name):
            return False
        cells = self.frame.columns[name]
        if isinstance(cells, Words):
            return any(map(_is_fraction, cells.spellings))
        return bool((cells[:GLANCE] % 1 > 0).any() or (cells % 1 > 0).any())

    def numbers(self, name: str) -> Array:
        """NaN is an empty cell, and 5% is 0.05."""
        if name not in self._numbers:
            self._numbers[name] = self._read_numbers(name)
        return self._numbers[name]

    def labels(self, name: str) -> Words:
        """A column as classes. Among numbers or booleans, NA and its kin are gaps."""
        words = as_words(self.frame.columns[name]).without(self.layout.missing or ())
        filled = words.without(MISSING_NUMBER)
        if all(_is_number(text) or text.lower() in ("true", "false") for text in filled.spellings):
            words = filled
        # pandas writes the class 1 as 1.0 as soon as the column has a gap.
        spellings = [re.sub(r"^(-?\d+)\.0+$", r"\1", unguarded(text)) for text in words.spellings]
        return Words(words.codes, spellings).merged()

    def _read_numbers(self, name: str) -> Array:
        cells = self.frame.columns[name]
        column = Column(name, decimal=self.frame.decimal)
        overrides = Overrides(self.layout.decimal)
        if not isinstance(cells, Words):
            return column.read(self.frame, overrides)

        words = cells.without([*MISSING_NUMBER, *(self.layout.missing or ())])
        frame = replace(self.frame, columns={name: words})
        in_percent = any("%" in text for text in words.spellings[:GLANCE])
        if in_percent:
            column = replace(column, unit="%")
        try:
            values = column.read(frame, overrides)
        except InputError:  # whose advice for a stray word is meant for training tables
            for place, text in enumerate(words.spellings):
                if not _is_number(text):
                    where = frame.quote(name, words, place)
                    raise frame.error(f"{where}; mend it, or list it with --missing") from None
            raise
        return values / 100 if in_percent else values


def open_table(
    path: Path, options: ReadingOptions, likely_ids: Sequence[str] = ()
) -> PredictionTable:
    """`likely_ids` are names that the id column has had elsewhere."""
    if suffix_of(path) in ARRAY_SUFFIXES:
        sheet = open_arrays(path)
    else:
        sheet = open_sheet(path, options.layout)
    candidates = _id_candidates(sheet, options)
    id_column = _named_id(sheet, candidates, options.id_column, likely_ids)

    # Ids are read as text, so that 01 and 1 stay apart.
    first = sheet.names[0]
    if id_column is not None:
        columns = sheet.columns([id_column])
    elif ID_NAME.fullmatch(first):
        columns = sheet.columns([first])
    else:
        columns = sheet.columns()
    if id_column is None and first in candidates:
        cells = sheet.frame({first: columns[first]}).columns[first]
        if _could_be_ids(cells):
            id_column = first

    ids = None
    if id_column is not None:
        ids = ids_of(columns.pop(id_column))
    frame = sheet.frame({name: cells for name, cells in columns.items() if not is_unnamed(name)})
    for note in sheet.notes:
        log.info(f"{path}: {note}.")
    if not frame.columns:
        raise sheet.error("it has no column beside its ids; check the file")
    return PredictionTable(frame, ids, id_column, options.layout)


def _id_candidates(sheet: Sheet, options: ReadingOptions) -> list[str]:
    """Ids stand in one of the first two columns, unless that one has another job."""
    if len(sheet.names) == 1:
        return []
    lookup = sheet.lookup()
    taken = [lookup.find(name) for name in (options.target, options.group) if name]
    candidates = []
    for name in sheet.names[:2]:
        if name not in taken and not column_names.has_a_role(name):
            candidates.append(name)
    return candidates


def _named_id(
    sheet: Sheet, candidates: Collection[str], requested: str | None, likely: Sequence[str]
) -> str | None:
    """The id column, if its name gives it away."""
    if not sheet.has_header:
        return sheet.lookup().find(requested or "id")
    if requested is not None:
        return sheet.lookup().require(requested)
    for name in (*likely, "id"):
        found = sheet.lookup().find(name)
        if found is not None and not is_unnamed(found):
            return found
    named = [name for name in candidates if ID_NAME.fullmatch(name) and not is_unnamed(name)]
    # pandas' leftover index, "Unnamed: 0", gives way to a real id beside it.
    return min(named, key=lambda name: name.startswith("Unnamed"), default=None)


def _could_be_ids(cells: Cells) -> bool:
    """Whether a column holds distinct words, or distinct whole numbers."""
    if gaps(cells).any():
        return False
    if isinstance(cells, Words):
        distinct = len(cells.spellings) == len(cells)
        return distinct and not any(map(_is_fraction, cells.spellings[:GLANCE]))
    if cells.dtype.kind != "f" or (cells % 1).any() or cells.max() <= 1:
        return False
    return len(np.unique(cells)) == len(cells)


def _is_number(text: str) -> bool:
    number = written(text)
    return number is not None and number.unit in ("", "%")


def _is_fraction(text: str) -> bool:
    number = written(text)
    if number is None:
        return False
    value = number.under(number.mark) or 0
    return number.unit == "%" or value % 1 > 0
