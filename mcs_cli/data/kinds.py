"""A column's kind and spelling, and how its cells are read by them.

Both are inferred once, from the training rows, in `column_inference`. Every later file is read
the same way.
"""

import functools
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data import dates
from mcs_cli.data.dates import Order
from mcs_cli.data.frame import Frame, TextColumn, as_text_column, holds_times
from mcs_cli.data.numbers import CURRENCIES, ParsedNumber, parse_number, proven_mark
from mcs_cli.data.spelling import MISSING_NUMBER, Vocabulary

LONGEST_MARKER = 40  # characters; a longer cell is no way to write a gap
# The separator that spreadsheets write beside each decimal mark.
_USUAL_SEPARATOR = {".": ",", ",": ";"}


@dataclass(frozen=True)
class SpellingOverrides:
    """The user's settings for how numbers and dates are spelt. None means: find out."""

    decimal: str | None = None
    dates: Order | None = None


@dataclass(frozen=True)
class Column:
    """What training settled about a column. The fields' names are keys of a saved model."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    categories: list[str] | None = None  # a category's code is its place here
    decimal: str | None = None  # the decimal mark of its numbers
    unit: str = ""  # such as "$" or "kg"
    order: Order | None = None  # of the day and the month in its dates
    parts: int = 0  # how many of a date's weekday, month and hour are inputs
    usual: list[float] | None = None  # the range in which nearly all of training's numbers lay

    @property
    def inputs(self) -> list[str]:
        """The names of the features that the column gives. A date gives several."""
        date_parts = [f"{self.name} ({part})" for part in dates.PARTS[: self.parts]]
        return [self.name, *date_parts]

    @functools.cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.categories or [])

    def read(self, frame: Frame, overrides: SpellingOverrides) -> Array:
        """The column's cells in a frame as float64: numbers, days since 1970 or category codes.

        A missing value is NaN, and so is an unknown category.
        """
        cells = frame.columns[self.name]
        if self.categories is not None:
            words = as_text_column(cells)
            codes = self._vocabulary.match(words.spellings)
            return words.by_row(np.where(codes < 0, np.nan, codes))

        if isinstance(cells, TextColumn):
            words = cells.without(MISSING_NUMBER)
            if self.kind == "date":
                return _read_dates(self, frame, words, overrides)
            return _read_numbers(self, frame, words, overrides)

        has_times = holds_times(cells)
        wants_times = self.kind == "date"
        if has_times != wants_times and not np.isnan(cells).all():
            raise frame.error(f"{self.name!r} held {self.kind}s in training; give it as it was")
        return dates.days_of(cells) if has_times else cells


def _read_numbers(
    column: Column, frame: Frame, words: TextColumn, overrides: SpellingOverrides
) -> Array:
    """Each row's number, from text. A cell whose value would be a guess is refused."""
    numbers = _parse_numbers(column, frame, words)
    mark = overrides.decimal or column.decimal or proven_mark(numbers) or frame.decimal

    # Cells may contradict what training showed, but not each other or the user's setting.
    marks_shown = {number.mark for number in numbers} - {None}
    if len(marks_shown) > 1 or overrides.decimal:
        _require_mark(mark, numbers, column, frame, words)

    if not overrides.decimal:
        file_mark = marks_shown.pop() if marks_shown else frame.decimal
        if file_mark and frame.separator == _USUAL_SEPARATOR[file_mark]:
            mark = file_mark  # its separator bears the mark out: it was saved in another locale
        place = _first_ambiguous(numbers)
        if place is not None and not _is_mark_certain(mark, file_mark, frame, words):
            marks = [Choice("decimal", "."), Choice("decimal", ",")]
            remedy = advise(*marks, otherwise="write plain numbers")
            raise _cell_error(column, frame, words, place, f", a fraction or a thousand; {remedy}")

    values = [number.under(number.mark or mark) for number in numbers]
    return words.by_row(np.array(values, float))


