"""Between Arrow's columns and ours. Arrow's own conversions would import pandas."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import TIME, Cells, Words, cells_of


def numbers_of(column: pa.ChunkedArray | pa.Array, dtype: type, empty: float = 0) -> Array:
    """A column of a fixed-width type, which `dtype` must match."""
    parts = []
    for chunk in getattr(column, "chunks", [column]):
        valid, data = chunk.buffers()[:2]
        span = slice(chunk.offset, chunk.offset + len(chunk))
        part: Array = np.frombuffer(data or b"", dtype, span.stop)[span]
        if chunk.null_count:
            bits = np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")
            part = np.where(bits[span], part, empty)
        parts.append(part)
    return np.concatenate(parts) if parts else np.zeros(0, dtype)


def cells_of_arrow(column: pa.ChunkedArray | pa.Array) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return cells_of_arrow(column.cast(kind.value_type))
    if pa.types.is_float64(kind):
        return numbers_of(column, np.float64, np.nan)
    if pa.types.is_null(kind):
        return np.full(len(column), np.nan)
    if pa.types.is_int64(kind):
        numbers = numbers_of(column, np.int64, np.nan)
        exact = not (np.abs(numbers) > 2**53).any()  # long ids must stay apart
        return numbers.astype(float) if exact else cells_of_arrow(column.cast(pa.string()))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells_of_arrow(column.cast(pa.float64(), safe=False))
    if pa.types.is_date(kind) or (pa.types.is_timestamp(kind) and kind.tz is None):
        seconds = column.cast(pa.timestamp("s"), safe=False)
        return numbers_of(seconds, np.int64, np.iinfo(np.int64).min).view(TIME)
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        coded = column.dictionary_encode()
        coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
        return Words.of(numbers_of(coded.indices, np.int32, -1), coded.dictionary.to_pylist())
    return cells_of(column.to_pylist())


def arrow_numbers(values: Array) -> pa.Array:
    values = np.ascontiguousarray(values)
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, values.size, [None, pa.py_buffer(values)])


def arrow_texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
