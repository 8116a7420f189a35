"""C4.5 on a few rows: its options, its flags for gaps, and its check of a saved tree."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import entropy
from small_samples import output_of, sample_of

from mcs_cli.members.c45 import C45

GAP = np.nan


def test_a_leaf_gets_two_more_rows_shared_among_the_classes():
    sample = sample_of([0, 1, 2], [0, 1, 2], [6, 3, 6], levels=[3])
    assert_allclose(output_of(C45(), sample, [1]), [(np.array([0, 3, 0]) + 2 / 3) / 5], rtol=1e-6)


def test_a_split_that_mends_one_error_is_pruned_unless_confidence_is_high():
    sample = sample_of([0, 0, 1, 1], [0, 1, 0, 1], [6, 2, 2, 3], levels=[2])

    def nodes(**options):
        return len(C45(**options).fit(sample)["nodes"])

    assert (nodes(confidence=0.05), nodes(confidence=0.5)) == (1, 3)
    assert nodes(confidence=0.05, prune=False) == 3
    assert (nodes(min_leaf=5, prune=False), nodes(min_leaf=6, prune=False)) == (3, 1)


@pytest.mark.parametrize(
    ("weights", "nodes"), [([10.5, 190], 3), ([9.5, 190], 1), ([25, 900], 3), ([24.5, 900], 1)]
)
def test_each_side_of_a_cut_has_a_tenth_of_the_weight_per_class_up_to_25(weights, nodes):
    assert len(C45(prune=False).fit(sample_of([0, 1], [0, 1], weights))["nodes"]) == nodes


@pytest.mark.parametrize(("categories", "column"), [(6, 0), (7, 1)])
def test_a_column_of_many_categories_does_not_raise_the_gain_that_others_need(categories, column):
    """The first column has the greater gain, and the second the greater gain ratio.

    On 21 rows, many categories are 6.3 or more.
    """
    values = [[0, 0], [1, 0], [2, 0], [3, 1], [4, 1], [4, 0]]
    sample = sample_of(values, [0, 0, 0, 1, 1, 1], [4, 3, 3, 5, 5, 1], levels=[categories, 2])
    assert C45(prune=False).fit(sample)["nodes"][0, 0] == column


def flagged(missing, present):
    """The flagged columns, if the second has gaps and values of these weights in two classes."""
    values = [[0, GAP], [0, GAP], [0, 1], [0, 2]]
    return C45().fit(sample_of(values, [0, 1, 0, 1], [*missing, *present]))["flagged"].tolist()


def nats(counts):
    return sum(counts) * entropy(counts)


@pytest.mark.parametrize(("gain", "columns"), [(14.9, []), (15.1, [1])])
def test_gaps_are_flagged_if_they_gain_15_nats(gain, columns):
    unit = gain / (nats([10, 10]) - 2 * nats([9, 1]))
    assert flagged([9 * unit, unit], [unit, 9 * unit]) == columns


@pytest.mark.parametrize(("agreeing", "columns"), [(80, []), (82, [1])])
def test_gaps_are_flagged_if_they_gain_three_tenths_of_the_entropy(agreeing, columns):
    """The two cases gain 0.28 and 0.32 of it."""
    assert flagged([agreeing, 100 - agreeing], [100 - agreeing, agreeing]) == columns


def test_gaps_are_flagged_if_the_drawn_rows_have_no_other_difference():
    assert flagged([3, 3], [3, 0]) == flagged([3, 3], [0.5, 0]) == [1]
    assert C45().fit(sample_of([7, 7], [0, 1]))["flagged"].size == 0
    assert flagged([0, 0], [3, 3]) == []


def test_a_flag_is_a_column_that_the_tree_can_split_and_that_a_saved_tree_may_name():
    sample = sample_of([[0, 7], [0, GAP]], [0, 1], [4, 8])
    assert_allclose(output_of(C45(), sample, [[0, 7], [0, GAP]]), [[5 / 6, 1 / 6], [0.1, 0.9]])
    state = C45().fit(sample)
    assert state["nodes"][0].tolist() == [2, 1, 2]
    C45().check_state(state, sample.features.levels, 2)


LEAF = [-1, 0, 0]
LEVELS = np.array([0, 3])


def state_with(nodes, **changes):
    state = {
        "nodes": np.array(nodes, int).reshape(-1, 3),
        "cuts": np.zeros(len(nodes)),
        "counts": np.ones((len(nodes), 2)),
        "shares": np.ones(len(nodes)),
        "flagged": np.zeros(0, int),
    }
    return state | changes


def test_a_leaf_and_a_tree_with_both_kinds_of_split_are_sound():
    C45().check_state(state_with([LEAF]), LEVELS, 2)
    C45().check_state(state_with([[0, 1, 2], LEAF, [1, 3, 3], LEAF, LEAF, LEAF]), LEVELS, 2)


@pytest.mark.parametrize(
    "state",
    [
        state_with([]),
        state_with([LEAF], counts=np.ones((1, 3))),
        state_with([LEAF], cuts=np.zeros(2)),
        state_with([LEAF], shares=np.zeros(2)),
        state_with([[-2, 1, 2], LEAF, LEAF]),
        state_with([[2, 1, 2], LEAF, LEAF]),  # a third column
        state_with([[0, 1, 2], LEAF, [1, 3, 2], LEAF, LEAF]),  # two branches for three categories
        state_with([[0, 1, 2], [0, 2, 2], LEAF, LEAF, LEAF]),  # node 2 has two parents
        state_with([[0, 1, 2], LEAF, LEAF, [0, 3, 2], LEAF]),  # node 3 is its own child
        state_with([[0, 1, 2], LEAF]),
    ],
)
def test_nodes_that_make_no_tree_are_refused(state):
    with pytest.raises(ValueError, match="a tree's indices are out of range"):
        C45().check_state(state, LEVELS, 2)
