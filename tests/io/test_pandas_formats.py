"""JSON, and the files of Stata, SAS and SPSS."""

import json
from datetime import datetime
from pathlib import Path

import pandas as pd
import pytest
from small_sheets import opened, read, refusal

from mcs_cli.io import pandas_formats

COLUMNS = {"x": [1.5, None, 0], "y": ["a", "b", "é"]}
TABLE = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_is_read_in_each_of_pandas_layouts(orient):
    columns = read(TABLE.to_json(orient=orient), "t.json")
    columns.pop("index", None)
    assert columns == COLUMNS


@pytest.mark.parametrize("name", ["t.jsonl", "t.json", "t.txt"])
def test_json_lines_are_known_by_their_look(name):
    assert read(TABLE.to_json(orient="records", lines=True) + "\n", name) == COLUMNS


def test_json_may_hold_lists_of_columns_lists_of_cells_or_one_record():
    assert read(json.dumps(COLUMNS), "t.json") == COLUMNS
    assert read('{"x": 1, "y": "a"}', "t.json") == {"x": [1], "y": ["a"]}
    assert read('{"": 1}', "t.json") == {"unnamed 1": [1]}
    assert read("[[1, 2], [3, 4]]", "t.json") == {"1": [1, 3], "2": [2, 4]}
    assert not opened("[[1, 2], [3, 4]]", "t.json").has_header


def test_nested_objects_become_columns_and_long_ids_stay_exact():
    records = [{"id": 2**60 + 1, "home": {"at": {"x": 1}}, "tags": ["a"]}, {"home": None}]
    assert read(json.dumps({"count": 2, "items": records}), "t.json") == {
        "id": [str(2**60 + 1), None],
        "home.at.x": [1, None],
        "tags": ["['a']", None],
    }


@pytest.mark.parametrize("text", ["x,y", '{"x": 1}\n{"x": ', "5", "[]", '{"a": [1], "b": []}'])
def test_json_that_holds_no_table_is_refused(text):
    assert refusal(opened, text, "t.json").startswith("t.json")


def test_stata_gives_its_labels_and_its_dates():
    day = datetime(2024, 3, 31)
    TABLE.assign(y=TABLE["y"].astype("category"), day=day).to_stata("a.dta", write_index=False)
    assert read(Path("a.dta").read_bytes(), "t.dta") == COLUMNS | {"day": [day] * 3}


def test_sas_transport_files_and_spss_files_are_read():
    pyreadstat = pytest.importorskip("pyreadstat")
    columns = {"X": [1.5, None, 0] * 5, "Y": [1, 2, 2] * 5}
    numbers = pd.DataFrame(columns)
    pyreadstat.write_xport(numbers, "a.xpt", file_format_version=5)
    assert read(Path("a.xpt").read_bytes(), "t.xpt") == {
        "X": [1.5, None, 0] * 5,
        "Y": [1, 2, 2] * 5,
    }
    pyreadstat.write_sav(numbers, "a.sav", variable_value_labels={"Y": {1: "no", 2: "yes"}})
    assert read(Path("a.sav").read_bytes(), "t.sav")["Y"] == ["no", "yes", "yes"] * 5


def test_without_the_extra_an_spss_file_names_it(monkeypatch):
    monkeypatch.setattr(pandas_formats, "find_spec", lambda name: None)
    assert "its `spss` extra" in refusal(opened, "", "t.sav")


@pytest.mark.parametrize("suffix", [".dta", ".sas7bdat", ".xpt"])
def test_a_damaged_file_is_refused(suffix):
    assert f"t{suffix} is not a readable S" in refusal(opened, "x,y\n1,2\n", f"t{suffix}")


def test_a_key_that_the_first_record_lacks_is_not_put_last():
    assert opened('[{"y": "a"}, {"x": 1, "y": "b"}]', "t.json").names == ["x", "y"]
