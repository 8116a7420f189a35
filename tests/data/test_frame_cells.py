"""A table's cells before they have a meaning."""

import datetime
from decimal import Decimal

import numpy as np
from numpy.testing import assert_array_equal
from small_frames import frame_of, refusal

from mcs_cli.data.frame import (
    ColumnLookup,
    TextColumn,
    as_text_column,
    cells_from_values,
    gap_mask,
    holds_times,
)


def contents(column):
    return column.codes.tolist(), column.spellings


def test_text_is_stripped_and_empty_cells_become_gaps():
    column = cells_from_values(["b ", None, "a", "?", "b", "a", "a"])
    assert contents(column) == ([0, -1, 1, -1, 0, 1, 1], ["b", "a"])
    assert gap_mask(column).nonzero()[0].tolist() == [1, 3]
    assert column.counts().tolist() == [2, 3]
    assert column.first_row(1) == 2
    assert_array_equal(column.by_row([5, 7]), [5, np.nan, 7, np.nan, 5, 7, 7])


def test_a_spelling_that_no_row_has_is_counted_as_none():
    assert TextColumn(np.array([0]), ["a", "b"]).counts().tolist() == [1, 0]


def test_some_rows_keep_only_their_spellings_in_their_order():
    column = cells_from_values(["a", "b", None, "c"])
    assert contents(column[np.array([3, 2, 0, 3])]) == ([0, -1, 1, 0], ["c", "a"])
    assert contents(column.without(["b", "z"])) == ([0, -1, -1, 1], ["a", "c"])


def test_merging_spellings_keeps_the_gaps():
    assert contents(cells_from_values(["1", None, "x", "1.0"]).merged()) == (
        [0, -1, 1, 0],
        ["1", "x"],
    )


def test_python_numbers_stay_numbers_but_booleans_and_mixtures_are_text():
    assert_array_equal(cells_from_values([1, None, Decimal("2.5")]), [1, np.nan, 2.5])
    assert cells_from_values([True, False]).spellings == ["True", "False"]
    assert cells_from_values([1.0, "a"]).spellings == ["1", "a"]
    assert cells_from_values([datetime.date(2024, 3, 1), "a"]).spellings == ["2024-03-01", "a"]


def test_integers_that_a_float_cannot_tell_apart_are_text():
    assert cells_from_values([1, 2**53 - 1]).tolist() == [1, 2**53 - 1]
    assert cells_from_values([1, -(2**53) - 1]).spellings == ["1", "-9007199254740993"]
    assert cells_from_values([0.5, 2**60]).tolist() == [0.5, 2**60]


def test_times_with_a_zone_are_spelt_out_with_it():
    zone = datetime.timezone(datetime.timedelta(hours=5))
    moment = datetime.datetime(2024, 3, 31, 23, 59, 58, tzinfo=zone)
    assert cells_from_values([moment]).spellings == ["2024-03-31 23:59:58+05:00"]
    times = cells_from_values([moment.replace(tzinfo=None), None, datetime.date(2024, 1, 2)])
    assert holds_times(times)
    assert contents(as_text_column(times)) == ([0, -1, 1], ["2024-03-31T23:59:58", "2024-01-02"])


def test_numbers_are_spelt_out_in_order_of_appearance():
    numbers = np.array([7, np.nan, 2.5, 7])
    assert not holds_times(numbers)
    assert contents(as_text_column(numbers)) == ([0, -1, 1, 0], ["7", "2.5"])


def test_errors_about_some_rows_name_their_places_in_the_whole_table():
    frame = frame_of({"x": ["a", "b", "c"]})
    part = frame.rows(np.array([1, 2]))
    assert (len(frame), len(part), len(frame_of({}))) == (3, 2, 0)
    assert part.describe_cell("x", part.columns["x"], 1) == "'x' has 'c' on row 3"
    assert part.has_header
    assert str(part.error("oh")) == "t.csv: oh"


def test_a_column_is_found_despite_case_and_spaces_unless_two_would_do():
    lookup = ColumnLookup(["Body  Mass", "age", "AGE"], "t.csv")
    assert lookup.require(" body mass") == "Body  Mass"
    assert [lookup.find(name) for name in ("AGE", "Age", "sex")] == ["AGE", None, None]
    assert refusal(lookup.require, "body mas") == (
        "unknown column of t.csv: 'body mas'; did you mean 'Body  Mass'?"
    )
