"""A column's kind and spelling, and how its cells are read by them.

Both are inferred once, from the training rows, in `column_inference`. Every later file is read
the same way.
"""

import functools
import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data import dates, measures, zones
from mcs_cli.data.dates import Order
from mcs_cli.data.frame import Cells, Frame, TextColumn, as_text_column, holds_times
from mcs_cli.data.numbers import CURRENCIES, ParsedNumber, proven_mark
from mcs_cli.data.spelling import ERROR_CELLS, NO_MEASURE, Vocabulary, rounded_code

FEWEST_NAMED_ROWS = 3  # a model keeps no category that fewer rows have, as it may be a person
# More stray spellings than this, or longer ones, are no way to write a gap.
MOST_MARKERS = 4
LONGEST_MARKER = 40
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
    kind: Literal["number", "date", "category", "text"] = "number"
    categories: list[str] | None = None  # a category's code is its place here
    decimal: str | None = None  # the decimal mark of its numbers
    unit: str = ""  # such as "$" or "kg"
    order: Order | None = None  # of the day and the month in its dates
    parts: int = 0  # how many of a date's weekday, month and hour are inputs
    usual: list[float] | None = None  # the range in which nearly all of training's numbers lay
    zone: str | None = None  # on whose clock its times are read; without one, each on its own
    has_bounds: bool = False  # such as <0.5; another column then flags them
    flag_of: str | None = None  # the column whose bounds this one flags, as -1, 0 or 1
    rounds_codes: bool = False  # as a model of format 2 did, whose long codes had been floats

    @property
    def source(self) -> str:
        """The name of the table's column that this one is read from."""
        return self.flag_of or self.name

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

        A missing value is NaN, and so is an unknown category. Text stays strings, beside NaN.
        """
        cells = frame.columns[self.source]
        if self.kind == "text":
            words = as_text_column(cells).without(ERROR_CELLS)
            return np.array([*words.spellings, np.nan], object)[words.codes]
        if self.categories is not None:
            return self._read_codes(as_text_column(cells))
        if self.flag_of is not None:
            return _read_flags(cells)
        if self.kind == "date":
            return read_times(self, frame, overrides).days_in(self.zone)
        if isinstance(cells, TextColumn):
            words = cells.without(NO_MEASURE)
            parsed = measures.parse_all(words.spellings, self.unit)
            return read_numbers(self, frame, words, parsed, overrides)
        if cells.dtype.kind == "f":
            return cells
        return self._read_durations(cells, frame)

    def _read_codes(self, words: TextColumn) -> Array:
        """Each row's category as a code, or NaN if it is unknown."""
        spellings = words.spellings
        if self.rounds_codes:
            spellings = [rounded_code(text) for text in spellings]
        codes = self._vocabulary.match(spellings)
        return words.by_row(np.where(codes < 0, np.nan, codes))

    def _read_durations(self, cells: Array, frame: Frame) -> Array:
        """Durations in the column's unit of time, or else in seconds. Dates are refused."""
        if holds_times(cells) and not np.isnan(cells).all():
            raise frame.error(f"{self.name!r} held numbers in training; give it as it was")
        units_per_second = measures.conversion(measures.SECONDS, self.unit) or 1
        return dates.seconds_of(cells) * units_per_second

    def read_in_order(self, frame: Frame, overrides: SpellingOverrides) -> Array:
        """The values of `read`, on a clock that is never put back for winter."""
        if self.zone is None:
            return self.read(frame, overrides)
        return replace(self, zone=zones.without_summer_time(self.zone)).read(frame, overrides)


def _read_flags(cells: Cells) -> Array:
    """On which side of its number each row's true value lies. A gap stays one."""
    if not isinstance(cells, TextColumn):
        return np.where(np.isnan(cells), np.nan, 0.0)
    words = cells.without(NO_MEASURE)
    return words.by_row([measures.side_of_bound(text) for text in words.spellings])


def read_numbers(
    column: Column,
    frame: Frame,
    words: TextColumn,
    parsed: list[ParsedNumber | None],
    overrides: SpellingOverrides,
) -> Array:
    """Each row's number, from its parsed spelling. A cell whose value is a guess is refused."""
    numbers = _in_columns_unit(parsed, column, frame, words)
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


