"""Arrow's columns as ours, and ours as Arrow's."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from small_sheets import as_list

from mcs_cli.io.arrow import arrow_numbers, arrow_texts, cells_from_arrow, texts_by_code, to_numpy

NOON = datetime(2024, 1, 31, 12)


def test_chunks_and_views_with_nulls_become_one_array():
    view = pa.array([9, 9, None, 1, None, 2, 9], pa.int32())[3:6]
    column = pa.chunked_array([view, pa.array([], pa.int32()), pa.array([3], pa.int32())])
    assert to_numpy(column, np.int32).tolist() == [1, 0, 2, 3]
    assert to_numpy(column, np.int32, -1).tolist() == [1, -1, 2, 3]
    assert to_numpy(pa.chunked_array([], pa.int32()), np.int32).tolist() == []


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        ([None], pa.null(), [None]),
        ([1.5, None], pa.float64(), [1.5, None]),
        ([1.5, None], pa.float32(), [1.5, None]),
        ([2**53 - 1, None], pa.int64(), [2**53 - 1, None]),
        ([-(2**53) - 1, 1, None], pa.int64(), ["-9007199254740993", "1", None]),
        ([2**63], pa.uint64(), ["9223372036854775808"]),
        ([Decimal(2**60), Decimal(2**60 + 1)], pa.decimal128(20), [str(2**60), str(2**60 + 1)]),
        ([timedelta(hours=26), None], pa.duration("s"), [timedelta(hours=26), None]),
        ([Decimal("1.5")], pa.decimal128(3, 1), [1.5]),
        ([date(2024, 1, 31), None], pa.date32(), [datetime(2024, 1, 31), None]),
        ([NOON.replace(microsecond=5), None], pa.timestamp("us"), [NOON, None]),
        ([" a ", None, "?", "b"], pa.large_string(), ["a", None, None, "b"]),
        (["a", None], pa.dictionary(pa.int8(), pa.string()), ["a", None]),
        ([True, None], pa.bool_(), ["True", None]),
    ],
)
def test_any_type_becomes_numbers_times_or_text(values, kind, cells):
    assert as_list(cells_from_arrow(pa.chunked_array([pa.array(values, kind)]))) == cells


def test_a_time_with_a_zone_keeps_its_local_hour():
    column = pa.array([NOON.replace(tzinfo=UTC)], pa.timestamp("s", "+02:00"))
    assert as_list(cells_from_arrow(column)) == [NOON.replace(hour=14)]


def test_numbers_and_texts_become_arrow_arrays():
    assert arrow_numbers(np.arange(6).reshape(2, 3).T).to_pylist() == [0, 3, 1, 4, 2, 5]
    assert arrow_texts(["猫", "", "ab"]).to_pylist() == ["猫", "", "ab"]
    assert texts_by_code(np.array([1, -1, 0]), ["a", "b"]).to_pylist() == ["b", "", "a"]
