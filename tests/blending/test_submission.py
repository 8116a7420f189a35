"""The loop of a competition: `fit --oof`, `fuse`, and `--like` on `predict` and `fuse`."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import write
from numpy.testing import assert_allclose, assert_array_equal

from mcs_cli.blending.submission import Submission
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList


def layout_of(sample, classes, declared=None):
    """What is written in each column: a class's score by its name, or the labels as spelt."""
    class_list = ClassList(classes.split(), np.arange(len(classes.split())))
    path = Path(write("sample.csv", sample.replace(" / ", "\n")))
    layout = Submission.read(path, None).layout(class_list, declared)
    contents = {"id": "id", "label": layout.labels}
    return [contents.get(one.holds) or class_list.names[one.class_code] for one in layout.columns]


@pytest.mark.parametrize(
    ("sample", "classes", "expected"),
    [
        ("PassengerId,Survived / 7,0 / 8,1", "0 1", ["id", ["0", "1"]]),
        ("id,y / 7,False / 8,False", "0 1", ["id", ["False", "True"]]),
        ("id,y / 7,FALSE / 8,FALSE", "False True", ["id", ["FALSE", "TRUE"]]),
        ("id,y / 7,0 / 8,0", "no yes", ["id", ["0", "1"]]),
        ("id,y / 7,Cat / 8,Cat", "cat dog fox", ["id", ["Cat", "Dog", "Fox"]]),
        ("id,y / 7,Low / 8,Low", "HIGH Low", ["id", ["HIGH", "Low"]]),
        ("id,y / 7, / 8,", "cat dog", ["id", ["cat", "dog"]]),
        ("id,y / 7,2.0 / 8,2.0", "1 2 3", ["id", ["1", "2.0", "3"]]),
        ("id,y / 7,0.5 / 8,0.5", "0 1", ["id", "1"]),
        ("id,y / 7,0.0 / 8,0.0", "no yes", ["id", "yes"]),
        ("id,y / 7,0 / 8,1e-3", "False True", ["id", "True"]),
        ("y,id / 0.5,7 / 0.5,8", "0 1", ["1", "id"]),
        ("id,prob_cat / 7,0.5 / 8,0.5", "cat dog", ["id", "cat"]),
        ("id,c,a,b / 7,1,0,0 / 8,1,0,0", "a b c", ["id", "c", "a", "b"]),
        ("id,Status_C,Status_D / 7,.5,.5 / 8,.5,.5", "C D", ["id", "C", "D"]),
        ("id,prediction,a,b / 7,a,.5,.5 / 8,a,.5,.5", "a b", ["id", ["a", "b"], "a", "b"]),
    ],
)
def test_a_sample_shows_the_kind_of_answer_and_its_spelling(sample, classes, expected):
    assert layout_of(sample, classes) == expected


def test_a_lone_probability_is_of_the_declared_class():
    assert layout_of("id,y / 7,0.5 / 8,0.5", "cat dog", declared="cat") == ["id", "cat"]


@pytest.mark.parametrize(
    ("sample", "classes", "message"),
    [
        ("id,y / 7,0.5 / 8,0.5", "cat dog", "of 'cat' or of 'dog'; name it with --positive"),
        ("id,y / 7,0.5 / 8,0.5", "a b c", "one probability, but there are 3 classes"),
        ("id,y / 7,cat / 8,cow", "cat dog", "unknown class in sample.csv: 'cow'"),
        ("id,y / 7,0 / 8,0", "cat dog", "unknown class in sample.csv: '0'"),
        ("id,a,b / 7,.5,.5 / 8,.5,.5", "a b c", "no column for the class 'c'"),
        ("id,a,b,c / 7,.5,.5,0.0 / 8,.5,.5,0.0", "a b", "unknown class in the header .* 'c'"),
        ("id,EC1,EC2 / 7,.5,.5 / 8,.5,.5", "0 1", "unknown class in the header .* 'EC1'"),
        ("id,y / 7,0 / 7,0", "0 1", "the id '7' comes again"),
    ],
)
def test_a_sample_that_does_not_fit_the_classes_is_refused(sample, classes, message):
    with pytest.raises(InputError, match=message):
        layout_of(sample, classes)


