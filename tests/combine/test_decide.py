"""Costs, thresholds and conformal sets."""

import numpy as np
import pytest
from helpers import blobs, calibrated, table, write, write_rows
from sklearn.metrics import f1_score

from mcs_cli import Ensemble, fuse, run


@pytest.mark.parametrize("costs", [{1: 5}, {"1": {"0": 5}}, [[0, 1], [5, 0]]])
def test_the_answer_has_the_least_expected_cost(costs):
    assert fuse([[[0.85, 0.15], [0.8, 0.2]]], decide={"costs": costs}).labels.tolist() == [0, 1]


def test_a_threshold_comes_close_to_the_best_for_its_metric():
    chances, truth = calibrated(4000, prior=(5, 1))
    labels = fuse(chances, decide={"maximise": "f1"}, known=chances, truth=truth).labels
    best = max(f1_score(truth, chances[0, :, 1] > cut) for cut in np.linspace(0.05, 0.6, 40))
    without_threshold = f1_score(truth, chances[0].argmax(axis=1))
    assert f1_score(truth, labels) > best - 0.003 > without_threshold + 0.1


@pytest.mark.parametrize("per_class", [False, True])
def test_sets_keep_their_coverage_on_few_rows(per_class):
    asked, wanted = calibrated(2000, seed=999)
    covered = np.zeros(2000)
    for seed in range(150):
        known, truth = calibrated(80, seed)
        sets = fuse(
            asked, decide={"coverage": 0.9, "per_class": per_class}, known=known, truth=truth
        ).sets
        covered += sets[np.arange(2000), wanted] / 150
    assert 0.89 < covered.mean() < 0.94
    assert (covered[wanted == 2].mean() > 0.89) == per_class


def test_sets_reach_predict_python_and_a_specs_metrics(mcs):
    x, y = blobs([1600] * 3, spread=6)
    labels = np.array(list("abc"))[y]
    write_rows("t.csv", x[::2], labels[::2])
    write_rows("new.csv", x[1::2], labels[1::2])
    assert "set-size" in mcs("fit", "t.csv", "--coverage", 0.9, "--out", "m.mcs").out
    sets = table(mcs("predict", "m.mcs", "new.csv").out)["set"].str.split("|")
    covered = [label in answer for label, answer in zip(labels[1::2], sets, strict=True)]
    assert np.mean(covered) == pytest.approx(0.9, abs=0.04)

    model = Ensemble(["logistic"], decide={"coverage": 0.9}).fit(x[::2], y[::2])
    covered = model.predict_set(x[1::2])[np.arange(2400), y[1::2]]
    assert covered.mean() == pytest.approx(0.9, abs=0.04)

    spec = {"dataset": "t.csv", "member": "logistic", "decide": {"coverage": 0.9}}
    coverage, size, u65 = run(spec | {"metrics": ["coverage", "set-size", "u65"]}).summary["mean"]
    assert coverage == pytest.approx(0.9, abs=0.03)
    assert size > 1
    assert u65 < coverage


def test_costs_from_a_file_and_interval_dominance(mcs):
    file = write("a.csv", "id,ill,well,ill|well\n1,0.2,0.5,0.3\n2,0.1,0.8,0.1\n")
    costs = write("costs.csv", "truth,ill,well\nill,0,3\nwell,1,0\n")
    fused = table(mcs("fuse", file, "--rule", "mean", "--costs", costs).out)
    assert fused["prediction"].tolist() == ["ill", "well"]
    dominance = "{name: dempster, decision: dominance}"
    assert table(mcs("fuse", file, "--rule", dominance).out)["set"].tolist() == ["ill|well", "well"]


def test_a_threshold_or_costs_with_sets_keep_their_answers_and_their_coverage():
    known, truth = calibrated(4000, prior=(5, 1))
    asked, wanted = calibrated(8000, seed=1, prior=(5, 1))
    for aim in ({"maximise": "f1"}, {"costs": {1: 5}}):
        alone = fuse(asked, decide=aim, known=known, truth=truth)
        both = fuse(asked, decide={"coverage": 0.9} | aim, known=known, truth=truth)
        assert both.labels.tolist() == alone.labels.tolist() != asked[0].argmax(axis=1).tolist()
        assert both.sets[np.arange(8000), wanted].mean() == pytest.approx(0.9, abs=0.015)
        assert both.sets[np.arange(8000), both.labels].all()


def test_fit_prints_the_threshold_and_the_expected_cost(mcs):
    x, y = blobs([300, 100], spread=6)
    write_rows("t.csv", x, np.array(["well", "ill"])[y])
    command = ("fit", "t.csv", "--spec", write("s.yaml", "member: logistic"), "--out", "m.mcs")
    printed = mcs(*command, "--costs", "{ill: 4}").out
    assert "the answer is 'ill' where its score is over 0.2." in printed
    predicted = table(mcs("predict", "m.mcs", "t.csv").out)["prediction"] == "ill"
    paid = np.mean(4 * (~predicted & (y == 1)) + (predicted & (y == 0)))
    assert "expected cost" in printed
    assert float(printed.split("\n\n")[-3].split()[-1]) == pytest.approx(paid, abs=0.05)

    threshold = float(mcs(*command, "--metric", "f1").out.split()[-1].rstrip("."))
    predicted = table(mcs("predict", "m.mcs", "t.csv").out)
    assert ((predicted["ill"] > threshold) == (predicted["prediction"] == "ill")).all()
    assert "remove one" in mcs(*command, "--metric", "f1", "--costs", "{ill: 4}", status=2).err
