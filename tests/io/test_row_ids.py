"""Rows' ids: reading them, finding them in another file, and refusing bad ones."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from small_sheets import refusal

from mcs_cli.io.ids import as_ids, locate, require_distinct, row_number_ids


def test_a_column_of_any_type_gives_ids_as_text():
    assert as_ids(np.array([2.0, np.nan, 0.5])).to_pylist() == ["2", "", "0.5"]
    assert as_ids(pa.chunked_array([[" a "], ["?"]])).to_pylist() == ["a", "?"]
    assert as_ids(pa.chunked_array([[7, None]])).to_pylist() == ["7", None]
    assert as_ids(pa.chunked_array([[2.0, None]])).to_pylist() == ["2", ""]
    assert row_number_ids(3).to_pylist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("ids", "among", "places"),
    [
        (["a", "b"], ["a", "b"], [0, 1]),
        (["3", "0", "7"], ["0", "5", "3"], [2, 0, -1]),
        (["12", "9", "14"], ["13", "12", "12", "10"], [1, -1, -1]),  # the first of two
        (["3", "900", "7"], ["900", "5", "3"], [2, 0, -1]),  # too far apart for a table
        (["3", "4"], ["a", "3"], [1, -1]),
        (["b", "1.0", "z", "C"], ["c", "b", "x", "1"], [1, 3, -1, 0]),
        (["1", "1.0"], ["1", "2"], [0, -1]),  # an exact match is not shared
        (["01", "1"], ["1", "01"], [1, 0]),
        (["0", "00"], ["00", "0"], [1, 0]),
        (["0", "1", "01"], ["0", "01", "1"], [0, 2, 1]),
        (["9" * 19, "1"], ["1", "9" * 19], [1, 0]),
        (["'=a", "b"], ["b", "=a"], [1, 0]),
        ([None, "1"], ["1", "2"], [-1, 0]),
        (["a", "z"], ["a"], [0, -1]),
    ],
)
def test_an_id_is_found_by_its_spelling_or_else_by_a_like_one(ids, among, places):
    assert locate(pa.array(ids), pa.array(among)).tolist() == places


def test_an_empty_or_a_repeated_id_is_refused_by_its_row():
    def check(ids, places=None):
        require_distinct(pa.array(ids), places, Path("t.csv"))

    check(["a", "b"])
    check(["2", "0", "1"])
    assert "the id '2' comes again in row 3" in refusal(check, ["2", "1", "2", "1"])
    assert refusal(check, ["a", "", "b"]) == "t.csv: row 2 has no id; fill it in"
    assert refusal(check, ["a", "b", "b", "a", "c"]) == (
        "t.csv: the id 'b' comes again in row 3; keep one"
    )
    assert "'1.0' comes again in row 2" in refusal(check, ["1", "1.0"], np.array([0, 0]))
