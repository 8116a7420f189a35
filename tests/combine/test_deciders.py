"""Deciders and the search for thresholds, on cases worked by hand."""

import numpy as np
import pytest
from known_supports import as_known, as_outputs, binary, built, decided, fitted, learned
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.combine.decide import Decider
from mcs_cli.combine.thresholds import best_offsets, log_scores
from mcs_cli.data.features import ClassList
from mcs_cli.evaluation.metric import Answers, Metric


def classes(names, positive=None):
    return ClassList(list(names), np.arange(len(names)), positive)


def test_costs_are_given_by_true_class_by_pair_or_as_rows_in_sorted_order():
    by_name = built("decide", {"costs": {"a": 5, "c": {"b": 3, "c": -1}}})
    assert by_name.matrix(classes("abc")).tolist() == [[0, 5, 5], [1, 0, 1], [1, 3, -1]]
    by_rows = built("decide", {"costs": [[0, 1, 2], [3, 0, 4], [5, 6, 0]]})
    assert by_rows.matrix(classes("bca")).tolist() == [[0, 4, 3], [6, 0, 5], [1, 2, 0]]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"costs": [[0, 1]]}, "`costs` needs 2 rows of 2, or the classes by name"),
        ({"costs": [[0, 1], [1]]}, "`costs` needs 2 rows of 2"),
        ({"costs": {"z": 2}}, "unknown class in `costs`: 'z'"),
        ({"costs": {"a": 2}, "per_class": True}, "`per_class` needs `coverage`; add it"),
        ({"maximise": "f1", "per_class": True}, "`per_class` needs `coverage`"),
        ({"maximise": "brier"}, "no threshold changes brier; name a metric on labels"),
    ],
)
def test_a_decision_that_cannot_be_made_is_refused_beforehand(choice, message):
    with pytest.raises(InputError, match=message):
        built("decide", choice).check(1, classes("ab"))


def test_a_row_without_an_answer_costs_as_much_as_its_worst_answer():
    costs = built("decide", {"costs": [[0, 7, 2], [3, 0, 4], [5, 6, 0]]})
    answers = Answers(np.array([0, 1, 2, 0]), np.array([-1, 0, 2, 2]), np.ones((4, 3)))
    assert costs.mean_cost(answers, classes("abc")) == (7 + 3 + 0 + 2) / 4


@pytest.mark.parametrize(
    ("costs", "positive", "sentences"),
    [
        ({"b": 4}, None, ["Threshold: the answer is 'b' where its score is over 0.2."]),
        ({"b": 4}, 0, ["Threshold: the answer is 'a' where its score is over 0.8."]),
        ([[1, 1.25], [2.75, 2]], 1, ["Threshold: the answer is 'b' where its score is over 0.25."]),
        ({"a": 0}, 1, []),
        ({"b": 0}, 1, []),
    ],
)
def test_costs_on_two_classes_are_told_as_a_threshold(costs, positive, sentences):
    assert built("decide", {"costs": costs}).in_words(None, classes("ab", positive)) == sentences
    assert built("decide", {"costs": costs}).in_words(None, classes("abc")) == []


def test_learned_offsets_are_told_as_a_threshold_or_as_factors():
    maximise = built("decide", {"maximise": "f1"})
    assert maximise.in_words({"offsets": np.log([1, 4])}, classes("ab")) == [
        "Threshold: the answer is 'b' where its score is over 0.2."
    ]
    assert maximise.in_words({"offsets": np.log([1, 4])}, classes("ab", 0)) == [
        "Threshold: the answer is 'a' where its score is over 0.8."
    ]
    assert maximise.in_words({"offsets": np.log([1, 4, 0.5])}, classes("abc")) == [
        "Thresholds: the answer has the highest score times its factor: 'a' 1, 'b' 4, 'c' 0.5."
    ]
    assert built("decide", {"coverage": 0.9}).in_words({}, classes("ab")) == []


# The true classes' scores are 0.1, 0.2, ... 0.9.
NINE = as_known(binary([0.1, 0.2, 0.3, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]), [1] * 3 + [0] * 6)


def least_scores(decide, known=NINE):
    return fitted(known, decide=decide).states["decide"]["least"]


def test_a_set_admits_the_scores_from_the_conformal_quantile_up():
    for coverage, least in {0.91: 0, 0.9: 0.1, 0.81: 0.1, 0.8: 0.2, 0.5: 0.5}.items():
        assert_allclose(least_scores({"coverage": coverage}), [least, least])
    assert_allclose(least_scores({"coverage": 0.7, "per_class": True}), [0.5, 0.1])


