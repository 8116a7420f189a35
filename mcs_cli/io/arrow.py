"""Between Arrow's columns and ours. Arrow's own conversions would import pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import (
    DURATION,
    TIME,
    Cells,
    TextColumn,
    cells_from_values,
    has_long_integers,
)

_NOT_A_TIME = np.iinfo(np.int64).min  # the bits of NumPy's NaT


def to_numpy(column: pa.ChunkedArray | pa.Array, dtype: type, empty: float = 0) -> Array:
    """A column of a fixed-width type, which `dtype` must match, with `empty` for each null."""
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    parts = []
    for chunk in chunks:
        validity, data = chunk.buffers()[:2]
        rows = slice(chunk.offset, chunk.offset + len(chunk))  # a chunk may be a view of more
        values: Array = np.frombuffer(data or b"", dtype, count=rows.stop)[rows]
        if chunk.null_count:
            is_valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
            values = np.where(is_valid[rows], values, empty)
        parts.append(values)
    if not parts:
        return np.zeros(0, dtype)
    return np.concatenate(parts)


def cells_from_arrow(column: pa.ChunkedArray | pa.Array) -> Cells:
    """An Arrow column of any type as numbers, times, durations or text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return cells_from_arrow(column.cast(kind.value_type))
    if pa.types.is_null(kind):
        return np.full(len(column), np.nan)
    if pa.types.is_float64(kind):
        return to_numpy(column, np.float64, np.nan)
    if pa.types.is_floating(kind):
        return cells_from_arrow(column.cast(pa.float64()))
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return _exact_numbers(column)
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return _clock_times(column)
    if pa.types.is_duration(kind):
        microseconds = column.cast(pa.duration("us"), safe=False)
        return to_numpy(microseconds, np.int64, _NOT_A_TIME).view(DURATION)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return _words_of(column)
    return cells_from_values(column.to_pylist())


def _exact_numbers(column: pa.ChunkedArray | pa.Array) -> Cells:
    """Integers or decimals as floats, or as text if some are too long for a float."""
    if pa.types.is_int64(column.type):  # the usual type is spared the import that a cast needs
        floats = to_numpy(column, np.int64, np.nan).astype(float, copy=False)
    else:
        floats = to_numpy(column.cast(pa.float64(), safe=False), np.float64, np.nan)
    if has_long_integers(floats):
        return _words_of(column.cast(pa.string()))
    return floats


def _clock_times(column: pa.ChunkedArray | pa.Array) -> Array:
    """Dates or times as their own zone's clock shows them. Arrow holds zoned ones in UTC."""
    if has_zone(column):
        return column.to_pandas().dt.tz_localize(None).to_numpy().astype(TIME)
    seconds = column.cast(pa.timestamp("s"), safe=False)
    return to_numpy(seconds, np.int64, _NOT_A_TIME).view(TIME)


def has_zone(column: pa.ChunkedArray | pa.Array) -> bool:
    """Whether a column holds times of a type that has a zone."""
    return pa.types.is_timestamp(column.type) and column.type.tz is not None


def _words_of(strings: pa.ChunkedArray | pa.Array) -> TextColumn:
    """Arrow's strings as a column of text, with a gap for each null."""
    coded = strings.dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.combine_chunks()
    codes = to_numpy(coded.indices, np.int32, -1)
    return TextColumn.of(codes, coded.dictionary.to_pylist())


def arrow_numbers(values: Array) -> pa.Array:
    """An array of numbers as a flat Arrow array, without a copy where the layout allows."""
    values = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, values.size, [None, pa.py_buffer(values)])


def arrow_texts(texts: Sequence[str]) -> pa.Array:
    """Strings as an Arrow array."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def texts_by_code(codes: Array, texts: Sequence[str]) -> pa.Array:
    """Each code's text, as an Arrow array. The code -1 gives an empty one."""
    choices = arrow_texts([*texts, ""])
    return choices.take(arrow_numbers(codes % len(choices)))  # Arrow takes no negative index
