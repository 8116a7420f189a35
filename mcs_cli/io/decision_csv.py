"""Decisions as CSV: `id,prediction`, then each class's score.

Cells are made a column at a time, as Arrow's text, so that a million rows are written quickly.
"""

import itertools
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.core.arrays import Array
from mcs_cli.core.words import csv_field, without_formula_guard
from mcs_cli.io.arrow import arrow_numbers, arrow_texts, texts_by_code

DIGITS = 9  # of a score, after the point; a multiple of three
SET_SEPARATOR = "|"
# The columns that stand for no class.
RESERVED_COLUMNS = re.compile(
    r"(?is)id|prediction|set|conflict|(belief|plausibility|member|reason|effect)\(.*\)"
)

_THREE_DIGITS = np.array([f"{number:03d}" for number in range(1000)], "S3")
_COMMA_AND_UNITS = np.array([b",0.", b",1."])
_MAY_NEED_GUARDING = r"[\",\r\n]|^['\s=+@-]"  # whatever `csv_field` might quote or guard


def class_heading(name: str) -> str:
    """A class's name in the header.

    A backslash keeps a class from being read as a set, or as one of the file's other columns.
    """
    if RESERVED_COLUMNS.fullmatch(name):
        return "\\" + _escaped(name)
    return _escaped(name)


def _escaped(name: str) -> str:
    """A class's name with a backslash before each bar and each backslash."""
    return re.sub(r"([|\\])", r"\\\1", name)


def classes_in_heading(column: str) -> tuple[str, ...]:
    """The class whose name `class_heading` wrote, or the classes of a set such as cat|dog."""
    escaped_names = re.findall(r"(?s)(?:^|\|)((?:\\.|[^|])*)", without_formula_guard(column))
    names = []
    for escaped in escaped_names:
        names.append(re.sub(r"(?s)\\(.)", r"\1", escaped.strip()))
    return tuple(names)


def header_line(names: Sequence[str]) -> bytes:
    """The first line of a file with these columns."""
    fields = [csv_field(name) for name in names]
    return (",".join(fields) + "\n").encode()


def word_cells(codes: Array, words: Sequence[str]) -> pa.Array:
    """A cell with the word of each code. The code -1 gives an empty cell."""
    fields = [csv_field(word) for word in words]
    return texts_by_code(codes, fields)


def set_cells(sets: Array, classes: Sequence[str]) -> pa.Array:
    """A cell such as cat|dog for each row of the boolean `sets` (row, class)."""
    distinct_sets, codes = np.unique(sets, axis=0, return_inverse=True)
    names = [_escaped(name) for name in classes]
    words = []
    for is_member in distinct_sets:
        words.append(SET_SEPARATOR.join(itertools.compress(names, is_member)))
    return word_cells(codes, words)


def number_cells(numbers: Array) -> pa.Array:
    """Numbers of any sign as cells, with as many digits as each needs."""
    return arrow_numbers(numbers).cast(pa.string())


def id_cells(ids: pa.Array) -> pa.Array:
    """Ids as cells. They pass through Python only if some are null or may need quotes."""
    may_need_guarding = pc.match_substring_regex(ids, _MAY_NEED_GUARDING)
    if not ids.null_count and not pc.any(may_need_guarding).as_py():
        return ids
    fields = []
    for text in ids.to_pylist():
        unguarded = without_formula_guard(text or "")
        fields.append(csv_field(unguarded))
    return arrow_texts(fields)


def share_cells(shares: Array) -> pa.Array:
    """Each row of `shares` (row, column), all in [0, 1], as one text: "0.123456789,...".

    The text is put together from a table of pieces of three bytes, which is far faster than
    formatting each number: ",0." and then the digits in threes.
    """
    rows = len(shares)
    groups = DIGITS // 3
    pieces = np.empty((*shares.shape, 1 + groups), "S3")
    remaining = np.rint(shares.clip(0, 1) * 10**DIGITS).astype(np.uint32)
    for group in range(groups, 0, -1):
        higher = remaining // 1000
        pieces[..., group] = _THREE_DIGITS.take(remaining - higher * 1000)
        remaining = higher
    pieces[..., 0] = _COMMA_AND_UNITS.take(remaining)

    row_bytes = pieces.reshape(rows, -1).view(np.uint8)
    text = np.ascontiguousarray(row_bytes[:, 1:])  # without each row's first comma
    offsets = np.arange(rows + 1, dtype=np.int32) * text.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.string(), rows, buffers)


def join_lines(cells: Sequence[pa.Array]) -> bytes:
    """Columns of finished cells as lines of CSV."""
    comma, nothing, line_break = arrow_texts([",", "", "\n"])
    rows = pc.binary_join_element_wise(*cells, comma)  # the last argument is what joins
    ended_rows = pc.binary_join_element_wise(rows, nothing, line_break)
    # Arrow keeps all of an array's text in one buffer, which may be longer than needed.
    _, offsets, text = ended_rows.buffers()
    end = np.frombuffer(offsets, np.int32)[len(ended_rows)]
    return text[:end].to_pybytes()
