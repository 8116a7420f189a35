"""What is judged, learned and reported for each kind of request."""

from types import SimpleNamespace

import pytest
from small_files import learned_from, refusal, with_ids

import mcs_cli
from mcs_cli.blending import fusing
from mcs_cli.blending.candidates import Stages

SCORES = with_ids("net,lgbm", ".2,.3", ".9,.6", ".4,.2", ".6,.7", rows=20)
LABELS = with_ids("y", 0, 1, rows=20)
COSTS = Stages(decide={"costs": {1: 4}})


@pytest.fixture
def judged(monkeypatch):
    """The setup of each judgement. Nothing is measured, and the last candidate wins."""
    setups = []

    def judge(known, names, setup, mapper):
        setups.append(setup)
        return SimpleNamespace(best=setup.candidates[-1])

    monkeypatch.setattr(fusing, "judge", judge)
    return setups


def names_in(setup):
    return [candidate.name for candidate in setup.candidates]


def test_one_rule_is_judged_on_20_labelled_rows_of_two_sources(judged, caplog):
    with caplog.at_level("INFO", "mcs_cli"):
        assert learned_from(SCORES, labels=with_ids("y", 0, 1, rows=19)).verdict is None
    assert caplog.messages[-2:] == [
        "y.csv: 19 true classes in 'y'.",
        "19 labelled rows are too few to judge whether fusing helps.",
    ]
    assert learned_from(with_ids("p", 0.5, rows=20), labels=LABELS).verdict is None
    assert learned_from(SCORES, labels=LABELS).verdict is not None
    (setup,) = judged
    assert (names_in(setup), setup.metric) == (["mean"], "log-loss")
    assert (setup.seed, setup.repeats) == (0, 1)


def test_a_rule_that_cannot_be_learned_is_refused_before_it_is_judged(judged):
    assert "oracle" in refusal(learned_from, SCORES, labels=LABELS, rules=["oracle"])
    assert not judged
    assert refusal(learned_from, SCORES, rules=["bayes"]).endswith("give some with --labels FILE")


def test_a_comparison_learns_its_best_rule_only_to_save_it(judged):
    request = {"labels": LABELS, "rules": ["max", "min", "max"]}
    assert learned_from(SCORES, **request).blend is None
    learned = learned_from(SCORES, **request, will_be_saved=True, seed=7, repeats=3)
    assert learned.chosen.name == learned.blend.fitted.combiner.steps["fusion"].name == "min"
    assert (names_in(judged[1]), judged[1].seed, judged[1].repeats) == (["max", "min"], 7, 3)


def test_nothing_is_saved_if_no_rule_could_be_measured(monkeypatch):
    monkeypatch.setattr(fusing, "judge", lambda *arguments: SimpleNamespace(best=None))
    message = refusal(learned_from, SCORES, labels=LABELS, rules=["max", "min"], will_be_saved=True)
    assert message.startswith("none of the rules can be learned, so none is saved")


def test_without_a_choice_the_usual_rules_for_the_sources_are_compared_with_the_plug_ins(judged):
    for name in ("mine", "bayes"):
        mcs_cli.rule(name)(lambda supports: supports.sum(axis=0))
    votes = with_ids("svm,knn", "0,0", "1,1", "1,1", "0,1", rows=20)
    learned_from(votes, labels=LABELS, rules=[])
    learned_from(votes, with_ids("0,0|1", ".5,.5", rows=20), labels=LABELS, rules=[])
    learned_from(SCORES, labels=LABELS, rules=[])
    for_labels, for_masses, for_scores = judged
    usual = ["vote", "weighted-vote", "bayes", "dawid-skene", "stacking"]
    assert names_in(for_labels) == [*usual, "mine"]
    assert (for_labels.metric, for_masses.metric) == ("accuracy", "log-loss")
    assert set(names_in(for_masses)) - set(names_in(for_scores)) == {"dempster"}