@pytest.fixture
def competition(mcs):
    """Two fitted models with their out-of-fold scores, a test file and its sample, backwards."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"PassengerId": [f"{row:04d}_01" for row in range(260)]})
    frame["x"] = rng.normal(size=260).round(3)
    frame["Transported"] = frame["x"] + rng.normal(size=260) > 0
    frame[:200].to_csv("train.csv", index=False)
    frame[200:].drop(columns="Transported").to_csv("test.csv", index=False)
    frame[:199:-1][["PassengerId"]].assign(Transported=False).to_csv("sample.csv", index=False)
    for name in ("logistic", "knn"):
        spec = write("s.yaml", f"member: {name}")
        mcs("fit", "train.csv", "--spec", spec, "--out", f"{name}.mcs", "--oof", f"oof_{name}.csv")
    return frame


def test_the_whole_loop_ends_in_the_samples_form(mcs, competition):
    for name in ("logistic", "knn"):
        mcs("predict", f"{name}.mcs", "test.csv", "--out", f"test_{name}.csv")
    learn = ["fuse", "oof_logistic.csv", "oof_knn.csv", "--rule", "optimal", "--save", "b.mcs"]
    weights = mcs(*learn, "--labels", "y_true").out
    assert mcs(*learn, "--labels", "train.csv", "--target", "Transported").out == weights

    fuse = ["fuse", "test_logistic.csv", "test_knn.csv", "--using", "b.mcs"]
    for command in (fuse, ["predict", "knn.mcs", "test.csv"]):
        mcs(*command, "--out", "own.csv")
        mcs(*command, "--like", "sample.csv", "--out", "submission.csv")
        expected = pd.read_csv("own.csv", dtype=str)[["id", "prediction"]][::-1]
        submission = pd.read_csv("submission.csv", dtype=str)
        assert submission.columns.tolist() == ["PassengerId", "Transported"]
        assert_array_equal(submission, expected)
        assert set(submission["Transported"]) == {"True", "False"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [(slice(1, None), "sample.csv lacks 1 id of test.csv"), (slice(None), "test.csv lacks 1 id")],
)
def test_ids_that_only_one_file_has_are_refused_and_nothing_is_written(
    mcs, competition, rows, message
):
    sample = pd.read_csv("sample.csv")
    sample.loc[len(sample)] = ["9999_01", False]
    sample[rows].to_csv("sample.csv", index=False)
    files = set(Path().iterdir())
    like = ["--like", "sample.csv", "--out", "submission.csv"]
    assert message in mcs("predict", "knn.mcs", "test.csv", *like, status=2).err
    learn = ["oof_logistic.csv", "oof_knn.csv", "--rule", "mean", "--save", "b.mcs"]
    assert "sample.csv lacks 200 ids" in mcs("fuse", *learn, *like, status=2).err
    assert set(Path().iterdir()) == files


@pytest.mark.parametrize("ids", [range(60), range(60, 0, -1)])
def test_rows_without_ids_go_by_their_numbers_or_else_by_position(mcs, competition, ids):
    competition[200:][["x"]].to_csv("bare.csv", index=False)
    pd.DataFrame({"ImageId": ids, "p": 0.5}).to_csv("sample.csv", index=False)
    expected = pd.read_csv(io.StringIO(mcs("predict", "knn.mcs", "bare.csv").out))["True"]
    like = pd.read_csv(
        io.StringIO(mcs("predict", "knn.mcs", "bare.csv", "--like", "sample.csv").out)
    )
    assert_array_equal(like["ImageId"], ids)
    assert_allclose(like["p"], expected[:: ids.step])


def test_a_threshold_that_the_sample_would_hide_is_not_learned(mcs, competition):
    competition[:200][["PassengerId"]].assign(p=0.5).to_csv("sample.csv", index=False)
    command = ["fuse", "oof_logistic.csv", "oof_knn.csv", "--rule", "mean", "--like", "sample.csv"]
    assert "asks for scores alone" in mcs(*command, "--costs", "{True: 4}", status=2).err


def test_out_of_fold_rows_keep_their_numbers_when_some_have_no_label(mcs, competition):
    frame = competition[["x", "Transported"]].astype({"Transported": object})
    frame.loc[[0, 7], "Transported"] = None
    frame.to_csv("t.csv", index=False)
    mcs("fit", "t.csv", "--spec", "s.yaml", "--out", "m.mcs", "--oof", "oof.csv", "--no-estimate")
    scored = pd.read_csv("oof.csv", index_col="id")
    assert_array_equal(scored.index - 1, frame.dropna().index)
    assert_array_equal(scored["y_true"], frame["Transported"].dropna())


def test_out_of_fold_scores_replace_neither_the_table_nor_the_model(mcs, competition):
    fit = ["fit", "train.csv", "--out", "m.mcs", "--oof"]
    assert "choose another name for --oof" in mcs(*fit, "train.csv", status=2).err
    assert "--out and --oof name the same file" in mcs(*fit, "m.mcs", status=2).err


def test_predict_reads_stdin(mcs, competition, monkeypatch):
    expected = mcs("predict", "knn.mcs", "test.csv").out
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("test.csv").read_bytes())))
    assert mcs("predict", "knn.mcs", "-").out == expected
    assert "<stdin>" in mcs("predict", "knn.mcs", "-", status=2).err  # which is empty now
