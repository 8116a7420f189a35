"""`mcs fit`: the default model, its estimate, its options and the files that it spares."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import (
    blobs,
    fit_method,
    link,
    messy,
    states,
    table,
    write,
    write_rows,
)

from mcs_cli import load


def test_the_recommended_system_prints_an_estimate_and_matches_columns_by_name(mcs):
    x, y = blobs([150, 150, 150], spread=3)
    frame = write_rows("all.csv", x, np.array(["no", "01", "猫"])[y]).assign(
        patient=[f"p{i}" for i in range(450)]
    )
    frame[::2].to_csv("train.csv", index=False)
    frame[1::2][["x3", "patient", "x0", "x2", "x1"]].to_csv(
        "new.csv", index=False, sep=";", decimal=","
    )
    estimate = float(
        mcs("fit", "train.csv", "--target", "label", "--out", "model.mcs")
        .out.splitlines()[4]
        .split()[1]
    )
    predicted = table(mcs("predict", "model.mcs", "new.csv").out)
    assert predicted["id"].tolist() == frame["patient"][1::2].tolist()
    assert 100 * np.mean(
        predicted["prediction"] == frame["label"][1::2].to_numpy()
    ) == pytest.approx(estimate, abs=7)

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
        assert (
            "one of the inputs"
            in mcs("predict", "model.mcs", "mine.csv", "--out", name, status=2).err
        )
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
    done = mcs("fit", "t.csv", "--out", "m.mcs")
    assert "Weight" in done.out
    assert "holds training rows" not in done.err
    model = load("m.mcs")
    assert model.estimator_weights_.min() > 0
    assert not model.system_.row_keepers()
    assert not {"points", "centres", "references"} & {
        key for one in states(model) for key in one["state"]
    }
    mcs("fit", "t.csv", "--spec", write("s.yaml", "member: boosting"), "--out", "m.mcs")
    model = load("m.mcs")
    code = "import sys; sys.modules['lightgbm'] = None; from mcs_cli.cli.main import main; main()"
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "predict", "m.mcs", "t.csv"], text=True
    )
    assert table(printed)["prediction"].tolist() == model.predict(pd.read_csv("t.csv")).tolist()
    spec = write("s.yaml", "member: knn")
    assert (
        "holds training rows, as knn" in mcs("fit", "t.csv", "--spec", spec, "--out", "m.mcs").err
    )


def test_a_time_limit_keeps_the_members_that_finished(mcs):
    messy()
    assert "Time ran out after 1 of" in mcs("fit", "t.csv", "--out", "m.mcs", "--time-limit", 0).err
    assert len(load("m.mcs").estimators_) == 1


def test_the_estimate_follows_time_and_shows_auc_and_abstention(mcs):
    x = np.random.default_rng(0).normal(size=(400, 1))
    write_rows("t.csv", x, (x[:, 0] > 0) ^ (np.arange(400) // 100 % 2 > 0)).assign(
        day=np.arange(400) / 3
    ).to_csv("t.csv", index=False)

    def estimate(spec, *options):
        return mcs(
            "fit",
            "t.csv",
            "--target",
            "label",
            "--spec",
            write("s.yaml", spec),
            "--out",
            "m.mcs",
            *options,
        ).out

    shuffled, forward = (estimate("member: knn", *options) for options in ([], ["--time", "day"]))
    assert "roc-auc" in shuffled
    assert (
        float(forward.splitlines()[4].split()[1])
        < 30
        < 80
        < float(shuffled.splitlines()[4].split()[1])
    )
    assert "accuracy if answered" in estimate(
        "{member: [knn, bp], fusion: {name: mean, abstain: 0.7}}"
    )