def _parse_numbers(column: Column, frame: Frame, words: TextColumn) -> list[ParsedNumber]:
    """The number of each spelling. A word is refused, and so is a number in another unit."""
    numbers = []
    for place, text in enumerate(words.spellings):
        number = parse_number(text)
        if number is None:
            raise _stray_error(column, frame, words, place)
        if number.unit and number.unit != column.unit:
            # A spreadsheet may put a currency sign on numbers that had none in training.
            is_formatted_money = not column.unit and number.unit in CURRENCIES
            if not is_formatted_money:
                unit = f"in {column.unit!r}" if column.unit else "without a unit"
                raise _stray_error(column, frame, words, place, f", where its numbers are {unit}")
        numbers.append(number)
    return numbers


def _require_mark(
    mark: str | None, numbers: list[ParsedNumber], column: Column, frame: Frame, words: TextColumn
) -> None:
    """Refuse a number that proves another decimal mark than this one."""
    for place, number in enumerate(numbers):
        if number.mark not in (None, mark):
            remedy = "write all its numbers alike"
            if all(other.mark != mark for other in numbers):
                remedy = advise(Choice("decimal", number.mark), otherwise=remedy)
            problem = f", where the decimal mark is {mark!r}; {remedy}"
            raise _cell_error(column, frame, words, place, problem)


def _first_ambiguous(numbers: list[ParsedNumber]) -> int | None:
    """The place of the first number whose value depends on the decimal mark."""
    for place, number in enumerate(numbers):
        if number.ambiguous:
            return place
    return None


def _is_mark_certain(
    mark: str | None, file_mark: str | None, frame: Frame, words: TextColumn
) -> bool:
    """Whether a number such as 8.500 may be read by `mark`, or by a point if there is no mark.

    `file_mark` is what the other numbers of the same file have shown.
    """
    if mark is not None:
        return file_mark in (None, mark)
    if frame.separator == ";" or any("," in text for text in words.spellings):
        return False
    if frame.separator == ",":
        return True
    # A fraction ends in 0 only when all are padded to three places, so 8.500 beside 950 is 8500.
    ends_in_zero = any(re.search(r"\.\d\d0", text) for text in words.spellings)
    return not ends_in_zero or all("." in text for text in words.spellings)


def _read_dates(
    column: Column, frame: Frame, words: TextColumn, overrides: SpellingOverrides
) -> Array:
    """Each row's days since 1970, from text. A cell whose date would be a guess is refused."""
    parsed = [dates.parse_date(text) for text in words.spellings]
    order = overrides.dates or column.order or dates.proven_order(parsed)
    days = []
    for place, date in enumerate(parsed):
        if date is None:
            raise _stray_error(column, frame, words, place)
        if order is None and date.day_first != date.month_first:
            orders = [Choice("dates", "day-first"), Choice("dates", "month-first")]
            remedy = advise(*orders, otherwise="write the year first")
            problem = f", with the day or the month first; {remedy}"
            raise _cell_error(column, frame, words, place, problem)
        day = date.under(order)
        if day is None:
            remedy = advise(Choice("dates", date.order), otherwise="mend it")
            problem = f", where dates are {order}; {remedy}"
            raise _cell_error(column, frame, words, place, problem)
        days.append(day)
    return words.by_row(np.array(days, float))


def _stray_error(
    column: Column, frame: Frame, words: TextColumn, place: int, detail: str = ""
) -> InputError:
    """An error for a cell that is not of its column's kind."""
    choices = []
    text = words.spellings[place]
    if len(text) <= LONGEST_MARKER:
        choices.append(Choice("missing", [text], "if that is a gap"))
    choices.append(Choice("nominal", [column.name], "to read the column as categories"))
    choices.append(Choice("drop", [column.name]))
    remedy = advise(*choices, otherwise="mend it")
    return _cell_error(column, frame, words, place, f"{detail}; {remedy}")


def _cell_error(
    column: Column, frame: Frame, words: TextColumn, place: int, problem: str
) -> InputError:
    """An error that quotes the spelling at `place`, and goes on with `problem`."""
    kind = "date" if column.kind == "date" else "number"
    return frame.error(
        f"the {kind} column {frame.describe_cell(column.name, words, place)}{problem}"
    )
