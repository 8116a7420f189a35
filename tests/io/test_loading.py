"""From a file to a dataset: its labels, the reading options and the refusals."""

import json
from pathlib import Path

import pytest
from animals import CLEAN, ROWS, lines
from helpers import dataset, write

from mcs_cli import InputError


@pytest.mark.parametrize(
    "labels",
    [
        ("cat", "act"),
        ("-1", "1"),
        ("01", "1"),
        ("None", "low"),
        ("yes", "no"),
        ("True", "FALSE"),
    ],
)
def test_labels_stay_the_text_that_was_typed(labels):
    rows = [[*row[:3], labels[i % len(labels)]] for i, row in enumerate(ROWS)]
    assert dataset(write("labels.csv", lines(rows=rows))).class_list.names == sorted(
        labels, key=str.casefold
    )


def changed(row, cells):
    return lines(rows=[*ROWS[:row], cells, *ROWS[row + 1 :]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (changed(5, ["1", "2", "猫"]), "line 7 has 3 cell"),
        (changed(0, ["1", "2", "red", "猫", "more"]), "line 2 has 5 cell"),
        (changed(5, ["1", "2", "red", "猫", "more"]), "line 7 has 5 cell"),
        ("\n\n" + changed(5, ["oops", "2", "red", "猫"]), "'size' has 'oops' on line 9"),
        (changed(5, ["1", "2", '"red', "猫"]), "line 7"),
        (lines(rows=[[*row[1:3], "a", row[0]] for row in ROWS]), "'kind' looks continuous"),
        (CLEAN.replace("狗", "猫"), "single class '猫'"),
        ("class,note\na,seen\nb,seen\na,seen\n", "'class' looks more like the classes"),
        (CLEAN.replace("weight", "size"), "'size' twice"),
        (
            lines(";", rows=[[f"{i + 1},234", "1", *row[2:]] for i, row in enumerate(ROWS)]),
            "`decimal`",
        ),
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a\n1\n2\n", "feature column and a label column"),
    ],
)
def test_a_refusal_names_the_line_or_the_column(text, message):
    Path("bad.csv").write_bytes(text.encode())
    with pytest.raises(InputError, match=message):
        dataset("bad.csv")


def test_rows_without_a_label_are_left_out_and_reported(mcs):
    done = mcs(
        "data", "show", write("gaps.csv", changed(4, ["1", "2", "red", "?"])), "--format", "json"
    )
    assert "23 rows, 3 features (1 nominal: colour), target 'kind' with 2 classes" in done.err
    assert "1 row(s) without a label, the first on line 6" in done.err
    shown = json.loads(done.out)
    assert [shown[key] for key in ("rows", "features", "nominal", "missing")] == [23, 3, 1, 1]
    assert shown["classes"] == {"猫": 11, "狗": 12}


def test_overrides():
    rows = "".join(f"{i % 2},{i % 3},{i / 7}\n" for i in range(9))
    write("plain.csv", "junk,junk2,junk3\nmore,junk,here\n" + rows)
    layout = {"skip": 2, "header": False, "separator": ",", "encoding": "ascii"}
    found = dataset("plain.csv", target=1, nominal=2, drop=3, **layout)
    assert found.class_list.names == ["0", "1"]
    assert found.schema.nominal == ["2"]
    assert found.unused == ["3"]
    with pytest.raises(InputError, match="did you mean 'junk2'"):
        dataset("plain.csv", target="jnuk2")
