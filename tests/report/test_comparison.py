"""The marks that say a method differs from the baseline."""

import json

import numpy as np
import pytest
from reported import (
    LOSS,
    NET_AND_BAYES,
    ORACLE,
    WOBBLE,
    around,
    by_dataset,
    comparison_of,
    report_on,
    results_of,
)
from scipy import stats

from mcs_cli import run
from mcs_cli.core.errors import InputError
from mcs_cli.evaluation import paired
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.header import Scale
from mcs_cli.results.presentation import TableSpec


def test_a_mark_needs_holms_p_and_not_the_raw_one():
    scores = {
        "base": np.full(10, 0.8),
        "lucky": 0.812 + WOBBLE,
        "b": 0.8 + WOBBLE,
        "c": 0.8 - WOBBLE,
    }
    lucky = report_on(scores, baseline="base")["marks"][0]
    assert lucky["p"] < 0.05 < lucky["holm_p"]
    assert lucky["sign"] == 0


def test_two_rows_of_a_hundred_earn_no_mark_and_no_verdict():
    scores = {"base": 0.9 + WOBBLE, "other": 0.92 + WOBBLE + WOBBLE / 100}
    found = report_on(scores, 100, baseline="base", claims=[{"method": "other", "beats": "base"}])
    assert (found["marks"][0]["sign"], found["claims"][0]["verdict"]) == (0, "inconclusive")


@pytest.mark.parametrize(
    ("protocol", "test", "ratio"), [("5x2cv", "5x2cv-f", 1), ("kfold", "corrected-t", 1 / 9)]
)
def test_marks_come_from_the_tables_own_scores_by_the_protocols_test(protocol, test, ratio):
    done = run(NET_AND_BAYES | {"protocol": protocol, "metrics": ["accuracy", "log-loss"]})
    report = json.loads(done.table("json"))
    scores = done.trials.groupby("method")["accuracy"].apply(np.array)
    expected = paired.paired_test(test, scores["Net"] - scores["NB"], ratio, 846)
    net, twin = report["marks"]
    assert net["p"] == pytest.approx(expected.p)
    assert (net["holm_p"], net["sign"]) == (2 * net["p"], 1)
    assert (twin["p"], twin["sign"]) == (1, 0)
    assert paired.TEST_NAMES[test] in " ".join(done.table().split())
    assert done.table().count("*+") == 2
    assert report["mean_ranks"] == {"NB": 2.5, "Net": 1, "Twin": 2.5}
    assert report["other_metrics"][0]["mean_ranks"] == report["mean_ranks"]


def test_a_view_selects_datasets_methods_and_a_metric():
    trials = by_dataset(A=[0.1, 0.2], B=[0.3, 0.4], O=[1, 1])
    results = results_of(trials, [Scale("f1"), LOSS], {"O": ORACLE}, baseline="A", rope=2)
    whole = Comparison(results, TableSpec())
    assert (whole.metric, whole.datasets, whole.baseline) == ("f1", ["d1", "d2"], "A")
    assert (whole.methods, whole.competitors) == (["A", "B", "O"], ["A", "B"])
    assert whole.rope == 0.02
    part = Comparison(results, TableSpec(datasets=["d2"], methods=["B"], metric="loss"))
    assert (part.metric, part.datasets, part.baseline) == ("loss", ["d2"], None)
    assert part.cell("d2", "B").status == "undefined"


def test_the_best_are_the_competitors_that_only_rounding_separates():
    trials = by_dataset(A=[0.3, 0.5, 0.5], B=[0.1 + 0.2, 0.6, "broke"], C=[0.2, "broke", "broke"])
    for scores in trials.values():
        scores["O"] = [1.0]
    comparison = comparison_of(trials, about={"O": ORACLE})
    assert comparison.best_methods("d1") == ["A", "B"]
    assert comparison.best_methods("d2") == ["B"]
    assert comparison.best_methods("d3") == []
    losses = comparison_of(trials, scales=[LOSS])
    assert losses.best_methods("d1") == ["C"]
    assert losses.signed_mean("d1", "C") == -0.2


def test_only_methods_with_every_scored_dataset_are_averaged_and_ranked():
    trials = by_dataset(A=[0.25, 0.75, "x"], B=[0.5, 1.0, "x"], C=[0.9, "x", "x"])
    comparison = comparison_of(trials)
    assert comparison.scored_datasets == ["d1", "d2"]
    assert [comparison.average(method) for method in "ABC"] == [0.5, 0.75, None]
    assert comparison.testable_ranking.mean_ranks == {"A": 2, "B": 1}

    on_one_dataset = comparison_of(by_dataset(A=[0.2], B=[0.1]))
    assert on_one_dataset.ranking.mean_ranks == {"A": 1, "B": 2}
    assert on_one_dataset.testable_ranking is None
    assert comparison_of(by_dataset(A=[0.2, 0.3])).ranking is None
    assert comparison_of(by_dataset(A=["x"])).average("A") is None


