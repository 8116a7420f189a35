"""Binary trees as flat arrays: the one form of `tree`, `forest` and `boosting`."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, differing_cells
from mcs_cli.data.features import Features

# Rows that a lone tree adds to each leaf, shared evenly among the classes. With two classes that
# is Laplace's correction. One row for each of many classes would drown a small leaf's own rows.
PRIOR_ROWS = 2
LEAF = -1  # in `tests`


class Trees(TypedDict):
    """One or more trees. A node's two children stand side by side, somewhere after it.

    `tests`, `links` and `cuts` have an entry for each node, whose meaning depends on its kind:

                    tests                links                    cuts
        numbers     2 * column + gap     distance to left child   greater values go right
        categories  2 * column + gap     distance to left child   where its set starts in `sets`
        leaf        LEAF                 how many values it has   where they start in `values`

    Here `gap` is 1 if a missing value goes right, and else 0.
    """

    roots: Array  # each tree's first node
    tests: Array  # int32
    links: Array  # int32
    cuts: Array  # float64
    sets: Array  # uint32; a set is a count of words, then a bit for each category that goes left
    labels: Array  # int16: the class of each leaf value
    values: Array  # float32: what a leaf adds to that class's score
    classes: int
    first_walk: NotRequired["FirstWalk"]  # only while a model is explained; it is never saved


class FirstWalk:
    """The leaves that the first rows reached, so that variants of those rows are quick to score."""

    def __init__(self) -> None:
        self._values: Array | None = None

    def leaf_sums(self, trees: Trees, features: Features) -> Array:
        """As `leaf_sums`. The first call must have ended before threads make others."""
        from mcs_cli.members.tree_kernels.walking import change_of_sums, sum_leaves

        values = features.values
        if self._values is None:
            self._leaves = np.empty((len(trees["roots"]), len(values)), np.uint32)
            self._sums = sum_leaves(trees, values, features.levels, self._leaves)
            self._values = values
            return self._sums.copy()
        if values is self._values:
            return self._sums.copy()
        if values.shape != self._values.shape:
            return sum_leaves(trees, values, features.levels)
        is_changed = differing_cells(values, self._values)
        return self._sums + change_of_sums(trees, values, features.levels, self._leaves, is_changed)


def block_starts(sizes: Array) -> Array:
    """Where each block starts, when blocks of these sizes are laid end to end."""
    return sizes.cumsum() - sizes


def join_trees(parts: Sequence[Trees], levels: Array) -> Trees:
    """Single trees as one forest. `levels` has each column's number of categories."""
    node_counts = np.array([len(part["tests"]) for part in parts])
    tests = np.concatenate([part["tests"] for part in parts])
    cuts = np.concatenate([part["cuts"] for part in parts])

    # The cuts that point into a tree's values or sets must skip those of the trees before it.
    # Multiplying by a mask is faster than indexing with it.
    is_leaf = tests < 0
    value_counts = np.array([len(part["values"]) for part in parts])
    cuts += np.repeat(block_starts(value_counts), node_counts) * is_leaf
    if levels.any():
        has_set = ~is_leaf & (levels[tests >> 1] > 0)
        word_counts = np.array([len(part["sets"]) for part in parts])
        cuts += np.repeat(block_starts(word_counts), node_counts) * has_set

    return Trees(
        roots=block_starts(node_counts),
        tests=tests,
        links=np.concatenate([part["links"] for part in parts]),
        cuts=cuts,
        sets=np.concatenate([part["sets"] for part in parts]),
        labels=np.concatenate([part["labels"] for part in parts]),
        values=np.concatenate([part["values"] for part in parts]),
        classes=parts[0]["classes"],
    )


def leaf_sums(trees: Trees, features: Features) -> Array:
    """(row, class): the sum over the trees of the leaves that each row reaches."""
    from mcs_cli.members.tree_kernels.walking import sum_leaves

    if "first_walk" in trees:
        return trees["first_walk"].leaf_sums(trees, features)
    return sum_leaves(trees, features.values, features.levels)


def left_categories(trees: Trees, node: int, count: int) -> Array:
    """Whether each of the first `count` categories goes left at this node, which tests them."""
    start = int(trees["cuts"][node])
    words = trees["sets"][start + 1 : start + 1 + trees["sets"][start]]
    in_bytes = words.astype("<u4").view(np.uint8)
    return np.unpackbits(in_bytes, count=count, bitorder="little").astype(bool)


def check_trees(trees: Trees, levels: Array) -> None:
    """Raise ValueError if trees from a file would send the kernel out of bounds, or in circles."""
    node_count = len(trees["tests"])
    is_sound = (
        "first_walk" not in trees
        and trees["tests"].shape == trees["links"].shape == trees["cuts"].shape == (node_count,)
        and _all_below(trees["roots"], node_count)
        and _inner_nodes_are_sound(trees, levels)
        and _leaves_are_sound(trees)
    )
    if not is_sound:
        raise ValueError("a tree's indices are out of range")


def _inner_nodes_are_sound(trees: Trees, levels: Array) -> bool:
    """Whether each inner node's column, children and set exist, with the children after it."""
    inner = np.flatnonzero(trees["tests"] >= 0)
    columns = trees["tests"][inner] >> 1
    if not _all_below(columns, len(levels)):
        return False
    links = trees["links"][inner]
    right_children = inner + links + 1
    if (links <= 0).any() or not _all_below(right_children, len(trees["tests"])):
        return False
    sets = trees["sets"]
    set_starts = trees["cuts"][inner][levels[columns] > 0]
    if not _all_below(set_starts, len(sets)):
        return False
    last_words = set_starts + sets[set_starts.astype(int)]
    return _all_below(last_words, len(sets))


def _leaves_are_sound(trees: Trees) -> bool:
    """Whether each leaf's values exist, and each value's class."""
    is_leaf = trees["tests"] < 0
    starts = trees["cuts"][is_leaf]
    counts = trees["links"][is_leaf]
    value_count = len(trees["values"])
    return (
        trees["labels"].shape == trees["values"].shape
        and _all_below(trees["labels"], trees["classes"])
        and _all_below(starts, value_count + 1)
        and _all_below(counts, len(is_leaf) + trees["classes"] + 1)
        and _all_below(starts + counts, value_count + 1)
    )


def _all_below(indices: Array, end: int) -> bool:
    """Whether all indices are at least 0 and below `end`."""
    return bool(((indices >= 0) & (indices < end)).all())
