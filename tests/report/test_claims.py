"""The verdicts on a paper's claims."""

import json
import re
from dataclasses import astuple

import numpy as np
import pytest
from reported import LOSS, NET_AND_BAYES, ORACLE, WOBBLE, around, by_dataset, report_on, results_of

from mcs_cli import run
from mcs_cli.core.errors import InputError
from mcs_cli.report.claims import Finding, judge
from mcs_cli.results.header import Scale
from mcs_cli.results.presentation import Claim


def test_the_worst_loss_is_quoted_and_not_a_tie():
    scores = {
        "ours": np.full(10, 0.8),
        "twin": np.full(10, 0.8),
        "near": 0.81 + WOBBLE,
        "far": 0.9 + WOBBLE,
    }
    found = report_on(scores, claims=[{"method": "ours", "beats": ["twin", "near", "far"]}])
    assert "against far" in found["claims"][0]["measured"]


def test_claims_get_their_verdicts_and_published_values_stand_beside_ours():
    spec = NET_AND_BAYES | {"metrics": ["accuracy", "log-loss"]}
    spec["published"] = {"vehicle": {"NB": 12.34}}
    spec["claims"] = [
        {"method": "Net", "beats": "NB", "by": 20},
        {"method": "Net", "beats": "NB", "by": 60},
        {"method": "Twin", "beats": ["NB", "Net"]},
        {"method": "Net", "reaches": 81},
        {"method": "NB", "beats": "Net", "metric": "log-loss"},
    ]
    done = run(spec)
    scores = done.trials.groupby("method")["accuracy"].apply(np.array)
    gains = 100 * (scores["Net"] - scores["NB"])
    reach = 2.262157 * np.sqrt((1 / 10 + 1) * gains.var(ddof=1))  # t on 9 degrees of freedom
    interval = f"[{gains.mean() - reach:+.2f}, {gains.mean() + reach:+.2f}]"
    assert interval in done.table("markdown").replace("\\", "")
    verdicts = [claim["verdict"] for claim in json.loads(done.table("json"))["claims"]]
    assert verdicts == ["holds", "does not hold", "does not hold", "inconclusive", "does not hold"]
    assert re.search(r"published +12.34\n +ours +4\d", done.table())


@pytest.mark.parametrize(
    ("low", "high", "figure", "is_level", "verdict"),
    [
        (1, 3, None, False, "holds"),
        (-1, 3, None, False, "inconclusive"),
        (-3, -1, None, False, "does not hold"),
        (0, 0, None, False, "does not hold"),
        (1, 5, 4, False, "lead shown, size unconfirmed"),
        (4.5, 9, 4, False, "holds"),
        (1, 3, 4, False, "does not hold"),
        (-1, 5, 4, False, "inconclusive"),
        (90, 95, 88, True, "holds"),
        (85, 95, 88, True, "inconclusive"),
        (80, 85, 88, True, "does not hold"),
    ],
)
def test_the_rule_for_verdicts(low, high, figure, is_level, verdict):
    assert Finding("", (low + high) / 2, low, high, figure, is_level).verdict == verdict


def test_an_end_of_an_interval_that_only_rounding_parts_from_the_figure_is_at_it():
    assert Finding("", 5, 4 - 1e-12, 6, 4).verdict == "holds"
    assert Finding("", 5, 4 - 1e-6, 6, 4).verdict == "lead shown, size unconfirmed"
    assert Finding("", 3, 2, 4 - 1e-12, 4).verdict == "lead shown, size unconfirmed"
    assert Finding("", 3, 2, 4 - 1e-6, 4).verdict == "does not hold"
    assert Finding("", 0.1, 1e-12, 0.2, None).verdict == "inconclusive"
    assert Finding("", 0.1, 1e-6, 0.2, None).verdict == "holds"


# In the tests below, an interval from three folds reaches 4.303 standard deviations to each side:
# that is Student's t on 2 degrees of freedom.


def judged(results, **claim):
    """The row of the table of claims for a claim about the method A."""
    return "|".join(astuple(judge(results, Claim(method="A", **claim))))


def test_a_lead_is_measured_in_points():
    results = results_of({"d": {"A": around(0.9), "B": [0.8] * 3}})
    assert judged(results, beats=["B"]) == "A beats B|no figure|+10.00 [+5.70, +14.30]|holds"
    assert judged(results, beats=["B"], by=15, says="Far ahead") == (
        "Far ahead|+15|+10.00 [+5.70, +14.30]|does not hold"
    )
    assert judged(results, beats=["B"], by=6, metric="accuracy", datasets=["d"]) == (
        "A beats B in accuracy on d|+6|+10.00 [+5.70, +14.30]|lead shown, size unconfirmed"
    )


def test_the_interval_of_a_percentage_stays_between_0_and_100():
    results = results_of({"high": {"A": around(0.98)}, "low": {"A": around(0.02)}})
    assert judged(results, reaches=93, datasets=["high"]) == (
        "A reaches 93 on high|93|98.00 [93.70, 100.00]|holds"
    )
    assert judged(results, reaches=5, each=True) == (
        "A reaches 5 on each dataset|5|2.00 [0.00, 6.30] on low; 1 of 2 hold|inconclusive"
    )


