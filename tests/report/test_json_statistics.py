"""A comparison's statistics, as `--format json` gives them."""

import pytest
from reported import around, by_dataset, comparison_of
from scipy import stats

from mcs_cli.report.json_statistics import statistics_of


def test_statistics_that_do_not_apply_are_left_out():
    alone = statistics_of(comparison_of(by_dataset(A=[0.5])))
    assert alone == {"metric": "accuracy", "alpha": 0.05, "baseline": None, "averages": {"A": 0.5}}
    pair = statistics_of(comparison_of(by_dataset(A=[0.5], B=[0.6])))
    assert pair.keys() - alone.keys() == {"mean_ranks"}


def test_every_test_is_reported_with_its_figures():
    scores = {"A": [0.5] * 3, "B": around(0.6)}
    report = statistics_of(comparison_of({"d": scores, "e": scores}, baseline="A"))
    assert report["mean_ranks"] == {"A": 2, "B": 1}
    assert (report["friedman_chi2"], report["not_different"]) == (2, [["B", "A"]])
    assert report["nemenyi_cd"] == pytest.approx(stats.norm.isf(0.025) / 2**0.5)
    assert (
        report["wilcoxon"] == report["all_pairs"] == [{"a": "A", "b": "B", "p": 0.5, "holm_p": 0.5}]
    )
    assert report["win_tie_loss"] == {"B": [2, 0, 0]}

    p = 2 * stats.t.sf(10, df=2)
    subject = {"dataset": "d", "method": "B", "test": "corrected-t"}
    figures = {"difference": 0.1, "statistic": 10, "p": p, "holm_p": p, "sign": 1}
    assert report["marks"][0] == pytest.approx(subject | figures)
    assert [test["dataset"] for test in report["bayesian"]] == ["d", "e", None]
    assert report["bayesian"][0]["better"] == pytest.approx(stats.t.cdf(9, df=2))
    assert report["bayesian"][0]["rope"] == 0.01
