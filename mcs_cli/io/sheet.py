"""What every format's reader gives: a table's names at once, and its cells when asked."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Cells, Declared, Frame, Names, Words

if TYPE_CHECKING:
    import pyarrow as pa

Stored: TypeAlias = "Cells | pa.ChunkedArray"


@dataclass(frozen=True)
class Expected:
    """What training settled, for reading another file of the same table."""

    names: list[str]  # the columns that it must have
    header: list[str]  # all of the training file's
    words: frozenset[str] = frozenset()  # categories and classes
    encoding: str | None = None
    decimal: str | None = None


@dataclass
class Sheet:
    path: Path
    names: list[str]
    stored: Callable[[Collection[int]], list[Stored]]  # given the places of columns wanted as text
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    header_line: int = 1  # 0 without a header
    separator: str = ","
    decimal: str | None = None
    encoding: str | None = None
    declared: Declared = field(default_factory=Declared)
    notes: list[str] = field(default_factory=list)

    @property
    def has_header(self) -> bool:
        return bool(self.header_line)

    def lookup(self) -> Names:
        return Names(self.names, self.path)

    def columns(self, as_text: Collection[str] = ()) -> dict[str, Stored]:
        wanted = set(as_text)
        stored = self.stored({i for i, name in enumerate(self.names) if name in wanted})
        if not stored or not len(stored[0]):
            raise self.error("it holds no rows; check the file")
        return dict(zip(self.names, stored, strict=True))

    def frame(self, columns: Mapping[str, Stored]) -> Frame:
        from mcs_cli.io.arrow import cells_of_arrow

        cells = {
            name: own if isinstance(own, np.ndarray | Words) else cells_of_arrow(own)
            for name, own in columns.items()
        }
        about = (self.place, self.separator, self.decimal, self.has_header, self.declared)
        return Frame(cells, str(self.path), *about)

    def read(self, as_text: Collection[str] = ()) -> Frame:
        return self.frame(self.columns(as_text))

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}: {message}")


def is_unnamed(name: str) -> bool:
    return name.startswith("unnamed ")
