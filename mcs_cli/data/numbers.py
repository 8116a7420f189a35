"""Numbers as people write them: with either decimal mark, grouped digits, or a unit."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

CURRENCIES = "$€£¥₹₩₽"

_NUMBER = re.compile(
    r"(?P<bracket>\()?"  # accountants write (5) for -5
    r"(?P<sign>[-+])? ?"
    rf"(?P<before>(?:R|US)?[{CURRENCIES}]|(?:USD|EUR|GBP|CHF) )? ?"
    r"(?P<inner_sign>[-+])?"  # as in $-5
    r"(?P<digits>\d(?:[\d.,]|[ '’]\d{3})*|[.,]\d+)"
    r"(?P<exponent>[eE][-+]?\d+)?"
    # A trailing minus, or a unit such as %, €, kg, °C, km/h or m2.
    rf"(?P<after>-| ?[%‰{CURRENCIES}]| ?°?[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23]?| ?°)?"
    r"(?(bracket)\))"
)
# Most cells are as plain as this. Three decimals are left out, since 1.234 may be a thousand.
_PLAIN = re.compile(r"-?\d+(?P<fraction>\.(?:\d\d?|\d{4,}))?", re.ASCII)
_INFINITE = re.compile(r"[-+]?(inf(inity)?|∞)", re.IGNORECASE)


class _Notation:
    """A way to write digits: a decimal mark, and the signs that may then group thousands."""

    def __init__(self, mark: str, grouping: str) -> None:
        # Groups of two digits are for India's 12,34,567.
        grouped = rf"[1-9]\d{{0,2}}([{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}"
        self._pattern = re.compile(rf"(\d*|{grouped})([{mark}]\d*)?")
        self._to_python = str.maketrans(mark, ".", grouping)

    def value(self, digits: str, exponent: str, sign: int) -> float | None:
        """What the digits are worth in this notation, or None if they do not follow it."""
        if not self._pattern.fullmatch(digits):
            return None
        return sign * float(digits.translate(self._to_python) + exponent)


_DECIMAL_POINT = _Notation(".", grouping=", '’")
_DECIMAL_COMMA = _Notation(",", grouping=". '’")


class ParsedNumber(NamedTuple):
    """What a cell is worth under each decimal mark; None where it is no number under that mark."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that the cell proves, by being a number under that mark alone."""
        if self.comma is None:
            return "."
        if self.point is None:
            return ","
        return None

    @property
    def ambiguous(self) -> bool:
        """Whether the cell is a different number under each mark, as 1,234 is."""
        return self.mark is None and self.point != self.comma

    def under(self, mark: str | None) -> float | None:
        """The value under a decimal mark, which by default is the point."""
        return self.comma if mark == "," else self.point

    def times(self, factor: float) -> "ParsedNumber":
        """The number with its value under each mark multiplied."""
        point = None if self.point is None else self.point * factor
        comma = None if self.comma is None else self.comma * factor
        return ParsedNumber(point, comma)


@functools.lru_cache(maxsize=2**14)  # each guess at a file's layout looks at the same first cells
def parse_number(text: str) -> ParsedNumber | None:
    """Parse a cell as a number. Returns None if the cell is not one.

    >>> parse_number("$1,234"), parse_number("2,5 kg").mark
    (ParsedNumber(point=1234.0, comma=1.234, unit='$'), ',')
    """
    plain = _PLAIN.fullmatch(text)
    if plain:
        value = float(text)
        if plain["fraction"]:
            return ParsedNumber(value, None)
        return ParsedNumber(value, value)

    if not text.isascii():  # full-width digits, spaces that do not break, and typeset minus signs
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    parts = _NUMBER.fullmatch(text)
    if parts is None:
        if _INFINITE.fullmatch(text):
            return ParsedNumber(float("inf"), float("inf"))
        return None

    bracket, outer_sign, before, inner_sign, digits, exponent, after = parts.groups("")
    is_negative = bracket or "-" in (outer_sign, inner_sign, after)
    sign = -1 if is_negative else 1
    point = _DECIMAL_POINT.value(digits, exponent, sign)
    comma = _DECIMAL_COMMA.value(digits, exponent, sign)
    if point is None and comma is None:
        return None
    return ParsedNumber(point, comma, unit=(before + after).strip(" -"))


def is_plain_number(text: str) -> bool:
    """Whether a text is a number without a unit, or a percentage."""
    number = parse_number(text)
    return number is not None and number.unit in ("", "%")


def is_number_or_boolean(text: str) -> bool:
    """Whether a text is a label beside which NA can only be a gap."""
    return is_plain_number(text) or text.lower() in ("true", "false")


def proven_mark(numbers: Iterable[ParsedNumber | None]) -> str | None:
    """The decimal mark that more of the numbers prove, or None if none proves either."""
    marks = [number.mark for number in numbers if number]
    if not any(marks):
        return None
    return "," if marks.count(",") > marks.count(".") else "."
