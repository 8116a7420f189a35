"""The kernel that sends rows down trees."""

import math

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, lean_kernel
from mcs_cli.members.tree_kernels.layout import TreeArrays
from mcs_cli.members.trees import Trees

GROUP_ROWS = 32  # rows that descend in step, so that one's memory wait is another's work
CACHED_ROWS = 1024  # rows that pass through all trees before the next ones do


def sum_leaves(trees: Trees, features: Array, levels: Array) -> Array:
    """(row, class): the values of the leaves that each row of `features` reaches, added up."""
    arrays = TreeArrays(
        trees["tests"],
        trees["links"],
        trees["cuts"],
        trees["sets"],
        trees["labels"],
        trees["values"],
    )
    sums = np.zeros((len(features), trees["classes"]))
    node_of = np.empty(GROUP_ROWS, np.uint64)
    walking = np.empty(GROUP_ROWS, np.uint64)
    _add_leaves(features, levels, trees["roots"], arrays, sums, node_of, walking)
    return sums


@lean_kernel
def _add_leaves(
    features: Array, levels: Array, roots: Array, trees: TreeArrays, sums: Array, node_of: Array,
    walking: Array,
) -> None:  # fmt: skip
    """Add to `sums` (row, class) the values of the leaf that each row reaches in each tree.

    `node_of` and `walking` are uint64 working memory, each with a slot for GROUP_ROWS rows.
    """
    rows = len(features)
    for start in range(0, rows, CACHED_ROWS):
        end = start + CACHED_ROWS if start + CACHED_ROWS < rows else rows
        for root in roots:
            for first in range(start, end, GROUP_ROWS):
                count = GROUP_ROWS if first + GROUP_ROWS < end else end - first
                _descend(features, levels, trees, root, first, count, node_of, walking)
                for slot in range(count):
                    leaf = node_of[slot]
                    first_value = unsigned(trees.cuts[leaf])
                    for k in range(trees.links[leaf]):
                        value = first_value + unsigned(k)
                        label = unsigned(trees.labels[value])
                        sums[unsigned(first + slot), label] += trees.values[value]


@inlined
def _descend(
    features: Array, levels: Array, trees: TreeArrays, root: int, first: int, count: int,
    node_of: Array, walking: Array,
) -> None:  # fmt: skip
    """Take `count` rows from `first` on down one tree, and leave their leaves in `node_of`.

    `walking` lists the slots of the rows that are still at an inner node.
    """
    for slot in range(count):
        node_of[slot] = root
        walking[slot] = slot
    walkers = count if trees.tests[root] >= 0 else 0
    while walkers:
        still_walking = 0
        for i in range(walkers):
            slot = walking[i]
            node = node_of[slot]
            column = unsigned(trees.tests[node] >> 1)
            value = features[unsigned(first) + slot, column]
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
            node_of[slot] = child
            # A row at a leaf is overwritten by the next, which leaves no jump to mispredict.
            walking[unsigned(still_walking)] = slot
            still_walking += trees.tests[child] >= 0
        walkers = still_walking
