"""How a combiner checks its steps, aims them at a metric, fits them in turn and is trimmed."""

import numpy as np
import pytest
from known_supports import as_known, as_outputs, binary, fitted, noisy, sure_of
from numpy.testing import assert_allclose

from mcs_cli import Correction, InputError, Rule
from mcs_cli.combine.combiner import Combiner
from mcs_cli.data.features import ClassList
from mcs_cli.data.folds import Fold
from mcs_cli.evaluation.metric import Answers

TWO = ClassList.numbered(2)
BY_AGREEMENT = {"name": "som", "reference": "agreement"}


def labels_of(combiner):
    return [step.label() for step in combiner.steps.values()]


def test_steps_run_in_the_order_of_their_stages_and_the_rule_is_the_mean_by_default():
    combiner = Combiner.of({"calibrate": "platt", "select": "top", "decide": None})
    assert labels_of(combiner) == ["top", "mean", "platt"]
    assert list(combiner.without("select").describe()) == ["fusion", "calibrate"]
    assert combiner.learns
    assert not Combiner.of({}).learns


@pytest.mark.parametrize(
    ("steps", "message", "stage"),
    [
        ({"fusion": "oracle", "calibrate": "platt"}, "nothing can follow the oracle", "fusion"),
        (
            {"fusion": {"name": "yager", "decision": "dominance"}, "decide": {"coverage": 0.9}},
            "`dominance` and `coverage` both make sets; remove one",
            "decide",
        ),
        ({"decide": {"costs": {}, "maximise": "f1"}}, "would each set the threshold", "decide"),
    ],
)
def test_steps_that_do_not_go_together_are_refused(steps, message, stage):
    with pytest.raises(InputError, match=message) as refusal:
        Combiner.of(steps)
    assert refusal.value.where == (stage,)


def test_steps_that_do_go_together():
    Combiner.of({"select": "top", "correct": "som", "fusion": "oracle"})
    Combiner.of({"fusion": {"name": "yager", "decision": "dominance"}, "decide": {"costs": {}}})


def test_each_step_is_checked_on_the_members_that_reach_it():
    weighted = {"fusion": {"name": "mean", "weights": [1, 2]}}
    Combiner.of(weighted | {"select": "top"}).check(5, TWO)
    with pytest.raises(InputError, match="2 weights for 5 members"):
        Combiner.of(weighted | {"correct": "som"}).check(5, TWO)
    Combiner.of({"select": "top", "fusion": {"name": "member", "index": 9}}).check(5, TWO)


@pytest.mark.parametrize(
    ("rule", "metric", "expected"),
    [
        ("greedy", "f1", ["greedy (loss=f1)", "maximise (maximise=f1)"]),
        ("greedy", "roc-auc", ["greedy (loss=roc-auc)"]),
        ("greedy", None, ["greedy"]),
        ("mean", "f1", ["mean", "maximise (maximise=f1)"]),
        ("mean", "accuracy", ["mean"]),
    ],
)
def test_a_metric_sets_the_rules_loss_and_one_on_labels_gets_thresholds(rule, metric, expected):
    assert labels_of(Combiner.of({"fusion": rule}).optimised_for(metric)) == expected


def test_new_answers_keep_the_coverage_and_a_new_coverage_keeps_the_answers():
    combiner = Combiner.of({"decide": {"costs": {"a": 2}, "coverage": 0.9, "per_class": True}})
    decider = combiner.optimised_for("f1").decider
    assert (decider.maximise, decider.coverage, decider.per_class) == ("f1", 0.9, True)
    decider = combiner.optimised_for(None, {"coverage": 0.8}).decider
    assert (decider.costs, decider.coverage) == ({"a": 2}, 0.8)


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("f1", "--costs and --metric f1 would each set the threshold; remove one"),
        ("set-size", "nothing can be learned for set-size; choose another --metric"),
        ("fit-time", "nothing can be learned for fit-time"),
    ],
)
def test_a_metric_that_cannot_be_aimed_at_is_refused(metric, message):
    with pytest.raises(InputError, match=message):
        Combiner.of({}).optimised_for(metric, {"costs": {"a": 2}})


def test_only_costs_give_a_mean_cost_and_only_a_decider_has_words():
    answers = Answers(np.array([1, 0]), np.array([0, 0]), np.ones((2, 2)))
    with_costs = fitted(None, decide={"costs": {1: 4}})
    assert with_costs.combiner.mean_cost(answers, TWO) == 2
    assert with_costs.decision_in_words(TWO)[0].endswith("over 0.2.")
    assert Combiner.of({}).mean_cost(answers, TWO) is None
    assert fitted(None).decision_in_words(TWO) == []


def test_steps_that_need_labels_or_other_rows_to_answer_cannot_be_saved():
    ranks = Combiner.of({"select": "top", "fusion": "rank-mean"})
    ranks.require_savable()
    with pytest.raises(InputError, match="cannot be saved; give it labelled rows with --labels"):
        ranks.require_savable(labelled=False)
    with pytest.raises(InputError, match="cannot be saved; choose one that learns from labelled"):
        Combiner.of({"correct": BY_AGREEMENT}).require_savable(labelled=False)
    with pytest.raises(InputError, match="the oracle needs every row's label; choose another"):
        Combiner.of({"fusion": "oracle"}).require_savable()


