"""`mcs fit`: the default model, its estimate, its options and the files that it spares."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, fit_method, link, messy, states, table, write, write_rows

from mcs_cli import load


def estimated_accuracy(printed):
    return float(printed.splitlines()[4].split()[1])


def test_the_recommended_system_prints_an_estimate_and_matches_columns_by_name(mcs):
    x, y = blobs([150, 150, 150], spread=3)
    frame = write_rows("all.csv", x, np.array(["no", "01", "猫"])[y])
    frame["patient"] = [f"p{i}" for i in range(450)]
    frame[::2].to_csv("train.csv", index=False)
    new = frame[1::2]
    new[["x3", "patient", "x0", "x2", "x1"]].to_csv("new.csv", index=False, sep=";", decimal=",")

    printed = mcs("fit", "train.csv", "--target", "label", "--out", "model.mcs").out
    predicted = table(mcs("predict", "model.mcs", "new.csv").out)
    assert predicted["id"].tolist() == new["patient"].tolist()
    accuracy = 100 * np.mean(predicted["prediction"] == new["label"].to_numpy())
    assert accuracy == pytest.approx(estimated_accuracy(printed), abs=7)

    frame[1:2].to_csv("one.csv", index=False, header=False)
    assert table(mcs("predict", "model.mcs", "one.csv").out).equals(predicted[:1])
    frame.drop(columns="x2").to_csv("short.csv", index=False)
    assert "lacks the column(s) 'x2'" in mcs("predict", "model.mcs", "short.csv", status=2).err


def test_no_input_is_overwritten_through_a_link(mcs):
    write_rows("mine.csv", *blobs([9, 9]))
    before = Path("mine.csv").read_bytes()
    link("link.csv", "mine.csv")
    assert "one of the inputs" in mcs("fit", "mine.csv", "--out", "link.csv", status=2).err
    assert Path("mine.csv").read_bytes() == before


def test_no_input_is_overwritten(mcs):
    write_rows("mine.csv", *blobs([9, 9]))
    fit_method(mcs, {"member": "knn"}, "mine.csv")
    before = {name: Path(name).read_bytes() for name in ("mine.csv", "model.mcs")}
    assert "one of the inputs" in mcs("fit", "mine.csv", "--out", "mine.csv", status=2).err
    for name in before:
        refusal = mcs("predict", "model.mcs", "mine.csv", "--out", name, status=2).err
        assert "one of the inputs" in refusal
    assert before == {name: Path(name).read_bytes() for name in before}


def test_fit_reads_a_file_as_its_spec_does_and_asks_which_method(mcs):
    write_rows("mine.csv", *blobs([9, 9]))
    spec = {"dataset": {"path": "mine.csv", "drop": "x0"}, "member": "knn"}
    assert (
        "--method" in fit_method(mcs, spec | {"fusion": ["vote", "mean"]}, "mine.csv", status=2).err
    )
    fit_method(mcs, spec, "mine.csv")
    assert load("model.mcs").feature_names_in_.tolist() == ["x1", "x2", "x3"]


def test_the_default_model_holds_no_row_no_idle_member_and_needs_no_lightgbm(mcs):
    messy(800)
    command = ("fit", "t.csv", "--out", "m.mcs")
    done = mcs(*command)
    assert "Weight" in done.out
    assert "holds training rows" not in done.err
    model = load("m.mcs")
    assert model.estimator_weights_.min() > 0
    assert not model.system_.row_keepers()
    for member in states(model):
        assert not {"points", "centres", "references"} & set(member["state"])

    mcs(*command, "--spec", write("s.yaml", "member: boosting"), "--no-estimate")
    expected = load("m.mcs").predict(pd.read_csv("t.csv"))
    code = "import sys; sys.modules['lightgbm'] = None; from mcs_cli.cli.main import main; main()"
    without_lightgbm = [sys.executable, "-c", code, "predict", "m.mcs", "t.csv"]
    printed = subprocess.check_output(without_lightgbm, text=True)
    assert table(printed)["prediction"].tolist() == expected.tolist()

    done = mcs(*command, "--spec", write("s.yaml", "member: knn"))
    assert "holds training rows, as knn" in done.err


def test_a_time_limit_keeps_the_members_that_finished(mcs):
    messy()
    assert "Time ran out after 1 of" in mcs("fit", "t.csv", "--out", "m.mcs", "--time-limit", 0).err
    assert len(load("m.mcs").estimators_) == 1


def test_the_estimate_follows_time_and_shows_auc_and_abstention(mcs):
    x = np.random.default_rng(0).normal(size=(400, 1))
    is_reversed = np.arange(400) // 100 % 2 > 0
    frame = write_rows("t.csv", x, (x[:, 0] > 0) ^ is_reversed)
    frame.assign(day=np.arange(400) / 3).to_csv("t.csv", index=False)

    def estimate(spec, *options):
        command = ("fit", "t.csv", "--target", "label", "--out", "m.mcs")
        return mcs(*command, "--spec", write("s.yaml", spec), *options).out

    shuffled = estimate("member: knn")
    assert "roc-auc" in shuffled
    assert estimated_accuracy(shuffled) > 80
    assert estimated_accuracy(estimate("member: knn", "--time", "day")) < 30
    abstaining = "{member: [knn, bp], fusion: {name: mean, abstain: 0.7}}"
    assert "accuracy if answered" in estimate(abstaining)
