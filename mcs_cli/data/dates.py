"""Dates as people write them, and the inputs that members are given for a date.

A cell is cut into its day, its clock and its zone, and pandas reads the parts. A million times have
few distinct parts, and whole cells would meet pandas' guesses: it swaps a day and a month that do
not fit, takes a missing day and the century from today, and reverses the sign of GMT+5:30.
"""

import contextlib
import datetime
import functools
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data import zones

Order = Literal["day-first", "month-first"]
PARTS = ("weekday", "month", "hour")  # inputs beside the time itself, which is in days since 1970

SECONDS_PER_DAY = 86_400
_HALF_DAY = SECONDS_PER_DAY / 2
_EPOCH = datetime.datetime(1970, 1, 1)
_EPOCH_WEEKDAY = 3  # a Thursday, with Monday as 0
_LAST_YEAR_OF_2000S = 68  # of two-digit years, as in POSIX: 68 is 2068, and 69 is 1969

# The outline of a date. Words that lack it are turned away without importing pandas.
_DATE = re.compile(
    r"""
    (?: (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s )?
    (?P<day>
        \d{1,4} [-/.年]\s? \d\d? [-/.月]\s? \d{1,4}日? | (?:19|20)\d\d-\d\d
        | (?:\d{1,4}(?:st|nd|rd|th)?[-/.\s]*)?
          (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}
          [-/.,\s]* \d{1,4}(?:st|nd|rd|th)? (?:[-/,\s]+\d{2,4})?
    )?
    (?:
        (?(day) (?: t | ,?\s+ | \sat\s | :(?=\d\d:\d\d:\d\d) ) )
        (?P<clock>\d\d?:\d\d(?::\d\d)?) (?:[.,]\d+)? \s?(?P<half>[ap]m)?
        \s?(?P<zone> (?:utc|gmt)?[-+]\d\d?(?::?\d\d)? | z | utc | [a-z]{2,4}t )?
        (?(day) (?P<late_year>\s\d{4})? )
    )?
    """,
    re.VERBOSE,
)
# A year of two digits needs slashes or leading zeros beside it, since 1.2.10 may be a version.
_SHORT_YEAR = re.compile(r"(\d\d?/\d\d?/|\d\d\D\d\d\D|(?=.*[a-z]).*\d.*\D)(\d\d)")
_OPEN_ORDER = re.compile(r"(\d\d?)\W+(\d\d?)\W+(\d{4})")


class _Count(NamedTuple):
    """A way to write a time as a number, which is known by the range of its usual values."""

    lowest: float
    highest: float
    seconds_per_unit: float
    value_in_1970: float = 0
    offset: float = 0  # from UTC; NaN if it counts on the local clock

    def fits(self, numbers: Array) -> bool:
        """Whether all the numbers but the gaps lie in its range."""
        return not ((numbers < self.lowest) | (numbers > self.highest)).any()


SPREADSHEET_DAYS = _Count(25_569, 60_000, SECONDS_PER_DAY, 25_569, math.nan)  # 1970 to 2064
_COUNTS = (
    SPREADSHEET_DAYS,
    _Count(3e8, 3e9, 1),  # Unix time, from 1979 to 2065
    _Count(3e11, 3e12, 0.001),  # and in milliseconds, as JavaScript and pandas' JSON have it
)


class ParsedDates(NamedTuple):
    """Each cell's seconds since 1970 under each order; NaN where it is no date under that order."""

    day_first: Array
    month_first: Array
    offsets: Array  # the seconds by which its clock is ahead of UTC; NaN if it names no known zone

    @property
    def is_date(self) -> Array:
        """Whether each cell is a date under some order."""
        return ~(np.isnan(self.day_first) & np.isnan(self.month_first))

    @property
    def proven_order(self) -> Order | None:
        """The order of the first cell that is a date under one order alone, if there is one."""
        needs_day_first = np.isnan(self.month_first)
        proofs = needs_day_first[needs_day_first != np.isnan(self.day_first)]
        if not len(proofs):
            return None
        return "day-first" if proofs[0] else "month-first"

    def under(self, order: Order | None) -> Array:
        """The seconds since 1970 under an order, which by default is month-first."""
        return self.day_first if order == "day-first" else self.month_first


