"""The kernel for C4.5's error-based pruning."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, lean_kernel, step
from mcs_cli.members.c45_kernels.rows import (
    BRANCHES,
    COLUMN,
    END,
    FIRST_CHILD,
    FULL,
    LEAF,
    NODE,
    SMALL,
    START,
    VISITED,
    C45Data,
    C45Tree,
    Stretches,
    count_classes,
    make_leaf,
    move_rows,
    push,
    route,
    start_root,
    weight_and_errors,
)

LEAST_MENDED = 1e-3  # training errors, without which a split is collapsed
SIMPLER_TREE_BONUS = 0.1  # expected errors by which a simpler tree may be worse, and still win


class PruningRun(NamedTuple):
    """The settings and the working memory for pruning one tree."""

    confidence: float
    deviate: float  # the standard normal value that is exceeded with that probability
    has_gaps: bool  # whether any training value is missing
    training_errors: Array  # (node): of its subtree
    expected_errors: Array  # (node): of its subtree, once that is pruned
    stack: Array


@lean_kernel
def prune(data: C45Data, tree: C45Tree, size: int, stretches: Stretches, run: PruningRun) -> int:
    """Prune a tree of `size` nodes in place, from the leaves up. Returns `size`, or FULL.

    Each node becomes a leaf, is replaced by its largest branch ("raising"), or stays as it is,
    whichever is expected to make the fewest errors. The nodes that are cut off stay in the arrays.
    """
    _collapse(tree, size, run.training_errors)
    stack = run.stack
    waiting = push(stack, 0, 0, 0, start_root(data, stretches))  # the root, with all rows
    while waiting:
        top = waiting - 1
        node = stack[top, NODE]
        start = stack[top, START]
        end = stack[top, END]
        column = np.int64(tree.nodes[node, COLUMN])  # with an int32, `route` would compile again
        if not stack[top, VISITED]:
            stack[top, VISITED] = True
            # The classes are counted again, since raising gives a subtree new rows.
            count_classes(data, stretches, start, end, tree.counts[node])
            if column != LEAF:
                if route(data, stretches, column, tree.cuts[node], start, end) == FULL:
                    return FULL
                waiting = _push_children(tree.nodes, node, stretches.bounds, stack, waiting)
                continue

        as_leaf = _errors_as_leaf(tree.counts, node, run.confidence, run.deviate)
        as_subtree, largest = _errors_and_largest_child(tree, node, run.expected_errors)
        as_raised = as_leaf
        if tree.nodes[largest, COLUMN] != LEAF:
            as_raised = _errors_if_raised(data, tree, largest, stretches, run, waiting)
            if as_raised == FULL:
                return FULL

        beats_subtree = as_leaf <= as_subtree + SIMPLER_TREE_BONUS
        if column == LEAF or (beats_subtree and as_leaf <= as_raised + SIMPLER_TREE_BONUS):
            make_leaf(tree, node)
            run.expected_errors[node] = as_leaf
            waiting -= 1
        elif as_raised <= as_subtree + SIMPLER_TREE_BONUS:
            for field in range(tree.nodes.shape[1]):
                tree.nodes[node, field] = tree.nodes[largest, field]
            tree.cuts[node] = tree.cuts[largest]
            stack[top, VISITED] = False  # the raised branch is pruned again, with its new rows
        else:
            run.expected_errors[node] = as_subtree
            waiting -= 1
    return size


@inlined
def _collapse(tree: C45Tree, size: int, training_errors: Array) -> None:
    """Make a leaf of each subtree that mends no training error."""
    for node in range(size - 1, -1, -1):  # children come after their parents
        as_leaf = weight_and_errors(tree.counts, node)[1]
        as_subtree = 0.0
        for branch in range(tree.nodes[node, BRANCHES]):
            as_subtree += training_errors[tree.nodes[node, FIRST_CHILD] + branch]
        if tree.nodes[node, COLUMN] == LEAF or as_subtree >= as_leaf - LEAST_MENDED:
            make_leaf(tree, node)
            training_errors[node] = as_leaf
        else:
            training_errors[node] = as_subtree


@step
def _push_children(nodes: Array, node: int, bounds: Array, stack: Array, waiting: int) -> int:
    """Stack a node's children with the stretches that `route` made, and return the new height."""
    for branch in range(nodes[node, BRANCHES]):
        child = nodes[node, FIRST_CHILD] + branch
        waiting = push(stack, waiting, child, bounds[branch], bounds[branch + 1])
    return waiting


