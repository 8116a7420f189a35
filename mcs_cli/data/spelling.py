"""Whether two spellings are one value. Labels, categories, class columns and ids all ask here."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from mcs_cli.core.arrays import Array

# Missing in any column.
ALWAYS_MISSING = frozenset(["", "?"])
# Missing in a column of numbers, and doubtful as a label.
NULL_WORDS = frozenset(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "<null>"])
# All that is missing in a column of numbers or dates.
MISSING_NUMBER = (
    ALWAYS_MISSING | NULL_WORDS | {"na", "None", "-", "--", "–", "—", ".", "NaT", "\\N"}
)
# What a spreadsheet leaves where a formula failed. It is missing in any column.
ERROR_CELLS = frozenset(
    ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"]
)
# Names for the set of all classes, in a table of masses.
WHOLE_FRAME = ("*", "Θ", "θ", "Ω", "Theta", "Omega")

# A whole number as programs write it: 12, 12.0, 12,00 or 1.2e+01.
_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)(\.0*|,00?|\.\d+[eE]\+\d\d?)?", re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# What joins two words, and the stops and quotes around them.
_IDLE_PUNCTUATION = re.compile(r"(?<=\w)[ _-](?=\w)|[.;,'\"]+$|^['\"]+")


def _in_each_case(*words: str) -> frozenset[str]:
    """The words in lower case, in capitals, and with capital initials."""
    spellings: set[str] = set()
    for word in words:
        spellings.update([word, word.upper(), word.capitalize(), word.title()])
    return frozenset(spellings)


_GAP_WORDS = _in_each_case(
    "unknown", "missing", "none", "null", "nan", "na", "n/a", "n.a.", "n.d.", "not available",
    "not applicable", "not known", "not recorded", "not provided",
)  # fmt: skip
# These are missing too among numbers or dates, but are unusual enough to be worth a note.
NOTED_GAPS = ERROR_CELLS | (_GAP_WORDS - MISSING_NUMBER)
NO_MEASURE = MISSING_NUMBER | NOTED_GAPS


def as_text(value: object) -> str:
    """A Python value as text.

    A whole float is spelt as an integer, since pandas turns a column of whole numbers into floats
    as soon as one is missing.
    """
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return f"{value + 0.0:.0f}"  # adding 0.0 turns -0.0 into 0.0
    return str(value).strip()


def rounded_code(text: str) -> str:
    """A whole number as it is spelt once it has been a float. Any other text stays as it is."""
    return as_text(float(text)) if text.isdecimal() else text


def _strict_key(text: str) -> str:
    """A key shared by spellings that are one value even in one column: 1 and 1.0, TRUE and True."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if _WHOLE.fullmatch(text):
        if "e" in text.lower():
            return as_text(float(text))
        before_mark = re.split("[.,]", text)[0]
        return before_mark.lstrip("+")
    if text.lower() in ("true", "false"):
        return text.lower()
    return text


def _loose_key(text: str) -> str:
    """A key shared by spellings that are one value in two files: cat and CAT, 01 and 1."""
    text = unicodedata.normalize("NFKC", _strict_key(text)).casefold().replace("−", "-")
    if text.isascii() and text.isdigit():
        return text.lstrip("0") or "0"
    with_point = text.replace(",", ".")
    if _NUMBER.fullmatch(with_point):
        return as_text(float(with_point))
    return text


def _unpunctuated_key(text: str) -> str:
    """A key shared by spellings that are suspiciously alike: yes and Yes., no-show and no_show."""
    return _IDLE_PUNCTUATION.sub("", _loose_key(text))


def merge_spellings(spellings: Sequence[str]) -> tuple[list[str], Array]:
    """One column's values, each in its first spelling, and every spelling's place among them.

    >>> merge_spellings(["1", "01", "1.0"])
    (['1', '01'], array([0, 1, 0]))
    """
    values: list[str] = []
    place_of_key: dict[str, int] = {}
    places = []
    for text in spellings:
        key = _strict_key(text)
        if key not in place_of_key:
            place_of_key[key] = len(values)
            values.append(text)
        places.append(place_of_key[key])
    return values, np.array(places, int)


def match_spellings(known: Sequence[str], spellings: Sequence[str]) -> Array:
    """Where each of another file's spellings is among the known values, or -1.

    >>> match_spellings(["cat", "1"], [" CAT", "1.0", "dog"])
    array([ 0,  1, -1])
    """
    return Vocabulary(known).match(spellings)


class Vocabulary:
    """Known values, indexed once for many calls of `match_spellings`."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = known
        self._indices: dict[Callable[[str], str], dict[str, int]] = {}

    def match(self, spellings: Sequence[str]) -> Array:
        """Each spelling's place among the known values, or -1. The closest kind of match wins."""
        places = [-1] * len(spellings)
        for key_of in (str, _strict_key, _loose_key):
            if -1 not in places:
                break
            index = self._index(key_of)
            for position, text in enumerate(spellings):
                if places[position] < 0:
                    places[position] = index.get(key_of(text), -1)
        return np.array(places, int)

    def _index(self, key_of: Callable[[str], str]) -> dict[str, int]:
        """Each known value's place by its key, worked out when it is first needed."""
        if key_of not in self._indices:
            index: dict[str, int] = {}
            for place, text in enumerate(self._known):
                key = key_of(text)
                index[key] = -1 if key in index else place  # two candidates are no match
            self._indices[key_of] = index
        return self._indices[key_of]


def near_misses(known: Sequence[str], text: str) -> list[str]:
    """The known values that differ from the text at most in punctuation that means nothing."""
    key = _unpunctuated_key(text)
    return [value for value in known if _unpunctuated_key(value) == key]


def lookalikes(spellings: Sequence[str]) -> tuple[int, int] | None:
    """The places of two words of one column that differ only in case or punctuation.

    Numbers and short codes do not count: `a` and `A` may well be two classes.
    """
    place_of_key: dict[str, int] = {}
    for place, text in enumerate(spellings):
        key = _unpunctuated_key(text)
        letters = sum(map(str.isalpha, key))
        if letters <= 1:
            continue
        if key in place_of_key:
            return place_of_key[key], place
        place_of_key[key] = place
    return None


def classes_in(focal: str) -> list[str] | None:
    """The classes that a focal set names, as people type it; None for the set of all classes.

    >>> classes_in("m({A, C})"), classes_in("A∪C"), classes_in("*")
    (['A', 'C'], ['A', 'C'], None)
    """
    without_m = re.sub(r"^m\d*\((.*)\)$", r"\1", focal.strip())
    members = without_m.strip("{} ")
    if members in WHOLE_FRAME:
        return None
    return [name.strip() for name in re.split("[|,;∪]", members)]


def natural_order(names: Sequence[str]) -> list[int]:
    """Positions that sort numbers by value, and then words by their parts: c2 before c10."""
    return sorted(range(len(names)), key=lambda place: _natural_key(names[place]))


def _natural_key(text: str) -> tuple[object, ...]:
    """A key to sort by: numbers before words, then by value, and last by the text itself."""
    if _NUMBER.fullmatch(text):
        return 0, float(text), text
    parts: list[object] = []
    for position, part in enumerate(re.split(r"([0-9]+)", text.casefold())):
        is_digits = position % 2 == 1  # the split puts them between the other parts
        parts.append(float(part) if is_digits else part)
    return 1, parts, text
