"""Binary trees as flat arrays, on trees small enough to write out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from small_samples import features_of, sample_of

from mcs_cli.members.trees import check_trees, join_trees, leaf_sums
from mcs_cli.members.trees.distinct import (
    find_originals,
    weights_on_originals,
    without_thin_leaves,
)
from mcs_cli.members.trees.lightgbm_text import read_trees

GAP = np.nan
LEVELS = np.array([0, 3])  # a column of numbers, and one of categories
TYPES = {
    "roots": np.int64,
    "tests": np.int32,
    "links": np.int32,
    "cuts": np.float64,
    "sets": np.uint32,
    "labels": np.int16,
    "values": np.float32,
}
# If the number is over 0.5, leaf 2. Otherwise categories 0 and 2 go to leaf 0, and 1 to leaf 1.
TREE = {
    "roots": [0],
    "tests": [0, 2, -1, -1, -1],
    "links": [1, 2, 1, 1, 1],
    "cuts": [0.5, 0, 2, 0, 1],
    "sets": [1, 0b101],
    "labels": [0, 1, 1],
    "values": [1, 2, 4],
}
ROWS = features_of([[0, 2], [0, 1], [1, 0]], LEVELS)  # one for each leaf


def tree_with(**changes):
    arrays = {name: np.array(values, TYPES[name]) for name, values in (TREE | changes).items()}
    return arrays | {"classes": 2}


def as_lists(trees):
    return {name: trees[name].tolist() for name in TYPES}


def test_joined_trees_add_up():
    other = tree_with(sets=[1, 0b010], values=[10, 20, 40], cuts=[1.5, 0, 2, 0, 1])
    assert leaf_sums(tree_with(), ROWS).tolist() == [[1, 0], [0, 2], [0, 4]]
    assert leaf_sums(other, ROWS).tolist() == [[0, 20], [10, 0], [0, 20]]
    forest = join_trees([tree_with(), other], LEVELS)
    assert forest["cuts"][5:].tolist() == [1.5, 2, 5, 3, 4]
    assert leaf_sums(forest, ROWS).tolist() == [[1, 20], [10, 2], [0, 24]]


def test_a_column_of_one_category_has_sets_too():
    forest = join_trees([tree_with(), tree_with()], np.array([0, 1]))
    assert forest["cuts"][6] == 2
    with pytest.raises(ValueError, match="out of range"):
        check_trees(tree_with(sets=[2, 0]), np.array([0, 1]))


def test_trees_whose_indices_just_fit_are_sound():
    check_trees(tree_with(), LEVELS)
    check_trees(tree_with(tests=[1, 3, -1, -1, -1], cuts=[-7.5, 0, 2, 0, 1]), LEVELS)
    check_trees(tree_with(links=[3, 1, 1, 1, 1]), LEVELS)
    check_trees(tree_with(links=[1, 2, 0, 1, 1], cuts=[0.5, 0, 3, 0, 1]), LEVELS)  # an empty leaf
    check_trees(tree_with(roots=[0], tests=[-1], links=[3], cuts=[0]), LEVELS)


@pytest.mark.parametrize(
    "damage",
    [
        {"cuts": [0.5, 0, 2, 0]},
        {"roots": [5]},
        {"roots": [0, -1]},
        {"tests": [4, 2, -1, -1, -1]},  # a third column
        {"links": [0, 2, 1, 1, 1]},  # the root is its own child
        {"links": [1, 3, 1, 1, 1]},  # the right child is past the end
        {"cuts": [0.5, 2, 2, 0, 1]},  # the set starts past the end
        {"sets": [2, 0b101]},  # or ends there
        {"labels": [0, 1]},
        {"labels": [0, 1, 2]},
        {"cuts": [0.5, 0, 2, -1, 1]},
        {"links": [1, 2, -1, 1, 1]},
        {"links": [1, 2, 2, 1, 1]},  # a leaf's values end past the end
        {"tests": [-1], "links": [4], "cuts": [0], "labels": [0] * 4, "values": [1] * 4},
    ],
)
def test_trees_with_an_index_out_of_range_are_refused(damage):
    with pytest.raises(ValueError, match="a tree's indices are out of range"):
        check_trees(tree_with(**damage), LEVELS)


def test_a_rows_original_is_the_first_with_its_features_and_class():
    sample = sample_of([5, 6, 5, 5, 6, 7, 6], [0, 1, 1, 0, 1, 0, 0])
    originals = find_originals(sample)
    assert originals.tolist() == [0, 1, 2, 0, 1, 5, 6]
    assert weights_on_originals(np.arange(1.0, 8), originals).tolist() == [5, 7, 3, 0, 0, 6, 7]
    assert find_originals(sample_of([5, 6, 7], [0, 0, 1])).tolist() == [0, 1, 2]


def thinned(leaf_rows, trees=None):
    return without_thin_leaves(trees or tree_with(), np.array(leaf_rows), 3, LEVELS)


def test_leaves_with_enough_rows_stay():
    assert leaf_sums(thinned([3, 3, 3]), ROWS).tolist() == [[1, 0], [0, 2], [0, 4]]


def test_a_thin_leaf_and_its_sibling_become_their_weighted_mean_and_their_set_is_wiped():
    trees = tree_with(sets=[7, 2, 0b101, 9, 7], cuts=[0.5, 1, 2, 0, 1])
    assert as_lists(thinned([2, 6, 3], trees)) == {
        "roots": [0],
        "tests": [0, -1, -1],
        "links": [1, 1, 1],
        "cuts": [0.5, 0, 1],
        "sets": [7, 2, 0, 0, 7],
        "labels": [1, 1],
        "values": [1.75, 4],
    }
    assert trees["sets"].tolist() == [7, 2, 0b101, 9, 7]


def test_the_subtree_beside_a_thin_leaf_takes_their_parents_place():
    forest = thinned([3, 4, 2, 3, 4, 2], join_trees([tree_with(), tree_with()], LEVELS))
    assert as_lists(forest) == {
        "roots": [0, 3],
        "tests": [2, -1, -1] * 2,
        "links": [1, 1, 1] * 2,
        "cuts": [0, 0, 1, 2, 2, 3],
        "sets": [1, 0b101] * 2,
        "labels": [0, 1] * 2,
        "values": [1, 2] * 2,
    }


@pytest.mark.parametrize(
    ("leaf_rows", "value"), [([1, 1, 6], 27 / 8), ([1, 2, 1], 9 / 4), ([0, 0, 5], 4)]
)
def test_leaves_merge_until_none_is_thin(leaf_rows, value):
    trees = thinned(leaf_rows)
    assert trees["tests"].tolist() == [-1]
    assert_allclose(trees["values"], [value])


# The first tree asks of column 0, which had no gaps, and then of column 1, whose gaps go left. The
# second has a set of two words and one of one word. The third is a leaf.
MODEL_TEXT = """
num_leaves=3
split_feature=0 1
threshold=0 5
decision_type=2 10
left_child=-1 -2
right_child=1 -3
leaf_value=1 2 3

