"""The kernels that pack a finished tree, and apply it."""

import math

from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import lean_kernel
from mcs_cli.members.c45_kernels.rows import (
    BRANCHES,
    COLUMN,
    FIRST_CHILD,
    LEAF,
    C45Tree,
    weight_and_errors,
)

NO_WEIGHT = 1e-30  # a booster makes such weights, and counts are kept in float32


@lean_kernel
def pack(tree: C45Tree, packed: C45Tree, shares: Array, sources: Array, parents: Array) -> int:
    """Copy the nodes that the root still reaches, breadth first, and return how many there are.

    `shares` gets each node's share of its parent's weight. `sources` and `parents` are working
    memory: where each packed node and its parent stand in `tree`.
    """
    sources[0] = 0
    parents[0] = 0
    size = 1
    place = 0
    while place < size:
        node = sources[place]
        parent = parents[place]
        weight = weight_and_errors(tree.counts, node)[0]
        shares[place] = weight / weight_and_errors(tree.counts, parent)[0]
        if weight > NO_WEIGHT:
            counted = node
            branches = tree.nodes[node, BRANCHES]
        else:  # a branch that no row took answers as its parent would
            counted = parent
            branches = 0
        for k in range(tree.counts.shape[1]):
            packed.counts[place, k] = tree.counts[counted, k]
        packed.nodes[place, COLUMN] = tree.nodes[node, COLUMN] if branches else LEAF
        packed.nodes[place, FIRST_CHILD] = size
        packed.nodes[place, BRANCHES] = branches
        packed.cuts[place] = tree.cuts[node]
        for branch in range(branches):
            sources[size] = tree.nodes[node, FIRST_CHILD] + branch
            parents[size] = node
            size += 1
        place += 1
    return size


@lean_kernel
def add_supports(
    values: Array, levels: Array, tree: C45Tree, shares: Array, supports: Array, leaf_sizes: Array,
    later_nodes: Array, later_weights: Array,
) -> None:  # fmt: skip
    """Add the class shares of each row's leaf to `supports`, and its weight to `leaf_sizes`.

    A missing value follows every branch by that branch's share. `later_nodes` and `later_weights`
    are working memory, for a stack of the branches that are yet to be followed.
    """
    classes = tree.counts.shape[1]
    for row in range(len(values)):
        node = unsigned(0)
        weight = 1.0
        waiting = 0
        while True:
            column = tree.nodes[node, COLUMN]
            first_child = tree.nodes[node, FIRST_CHILD]
            if column == LEAF:
                leaf_weight = 0.0
                for k in range(classes):
                    leaf_weight += tree.counts[node, k]
                leaf_sizes[row] += weight * leaf_weight
                for k in range(classes):
                    supports[row, k] += weight * tree.counts[node, k] / leaf_weight
            else:
                value = values[row, unsigned(column)]
                if not math.isnan(value):
                    branch = (
                        int(value) if levels[unsigned(column)] else int(value > tree.cuts[node])
                    )
                    node = unsigned(first_child + branch)
                    continue
                for child in range(first_child, first_child + tree.nodes[node, BRANCHES]):
                    if shares[child] > 0:
                        later_nodes[waiting] = child
                        later_weights[waiting] = weight * shares[child]
                        waiting += 1
            if waiting == 0:
                break
            waiting -= 1
            node = unsigned(later_nodes[waiting])
            weight = later_weights[waiting]
