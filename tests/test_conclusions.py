"""What an experimental section says, and the files that it rests on."""

import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import (
    FOUR_FOLDS,
    PROBE,
    TESTS,
    blobs,
    dataset,
    fits,
    flat,
    labelled,
    means,
    near_copies,
    reference,
    table,
    write,
    write_rows,
)
from numpy.testing import assert_allclose
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from mcs_cli import Ensemble, run
from mcs_cli.evaluation import bayesian, paired
from mcs_cli.evaluation.gains import simultaneous_gains
from mcs_cli.evaluation.protocols import Forward, with_noise
from mcs_cli.evaluation.ranking import Ranking
from mcs_cli.report.canvas import colours
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, header_of
from mcs_cli.results.results import Results


def made_up(scores, rows=10_000, **presentation):
    """A report on these accuracies, by method, over ten folds of one dataset."""
    about = {"name": "d", "trials": 10, "rows": rows, "test_rows": rows // 10, "classes": {"a": 1}}
    about |= {"protocol": {"name": "kfold"}, "test_over_train": 1 / 9}
    header = header_of(
        {"seed": 0, **presentation},
        [Scale("accuracy", percent=True)],
        [about],
        [{"name": m} for m in scores],
    )
    records = [
        {"dataset": "d", "method": m, "repeat": 0, "fold": fold, "scores": {"accuracy": value}}
        for m, values in scores.items()
        for fold, value in enumerate(values)
    ]
    return json.loads(Document(Results(header, records)).render("json"))


WOBBLE = np.tile([0.01, -0.01], 5)


def test_a_mark_needs_holms_p_and_not_the_raw_one():
    scores = {
        "base": np.full(10, 0.8),
        "lucky": 0.812 + WOBBLE,
        "b": 0.8 + WOBBLE,
        "c": 0.8 - WOBBLE,
    }
    lucky = made_up(scores, baseline="base")["marks"][0]
    assert lucky["p"] < 0.05 < lucky["holm_p"]
    assert lucky["sign"] == 0


def test_two_rows_of_a_hundred_earn_no_mark_and_no_verdict():
    scores = {"base": 0.9 + WOBBLE, "other": 0.92 + WOBBLE + WOBBLE / 100}
    found = made_up(scores, 100, baseline="base", claims=[{"method": "other", "beats": "base"}])
    assert (found["marks"][0]["sign"], found["claims"][0]["verdict"]) == (0, "inconclusive")


def test_the_worst_loss_is_quoted_and_not_a_tie():
    scores = {
        "ours": np.full(10, 0.8),
        "twin": np.full(10, 0.8),
        "near": 0.81 + WOBBLE,
        "far": 0.9 + WOBBLE,
    }
    found = made_up(scores, claims=[{"method": "ours", "beats": ["twin", "near", "far"]}])
    assert "against far" in found["claims"][0]["measured"]


def test_friedmans_p_is_exact_on_a_small_table():
    found = Ranking([*"ABC"], np.array([[3.0, 2, 1], [3, 2, 1], [2, 3, 1]])).friedman
    assert found["iman_davenport_p"] == pytest.approx(7 / 36)


@pytest.mark.parametrize("case", reference("baycomp")["cases"])
def test_bayesian_tests_equal_baycomps(case):
    differences = np.array(case["differences"])
    found = bayesian.correlated_t(paired.SplitValues(differences, 1 / (len(differences) - 1)), 0.01)
    assert_allclose(found, case["correlated_t"], atol=1e-9)
    assert_allclose(bayesian.signed_rank(differences, 0.01), case["signed_rank"], atol=0.01)


def test_a_class_that_some_folds_lack_is_scored_on_the_pooled_rows(mcs):
    write_rows("t.csv", *blobs([40, 40, 3], spread=3))
    write("s.yaml", "{dataset: t.csv, member: knn, protocol: kfold, metrics: balanced-accuracy}")
    assert "pooled rows" in flat(mcs("run", "s.yaml").out)
    rows = pd.read_csv("results/s/predictions.csv")
    expected = balanced_accuracy_score(rows["truth"], rows["knn"])
    assert pd.read_csv("results/s/summary.csv")["mean"][0] == pytest.approx(expected)


def test_a_new_metric_comes_from_the_stored_scores(mcs):
    write("probe.py", PROBE)
    write("s.yaml", "{dataset: pima, member: probe.Probe, protocol: {name: holdout, repeats: 1}}")
    mcs("run", "s.yaml", "--plugin", "probe.py")
    found = table(
        mcs(
            "report", "results/s", "--metric", "roc-auc", "--metric", "fit-time", "--format", "csv"
        ).out
    )
    rows = pd.read_parquet("results/s/scores.parquet")
    assert found["mean"][0] == pytest.approx(
        roc_auc_score(rows["truth"], np.stack(rows["scores"])[:, 1])
    )
    assert (found["mean"][1] > 0, len(fits())) == (True, 1)


def test_stored_folders_give_new_metrics_or_say_why_not(mcs):
    old = TESTS / "saved/run-format-1-with-predictions"
    rows = pd.read_csv(old / "predictions.csv")
    found = table(mcs("report", old, "--metric", "balanced-accuracy", "--format", "csv").out)
    assert found["mean"][0] == pytest.approx(balanced_accuracy_score(rows["truth"], rows["c45"]))
    assert "mcs 0.1.0" in mcs("report", old, "--metric", "brier", status=2).err
    folder = TESTS / "saved/run-format-2"
    assert mcs("report", folder, "--format", "csv").out == (folder / "summary.csv").read_text(
        "utf-8"
    )
    assert (
        table(mcs("report", folder, "--metric", "brier", "--format", "csv").out)["mean"].max() < 0.3
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[1]], "line 5 repeats line 2"),
        (lambda lines: ["{\n", *lines], "line 1 is no record"),
    ],
)
def test_a_damaged_line_is_named(mcs, change, message):
    mcs("run", write("s.yaml", FOUR_FOLDS + "member: knn"))
    records = Path("results/s/outcomes.jsonl")
    records.write_text("".join(change(records.read_text("utf-8").splitlines(True))))
    assert message in mcs("report", "results/s", status=2).err


