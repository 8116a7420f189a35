"""Reading XGBoost's JSON model as `Trees`, which predict without XGBoost.

Each tree there is a few lists with an entry for each node. A leaf has no left child, and its value
stands where an inner node has its threshold.
"""

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.members.trees import LEAF, Trees, join_trees

NO_CHILD = -1
WORD_BITS = 32


def read_trees(model: JsonDict, levels: Array, classes: int) -> Trees:
    """The trees of a model, without its intercept. Each adds to one class's logit.

    `levels` has each column's number of categories.
    """
    forest = model["learner"]["gradient_booster"]["model"]
    parts = []
    for tree, group in zip(forest["trees"], forest["tree_info"], strict=True):
        label = group if classes > 2 else 1
        parts.append(_read_tree(tree, levels, label, classes))
    return join_trees(parts, levels)


def _read_tree(tree: JsonDict, levels: Array, label: int, classes: int) -> Trees:
    order = [0]  # the nodes, with each one's children side by side
    links = []
    for place, node in enumerate(order):  # which grows
        if tree["left_children"][node] == NO_CHILD:
            links.append(1)  # a leaf has one value
            continue
        links.append(len(order) - place)
        order += [tree["left_children"][node], tree["right_children"][node]]

    is_leaf = np.array(tree["left_children"])[order] == NO_CHILD
    gap_goes_right = 1 - np.array(tree["default_left"])[order]
    tests = np.where(is_leaf, LEAF, 2 * np.array(tree["split_indices"])[order] + gap_goes_right)
    conditions = np.array(tree["split_conditions"], np.float32)[order]
    cuts = _greatest_below(conditions)
    cuts[is_leaf] = np.arange(is_leaf.sum())

    sets: list[int] = []
    right_categories = _right_categories(tree)
    for place, node in enumerate(order):
        if node in right_categories and not is_leaf[place]:
            words = _left_words(right_categories[node], levels[tree["split_indices"][node]])
            cuts[place] = len(sets)
            sets += [len(words), *words]

    return Trees(
        roots=np.zeros(1, int),
        tests=tests.astype(np.int32),
        links=np.array(links, np.int32),
        cuts=cuts,
        sets=np.array(sets, np.uint32),
        labels=np.full(is_leaf.sum(), label, np.int16),
        values=conditions[is_leaf],
        classes=classes,
    )


def _greatest_below(thresholds: Array) -> Array:
    """The greatest float64 that XGBoost sends left: it rounds to float32, and then tests by <."""
    previous = np.nextafter(thresholds, np.float32(-np.inf))
    halfway = (previous.astype(float) + thresholds) / 2
    rounds_up = halfway.astype(np.float32) >= thresholds
    return np.where(rounds_up, np.nextafter(halfway, -np.inf), halfway)


def _right_categories(tree: JsonDict) -> dict[int, list[int]]:
    """The categories that go right, for each node that tests categories."""
    segments = zip(tree["categories_segments"], tree["categories_sizes"], strict=True)
    listed = [tree["categories"][start : start + size] for start, size in segments]
    return dict(zip(tree["categories_nodes"], listed, strict=True))


def _left_words(right_categories: list[int], count: int) -> list[int]:
    """A bit for each of `count` categories that is set if it goes left, in 32-bit words."""
    word_count = -(-count // WORD_BITS)
    goes_left = ~np.isin(np.arange(word_count * WORD_BITS), right_categories)
    return np.packbits(goes_left, bitorder="little").view("<u4").tolist()