def test_a_set_holds_a_score_at_the_quantile_and_is_never_empty():
    outputs = as_outputs(binary([0.2 - 1e-12, 0.2 - 1e-6, 0.9]))
    sets = decided(outputs, known=NINE, decide={"coverage": 0.8}).sets
    assert sets.astype(int).tolist() == [[1, 1], [1, 0], [0, 1]]
    sets = decided(as_outputs(binary([0.4, 0.6])), known=NINE, decide={"coverage": 0.2}).sets
    assert sets.astype(int).tolist() == [[1, 0], [0, 1]]


def test_only_a_chosen_answer_is_always_added_to_its_set():
    outputs = as_outputs(binary([0.4]))
    by_class = {"coverage": 0.4, "per_class": True}  # the least scores are 0.7 and 0.2
    assert decided(outputs, known=NINE, decide=by_class).sets.tolist() == [[False, True]]
    cautious = {"costs": {1: 100}, "coverage": 0.9}  # always answers 1, so the least score is 0.4
    assert decided(as_outputs(binary([0.1])), known=NINE, decide=cautious).sets.all()
    assert_allclose(least_scores(cautious), 0.4)
    assert_allclose(least_scores(cautious | {"coverage": 0.1}), 1)


def deciding_by(result):
    class Constant(Decider):
        def merits(self, policy, decision):
            return result

    return Constant


def test_a_users_decider_returns_merits_or_classes_or_leaves_the_answers():
    outputs = as_outputs(binary([0.1, 0.9]))
    for result, labels in [([[0, 1], [-1, -2]], [1, 0]), ([1, 0], [1, 0]), (None, [0, 1])]:
        assert decided(outputs, decide=deciding_by(result)).labels.tolist() == labels
    with pytest.raises(InputError, match="Constant must return classes as positions from 0 to 1"):
        decided(outputs, decide=deciding_by([0, 2]))


def test_a_users_decider_must_learn_a_dict():
    class Forgetful(Decider):
        def fit_answers(self, known, rng):
            return None

    with pytest.raises(InputError, match="`fit_answers` of Forgetful must return a dict"):
        fitted(NINE, decide=Forgetful)


class Errors(Metric):
    better = "lower"
    calls = 0

    def score(self, answers):
        self.calls += 1
        return np.mean(answers.truth != answers.predictions)


def test_a_threshold_lies_halfway_between_two_rows_and_of_equals_moves_least():
    known = as_known(binary([0.05, 0.1, 0.2, 0.3, 0.4, 0.02]), [0, 0, 1, 0, 1, 0])
    offset = (np.log(0.6 / 0.4) + np.log(0.7 / 0.3)) / 2
    assert_allclose(best_offsets(known, Errors()), [0, offset])
    outputs = as_outputs(binary([0.34, 0.36]))
    assert decided(outputs, known=known, decide={"maximise": "accuracy"}).labels.tolist() == [0, 1]


def test_the_offset_that_wins_every_row_lies_just_past_the_last():
    known = as_known(binary([0.1, 0.2, 0.3]), [1, 0, 0])
    offsets = learned("decide", {"maximise": "recall"}, known)["offsets"]
    assert_allclose(offsets, [0, np.log(9) + 0.5])


def test_no_offset_moves_without_a_gain_or_for_a_class_without_rows():
    for truth in ([0, 0, 1], [0, 0, 0]):
        assert best_offsets(as_known(binary([0.1, 0.2, 0.9]), truth), Errors()).tolist() == [0, 0]


def test_each_classes_offset_is_searched_with_the_others_as_they_then_are():
    known = as_known([[[0.8, 0.1, 0.1], [0.5, 0.3, 0.2], [0.45, 0.3, 0.25]]], [0, 1, 2])
    expected = [np.log([1 / 8, 3 / 5]).mean(), np.log([2 / 3, 5 / 6]).mean(), 0]
    assert_allclose(best_offsets(known, Errors()), expected)


@pytest.mark.parametrize(
    ("count", "rows", "tries"),
    [(2, 300, 200), (3, 140, 2 * 133), (49, 10, 2 * 8), (50, 10, 8), (60, 10, 8)],
)
def test_the_search_tries_400_thresholds_a_pass_and_8_for_a_class_at_least(count, rows, tries):
    """Only the last class has rows, besides the commoner first of two."""
    truth = [count - 1] * rows + [0] * (400 if count == 2 else 0)
    supports = np.random.default_rng(0).dirichlet(np.ones(count), (1, len(truth)))
    metric = Errors()
    best_offsets(as_known(supports, truth), metric)
    assert metric.calls == 1 + tries


def test_a_score_of_zero_has_a_logarithm():
    assert_allclose(log_scores(np.array([[0, 2]])), [[np.log(1e-12), 0]], atol=1e-9)
