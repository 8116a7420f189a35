"""How the C4.5 kernels hold a tree and a node's rows, and send those rows down its branches.

A node's rows are a stretch of `Stretches.rows` and `Stretches.weights`. A row with a missing value
goes down every branch with a share of its weight, so the children's stretches may outgrow their
parent's. Nodes are therefore taken last in, first out: the current one always ends where free
space begins. A kernel that runs out of space returns FULL, and its caller tries again with more.
"""

import math
from typing import NamedTuple

from numpy import uint64 as unsigned  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, step

LEAF = -1  # in place of a node's column
MISSING = -1  # in place of a row's branch
FULL = -1  # in place of a count
SMALL = 1e-6  # weights and gains closer than this are equal

# The fields in a line of `C45Tree.nodes`. A node's children stand side by side, after it.
COLUMN = 0
FIRST_CHILD = 1
BRANCHES = 2

# The fields in a line of a stack of nodes that wait for their turn.
NODE = 0
START = 1
END = 2
VISITED = 3  # whether its children have been put on the stack, when pruning


class C45Data(NamedTuple):
    """The training rows."""

    values: Array  # (column, row)
    levels: Array  # (column): how many categories, or 0 for numbers
    labels: Array  # uint32 (row)
    weights: Array  # (row); 0 if it was not drawn


class C45Tree(NamedTuple):
    """A tree, with a line in each array for each node."""

    nodes: Array  # int32 (node, field)
    cuts: Array  # in a column of numbers, greater values take the second branch
    counts: Array  # (node, class): the weight of its training rows


class Stretches(NamedTuple):
    """The rows of the nodes that are being worked on, and what `route` has last done with them."""

    rows: Array  # uint32
    weights: Array  # the part of each row's weight that has come this way
    branch_of_row: Array  # int32 (row): its branch, or MISSING
    bounds: Array  # (branch + 1): branch b has the stretch from bounds[b] to bounds[b + 1]
    shares: Array  # (branch): its share of the weight of the rows whose value is known
    sizes: Array  # (branch): how many of those rows it has
    next_place: Array  # (branch): where its next row is written


@inlined
def push(stack: Array, waiting: int, node: int, start: int, end: int) -> int:
    """Put a node and its stretch on a stack of `waiting` others, and return the new height."""
    stack[waiting, NODE] = node
    stack[waiting, START] = start
    stack[waiting, END] = end
    stack[waiting, VISITED] = False
    return waiting + 1


@inlined
def make_leaf(tree: C45Tree, node: int) -> None:
    tree.nodes[node, COLUMN] = LEAF
    tree.nodes[node, BRANCHES] = 0


@step
def start_root(data: C45Data, stretches: Stretches) -> int:
    """Make the drawn rows the first stretch, and return its end."""
    end = 0
    for row in range(len(data.weights)):
        # A row that was not drawn is overwritten by the next: there is no jump to mispredict.
        stretches.rows[end] = row
        stretches.weights[end] = data.weights[row]
        end += data.weights[row] > 0
    return end


@step
def count_classes(data: C45Data, stretches: Stretches, start: int, end: int, counts: Array) -> None:
    """Set `counts` to each class's weight in a stretch."""
    for k in range(len(counts)):
        counts[k] = 0.0
    for i in range(unsigned(start), unsigned(end)):
        counts[data.labels[stretches.rows[i]]] += stretches.weights[i]


@step
def weight_and_errors(counts: Array, node: int) -> tuple[float, float]:
    """A node's whole weight, and the weight that is not of its commonest class."""
    weight = 0.0
    commonest = 0.0
    for k in range(counts.shape[1]):
        weight += counts[node, k]
        if counts[node, k] > commonest:
            commonest = counts[node, k]
    return weight, weight - commonest


@step
def route(
    data: C45Data, stretches: Stretches, column: int, cut: float, start: int, end: int
) -> int:
    """Copy a stretch's rows, branch by branch, to just after it, and set `stretches.bounds`.

    Returns the number of branches, or FULL.
    """
    rows, weights, branch_of_row, bounds, shares, sizes, next_place = stretches
    categories = data.levels[column]
    branches = categories if categories else 2
    for branch in range(branches):
        sizes[branch] = 0
        shares[branch] = 0.0

    # Find each row's branch, and each branch's weight.
    missing_rows = 0
    known_weight = 0.0
    for i in range(unsigned(start), unsigned(end)):
        row = rows[i]
        value = data.values[unsigned(column), row]
        if math.isnan(value):
            branch_of_row[row] = MISSING
            missing_rows += 1
            continue
        branch = int(value) if categories else int(value > cut)
        branch_of_row[row] = branch
        sizes[unsigned(branch)] += 1
        shares[unsigned(branch)] += weights[i]
        known_weight += weights[i]

    # Turn the weights into shares, and give each branch its stretch.
    bounds[0] = end
    for branch in range(branches):
        shares[branch] = shares[branch] / known_weight if known_weight > 0 else 1 / branches
        next_place[branch] = bounds[branch]
        bounds[branch + 1] = bounds[branch] + sizes[branch]
        if shares[branch] > 0:
            bounds[branch + 1] += missing_rows
    if bounds[branches] > len(rows):
        return FULL

    # Copy each row to its branch, or a part of it to every branch.
    for i in range(unsigned(start), unsigned(end)):
        row = rows[i]
        row_branch = branch_of_row[row]
        if row_branch != MISSING:
            _append(stretches, unsigned(row_branch), row, weights[i])
            continue
        for branch in range(branches):
            weight = weights[i] * shares[branch]
            _append(stretches, unsigned(branch), row, weight)
    return branches


@inlined
def _append(stretches: Stretches, branch: int, row: int, weight: float) -> None:
    """Add a row to a branch's stretch, unless that branch has no share."""
    if stretches.shares[branch] > 0:
        place = unsigned(stretches.next_place[branch])
        stretches.rows[place] = row
        stretches.weights[place] = weight
        stretches.next_place[branch] += 1


@step
def move_rows(stretches: Stretches, start: int, end: int, target: int) -> None:
    """Move a stretch back, so that it starts at `target`."""
    for i in range(end - start):
        stretches.rows[unsigned(target + i)] = stretches.rows[unsigned(start + i)]
        stretches.weights[unsigned(target + i)] = stretches.weights[unsigned(start + i)]
