"""What metrics declare, and their values where scikit-learn is no reference."""

import math
from itertools import permutations

import numpy as np
import pytest
from pydantic import TypeAdapter

from mcs_cli.core.errors import InputError
from mcs_cli.evaluation.built_in_metrics import reliability, threshold_counts
from mcs_cli.evaluation.metric import Answers, Metric, MetricName
from mcs_cli.registry.catalog import CATALOG
from mcs_cli.registry.components import component_of_kind

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def metric(name):
    return component_of_kind("metric", name).built


def score(name, truth, predictions, classes=3, positive=None, sets=None):
    predictions = np.array(predictions)
    scores = np.eye(classes)[predictions]
    return metric(name).score(Answers(np.array(truth), predictions, scores, positive, sets))


def test_what_each_metric_declares():
    def having(trait, value=True):
        return {name for name in CATALOG["metric"] if getattr(metric(name), trait) == value}

    of_counts = {"balanced-accuracy", "macro-f1", "f1", "precision", "recall", "g-mean"}
    of_curves = {"roc-auc", "pr-auc"}
    losses = {"aurc", "log-loss", "brier", "ece"}
    costs = {"fit-time", "prediction-time", "model-size"}
    assert having("percent") == {"accuracy", "coverage", "u65", *of_counts}
    assert having("classwise") == {"mcc", "kappa", *of_counts, *of_curves}
    assert having("needs_scores") == of_curves | losses
    assert having("needs_sets") == {"coverage", "set-size", "u65"}
    assert having("direction", -1) == {"set-size", *losses, *costs}


def test_a_subclass_is_by_default_a_plain_number_from_scores_where_higher_is_better():
    class Plain(Metric):
        def score(self, answers):
            return 0

    plain = Plain()
    assert (plain.direction, plain.needs_scores) == (1, True)
    assert not (plain.percent or plain.classwise or plain.needs_sets)


def test_an_unknown_metric_and_the_score_of_a_cost_are_refused():
    with pytest.raises(ValueError, match="did you mean 'kappa'"):
        TypeAdapter(MetricName).validate_python("kapa")
    with pytest.raises(InputError, match="a cost cannot be optimised"):
        score("fit-time", [0], [0])


def test_counts_by_class_and_the_metrics_that_come_from_them():
    truth = [0, 0, 0, 0, 1, 1, 2]
    predictions = [0, 0, 1, -1, 1, 0, 2]
    expected = {
        "accuracy": 4 / 7,
        "balanced-accuracy": (1 / 2 + 1 / 2 + 1) / 3,
        "g-mean": (1 / 4) ** (1 / 3),
        "precision": (2 / 3 + 1 / 2 + 1) / 3,
        "macro-f1": (4 / 7 + 1 / 2 + 1) / 3,
        "kappa": (28 - 17) / (49 - 17),
        "mcc": (28 - 17) / math.sqrt((49 - 21) * (49 - 15)),
    }
    values = {name: score(name, truth, predictions, classes=4) for name in expected}
    assert values == pytest.approx(expected)
    assert score("precision", truth, predictions, positive=0) == 2 / 3
    assert score("f1", [0, 0], [0, 1]) == pytest.approx(1 / 3)
    assert score("g-mean", [0, 1], [0, 0]) == 0


def test_with_one_class_correlation_is_0_and_kappa_and_curves_are_undefined():
    assert score("mcc", [1, 1], [1, 1]) == 0
    for name in ("kappa", "roc-auc", "pr-auc"):
        assert math.isnan(score(name, [1, 1], [1, 1]))


def test_areas_and_losses_of_scores_that_do_not_sum_to_one():
    scores = np.array([[8.0, 2, 0], [3, 2, 0], [3, 2, 0], [1, 9, 0], [7, 3, 0]])
    truth = np.array([0, 1, 0, 1, 0])
    answers = Answers(truth, scores.argmax(axis=1), scores)
    assert metric("roc-auc").score(answers) == pytest.approx(5.5 / 6)
    assert metric("pr-auc").score(answers) == pytest.approx((11 / 12 + 5 / 6) / 2)
    assert metric("log-loss").score(answers) == pytest.approx(
        -np.log([0.8, 0.4, 0.6, 0.9, 0.7]).mean()
    )
    assert metric("brier").score(answers) == pytest.approx(2 * (4 + 36 + 16 + 1 + 9) / 500)
    two = Answers(truth, answers.predictions, scores[:, :2], positive=1)
    assert metric("brier").score(two) == pytest.approx((4 + 36 + 16 + 1 + 9) / 500)
    assert metric("pr-auc").score(two) == pytest.approx(5 / 6)


