"""A new file is read as the model's training file was."""

from pathlib import Path

import numpy as np
import pytest
from helpers import dataset, table, write
from numpy.testing import assert_array_equal
from sided_tables import NOISE, SIDE, fit_logistic, predictions, sided_table
from small_frames import frame_of

from mcs_cli import InputError
from mcs_cli.data.kinds import Column, SpellingOverrides
from mcs_cli.data.schema import Schema, with_missing_emptied


@pytest.mark.parametrize("gap", [",", "?,?", "NA,"])
def test_one_row_in_is_one_row_out(mcs, gap):
    fit_logistic(mcs, sided_table(x=SIDE + NOISE / 9))
    found = predictions(mcs, f"x,noise\n0,0\n{gap}\n\n1,0\n0,1\n,\n")
    assert found["id"].tolist() == ["1", "2", "3", "4"]
    assert found["prediction"][[0, 2, 3]].tolist() == ["no", "yes", "no"]
    assert len(predictions(mcs, "1,\n0,0\n")) == 2


def test_a_header_of_numbers_is_known_by_the_training_file(mcs):
    fit_logistic(mcs, write("t.csv", "400,410,420,label\n" + "1,2,3,a\n4,5,7,b\n" * 9))
    assert predictions(mcs, "400,410,420\n4,5,7\n")["prediction"].tolist() == ["b"]


def test_the_decimal_mark_is_the_models_and_a_doubtful_one_is_refused(mcs):
    lines = "".join(f"{900 + 8000 * side},25;{'ab'[side]}\n" for side in SIDE)
    fit_logistic(mcs, write("t.csv", "pay;y\n" + lines))
    assert predictions(mcs, "pay\n8.500\n")["prediction"].tolist() == ["b"]
    with pytest.raises(InputError, match="a fraction or a thousand"):
        dataset(write("u.csv", "pay;y\n" + "8.500;a\n950;b\n" * 9))


def test_predict_warns_of_an_empty_or_rescaled_column_and_ignores_an_unused_one(mcs):
    fit_logistic(mcs, sided_table(price=10 + NOISE, note=np.nan))
    text = "price,note,noise\n" + "1000,some words,\n" * 3
    warning = mcs("predict", "m.mcs", write("new.csv", text)).err
    assert "'price' is around 1000" in warning
    assert "'noise' is wholly empty" in warning


def test_a_guessed_encoding_is_shown_and_kept_with_the_model(mcs):
    words = np.array(["aprovação", "rejeição"])[SIDE]
    Path("t.csv").write_bytes(Path(sided_table(situação=words)).read_text("utf-8").encode("cp1252"))
    assert "guessed the encoding cp1252, which gives 'situação'" in fit_logistic(mcs, "t.csv").err
    for encoding in ("cp1252", "utf-8"):
        new = write("new.csv", "situação,noise\nrejeição,0\n", encoding)
        assert table(mcs("predict", "m.mcs", new).out)["prediction"][0] == "yes"


MIXED = Schema([Column("n"), Column("d", "date", parts=2), Column("c", "category", ["a", "b"])])
MIXED_VALUES = [np.array([np.inf, 1.5]), np.array([32, np.nan]), np.array([np.nan, 1])]


def test_a_date_adds_its_parts_and_infinity_is_a_gap():
    features = MIXED.features(MIXED_VALUES)
    assert (MIXED.names, MIXED.nominal) == (["n", "d", "c"], ["c"])
    assert MIXED.inputs == ["n", "d", "d (weekday)", "d (month)", "c"]
    assert features.levels.tolist() == [0, 0, 0, 0, 2]
    monday_in_february = [np.nan, 32, 0, 2, np.nan]
    assert_array_equal(features.values, [monday_in_february, [1.5, np.nan, np.nan, np.nan, 1]])


def test_a_column_without_categories_is_still_nominal():
    assert Schema([Column("c", "category", [])]).levels.tolist() == [1]


def test_a_pipeline_is_given_names_and_times_in_place_of_codes():
    frame = MIXED.as_dataframe(MIXED_VALUES)
    assert frame["n"].tolist() == [np.inf, 1.5]
    assert str(frame["d"][0]) == "1970-02-02 00:00:00"
    assert frame["c"].fillna("gap").tolist() == ["gap", "b"]


def test_an_array_is_taken_as_it_is_only_if_it_has_just_the_numeric_features():
    numbers = Schema.of_numbers(2)
    assert numbers.names == ["0", "1"]
    assert numbers.is_plain
    assert Schema(numbers.columns, header=["0", "1"]).is_plain
    assert Schema(numbers.columns, header=["0", "1", "y"], target="y").is_plain
    assert not Schema(numbers.columns, header=["id", "0", "1"]).is_plain
    assert not MIXED.is_plain


def test_the_users_missing_words_and_numbers_become_gaps():
    frame = frame_of({"n": [-999, 1], "c": ["a", "none"]})
    emptied = with_missing_emptied(frame, ["none", "-999"])
    assert_array_equal(emptied.columns["n"], [np.nan, 1])
    assert emptied.columns["c"].codes.tolist() == [0, -1]


@pytest.fixture
def warnings_of(caplog):
    def read(column, cells, warned=None):
        caplog.clear()
        Schema([column]).read(frame_of({"x": cells}), SpellingOverrides(), warned)
        return caplog.messages

    return read


def test_unknown_categories_are_counted_in_a_warning_that_is_given_once(warnings_of):
    column = Column("x", "category", ["a"])
    warned = set()
    assert warnings_of(column, ["a", None], warned) == []
    assert warnings_of(column, ["a", None, "y", "z"], warned) == [
        "in t.csv, 'x' has 2 value(s) that the model does not know, such as 'y', which count as "
        "missing"
    ]
    assert warnings_of(column, ["a", "z"], warned) == []
    assert warnings_of(column, ["a", "z"])
    assert warnings_of(column, [None], warned) == ["in t.csv, 'x' is wholly empty"]


def test_numbers_are_suspected_of_another_unit_if_most_are_far_or_nearly_all_outside(warnings_of):
    column = Column("x", usual=[10, 15])
    assert warnings_of(column, [25.5]) == [
        "in t.csv, 'x' is around 25.5, far outside training's 10 to 15 (is its unit the same?)"
    ]
    for cells in ([-0.5], [12, 26, 26], [15.5] * 10, [12] + [9] * 10):
        assert warnings_of(column, cells), cells
    for cells in ([25], [0], [12, 26], [16] * 9, [12] + [16] * 9, [15] * 10):
        assert not warnings_of(column, cells), cells


def test_no_distance_is_far_from_a_constant_or_from_an_unknown_range(warnings_of):
    assert not warnings_of(Column("x", usual=[3, 3]), [1000])
    assert not warnings_of(Column("x"), [1000, 2000])


def test_one_warning_names_ten_columns_and_counts_the_rest(caplog):
    schema = Schema.of_numbers(12)
    schema.read(frame_of(dict.fromkeys(schema.names, (None,))), SpellingOverrides())
    assert caplog.messages[0].endswith("'9' is wholly empty and 2 more")
