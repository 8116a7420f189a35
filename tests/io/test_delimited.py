"""Delimited text as people save it, and any other text or bytes."""

from pathlib import Path

import numpy as np
import pytest
from animals import CLEAN, HEADER, ROWS, lines, same_as_clean
from helpers import ROOT, dataset, write
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli import InputError

FORMS = {
    "tabs": lines("\t"),
    "bars": lines("|"),
    "decimal commas": lines(";").replace(".", ","),
    "quoted decimal commas": lines(cell=lambda cell: f'"{cell}"').replace(".", ","),
    "runs of whitespace": lines(" \t ", cell=lambda cell: cell or "?"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": lines("\t").encode("utf-16"),
    "gbk": ("这是一份关于动物的测量记录\n\n" + CLEAN).encode("gbk"),
    "titles": "Animals, measured\n\n" + CLEAN,
    "padded titles": "Animals,,,\nExported,2024-01-01,,\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + lines(";"),
    "percent signs": lines(rows=[[f"{row[0]}%", *row[1:]] for row in ROWS]),
    "single quotes": lines(cell=lambda cell: f"'{cell}'"),
    "a total and a note": CLEAN + "Total,99,,\n\nSource: our own\n",
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n", 5) + "\n  \n",
    "stray spaces": lines(cell=lambda cell: f" {cell} "),
    "full-width digits": CLEAN.replace("1.25", "１．２５"),
    "no header": lines(header=None),
    "question marks": lines(cell=lambda cell: cell or "?"),
    "NA": lines(cell=lambda cell: cell or "NA"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no last line break": CLEAN.rstrip(),
    "pandas index": lines(
        header=["", *HEADER], rows=[[str(i), *row] for i, row in enumerate(ROWS)]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_as_people_save_it(form):
    content = FORMS[form]
    Path("saved.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert same_as_clean("saved.csv")


def test_seeds_as_uci_has_it_with_runs_of_tabs_and_no_header():
    codes = {"Kama": "1", "Rosa": "2", "Canadian": "3"}
    text = ""
    for row, line in enumerate((ROOT / "datasets/seeds.csv").read_text("utf-8").splitlines()[1:]):
        *values, variety = line.split(",")
        tabs = "\t\t" if row % 20 == 7 else "\t"
        text += "\t".join(values) + tabs + codes[variety] + "\n"
    assert dataset(write("seeds.txt", text)).digest == dataset("seeds").digest


def test_western_accents_in_a_windows_code_page():
    text = CLEAN.replace("猫", "café").replace("狗", "größe")
    assert dataset(write("old.csv", text, "cp1252")).class_list.names == ["café", "größe"]


PIECES = [
    *",;\t|\"' \n\r{}%?\0",
    "\n",
    "\n",
    "1",
    "2.5",
    "1,5",
    "a",
    "猫",
    "1e999",
    "9" * 30,
    "@data\n",
    "@attribute a {b}\n",
]


SOUND_TEXTS = [
    CLEAN,
    FORMS["decimal commas"],
    FORMS["runs of whitespace"],
    "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2,b\n",
    "",
]


@given(st.data(), st.sampled_from(SOUND_TEXTS))
def test_any_text_gives_a_dataset_or_a_clean_error(data, text):
    for _ in range(data.draw(st.integers(1, 12))):
        start = data.draw(st.integers(0, len(text)))
        piece = data.draw(st.sampled_from(PIECES))
        end = start + data.draw(st.integers(0, 3))
        text = text[:start] + piece + text[end:]
    loads_or_refuses("any.csv", text.encode())


@given(st.binary(max_size=200), st.sampled_from(["any.csv", "any.xlsx", "any.csv.gz"]))
def test_any_bytes_give_a_dataset_or_a_clean_error(content, name):
    loads_or_refuses(name, content)


def loads_or_refuses(name, content):
    Path(name).write_bytes(content)
    try:
        found = dataset(name)
    except InputError as error:
        assert name in str(error)
    else:
        assert len(found.class_list.names) > 1
        assert not np.isinf(found.rows.features.values).any()