@step
def _errors_as_leaf(counts: Array, node: int, confidence: float, z: float) -> float:
    """The errors expected of a leaf: the upper end of its training errors' confidence interval."""
    weight, errors = weight_and_errors(counts, node)
    if weight < SMALL:
        return 0.0
    at_least_one = errors if errors > 1 else 1.0
    if at_least_one + 0.5 >= weight:
        upper = weight if weight > at_least_one else at_least_one
    else:  # Wilson's interval, with half an error added for continuity
        rate = (at_least_one + 0.5) / weight
        spread = z * math.sqrt((rate - rate * rate + z * z / (4 * weight)) / weight)
        upper = weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight)
    if errors >= 1:
        return upper
    # For no error the binomial gives an exact limit. Between none and one, C4.5 interpolates.
    upper_for_none = weight * (1 - math.exp(math.log(confidence) / weight))
    return upper_for_none + errors * (upper - upper_for_none)


@inlined
def _errors_and_largest_child(tree: C45Tree, node: int, expected: Array) -> tuple[float, int]:
    """The errors expected of a node's children, and the last of the heaviest. A leaf is its own."""
    errors = 0.0
    largest = node
    largest_weight = 0.0
    for branch in range(tree.nodes[node, BRANCHES]):
        child = tree.nodes[node, FIRST_CHILD] + branch
        errors += expected[child]
        weight = weight_and_errors(tree.counts, child)[0]
        if weight > largest_weight - SMALL:
            largest = child
            largest_weight = weight
    return errors, largest


@step
def _errors_if_raised(
    data: C45Data, tree: C45Tree, largest: int, stretches: Stretches, run: PruningRun, height: int
) -> float:
    """The errors expected of the branch `largest` if it had all of its parent's rows, or FULL.

    The parent is on top of a stack of that `height`, and this works in the space above it.
    """
    stack = run.stack
    parent = stack[height - 1, NODE]
    start = stack[height - 1, START]
    end = stack[height - 1, END]
    # Without gaps the branch's own rows would go where they are, so only the others need sending.
    only_others = not run.has_gaps
    if only_others:
        column = np.int64(tree.nodes[parent, COLUMN])
        branches = route(data, stretches, column, tree.cuts[parent], start, end)
        if branches == FULL:
            return FULL
        branch = largest - tree.nodes[parent, FIRST_CHILD]
        branch_start = stretches.bounds[branch]
        branch_end = stretches.bounds[branch + 1]
        move_rows(stretches, branch_end, stretches.bounds[branches], branch_start)
        start = stretches.bounds[0]
        end = stretches.bounds[branches] - (branch_end - branch_start)

    spare = len(tree.counts) - 1  # a line of counts that belongs to no node
    errors = 0.0
    waiting = push(stack, height, largest, start, end)
    while waiting > height:
        waiting -= 1
        node = stack[waiting, NODE]
        start = stack[waiting, START]
        end = stack[waiting, END]
        column = np.int64(tree.nodes[node, COLUMN])
        if start == end:
            errors += run.expected_errors[node] if only_others else 0.0
        elif column == LEAF:
            for k in range(tree.counts.shape[1]):
                tree.counts[spare, k] = tree.counts[node, k] if only_others else 0.0
            for i in range(unsigned(start), unsigned(end)):
                tree.counts[spare, data.labels[stretches.rows[i]]] += stretches.weights[i]
            errors += _errors_as_leaf(tree.counts, spare, run.confidence, run.deviate)
        else:
            if route(data, stretches, column, tree.cuts[node], start, end) == FULL:
                return FULL
            waiting = _push_children(tree.nodes, node, stretches.bounds, stack, waiting)
    return errors
