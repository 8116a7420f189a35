"""The rows of types and flags in Orange's .tab files."""

from pathlib import Path

import pytest
from small_sheets import raw_rows

from mcs_cli.data.frame import FormatDeclarations
from mcs_cli.io.orange import split_orange_header


def test_types_and_flags_declare_the_columns_and_are_no_data():
    rows = raw_rows("a,b,c,d,e,f\nc,d,yes no,s,,c\nw,class unit=cm,c,meta,i,weight\n1,2,3,4,5,6")
    kept, declared = split_orange_header(Path("t.tab.gz"), rows)
    assert kept == [rows[0], rows[3]]
    assert declared == FormatDeclarations("b", frozenset("bc"), frozenset("de"), weight="a")


def test_the_row_of_flags_may_be_blank_or_short():
    for flags in ("", "m=1"):
        rows = raw_rows(f"a,b,c\nc,d\n{flags}\n1,2,3")
        kept, declared = split_orange_header(Path("t.tab"), rows)
        assert kept == [rows[0], rows[-1]]
        assert declared == FormatDeclarations(nominal=frozenset("b"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "a,b\nc,d\n,class"),
        ("t.tab", "a,b\n,\n,class"),
        ("t.tab", "a,b\nc,red\n,class"),
        ("t.tab", "a,b\nc,d\nred,class"),
    ],
)
def test_any_other_file_is_left_as_it_is(name, text):
    rows = raw_rows(text)
    assert split_orange_header(Path(name), rows) == (rows, FormatDeclarations())
