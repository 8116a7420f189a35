"""Which rows below a table are totals and notes, and so may be passed over."""

import pytest
from small_sheets import raw_rows

from mcs_cli.data.source import Format
from mcs_cli.io.footer_rows import find_footer, footer_notes
from mcs_cli.io.shape import Shape, find_shape
from mcs_cli.io.sheet import Expected

TABLE = "name,size,kind\nant,1,a\nbee,2,b\nant,3,a\nbee,4,b\n"


def footer_size(text, tail_start=1, expected=None):
    rows = raw_rows(text)
    shape = find_shape(rows, Format(header=True, skip=0), None)
    return len(find_footer(rows[tail_start:], shape, expected))


@pytest.mark.parametrize(
    ("ending", "size"),
    [
        ("Total,10,", 1),
        ("wasp,10,Sum:", 1),
        ("Total,10,\nMean,2,\n,,", 3),
        ("# 5,6,a", 1),
        ("Note", 1),
        (",,,Total", 1),
        ("Our own data,2024", 1),
        (",checked,", 1),
        ("\nOur own data,,", 1),
        (",,\nOur own data,,", 2),
    ],
)
def test_totals_notes_and_empty_rows_are_a_footer(ending, size):
    assert footer_size(TABLE + ending) == size


@pytest.mark.parametrize(
    "ending",
    [
        "#5,6,a",
        "total,5,a\nant,6,total",
        "Total,10,\nant,5,a",
        "ant",
        "2024-01-31",
        "wasp,5",
        "ant,two words",
        "queen bee,5,a",
        "queen bee,,",
        "ant,,a\nqueen bee,,",
        "\nwasp,,",
        "wasp,huge,",
        ",,,note",
    ],
)
def test_a_row_that_may_be_data_is_not_lost(ending):
    assert footer_size(TABLE + ending) == 0


def test_a_word_that_training_or_an_earlier_row_has_is_a_category():
    expected = Expected([], [], words=frozenset(["total"]))
    assert footer_size(TABLE + "total,5,a", expected=expected) == 0
    assert footer_size(TABLE + "total,5,a\nant,6,b\ntotal,7,a", tail_start=-2) == 0


def test_the_first_row_is_never_a_footer():
    assert footer_size("name,size\nTotal,1") == 0
    assert footer_size("name,size\nant,1\nTotal,1") == 1


def test_a_lone_word_is_data_in_a_table_of_one_column():
    assert footer_size("size\n1\n2\nmany") == 0
    assert footer_size("size,kind\n1,a\n2,b\nmany") == 1


def test_a_column_is_numeric_if_under_half_of_the_cells_above_its_last_are_words():
    assert footer_size("size,kind\n1,a\n2,b\nchecked,\nsigned,") == 2
    assert footer_size("size,kind\n1,a\nsmall,b\nlarge,") == 0
    assert footer_size("size,kind\n1,a\n2,b\n3,a\nsmall,b\nbig,a\nhuge,b\nlarge,") == 0


def test_without_a_sample_no_column_is_taken_for_numeric():
    shape = Shape(["size", "kind"], header_line=1, first_line=2, columns=[])
    assert find_footer(raw_rows("1,a\nchecked,"), shape, None) == []


def test_the_note_counts_the_filled_rows_and_quotes_the_first_word():
    footer = raw_rows(",,\n10,Total,all\n,Source,")
    assert footer_notes(footer) == ["passed over 2 row(s) below the table ('Total')"]
    assert footer_notes(footer[:1]) == []
