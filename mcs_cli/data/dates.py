"""Dates as people write them, and the inputs that members are given for one."""

import datetime
import re
from typing import Literal, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array

Order = Literal["day-first", "month-first"]
PARTS = ("weekday", "month", "hour")  # beside the time itself, in days since 1970
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r"(?: ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?))?"
)
_DAYS = (
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    r"(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?(?P<year>\d{4})",
    r"(?P<a>\d\d?(?=/)|\d\d)[-/.](?P<b>\d\d?(?=/)|\d\d)[-/.](?P<year>\d\d)",
    rf"(?:[a-z]+,? )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?{_NAME}[- ,]*(?P<year>\d{{4}}|\d\d)",
    rf"(?:[a-z]+,? )?{_NAME} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
)
_FORMS = [re.compile(rf"{day}(?:(?:t|,? +){_CLOCK})?") for day in _DAYS] + [re.compile(_CLOCK)]
_EPOCH = datetime.datetime(1970, 1, 1)


class Dated(NamedTuple):
    """Days since 1970 under each order; None where the cell is no date under that one."""

    day_first: float | None
    month_first: float | None

    @property
    def order(self) -> Order | None:
        """The order that it proves."""
        if self.month_first is None:
            return "day-first"
        return "month-first" if self.day_first is None else None

    def under(self, order: Order | None) -> float | None:
        return self.day_first if order == "day-first" else self.month_first


def dated(text: str) -> Dated | None:
    """None for what is no date. A time zone is passed over, so the hour is the local one."""
    lowered = text.lower()
    found = next(filter(None, (form.fullmatch(lowered) for form in _FORMS)), None)
    if found is None:
        return None
    parts = {key: value for key, value in found.groupdict().items() if value}
    if "a" in parts:
        both = Dated(_days(parts, parts["b"], parts["a"]), _days(parts, parts["a"], parts["b"]))
    else:
        month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else parts.get("month", 1)
        both = Dated(*[_days(parts, month, parts.get("day", 1))] * 2)
    return None if both == (None, None) else both


def _days(parts: dict[str, str], month: str | int, day: str | int) -> float | None:
    year = int(parts.get("year", 1970))
    hour, minute, second = (int(parts.get(key, 0)) for key in ("hour", "minute", "second"))
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    year += 0 if year > 99 else 1900 if year > 68 else 2000
    try:
        moment = datetime.datetime(year, int(month), int(day), hour, minute, second)
    except ValueError:
        return None
    return (moment - _EPOCH).total_seconds() / 86_400


def days_of(times: Array) -> Array:
    return np.where(np.isnan(times), np.nan, times.astype(np.int64) / 86_400)


def times_of(days: Array) -> Array:
    return np.rint(days * 86_400).astype("datetime64[s]")


def calendar(days: Array) -> list[Array]:
    """The `PARTS` of each time."""
    month = times_of(days).astype("datetime64[M]").astype(np.int64) % 12 + 1
    hour = np.rint(days % 1 * 86_400) / 3600
    return [(np.floor(days) + 3) % 7, np.where(np.isnan(days), np.nan, month), hour]
