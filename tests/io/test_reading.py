"""Choosing a file's reader, and the readers of parquet and LIBSVM."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from small_sheets import as_lists, opened, read, refusal

from mcs_cli.core import limits
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Expected

PARQUET = Path("t.parquet")


def test_the_suffix_is_read_in_any_case_and_before_gz():
    assert suffix_of(Path("Table.v2.XLSX.gz")) == ".xlsx"
    assert refusal(opened, "x,y\n1,2", "t.rds") == (
        "t.rds is an R file, which mcs does not read; save it as CSV"
    )


def test_a_parquet_files_index_comes_first_and_its_categoricals_are_nominal():
    table = pd.DataFrame({"x": [1.5, 2], "y": pd.Categorical(["a", "b"]), "id": ["p", "q"]})
    table.set_index("id").to_parquet(PARQUET)
    sheet = open_sheet(PARQUET, Format())
    assert (sheet.names, sheet.declared.nominal) == (["id", "x", "y"], {"y"})
    assert as_lists(sheet.read()) == {"id": ["p", "q"], "x": [1.5, 2], "y": ["a", "b"]}
    assert (sheet.has_header, sheet.header_line, sheet.describe_row(0)) == (True, 1, "row 1")


def test_a_parquet_file_that_cannot_be_used_is_refused(monkeypatch):
    assert "there is no file t.parquet" in refusal(open_sheet, PARQUET, Format())
    assert "t.parquet is not readable parquet" in refusal(opened, "x,y", "t.parquet")
    parquet.write_table(pa.table([[1], [2]], names=["x", "x"]), PARQUET)
    assert refusal(open_sheet, PARQUET, Format()) == "t.parquet names a column twice; rename one"

    def locked(path):
        raise PermissionError("denied")

    monkeypatch.setattr(Path, "read_bytes", locked)
    assert "close any program that has it open" in refusal(open_sheet, PARQUET, Format())


def test_libsvm_is_known_by_its_look_and_its_columns_by_their_indices():
    assert read("1 1:5 3:7\n-1 3:8\n", "t.txt") == {
        "1": [5, 0],
        "2": [0, 0],
        "3": [7, 8],
        "class": [1, -1],
    }
    assert read("1 0:5 1:6\n", "t.txt") == {"0": [5], "1": [6], "class": [1]}
    assert read("1\n", "t.svm") == {"class": [1]}


def test_another_libsvm_file_gets_trainings_columns():
    expected = Expected(["2", "4"], ["2", "4", "class"])
    assert read("1 1:5 2:6\n", expected=expected) == {"2": [6], "4": [0], "class": [1]}


def test_a_faulty_or_huge_libsvm_file_is_refused(monkeypatch):
    assert "t.svm is not in LIBSVM's format" in refusal(opened, "1 a:b\n", "t.svm")
    monkeypatch.setattr(limits, "TABLE_CELLS", 5)
    assert "6 cells in t.svm is over the limit" in refusal(opened, "1 3:1\n0 1:1\n", "t.svm")
