"""Reading another file as its training file was read."""

import pytest
from helpers import write
from numpy.testing import assert_array_equal
from sided_tables import fit_logistic
from small_sheets import as_lists, opened, refusal, saved_as

from mcs_cli import load
from mcs_cli.data.kinds import Column
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Format
from mcs_cli.io.like_training import open_like_training, read_like_training

COLUMNS = [Column("x"), Column("colour", "category", ["red", "total"])]
SCHEMA = Schema(COLUMNS, header=["id", "y", "x", "colour"], target="y", missing=["-9"])


def sheet_of(text, schema=SCHEMA):
    return open_like_training(saved_as("t.csv", text), Format(), schema, ["mean", "kind"])


def test_columns_get_the_names_that_they_had_in_training():
    assert sheet_of("COLOUR,Other,x,Y\nred,1,2,kind\n").names == ["colour", "Other", "x", "y"]
    assert sheet_of("COLOUR,X\nred,2\n", Schema(COLUMNS)).names == ["colour", "x"]


def test_without_a_header_the_width_tells_which_columns_there_are():
    assert sheet_of("7,kind,2,red\n").names == ["id", "y", "x", "colour"]
    assert sheet_of("7,2,red\n").names == ["id", "x", "colour"]
    assert sheet_of("2,red\n").names == ["x", "colour"]
    assert refusal(sheet_of, "1,2,3,4,5\n") == (
        "t.csv: it has no header and 5 columns, where training had 4; add a header row"
    )


def test_the_first_ten_absent_columns_are_named():
    schema = Schema([Column(name) for name in "abcdefghijkl"])
    assert refusal(sheet_of, "a,z\n1,2\n", schema) == (
        "t.csv: it lacks the column(s) 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'k'; "
        "add them under the names that they had in training"
    )


def test_trainings_categories_and_classes_are_not_taken_for_totals():
    assert len(sheet_of("x,colour,y\n1,red,kind\n2,red,mean\n3,total,kind\n").read()) == 3


def test_trainings_decimal_mark_settles_a_doubtful_number():
    def value(cell, *marks):
        columns = [Column(name, decimal=mark) for name, mark in zip("ab", marks, strict=True)]
        return as_lists(sheet_of(f"a;b\n{cell};1\n", Schema(columns)).read())["a"]

    assert value("1,234", ".", ",") == [1.234]
    assert value("1.234", ".", None) == [1.234]
    assert value("1.234", None, None) == ["1.234"]


def test_trainings_missing_words_hold_beside_the_users_unless_the_user_wants_none():
    frame = opened("x,colour\n-9,red\n5,red\n").read()
    assert_array_equal(read_like_training(frame, Format(), SCHEMA)[0], [float("nan"), 5])
    assert_array_equal(read_like_training(frame, Format(missing=[]), SCHEMA)[0], [-9, 5])
    both = read_like_training(frame, Format(missing=["5"]), SCHEMA)[0]
    assert_array_equal(both, [float("nan")] * 2)


@pytest.mark.parametrize(
    ("header", "options"),
    [("x,colour,y,\n", []), ("a,b,c\n" * 120 + "x,colour,y\n", ["--skip", 120])],
)
def test_predict_reads_the_training_file_without_its_options_and_a_clean_one_whole(
    header, options, mcs
):
    rows = "".join(f"{row / 4},red,{'ab'[row % 2]}\n" for row in range(150))
    fit_logistic(mcs, write("t.csv", header + rows), "--no-estimate", *options)
    answers = mcs("predict", "m.mcs", "t.csv").out
    assert answers == mcs("predict", "m.mcs", write("clean.csv", "x,colour,y\n" + rows)).out
    assert answers.count("\n") == 151


def test_an_underscore_matches_a_space_but_no_column_stands_in_for_another(mcs):
    rows = "".join(f"{row / 4},{row % 3},{'ab'[row % 2]}\n" for row in range(30))
    fit_logistic(mcs, write("t.csv", "leaf_size,n,y\n" + rows), "--no-estimate")
    spaced = write("new.csv", "Leaf Size,n,y\n" + rows)
    assert mcs("predict", "m.mcs", spaced).out == mcs("predict", "m.mcs", "t.csv").out

    fit_logistic(mcs, write("t.csv", "a_b,a b,y\n" + rows), "--no-estimate")
    error = mcs("predict", "m.mcs", write("new.csv", "a_b\n1\n"), status=2).err
    assert "lacks the column(s) 'a b'" in error
    assert "'a b'" in refusal(load("m.mcs").predict, {"a_b": 1})
