"""A typed-in table of mass functions."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose
from small_sheets import refusal, saved_as

from mcs_cli.core import limits
from mcs_cli.data.source import Format
from mcs_cli.io.mass_file import read_masses


def masses(text):
    return read_masses(saved_as("m.csv", text), Format())


def test_sets_and_masses_are_read_as_people_type_them():
    table = masses('who,c10,{c2, c10},*,c1,\nradar,1/4,25%,0.5,-,\n,,,,,\n,,"1,000",0,0,\n')
    assert table.names == ["radar", "S2"]
    assert table.frame == ["c1", "c2", "c10"]
    assert table.sets == [0b100, 0b110, 0b111, 0b001]
    assert table.values.tolist() == [[0.25, 0.25, 0.5, 0], [0, 1, 0, 0]]


def test_a_first_column_of_numbers_names_the_sources_only_under_such_a_heading():
    assert masses("sensor,A,B\n7,1,0\n").names == ["7"]
    assert masses(",A,B\n7,1,0\n").names == ["7"]
    table = masses("1,2\n0.25,0.75\n1,0\n")
    assert (table.names, table.frame) == (["S1", "S2"], ["1", "2"])


def test_a_named_set_may_have_no_mass():
    assert masses("A,B,C\n0.5,0.5,\n").frame == ["A", "B", "C"]


def test_a_workbook_is_read_too():
    book = openpyxl.Workbook()
    book.active.append(["A", "{A, B}"])
    book.active.append([0.25, 0.75])
    book.save("m.xlsx")
    table = read_masses(Path("m.xlsx"), Format())
    assert (table.sets, table.values.tolist()) == ([0b01, 0b11], [[0.25, 0.75]])


def test_masses_are_scaled_if_rounding_explains_their_sum(caplog):
    caplog.set_level("INFO", "mcs_cli")
    table = masses("A,B,C\n1/3,1/3,1/3\n0.33,0.33,0.33\n0.333,0.333,0.333\n")
    assert_allclose(table.values, np.full((3, 3), 1 / 3))
    assert caplog.messages == [
        "Scaled the rounded masses on line 3 to sum to 1.",
        "Scaled the rounded masses on line 4 to sum to 1.",
    ]
    assert masses("A,B\n0.500,0.501\n").names == ["S1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B,C\n0.3,0.3,0.38", "the masses on line 2 sum to 0.98, not 1; mend them"),
        ("A,B\n0.500,0.5006", "the masses on line 2 sum to 1.0006, not 1"),
        ("A,B\n1/2,499/1000", "the masses on line 2 sum to 0.999, not 1"),
        ("who,A,B\nradar,1,0\nsonar,,", "the masses on line 3 sum to 0, not 1"),
        ("A,B\n1.5,-0.5", "'B' has '-0.5' on line 2, which is a negative mass"),
        ("A,B\n1,0\nmuch,0", "'A' has 'much' on line 3, which is no mass"),
        ("A,B\n0,1 kg", "'B' has '1 kg' on line 2, which is no mass"),
        ("A|B,B|A\n1,0", "the header on line 1 has one set twice, as 'A|B' and 'B|A'"),
        ("A,*\n1,0", "only the class 'A' is named"),
        ("who,*\nradar,1", "the header must name sets that are not empty"),
        ("A,B,∅\n1,0,0", "the header must name sets that are not empty"),
        ("A,B,{}\n1,0,0", "the header must name sets that are not empty"),
        ("A,B,\n1,0,0\n1,0,", "the header must name sets that are not empty"),
    ],
)
def test_a_faulty_table_is_refused(text, message):
    assert refusal(masses, text).startswith(f"m.csv: {message}")


def test_too_many_classes_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "CLASSES", 2)
    assert "3 classes is over the limit" in refusal(masses, "A,B,C\n1,0,0")
