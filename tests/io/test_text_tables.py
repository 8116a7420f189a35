"""The cells of a text table: which become numbers, where the rows end, and their lines."""

from pathlib import Path

import pytest
from small_sheets import as_lists, opened, read, refusal

from mcs_cli.io import delimited, table_body
from mcs_cli.io.dialect import Dialect
from mcs_cli.io.sheet import Expected
from mcs_cli.io.table_body import TableBody

COMMAS_IN_TRAINING = Expected(["x", "n"], ["x", "n"], decimal=",")


def test_only_plain_numbers_are_parsed():
    text = f"a,b,c,d,e,f\n-1.5e1,01,{'9' * 15},{'9' * 16},true,1\nNA,2,1,1,false,2 kg\n"
    assert read(text) == {
        "a": [-15, None],
        "b": ["01", "2"],
        "c": [10**15 - 1, 1],
        "d": ["9" * 16, "1"],
        "e": ["true", "false"],
        "f": ["1", "2 kg"],
    }


def test_columns_that_are_wanted_as_text_keep_their_spelling():
    frame = opened("x,y\n1.0,1.0\n").read(as_text=["y"])
    assert as_lists(frame) == {"x": [1], "y": ["1.0"]}


def test_decimal_commas_are_noted_only_where_they_were_guessed():
    text = "x;n\n1,5;2\n"
    sheet = opened(text)
    assert sheet.notes == ["read commas as decimal marks (`decimal` overrides)"]
    assert (sheet.decimal, sheet.separator) == (",", ";")
    assert read(text) == {"x": [1.5], "n": [2]}
    assert opened(text, decimal=",").notes == []
    assert opened(text, expected=COMMAS_IN_TRAINING).notes == []
    assert opened("x;n\n1.5;2\n").notes == []


def test_where_the_decimal_mark_is_open_or_in_dispute_only_integers_are_parsed():
    assert read("x;n\n1.234;2\n") == {"x": ["1.234"], "n": [2]}
    assert read("x;n\n1.5;2\n", expected=COMMAS_IN_TRAINING) == {"x": ["1.5"], "n": [2]}
    assert read("x;n\n1.5;2,5\n", expected=COMMAS_IN_TRAINING) == {"x": ["1.5"], "n": ["2,5"]}


def test_the_separator_or_training_or_the_user_settles_the_decimal_mark():
    assert read("x,n\n1.234,2\n") == {"x": [1.234], "n": [2]}
    assert read("x;n\n1,234;2\n", expected=COMMAS_IN_TRAINING) == {"x": [1.234], "n": [2]}
    assert read("x;n\n1.5;2,5\n", decimal=",") == {"x": ["1.5"], "n": [2.5]}


def test_in_a_long_file_with_an_open_mark_every_column_stays_text(monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 8)
    assert read("x;n\n1;2\n3;4\n") == {"x": [1, 3], "n": [2, 4]}
    assert read("x;n\n1;2\n3;4\n5.678;9\n") == {"x": ["1", "3", "5.678"], "n": ["2", "4", "9"]}
    assert opened("x;n\n1;2\n3;4\n5,6;9\n").decimal is None


@pytest.mark.parametrize(("width", "sampled_rows"), [(2, 1030), (73, 166)])
def test_guesses_are_made_from_fewer_rows_the_wider_they_are(width, sampled_rows):
    def mark_shown_on(line):
        gaps = "," * (width - 1)
        text = "title\n" + f"1{gaps}\n" * (line - 2) + f"1.5{gaps}\n"
        return opened(text, separator=",", header=False, skip=0).decimal

    assert mark_shown_on(sampled_rows) == "."
    assert mark_shown_on(sampled_rows + 1) is None


def test_where_all_text_is_quoted_a_bare_na_is_a_gap_and_a_quoted_one_a_word():
    assert read('x,y,z\n"NA",1,"a"\nNA,2,"b"\n"EU",3,"a"\n')["x"] == ["NA", None, "EU"]
    assert read('x,y,z\n"NA",1,a\nNA,2,b\n"EU",3,a\n')["x"] == ["NA", "NA", "EU"]
    assert read('x,y\n"NA",1\n-,2\n3,4\n')["x"] == [None, None, 3]


def test_quoting_is_judged_by_three_words_of_each_column():
    assert read('x,y\n"a",1\n"b",1\n"c",1\nd,1\nNA,1\n')["x"][-1] is None
    assert read('x,y\n"a",1\n"b",1\nc,1\nNA,1\n')["x"][-1] == "NA"


