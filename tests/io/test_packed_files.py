"""Tables in gzip files and zip archives."""

import gzip
import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from helpers import dataset
from small_sheets import as_lists, opened, read, refusal

from mcs_cli.core import limits

TEXT = "x,y\n1.5,a\n2,b\n"
COLUMNS = {"x": [1.5, 2], "y": ["a", "b"]}


def zipped(**members):
    """The bytes of an archive. Two underscores in a member's name stand for a dot."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("__", "."), content)
    return file.getvalue()


def test_an_archives_one_table_is_found_among_what_comes_with_it():
    others = ["README.txt", "car.names", "Index", "docs/", ".DS_Store", "docs/._t.csv", "a.pdf"]
    content = zipped(**dict.fromkeys(others, "words"), **{"data/t.csv": TEXT})
    assert read(content, "t.zip") == COLUMNS
    assert dataset("t.zip").name == "t"


def test_the_table_in_an_archive_may_have_any_format():
    content = zipped(t__parquet=pd.DataFrame(COLUMNS).to_parquet())
    assert as_lists(opened(content, "t.parquet.zip").read()) == COLUMNS


def test_of_several_tables_the_user_names_one():
    content = zipped(train__csv=TEXT, test__csv="x\n1\n")
    assert refusal(opened, content, "t.zip") == (
        "t.zip holds 2 tables; in a spec's dataset, use `sheet: train.csv`, or `sheet: test.csv`, "
        "or unpack the one that you need"
    )
    assert read(content, "t.zip", sheet="train.csv") == COLUMNS


def test_an_archive_without_a_table_or_with_damage_is_refused():
    assert "holds no table" in refusal(opened, zipped(README__md="hello"), "t.zip")
    assert "not a readable zip archive" in refusal(opened, zipped(t__csv=TEXT)[:-30], "t.zip")


@pytest.mark.parametrize("suffix", ["csv.gz", "zip", "xlsx"])
def test_what_unpacks_past_the_limit_is_refused(suffix, monkeypatch):
    pd.DataFrame(COLUMNS).to_excel("t.xlsx", index=False)
    content = {
        "csv.gz": gzip.compress(TEXT.encode()),
        "zip": zipped(t__csv=TEXT),
        "xlsx": Path("t.xlsx").read_bytes(),
    }[suffix]
    assert read(content, f"t.{suffix}") == COLUMNS
    monkeypatch.setattr(limits, "UNPACKED_BYTES", len(TEXT) - 1)
    assert f"t.{suffix} unpacks to over the limit" in refusal(opened, content, f"t.{suffix}")