def test_out_never_names_a_plug_in_or_a_file_that_claims_reads(mcs):
    shutil.copytree(TESTS / "saved/run-format-1", "old")
    assert "one of the inputs" in mcs("claims", "old", "--out", "old/outcomes.jsonl", status=2).err
    plugin = write("mine.py", "# mine")
    assert (
        "one of the inputs" in mcs("fit", "iris", "--plugin", plugin, "--out", plugin, status=2).err
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset: {name: pima, positive: maybe}\nmember: probe.Probe", "`positive` class"),
        ("dataset: pima\nmember: {name: probe.Probe, tune: {pause: []}}", "`tune` needs a list"),
        ("dataset: pima\nmember: probe.Probe\nmetrics: auroc", "unknown metric"),
    ],
)
def test_mistakes_are_refused_before_anything_trains(mcs, text, message):
    assert (
        message
        in mcs("run", write("s.yaml", text), "--plugin", write("probe.py", PROBE), status=2).err
    )
    assert fits() == []


def test_tuning_respects_groups_and_reports_its_choice():
    x, y = blobs([200, 200], spread=3)
    write_rows("t.csv", near_copies(x, 3), y.repeat(3)).assign(who=np.arange(1200) // 3).to_csv(
        "t.csv", index=False
    )
    member = {"name": "knn", "tune": {"neighbours": [1, 45]}}
    for key, chosen in {"group": "neighbours=45", "drop": "neighbours=1"}.items():
        done = run(
            {"dataset": {"path": "t.csv", key: "who"}, "member": member, "protocol": "kfold"}
        )
        assert next(iter(json.loads(done.table("json"))["tuned"][0]["chosen"])) == f"knn: {chosen}"