def test_ranks_go_by_the_batch_only_if_they_have_not_learned():
    assert fitted(None, fusion="rank-mean").by_batch
    assert not fitted(as_known(*noisy(2, 10, 2, 0)), fusion="rank-mean").by_batch


def test_only_an_upper_bound_is_shown_the_truth():
    class Peeking(Correction):
        def transform(self, state, outputs, context):
            assert context.truth is None
            return outputs

    fitted(None, correct=Peeking).decide(as_outputs(binary([0.5])), np.array([1]))


class Memorising(Rule):
    """Gives the second class 1 on a row that it has learned from, and a quarter on another."""

    def fit(self, known, rng):
        return known.outputs.supports[0, :, 1]

    def predict_proba(self, state, outputs, rng):
        was_seen = np.isin(outputs.supports[0, :, 1], state)
        return binary(np.where(was_seen, 1, 0.25))[0]


def ten_rows(x=None):
    return as_known(binary(np.arange(10) / 10), np.arange(10) % 2, x)


def keeping(scores, known_scores):
    return scores


def test_steps_after_a_rule_that_learns_are_fitted_to_its_scores_on_unseen_rows():
    states = fitted(ten_rows(), fusion=Memorising, calibrate=keeping, decide=keeping).states
    assert len(states["fusion"]) == 10
    assert states["calibrate"]["known_scores"][:, 1].tolist() == [0.25] * 10
    assert states["decide"]["known"]["known_scores"][:, 1].tolist() == [0.25] * 10


def test_a_rule_is_fitted_to_all_rows_after_each_earlier_step_has_been_applied_once():
    known = as_known(binary([0.1, 0.2], [0.4, 0.75]), [0, 1])
    steps = {"select": lambda known: [1], "correct": lambda supports, truth: supports[..., ::-1]}
    assert_allclose(fitted(known, fusion=Memorising, **steps).states["fusion"], [0.6, 0.25])


def test_cross_validation_gives_the_held_out_rows_in_order():
    folds = [Fold(np.array([0, 1]), np.array([5, 8])), Fold(np.array([2, 3]), np.array([3, 6]))]
    known = ten_rows()
    held_out = Combiner.of({"fusion": Memorising}).cross_validate(known, 0, folds)
    assert held_out.truth.tolist() == [1, 1, 0, 0]
    assert held_out.outputs.scores[:, 1].tolist() == [1, 0.25, 0.25, 0.25]
    other_folds = Combiner.of({"fusion": Memorising}).cross_validate(known, 0, folds[:1])
    assert other_folds.truth.tolist() == [1, 0]
    assert len(Combiner.of({}).cross_validate(known, 0, folds)) == 10
    all_at_once = Combiner.of({"fusion": Memorising}).cross_validate(known, 0, [])
    assert all_at_once.outputs.scores[:, 1].tolist() == [1] * 10


@pytest.mark.parametrize(
    ("steps", "has_features"),
    [
        ({"fusion": "bayes"}, False),
        ({"fusion": "ola"}, True),
        ({"correct": "som"}, True),
        ({"fusion": Memorising}, True),
    ],
)
def test_folds_carry_features_only_for_steps_that_may_read_them(steps, has_features):
    fold = Fold(np.arange(5), np.arange(5, 10))
    training, held_out = Combiner.of(steps)._splitter(ten_rows(np.ones((10, 1))))(fold)
    assert (training.outputs.features is not None) == has_features
    assert (held_out.features is not None) == has_features


def test_small_folds_are_shared_between_combiners_that_read_the_same():
    fold = Fold(np.arange(5), np.arange(5, 10))
    known = ten_rows(np.ones((10, 1)))
    first = Combiner.of({"fusion": "ola"})._splitter(known)(fold)
    assert Combiner.of({"fusion": "lca"})._splitter(known)(fold) is first
    assert Combiner.of({"fusion": "bks"})._splitter(known)(fold) is not first


# The members are right on 2, 0, 1 and 2 of the rows.
GRADED = as_known(sure_of([0, 1], [1, 0], [0, 0], [0, 1]), [0, 1])


def test_members_that_are_not_selected_or_have_no_weight_are_dropped():
    whole = fitted(GRADED, select=lambda known: [3, 1, 2], fusion="weighted-mean")
    assert_allclose(whole.weights(), [2 / 3, 0, 1 / 3])
    kept, trimmed = whole.without_unused_members(4)
    assert kept == [3, 2]
    assert list(trimmed.states) == list(trimmed.combiner.steps) == ["fusion"]
    assert_allclose(trimmed.weights(), [2 / 3, 1 / 3])
    assert list(whole.before("fusion").combiner.steps) == ["select"]


def test_no_member_is_dropped_behind_a_step_that_reads_them_all():
    whole = fitted(GRADED, correct=lambda supports: supports, fusion="weighted-mean")
    assert whole.without_unused_members(4)[0] == [0, 1, 2, 3]
    assert fitted(GRADED, fusion="bayes").weights() is None
