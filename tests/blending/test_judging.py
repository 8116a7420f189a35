"""Which rules and which baselines a verdict rests on."""

import numpy as np
import pytest
from made_up import three_classes, two_classes
from scipy.special import expit, logit, softmax
from sklearn.metrics import log_loss
from small_files import as_supports, known_rows, refusal

import mcs_cli
from mcs_cli.blending import judging
from mcs_cli.blending.candidates import Candidate, Stages
from mcs_cli.blending.judging import JudgingSetup, judge
from mcs_cli.blending.measuring import CrossValidation, Measurement
from mcs_cli.core.threads import serial_map

TRUTH, CHANCES = two_classes(20, (1, 2), share=0.5)
KNOWN = known_rows(as_supports(*CHANCES), TRUTH)


def setup_for(rules, metric="log-loss", **stages):
    candidates = [Candidate.of(rule, Stages(**stages)) for rule in rules]
    return JudgingSetup(candidates, Stages(**stages), metric, seed=0, repeats=1)


def judged(known, *arguments, **stages):
    names = "fgh"[: known.outputs.members]
    return judge(known, names, setup_for(*arguments, **stages), serial_map)


@pytest.fixture
def scores(monkeypatch):
    """The score of each method by its name, in place of a cross-validation. Others score 0.

    Afterwards it also has the names of those others, and under "runners-up" the rival baselines.
    """
    scores = {}

    def measure(validation, name, combiner, members=None):
        judging.require_suited(combiner, validation.known.outputs, validation.known)
        return Measurement(name, [], scores.setdefault(name, 0))

    def gains(validation, rules, baseline, runners_up, mapper):
        scores["runners-up"] = [method.name for method in runners_up]
        return dict.fromkeys(rules)

    monkeypatch.setattr(CrossValidation, "measure", measure)
    monkeypatch.setattr(CrossValidation, "gains", gains)
    return scores


def test_a_verdict_has_each_sources_and_each_rules_own_score():
    verdict = judged(KNOWN, ["mean"])
    expected = {"f": log_loss(TRUTH, CHANCES[0]), "g": log_loss(TRUTH, CHANCES[1])}
    assert verdict.source_scores == pytest.approx(expected)
    mean = log_loss(TRUTH, np.mean(CHANCES, axis=0))
    assert verdict.rule_scores["mean"] == pytest.approx(mean)
    assert verdict.gains["mean"].estimate == pytest.approx(verdict.baseline_score - mean)
    assert (verdict.rows, verdict.is_one_source, verdict.scale.better) == (20, False, "lower")


def test_under_20_rows_or_an_undefined_metric_are_refused(scores):
    message = refusal(judged, KNOWN.rows(np.arange(19)), ["mean"])
    assert message == "19 labelled rows are too few to compare rules on; give one --rule"
    scores["g"] = np.nan
    assert refusal(judged, KNOWN, ["mean"], "roc-auc").startswith("roc-auc is undefined")


@pytest.mark.parametrize(
    ("best", "runners_up"),
    [("g", ["f"]), ("f + platt", ["g"]), ("g + isotonic", ["f", "g"])],
)
def test_the_baseline_is_the_best_source_at_its_best(scores, best, runners_up):
    scores.update({"f": 0.25, "g": 0.5, "f + isotonic": 0.1, best: 0.75})
    verdict = judged(KNOWN, ["mean"], "accuracy")
    assert (verdict.baseline, verdict.baseline_score) == (best, 0.75)
    assert scores["runners-up"] == runners_up


def test_under_costs_a_source_competes_only_with_the_threshold_that_the_rules_have(scores):
    scores.update({"f": 1, "g + platt + threshold": 0.5})
    verdict = judged(KNOWN, ["mean"], "accuracy", decide={"costs": {1: 4}})
    assert verdict.baseline == "g + platt + threshold"
    scores.update({"f": 0, "g + platt": 0.5})
    assert judged(KNOWN, ["mean"], "accuracy", decide={"coverage": 0.9}).baseline == "g + platt"


def test_a_source_competes_as_it_was_given_though_the_rules_are_calibrated(scores):
    scores["g"] = 1
    assert judged(KNOWN, ["mean"], "accuracy", calibrate="isotonic").baseline == "g"


def test_a_source_is_also_stacked_alone_among_3_to_100_classes(scores):
    scores["stacking"] = 1
    for classes, baseline in [(2, "f"), (3, "f + stacking"), (100, "f + stacking"), (101, "f")]:
        supports = np.full((1, 202, classes), 1 / classes)
        known = known_rows(supports, np.arange(202) % classes)
        assert judged(known, ["mean"], "accuracy").baseline == baseline


