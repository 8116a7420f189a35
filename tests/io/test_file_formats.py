"""Tables in compressed, spreadsheet, Parquet, ARFF, KEEL, LIBSVM and Orange files."""

import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from animals import HEADER, ROWS, lines, same_as_clean
from helpers import blobs, dataset, write
from numpy.testing import assert_allclose
from sided_tables import sided_table
from sklearn.datasets import dump_svmlight_file

from mcs_cli import InputError


def test_gzip_and_a_workbook_with_a_cover_sheet():
    Path("saved.tsv.gz").write_bytes(gzip.compress(lines("\t").encode()))
    assert same_as_clean("saved.tsv.gz")
    assert dataset("saved.tsv.gz").name == "saved"
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("data")
    for row in [
        ["Animals"],
        [],
        HEADER,
        *([float(a), float(b) if b else None, c, d] for a, b, c, d in ROWS),
    ]:
        sheet.append(row)
    book.save("saved.xlsx")
    assert same_as_clean("saved.xlsx")
    with pytest.raises(InputError, match="did you mean 'data'"):
        dataset("saved.xlsx", sheet="date")


def test_arff_as_weka_reads_it():
    text = r"""
        % a comment
        @RELATION 'a test'
        @attribute 'leaf length'	REAL
        @attribute count integer
        @attribute shape { a, b, 'x,y' }
        @attribute class {no,'it\'s',unused}
        @data
        1.5, 3.7, 'x,y', no
        2.5	?	b	'it\'s'  % tabs
        {0 3.5, 3 "it's"}
        4.5,1,a,no
        %
    """
    found = dataset(write("weka.arff", text))
    assert (found.schema.names, found.class_list.names) == (
        ["leaf length", "count", "shape"],
        ["it's", "no"],
    )
    assert [column.categories for column in found.schema.columns] == [None, None, ["x,y", "b", "a"]]
    assert_allclose(
        found.rows.features.values, [[1.5, 3.7, 0], [2.5, np.nan, 1], [3.5, 0, 2], [4.5, 1, 2]]
    )


def test_keel_names_its_own_target():
    text = """
        @relation keel
        @attribute Kind{1,2}
        @attribute Size real[0.0,9.0]
        @attribute Code {0, 1}
        @inputs Size, Code
        @outputs Kind
        @data
        1, 0.5, 0
        2, <null>, 1
    """
    found = dataset(write("keel.dat", text))
    assert (found.target, found.schema.nominal, found.summary()["missing"]) == ("Kind", ["Code"], 1)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "ods"])
def test_other_formats_give_the_same_table(suffix):
    day = pd.Timestamp("2024-01-30") + pd.to_timedelta(np.arange(80), "D")
    frame = pd.read_csv(
        sided_table(colour=["r", "g", "b", None] * 20, day=day), parse_dates=["day"]
    )
    write_as = frame.to_parquet if suffix == "parquet" else frame.to_excel
    write_as(f"t.{suffix}", index=False)
    assert dataset(f"t.{suffix}").digest == dataset("t.csv").digest


def test_libsvm_and_orange_files_are_read_and_matlab_is_refused():
    x, y = blobs([9, 9])
    sparse = np.maximum(x, 0)
    dump_svmlight_file(sparse, y, "t.libsvm", zero_based=False)
    values = dataset("t.libsvm").rows.features.values
    assert_allclose(values, sparse[:, : values.shape[1]])  # a file does not show last columns of 0
    found = dataset(write("t.tab", "go\tsky\tnote\nd\td\ts\nclass\t\tmeta\nyes\t1\ta\nno\t2\tb\n"))
    assert (len(found), found.target, found.schema.nominal) == (2, "go", ["sky"])
    with pytest.raises(InputError, match="MATLAB"):
        dataset(write("t.mat", "anything"))


def test_a_formula_without_a_value_and_an_undeclared_arff_value_are_refused():
    book = openpyxl.Workbook()
    for row in (["a", "b", "y"], [1, "=A2*2", "p"], [2, "=A3*2", "q"]):
        book.active.append(row)
    book.save("t.xlsx")
    with pytest.raises(InputError, match="B2 holds a formula"):
        dataset("t.xlsx")
    with pytest.raises(InputError, match="'c' on line 6"):
        dataset(
            write("t.arff", "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2,c")
        )