def test_a_loss_is_reached_from_above():
    results = results_of({"d": {"A": around(0.3), "B": [0.5] * 3}}, [LOSS])
    assert judged(results, reaches=0.35) == "A reaches 0.35|0.35|0.300 [0.257, 0.343]|holds"
    assert judged(results, reaches=0.25).endswith("|does not hold")
    assert judged(results, beats=["B"]) == "A beats B|no figure|+0.200 [+0.157, +0.243]|holds"


def test_several_comparisons_get_the_worst_verdict_and_show_the_worst_that_does_not_hold():
    scores = {"A": [0.8] * 3, "B": around(0.75), "C": around(0.7, 0.05), "D": around(0.9)}
    results = results_of({"d": scores})
    assert judged(results, beats=["B", "C"]) == (
        "A beats B and C|no figure|+10.00 [-11.51, +31.51] against C; 1 of 2 hold|inconclusive"
    )
    assert judged(results, beats=["B", "C", "D"], each=True) == (
        "A beats B, C and D on each dataset|no figure|"
        "-10.00 [-14.30, -5.70] against D on d; 1 of 3 hold, 1 fail|does not hold"
    )


def test_a_dataset_that_was_not_fetched_is_left_out_but_a_missing_trial_is_not():
    trials = {"d": {"A": around(0.9), "B": [0.8] * 3, "C": [0.1]}, "far": {}}
    results = results_of(trials, about={"far": {"unavailable": "far is not here"}})
    assert judged(results, beats=["B"]).endswith("+10.00 [+5.70, +14.30] (without far)|holds")
    assert judged(results, beats=["B"], datasets=["far"]).endswith("||not measured")
    assert judged(results, beats=["B", "C"]).endswith("||not measured")


def test_a_lead_in_ranks_is_tested_across_the_datasets():
    # B is 1, 2 and 2 ranks behind, and C is 2, 1 and 1. The standard error of either is 1/3.
    trials = by_dataset(A=[3, 3, 3], B=[2, 1, 1], C=[1, 2, 2])
    results = results_of(trials, [Scale("score")])
    assert judged(results, beats=["B", "C"], ranks=True) == (
        "A beats B and C in mean rank|no figure|"
        "+1.33 ranks [-0.10, +2.77] against C; 1 of 2 hold|inconclusive"
    )
    # A lead that never varied says nothing of how it would on other datasets.
    assert judged(results, beats=["B"], ranks=True).endswith(
        "+1.00 ranks [-inf, +inf]|inconclusive"
    )


def test_a_claim_on_the_rank_of_an_oracle_is_not_measured():
    trials = by_dataset(A=[0.9, 0.9], B=[0.6, 0.6], C=[0.7, 0.7])
    results = results_of(trials, about={"A": ORACLE})
    assert judged(results, beats=["B", "C"], ranks=True).endswith("||not measured")
    assert judged(results, beats=["B"], ranks=True).endswith("||not measured")


def test_a_cost_is_judged_as_a_factor():
    sizes = {"A": [100] * 3, "B": [800] * 3, "C": 800 * np.exp([-0.1, 0, 0.1])}
    results = results_of({"d": sizes}, [Scale("model-size", "lower")])
    assert judged(results, beats=["B"], by=8) == "A beats B|8×|8.0× [8.0, 8.0]|holds"
    assert judged(results, beats=["B"], by=9, each=True).endswith("[8.0, 8.0]|does not hold")
    assert judged(results, beats=["C"]) == "A beats C|no figure|8.0× [5.2, 12.3]|holds"


def test_a_claim_to_reach_a_cost_is_refused_though_it_does_not_name_the_metric():
    spec = {
        "dataset": "iris",
        "metrics": ["model-size"],
        "methods": {"NB": {"member": "naive-bayes"}},
        "claims": [{"method": "NB", "reaches": 1000}],
    }
    with pytest.raises(InputError, match="this claim needs `beats`"):
        run(spec)


def test_the_steps_of_a_search_are_judged_run_by_run():
    def on_steps(steps, rival_steps=(), **claim):
        results = results_of({})
        results.header["convergence"] = {"A": {"steps": steps}, "B": {"steps": rival_steps}}
        return judged(results, metric="steps", **claim)

    # The runs are independent, so the interval reaches 4.303 / sqrt(3) deviations to each side.
    assert on_steps([9, 10, 11], reaches=13) == (
        "A reaches 13 in steps|13|10.000 [7.516, 12.484]|holds"
    )
    assert on_steps([9, 10, 11], [15, 15, 15], beats=["B"]) == (
        "A beats B in steps|no figure|+5.000 [+2.516, +7.484]|holds"
    )
    assert on_steps([4, 4], reaches=4).endswith("|4.000 [4.000, 4.000]|holds")
    assert on_steps([4, 5], [6, 7], beats=["B"]).endswith("|+2.000 [+2.000, +2.000]|holds")
