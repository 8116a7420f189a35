"""The kernel that grows a tree as C4.5 release 8 does."""

import numpy as np
from numpy import uint64 as u

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel, step
from mcs_cli.members.c45_kernels.rows import (
    FULL,
    LEAF,
    MISSING,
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
from mcs_cli.members.c45_kernels.splits import nominal_split, numeric_split, seen_cut


@step
def _route_ordered(ordered: Array, space: Space, branches: int, start: int, end: int) -> None:
    """Rearrange each ordered line as `route` has the rows, the first branch from `start`."""
    branch, bounds, masses = space[2], space[3], space[4]
    size, first_size = bounds[0, branches] - end, bounds[0, 1] - end
    for line in range(len(ordered)):
        if branches == 2 and size == end - start:  # the usual case, without a jump to mispredict
            left, right = u(start), u(end)
            for i in range(start, end):
                row = ordered[line, u(i)]
                side = u(branch[row] & 1 if branch[row] != MISSING else masses[1] > 0)
                ordered[line, left] = ordered[line, right] = row
                left, right = left + (u(1) - side), right + side
            for i in range(size - first_size):
                ordered[line, u(start + first_size + i)] = ordered[line, u(end + i)]
            continue
        for b in range(branches):
            bounds[1, b] = bounds[0, b]
        for i in range(start, end):
            row = ordered[line, u(i)]
            first = 0 if branch[row] == MISSING else branch[row]
            for b in range(first, branches if branch[row] == MISSING else first + 1):
                if masses[u(b)] > 0:
                    ordered[line, u(bounds[1, u(b)])] = row
                    bounds[1, u(b)] += 1
        for i in range(size):
            ordered[line, u(start + i)] = ordered[line, u(end + i)]


@kernel
def grow(
    data: Data, order: Array, drawn: Array, space: Space, ordered: Array, tree: Tree, stack: Array,
    table: Array, least: float,
) -> int:  # fmt: skip
    """Grow a tree on rows drawn `drawn` times each, and return its number of nodes."""
    values, levels, _ = data
    rows, weights, bounds = space[0], space[1], space[3]
    nodes, cuts, counts = tree
    width, classes = len(levels), counts.shape[1]
    by_row, found = np.empty((2, len(drawn))), np.empty((width, 3))
    bags = np.empty((bounds.shape[1] + 1, classes))
    lines = np.empty(width, np.int64)  # each column's line of `ordered`
    size, line, all_many_valued = start_rows(space, drawn), 0, True
    for k in range(classes):
        counts[0, k] = 0
    root = np.int64(0)
    count_classes(data, space, root, size, counts, root)
    many = 0.3 * total_and_errors(counts, root)[0]
    for column in range(width):
        lines[column] = line
        all_many_valued &= levels[column] >= many
        if levels[column] == 0:
            place = 0
            for i in range(order.shape[1]):
                ordered[line, u(place)] = order[line, i]
                place += drawn[order[line, i]] > 0
            line += 1

    stack[0, 0], stack[0, 1], stack[0, 2] = 0, 0, size
    waiting = made = 1
    while waiting:
        waiting -= 1
        node, start, end = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2]
        nodes[node, 0], nodes[node, 1], nodes[node, 2], cuts[node] = LEAF, 0, 0, 0.0
        total, errors = total_and_errors(counts, node)
        if total < 2 * least - SMALL or errors < SMALL:
            continue
        for i in range(start, end):
            by_row[0, rows[u(i)]] = weights[u(i)]

        usable, summed = 0, 0.0
        for column in range(width):
            cut = 0.0
            if levels[column]:
                gain, information = nominal_split(
                    data, space, column, start, end, total, least, bags, table
                )
            else:
                gain, information, cut = numeric_split(
                    data, ordered, lines[column], by_row, column, start, end, counts, node, total,
                    least, bags, table,
                )  # fmt: skip
            found[column, 0], found[column, 2] = gain / total, cut
            found[column, 1] = gain / information if information > SMALL else 0
            if gain >= 0 and (levels[column] < many or all_many_valued):
                usable, summed = usable + 1, summed + gain / total
        column, merit, needed = -1, 0.0, summed / usable - 1e-3
        for i in range(width if usable else 0):
            if found[i, 0] >= 0 and found[i, 0] >= needed and found[i, 1] > merit + SMALL:
                column, merit = i, found[i, 1]
        if column < 0:
            continue
        cut = found[column, 2]
        if levels[column] == 0:
            cut = seen_cut(values, column, order, lines[column], drawn, cut)
        branches = route(data, space, column, cut, start, end)
        if (
            branches == FULL
            or made + branches > len(nodes)
            or bounds[0, branches] >= ordered.shape[1]
        ):
            return FULL
        _route_ordered(ordered, space, branches, start, end)
        move_rows(space, end, bounds[0, branches], start)
        nodes[node, 0], nodes[node, 1], nodes[node, 2], cuts[node] = column, made, branches, cut
        for b in range(branches):
            first, last = bounds[0, b] - end + start, bounds[0, b + 1] - end + start
            for k in range(classes):
                counts[made, k] = 0
            count_classes(data, space, first, last, counts, made)
            stack[waiting, 0], stack[waiting, 1], stack[waiting, 2] = made, first, last
            waiting, made = waiting + 1, made + 1
    return made
