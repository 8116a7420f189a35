"""The kernels that send rows down trees."""

import math

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, lean_kernel
from mcs_cli.members.tree_kernels.layout import TreeArrays
from mcs_cli.members.trees import Trees

GROUP_ROWS = 32  # rows that descend in step, so that one's memory wait is another's work
CACHED_ROWS = 1024  # rows that pass through all trees before the next ones do
RESTARTED_ROWS = 256  # of which those that must walk again descend in step
STAYS = -1  # for a leaf whose rows need not walk again


def sum_leaves(trees: Trees, features: Array, levels: Array, leaves: Array | None = None) -> Array:
    """(row, class): the values of the leaves that each row of `features` reaches, added up.

    If given, the uint32 array `leaves` (tree, row) is filled with those leaves.
    """
    if leaves is None:
        leaves = np.empty((1, len(features)), np.uint32)
    sums = np.zeros((len(features), trees["classes"]))
    walking = np.empty(GROUP_ROWS, np.uint64)
    _add_leaves(features, levels, trees["roots"], _arrays_of(trees), sums, leaves, walking)
    return sums


def change_of_sums(
    trees: Trees, features: Array, levels: Array, leaves: Array, is_changed: Array
) -> Array:
    """(row, class): what to add to the sums of rows that reached `leaves`, now that cells differ.

    `is_changed` (row, column) says which. A row walks again only from the first node on its way
    that tests a changed column.
    """
    arrays = _arrays_of(trees)
    restarts = np.full(len(arrays.tests), STAYS, np.int32)
    is_column_changed = is_changed.any(axis=0)
    _find_restarts(arrays, is_column_changed, restarts)
    change = np.zeros((len(features), trees["classes"]))
    node_of = np.empty(len(features), np.uint32)
    restarted, walking = np.empty((2, RESTARTED_ROWS), np.uint64)
    rows = np.flatnonzero(is_changed.T[is_column_changed].any(axis=0)).astype(np.uint64)
    _walk_again(
        features, levels, arrays, leaves, restarts, rows, change, node_of, restarted, walking
    )
    return change


def _arrays_of(trees: Trees) -> TreeArrays:
    return TreeArrays(
        trees["tests"],
        trees["links"],
        trees["cuts"],
        trees["sets"],
        trees["labels"],
        trees["values"],
    )


@lean_kernel
def _add_leaves(
    features: Array, levels: Array, roots: Array, trees: TreeArrays, sums: Array, leaves: Array,
    walking: Array,
) -> None:  # fmt: skip
    """Add to `sums` (row, class) the values of the leaf that each row reaches in each tree.

    `leaves` has a line for each tree, or one for all. `walking` has a slot for GROUP_ROWS rows.
    """
    rows = len(features)
    for start in range(0, rows, CACHED_ROWS):
        end = start + CACHED_ROWS if start + CACHED_ROWS < rows else rows
        for tree in range(len(roots)):
            root = roots[tree]
            node_of = leaves[tree if len(leaves) > 1 else 0]
            for first in range(start, end, GROUP_ROWS):
                count = GROUP_ROWS if first + GROUP_ROWS < end else end - first
                for slot in range(count):
                    node_of[unsigned(first + slot)] = root
                    walking[slot] = first + slot
                walkers = count if trees.tests[root] >= 0 else 0
                _descend(features, levels, trees, node_of, walking, walkers)
                for slot in range(count):
                    row = unsigned(first + slot)
                    _add_leaf(trees, node_of[row], 1.0, sums, row)


@lean_kernel
def _find_restarts(trees: TreeArrays, is_changed: Array, restarts: Array) -> None:
    """For each node, find the first one above it that tests a column which `is_changed`."""
    for node in range(len(restarts)):
        if trees.tests[node] < 0:
            continue
        restart = restarts[node]
        if restart == STAYS and is_changed[trees.tests[node] >> 1]:
            restart = node
        left = node + trees.links[node]
        restarts[left] = restart
        restarts[left + 1] = restart


@lean_kernel
def _walk_again(
    features: Array, levels: Array, trees: TreeArrays, leaves: Array, restarts: Array, rows: Array,
    change: Array, node_of: Array, restarted: Array, walking: Array,
) -> None:  # fmt: skip
    """Add to `change` what these `rows` gain by new leaves over their `leaves` (tree, row)."""
    for start in range(0, len(rows), CACHED_ROWS):
        end = start + CACHED_ROWS if start + CACHED_ROWS < len(rows) else len(rows)
        for tree in range(len(leaves)):
            old_leaves = leaves[tree]
            for first in range(start, end, RESTARTED_ROWS):
                last = first + RESTARTED_ROWS if first + RESTARTED_ROWS < end else end
                count = 0
                for place in range(first, last):
                    row = rows[unsigned(place)]
                    restarted[unsigned(count)] = row  # which the next overwrites, if it stays
                    count += restarts[old_leaves[row]] != STAYS
                for slot in range(count):
                    row = restarted[slot]
                    node_of[row] = restarts[old_leaves[row]]
                    walking[slot] = row
                _descend(features, levels, trees, node_of, walking, count)
                for slot in range(count):
                    row = restarted[slot]
                    _add_leaf(trees, node_of[row], 1.0, change, row)
                    _add_leaf(trees, old_leaves[row], -1.0, change, row)


@inlined
def _add_leaf(trees: TreeArrays, leaf: int, sign: float, sums: Array, row: int) -> None:
    first_value = unsigned(trees.cuts[leaf])
    for k in range(trees.links[leaf]):
        value = first_value + unsigned(k)
        sums[row, unsigned(trees.labels[value])] += sign * trees.values[value]


@inlined
def _descend(
    features: Array, levels: Array, trees: TreeArrays, node_of: Array, walking: Array, walkers: int
) -> None:
    """Take the first `walkers` rows in `walking` from their inner nodes in `node_of` to leaves."""
    while walkers:
        still_walking = 0
        for i in range(walkers):
            row = walking[i]
            node = unsigned(node_of[row])
            column = unsigned(trees.tests[node] >> 1)
            value = features[row, column]
            side = np.int64(value > trees.cuts[node])  # 0 is left and 1 right
            if math.isnan(value):
                side = trees.tests[node] & 1
            elif levels[column]:
                entry = unsigned(trees.cuts[node])
                word = unsigned(value) >> unsigned(5)
                left_bits = (
                    trees.sets[entry + unsigned(1) + word] if word < trees.sets[entry] else 0
                )
                side = 1 - ((left_bits >> (np.int64(value) & 31)) & 1)
            child = node + unsigned(trees.links[node] + side)
            node_of[row] = child
            # A row at a leaf is overwritten by the next, which leaves no jump to mispredict.
            walking[unsigned(still_walking)] = row
            still_walking += trees.tests[child] >= 0
        walkers = still_walking
