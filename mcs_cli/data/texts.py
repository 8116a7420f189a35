"""Free text as terms: words, pairs of words, and pieces of three and four letters.

A term is known only by its hash, so no model file spells one out. How terms are found and hashed
is therefore part of the file format.
"""

import functools
import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array

MOST_CHARACTERS = 10_000  # of a text; the rest is not read
MOST_CHARACTERS_IN_PIECES = 1000  # a longer text has words enough, and pieces take far more room

# Kana and Chinese characters. They are written without spaces, so each counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# A run of other letters and digits, or else any one character, such as "!" or an emoji.
_WORD = re.compile(rf"[^\W{UNSPACED}]+|\S")

# What a word processor makes of quotes and dashes.
_PLAIN_SIGNS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


class TermCounts(NamedTuple):
    """A sparse matrix (text, term), as rows. An entry is a term that occurs in a text."""

    hashes: Array  # uint32 (term,): even for a word or a pair, and odd for a piece
    starts: Array  # (text + 1,): where each text's entries start
    terms: Array  # int32 (entry,)
    strengths: Array  # float32 (entry,): 1 + the logarithm of how often it occurs there


@dataclass(frozen=True, eq=False)
class Texts:
    """The distinct texts of a table. A text's code is its place here."""

    spellings: list[str]

    @functools.cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(repr(self.spellings).encode()).digest()

    @functools.cached_property
    def counts(self) -> TermCounts:
        """Each text's terms. They depend on that text alone, so all folds can share them."""
        import pyarrow as pa

        from mcs_cli.data.text_kernels import count_terms, hash_terms

        lines = [_as_line(text) for text in self.spellings]
        line_starts = np.cumsum([0, *map(len, lines)])
        encoded = "".join(lines).encode("utf-32-le", "surrogatepass")
        characters = np.frombuffer(encoded, "<u4")
        hashes, starts = hash_terms(characters, line_starts, MOST_CHARACTERS_IN_PIECES)

        numbered = pa.array(hashes).dictionary_encode()  # which, unlike np.unique, needs no sort
        distinct = numbered.dictionary.to_numpy()
        return TermCounts(
            distinct, *count_terms(numbered.indices.to_numpy(), starts, len(distinct))
        )


def as_codes(columns: Sequence[Array]) -> tuple[Texts, list[Array]]:
    """The texts in a table's columns, and the columns with a code in the place of each text."""
    code_of_text: dict[str, int] = {}
    coded = []
    for values in columns:
        if not holds_text(values):
            coded.append(values)
            continue
        is_filled = ~gaps_of(values)
        codes = np.full(len(values), np.nan)
        codes[is_filled] = [
            code_of_text.setdefault(text, len(code_of_text)) for text in values[is_filled]
        ]
        coded.append(codes)
    return Texts(list(code_of_text)), coded


def words_of(text: str) -> list[str]:
    """A text's words and signs, without their case.

    >>> words_of("Très bien! 很好")
    ['très', 'bien', '!', '很', '好']
    """
    plain = unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).translate(_PLAIN_SIGNS)
    return _WORD.findall(plain.casefold())


def _as_line(text: str) -> str:
    """A text's words, with one space before and after each."""
    return " ".join(["", *words_of(text), ""])


def holds_text(values: Array) -> bool:
    """Whether a column's values, as `Column.read` gives them, are strings."""
    return values.dtype.hasobject


def gaps_of(values: Array) -> Array:
    """Whether each value is NaN, in a column of numbers or of strings."""
    return values != values
