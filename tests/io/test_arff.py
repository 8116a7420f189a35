"""ARFF and KEEL files: what they declare, their rows, and their refusals."""

import pytest
from small_sheets import opened, read, refusal

from mcs_cli.data.frame import FormatDeclarations

ATTRIBUTES = """@relation r
@attribute x numeric
@attribute note string
@attribute code {1, 02}
@attribute y {no, 'a {b}'}
"""
HEADER = ATTRIBUTES + "@data\n"


def test_the_last_attribute_is_the_target_unless_keel_lists_another():
    nominal = frozenset(["code", "y"])
    assert opened(HEADER).declared == FormatDeclarations("y", nominal)
    sheet = opened(ATTRIBUTES + "@inputs x, 'y'\n@output code\n@data\n")
    assert sheet.declared == FormatDeclarations("code", nominal, frozenset(["note"]))


def test_plain_quoted_and_sparse_rows_give_the_same_columns():
    rows = [
        "1.5,7,02,no",
        "<null>,8,1,no",
        "% a comment",
        "<null>, 'say \"a\"', 1, 'a {b}'",
        "2 9 1 no",
        "{0 4, 2 02}",
        "{3 'a {b}'}",
        "{}",
    ]
    assert read(HEADER + "\n".join(rows)) == {
        "x": [1.5, None, None, 2, 4, 0, 0],
        "note": ["7", "8", 'say "a"', "9", "0", "0", "0"],
        "code": ["02", "1", "1", "1", "02", "1", "1"],
        "y": ["no", "no", "a {b}", "no", "no", "a {b}", "no"],
    }


def test_a_bare_value_may_hold_a_space():
    assert read(HEADER + "1,two words,1,no")["note"] == ["two words"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ATTRIBUTES, "it has no @data line after its @attribute lines"),
        ("@relation r\n@data\n1,2", "it has no @data line after its @attribute lines"),
        (ATTRIBUTES + "@attribute x real", "line 6 declares 'x' again"),
        (ATTRIBUTES + "@attribute z relational", "line 6 declares the type 'relational'"),
        (HEADER, "it holds no rows"),
        (HEADER + "1,a,1,no\n\n1,a,1,yes\n1,a,1,so", "'y' has 'yes' on line 9, which its @attr"),
        (HEADER + "1,a,1,no\n1,a,1,no,{5}", "line 8 gives its row a weight"),
        (HEADER + "1 {5}", "line 7 gives its row a weight"),
        (HEADER + "{4 1}", "line 7 is not a sparse row"),
        (HEADER + "{-1 no}", "line 7 is not a sparse row"),
        (HEADER + "{0 1, 2}", "line 7 is not a sparse row"),
        (HEADER + "1,a,1", "line 7 has 3 cell(s) where the table has 4"),
    ],
)
def test_a_refusal_names_the_files_own_line(text, message):
    assert refusal(read, text, "t.arff").startswith(f"t.arff: {message}")


def test_a_quoted_question_mark_is_a_value_only_where_it_is_declared():
    header = "@relation r\n@attribute a {'?',T}\n@attribute b {F,T}\n@attribute c numeric\n@data\n"
    assert read(header + "'?','?','?'\n?,T,1\nT,F,2\n", "t.arff") == {
        "a": ["'?'", None, "T"],
        "b": [None, "T", "F"],
        "c": [None, 1, 2],
    }
