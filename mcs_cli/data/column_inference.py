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
from mcs_cli.data.kinds import Column, SpellingOverrides, read_numbers, read_times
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
    if isinstance(cells, TextColumn):
        return _infer_from_text(name, frame, cells.without(NO_MEASURE), overrides)
    mark = overrides.decimal or frame.decimal
    if holds_times(cells) or _are_serial_dates(name, cells):
        return _with_times(Column(name, "date", decimal=mark), frame, overrides)
    unit = measures.SECONDS if cells.dtype.kind == "m" else ""
    column = Column(name, "number", decimal=mark, unit=unit)
    return _with_usual_range(column, column.read(frame, overrides))


def _infer_from_text(
    name: str, frame: Frame, words: TextColumn, overrides: SpellingOverrides
) -> tuple[Column, Array]:
    """`infer_column` for a column of text, whose `words` are without the gaps."""
    first_spellings = words.spellings[:GLANCE]
    if _are_durations(words):
        column = Column(name, "number", unit=measures.SECONDS)
        return _with_usual_range(column, column.read(frame, overrides))
    if not first_spellings or any(measures.parse_all(first_spellings)):
        parsed = measures.parse_all(words.spellings)
        numeric = _as_numbers(name, frame, words, parsed, overrides)
        if numeric is not None:
            values = read_numbers(numeric, frame, words, parsed, overrides)
            return _with_usual_range(numeric, values)
    if dates.parse_dates(first_spellings).is_date.mean() >= DATE_SHARE:
        return _with_times(Column(name, "date"), frame, overrides)
    return as_categories(name, frame)


def _with_times(column: Column, frame: Frame, overrides: SpellingOverrides) -> tuple[Column, Array]:
    """A column of dates with its order, its zone and its parts settled, and its values."""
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
    if column.kind == "text":
        return "prose or names"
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


def _with_usual_range(column: Column, values: Array) -> tuple[Column, Array]:
    """A column of numbers with its range once the extremes are set aside, and its values."""
    stride = len(values) // RANGE_SAMPLE_ROWS + 1
    sample = np.sort(values[::stride])
    sample = sample[np.isfinite(sample)]
    if not len(sample):
        return column, values
    unusual = len(sample) // ROWS_PER_UNUSUAL
    return replace(column, usual=[float(sample[unusual]), float(sample[-1 - unusual])]), values


def _are_serial_dates(name: str, numbers: Array) -> bool:
    """Whether a column that is named like a date has lost its format in a spreadsheet."""
    if numbers.dtype.kind != "f" or not _DATE_NAME.search(name):
        return False
    return dates.SPREADSHEET_DAYS.fits(numbers) and not np.isnan(numbers).all()


def _are_durations(words: TextColumn) -> bool:
    """Whether the text is lengths of time, of which a clock could not show them all."""
    first_spellings = words.spellings[:GLANCE]
    if not any(":" in text for text in first_spellings):
        return False
    if not any(map(measures.is_duration, words.spellings)):
        return False
    return all(measures.parse_all(first_spellings, measures.SECONDS))


def _as_numbers(
    name: str,
    frame: Frame,
    words: TextColumn,
    parsed: list[ParsedNumber | None],
    overrides: SpellingOverrides,
) -> Column | None:
    """A column of numbers with its decimal mark and unit, or None if the text is not numbers."""
    has_bounds = measures.has_bound(words.spellings)
    if has_bounds and len(words.spellings) <= FEW_SPELLINGS:
        return None  # levels, of which the last is open: 2, 3, 4 and 5more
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
