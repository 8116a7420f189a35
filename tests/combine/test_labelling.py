"""From scores to a label: ties and abstention."""

from known_supports import sure_of

from mcs_cli import fuse


def test_ties_go_to_support_then_to_the_commoner_class_then_to_the_first():
    assert fuse([[[0.6, 0.4]], [[0.1, 0.9]]], "vote").labels == [1]
    assert fuse([[[0.6, 0.4]], [[0.1, 0.9]]], {"name": "vote", "ties": "first"}).labels == [0]
    assert fuse(
        sure_of([0], [1]), "vote", known=sure_of([0, 0, 0], [0, 0, 0]), truth=[0, 1, 1]
    ).labels == [1]
    decision = fuse(sure_of([1], [0]), "vote")
    assert (decision.labels, decision.tied) == ([0], 1)


def test_majority_needs_more_than_half_and_any_rule_may_abstain():
    assert fuse(sure_of([0, 0], [0, 0], [1, 0], [1, 1]), "majority").labels.tolist() == [-1, 0]
    assert fuse([[[0.6, 0.4], [0.7, 0.3]]], {"name": "max", "abstain": 0.7}).labels.tolist() == [
        -1,
        0,
    ]
