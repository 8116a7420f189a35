"""Inferring from a training column's cells whether it holds numbers, dates or categories.

A column that is nearly all numbers or dates is taken as such. Reading it then refuses the stray
word, where the alternative would be to turn every value into a category in silence.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data import dates, measures, zones
from mcs_cli.data.frame import (
    LARGEST_EXACT_INTEGER,
    Cells,
    Frame,
    TextColumn,
    as_text_column,
    holds_times,
)
from mcs_cli.data.kinds import Column, SpellingOverrides, read_times
from mcs_cli.data.numbers import CURRENCIES, ParsedNumber, proven_mark
from mcs_cli.data.spelling import ERROR_CELLS, NO_MEASURE

GLANCE = 200  # a column's first values, which show whether the rest is worth examining
FEW_SPELLINGS = 10  # a column with no more may be categories, though some look like numbers
STRAY_SHARE = 0.02  # up to this many words for each number are slips, and not categories
DATE_SHARE = 0.8  # of the first spellings, for a column to be one of dates
RANGE_SAMPLE_ROWS = 2000  # enough to find the range of the usual values
ROWS_PER_UNUSUAL = 50  # one value in this many, at each end, lies outside that range

_DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|datum|datetime|timestamp)(?![a-z]))|[a-z]Date|日期")


def infer_column(name: str, frame: Frame, overrides: SpellingOverrides) -> tuple[Column, Array]:
    """A training column's kind and spelling, and its values as `Column.read` gives them."""
    cells = frame.columns[name]
    mark = overrides.decimal or frame.decimal
    if isinstance(cells, TextColumn):
        words = cells.without(NO_MEASURE)
        column = (
            _as_durations(name, words)
            or _as_numbers(name, frame, words, overrides)
            or _as_dates(name, words)
        )
        if column is None:
            return as_categories(name, frame)
    elif holds_times(cells) or _are_serial_dates(name, cells):
        column = Column(name, "date", decimal=mark)
    elif cells.dtype.kind == "m":
        column = Column(name, "number", decimal=mark, unit=measures.SECONDS)
    else:
        column = Column(name, "number", decimal=mark)

    if column.kind == "number":
        values = column.read(frame, overrides)
        return replace(column, usual=_usual_range(values)), values

    times = read_times(column, frame, overrides)
    zone = zones.settle_zone(times.clocks, times.zoning)
    days = times.days_in(zone)
    has_hours = (days % 1 > 0).any()
    parts = len(dates.PARTS) if has_hours else dates.PARTS.index("hour")
    return replace(column, order=times.order, zone=zone, parts=parts), days


def as_categories(name: str, frame: Frame) -> tuple[Column, Array]:
    """A column taken as categories, whatever it holds, and each row's code or NaN."""
    words = as_text_column(frame.columns[name]).without(ERROR_CELLS).merged()
    codes = words.by_row(np.arange(len(words.spellings)))
    return Column(name, "category", words.spellings), codes


def reason_for_kind(column: Column) -> str:
    """What an inferred column's cells were seen to be, in a few words."""
    if column.kind == "category":
        return "words or codes"
    signs = [f"{column.kind}s"]
    if column.kind == "number" and column.decimal == ",":
        signs.append("decimal comma")
    if column.has_bounds:
        signs.append("bounds flagged")
    if column.order:
        signs.append(column.order)
    if column.zone:
        signs.append(f"zone {column.zone}")
    return ", ".join(signs)


def kind_at_a_glance(cells: Cells) -> str:
    """The kind of most of a column's first values, for a column that is not read."""
    if not isinstance(cells, TextColumn):
        return "date" if holds_times(cells) else "number"
    texts = [text for text in cells.spellings[:GLANCE] if text not in NO_MEASURE]
    if sum(map(dates.looks_like_date, texts)) > len(texts) / 2:
        return "date"
    numbers = [text for text in texts if measures.parse_measure(text)]
    return "number" if len(numbers) > len(texts) / 2 else "category"


def _usual_range(values: Array) -> list[float] | None:
    """The lowest and the highest value once the extremes are set aside; None if all are missing."""
    stride = len(values) // RANGE_SAMPLE_ROWS + 1
    sample = np.sort(values[::stride])
    sample = sample[np.isfinite(sample)]
    if not len(sample):
        return None
    unusual = len(sample) // ROWS_PER_UNUSUAL
    return [float(sample[unusual]), float(sample[-1 - unusual])]


