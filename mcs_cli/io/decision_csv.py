"""Decisions as CSV: `id,prediction`, then each class's score."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.core.arrays import Array
from mcs_cli.core.words import csv_field, unguarded
from mcs_cli.io.arrow import arrow_numbers, arrow_texts

DIGITS = 9
SET_SEPARATOR = "|"
OWN_COLUMNS = re.compile(r"(?is)id|prediction|set|conflict|(belief|plausibility)\(.*\)")
_THREE_DIGITS = np.array([f"{n:03d}" for n in range(1000)], "S3")


def column_of(name: str) -> str:
    """A backslash keeps a class from being read as a set, or as one of the file's own columns."""
    if OWN_COLUMNS.fullmatch(name):
        return "\\" + _escaped(name)
    return _escaped(name)


def _escaped(name: str) -> str:
    return re.sub(r"([|\\])", r"\\\1", name)


def classes_of(column: str) -> tuple[str, ...]:
    """What `column_of` wrote, or a set such as cat|dog."""
    parts = re.findall(r"(?s)(?:^|\|)((?:\\.|[^|])*)", unguarded(column))
    return tuple(re.sub(r"(?s)\\(.)", r"\1", part.strip()) for part in parts)


def header_line(names: Sequence[str]) -> bytes:
    return (",".join(map(csv_field, names)) + "\n").encode()


def words_at(codes: Array, words: Sequence[str]) -> pa.Array:
    """-1 is an empty cell."""
    return arrow_texts([*map(csv_field, words), ""]).take(arrow_numbers(codes % (len(words) + 1)))


def set_cells(sets: Array, classes: Sequence[str]) -> pa.Array:
    kinds, codes = np.unique(sets, axis=0, return_inverse=True)
    names = np.array([_escaped(name) for name in classes])
    return words_at(codes, [SET_SEPARATOR.join(names[kind]) for kind in kinds])


def id_cells(ids: pa.Array) -> pa.Array:
    if ids.null_count or pc.any(pc.match_substring_regex(ids, r"[\",\r\n]|^['\s=+@-]")).as_py():
        return arrow_texts([csv_field(unguarded(text or "")) for text in ids.to_pylist()])
    return ids


def share_cells(shares: Array) -> pa.Array:
    """Rows of numbers in [0, 1] as "0.123456789,...": far faster than formatting each."""
    rest = np.rint(shares.clip(0, 1) * 10**DIGITS).astype(np.uint32)
    cells = np.empty((*shares.shape, 1 + DIGITS // 3), "S3")
    for place in range(DIGITS // 3, 0, -1):
        higher = rest // 1000
        cells[..., place], rest = _THREE_DIGITS.take(rest - higher * 1000), higher
    cells[..., 0] = np.array([b",0.", b",1."]).take(rest)
    text = np.ascontiguousarray(cells.reshape(len(shares), -1).view(np.uint8)[:, 1:])
    ends = np.arange(len(shares) + 1, dtype=np.int32) * text.shape[1]
    return pa.Array.from_buffers(
        pa.string(), len(shares), [None, pa.py_buffer(ends), pa.py_buffer(text)]
    )


def lines(cells: Sequence[pa.Array]) -> bytes:
    comma, nothing, end = arrow_texts([",", "", "\n"])
    joined = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, comma), nothing, end)
    return joined.buffers()[2][
        : np.frombuffer(joined.buffers()[1], np.int32)[len(joined)]
    ].to_pybytes()