def looks_like_date(text: str) -> bool:
    """Whether a cell has a date's outline and several numbers. May 2024 could head a column."""
    return bool(_DATE.fullmatch(text.lower()) and re.search(r"\d\D+\d", text))


def parse_dates(texts: Sequence[str]) -> ParsedDates:
    """Parse cells as dates, times of day or both."""
    read_day = functools.cache(_read_day)
    read_clock = functools.cache(_read_clock)
    read_zone = functools.cache(zones.offset_of)
    numbers: list[float] = []
    for text in texts:
        parts = _DATE.fullmatch(text.lower())
        if parts is None:
            numbers += (math.nan, math.nan, math.nan)
            continue
        day, clock, half, zone, late_year = parts.groups("")
        day_first, month_first = read_day(day + late_year, clock != "")
        time_of_day = read_clock(clock, half)
        offset = read_zone(zone) if day else math.nan  # 10:00-11:00 is a range, and has no zone
        numbers += (day_first + time_of_day, month_first + time_of_day, offset)
    return ParsedDates(*np.array(numbers).reshape(-1, 3).T)


def _read_day(day: str, has_clock: bool) -> tuple[float, float]:
    """The seconds from 1970 to a day's start, with the day first and with the month first."""
    if not day and has_clock:
        return 0, 0
    if not re.search(r"\d{4}", day):
        short = _SHORT_YEAR.fullmatch(day)
        if short is None:
            return math.nan, math.nan
        century = "20" if int(short[2]) <= _LAST_YEAR_OF_2000S else "19"
        day = short[1] + century + short[2]

    open_order = _OPEN_ORDER.fullmatch(day)
    if open_order:
        first, middle, year = open_order.groups()
        return _seconds(f"{year}-{middle}-{first}"), _seconds(f"{year}-{first}-{middle}")
    seconds = _seconds(re.sub("[年月]", "-", day).removesuffix("日"))
    return seconds, seconds


def _read_clock(clock: str, half: str) -> float:
    """The seconds since midnight. `half` is am, pm or empty."""
    if not clock:
        return 0
    seconds = _seconds(f"1970-01-01 {clock}")
    if not half:
        return seconds
    if half == "am":
        return seconds % _HALF_DAY
    return seconds % _HALF_DAY + _HALF_DAY


def _seconds(text: str) -> float:
    """The seconds since 1970 of a time that has one reading, or NaN if there is no such time."""
    with contextlib.suppress(ValueError):  # ISO needs no pandas, which takes 0.2 s to import
        return (datetime.datetime.fromisoformat(text) - _EPOCH).total_seconds()
    import pandas as pd

    try:
        return pd.Timestamp(text).timestamp()
    except ValueError:
        return math.nan


def counted_seconds(numbers: Array) -> tuple[Array, float] | None:
    """The seconds since 1970 and the offset of times that are written as numbers, if they are."""
    for count in _COUNTS:
        if count.fits(numbers):
            seconds = (numbers - count.value_in_1970) * count.seconds_per_unit
            return np.rint(seconds), count.offset
    return None


def seconds_of(times: Array) -> Array:
    """Times as seconds since 1970, or durations as seconds. NaT becomes NaN."""
    if times.dtype.kind == "M":
        times = times - np.datetime64(0, "s")
    return times / np.timedelta64(1, "s")


def times_of(days: Array) -> Array:
    """Days since 1970 as times in datetime64[s]. NaN becomes NaT."""
    return np.rint(days * SECONDS_PER_DAY).astype("datetime64[s]")


def calendar_parts(days: Array) -> list[Array]:
    """An array for each of `PARTS`: the weekday from 0, the month from 1, and the hour."""
    weekday = (np.floor(days) + _EPOCH_WEEKDAY) % 7
    months_since_1970 = times_of(days).astype("datetime64[M]").astype(np.int64)
    month = np.where(np.isnan(days), np.nan, months_since_1970 % 12 + 1)
    hour = np.rint(days % 1 * SECONDS_PER_DAY) / 3600
    return [weekday, month, hour]
