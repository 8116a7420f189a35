"""Whether a top row is a header, and the names that it gives."""

import pytest
from small_sheets import raw_rows, refusal

from mcs_cli.io import header_row
from mcs_cli.io.raw_rows import columns_of, usual_width
from mcs_cli.io.sheet import Expected

THREE_LABELS = "5,6,0 5,6,1 5,6,2 "

# Each case is a top row that is a header, the rows below it, and top rows that are not.
TOP_ROWS = {
    "no rows below": ("x,y", "", ["x,1"]),
    "another width": ("x,y", "1,2,3 4,5,6", ["1,y"]),
    "words above numbers": ("x,y", "1,a 2,b", ["3,c"]),
    "a series": (",0", "0,1.5 1,1.5", ["7,0"]),
    "a series with named rows": (",0", "a,1.5 2,1.5", ["b,0"]),
    "an id above words": ("id,1,2", "ab,5,6 cd,7,8", ["ef,1,2", "id_1,1,2"]),
    "an id above numbers": ("id_1,1,2", "1,5,6 2,7,8", ["ef,1,2", ",5,6"]),
    "classes": ("0,1", "0.2,0.8 0.4,0.6", ["1,1", "0.5,1"]),
    "only words": ("colour,kind", "red,a red,b red,c", ["red,kind"]),
    "words that hardly repeat": ("red,kind", "red,a red,b", []),
    "two labels": ("2,1,class", "5,6.5,0 7,8.5,1 9,9.5,1", ["2,1,3"]),
    "five rows for each label": ("2,1,class", THREE_LABELS * 5, []),
    "wavelengths": (
        "90,410.5,kind",
        "5,6,a 7,8,b 9,9,a",
        ["410,400,kind", "400,400,kind", "400,410,a", "-1,410,kind"],
    ),
    "default names": ("0,1,2", "5,6,7 8,9,9", ["0,1,3"]),
    "default names after an index": (",0,1", "5,6,7 8,9,9", [",1,2"]),
}


def is_header(top, below):
    rows = raw_rows(below.replace(" ", "\n"))
    columns = columns_of(rows, usual_width(rows)) if rows else []
    return header_row.looks_like_header(top.split(","), columns)


@pytest.mark.parametrize("case", TOP_ROWS)
def test_a_header_is_told_from_rows_of_data_that_are_nearly_like_it(case):
    header, below, data_rows = TOP_ROWS[case]
    assert is_header(header, below)
    assert [top for top in data_rows if is_header(top, below)] == []


@pytest.mark.parametrize(
    ("top", "below"),
    [
        (",0", "0,1.5 0,2.5"),  # an index has no repeats
        (",0", "0.5,1 1,2"),  # and no fractions
        ("id,1,2", "id,5,6 cd,7,8"),
        ("0,1", "5,6 7,8"),
        ("400,kind", "5,a 6,b"),
        ("2,1,oops", "5,6,0 7,8,1 9,9,2"),
        ("2,1,oops", THREE_LABELS * 4 + "5,6,0 5,6,1"),
    ],
)
def test_without_a_clear_sign_the_top_row_is_data(top, below):
    assert not is_header(top, below)


def test_twenty_fractions_show_a_column_of_probabilities():
    assert is_header("0,1", "0.2,0.8 " * 20 + "1,0")
    assert not is_header("0,1", "0.2,0.8 " * 19 + "1,0")


def training_header(text, names):
    return header_row.find_training_header(raw_rows(text), Expected(names, [*names, "y"]))


def test_trainings_header_is_found_by_all_its_names_or_by_most_that_are_words():
    assert training_header("Report\n410,400\n1,2", ["400", "410"]) == 1
    assert training_header("Report\nA,b,c\n1,2,3", ["a", "b", "c", "d"]) == 1
    assert training_header("a,b\n1,2", ["a", "b", "c", "d"]) is None
    assert training_header("5,6,9\n1,2,3", ["5", "6", "7"]) is None


def test_data_is_not_matched_with_the_names_that_were_made_up_in_training():
    assert training_header("1,2,3\n4,5,6", ["1", "2", "3"]) is None


def test_a_row_is_like_trainings_if_under_half_of_it_is_new_words():
    expected = Expected([], [], words=frozenset(["red"]))
    assert header_row.looks_like_training_data(["red", "1", "new"], expected)
    assert not header_row.looks_like_training_data(["red", "1", "new", "newer"], expected)


def names_of(text, width):
    header, *rows = raw_rows(text)
    return header_row.column_names(header, [], width, columns_of(rows, width))


def test_names_are_tidied_and_those_that_lack_are_made_up():
    assert names_of("leaf  length,,y,\n1,2,3", 3) == ["leaf length", "unnamed 2", "y"]
    assert names_of("x,y\n1,2,\n3,4,", 3) == ["x", "y", "unnamed 3"]
    assert names_of("x,y\nr1,2,\nr2,2,5", 3) == ["unnamed 1", "x", "y"]


def test_a_header_that_does_not_fit_is_refused():
    assert refusal(names_of, "x,y\n1,2,3\n1,4,5", 3) == (
        "the header on line 1 has 2 cells, but the rows have 3; "
        "in a spec's dataset, use `separator`, or `skip`, or mend it"
    )
    assert "has 2 cells" in refusal(names_of, "x,y", 3)
    assert "has 4 cells" in refusal(names_of, "x,y,,z\n1,2", 2)
