"""A column's kind and spelling: settled on the training rows, and read the same ever after."""

import functools
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data import dates
from mcs_cli.data.dates import Order
from mcs_cli.data.frame import Frame, Words, as_words
from mcs_cli.data.numbers import CURRENCIES, Written, proven_mark, written
from mcs_cli.data.spelling import MISSING_NUMBER, Vocabulary

GLANCE = 200  # spellings that show whether a column is worth parsing whole
_BOUND = re.compile(r"[<>≤≥]=? ?[-+]?[\d.,]+ ?\D{0,8}")
_OTHERWISE = "mend it, or list the column under `nominal` or `drop`"


@dataclass(frozen=True)
class Overrides:
    """What the user has said about spellings."""

    decimal: str | None = None
    dates: Order | None = None


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "date", "category"] = "number"
    categories: list[str] | None = None
    decimal: str | None = None
    unit: str = ""
    order: Order | None = None
    parts: int = 0  # how many of a date's weekday, month and hour are inputs
    usual: list[float] | None = None  # where nearly all of training's numbers lay

    @property
    def inputs(self) -> list[str]:
        return [self.name, *(f"{self.name} ({part})" for part in dates.PARTS[: self.parts])]

    @functools.cached_property
    def _known(self) -> Vocabulary:
        return Vocabulary(self.categories or [])

    def read(self, frame: Frame, overrides: Overrides) -> Array:
        """Numbers, days or category codes. NaN is missing, and so is an unknown category."""
        cells = frame.columns[self.name]
        if self.categories is not None:
            words = as_words(cells)
            places = self._known.match(words.spellings)
            return words.by_row(np.where(places < 0, np.nan, places))
        if isinstance(cells, Words) and self.kind == "date":
            return _read_dates(self, frame, cells.without(MISSING_NUMBER), overrides)
        if isinstance(cells, Words):
            return _read_numbers(self, frame, cells.without(MISSING_NUMBER), overrides)
        if (cells.dtype.kind == "M") != (self.kind == "date") and not np.isnan(cells).all():
            raise frame.error(f"{self.name!r} held {self.kind}s in training; give it as it was")
        return dates.days_of(cells) if cells.dtype.kind == "M" else cells


def as_category(name: str, frame: Frame) -> tuple[Column, Array]:
    words = as_words(frame.columns[name]).merged()
    return Column(name, "category", words.spellings), words.by_row(np.arange(len(words.spellings)))


