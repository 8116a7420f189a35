"""What every format's reader gives: a table's names at once, and its cells when asked."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import (
    UNNAMED,
    Cells,
    ColumnLookup,
    FormatDeclarations,
    Frame,
    TextColumn,
    row_number,
)
from mcs_cli.data.zones import zoning_of

if TYPE_CHECKING:
    import pyarrow as pa

Stored: TypeAlias = "Cells | pa.ChunkedArray"  # a column as its reader gives it


@dataclass(frozen=True)
class Expected:
    """What training settled, for reading another file of the same table."""

    names: list[str]  # the columns that the file must have
    header: list[str]  # all of the training file's
    words: frozenset[str] = frozenset()  # categories and classes
    encoding: str | None = None
    decimal: str | None = None
    subheadings: Sequence[list[str]] = ()  # the further rows of its header
    skipped: int = 0  # the lines that the user skipped above that header
    text: Sequence[str] = ()  # the names of its columns of free text


@dataclass
class Sheet:
    """An opened table. Its cells are read later, as the names decide which must stay text."""

    path: Path
    names: list[str]
    # Takes the places of the columns that are wanted as text, and gives all columns.
    read_columns: Callable[[Collection[int]], list[Stored]]
    describe_row: Callable[[int], str] = row_number  # what errors call a row, such as "line 12"
    header_line: int = 1  # 0 without a header
    separator: str = ","
    decimal: str | None = None  # the mark that was set, or that the file's numbers have shown
    encoding: str | None = None  # if it was set or guessed
    subheadings: list[list[str]] = field(default_factory=list)  # the header's further rows
    declared: FormatDeclarations = field(default_factory=FormatDeclarations)
    notes: list[str] = field(default_factory=list)  # what the reader guessed or left out

    @property
    def has_header(self) -> bool:
        return bool(self.header_line)

    def lookup(self) -> ColumnLookup:
        """A finder of this sheet's columns by name."""
        return ColumnLookup(self.names, self.path)

    def read(self, as_text: Collection[str] = ()) -> Frame:
        """All columns as a frame. In a text file, those named in `as_text` are not parsed."""
        return self.frame(self.columns(as_text))

    def columns(self, as_text: Collection[str] = ()) -> dict[str, Stored]:
        """All columns as the reader gives them, for a caller that needs only some as cells."""
        text_names = set(as_text)
        text_places = set()
        for place, name in enumerate(self.names):
            if name in text_names:
                text_places.add(place)
        stored = self.read_columns(text_places)
        if not stored or not len(stored[0]):
            raise self.error("it holds no rows; check the file")
        return dict(zip(self.names, stored, strict=True))

    def frame(self, columns: Mapping[str, Stored]) -> Frame:
        """Some of this sheet's stored columns as a frame."""
        from mcs_cli.io.arrow import cells_from_arrow, has_zone

        cells: dict[str, Cells] = {}
        zonings = {}
        for name, column in columns.items():
            if isinstance(column, np.ndarray | TextColumn):
                cells[name] = column
                continue
            cells[name] = cells_from_arrow(column)
            if has_zone(column):
                zonings[name] = zoning_of(column.to_pandas())
        return Frame(
            cells,
            origin=str(self.path),
            describe_row=self.describe_row,
            separator=self.separator,
            decimal=self.decimal,
            has_header=self.has_header,
            declared=self.declared,
            zonings=zonings,
        )

    def error(self, message: str) -> InputError:
        """An error that names the file."""
        return InputError(f"{self.path}: {message}")


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names with each repeat numbered, as pandas numbers them.

    >>> distinct_names(["a", "a", "a.1", "a"])
    ['a', 'a.2', 'a.1', 'a.3']
    """
    taken = set(names)
    last_number: dict[str, int] = {}
    distinct = []
    for name in names:
        numbered = name
        while name in last_number and numbered in taken:
            last_number[name] += 1
            numbered = f"{name}.{last_number[name]}"
        last_number.setdefault(name, 0)
        taken.add(numbered)
        distinct.append(numbered)
    return distinct


def is_unnamed(name: str) -> bool:
    """Whether a column's name was made up, because its cell in the header was empty."""
    return name.startswith(UNNAMED)


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Put the file's name before any input error that is raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
