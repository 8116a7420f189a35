"""Numbers with more to them: a bound such as <0.5, a unit that converts, or a duration."""

import functools
import re

from mcs_cli.data.numbers import ParsedNumber, parse_number

SECONDS = "seconds"  # the unit of a column of durations

_BOUND = re.compile(
    r"(?P<below>^(?:[<≤]=?|less than|under|below|up to) ?|(?<=\d) (?:or less|or fewer|and under))"
    r"|^(?:[>≥]=?|more than|over|above) ?|(?<=\d) ?(?:\+(?!\d)|plus|(?:or )?more|and over)",
    re.IGNORECASE,
)
# As pandas, Python and spreadsheets write it: 1 days 02:03:04, or 26:03:04.
_DURATION = re.compile(r"(?P<days>-?\d+ days?,? \+?)?(?P<hours>-?\d+):[0-5]\d:[0-5]\d(\.\d+)?")

_DAY = 86_400
_YEAR = 365.25 * _DAY
# For time, mass and length: each unit's size, by its name in the singular.
_UNIT_SIZES: tuple[dict[str, float], ...] = (
    {
        "ms": 0.001, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60,
        "h": 3600, "hr": 3600, "hour": 3600, "day": _DAY, "wk": 7 * _DAY, "week": 7 * _DAY,
        "mo": _YEAR / 12, "month": _YEAR / 12, "yr": _YEAR, "year": _YEAR,
    },
    {"mg": 0.001, "g": 1, "kg": 1000, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1000},
)  # fmt: skip


def parse_measure(text: str) -> ParsedNumber | None:
    """Parse a cell as a number, or as a bound, which is worth its number.

    >>> parse_measure("10+ years"), parse_measure("5more").point
    (ParsedNumber(point=10.0, comma=10.0, unit='years'), 5.0)
    """
    number = parse_number(text)
    if number is not None and not number.unit[-1:].isalpha():  # letters may be "plus" or "more"
        return number
    bare, bounds = _BOUND.subn("", text, count=1)
    return parse_number(bare) if bounds else number


def parse_all(texts: list[str], unit: str = "") -> list[ParsedNumber | None]:
    """Parse a column's cells. Under a unit of time, they may be written as on a clock."""
    parse = parse_duration if conversion(SECONDS, unit) else parse_measure
    return [parse(text) for text in texts]


def side_of_bound(text: str) -> int:
    """Where the true value lies: -1 below the cell's number, 1 above it, and 0 at it."""
    bound = _BOUND.search(text)
    if bound is None:
        return 0
    return -1 if bound["below"] else 1


def has_bound(texts: list[str]) -> bool:
    """Whether any of these numbers is a bound."""
    return any(map(_BOUND.search, texts))


def is_duration(text: str) -> bool:
    """Whether a cell is a length of time that could not be a time of day."""
    parts = _DURATION.fullmatch(text)
    return parts is not None and bool(parts["days"] or not 0 <= int(parts["hours"]) < 24)


def parse_duration(text: str) -> ParsedNumber | None:
    """Parse a cell of a column of durations. One such as 2:03:04 is a number of seconds."""
    if not _DURATION.fullmatch(text):
        return parse_measure(text)
    import pandas as pd

    try:
        seconds = pd.Timedelta(text).total_seconds()
    except (ValueError, OverflowError):
        return None
    return ParsedNumber(seconds, seconds, SECONDS)


@functools.lru_cache(maxsize=256)
def conversion(unit: str, wanted: str) -> float | None:
    """How many of the wanted unit make one of this unit, or None if they measure different things.

    >>> conversion("years", "month"), conversion("kg", "years")
    (12.0, None)
    """
    unit = _singular(unit)
    wanted = _singular(wanted)
    if unit == wanted:
        return 1.0
    for sizes in _UNIT_SIZES:
        if unit in sizes and wanted in sizes:
            return sizes[unit] / sizes[wanted]
    return None


def _singular(unit: str) -> str:
    """A unit's word in lower case and without its s. In a symbol, every letter and case counts."""
    if len(unit) <= 2:
        return unit
    return unit.lower().removesuffix("s")
