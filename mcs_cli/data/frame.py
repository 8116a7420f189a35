"""A table's cells before they have a meaning, whether they came from a file or a DataFrame."""

import datetime
import numbers
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.data.spelling import MISSING, distinct, spelt

TIME = "datetime64[s]"


@dataclass(frozen=True, eq=False)
class Words:
    """A column of text: each row's place among its distinct spellings, or -1 for an empty cell."""

    codes: Array
    spellings: list[str]

    @classmethod
    def of(cls, codes: Array, spellings: Iterable[str]) -> "Words":
        return cls(codes, [text.strip() for text in spellings]).without(MISSING)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array) -> "Words":
        codes = self.codes[rows]
        present, first = np.unique(codes[codes >= 0], return_index=True)
        return Words(codes, self.spellings)._keeping(present[first.argsort()])

    def without(self, missing: Collection[str]) -> "Words":
        if set(missing).isdisjoint(self.spellings):
            return self
        return self._keeping([i for i, text in enumerate(self.spellings) if text not in missing])

    def merged(self) -> "Words":
        """With one spelling for each value."""
        values, places = distinct(self.spellings)
        return Words(self.by_row(places, -1), values)

    def by_row(self, each: Array | Sequence[float], empty: float = np.nan) -> Array:
        """Something that is known of each spelling, for each row."""
        return np.append(each, empty).astype(type(empty), copy=False)[self.codes]

    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.spellings) + 1)[1:]

    def first_row(self, place: int) -> int:
        return int((self.codes == place).argmax())

    def _keeping(self, kept: Array | list[int]) -> "Words":
        places = np.full(len(self.spellings), -1)
        places[kept] = np.arange(len(kept))
        return Words(self.by_row(places, -1), [self.spellings[i] for i in kept])


Cells = Array | Words  # an array holds float64 numbers, or times


def cells_of(values: Sequence[object] | Array) -> Cells:
    """Python values, with None for an empty cell, as numbers, times or text."""
    kinds = set(map(type, values)) - {type(None)}
    if all(issubclass(kind, numbers.Real | Decimal) and kind is not bool for kind in kinds):
        floats = np.array(values, float)
        if float in kinds or not (np.abs(floats) > 2**53).any():  # long ids must stay apart
            return floats
    elif all(issubclass(kind, datetime.date) for kind in kinds):
        return np.array([value and str(value)[:19] for value in values], TIME)
    places: dict[str, int] = {}
    texts = ("" if value is None else spelt(value) for value in values)
    return Words.of(np.array([places.setdefault(text, len(places)) for text in texts]), places)


def gaps(cells: Cells) -> Array:
    return cells.codes < 0 if isinstance(cells, Words) else np.isnan(cells)


def as_words(cells: Cells) -> Words:
    if isinstance(cells, Words):
        return cells
    values, codes = np.unique(cells, return_inverse=True)
    texts = [spelt(value).removesuffix("T00:00:00") for value in values]
    return Words(np.where(gaps(cells), -1, codes), texts)[np.arange(len(cells))]


@dataclass(frozen=True)
class Declared:
    """What a format such as ARFF says about its own columns."""

    target: str | None = None
    nominal: frozenset[str] = frozenset()
    unused: frozenset[str] = frozenset()
    weight: str | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    columns: dict[str, Cells]
    origin: str  # what errors call it
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    separator: str = ","  # under a semicolon, 8.500 may well be thousands
    decimal: str | None = None  # the mark that the file's numbers have shown
    has_header: bool = True
    declared: Declared = field(default_factory=Declared)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def rows(self, kept: Array) -> "Frame":
        columns = {name: cells[kept] for name, cells in self.columns.items()}
        return replace(self, columns=columns, place=lambda row: self.place(int(kept[row])))

    def error(self, message: str) -> InputError:
        return InputError(f"{self.origin}: {message}")

    def quote(self, name: str, words: Words, place: int) -> str:
        """A spelling with where it first stands, for an error."""
        where = self.place(words.first_row(place))
        return f"{name!r} has {words.spellings[place]!r:.40} on {where}"


class Names:
    """Finds a column by its name, or failing that by the only one that differs just in case."""

    def __init__(self, names: Iterable[str], origin: object) -> None:
        self.exact, self.origin = dict.fromkeys(names), origin
        self.folded: dict[str, str | None] = {}
        for name in self.exact:
            self.folded[_folded(name)] = None if _folded(name) in self.folded else name

    def find(self, name: str) -> str | None:
        return name if name in self.exact else self.folded.get(_folded(name))

    def require(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise unknown(f"column of {self.origin}:", name, self.exact)
        return found


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