def settle(name: str, frame: Frame, overrides: Overrides) -> tuple[Column, Array]:
    """A training column's kind, and its values as `Column.read` gives them."""
    cells = frame.columns[name]
    if isinstance(cells, Words):
        words = cells.without(MISSING_NUMBER)
        column = _as_number(name, frame, words, overrides) or _as_date(name, words)
        if column is None:
            return as_category(name, frame)
    else:
        kind: Literal["date", "number"] = "date" if cells.dtype.kind == "M" else "number"
        column = Column(name, kind, decimal=overrides.decimal or frame.decimal)
    values = column.read(frame, overrides)
    if column.kind == "date":
        order = overrides.dates or column.order
        return replace(column, order=order, parts=2 + bool((values % 1 > 0).any())), values
    some = np.sort(values[:: len(values) // 2000 + 1])
    some = some[np.isfinite(some)]
    ends = [len(some) // 50, -1 - len(some) // 50]
    return replace(column, usual=some[ends].tolist() if len(some) else None), values


def _as_number(name: str, frame: Frame, words: Words, overrides: Overrides) -> Column | None:
    """Numbers if nearly all of it is, which makes a stray word an error and not a category."""
    if words.spellings and not any(map(written, words.spellings[:GLANCE])):
        return None
    parsed, counts = [*map(written, words.spellings)], words.counts()
    units = {number.unit for number in parsed if number} - {""}
    measures = all(" " in t or not t[-1].isalpha() for t in _with_units(words, parsed))
    if len(units) > 1 and not (measures and len(parsed) > 10):  # codes such as 12A and 7B
        parsed = [None if number and number.unit else number for number in parsed]
    strays = [text for text, number in zip(words.spellings, parsed, strict=True) if not number]
    numbers = [number for number in parsed if number]
    if strays:
        rows = counts[[not number for number in parsed]].sum()
        others = counts.sum() - rows
        whole = all(number.point == number.comma for number in numbers)
        bounds = all(map(_BOUND.fullmatch, strays))
        codes = whole and not bounds and sum(bool(re.search(r"\d", text)) for text in strays) > 1
        few = rows <= max(1, 0.02 * others) and rows < others
        if not (few or (len(numbers) > 10 and (bounds or (others > rows and not codes)))):
            return None
    marked = [(number.unit, count) for number, count in zip(parsed, counts, strict=True) if number]
    bare = sum(count for unit, count in marked if not unit)
    unit = next((unit for unit, _ in marked if unit), "")
    if bare > counts.sum() / 2 and unit not in CURRENCIES:
        unit = ""  # so that a stray 12x is refused
    mark = overrides.decimal or proven_mark(numbers) or frame.decimal
    return Column(name, decimal=mark, unit=unit)


def _with_units(words: Words, parsed: list[Written | None]) -> list[str]:
    return [text for text, one in zip(words.spellings, parsed, strict=True) if one and one.unit]


def _read_numbers(column: Column, frame: Frame, words: Words, overrides: Overrides) -> Array:
    def refuse(place: int, why: str) -> Exception:
        return frame.error(f"the number column {frame.quote(column.name, words, place)}{why}")

    numbers = []
    for place, number in enumerate(map(written, words.spellings)):
        if number is None:
            raise refuse(place, f"; {_OTHERWISE}")
        plain = not column.unit and number.unit in CURRENCIES
        if number.unit not in ("", column.unit) and not plain:
            unit = f"in {column.unit!r}" if column.unit else "without a unit"
            raise refuse(place, f", where its numbers are {unit}; {_OTHERWISE}")
        numbers.append(number)
    shown = {number.mark for number in numbers} - {None}
    mark = overrides.decimal or column.decimal or proven_mark(numbers) or frame.decimal
    if len(shown) > 1 or (overrides.decimal and shown - {mark}):
        place = next(i for i, number in enumerate(numbers) if number.mark not in (None, mark))
        raise refuse(place, f", where the decimal mark is {mark!r}; mend it, or set `decimal`")
    own = next(iter(shown), frame.decimal)
    if not overrides.decimal and (own, frame.separator) in ((",", ";"), (".", ",")):
        mark = own  # its separator bears the proof out: the file was saved in another locale
    contradicted = not overrides.decimal and own not in (None, mark)
    for place, number in enumerate(numbers):
        if number.ambiguous and (contradicted or not (mark or _surely_points(frame, words))):
            raise refuse(place, ", a fraction or a thousand; set `decimal` to ',' or '.'")
    return words.by_row(np.array([number.under(number.mark or mark) for number in numbers], float))


def _surely_points(frame: Frame, words: Words) -> bool:
    """Whether 8.500 is a fraction, where no other number says so."""
    if frame.separator == ";" or any("," in text for text in words.spellings):
        return False
    padded = any(re.search(r"\.\d\d0", text) for text in words.spellings)
    return frame.separator == "," or not padded or all("." in text for text in words.spellings)


def _as_date(name: str, words: Words) -> Column | None:
    glanced = words.spellings[:GLANCE]
    if sum(bool(dates.dated(text)) for text in glanced) < 0.8 * len(glanced):
        return None
    proofs = (one.order for one in map(dates.dated, words.spellings) if one)
    written_alike = all(re.match(r"\d{4}", text) for text in glanced)
    return Column(name, "date", order=None if written_alike else next(filter(None, proofs), None))


def _read_dates(column: Column, frame: Frame, words: Words, overrides: Overrides) -> Array:
    parsed = [*map(dates.dated, words.spellings)]
    order = (
        overrides.dates or column.order or next((d.order for d in parsed if d and d.order), None)
    )
    for place, date in enumerate(parsed):
        if date is None:
            why = f"; {_OTHERWISE}"
        elif order is None and date.day_first != date.month_first:
            why = ", with the day or the month first; set `dates` to day-first or month-first"
        elif date.under(order) is None:
            why = f", where dates are {order}; mend it, or set `dates`"
        else:
            continue
        raise frame.error(f"the date column {frame.quote(column.name, words, place)}{why}")
    return words.by_row(np.array([date and date.under(order) for date in parsed], float))
