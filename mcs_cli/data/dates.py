"""Dates as people write them, and the inputs that members are given for a date."""

import datetime
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array

Order = Literal["day-first", "month-first"]
PARTS = ("weekday", "month", "hour")  # inputs beside the time itself, which is in days since 1970

SECONDS_PER_DAY = 86_400
_EPOCH = datetime.datetime(1970, 1, 1)
_EPOCH_WEEKDAY = 3  # a Thursday, with Monday as 0
_LAST_YEAR_OF_2000S = 68  # of two-digit years, as in POSIX: 68 is 2068, and 69 is 1969

# pandas could parse these forms, but `mcs predict` starts sooner without importing it.
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = rf"(?P<month_name>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:[a-z]+,? )?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<am_pm>[ap]m)?"
    r"(?: ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?))?"  # a time zone
)
# `first` and `middle` are the day and the month, in an order that the form leaves open.
_DAYS = (
    # 2024-03-31
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    # 31.3.2024
    r"(?P<first>\d\d?)[-/.] ?(?P<middle>\d\d?)[-/.] ?(?P<year>\d{4})",
    # 3/31/24 or 31.03.24, but not 1.2.10, which may be a version
    r"(?P<first>\d\d?(?=/)|\d\d)[-/.](?P<middle>\d\d?(?=/)|\d\d)[-/.](?P<year>\d\d)",
    # Sun, 31 Mar 2024
    rf"{_WEEKDAY}(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?{_MONTH_NAME}[- ,]*(?P<year>\d{{4}}|\d\d)",
    # March 31st, 2024
    rf"{_WEEKDAY}{_MONTH_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    # 2024-03
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
)
_FORMS = [re.compile(rf"{day}(?:(?:t|,? +){_CLOCK})?") for day in _DAYS] + [re.compile(_CLOCK)]


class ParsedDate(NamedTuple):
    """Days since 1970 under each order; None where the cell is no date under that order."""

    day_first: float | None
    month_first: float | None

    @property
    def order(self) -> Order | None:
        """The order that the cell proves, by being a date under that order alone."""
        if self.month_first is None:
            return "day-first"
        if self.day_first is None:
            return "month-first"
        return None

    def under(self, order: Order | None) -> float | None:
        """The days since 1970 under an order, which by default is month-first."""
        return self.day_first if order == "day-first" else self.month_first


def parse_date(text: str) -> ParsedDate | None:
    """Parse a cell as a date, a time of day or both. Returns None if the cell is neither.

    A time zone is passed over, so the hour is the local one.
    """
    fields = _date_fields(text.lower())
    if fields is None:
        return None

    if "first" in fields:
        first = int(fields["first"])
        middle = int(fields["middle"])
        day_first = _days_since_1970(fields, month=middle, day=first)
        month_first = _days_since_1970(fields, month=first, day=middle)
    else:
        if "month_name" in fields:
            month = _MONTHS.index(fields["month_name"]) + 1
        else:
            month = int(fields.get("month", 1))
        day_first = month_first = _days_since_1970(fields, month, day=int(fields.get("day", 1)))

    if day_first is None and month_first is None:
        return None
    return ParsedDate(day_first, month_first)


def proven_order(dates: Iterable[ParsedDate | None]) -> Order | None:
    """The order of day and month that the first telling date proves, if any date does."""
    for date in dates:
        if date and date.order:
            return date.order
    return None


def _date_fields(text: str) -> dict[str, str] | None:
    """The filled fields of the first form that fits the text."""
    for form in _FORMS:
        match = form.fullmatch(text)
        if match:
            return {name: value for name, value in match.groupdict().items() if value}
    return None


def _days_since_1970(fields: dict[str, str], month: int, day: int) -> float | None:
    """The time on this day of the fields' year, or None if the calendar has no such time."""
    year = int(fields.get("year", _EPOCH.year))
    if year <= _LAST_YEAR_OF_2000S:
        year += 2000
    elif year < 100:
        year += 1900

    hour = int(fields.get("hour", 0))
    if "am_pm" in fields:
        hour %= 12
        if fields["am_pm"] == "pm":
            hour += 12
    minute = int(fields.get("minute", 0))
    second = int(fields.get("second", 0))

    try:
        moment = datetime.datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return (moment - _EPOCH).total_seconds() / SECONDS_PER_DAY


def days_of(times: Array) -> Array:
    """Times in datetime64[s] as days since 1970. NaT becomes NaN."""
    return np.where(np.isnan(times), np.nan, times.astype(np.int64) / SECONDS_PER_DAY)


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