num_leaves=3
split_feature=2 2
threshold=0 1
decision_type=1 1
left_child=1 -1
right_child=-2 -3
leaf_value=10 20 30
cat_boundaries=0 2 3
cat_threshold=3 1 2

num_leaves=1
leaf_value=100
"""


def test_lightgbms_text_becomes_a_tree_for_each_class_in_turn():
    rows = features_of([[GAP, 9, 1], [1, GAP, 32], [1, 6, 2], [0, 0, GAP]], [0, 0, 40])
    sums = leaf_sums(read_trees(MODEL_TEXT, 3), rows)
    assert sums.tolist() == [[1, 10, 100], [2, 30, 100], [3, 20, 100], [1, 20, 100]]
    of_two_classes = leaf_sums(read_trees(MODEL_TEXT, 2), rows)
    assert of_two_classes.tolist() == [[0, 111], [0, 132], [0, 123], [0, 121]]


@pytest.mark.parametrize(
    ("threshold", "decision_type", "leaf"),
    [(-1, 2, 2), (0.5, 0, 1), (-1, 10, 1), (1, 8, 2), (1, 4, 2)],
)
def test_a_gap_goes_the_default_way_or_else_where_0_goes(threshold, decision_type, leaf):
    text = "Tree=0\nnum_leaves=2\nsplit_feature=0\n"
    text += f"threshold={threshold}\ndecision_type={decision_type}\n"
    text += "left_child=-1\nright_child=-2\nleaf_value=1 2"
    assert leaf_sums(read_trees(text, 2), features_of([GAP])).tolist() == [[0, leaf]]