def test_what_a_rule_makes_of_copies_of_the_best_source_belongs_to_the_baseline(scores):
    scores["mean"] = 1
    first, second = CHANCES
    for chances, baseline, is_one_source in [
        ([first, second], "f", False),
        ([first, first**2], "mean of f and g, which are one source", True),
        ([first, second, first**2], "mean of f and h, which are one source", False),
    ]:
        verdict = judged(known_rows(as_supports(*chances), TRUTH), ["mean"], "accuracy")
        assert (verdict.baseline, verdict.is_one_source) == (baseline, is_one_source)


def test_a_rule_on_copies_is_measured_without_the_other_sources():
    truth, (chances,) = two_classes(40, [2], share=0.5)
    copies = [expit(logit(chances) + 3), expit(logit(chances) - 3)]
    known = known_rows(as_supports(*copies, np.resize([0.01, 0.02, 0.99], 40)), truth)
    validation = CrossValidation(known, "log-loss", 0, 1)
    sources = [Measurement(name, [], 0) for name in "fgh"]
    candidates = setup_for(["mean"]).candidates
    (rule,) = judging._rules_on_copies(validation, sources, [0, 1], candidates, {}, serial_map)
    assert rule.score == pytest.approx(log_loss(truth, np.mean(copies, axis=0)))


def test_rules_are_also_tried_calibrated_where_that_can_matter(scores):
    truth, chances = three_classes(20)
    of_three = known_rows(chances, truth)
    for known, metric, calibrated in [
        (KNOWN, "log-loss", ["optimal + platt", "mean + platt"]),
        (KNOWN, "accuracy", ["mean + platt"]),
        (KNOWN, "roc-auc", []),
        (of_three, "roc-auc", ["mean + platt"]),
        (known_rows(chances, truth % 2), "log-loss", []),
    ]:
        verdict = judged(known, ["single-best", "optimal", "stacking", "mean"], metric)
        assert list(verdict.candidates) == ["optimal", "stacking", "mean", *calibrated]


def test_a_calibrated_rule_is_shown_only_if_it_beats_the_plain_one(scores):
    scores.update({"mean + platt": 0.5, "max": 0.5, "max + platt": 0.5, "min": 0.5})
    verdict = judged(KNOWN, ["stacking", "mean", "max", "min"], "accuracy")
    shown = ["stacking", "mean", "max", "min", "mean + platt"]
    assert list(verdict.rule_scores) == list(verdict.gains) == shown


def test_a_rule_that_breaks_has_failed_and_one_that_does_not_suit_is_skipped():
    @mcs_cli.rule("broken")
    def broken(supports):
        raise RuntimeError("it broke")

    truth, chances = three_classes(20)
    known = known_rows(softmax(chances, axis=2), truth % 2)
    verdict = judged(known, ["broken", "bayes", "mean"], "accuracy")
    assert list(verdict.rule_scores) == ["mean"]
    assert list(verdict.failed) == ["broken"]
    assert "it broke" in verdict.failed["broken"]
    assert list(verdict.skipped) == ["bayes"]
    assert verdict.skipped["bayes"].startswith("no labelled row has the class '2'")


def test_judging_takes_50_rows_25_cases_and_20_cases_outside_the_commonest_class(scores):
    for rows, rare, groups, shortage in [
        (50, 20, None, None),
        (49, 20, None, "it takes 50 labelled rows, not 49"),
        (50, 19, None, "it takes 20 distinct rows outside the commonest class, not 19"),
        (50, 20, 25, None),
        (50, 20, 24, "it takes 25 groups, not 24"),
    ]:
        group_of_row = np.arange(rows) % groups if groups else None
        truth = (np.arange(rows) < rare).astype(int)
        known = known_rows(as_supports(np.full(rows, 0.5)), truth, groups=group_of_row)
        assert judged(known, ["mean"]).shortage == shortage


def sampled(rows, members, rules, rare_rows=()):
    truth = np.zeros(rows, int)
    truth[list(rare_rows)] = 1
    known = known_rows(np.full((members, rows, 2), 0.5), truth)
    return judging._sample(known, setup_for(rules))


def test_many_rows_are_judged_on_a_sample_that_is_five_times_larger_for_one_rule(caplog):
    two_rules = ["mean", "max"]
    with caplog.at_level("INFO", "mcs_cli"):
        assert len(sampled(20_000, 1, two_rules)) == 20_000
        assert len(sampled(20_002, 1, two_rules)) == 20_000
    assert caplog.messages == ["Judged on a sample of 20,000 labelled rows."]
    assert len(sampled(100_002, 1, ["mean"])) == 100_000
    assert len(sampled(3002, 100, two_rules)) == 3000  # which is 600,000 supports
    assert len(sampled(502, 700, two_rules)) == 500


def test_the_sample_keeps_a_row_of_every_class():
    for rare_row in range(3):
        assert sampled(200_000, 1, ["mean", "max"], [rare_row]).class_counts[1] == 1