def test_no_threshold_parts_equal_scores():
    counts = threshold_counts(np.array([0, 1, 0, 1], bool), np.array([0.1, 0.5, 0.5, 0.9]))
    assert np.array(counts).tolist() == [[0, 1, 2, 2], [0, 0, 1, 2]]


def test_calibration_is_measured_in_fifteen_bins_that_include_their_upper_edge():
    top = np.array([0.6, 0.55, 0.61, 1.0])
    scores = np.column_stack([top, 1 - top])
    truth = np.array([0, 1, 0, 1])
    bins = reliability(truth, scores)
    assert bins.rows.tolist() == [0] * 8 + [2, 1, 0, 0, 0, 0, 1]
    ece = metric("ece").score(Answers(truth, np.zeros(4, int), scores))
    assert ece == pytest.approx((0.15 + 0.39 + 1) / 4)
    assert reliability(np.array([0]), np.zeros((1, 2))).rows[0] == 1
    assert reliability(np.array([0]), np.array([[1 + 1e-9, 0]])).rows[14] == 1


def test_sets_are_scored_by_their_size_and_whether_they_hold_the_truth():
    sets = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]], bool)
    expected = {"coverage": 3 / 5, "set-size": 6 / 5, "u65": 2.65 / 5}
    for name, value in expected.items():
        assert score(name, [0, 1, 2, 0, 2], [0] * 5, sets=sets) == pytest.approx(value)


def test_a_lone_answer_is_a_set_of_one_and_no_answer_is_the_set_of_all():
    answers = Answers(np.zeros(3, int), np.array([0, -1, 1]), np.ones((3, 3)))
    assert answers.as_sets().tolist() == [[1, 0, 0], [1, 1, 1], [0, 1, 0]]


def test_answers_that_are_cut_and_joined_keep_their_sets_and_their_positive_class():
    answers = Answers(np.array([0, 1]), np.array([1, -1]), np.eye(2), 1, np.eye(2, dtype=bool))
    swapped = Answers.joined([answers.rows(slice(1, 2)), answers.rows(np.array([0]))])
    assert (swapped.truth.tolist(), swapped.predictions.tolist()) == ([1, 0], [-1, 1])
    assert swapped.scores.tolist() == swapped.sets.tolist() == [[0, 1], [1, 0]]
    assert Answers.joined([answers]).positive == 1


def aurc_of(truth, predictions, sureness):
    """The metric on two classes, where each row's answer has this score."""
    scores = np.where(np.eye(2)[predictions], np.c_[sureness], 1 - np.c_[sureness])
    return metric("aurc").score(Answers(np.array(truth), np.array(predictions), scores))


def test_aurc_is_the_mean_error_of_the_surest_rows():
    # Surest first, the rows are right, wrong, right and wrong.
    found = aurc_of([0, 0, 1, 1], [1, 0, 0, 1], [0.8, 0.9, 0.6, 0.7])
    assert found == pytest.approx(np.mean([0, 1 / 2, 1 / 3, 2 / 4]))
    assert metric("aurc").better == "lower"


def test_aurc_of_tied_rows_is_the_mean_over_their_orders():
    truth = [0, 1, 0, 0]
    by_order = [aurc_of(truth, [0] * 4, [0.9, *order]) for order in permutations([0.6, 0.7, 0.8])]
    assert aurc_of(truth, [0] * 4, [0.9, 0.7, 0.7, 0.7]) == pytest.approx(np.mean(by_order))


def test_aurc_takes_a_row_without_an_answer_last_and_as_wrong():
    assert aurc_of([1, 0], [-1, 0], [0.99, 0.6]) == pytest.approx((0 + 1 / 2) / 2)
