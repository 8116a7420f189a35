"""Kernels that pack a finished tree, and apply it."""

import numpy as np
from numpy import uint64 as u

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel
from mcs_cli.members.c45_kernels.rows import LEAF, Tree, total_and_errors

NOTHING = 1e-30  # a booster makes such weights, and counts are kept in float32


@kernel
def gather(tree: Tree, kept: Tree, shares: Array, origin: Array) -> int:
    """Copy the nodes that are still reached, with each one's share of its parent's weight."""
    nodes, cuts, counts = tree
    origin[0, 0], origin[0, 1] = 0, 0
    done, size = 0, 1
    while done < size:
        node, parent = origin[done, 0], origin[done, 1]
        weight = total_and_errors(counts, node)[0]
        shares[done] = weight / total_and_errors(counts, parent)[0]
        for k in range(counts.shape[1]):  # a branch that no row took answers as its parent would
            kept[2][done, k] = counts[node if weight > NOTHING else parent, k]
        branches = nodes[node, 2] if weight > NOTHING else 0
        kept[0][done, 0] = nodes[node, 0] if branches else LEAF
        kept[0][done, 1], kept[0][done, 2], kept[1][done] = size, branches, cuts[node]
        for b in range(branches):
            origin[size + b, 0], origin[size + b, 1] = nodes[node, 1] + b, node
        done, size = done + 1, size + branches
    return size


@kernel
def add_supports(
    values: Array, levels: Array, tree: Tree, shares: Array, out: Array, sizes: Array
) -> None:
    """Add each row's class shares and its leaf's size. A missing value follows every branch."""
    nodes, cuts, counts = tree
    later = np.empty((len(nodes), 2))  # branches yet to follow, and their weights
    for row in range(len(values)):
        node, weight, waiting = u(0), 1.0, 0
        while True:
            column = nodes[node, 0]
            if column != LEAF:
                value = values[row, u(column)]
                if value == value:
                    branch = int(value) if levels[u(column)] else int(value > cuts[node])
                    node = u(nodes[node, 1] + branch)
                    continue
                for child in range(nodes[node, 1], nodes[node, 1] + nodes[node, 2]):
                    later[waiting, 0], later[waiting, 1] = child, weight * shares[child]
                    waiting += shares[child] > 0
            else:
                total = 0.0
                for k in range(counts.shape[1]):
                    total += counts[node, k]
                sizes[row] += weight * total
                for k in range(counts.shape[1]):
                    out[row, k] += weight * counts[node, k] / total
            if waiting == 0:
                break
            waiting -= 1
            node, weight = u(later[waiting, 0]), later[waiting, 1]
