"""Names and counts as phrases, and as text that a spreadsheet will not run."""

import re
from collections.abc import Sequence

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")
# Leading apostrophes count, so that text which looks guarded is guarded again and can be restored.
_START_OF_FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)
_SIGNED_NUMBER = re.compile(r"[-+][\d.]+")
_SPECIAL_IN_CSV = re.compile(r'[",\r\n]')


def counted(count: int, noun: str) -> str:
    """A count with its noun, which takes an s unless the count is 1.

    >>> counted(1200, "row")
    '1,200 rows'
    """
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {noun}s"


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names as a phrase. Those after the first `most` are only counted.

    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    if len(names) == 0:
        return ""
    shown = list(names[:most])
    if len(names) > most:
        shown.append(f"{len(names) - most} more")
    others = ", ".join(shown[:-1])
    last = shown[-1]
    if others and last:
        return f"{others} and {last}"
    return others or last


def printable(text: str) -> str:
    """The text with spaces for what would move a terminal's cursor, break a line or reverse it."""
    return _CONTROL_CHARACTER.sub(" ", text)


def csv_field(text: str) -> str:
    """The text as a field of a CSV file, quoted if need be.

    An apostrophe goes before what a spreadsheet would run as a formula. Numbers stay numbers.
    """
    if text.isalnum():
        return text
    if _is_formula(text):
        text = "'" + text
    if _SPECIAL_IN_CSV.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def without_formula_guard(text: str) -> str:
    """The text without the apostrophe that `csv_field` puts before a formula."""
    if text.startswith("'") and _is_formula(text[1:]):
        return text[1:]
    return text


def _is_formula(text: str) -> bool:
    return bool(_START_OF_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)
