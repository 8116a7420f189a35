"""The kernel that grows a tree as C4.5 release 8 does."""

from typing import NamedTuple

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
    MISSING,
    NODE,
    SMALL,
    START,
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
from mcs_cli.members.c45_kernels.splits import (
    NodeRows,
    SplitSpace,
    nominal_split,
    numeric_split,
    training_value_below,
)

# A column with this many categories per row gains much by chance, and is left out of the mean gain.
MANY_CATEGORIES = 0.3
MEAN_GAIN_SLACK = 1e-3  # by which a column may fall short of the mean gain

# The fields in a line of `offers`, which has the best split of each column for the current node.
GAIN = 0  # for each unit of weight; negative if the column cannot be split
GAIN_RATIO = 1
CUT = 2


class SortedRows(NamedTuple):
    """Rows by rising value, with a line for each column of numbers. Gaps come last."""

    line_of_column: Array
    all_rows: Array  # uint32 (line, place)
    by_node: Array  # uint32 (line, place): each node's rows, in the same stretch as in `Stretches`


@lean_kernel
def grow(
    data: C45Data, sorted_rows: SortedRows, min_leaf: float, tree: C45Tree, stretches: Stretches,
    space: SplitSpace, offers: Array, stack: Array,
) -> int:  # fmt: skip
    """Write a tree into `tree`, and return its number of nodes, or FULL."""
    root_end = start_root(data, stretches)
    _sort_root(data, sorted_rows)
    count_classes(data, stretches, 0, root_end, tree.counts[0])
    many_categories = MANY_CATEGORIES * weight_and_errors(tree.counts, 0)[0]
    node_count = 1
    waiting = push(stack, 0, 0, 0, root_end)  # the root, with all rows
    while waiting:
        waiting -= 1
        node = stack[waiting, NODE]
        start = stack[waiting, START]
        end = stack[waiting, END]
        make_leaf(tree, node)
        tree.nodes[node, FIRST_CHILD] = 0
        tree.cuts[node] = 0.0
        weight, errors = weight_and_errors(tree.counts, node)
        if weight < 2 * min_leaf - SMALL or errors < SMALL:
            continue

        # Choose the test.
        summary = NodeRows(start, end, weight)
        for i in range(unsigned(start), unsigned(end)):
            space.weight_of_row[stretches.rows[i]] = stretches.weights[i]
        counts = tree.counts[node]
        _make_offers(data, sorted_rows, stretches.rows, summary, counts, min_leaf, space, offers)
        column = _best_column(offers, data.levels, many_categories)
        if column == LEAF:
            continue
        cut = offers[column, CUT]
        if data.levels[column] == 0:
            order = sorted_rows.all_rows[sorted_rows.line_of_column[column]]
            cut = training_value_below(data.values[column], order, data.weights, cut)

        # Send the rows down its branches.
        branches = route(data, stretches, column, cut, start, end)
        if branches == FULL or node_count + branches > len(tree.nodes):
            return FULL
        if stretches.bounds[branches] >= sorted_rows.by_node.shape[1]:  # these are the shorter
            return FULL
        tree.nodes[node, COLUMN] = column
        tree.nodes[node, FIRST_CHILD] = node_count
        tree.nodes[node, BRANCHES] = branches
        tree.cuts[node] = cut

        # The children's stretches, which lie after their parent's, move back to take its place.
        _route_sorted(sorted_rows.by_node, stretches, branches, start, end)
        move_rows(stretches, end, stretches.bounds[branches], start)
        for branch in range(branches):
            child = node_count + branch
            child_start = stretches.bounds[branch] - (end - start)
            child_end = stretches.bounds[branch + 1] - (end - start)
            count_classes(data, stretches, child_start, child_end, tree.counts[child])
            waiting = push(stack, waiting, child, child_start, child_end)
        node_count += branches
    return node_count


@inlined
def _sort_root(data: C45Data, sorted_rows: SortedRows) -> None:
    """Give each column of numbers its line, and start that line with the drawn rows."""
    line = 0
    for column in range(len(data.levels)):
        if data.levels[column]:
            continue
        sorted_rows.line_of_column[column] = line
        place = 0
        for i in range(sorted_rows.all_rows.shape[1]):
            # A row that was not drawn is overwritten by the next: there is no jump to mispredict.
            row = sorted_rows.all_rows[line, i]
            sorted_rows.by_node[line, unsigned(place)] = row
            place += data.weights[row] > 0
        line += 1


