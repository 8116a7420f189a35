"""Telling words from numbers, on which every guess about a table's layout rests."""

from small_sheets import raw_rows

from mcs_cli.io.raw_rows import (
    columns_of,
    has_words_above_numbers,
    is_non_number,
    is_numeric,
    is_word,
    usual_width,
)


def test_a_date_is_no_number_and_no_word_and_a_gap_is_neither():
    cells = ["cat", "2024-01-31", "1.5", "NA", ""]
    assert list(filter(is_non_number, cells)) == ["cat", "2024-01-31"]
    assert list(filter(is_word, cells)) == ["cat"]


def test_a_column_is_numeric_if_under_a_fifth_of_its_filled_cells_are_words():
    assert is_numeric(["cat", "1", "2", "3", "4", "2024-01-31"])
    assert not is_numeric(["cat", "1", "2", "3", "4", "NA"])
    assert not is_numeric(["", "?"])


def test_a_column_is_judged_by_its_first_hundred_cells():
    assert not is_numeric(["cat"] * 20 + ["1"] * 200)


def test_a_header_has_words_above_most_numeric_columns():
    numeric = [True, True, True, False]
    assert has_words_above_numbers(["a", "b", "1", "2"], numeric)
    assert has_words_above_numbers(["a", "", ""], numeric)
    assert not has_words_above_numbers(["a", "1", "", "b", "c"], numeric)


def test_the_usual_width_is_the_commonest_and_of_two_the_later():
    assert usual_width(raw_rows("a,b\nc,d\ne,f,g")) == 2
    assert usual_width(raw_rows("a,b\ne,f,g")) == 3


def test_columns_are_made_of_whole_rows_alone():
    rows = raw_rows("a,b\nc\nd,e\nf,g,h")
    assert columns_of(rows, 2) == [("a", "d"), ("b", "e")]
    assert columns_of(rows, 4) == []
