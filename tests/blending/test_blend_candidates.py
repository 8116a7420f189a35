"""Which rules are compared, and the options that select each of them."""

import mcs_cli
from mcs_cli.blending.candidates import (
    Candidate,
    Stages,
    correction_for,
    is_comparison,
    rules_of_families,
    usual_rules,
    with_calibration,
)


def register_plugin():
    @mcs_cli.rule("mine")
    def mine(supports):
        return supports.sum(axis=0)


def test_a_candidate_has_the_options_that_a_user_would_type():
    assert Candidate.of("mean", Stages()).options == ("--rule", "mean")
    candidate = Candidate.of({"weights": [2, 1], "name": "mean"}, Stages(metric="brier"))
    assert candidate.options == ("--rule", "{name: mean, weights: [2.0, 1.0]}", "--metric", "brier")
    abstaining = Candidate.of({"name": "mean", "abstain": 0.5, "weights": [1] * 40}, Stages())
    assert abstaining.options[1].startswith("{name: mean, abstain: 0.5, ")
    assert "\n" not in abstaining.options[1]


def test_the_stages_go_around_every_rule():
    stages = Stages(correction_for("som", True), "isotonic", "macro-f1")
    steps = stages.combiner_for("product").steps.values()
    assert [step.name for step in steps] == ["som", "product", "isotonic", "maximise"]


def test_an_index_a_list_or_a_plug_in_may_know_the_sources_by_position():
    register_plugin()
    assert not Candidate.of("mean", Stages()).depends_on_order
    for rule in ({"name": "member", "index": 1}, {"name": "mean", "weights": [2, 1]}, "mine"):
        assert Candidate.of(rule, Stages(calibrate="platt")).depends_on_order


def test_anything_but_exactly_one_rule_is_a_comparison():
    assert not is_comparison(["mean"], [])
    assert is_comparison([], [])
    assert is_comparison(["mean", "max"], [])
    assert is_comparison(["mean"], ["fixed"])


def test_without_labels_a_correction_learns_from_agreement():
    assert correction_for(None, has_labels=False) is None
    assert correction_for("som", has_labels=False).options["reference"] == "agreement"
    assert correction_for("som", has_labels=True).options["reference"] != "agreement"


def test_a_family_brings_its_rules_and_every_plug_in():
    register_plugin()
    assert rules_of_families([]) == ["mine"]
    belief = set(rules_of_families(["belief"]))
    assert belief & {"dempster", "mean", "mine"} == {"dempster", "mine"}


def test_the_usual_rules_depend_on_what_the_sources_give():
    for_labels = ["vote", "weighted-vote", "bayes", "dawid-skene", "stacking"]
    assert usual_rules(has_only_labels=True, has_masses=False) == for_labels
    for_scores = usual_rules(has_only_labels=False, has_masses=False)
    assert for_scores[0] == "mean"
    assert usual_rules(has_only_labels=False, has_masses=True) == [*for_scores, "dempster"]


def test_a_calibration_is_added_unless_something_calibrates_already():
    def calibrated(rule, **stages):
        return with_calibration(Candidate.of(rule, Stages(**stages)), Stages(**stages))

    variant = calibrated("mean", decide={"costs": {1: 4}})
    assert variant.name == "mean + platt"
    assert variant.options == ("--rule", "mean", "--calibrate", "platt")
    assert [step.name for step in variant.combiner.steps.values()] == ["mean", "platt", "costs"]
    assert calibrated("optimal").name == "optimal + platt"
    assert calibrated("stacking") is None
    assert calibrated("mean", calibrate="isotonic") is None
    assert calibrated("mean", metric="macro-f1") is None
