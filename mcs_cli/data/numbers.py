"""Numbers as people write them: with either decimal mark, grouped digits, or a unit."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

CURRENCIES = "$€£¥₹₩₽"
_NUMBER = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+])? ?(?P<before>(?:R|US)?[{CURRENCIES}]|(?:USD|EUR|GBP|CHF) )? ?"
    r"(?P<inner>[-+])?(?P<digits>\d(?:[\d.,]|[ '’]\d{3})*|[.,]\d+)(?P<power>[eE][-+]?\d+)?"
    rf"(?P<after>-| ?[%‰{CURRENCIES}]| ?°?[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?[23]?| ?°)?"
    r"(?(bracket)\))"
)
_PLAIN = re.compile(r"-?\d+(\.(?:\d\d?|\d{4,}))?", re.ASCII)  # which most cells are
_INFINITE = re.compile(r"[-+]?(inf(inity)?|∞)", re.IGNORECASE)
_UNDER = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}([{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})([{mark}]\d*)?"
    )
    for mark, group in (".,", ",.")
}
_UNGROUPED = {
    mark: str.maketrans({mark: ".", **dict.fromkeys(f"{group} '’")}) for mark, group in (".,", ",.")
}


class Written(NamedTuple):
    """What a cell is worth under each decimal mark; None where it is no number under that one."""

    point: float | None
    comma: float | None
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that it proves."""
        return "." if self.comma is None else "," if self.point is None else None

    @property
    def ambiguous(self) -> bool:
        return self.mark is None and self.point != self.comma

    def under(self, mark: str | None) -> float | None:
        return self.comma if mark == "," else self.point


def written(text: str) -> Written | None:
    """None for a word.

    >>> written("$1,234"), written("2,5 kg").mark
    (Written(point=1234.0, comma=1.234, unit='$'), ',')
    """
    if plain := _PLAIN.fullmatch(text):
        return Written(value := float(text), None if plain[1] else value)
    if not text.isascii():  # full-width digits, and spaces that do not break
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    found = _NUMBER.fullmatch(text)
    if found is None:
        return Written(float("inf"), float("inf")) if _INFINITE.fullmatch(text) else None
    bracket, sign, before, inner, digits, power, after = found.groups("")
    factor = -1 if bracket or "-" in (sign, inner, after) else 1
    point, comma = (
        factor * float(digits.translate(_UNGROUPED[mark]) + power)
        if _UNDER[mark].fullmatch(digits)
        else None
        for mark in ".,"
    )
    if point is None and comma is None:
        return None
    return Written(point, comma, (before + after).strip(" -"))


def proven_mark(numbers: Iterable[Written | None]) -> str | None:
    """The decimal mark that most of these prove, if any does."""
    marks = [number.mark for number in numbers if number]
    return max(".,", key=marks.count) if any(marks) else None
