"""Names and counts as phrases, and as text that a spreadsheet will not run."""

import re
from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(names: Sequence[str], most: int = 12) -> str:
    """Names as a phrase.

    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    shown = names if len(names) <= most else [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def printable(text: str) -> str:
    """Without what would move a terminal's cursor, break a line or reverse the text."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]", " ", text)


def _is_formula(text: str) -> bool:
    return bool(re.match(r"(?s)'*\s*[=+\-@].", text)) and not re.fullmatch(r"[-+][\d.]+", text)


def csv_field(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run. Numbers stay numbers."""
    if text.isalnum():
        return text
    text = "'" * _is_formula(text) + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else text


def unguarded(text: str) -> str:
    """Without the apostrophe of `csv_field`."""
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text
