"""Whether two spellings are one value. Labels, categories, class columns and ids all ask here."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from mcs_cli.core.arrays import Array

MISSING = frozenset(["", "?"])
# Missing in a column of numbers, and doubtful as a label.
ABSENT = frozenset(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "<null>"])
MISSING_NUMBER = MISSING | ABSENT | {"na", "None", "-", "--", "–", "—", ".", "NaT", "\\N"}
WHOLE_FRAME = ("*", "Θ", "θ", "Ω", "Theta", "Omega")

_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*|,00?|\.\d+[eE]\+\d\d?)?", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)


def spelt(value: object) -> str:
    """A Python value as text. pandas turns whole numbers into floats as soon as one is missing."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return f"{value + 0.0:.0f}"
    return str(value).strip()


def _strict(text: str) -> str:
    """Equal for spellings that are one value even within one column: 1 and 1.0, TRUE and True."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if _WHOLE.fullmatch(text):
        if "e" in text.lower():
            return spelt(float(text))
        return re.split("[.,]", text)[0].lstrip("+")
    return text.lower() if text.lower() in ("true", "false") else text


def _loose(text: str) -> str:
    """Equal for spellings that are one value in two files: cat and CAT, 01 and 1."""
    text = unicodedata.normalize("NFKC", _strict(text)).casefold().replace("−", "-")
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    pointed = text.replace(",", ".")
    return spelt(float(pointed)) if _NUMBER.fullmatch(pointed) else text


def distinct(spellings: Sequence[str]) -> tuple[list[str], Array]:
    """One column's values, each in its first spelling, and every spelling's place among them.

    >>> distinct(["1", "01", "1.0"])
    (['1', '01'], array([0, 1, 0]))
    """
    places: dict[str, int] = {}
    codes = np.array([places.setdefault(_strict(text), len(places)) for text in spellings], int)
    return [spellings[i] for i in np.unique(codes, return_index=True)[1]], codes


def match(known: Sequence[str], found: Sequence[str]) -> Array:
    """Where each of another file's spellings is among the known values, or -1.

    >>> match(["cat", "1"], [" CAT", "1.0", "dog"])
    array([ 0,  1, -1])
    """
    return Vocabulary(known).match(found)


class Vocabulary:
    """Known values, indexed once for many calls of `match`."""

    def __init__(self, known: Sequence[str]) -> None:
        self.known, self.indices = known, dict[Callable[[str], str], dict[str, int]]()

    def match(self, found: Sequence[str]) -> Array:
        places = [-1] * len(found)
        for key in (str, _strict, _loose):
            if -1 not in places:
                break
            if key not in self.indices:
                index: dict[str, int] = {}
                for place, text in enumerate(map(key, self.known)):
                    index[text] = -1 if text in index else place  # two candidates are no match
                self.indices[key] = index
            pairs = zip(places, found, strict=True)
            places = [
                place if place >= 0 else self.indices[key].get(key(text), -1)
                for place, text in pairs
            ]
        return np.array(places, int)


def _bare(text: str) -> str:
    return re.sub(r"(?<=\w)[ _-](?=\w)|[.;,'\"]+$|^['\"]+", "", _loose(text))


def near_miss(known: Sequence[str], text: str) -> str | None:
    """A known value that differs from this one only in punctuation that means nothing."""
    return next((other for other in known if _bare(other) == _bare(text)), None)


def lookalikes(spellings: Sequence[str]) -> tuple[int, int] | None:
    """The places of two words of one column that differ only in case or punctuation.

    Numbers and short codes do not count: `a` and `A` may well be two classes.
    """
    first: dict[str, int] = {}
    for place, text in enumerate(spellings):
        key = _bare(text)
        if sum(map(str.isalpha, key)) > 1 and first.setdefault(key, place) != place:
            return first[key], place
    return None


def classes_in(focal: str) -> list[str] | None:
    """The classes that a set names, as people type it; None for all of them.

    >>> classes_in("m({A, C})"), classes_in("A∪C"), classes_in("*")
    (['A', 'C'], ['A', 'C'], None)
    """
    bare = re.sub(r"^m\d*\((.*)\)$", r"\1", focal.strip()).strip("{} ")
    return None if bare in WHOLE_FRAME else [name.strip() for name in re.split("[|,;∪]", bare)]


def natural_order(names: Sequence[str]) -> list[int]:
    """Positions that sort numbers by value, and words with their digits by value: c2 before c10."""

    def key(place: int) -> tuple[object, ...]:
        text = names[place]
        if _NUMBER.fullmatch(text):
            return 0, float(text), text
        parts = re.split(r"([0-9]+)", text.casefold())
        return 1, [float(part) if i % 2 else part for i, part in enumerate(parts)], text

    return sorted(range(len(names)), key=key)
