"""Reading LightGBM's model text as `Trees`, which predict without LightGBM.

The text has a line `name=numbers` for each field of each tree. Within a tree, it numbers the
inner nodes from 0 and the leaves from 0, and gives the child that is leaf i as ~i, or -1 - i.
"""

import re

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.trees import LEAF, Trees, block_starts

# The bits of an inner node's `decision_type`.
IS_CATEGORICAL = 0b0001
DEFAULT_LEFT = 0b0010
MISSING_TYPE = 0b1100  # 0 if the column had no gaps in training


def read_field(text: str, name: str, dtype: type = int) -> Array:
    """The numbers under this name in LightGBM's model text, of one tree after another."""
    lines = re.findall(f"\n{name}=(.*)", text)  # which is many times as fast as with ^
    numbers = " ".join(lines).split()
    return np.array(numbers, float).astype(dtype)


def read_trees(text: str, classes: int) -> Trees:
    """The trees of a model text. Each adds to one class's logit."""
    leaf_counts = read_field(text, "num_leaves")
    node_counts = 2 * leaf_counts - 1
    roots = block_starts(node_counts)
    inner_places, leaf_places, left_children = _place_nodes(text, roots, leaf_counts)

    decision_types = read_field(text, "decision_type")
    thresholds = read_field(text, "threshold", float)
    is_nominal = (decision_types & IS_CATEGORICAL) != 0
    had_gaps = (decision_types & MISSING_TYPE) != 0
    # A column without gaps in training takes one for 0, and a missing category goes right.
    gap_goes_right = np.where(had_gaps, (decision_types & DEFAULT_LEFT) == 0, thresholds < 0)
    gap_goes_right |= is_nominal
    sets, set_starts = _read_sets(text)
    thresholds[is_nominal] = set_starts

    tests = np.full(node_counts.sum(), LEAF, np.int32)
    tests[inner_places] = 2 * read_field(text, "split_feature") + gap_goes_right
    links = np.ones(len(tests), np.int32)  # a leaf has one value
    links[inner_places] = left_children - inner_places
    cuts = np.empty(len(tests))
    cuts[inner_places] = thresholds
    cuts[leaf_places] = np.arange(len(leaf_places))

    if classes > 2:  # each round has a tree for each class
        class_of_tree = np.arange(len(roots)) % classes
    else:
        class_of_tree = np.ones(len(roots), int)
    return Trees(
        roots=roots,
        tests=tests,
        links=links,
        cuts=cuts,
        sets=sets,
        labels=np.repeat(class_of_tree, leaf_counts).astype(np.int16),
        values=read_field(text, "leaf_value", np.float32),
        classes=classes,
    )


def _place_nodes(text: str, roots: Array, leaf_counts: Array) -> tuple[Array, Array, Array]:
    """Where each inner node, each leaf, and each inner node's left child stand among all nodes.

    The children of a tree's inner node i are put 2i + 1 and 2i + 2 places after its root.
    """
    inner_counts = leaf_counts - 1
    # For each inner node: its tree, and where that tree's inner nodes and leaves start in the text.
    tree = np.repeat(np.arange(len(roots)), inner_counts)
    first_inner = block_starts(inner_counts)[tree]
    first_leaf = block_starts(leaf_counts)[tree]
    number_in_tree = np.arange(len(tree)) - first_inner
    left_children = roots[tree] + 2 * number_in_tree + 1

    # Every node starts out at its root's place, and all but the roots are then moved as children.
    inner_places = roots[tree]
    leaf_places = np.repeat(roots, leaf_counts)
    for field, places in (("left_child", left_children), ("right_child", left_children + 1)):
        child = read_field(text, field)
        is_leaf = child < 0
        inner_places[(first_inner + child)[~is_leaf]] = places[~is_leaf]
        leaf_places[(first_leaf + ~child)[is_leaf]] = places[is_leaf]
    return inner_places, leaf_places, left_children


def _read_sets(text: str) -> tuple[Array, Array]:
    """All sets of categories, each after its count of words, and where each of them starts."""
    word_counts = np.diff(read_field(text, "cat_boundaries"))
    word_counts = word_counts[word_counts > 0]  # the others are where the next tree's begin
    words = read_field(text, "cat_threshold", np.uint32)
    sets = np.insert(words, block_starts(word_counts), word_counts)
    return sets, block_starts(word_counts + 1)
