"""From scores to a label: ties and abstention."""

from dataclasses import replace

import numpy as np
from known_supports import as_outputs, binary, decided, sure_of
from numpy.testing import assert_allclose

from mcs_cli import fuse
from mcs_cli.combine.labelling import Decision, Scores, answers_of, label_rows, scaled_to_one
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold


def test_ties_go_to_support_then_to_the_commoner_class_then_to_the_first():
    split_vote = [[[0.6, 0.4]], [[0.1, 0.9]]]
    assert fuse(split_vote, "vote").labels == [1]
    assert fuse(split_vote, {"name": "vote", "ties": "first"}).labels == [0]
    known = sure_of([0, 0, 0], [0, 0, 0])
    assert fuse(sure_of([0], [1]), "vote", known=known, truth=[0, 1, 1]).labels == [1]
    decision = fuse(sure_of([1], [0]), "vote")
    assert decision.labels == [0]
    assert decision.tied == 1


def test_majority_needs_more_than_half_and_any_rule_may_abstain():
    by_majority = fuse(sure_of([0, 0], [0, 0], [1, 0], [1, 1]), "majority")
    assert by_majority.labels.tolist() == [-1, 0]
    by_threshold = fuse([[[0.6, 0.4], [0.7, 0.3]]], {"name": "max", "abstain": 0.7})
    assert by_threshold.labels.tolist() == [-1, 0]


def test_each_way_to_break_a_tie_chooses_only_among_those_that_the_last_one_left():
    class_list = ClassList(list("abcd"), by_appearance=np.array([0, 3, 2, 1]))
    rows = [
        # The scores, the rule's tie breaker, the support, and the winner.
        ([0.1, 0.4, 0.3, 0.2], [9, 0, 1, 1], [0.7, 0.1, 0.1, 0.1], 1),
        ([0.1, 0.3, 0.3, 0.3], [9, 0.2, 0.1, 0.1], [0.1, 0.1, 0.4, 0.4], 1),
        ([0.1, 0.3, 0.3, 0.3], [9, 0.2, 0.2, 0.1], [0.3, 0.2, 0.1, 0.4], 1),
        ([0.3, 0.3, 0.3, 0.1], [1, 1, 1, 1], [0.2, 0.2, 0.2, 0.4], 2),
        ([0.25] * 4, [1, 1, 1, 1], [0.25] * 4, 3),
        ([0.1, 0.1 + 0.2, 0.3, 0.2], [1, 1, 1, 1], [0.1, 0.2, 0.3, 0.4], 2),
    ]
    scores, tie_breaker, supports, winners = map(np.array, zip(*rows, strict=True))
    outputs = as_outputs([supports], class_list=class_list)
    decision = label_rows(Scores(scores, tie_breaker), outputs, prior=np.array([1, 1, 5, 5]))
    assert decision.labels.tolist() == winners.tolist()
    assert (decision.tied, decision.conflicts) == (5, 0)


def test_a_tied_vote_may_go_to_the_class_that_appears_first():
    class_list = ClassList(list("abc"), by_appearance=np.array([1, 2, 0]))
    outputs = as_outputs(sure_of([0, 0, 2], [1, 2, 1], classes=3), class_list=class_list)
    assert decided(outputs, {"name": "vote", "ties": "first"}).labels.tolist() == [1, 2, 1]


def test_a_score_that_rounding_puts_below_the_threshold_still_answers():
    outputs = as_outputs([[[0.3, 0.7 - 1e-15], [0.3, 0.7 - 1e-9]]])
    assert decided(outputs, {"name": "mean", "abstain": 0.7}).labels.tolist() == [1, -1]


def test_scaling_leaves_a_row_of_zeros():
    assert scaled_to_one(np.array([[0.125, 0.375], [0, 0]])).tolist() == [[0.25, 0.75], [0, 0]]


def test_new_merits_change_an_answer_only_if_they_beat_it():
    decision = fuse(sure_of([1, 1, 1], classes=3))
    merits = np.array([[2, 2, 0], [0, 1, 2], [0, 2, 1]])
    assert decision.with_answers_by(merits).labels.tolist() == [1, 2, 1]


def test_decisions_are_joined_in_turn_or_by_their_rows():
    first = fuse(binary([0.5, 0.9]), {"name": "mean", "abstain": 0.6})
    second = fuse(sure_of([0], [1]), "product")
    joined = Decision.joined([first, second])
    assert joined.labels.tolist() == [-1, 1, 0]
    assert (joined.tied, joined.conflicts, joined.sets) == (2, 1, None)
    assert Decision.joined([first]) is first

    with_sets = [replace(part, sets=part.scores > 0.4) for part in (first, second)]
    joined = Decision.joined(with_sets, [np.array([2, 5]), np.array([0])])
    assert joined.labels.tolist() == [0, -1, 1]
    assert_allclose(joined.scores[:, 1], [0.5, 0.5, 0.9])
    answers = answers_of(OutOfFold(joined, np.array([1, 1, 0])))
    assert answers.sets.tolist() == [[True, True], [True, True], [False, True]]
    assert answers.predictions.tolist() == [0, -1, 1]


def test_a_decision_counts_no_ties_or_conflicts_unless_it_is_told_of_them():
    class_list = ClassList.numbered(2)
    decision = Decision(binary([0.9]), class_list, best=np.array([1]), abstains=np.array([False]))
    assert decision.labels.tolist() == [1]
    assert (decision.tied, decision.conflicts) == (0, 0)
