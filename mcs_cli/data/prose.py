"""Telling a column of prose or names from one of categories, codes or ids."""

import re

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.kinds import FEWEST_NAMED_ROWS, Column
from mcs_cli.data.texts import UNSPACED

SAMPLE_SIZE = 200  # distinct values, which are enough to judge by
FEWEST_VALUES = 20  # fewer are categories, however long they are
WORDY_SHARE = 0.5  # of the values must be made of words
VARIED_SHARE = 0.5  # of them must still differ without their digits, as "Case no. 7" does not
# Text is better than categories where this share of the rows have a value too rare to learn,
RARE_SHARE = 0.2
# or where the values are sentences, and so many that a new row may well bring a new one.
SENTENCE_WORDS = 5
FEWEST_SENTENCES = 100

# Letters, with any signs around them. An address, a path or a code has other things within.
_PLAIN_WORD = re.compile(r"\W*[^\W\d_][^\d_@/\\.]+\W*")
_UNSPACED_LETTER = re.compile(rf"[{UNSPACED}\u0e00-\u0e7f\uac00-\ud7a3]")  # also Thai and Korean
_DIGITS = re.compile(r"\d+")


def is_text(column: Column, codes: Array) -> bool:
    """Whether a column that was read as categories is better read as text."""
    if column.categories is None or len(column.categories) < FEWEST_VALUES:
        return False
    sample = _sample(column.categories)
    if np.mean([_is_wordy(value) for value in sample]) < WORDY_SHARE:
        return False
    without_digits = {_DIGITS.sub("", value) for value in sample}
    if len(without_digits) < VARIED_SHARE * len(sample):
        return False
    if len(column.categories) >= FEWEST_SENTENCES and has_sentences(column):
        return True
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    return bool(counts[counts < FEWEST_NAMED_ROWS].sum() >= RARE_SHARE * counts.sum())


def has_sentences(column: Column) -> bool:
    """Whether a column's values are longer than the names of people or things."""
    lengths = [_count_words(value) for value in _sample(column.categories or [])]
    return bool(np.mean(lengths) >= SENTENCE_WORDS)


def _sample(values: list[str]) -> list[str]:
    return values[:: len(values) // SAMPLE_SIZE + 1]


def _is_wordy(value: str) -> bool:
    """Whether a value has several words, or is one name."""
    return _count_words(value) >= 2 or (value.isalpha() and value.istitle())


def _count_words(value: str) -> int:
    """The plain words of a value. In a script without spaces, each character counts."""
    spaced = sum(1 for token in value.split() if _PLAIN_WORD.fullmatch(token))
    return max(spaced, len(_UNSPACED_LETTER.findall(value)))
