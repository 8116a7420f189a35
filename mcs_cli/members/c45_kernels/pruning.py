"""The kernel for C4.5's error-based pruning."""

import math

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel, step
from mcs_cli.members.c45_kernels.rows import (
    FULL,
    LEAF,
    SMALL,
    Data,
    Space,
    Tree,
    count_classes,
    move_rows,
    route,
    start_rows,
    total_and_errors,
)


@step
def _expected_errors(counts: Array, node: int, confidence: float, z: float) -> float:
    """A leaf's errors at the upper end of their confidence interval."""
    total, errors = total_and_errors(counts, node)
    if total < SMALL:
        return 0.0
    whole = errors if errors > 1 else 1.0
    if whole + 0.5 >= total:
        upper = total if total > whole else whole
    else:
        rate = (whole + 0.5) / total
        spread = z * math.sqrt((rate - rate * rate + z * z / (4 * total)) / total)
        upper = total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total)
    if errors >= 1:
        return upper
    flawless = total * (1 - math.exp(math.log(confidence) / total))
    return flawless + errors * (upper - flawless)


@step
def _push_children(space: Space, nodes: Array, node: int, stack: Array, waiting: int) -> int:
    bounds = space[3]
    for b in range(nodes[node, 2]):
        stack[waiting + b, 0], stack[waiting + b, 3] = nodes[node, 1] + b, 0
        stack[waiting + b, 1], stack[waiting + b, 2] = bounds[0, b], bounds[0, b + 1]
    return waiting + nodes[node, 2]


@step
def _errors_if_raised(
    data: Data, space: Space, tree: Tree, expected: Array, node: int, largest: int, start: int,
    end: int, stack: Array, base: int, gaps: bool, confidence: float, z: float,
) -> float:  # fmt: skip
    """The expected errors of a node's largest branch, were it given all of the node's rows."""
    nodes, cuts, counts = tree
    bounds, spare = space[3], len(counts) - 1
    if not gaps:  # its own rows would go where they are now, so only the others need sending
        branches = route(data, space, nodes[node, 0], cuts[node], start, end)
        if branches == FULL:
            return FULL
        own = largest - nodes[node, 1]
        own_start, own_end = bounds[0, own], bounds[0, own + 1]
        move_rows(space, own_end, bounds[0, branches], own_start)
        start, end = end, bounds[0, branches] - (own_end - own_start)
    stack[base, 0], stack[base, 1], stack[base, 2] = largest, start, end
    waiting, errors = base + 1, 0.0
    while waiting > base:
        waiting -= 1
        node, start, end = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2]
        if start == end:
            errors += 0.0 if gaps else expected[node]
        elif nodes[node, 0] == LEAF:
            for k in range(counts.shape[1]):
                counts[spare, k] = 0.0 if gaps else counts[node, k]
            count_classes(data, space, start, end, counts, spare)
            errors += _expected_errors(counts, spare, confidence, z)
        elif route(data, space, nodes[node, 0], cuts[node], start, end) == FULL:
            return FULL
        else:
            waiting = _push_children(space, nodes, node, stack, waiting)
    return errors


@kernel
def prune(
    data: Data, drawn: Array, space: Space, tree: Tree, size: int, stack: Array, expected: Array,
    gaps: bool, confidence: float, z: float,
) -> int:  # fmt: skip
    """Collapse splits that mend no training error, then prune by expected errors, with raising."""
    nodes, cuts, counts = tree
    for node in range(size - 1, -1, -1):  # children come after their parents
        as_leaf, expected[node] = total_and_errors(counts, node)[1], 0.0
        for child in range(nodes[node, 1], nodes[node, 1] + nodes[node, 2]):
            expected[node] += expected[child]
        if nodes[node, 0] == LEAF or expected[node] >= as_leaf - 1e-3:
            nodes[node, 0], nodes[node, 2], expected[node] = LEAF, 0, as_leaf

    # A frame is (node, start, end, whether its children are done).
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, 0, start_rows(space, drawn), 0
    waiting = 1
    while waiting:
        top = waiting - 1
        node, start, end = stack[top, 0], stack[top, 1], stack[top, 2]
        if not stack[top, 3]:
            for k in range(counts.shape[1]):
                counts[node, k] = 0
            count_classes(data, space, start, end, counts, node)  # raising gives a subtree new rows
            stack[top, 3] = 1
            if nodes[node, 0] != LEAF:
                if route(data, space, nodes[node, 0], cuts[node], start, end) == FULL:
                    return FULL
                waiting = _push_children(space, nodes, node, stack, waiting)
                continue
        as_leaf = as_raised = _expected_errors(counts, node, confidence, z)
        as_tree, largest, most = 0.0, node, 0.0
        for child in range(nodes[node, 1], nodes[node, 1] + nodes[node, 2]):
            as_tree += expected[child]
            weight = total_and_errors(counts, child)[0]
            if weight > most - SMALL:
                largest, most = child, weight
        if nodes[largest, 0] != LEAF:
            as_raised = _errors_if_raised(
                data, space, tree, expected, node, largest, start, end, stack, waiting, gaps,
                confidence, z,
            )  # fmt: skip
            if as_raised == FULL:
                return FULL
        if nodes[node, 0] == LEAF or (as_leaf <= as_tree + 0.1 and as_leaf <= as_raised + 0.1):
            nodes[node, 0], nodes[node, 2], expected[node], waiting = LEAF, 0, as_leaf, top
        elif as_raised <= as_tree + 0.1:
            for field in range(3):
                nodes[node, field] = nodes[largest, field]
            cuts[node], stack[top, 3] = cuts[largest], 0
        else:
            expected[node], waiting = as_tree, top
    return size
