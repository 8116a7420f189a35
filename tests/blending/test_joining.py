"""Prediction files are joined by id and by class, whatever rows or classes some lack."""

import pytest
from helpers import TWO_PREDICTIONS, table, write
from numpy.testing import assert_allclose


@pytest.mark.parametrize("rule", ["mean", "product", "min", "dempster", "vote", "median"])
def test_a_source_says_nothing_of_a_row_or_a_class_that_it_lacks(mcs, rule):
    first = write("a.csv", "id,a,b,c\n1,0.1,0.1,0.8\n2,0.2,0.7,0.1\n")
    done = mcs("fuse", first, write("b.csv", "id,a,b\n1.0,0.5,0.5\n"), "--rule", rule)
    assert table(done.out)["prediction"].tolist() == ["c", "b"]
    assert table(done.out).iloc[1].equals(table(mcs("fuse", first, "--rule", rule).out).iloc[1])
    assert "b.csv lacks 1 row" in done.err


def test_files_are_joined_by_id_and_class_name(mcs):
    second = write("second.csv", "c;ID;b;note\n0,5;1;0,5;ok\n0,9;01;0,1;\n")
    fused = table(mcs("fuse", write("first.csv", TWO_PREDICTIONS), second, "--rule", "mean").out)
    assert fused.columns.tolist() == ["id", "prediction", "a", "b", "c"]
    assert fused[["id", "prediction"]].to_numpy().tolist() == [["01", "c"], ["1", "b"]]
    assert_allclose(fused[["a", "b", "c"]], [[0.4, 0.15, 0.45], [0.2, 0.55, 0.25]])