@inlined
def _make_offers(
    data: C45Data, sorted_rows: SortedRows, rows: Array, node: NodeRows, class_counts: Array,
    min_leaf: float, space: SplitSpace, offers: Array,
) -> None:  # fmt: skip
    """Write each column's best split of a node, which is a stretch of `rows`, into `offers`."""
    for column in range(len(data.levels)):
        values = data.values[column]
        categories = data.levels[column]
        if categories:
            split = nominal_split(values, categories, data.labels, rows, node, min_leaf, space)
        else:
            line = sorted_rows.by_node[sorted_rows.line_of_column[column]]
            split = numeric_split(values, data.labels, line, node, class_counts, min_leaf, space)
        offers[column, GAIN] = split.gain / node.weight
        offers[column, CUT] = split.cut
        if split.information > SMALL:
            offers[column, GAIN_RATIO] = split.gain / split.information
        else:
            offers[column, GAIN_RATIO] = 0.0


@inlined
def _best_column(offers: Array, levels: Array, many_categories: float) -> int:
    """Of the columns with at least the mean gain, that of the best gain ratio; or else LEAF."""
    # If all columns have many categories, all count towards the mean.
    all_have_many = True
    for column in range(len(levels)):
        if levels[column] < many_categories:
            all_have_many = False
            break
    counted = 0
    gain_sum = 0.0
    for column in range(len(levels)):
        if offers[column, GAIN] >= 0 and (levels[column] < many_categories or all_have_many):
            counted += 1
            gain_sum += offers[column, GAIN]
    if counted == 0:
        return LEAF

    needed_gain = gain_sum / counted - MEAN_GAIN_SLACK
    best_column = LEAF
    best_ratio = 0.0
    for column in range(len(levels)):
        gain = offers[column, GAIN]
        if gain >= 0 and gain >= needed_gain and offers[column, GAIN_RATIO] > best_ratio + SMALL:
            best_column = column
            best_ratio = offers[column, GAIN_RATIO]
    return best_column


@step
def _route_sorted(
    by_node: Array, stretches: Stretches, branches: int, start: int, end: int
) -> None:
    """Part a stretch of each sorted line as `route` has parted the rows, but from `start` on."""
    routed_rows = stretches.bounds[branches] - end
    for line in range(len(by_node)):
        if branches == 2 and routed_rows == end - start:
            _route_in_two(by_node[line], stretches, start, end)
            continue
        for branch in range(branches):
            stretches.next_place[branch] = stretches.bounds[branch]
        for i in range(unsigned(start), unsigned(end)):
            row = by_node[line, i]
            first_branch = last_branch = stretches.branch_of_row[row]
            if first_branch == MISSING:
                first_branch = 0
                last_branch = branches - 1
            for branch in range(unsigned(first_branch), unsigned(last_branch + 1)):
                if stretches.shares[branch] > 0:
                    by_node[line, unsigned(stretches.next_place[branch])] = row
                    stretches.next_place[branch] += 1
        for i in range(routed_rows):
            by_node[line, unsigned(start + i)] = by_node[line, unsigned(end + i)]


@inlined
def _route_in_two(line: Array, stretches: Stretches, start: int, end: int) -> None:
    """Part a stretch of one sorted line in the usual case: each row takes one of two branches."""
    left_end = unsigned(start)
    right_end = unsigned(end)
    for i in range(unsigned(start), unsigned(end)):
        row = line[i]
        branch = stretches.branch_of_row[row]
        if branch == MISSING:  # then only one branch has a share
            goes_right = stretches.shares[1] > 0
        else:
            goes_right = branch == 1
        # Each row is written to both sides, and one side advances: no jump can be mispredicted.
        line[left_end] = row
        line[right_end] = row
        left_end += unsigned(not goes_right)
        right_end += unsigned(goes_right)
    for i in range(right_end - unsigned(end)):
        line[left_end + unsigned(i)] = line[unsigned(end + i)]