def test_the_paired_test_follows_the_protocol_unless_the_spec_names_one():
    def test_for(protocol, trials, requested):
        about = {"d": {"protocol": {"name": protocol}}}
        comparison = comparison_of({"d": {"A": [0.5] * trials}}, about=about, test=requested)
        return comparison.paired_test_on("d")

    assert test_for("kfold", 2, None) == "corrected-t"
    assert test_for("kfold", 1, None) is None
    assert test_for("fixed", 2, "paired-t") is None
    assert test_for("kfold", 2, "paired-t") == "paired-t"
    assert test_for("5x2cv", 10, "bayesian") == "5x2cv-f"
    assert test_for("5x2cv", 10, "5x2cv-t") == "5x2cv-t"
    with pytest.raises(InputError, match="the test 5x2cv-t needs the protocol 5x2cv"):
        test_for("kfold", 10, "5x2cv-t")


def test_every_finished_competitor_is_tested_against_the_baseline():
    scores = {
        "base": [0.5] * 3,
        "up": around(0.7),
        "down": around(0.4),
        "near": around(0.52),
        "unfinished": [0.9],
        "unbounded": [{"scores": {"accuracy": 0.9}, "spread": {"accuracy": None}}, 0.9, 0.9],
        "O": around(0.9),
    }
    marks = comparison_of({"d": scores}, about={"O": ORACLE}, baseline="base").marks
    assert list(marks) == [("d", "up"), ("d", "down"), ("d", "near")]
    assert [mark.sign for mark in marks.values()] == [1, -1, 0]
    assert [mark.difference for mark in marks.values()] == pytest.approx([0.2, -0.1, 0.02])
    p_values = 2 * stats.t.sf([20, 10, 2], df=2)
    assert [mark.adjusted_p for mark in marks.values()] == pytest.approx(p_values * [3, 2, 1])

    assert comparison_of({"d": scores}).marks == {}
    assert comparison_of({"d": scores}, baseline="unfinished").marks == {}
    assert comparison_of(by_dataset(A=[0.1], B=[0.9]), baseline="A").marks == {}


def test_a_bayesian_mark_needs_a_probable_lead_beyond_the_rope():
    # Student's t on 2 degrees of freedom passes 0.95 at 2.92, and the rope is 1 point.
    scores = {"base": [0.5] * 3, "up": around(0.54), "near": around(0.539), "down": around(0.46)}
    comparison = comparison_of({"d": scores}, baseline="base", test="bayesian")
    assert [mark.sign for mark in comparison.marks.values()] == [1, 0, -1]
    chances = comparison.chances_by_dataset["d", "up"]
    assert (chances.better, chances.worse) == pytest.approx(stats.t.cdf([3, -5], df=2))


def test_wins_ties_and_losses_are_counted_by_mean_or_by_test():
    means = [0.7, 0.51, 0.51, 0.5, 0.5, 0.3]
    trials = {}
    for number, mean in enumerate(means):
        trials[f"d{number}"] = {"base": [0.5] * 3, "A": around(mean), "O": around(0.9), "X": ["x"]}
    trials["gap"] = {"base": [0.5] * 3, "A": [0.9]}
    comparison = comparison_of(trials, about={"O": ORACLE}, baseline="base")
    assert comparison.win_tie_loss("A") == (3, 2, 1)
    assert comparison.win_tie_loss("A", by_test=True) == (1, 4, 1)
    for never_compared in ("base", "O", "X"):
        assert comparison.win_tie_loss(never_compared) is None
    assert comparison_of(trials).win_tie_loss("A") is None


def test_values_on_the_splits_are_negated_for_a_loss():
    comparison = comparison_of({"d": {"A": [1, 2], "B": [4, 7]}}, scales=[LOSS], baseline="B")
    leads = comparison.split_values("d", "A", "B")
    assert (leads.values.tolist(), leads.test_over_train) == ([3, 5], 2 / 3)
    assert comparison.split_values("d", "A", None).values.tolist() == [-1, -2]
    assert comparison.leads_over_baseline("A").tolist() == [4]


def test_a_share_rests_on_the_distinct_rows_that_were_tested():
    def rows_behind(scale, test_rows, classes):
        about = {"d": {"rows": 100, "test_rows": test_rows, "classes": classes}}
        comparison = comparison_of({"d": {"A": around(0.5)}}, scales=[scale], about=about)
        return comparison.split_values("d", "A", None).rows

    share = Scale("accuracy", percent=True)
    share_of_each_class = Scale("recall", percent=True, classwise=True)
    uneven = {"a": 10, "b": 30, "c": 60}
    assert rows_behind(share, 20, uneven) == 60
    assert rows_behind(share, 50, uneven) == 100
    assert rows_behind(share_of_each_class, 20, uneven) == pytest.approx(60 * 0.3)
    assert rows_behind(share_of_each_class, 20, {"a": 50, "b": 50}) == 60
    assert rows_behind(LOSS, 20, uneven) == np.inf


def test_the_bayesian_test_across_datasets_needs_a_ranked_baseline():
    trials = by_dataset(base=[0.5] * 9, A=[0.9] * 9, X=["x"] * 9)
    chances = comparison_of(trials, baseline="base").chances_across_datasets
    assert list(chances) == ["A"]
    assert chances["A"].better > 0.99
    assert comparison_of(trials, baseline="X").chances_across_datasets == {}
    assert comparison_of(by_dataset(A=[1], B=[0]), baseline="A").chances_across_datasets == {}
