"""DataFrames and records as frames and features."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from small_sheets import as_lists, refusal

from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.io.dataframes import (
    features_from_dataframe,
    frame_from_dataframe,
    is_dataframe,
    records_as_dataframe,
)

COLUMNS = [Column("x"), Column("colour", "category", ["red", "blue"])]
SCHEMA = Schema(COLUMNS, header=["id", "x", "colour"], missing=["-999"])


def features(table, schema=SCHEMA, by_name=True):
    return features_from_dataframe(pd.DataFrame(table), schema, by_name, set()).values


def test_only_a_librarys_table_is_a_dataframe():
    assert is_dataframe(pd.DataFrame())
    assert not is_dataframe(pd.Series())
    assert not is_dataframe(SCHEMA)  # though it has columns


def test_records_become_a_dataframe():
    record = {"x": 1, "colour": "red", "note": None}
    for rows in (record, [record], (record,), pd.Series(record)):
        assert records_as_dataframe(rows).to_dict("records") == [record]


def test_other_rows_are_left_as_they_are():
    of_pandas = [pd.Series({"x": 1, 0: 2}), pd.DataFrame({"x": [1]}, index=["first"])]
    for rows in ([], [[1, 2]], np.eye(2), sparse.dok_matrix((2, 2)), *of_pandas):
        assert records_as_dataframe(rows) is rows


def test_mixed_or_nested_records_are_refused():
    assert "X mixes records with other rows" in refusal(records_as_dataframe, [{"x": 1}, [1]])
    assert "'x' of X holds a list" in refusal(records_as_dataframe, [{"x": 1}, {"x": [1]}])


def test_each_type_of_column_becomes_numbers_times_or_text():
    table = pd.DataFrame(
        {
            0: pd.array([1, None], "Int64"),
            "time": pd.to_datetime(["2024-01-31 12:00+02:00", None]),
            "wait": pd.to_timedelta([2, None], "min"),
            "account": pd.array([2**53 + 1, None], "UInt64"),
            "objects": pd.Series([2.5, None], dtype=object),
            "words": ["a", None],
            "categories": pd.Categorical([7, None]),
        }
    )
    frame = frame_from_dataframe(table)
    assert as_lists(frame) == {
        "0": [1, None],
        "time": [datetime(2024, 1, 31, 12), None],
        "wait": [timedelta(minutes=2), None],
        "account": ["9007199254740993", None],
        "objects": [2.5, None],
        "words": ["a", None],
        "categories": ["7", None],
    }
    assert frame.declared.nominal == {"categories"}


def test_up_to_twenty_whole_numbers_held_as_text_are_categories():
    codes = [str(number) for number in range(21)]
    table = {
        "many": codes,
        "twenty": [*codes[:20], "0"],
        "one": "7",
        "none": "?",
        "fraction": ["1"] * 20 + ["1.5"],
    }
    assert frame_from_dataframe(pd.DataFrame(table)).declared.nominal == {"twenty", "one"}


@pytest.mark.parametrize("repeats", [1, 5])
def test_few_and_many_new_rows_are_read_alike(repeats):
    table = {"Colour": ["blue", None] * repeats, "other": 0, "x": [-999, 2.5] * repeats}
    assert_array_equal(features(table), [[np.nan, 1], [2.5, np.nan]] * repeats)


def test_without_names_columns_are_all_of_trainings_or_its_features():
    assert features([[9, 2, "blue"]], by_name=False).tolist() == [[2, 1]]
    assert features([[2, "blue"]], by_name=False).tolist() == [[2, 1]]
    assert refusal(features, [[2]], by_name=False) == "X has 1 features, but the model expects 2"


def test_after_training_on_an_array_names_count_only_if_all_are_there():
    schema = Schema.of_numbers(2)
    assert features({"1": [5], "0": [6]}, schema).tolist() == [[6, 5]]
    assert features({"1": [5], "b": [6]}, schema).tolist() == [[5, 6]]


def test_new_rows_must_exist_and_have_trainings_columns():
    assert refusal(features, {"x": [], "colour": []}) == "X has no rows"
    assert "did you mean 'color'" in refusal(features, {"x": [1], "color": ["red"]})
