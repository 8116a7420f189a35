"""Which column of a file holds the ids, and how the others are read."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from small_files import csv, refusal, with_ids

from mcs_cli.blending.table import ReadingOptions, open_table
from mcs_cli.data.source import Format


def opened(text, likely=(), **options):
    return open_table(csv(text), ReadingOptions(**options), likely)


def of_columns(missing=None, **columns):
    """A table of these columns, whose cells are parted by commas."""
    cells = [column.split(",") for column in columns.values()]
    lines = [",".join(row) for row in zip(*cells, strict=True)]
    return opened(with_ids(",".join(columns), *lines), layout=Format(missing=missing, header=True))


NO_HEADER = Format(header=False)


@pytest.mark.parametrize(
    ("text", "options", "id_column"),
    [
        ("p,q,ID / .5,.5,1", {}, "ID"),
        ("p,q,id,case / .5,.5,1,x", {"id_column": "Case"}, "case"),
        ("p,q,id,case / .5,.5,1,x", {"likely": ["other", "case"]}, "case"),
        ("p,PassengerId / .5,1", {}, "PassengerId"),
        ("p,q,PassengerId / .5,.5,1", {}, None),
        ("Unnamed: 0,key,p / 0,1,.5", {}, "key"),
        ("p,Unnamed: 0 / .5,0", {}, "Unnamed: 0"),
        ("Unnamed: 0,Unnamed: 1,p / 0,0,.5", {}, "Unnamed: 0"),
        (",key,p / 0,1,.5", {"likely": ["unnamed 1"]}, "key"),
        ("fold_id,p / 1,.5 / 2,.5", {}, None),
        ("user_id,p / 1,.5 / 2,.5", {"group": "user_id"}, None),
        ("kind,p / a,.5 / b,.5", {"target": "Kind"}, None),
        ("kind / a / b", {}, None),
        # Where no name tells, the first column's cells may.
        ("who,p / ann,.5 / bob,.5", {}, "who"),
        ("who,p / 1,.5 / 2,.5", {}, "who"),
        ("who,p / ann,.5 / ann,.5", {}, None),
        ("who,p / 2,.5 / 2,.5", {}, None),
        ("who,p / 0,.5 / 1,.5", {}, None),
        ("who,p / 2,.5 / 3.5,.5", {}, None),
        ("who,p / 2,.5 / ,.5 / 3,.5", {}, None),
        ("who,p / ann,.5 / 5%,.5", {}, None),
        ("x,.5 / y,.5", {"layout": NO_HEADER, "id_column": "case"}, "1"),
    ],
)
def test_the_id_column(text, options, id_column):
    table = opened(text, **options)
    assert table.id_column == id_column
    assert id_column not in table.names
    assert (table.ids is None) == (id_column is None)


@pytest.mark.parametrize("header", ["id,p", ",p"])
def test_ids_stay_as_they_are_typed(header):
    assert opened(f"{header} / 1e3,.5 / 2.0,.5").ids.to_pylist() == ["1e3", "2.0"]


def test_dates_are_not_taken_for_ids():
    days = pd.to_datetime(["2024-01-01", "2024-01-02"])
    pd.DataFrame({"day": days, "p": [0.5, 0.25]}).to_parquet("a.parquet")
    table = open_table(Path("a.parquet"), ReadingOptions())
    assert table.ids is None
    assert not table.holds_numbers("day")


def test_a_column_without_a_name_is_dropped_and_others_are_found_in_any_case():
    table = opened("id,Net,,svm / 1,.5,x,.5")
    assert table.names == ["Net", "svm"]
    assert [table.find("net"), table.find("lgbm"), table.find(None)] == ["Net", None, None]
    assert table.require("SVM") == "svm"
    assert "'lgbm'" in refusal(table.require, "lgbm")


def test_a_file_needs_the_named_id_column_and_one_more():
    assert "'case'" in refusal(opened, "id,p / 1,.5", id_column="case")
    assert refusal(opened, "id / a / b") == "a.csv: it has no column beside its ids; check the file"


def test_what_the_reader_guessed_is_logged(caplog):
    with caplog.at_level("INFO", "mcs_cli"):
        opened("0.25,0.75 / 0.5,0.5")
    (message,) = caplog.messages
    assert message.startswith("a.csv: ")
    assert "header" in message


def test_a_column_holds_numbers_if_half_of_its_texts_are_and_fractions_if_any_is():
    table = of_columns(
        whole="1,2,3,4",
        one_fraction="1,2,3,4.5",
        with_gap="1,,3,4",
        empty=",,,",
        gaps_in_words="NA,-,None,1",
        only_gaps="NA,-,None,NA",
        half="1,2,a,b",
        half_with_fraction="1,2.5,a,b",
        too_few="1.5,a,b,b",
        percent="5%,10%,100%,0%",
        weights="1kg,2kg,3kg,4kg",
        zero_beside_word="0,0,0,a",
    )
    no_numbers = [name for name in table.names if not table.holds_numbers(name)]
    assert no_numbers == ["empty", "only_gaps", "too_few", "weights"]
    fractions = [name for name in table.names if table.holds_fractions(name)]
    assert fractions == ["one_fraction", "half_with_fraction", "percent"]


def test_words_for_gaps_are_no_numbers():
    np.save("a.npy", ["NA", "-"])
    assert not open_table(Path("a.npy"), ReadingOptions()).holds_numbers("prediction")


def test_a_fraction_is_found_however_late_it_comes():
    table = opened("p" + " / 1" * 1500 + " / 0.5")
    assert table.holds_fractions("p")


def test_numbers_are_read_with_their_gaps_and_percent_signs():
    table = of_columns(["void"], plain="0.5,,2", percent="5%,NA,50", declared="0.5,void,-")
    assert_allclose(table.numbers("plain"), [0.5, np.nan, 2])
    assert_allclose(table.numbers("percent"), [0.05, np.nan, 0.5])
    assert_allclose(table.numbers("declared"), [0.5, np.nan, np.nan])


def test_a_stray_word_among_numbers_is_named():
    message = refusal(of_columns(p="0.5,0.25,high").numbers, "p")
    assert "'high' on line 4" in message
    assert "`missing: [high]` if that is a gap" in message


def test_numbers_with_both_decimal_marks_are_refused_for_that():
    table = opened("id;p / x;0,25 / y;0.75")
    assert "decimal" in refusal(table.numbers, "p")


def test_na_is_a_gap_among_numbers_and_booleans_but_a_class_among_words():
    table = of_columns(
        ["void"],
        numbers="1.0,NA,-2.00,1",
        booleans="True,NA,false,TRUE",
        words="EU,NA,void,1",
        guarded="'=x,b,b,'=x",
    )
    for name, spellings, codes in [
        ("numbers", ["1", "-2"], [0, -1, 1, 0]),
        ("booleans", ["True", "false"], [0, -1, 1, 0]),
        ("words", ["EU", "NA", "1"], [0, 1, -1, 2]),
        ("guarded", ["=x", "b"], [0, 1, 1, 0]),
    ]:
        labels = table.labels(name)
        assert (labels.spellings, labels.codes.tolist()) == (spellings, codes)
