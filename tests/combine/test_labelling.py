"""From scores to a label: ties and abstention."""

from known_supports import sure_of

from mcs_cli import fuse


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