def _are_serial_dates(name: str, numbers: Array) -> bool:
    """Whether a column that is named like a date has lost its format in a spreadsheet."""
    if numbers.dtype.kind != "f" or not _DATE_NAME.search(name):
        return False
    return dates.SPREADSHEET_DAYS.fits(numbers) and not np.isnan(numbers).all()


def _as_durations(name: str, words: TextColumn) -> Column | None:
    """A column of seconds, if the text is lengths of time that a clock could not all show."""
    if not any(":" in text for text in words.spellings[:GLANCE]):
        return None
    if not any(map(measures.is_duration, words.spellings)):
        return None
    if not all(map(measures.parse_duration, words.spellings[:GLANCE])):
        return None
    return Column(name, "number", unit=measures.SECONDS)


def _as_numbers(
    name: str, frame: Frame, words: TextColumn, overrides: SpellingOverrides
) -> Column | None:
    """A column of numbers with its decimal mark and unit, or None if the text is not numbers."""
    if words.spellings and not any(map(measures.parse_measure, words.spellings[:GLANCE])):
        return None
    has_bounds = measures.has_bound(words.spellings)
    if has_bounds and len(words.spellings) <= FEW_SPELLINGS:
        return None  # levels, of which the last is open: 2, 3, 4 and 5more
    parsed = [measures.parse_measure(text) for text in words.spellings]
    units_are_codes = _units_are_code_letters(words.spellings, parsed)

    numbers = []
    strays = []
    rows_in_unit: Counter[str] = Counter()
    stray_rows = 0
    for text, number, rows in zip(words.spellings, parsed, words.counts().tolist(), strict=True):
        if number is None or (units_are_codes and number.unit):
            strays.append(text)
            stray_rows += rows
        else:
            numbers.append(number)
            rows_in_unit[number.unit] += rows
    number_rows = rows_in_unit.total()
    if strays and not _are_slips(strays, stray_rows, numbers, number_rows):
        return None
    if _are_long_codes(words, numbers):
        return None

    rows_without_unit = rows_in_unit.pop("", 0)
    unit = max(rows_in_unit, key=rows_in_unit.__getitem__, default="")
    is_mostly_bare = rows_without_unit > (number_rows + stray_rows) / 2
    if is_mostly_bare and unit not in CURRENCIES:
        unit = ""  # so that a stray 12x is refused
    mark = overrides.decimal or proven_mark(numbers) or frame.decimal
    return Column(name, "number", decimal=mark, unit=unit, has_bounds=has_bounds)


def _units_are_code_letters(spellings: list[str], parsed: list[ParsedNumber | None]) -> bool:
    """Whether what parses as several units is the letters of codes, such as 12A and 7B.

    Many measures in mixed units are numbers. Those that do not convert are refused later.
    """
    units = {number.unit for number in parsed if number and number.unit}
    if len(units) <= 1:
        return False
    if len(spellings) <= FEW_SPELLINGS:
        return True
    some_unit = min(units)
    if all(measures.conversion(unit, some_unit) for unit in units):
        return False
    for text, number in zip(spellings, parsed, strict=True):
        if number and number.unit and text[-1].isalpha() and " " not in text:
            return True
    return False


def _are_slips(
    strays: list[str], stray_rows: int, numbers: list[ParsedNumber], number_rows: int
) -> bool:
    """Whether the spellings that are no numbers are faults in a column of numbers.

    Otherwise they are categories, and so are the numbers beside them.
    """
    are_minority = stray_rows < number_rows
    if are_minority and stray_rows <= max(1, STRAY_SHARE * number_rows):
        return True
    if len(numbers) <= FEW_SPELLINGS:
        return False
    # Whole numbers beside the likes of A17 and C are codes too.
    are_whole = all(number.point == number.comma for number in numbers)
    like_codes = [text for text in strays if re.search(r"\d|^[A-Z]$", text)]
    are_codes = are_whole and len(like_codes) > 1
    return are_minority and not are_codes


def _are_long_codes(words: TextColumn, numbers: list[ParsedNumber]) -> bool:
    """Whether whole numbers have so many digits that floats would not tell them all apart."""
    if not all(text.isdecimal() for text in words.spellings[:GLANCE]):
        return False
    values = np.array([number.point for number in numbers], float)
    long_values = values[values >= LARGEST_EXACT_INTEGER]
    return len(np.unique(long_values)) < len(long_values)


def _as_dates(name: str, words: TextColumn) -> Column | None:
    """A column of dates, or None if the text is not dates."""
    parsed = dates.parse_dates(words.spellings[:GLANCE])
    if parsed.is_date.mean() < DATE_SHARE:
        return None
    return Column(name, "date")
