"""Finding a text table's separator and quote, and splitting its rows."""

import pytest
from small_sheets import refusal

from mcs_cli.data.source import Format
from mcs_cli.io.dialect import Dialect, find_dialect


def dialect_of(text, **options):
    return find_dialect(text.encode(), Format(**options))


def test_rows_know_their_lines_past_skipped_and_blank_lines_and_cells_of_two_lines():
    content = b'title\na , "b,c"\n \n"d\ne",f\n,\ng\n'
    assert list(Dialect(",").rows(content, skip=1)) == [
        (2, ["a", "b,c"]),
        (4, ["d\ne", "f"]),
        (6, ["", ""]),
        (7, ["g"]),
    ]


def test_whitespace_is_any_run_of_spaces_and_tabs():
    assert list(Dialect(" ").rows(b' a \t b\t"c d" \n')) == [(1, ["a", "b", "c d"])]
    assert Dialect(" ").tightened(b' a \t "b  c"  d \ne\tf') == b'a "b  c" d\ne f'


def test_an_open_quote_is_refused_only_if_parsing_is_strict():
    content = b'a,b\n"c,d\n'
    assert list(Dialect(",").rows(content))[-1] == (2, ["c,d"])
    assert refusal(list, Dialect(",").rows(content, strict=True)) == (
        "line 2 has a quote that never closes; close or remove it"
    )


def test_spaces_are_removed_around_quotes_but_not_within_them():
    assert Dialect(",").tightened(b'1 , "a , b" \n 2,"c"') == b'1,"a , b"\n2,"c"'
    for content in (b"1 , a", b'1 ,"a"'):
        assert Dialect(",").tightened(content) == content


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("a;b,c|d\te\n", "\t"),  # a tie goes to the earlier
        ("a,b|c\nd,e|f\n", ","),
        ("a;b,c\nd;e,f\ng,h\n", ","),  # all rows agree
        ("a,b;1\nc,d;2\ne,f\n", ","),  # which counts for more than numbers
        ("a;b,1\nc;d,2\n", ","),  # and otherwise numbers decide
        ("1;2\n3;4\na,b\nc,d\ne,f\n", ","),
        ("t\na;b,c\na;b,c\na;b,c\nb,c\n", ","),  # more rows agree
        ("a,b\na,b\na,b\n1;2;3,4,5\n1;2;3,4,5\n", ","),
        ("a,b\n,\n,,\n", ","),  # empty rows do not count
        (",\n,\n", "\t"),
        ("a,b\na,b,c\na,b,c,d\n", ","),  # a poor fit is better than none
        ("1\t2\t\ta\n3\t4\tb\n", " "),
        ("1 2 a\n3 4 b\n", " "),
        ("1 2 a,b\n3 4 c\n", " "),
        ("1 2 a,b\n3 4 c,d\n", ","),
        ("1 2 a;b\n3 4 c;d\n", ";"),
    ],
)
def test_the_separator_gives_rows_one_width_and_then_the_most_numbers(text, separator):
    assert dialect_of(text).separator == separator


def test_a_separator_that_most_rows_agree_on_beats_one_that_gives_more_numbers():
    ragged_numbers = "a,b;1;2\n" * 2 + "a,b;1;2;3\n"
    assert dialect_of(ragged_numbers + "title\n").separator == ","
    assert dialect_of(ragged_numbers + "a,b;1;2\ntitle\n").separator == ";"


def test_a_few_numbers_more_do_not_decide():
    assert dialect_of("a;b,c\n" * 19 + "a;b,1\n").separator == ";"


def test_a_separator_is_judged_on_sixty_rows_and_its_numbers_on_the_last_twenty():
    assert dialect_of("a;b,c\n" * 59 + "b,c\n").separator == ","
    assert dialect_of("a;b,c\n" * 60 + "b,c\n").separator == ";"
    assert dialect_of("1;b,c\n" * 30 + "a;b,1\n" * 20).separator == ","
    assert dialect_of("1 2 a\n" + "1 2 a,b\n" * 20).separator != " "
    assert dialect_of("1 2 a\n" + "1 2 a,b\n" * 19).separator == " "


def test_the_users_separator_and_skipped_lines_are_heeded():
    assert dialect_of("a,b\n", separator="tab").separator == "\t"
    assert dialect_of("a;b\nc;d\ne,f\n", skip=2).separator == ","
    assert dialect_of("a,b\n").separator == ","


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("a,b", '"'),
        ("'a',b", "'"),
        ("'a',it's", "'"),
        ("'a',it's,he's", '"'),
        ("'a',5\"", "'"),
        ("'a',\"b\"", '"'),
    ],
)
def test_single_quotes_must_mostly_enclose_cells_and_outnumber_double_ones(text, quote):
    assert dialect_of(text).quote == quote