def _in_columns_unit(
    parsed: list[ParsedNumber | None], column: Column, frame: Frame, words: TextColumn
) -> list[ParsedNumber]:
    """The number of each spelling, in the column's unit. Anything else is refused."""
    numbers = []
    strays = []
    for place, number in enumerate(parsed):
        if number is not None and number.unit not in ("", column.unit):
            number = _converted(number, column.unit)
        if number is None:
            strays.append(place)
        else:
            numbers.append(number)
    if not strays:
        return numbers

    detail = ""
    if parsed[strays[0]] is not None:
        unit = f"in {column.unit!r}" if column.unit else "without a unit"
        detail = f", where its numbers are {unit}"
    raise _stray_error(column, frame, words, strays, detail)


def _converted(number: ParsedNumber, unit: str) -> ParsedNumber | None:
    """A number in another unit than its own, or None if it does not convert."""
    # A spreadsheet may put a currency sign on numbers that had none in training.
    if not unit and number.unit in CURRENCIES:
        return number
    factor = measures.conversion(number.unit, unit)
    return None if factor is None else number.times(factor)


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


class Times(NamedTuple):
    """A column's times as they are written."""

    clocks: Array  # each row's seconds since 1970, on its own clock
    zoning: zones.Zoning
    order: Order | None  # by which they were read

    def days_in(self, zone: str | None) -> Array:
        """Each row's days since 1970 on a zone's clock, or without a zone on the row's own."""
        clocks = self.clocks
        if zone is not None:
            clocks = zones.on_clock_of(zone, clocks, self.zoning.offsets)
        return clocks / dates.SECONDS_PER_DAY


def read_times(column: Column, frame: Frame, overrides: SpellingOverrides) -> Times:
    """The times of a column of dates. A cell whose date would be a guess is refused."""
    cells = frame.columns[column.name]
    order = overrides.dates or column.order
    if not isinstance(cells, TextColumn):
        return Times(*_stored_times(column.name, cells, frame), order)

    words = cells.without(NO_MEASURE)
    parsed = dates.parse_dates(words.spellings)
    if not parsed.is_date.all():
        raise _stray_error(column, frame, words, np.flatnonzero(~parsed.is_date).tolist())
    order = order or parsed.proven_order
    _require_order(order, parsed, column, frame, words)
    zoning = zones.Zoning(words.by_row(parsed.offsets))
    return Times(words.by_row(parsed.under(order)), zoning, order)


def _stored_times(name: str, cells: Array, frame: Frame) -> tuple[Array, zones.Zoning]:
    """The clocks and the zoning of times that are stored as such, or as numbers."""
    no_zone = zones.Zoning(np.full(len(cells), np.nan))
    if cells.dtype.kind != "f":
        return dates.seconds_of(cells), frame.zonings.get(name, no_zone)
    counted = dates.counted_seconds(cells)
    if counted is None:
        raise frame.error(f"{name!r} held dates in training, and has numbers; write them as dates")
    seconds, offset = counted
    return seconds, zones.Zoning(np.full(len(cells), offset))


def _require_order(
    order: Order | None, parsed: dates.ParsedDates, column: Column, frame: Frame, words: TextColumn
) -> None:
    """Refuse a date that does not fit the order, or that needs one where there is none."""
    if order is None:
        is_wrong = parsed.day_first != parsed.month_first
        problem = "with the day or the month first"
    else:
        is_wrong = np.isnan(parsed.under(order))
        problem = f"where dates are {order}"
    if not is_wrong.any():
        return
    choices = []
    for other in get_args(Order):
        if not np.isnan(parsed.under(other)).any():
            choices.append(Choice("dates", other))
    remedy = advise(*choices, otherwise="write the year first")
    raise _cell_error(column, frame, words, int(is_wrong.argmax()), f", {problem}; {remedy}")


def _stray_error(
    column: Column, frame: Frame, words: TextColumn, places: list[int], detail: str = ""
) -> InputError:
    """An error for the spellings at these places, which are not of their column's kind."""
    choices = []
    texts = [words.spellings[place] for place in places]
    if len(texts) <= MOST_MARKERS and max(map(len, texts)) <= LONGEST_MARKER:
        choices.append(Choice("missing", texts, "if that is a gap"))
    choices.append(Choice("nominal", [column.name], "to read the column as categories"))
    choices.append(Choice("drop", [column.name]))
    remedy = advise(*choices, otherwise="mend it")
    return _cell_error(column, frame, words, places[0], f"{detail}; {remedy}")


def _cell_error(
    column: Column, frame: Frame, words: TextColumn, place: int, problem: str
) -> InputError:
    """An error that quotes the spelling at `place`, and goes on with `problem`."""
    kind = "date" if column.kind == "date" else "number"
    return frame.error(
        f"the {kind} column {frame.describe_cell(column.name, words, place)}{problem}"
    )
