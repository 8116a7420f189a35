"""Keeping a leaf from resting on so few distinct rows that they could be read back from it."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count
from mcs_cli.data.copies import find_twins
from mcs_cli.members.member import Sample
from mcs_cli.members.trees import LEAF, Trees

MinDistinct = Annotated[Count, "distinct rows in a leaf at least, however much each weighs"]


def find_originals(sample: Sample) -> Array:
    """For each row, the position of the first row with the same features and class."""
    memo = sample.features.memo
    if "twins" not in memo:
        memo["twins"] = find_twins(sample.features.values.T)
    twins = memo["twins"] if sample.origins is None else sample.origins
    if twins is None:
        return np.arange(len(sample.labels))
    keys = twins * sample.classes + sample.labels
    _, first_with_key, key_of_row = np.unique(keys, return_index=True, return_inverse=True)
    return first_with_key[key_of_row]


def weights_on_originals(weights: Array, originals: Array) -> Array:
    """The rows' weights, with that of each copy moved to its original."""
    return np.bincount(originals, weights, len(weights))


def without_thin_leaves(trees: Trees, leaf_rows: Array, fewest: int, levels: Array) -> Trees:
    """Undo each split that made a leaf of fewer than `fewest` rows.

    Every leaf must have one value, and `leaf_rows` says how many rows each value came from.
    """
    trees = trees | {
        "tests": trees["tests"].copy(),
        "links": trees["links"].copy(),
        "cuts": trees["cuts"].copy(),
        "sets": trees["sets"].copy(),
        "values": trees["values"].copy(),
    }
    is_leaf = trees["tests"] == LEAF
    node_rows = np.full(len(is_leaf), np.inf)  # no inner node is thin
    node_rows[is_leaf] = leaf_rows[trees["cuts"][is_leaf].astype(int)]
    is_kept = np.ones(len(is_leaf), bool)

    while True:  # two thin leaves may merge into one that is still thin
        inner = np.flatnonzero(is_kept & (trees["tests"] != LEAF))
        left_children = inner + trees["links"][inner]
        smaller_side = np.minimum(node_rows[left_children], node_rows[left_children + 1])
        parents = inner[smaller_side < fewest]
        if not len(parents):
            return _only_nodes(trees, is_kept)
        for parent in parents[::-1]:  # children first
            children = parent + trees["links"][parent] + np.arange(2)
            _undo_split(trees, parent, children, node_rows[children], levels)
            node_rows[parent] = node_rows[children].sum()
            is_kept[children] = False


def _undo_split(
    trees: Trees, parent: int, children: Array, child_rows: Array, levels: Array
) -> None:
    """Put the child that has more rows in its parent's place."""
    tests = trees["tests"]
    links = trees["links"]
    cuts = trees["cuts"]
    if levels[tests[parent] >> 1]:  # its set of categories would still describe the thin leaf
        start = int(cuts[parent])
        words = trees["sets"][start]
        trees["sets"][start + 1 : start + 1 + words] = 0

    heir = children[child_rows.argmax()]
    if tests[heir] == LEAF:  # two leaves become one
        values = trees["values"][cuts[children].astype(int)]
        weights = child_rows + 1e-9  # both may be empty
        trees["values"][int(cuts[heir])] = np.average(values, weights=weights)
        links[parent] = links[heir]
    else:
        links[parent] = links[heir] + heir - parent
    tests[parent] = tests[heir]
    cuts[parent] = cuts[heir]


def _only_nodes(trees: Trees, is_kept: Array) -> Trees:
    """The trees with nothing left of the other nodes or their values."""
    old_place = np.flatnonzero(is_kept)
    new_place = is_kept.cumsum() - 1
    tests = trees["tests"][old_place]
    links = trees["links"][old_place]
    cuts = trees["cuts"][old_place]

    inner = np.flatnonzero(tests != LEAF)
    old_left_children = old_place[inner] + links[inner]
    links[inner] = new_place[old_left_children] - inner

    is_leaf = tests == LEAF
    kept_values = cuts[is_leaf].astype(int)
    cuts[is_leaf] = np.arange(len(kept_values))
    return trees | {
        "roots": new_place[trees["roots"]],
        "tests": tests,
        "links": links,
        "cuts": cuts,
        "labels": trees["labels"][kept_values],
        "values": trees["values"][kept_values],
    }