def test_a_footer_is_cut_off_and_noted():
    sheet = opened('Report\nx,y\n5",a\n6,b\nTotal,\n')
    assert as_lists(sheet.read()) == {"x": ['5"', "6"], "y": ["a", "b"]}
    assert sheet.notes[-1] == "passed over 1 row(s) below the table ('Total')"
    assert read("x,y\n" + '1,"a"\n' * 71 + "Total,\n") == {"x": ["1"] * 71, "y": ["a"] * 71}


def test_the_first_row_below_a_header_is_never_a_footer():
    assert read("x,y\nTotal,1\n") == {"x": ["Total"], "y": [1]}
    assert read("x,y\nant,1\nTotal,1\n") == {"x": ["ant"], "y": [1]}


def test_a_footer_is_looked_for_in_the_last_lines_alone():
    sheet = opened("x,y\n" + "1,a\n" * 61 + "# note\n" * 59, separator=",")
    assert "passed over 58 row(s)" in sheet.notes[0]
    for width, footer_rows in ((999, 7), (1000, 6)):
        row = "1" + "," * (width - 1) + "\n"
        sheet = opened(row * 8 + "# note\n" * 7, separator=",", header=False, skip=0)
        assert f"passed over {footer_rows} row(s)" in sheet.notes[0]


def test_the_end_of_a_long_quoted_cell_is_not_taken_for_a_footer():
    cell = "line\n" * 70 + "the end"
    assert read(f'x,y\n1,a\n2,"{cell}"\n') == {"x": [1, 2], "y": ["a", cell]}
    assert read(f'x,y\n1,"{cell}"\n2,"b"\n') == {"x": [1, 2], "y": [cell, "b"]}


def test_a_row_may_be_far_longer_than_the_first():
    cell = "b" * 10_000
    assert read(f"x,y\n1,a\n2,{cell}\n3,a\n")["y"] == ["a", cell, "a"]


def test_runs_of_whitespace_separate_cells():
    assert read("x  y\n 1 \t a\n2   b \n") == {"x": [1, 2], "y": ["a", "b"]}


def test_a_row_is_known_by_its_line():
    sheet = opened('x,y,z\n1,"a\nb",c\n\n,\n,,\n2,,c\n')
    assert len(sheet.read()) == 3
    assert list(map(sheet.describe_row, range(3))) == ["line 2", "line 6", "line 7"]


def test_a_ragged_row_or_an_open_quote_is_refused_by_its_line():
    assert refusal(read, "x,y\n1,a\n2,b\n3\n4,a\n") == (
        "t.csv: line 4 has 1 cell(s) where the table has 2; mend or remove that line"
    )
    assert refusal(read, 'Report\nx,y\n1,a\n2,"b\n3,a\n') == (
        "t.csv: line 4 has a quote that never closes; close or remove it"
    )


def test_a_ragged_row_with_gaps_and_a_quote_in_the_first_byte_are_refused_too():
    assert "line 3 has 3 cell(s)" in refusal(read, "x,y\n1,a\n3,,\n4,a\n")
    body = TableBody(Path("t.csv"), b'"a,1\n', Dialect(","), width=2, first_line=1, end=5)
    assert "line 1 has a quote that never closes" in refusal(body.read_columns, [])


def test_a_quoted_cell_may_have_text_after_it_or_open_the_file():
    assert read('x,y\n1,"a"b\n')["y"] == ["ab"]
    assert read('"a" ,1\n"b" ,2\n', header=False) == {"1": ["a", "b"], "2": [1, 2]}


def test_a_header_without_rows_is_refused():
    for text in ("x,y", "x,y\n", "x,y\n\n\n"):
        assert refusal(read, text) == "t.csv: it holds no rows; check the file"


def test_a_failure_that_no_line_explains_is_passed_on():
    body = TableBody(Path("t.csv"), b"\xff,1\n", Dialect(","), width=2, first_line=1, end=4)
    message = refusal(body.read_columns, [0])
    assert message.startswith("t.csv cannot be parsed (")
    assert message.endswith("); check its quotes")


@pytest.mark.parametrize("last_row", ["7,0.5,,a", "7.5,0.5,3,a", "7,low,,a", f"{2**53 + 1},1,,a"])
def test_a_large_file_is_read_alike_whatever_turns_up_below_its_first_block(monkeypatch, last_row):
    content = ("7,0.5,,a\n" * 200 + last_row + "\n").encode()
    body = TableBody(Path("t.csv"), content, Dialect(","), 4, first_line=1, end=len(content))
    expected = body.read_columns([])
    monkeypatch.setattr(table_body, "LARGE_BYTES", 0)
    monkeypatch.setattr(table_body, "SMALLEST_BLOCK_BYTES", 100)
    monkeypatch.setattr(table_body, "ROWS_PER_BLOCK", 1)
    assert body.read_columns([]) == expected
