"""The marks that say a method differs from the baseline."""

import json

import numpy as np
import pytest
from reported import NET_AND_BAYES, WOBBLE, report_on

from mcs_cli import run
from mcs_cli.evaluation import paired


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
