"""What a verdict says and shows, given its scores and gains."""

import json
from dataclasses import replace

from helpers import flat, table

from mcs_cli.blending.candidates import Candidate, Stages
from mcs_cli.blending.verdict import Verdict
from mcs_cli.evaluation.gains import Gain
from mcs_cli.results.header import Scale

SURE = Gain(0.05, 0.01, 0.09, 0.004)
UNSURE = Gain(0.08, 0, 0.16, 0.05)
NONE = Gain(0, -0.02, 0, 1)
LOSS = Gain(-0.1, -0.15, -0.05, 0.001)
SURE_LEAD = "by 0.050 in log-loss (95% interval 0.010 to 0.090, p = 0.004)"


def verdict(gains, **changes):
    """A verdict by log-loss, with a baseline of 0.5."""
    candidates = {}
    for name in gains:
        candidates[name] = Candidate(name, Stages().combiner_for("mean"), ("--rule", name))
    usual = Verdict(
        scale=Scale("log-loss", "lower"),
        rows=1200,
        source_scores={"a.csv": 0.7, "b.csv": 0.55},
        baseline="b.csv + platt",
        baseline_score=0.5,
        rule_scores={name: 0.5 - gain.estimate for name, gain in gains.items()},
        gains=gains,
        candidates=candidates,
        is_one_source=False,
        shortage=None,
        skipped={},
        failed={},
    )
    return replace(usual, **changes)


def test_the_best_rule_gains_most_among_those_that_surely_help():
    larger = SURE._replace(estimate=0.06)
    assert verdict({"min": UNSURE, "mean": SURE, "max": larger}).best.name == "max"
    assert verdict({"mean": LOSS, "min": UNSURE}).best.name == "min"
    assert verdict({}).best is None


def test_the_advice_for_each_outcome():
    helps = {"mean": SURE}
    for case, advice in [
        (
            verdict(helps),
            f"Fusing helps: mean beats the best single file {SURE_LEAD}. Use --rule mean.",
        ),
        (
            verdict({"mean": UNSURE}, scale=Scale("accuracy", percent=True)),
            "Fusing is not shown to help: mean beats the best single file by 8.00 points in "
            "accuracy (95% interval 0.00 to 16.00, p = 0.05), which may be chance.",
        ),
        (
            verdict({"mean": NONE}),
            "Fusing does not help: mean is no better than one file, b.csv + platt.",
        ),
        (
            verdict(helps, source_scores={"a.csv": 0.7}, is_one_source=True),
            "Fusing does not help: there is only one source.",
        ),
        (
            verdict(helps, is_one_source=True),
            "Fusing does not help: the files are one source, copied or recalibrated.",
        ),
        (
            verdict(helps, shortage="it takes more"),
            "Too few rows to judge whether fusing helps: it takes more.",
        ),
        (verdict({}), "No rule could be compared with the best single file."),
    ]:
        assert case.advice() == advice


def test_the_advice_on_one_rule_mentions_its_calibration_only_if_that_helps_more():
    for plain, calibrated in [(SURE, LOSS), (LOSS, UNSURE)]:
        case = verdict({"mean": plain, "calibrated": calibrated})
        assert case.advice_on("mean") == case.finding("mean")
    assert verdict({"mean": UNSURE, "calibrated": SURE}).advice_on("mean") == (
        "Plain mean is not shown to help, but calibrated it is. Fusing helps: calibrated beats "
        f"the best single file {SURE_LEAD}. Use --rule calibrated."
    )
    assert verdict({"mean": SURE, "calibrated": Gain(0.1, 0.02, 0.2, 0)}).advice_on("mean") == (
        f"Fusing helps: mean beats the best single file {SURE_LEAD}. Calibrated, it gains 0.100 "
        "(0.020 to 0.200). Use --rule calibrated."
    )


def test_numbers_get_the_fewest_decimals_that_tell_the_scores_apart():
    for percent, second_score, gain in [
        (False, 0.7 + 1e-12, "0.050"),
        (False, 0.701, "0.050"),
        (False, 0.7001, "0.0500"),
        (False, 0.70001, "0.05000"),
        (False, 0.7000001, "0.05000"),
        (True, 0.7001, "5.00"),
        (True, 0.70001, "5.000"),
        (True, 0.7000001, "5.000"),
    ]:
        scale = Scale("score", percent=percent)
        case = verdict({"mean": SURE}, scale=scale, source_scores={"a": 0.7, "b": second_score})
        assert f" by {gain} " in case.finding("mean")


FULL = verdict(
    {"min": LOSS, "mean": SURE, "max": UNSURE, "vote": NONE},
    skipped={"bks": "too many", "bayes": "too many", "ola": "too few"},
    failed={"mine": "it broke"},
)
ORDER = ["b.csv", "a.csv"]
TABLE = """\
Fusing the files

Method         log-loss    Gain      95% interval
-------------  --------  ------  ----------------
max              0.420*   0.080    0.000 to 0.160
mean             0.450+   0.050    0.010 to 0.090
single-best      0.500
vote             0.500    0.000   -0.020 to 0.000
file 1: b.csv    0.550
min              0.600-  -0.100  -0.150 to -0.050
file 2: a.csv    0.700

* marks the best.
On 1,200 labelled rows; whatever learns is 5-fold cross-validated. Gains are
  over single-best, the best that one file does with the rules' calibration and
  threshold: b.csv + platt.
+ and - mark a gain or a loss. The intervals are paired over rows, and hold for
  all rules at once.
Skipped (bks and bayes): too many.
Skipped (ola): too few.
Failed (mine): it broke.

Fusing helps: mean beats the best single file by 0.050 in log-loss (95% interval
0.010 to 0.090, p = 0.004). Use --rule mean.
"""


def test_the_table_ranks_all_methods_marks_sure_gains_and_losses_and_ends_with_the_advice():
    assert FULL.render("table", 80, ORDER) == TABLE


def test_too_few_rows_get_no_intervals_and_no_marks():
    short = replace(FULL, shortage="it takes more")
    text = short.render("table", 80, ORDER)
    assert "interval" not in text
    assert "mean 0.450 0.050 single-best" in flat(text)
    assert "min 0.600 -0.100 file 2" in flat(text)
    assert json.loads(short.render("json", 80, ORDER))["gains"] == {}


def test_only_the_plain_table_has_the_advice_whose_words_are_never_broken():
    assert "Fusing helps" not in FULL.render("markdown", 80, ORDER)
    assert "in\nlog-loss (95%" in FULL.render("table", 63, ORDER)


def test_csv_and_json_have_every_score():
    rows = table(FULL.render("csv", 80, ORDER)).set_index("method")
    assert float(rows["mean"]["file 2: a.csv"]) == 0.7
    assert rows["trials"][["single-best", "mine", "ola"]].tolist() == [1, 0, 0]

    text = replace(FULL, baseline="é.csv").render("json", 80, ORDER)
    assert '\n  "best_single": "é.csv",\n' in text
    assert text.endswith("}\n")
    content = json.loads(text)
    assert content["gains"]["mean"] == {"estimate": 0.05, "low": 0.01, "high": 0.09, "p": 0.004}
    assert content["verdict"] == FULL.advice()
    assert content["notes"] == [
        "One dataset is too few for Friedman's, Nemenyi's or Wilcoxon's test.",
        "Failed (mine on labelled rows): it broke.",
        "Skipped (bks and bayes on labelled rows): too many.",
        "Skipped (ola on labelled rows): too few.",
    ]