def test_an_svms_calibration_never_splits_a_group():
    rng = np.random.default_rng(0)
    x, y = near_copies(rng.normal(size=(80, 8)), 4), rng.integers(2, size=80).repeat(4)
    model = Ensemble([{"name": "svm", "C": 100}])
    assert (
        model.fit(x, y, groups=np.arange(320) // 4).predict_proba(x).max()
        < 0.9
        < model.fit(x, y).predict_proba(x).max()
    )


def test_label_noise_changes_that_share_of_training_labels_alone(mcs):
    rows = dataset("iris").rows
    assert np.sum(with_noise(rows, 0.2, 0).labels != rows.labels) == 30
    write("s.yaml", FOUR_FOLDS + "member: tree\nsweep: {protocol.label_noise: [0.0, 0.4]}")
    clean, noisy = table(mcs("run", "s.yaml", "--format", "csv").out)["mean"]
    assert clean > noisy + 0.2
    assert (
        pytest.approx(clean)
        == means(
            run({"dataset": "iris", "member": "tree", "protocol": {"name": "kfold", "folds": 4}})
        )["tree"]
    )
    assert pd.read_csv("results/s/predictions.csv")["truth"].value_counts().tolist() == [50] * 3


def test_forward_trains_on_the_past_alone():
    rows = labelled(*blobs([50, 50]))
    rows = type(rows)(
        rows.features,
        rows.labels,
        rows.class_list,
        times=np.random.default_rng(0).integers(30, size=100),
    )
    parts = [*Forward().split(rows, 0)]
    assert len(parts) == 5
    assert all(rows.times[train].max() < rows.times[test].min() for train, test in parts)


def test_notes_follow_the_metric_and_a_sweep_over_two_options_keeps_every_value():
    spec = {"dataset": "pima", "member": "c45", "fusion": ["mean", "oracle"], "metrics": "log-loss"}
    assert "does not bound log-loss" in flat(run(spec, repeats=1).table())
    idle = {
        "dataset": "pima",
        "member": "sklearn.dummy.DummyClassifier",
        "metrics": "balanced-accuracy",
    }
    assert run(idle, repeats=1).warnings == []
    sweep = {"sweep": {"pool.size": [1, 3], "pool.rows": [0.2, 0.9]}, "tables": [{"at": [1, 3]}]}
    printed = run({"dataset": "iris", "member": "c45", "fusion": "vote"} | sweep, repeats=1).table()
    assert re.findall(r"vote \(rows=(0.\d)\)", printed) == ["0.2", "0.9"]


def test_every_figure_is_valid_and_fits_a_page(mcs):
    x, y = blobs([30, 30], spread=5)
    write_rows("t.csv", x, np.array(["a\x07b", "<c>"])[y])
    kinds = [
        "roc",
        "precision-recall",
        "reliability",
        "kappa-error",
        "simplex",
        "sweep",
        "confusion",
        "bars",
    ]
    spec = {
        "dataset": ["t.csv", "pima", "iris"],
        "member": "c45",
        "fusion": "mean",
        "test": "bayesian",
    }
    spec["methods"] = {"truth": {"pool": "single"}, "Bag": {"sweep": {"pool.size": [1, 4, 16]}}}
    spec |= {"baseline": "truth", "figures": [{"kind": kind} for kind in kinds]}
    assert (
        "Equivalent"
        in mcs("run", write("s.yaml", yaml.dump(spec)), "--figures", "--repeats", 1).out
    )
    for kind in kinds:
        assert (
            float(ElementTree.parse(f"results/s/figures/{kind}.svg").getroot().get("width")[:-2])
            <= 6.5 * 72
        )
    assert (
        len(set(Path("results/s/predictions.csv").read_text("utf-8").splitlines()[0].split(",")))
        == 9
    )
    assert len({str(colour) for colour in colours(40)}) == 40
    assert re.search(
        r"\\caption\{.{9,90}\}\\label\{tab:", Path("results/s/table.tex").read_text("utf-8")
    )
    details = mcs("report", "results/s", "--details").out
    assert "Wilcoxon's test across datasets" in details
    assert "Training (ms)" in details
    assert "Correctness kappa" in details
    assert "label kappa" in Path("results/s/figures/kappa-error.svg").read_text("utf-8")


def test_scores_in_long_form_and_without_dataset_names_rank_every_method(mcs):
    for file, expected in {
        TESTS / "saved/run-format-2/summary.csv": {"Tree", "Bagging"},
        write("wide.csv", "ours,svm,knn\n0.9,0.8,0.7\n0.8,0.7,0.75\n"): {"ours", "svm", "knn"},
    }.items():
        assert (
            set(json.loads(mcs("compare", "scores", file, "--format", "json").out)["mean_ranks"])
            == expected
        )


def test_tuning_by_a_loss_takes_the_least():
    member = {"name": "logistic", "tune": {"decay": [1e6, 1], "by": "log-loss"}}
    assert (
        Ensemble([member]).fit(*blobs([40, 40])).system_.members[0]["models"][0]["state"]["chosen"]
        == 1
    )


def test_the_positive_class_is_the_rarer_unless_it_is_named():
    write_rows("t.csv", blobs([5, 15])[0], ["a"] * 5 + ["b"] * 15)
    assert dataset("t.csv").summary()["positive"] == "a"
    assert dataset("t.csv", positive="b").summary()["positive"] == "b"


def test_intervals_for_many_rules_hold_for_all_at_once():
    draws = np.random.default_rng(0).normal(size=(100, 13, 41))
    found = (simultaneous_gains(dict(enumerate(own[1:])), 0 * own[0], 1) for own in draws)
    assert np.mean([any(g.low > 0 or g.high < 0 for g in gains.values()) for gains in found]) <= 0.1
