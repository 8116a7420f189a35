"""From a file to a dataset: its labels, the reading options and the refusals."""

import json
from pathlib import Path

import pytest
from animals import CLEAN, ROWS, lines
from helpers import dataset, write

from mcs_cli import InputError
from mcs_cli.data.source import DataSource
from mcs_cli.io.loading import NotFetchedError, load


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
        ("class,state\na,seen\nb,seen\na,new\n", "'class' looks more like the classes"),
        (
            lines(";", rows=[[f"{i + 1},234", "1", *row[2:]] for i, row in enumerate(ROWS)]),
            "`decimal: .`",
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


def logged_for(text, caplog):
    caplog.clear()
    caplog.set_level("INFO", "mcs_cli")
    dataset(write("t.csv", text))
    return caplog.messages


def test_what_was_read_is_described(caplog):
    assert logged_for("Report\nx,y\n1.5,a\n2.5,b\n", caplog)[0] == (
        "Read t.csv: 2 rows, 1 feature (none nominal), target 'y' with 2 classes (a, b)\n"
        "  skipped 1 title row(s) (`skip` overrides)"
    )
    text = "day,colour,y\n2024-01-31,red,a\n2024-02-01,red,b\n"
    assert "2 features (1 nominal: colour; dates: day)" in logged_for(text, caplog)[0]


def test_a_description_lists_eight_names_and_twenty_notes(caplog):
    def described(columns, cell):
        header = ",".join(f"c{number}" for number in range(columns))
        cells = f"{cell}," * columns
        return logged_for(f"{header},y\n{cells}a\n{cells}b\n", caplog)[0]

    assert "c6, c7)" in described(8, "red")
    assert "c6, c7, ...)" in described(9, "red")
    last_note = "read 'c19' as numbers in '%'"
    assert described(20, "5%").endswith(last_note)
    assert described(21, "5%").endswith(f"{last_note}\n  and 1 more notes")


def test_a_datasets_cautions_are_logged(caplog):
    rows = "".join(f"{number % 7}.5,{'pq'[number % 2]},{number % 2}\n" for number in range(60))
    messages = logged_for("x,leak,y\n" + rows, caplog)
    cautions = dataset("t.csv").cautions
    assert cautions
    assert messages[1 : len(cautions) + 1] == [f"in t, {caution}" for caution in cautions]


def test_paths_are_relative_to_the_given_folder():
    Path("data").mkdir()
    write("data/train.csv", "x,y\n1.5,a\n2.5,b\n")
    write("data/test.csv", "x,y\n2,a\n")
    source = DataSource(path="train.csv", test="test.csv")
    assert load(source, Path("data")).values[0].tolist() == [1.5, 2.5, 2]


def test_a_named_dataset_is_shipped_generated_or_fetched():
    assert dataset("iris", nominal=[]).schema.nominal == []
    first_feature = dataset("iris").schema.names[0]
    assert dataset("iris", nominal=first_feature).schema.nominal == [first_feature]
    assert dataset("discs").name == "discs"
    with pytest.raises(NotFetchedError, match="run `mcs data fetch`"):
        dataset("vertebral")
    Path("fetched").mkdir()
    write("fetched/vertebral.csv", "x,y\n1.5,a\n2.5,b\n")
    assert len(dataset("vertebral")) == 2
