"""Which rows above a table are titles, and so may be skipped."""

import pytest
from small_sheets import raw_rows

from mcs_cli.io.title_rows import count_titles

HEADER = "name,x,y,kind\n"
DATA = "ant,1,2,a\n" * 4


def titles(text, width=4, every_row_counts=False):
    return count_titles(raw_rows(text), width, every_row_counts)


@pytest.mark.parametrize(
    "top",
    ["Report", "2024", "Report,made,,", ",Report,,", ",Our,report", "# run,1,2", "a,b,c,d\n"],
)
def test_a_title_is_mostly_empty_or_a_comment_or_set_apart(top):
    assert titles(f"{top}\n{HEADER}{DATA}") == 1


@pytest.mark.parametrize("top", ["name,x,y,", "#,x,y,kind", ",x,y,", "a,x,y", "name,x,y,kind\n"])
def test_a_header_is_no_title_though_it_has_gaps_or_a_hash_or_a_blank_line_below(top):
    assert titles(f"{top}\n{DATA}") == 0
    assert titles(f"Report\nof today\n{top}\n{DATA}{DATA}") == 2


@pytest.mark.parametrize("top", [",1,,", "ant,1", "ant,1,,"])
def test_a_row_of_data_is_no_title_though_it_has_gaps_or_is_ragged(top):
    assert titles(f"{top}\n{DATA}") == 0
    assert titles(f"Report\n{top}\n{DATA}") == 1


def test_a_word_above_any_numeric_column_shows_that_a_row_is_not_data():
    assert titles(f",Year,2024\n{DATA}") == 1


def test_of_two_full_rows_without_a_blank_line_between_the_first_is_the_header():
    assert titles(f"a,b,c,d\n{HEADER}{DATA}") == 0


def test_the_second_half_of_the_rows_shows_which_columns_are_numeric():
    assert titles(f"a,b,c,d\n\n{HEADER}ant,1,2,a\nbee,3,4,b") == 1


def test_in_a_file_to_predict_on_a_row_of_one_word_is_data():
    assert titles(f"ant,,,\n{DATA}") == 1
    assert titles(f"ant,,,\n{DATA}", every_row_counts=True) == 0


def test_in_a_table_of_words_only_a_full_row_with_a_number_is_surely_data():
    words = "a,b,c,d\n" * 4
    assert titles(f"Our,report\n{words}") == 1
    assert titles(f"5,b,,\n{words}") == 0


def test_a_title_is_measured_against_the_columns_that_hold_something():
    assert titles("x,y,,\n" + "1,2,,\n" * 4) == 0
    assert titles("Our,report,,\n" + "1,2,3,\n1,,,4\n" * 2) == 1


def test_a_series_has_a_header_of_one_name():
    assert titles("Report,\n,kind\n0,1\n1,0\n2,1", width=2) == 1


def test_a_table_is_looked_for_in_the_first_twenty_rows():
    assert titles("Report\n" * 19 + HEADER + DATA * 6) == 19
    assert titles("Report\n" * 20 + HEADER + DATA * 6) == 0
