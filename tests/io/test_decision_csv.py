"""The cells and lines of a file of decisions."""

import numpy as np
import pyarrow as pa

from mcs_cli.io import decision_csv


def test_a_heading_keeps_a_class_from_being_read_as_a_set_or_another_column():
    headings = {
        "cat": "cat",
        "a|b": r"a\|b",
        "a\\": r"a\\",
        "ID": r"\ID",
        "belief(a)": r"\belief(a)",
    }
    for name, heading in headings.items():
        assert decision_csv.class_heading(name) == heading
        assert decision_csv.classes_in_heading(heading) == (name,)
    assert decision_csv.classes_in_heading(r"'=a | b\|c") == ("=a", "b|c")


def test_words_and_sets_are_quoted_where_they_must_be():
    assert decision_csv.header_line(["id", "a,b"]) == b'id,"a,b"\n'
    words = decision_csv.word_cells(np.array([1, -1, 0]), ["a", "=b"])
    assert words.to_pylist() == ["'=b", "", "a"]
    sets = np.array([[1, 0, 1], [0, 0, 0], [0, 1, 0]], bool)
    cells = decision_csv.set_cells(sets, ["a", "b,c", "d|e"])
    assert cells.to_pylist() == [r"a|d\|e", "", '"b,c"']


def test_ids_are_guarded_once():
    def cells(*ids):
        return decision_csv.id_cells(pa.array(ids)).to_pylist()

    assert cells("a", "1") == ["a", "1"]
    assert cells("a", None) == ["a", ""]
    assert cells("a", "b,c", "=d", "'=d") == ["a", '"b,c"', "'=d", "'=d"]


def test_shares_are_rounded_to_nine_places_and_kept_within_0_and_1():
    shares = np.array([[0.1234567896, 1.0], [-0.5, 1.5], [0.000999001, 0.9999999996]])
    assert decision_csv.share_cells(shares).to_pylist() == [
        "0.123456790,1.000000000",
        "0.000000000,1.000000000",
        "0.000999001,1.000000000",
    ]


def test_columns_are_joined_into_lines():
    columns = [pa.array(["1", "2"]), pa.array(["猫", ""])]
    assert decision_csv.join_lines(columns) == "1,猫\n2,\n".encode()
