"""Bounds, mixed units, durations, long codes and failed formulas among numbers."""

import datetime

import numpy as np
import pandas as pd
import pytest
from helpers import dataset
from numpy.testing import assert_allclose, assert_array_equal
from sided_tables import SIDE, fit_logistic, predictions, sided_table
from small_frames import frame_of, refusal

from mcs_cli.data.column_inference import infer_column
from mcs_cli.data.kinds import Column, SpellingOverrides

PLAIN = [str(number) for number in range(30, 42)]


def infer(cells):
    return infer_column("x", frame_of({"x": cells}), SpellingOverrides())


def read(column, cells):
    return column.read(frame_of({"x": cells}), SpellingOverrides())


@pytest.mark.parametrize(
    ("text", "number", "side"),
    [
        (">20", 20, 1),
        ("<0.5", 0.5, -1),
        ("<= -2", -2, -1),
        ("≥7", 7, 1),
        ("5more", 5, 1),
        ("50plus", 50, 1),
        ("65+", 65, 1),
        ("10 or more", 10, 1),
        ("Under 18", 18, -1),
        ("3 or less", 3, -1),
        ("1e+3", 1000, 0),
        ("+4", 4, 0),
    ],
)
def test_a_bound_is_its_number_with_a_flag(text, number, side):
    column, values = infer([text, *PLAIN])
    assert (values[0], column.has_bounds) == (number, side != 0)
    flags = read(Column("flag", flag_of="x"), [text, "30", None])
    np.testing.assert_array_equal(flags, [side, 0, np.nan])


def test_a_few_levels_with_an_open_end_are_categories():
    assert infer(["2", "3", "4"] * 30 + ["5more"])[0].categories == ["2", "3", "4", "5more"]
    assert infer([*PLAIN[:9], ">50"])[0].kind == "category"
    assert infer([*PLAIN[:10], ">50"])[0].kind == "number"


def test_a_model_tells_a_bound_from_its_number(mcs):
    doses = [">20" if side else str(row % 23) for row, side in enumerate(SIDE)]
    fit_logistic(mcs, sided_table(dose=doses))
    assert dataset("t.csv").schema.inputs == ["dose", "noise", "dose (bound)"]
    answers = predictions(mcs, "dose,noise\n20,0\n>20,0\n>30,0\n")
    assert answers["prediction"].tolist() == ["no", "yes", "yes"]
    assert predictions(mcs, "20,0\n")["prediction"].tolist() == ["no"]


def test_units_of_one_quantity_are_converted_to_the_commonest():
    ages = ["1 year", "6 months", "10+ years", "< 1 Year"] + [f"{n} years" for n in range(2, 10)]
    column, values = infer(ages)
    assert column.unit == "years"
    assert_allclose(values, [1, 0.5, 10, 1, *range(2, 10)])
    _, grams = infer(["2kg", "1lb"] + [f"{text}g" for text in PLAIN])
    assert_allclose(grams[:3], [2000, 453.59237, 30])
    assert infer(["1 room"] + [f"{text} rooms" for text in PLAIN])[1][:2].tolist() == [1, 30]
    assert "where its numbers are in 'years'" in refusal(read, column, ["3 kg"])


def test_durations_are_seconds_in_every_spelling():
    waits = [datetime.timedelta(hours=26, seconds=4), datetime.timedelta(minutes=2), None]
    spellings = [
        waits,
        ["1 days 02:00:04", "0 days 00:02:00", None],
        ["1 day, 2:00:04", "0:02:00", None],
        ["26:00:04", "00:02:00", None],
    ]
    for trained in spellings:
        column, _ = infer(trained)
        for cells in [*spellings, [93_604, 120, None]]:
            assert_array_equal(read(column, cells), [93_604, 120, np.nan])
    assert infer(["23:00:04", "00:02:00"])[0].kind == "date"
    assert_allclose(read(Column("x", unit="min"), waits[1:2]), [2])


@pytest.mark.parametrize("dtype", ["int64", "uint64", "str", "object"])
def test_codes_that_floats_would_merge_stay_apart(dtype):
    accounts = pd.Series(1234567890123456000 + np.arange(80) // 10).astype(dtype)
    pd.DataFrame({"account": accounts, "y": SIDE}).to_parquet("t.parquet")
    assert len(dataset("t.parquet").schema.columns[0].categories) == 8


def test_long_numbers_that_floats_tell_apart_stay_numbers():
    assert infer([str(2**60), str(2**61)])[0].kind == "number"


def test_failed_formulas_and_words_for_a_gap_are_missing_with_a_note():
    found = dataset(
        sided_table(
            ratio=["#DIV/0!", "Unknown", *np.linspace(0, 1, 78)],
            colour=["#REF!", "Unknown"] + ["red", "blue", "blue"] * 26,
            labels=["no", "yes"] * 39 + ["no", "#VALUE!"],
        )
    )
    assert found.gap_counts == [2, 1, 0]
    assert found.class_list.names == ["no", "yes"]
    assert found.notes[1:] == [
        "took '#DIV/0!' and 'Unknown' in 'ratio' as missing",
        "took '#REF!' in 'colour' as missing",
    ]
