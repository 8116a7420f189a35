"""New metrics from the scores that a result folder keeps."""

import numpy as np
import pandas as pd
import pytest
from helpers import PROBE, TESTS, fits, table, write
from sklearn.metrics import balanced_accuracy_score, roc_auc_score


def test_a_new_metric_comes_from_the_stored_scores(mcs):
    write("probe.py", PROBE)
    write("s.yaml", "{dataset: pima, member: probe.Probe, protocol: {name: holdout, repeats: 1}}")
    mcs("run", "s.yaml", "--plugin", "probe.py")
    metrics = ("--metric", "roc-auc", "--metric", "fit-time")
    auc, seconds = table(mcs("report", "results/s", *metrics, "--format", "csv").out)["mean"]
    rows = pd.read_parquet("results/s/scores.parquet")
    assert auc == pytest.approx(roc_auc_score(rows["truth"], np.stack(rows["scores"])[:, 1]))
    assert seconds > 0
    assert len(fits()) == 1


def test_stored_folders_give_new_metrics_or_say_why_not(mcs):
    old = TESTS / "saved/run-format-1-with-predictions"
    rows = pd.read_csv(old / "predictions.csv")
    found = table(mcs("report", old, "--metric", "balanced-accuracy", "--format", "csv").out)
    assert found["mean"][0] == pytest.approx(balanced_accuracy_score(rows["truth"], rows["c45"]))
    assert "mcs 0.1.0" in mcs("report", old, "--metric", "brier", status=2).err

    folder = TESTS / "saved/run-format-2"
    summary = (folder / "summary.csv").read_text("utf-8")
    assert mcs("report", folder, "--format", "csv").out == summary
    briers = table(mcs("report", folder, "--metric", "brier", "--format", "csv").out)["mean"]
    assert briers.max() < 0.3