def test_a_rule_that_cannot_be_saved_is_refused_if_named_and_skipped_in_a_family(judged, caplog):
    saving = {"will_be_saved": True}
    assert "cannot be saved" in refusal(learned_from, SCORES, rules=["rank-mean"], **saving)
    with_truth = with_ids("net,y", ".2,0", ".9,1", rows=20)
    learned_from(with_truth, options={"target": "y"}, rules=["rank-mean"], **saving)

    @mcs_cli.rule("peeking")
    class Peeking(type(Stages().combiner_for("mean").rule)):
        def reads_batch(self, labelled):
            return True

    request = {"labels": LABELS, "rules": ["bayes"], "families": ["fixed"]}
    learned_from(SCORES, **request)
    with caplog.at_level("INFO", "mcs_cli"):
        learned_from(SCORES, **request, **saving)
    compared, saved = judged
    assert names_in(compared)[:2] == ["bayes", "vote"]
    assert names_in(compared) == [*names_in(saved), "peeking"]
    assert caplog.messages[0].startswith("Skipped: peeking answers a row by the rows beside it")


def test_sources_are_sorted_by_name_unless_some_rule_knows_them_by_position(judged):
    weighted = {"name": "mean", "weights": [2, 1]}
    assert learned_from(SCORES).joined.members == ["lgbm", "net"]
    joined = learned_from(SCORES, labels=LABELS, rules=["max", weighted]).joined
    assert joined.members == ["net", "lgbm"]


def test_a_threshold_that_nothing_would_show_or_keep_is_refused(judged):
    message = refusal(learned_from, SCORES, stages=COSTS, as_input=True)
    assert message.endswith("holds only scores; remove --format input")
    learned_from(SCORES, stages=COSTS, as_input=True, will_be_saved=True)
    learned_from("id,svm / x,1", stages=COSTS, as_input=True)
    learned_from(SCORES, as_input=True)


def test_a_source_of_the_wrong_class_is_refused_with_or_without_labels():
    labels = with_ids("y", 0, 1, rows=40)
    message = refusal(learned_from, with_ids("p", 0.9, 0.1, rows=40), labels=labels)
    assert message.endswith("with --positive, or head its column prob_0 or prob_1")
    both_classes = with_ids("0,1", ".1,.9", ".9,.1", rows=40)
    message = refusal(learned_from, both_classes, labels=labels)
    assert message.endswith("check which class each of its columns is of, or leave it out")
    message = refusal(learned_from, both_classes, with_ids("p", 0.9, 0.1, rows=40), labels=labels)
    assert "--positive" in message
    opposed = [with_ids("p", 0.9, 0.1, rows=40), with_ids("p", 0.1, 0.9, rows=40)]
    assert refusal(learned_from, *opposed).startswith("a.csv falls where b.csv rises")
    assert "named like the classes" in refusal(learned_from, "id,prob_0,prob_1 / x,.2,.2")


def test_the_class_of_a_one_class_metric_is_named_if_nobody_chose_it(judged, caplog):
    labels = with_ids("y", 0, 1, 1, 1, rows=20)
    of_three = with_ids("0,1,2", ".2,.4,.4", rows=20)
    with caplog.at_level("INFO", "mcs_cli"):
        for texts, metric, positive in [
            ([SCORES], "pr-auc", None),
            ([SCORES], "pr-auc", "1"),
            ([SCORES], "brier", None),
            ([of_three, of_three], "pr-auc", None),
        ]:
            stages = Stages(metric=metric)
            learned_from(*texts, labels=labels, stages=stages, options={"positive": positive})
    notes = [message for message in caplog.messages if "rarer" in message]
    assert notes == ["pr-auc is that of 0, the rarer class (--positive overrides)."]
    assert judged[2].metric == "brier"


def test_the_summary_has_the_weights_in_the_order_given(judged):
    scores = with_ids("net,lgbm", ".1,.5", ".9,.5", rows=20)
    assert learned_from(scores, labels=LABELS).summary == []
    summary = learned_from(scores, labels=LABELS, rules=["greedy"]).summary
    assert summary == ["Weights of greedy: net 1.000, lgbm 0.000"]


def test_the_summary_has_the_threshold_and_what_it_costs_or_covers(judged):
    def summary(**request):
        return learned_from(SCORES, **request).summary

    (threshold,) = summary(stages=COSTS)
    assert threshold.endswith("is over 0.2.")
    # Every mean is over 0.2, so the half of the rows that are of class 0 cost 1 each.
    cost = "Expected cost: 0.5 a row, cross-validated."
    assert summary(stages=COSTS, labels=LABELS) == [threshold, cost]
    assert summary(stages=Stages(decide={"coverage": 0.8}), labels=LABELS) == [
        "Coverage reached: 100.0%, with 1.00 classes a set, cross-validated."
    ]
    assert len(summary(stages=Stages(metric="macro-f1"), labels=LABELS)) == 1
