"""Shortening descriptions that would fill a page."""

import re

LONGEST_LIST = 40  # characters of an option's list that are still written out
# A list in brackets, between an option's `=` and the next option or the closing parenthesis.
_LISTED_OPTION = re.compile(r"(?<==)\[.*?\](?=, \w+=|\))")


def abridged(text: str) -> str:
    """The text without the items of any long list among a component's options.

    >>> abridged(f"subspaces (blocks={[list(range(649))]}) of knn (neighbours=1)")
    'subspaces (blocks=[...]) of knn (neighbours=1)'
    """

    def shorten(match: re.Match[str]) -> str:
        if len(match[0]) > LONGEST_LIST:
            return "[...]"
        return match[0]

    return _LISTED_OPTION.sub(shorten, text)


def cut_short(text: str, length: int) -> str:
    """The first `length` characters of the text, and a sign if there were more."""
    if len(text) <= length:
        return text
    return f"{text[:length].rstrip()} [...]"
