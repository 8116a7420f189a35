"""The first commands that a user types: `mcs run`, `init`, `list` and `data show`."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT


def test_the_main_job(process):
    done = process("run", ROOT / "configs/seeds.yaml", "--out", "out")
    summary = pd.read_csv("out/summary.csv")
    assert summary.columns.tolist() == ["dataset", "method", "metric", "mean", "std", "trials"]
    assert summary["method"].tolist() == ["MNE-DS", "MNE-Yager", "MNE-Mur", "MaVot", "BBBA"]
    assert summary["mean"].between(0.91, 0.95).all()
    best = summary.loc[summary["mean"].idxmax()]
    assert f"{100 * best['mean']:.2f} ± {100 * best['std']:.2f}*" in done.out
    assert done.out == Path("out/table.txt").read_text("utf-8")

    trials = pd.read_csv("out/trials.csv")
    predictions = pd.read_csv("out/predictions.csv")
    assert trials.columns.tolist() == ["dataset", "method", "repeat", "fold", "accuracy"]
    right = (predictions["MaVot"] == predictions["truth"]).groupby(predictions["repeat"]).mean()
    assert right.tolist() == pytest.approx(trials.query("method == 'MaVot'")["accuracy"].tolist())
    assert [right.mean(), right.std(), 50] == pytest.approx(summary.iloc[3, 3:].tolist())
    labels = pd.read_csv(ROOT / "datasets/seeds.csv")["class"]
    assert (labels[predictions["row"] - 1].to_numpy() == predictions["truth"]).all()


def test_init_list_and_show(mcs):
    mcs("init")
    assert "already exists" in mcs("init", status=2).err
    assert "Stacking" in mcs("run", "experiment.yaml", "--repeats", 1).out
    assert "pairwise: false" in mcs("list", "rules").out
    assert "did you mean 'member'" in mcs("list", "membres", status=2).err
    assert "57 rows, 16 features (8 nominal), 326 missing" in mcs("data", "show", "labor").out
