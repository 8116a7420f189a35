"""The classes of a table: their spellings, missing labels and the positive class."""

import numpy as np
import pytest
from helpers import blobs, dataset, write, write_rows
from sided_tables import SIDE, fit_logistic, predictions, sided_table

from mcs_cli import InputError


def test_the_positive_class_is_the_rarer_unless_it_is_named():
    write_rows("t.csv", blobs([5, 15])[0], ["a"] * 5 + ["b"] * 15)
    assert dataset("t.csv").summary()["positive"] == "a"
    assert dataset("t.csv", positive="b").summary()["positive"] == "b"


def test_two_spellings_are_one_value_for_labels_and_categories(mcs):
    assert dataset(sided_table(labels=["1", "0", "1.0", "0.0"] * 20)).class_list.names == ["0", "1"]
    fit_logistic(mcs, sided_table(kind=np.array(["cat", "1"])[SIDE], flag=SIDE > 0))
    found = predictions(mcs, "kind,flag,noise\n CAT,FALSE,0\n1.0,TRUE,0\n")
    assert found.equals(predictions(mcs, "kind,flag,noise\ncat,False,0\n1,True,0\n"))


def test_na_in_a_target_must_be_settled():
    sided_table(labels=["a", "b", "NA", "b"] * 20)
    with pytest.raises(InputError, match=r"`missing: \[NA\]`"):
        dataset("t.csv")
    assert len(dataset("t.csv", missing=["NA"])) == 60
    assert "NA" in dataset("t.csv", missing=[]).class_list.names
    assert len(dataset(write("r.csv", '"x","y"\n1,"a"\n2,NA\n3,"b"\n'))) == 2


def test_a_label_in_another_case_is_not_silently_another_class():
    sided_table(labels=["no", "yes", "no", "Yes."] * 20)
    with pytest.raises(InputError, match=r"'Yes\.' on line 5 beside 'yes'"):
        dataset("t.csv")
    assert len(dataset("t.csv", nominal="y").class_list) == 3


def test_na_among_numbered_classes_can_only_be_a_gap():
    found = dataset(sided_table(labels=["0", "1", "NA", "1"] * 20))
    assert (len(found), found.class_list.names) == (60, ["0", "1"])
    assert found.notes[0].startswith("left out 20 row(s) without a label")
