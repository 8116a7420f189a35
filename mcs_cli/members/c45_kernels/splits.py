"""The steps that find a column's best split, by information gain.

Gains and informations are in bits, times the weight of the node's rows. The entropy of counts
that sum to n is then n log n - Σ count log count, which needs no division.
"""

import math
from typing import NamedTuple

from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined, step
from mcs_cli.members.c45_kernels.rows import SMALL

NO_GAIN = -1.0  # of a column that cannot be split
# C4.5 asks of each side of a cut this share of the weight per class, up to a limit.
SIDE_SHARE = 0.1
SIDE_LIMIT = 25.0
EQUAL_VALUES = 1e-5  # C4.5 takes values this close as equal. Here that shrinks with tiny units.


class NodeRows(NamedTuple):
    """A node that is to be split: its stretch of rows, and their weight."""

    start: int
    end: int
    weight: float


class ColumnSplit(NamedTuple):
    """The best split that one column offers."""

    gain: float  # or NO_GAIN
    information: float  # the entropy of the branches' weights, with the gaps as a further branch
    cut: float  # for a column of numbers


class SplitSpace(NamedTuple):
    """Working memory for judging one column."""

    x_log_x: Array  # x log2 x of the whole numbers, up to the weight of all rows
    weight_of_row: Array  # (row): its weight in the current node
    sorted_values: Array  # the node's values in the column, rising
    branch_counts: Array  # (branch, class): weights
    known_counts: Array  # (class): the weight of the rows whose value is known
    left_counts: Array  # (class): the weight on the left of a cut
    class_terms: Array  # (class): x log x of its weight on the left, plus that on the right
    # The possible cuts, from left to right:
    cut_places: Array  # of the first row on its right
    cut_lefts: Array  # the weight on its left
    cut_terms: Array  # the sum of `class_terms` there


@inlined
def _x_log_x(x: float, table: Array) -> float:
    """x log2 x, from the table if x is whole, as a weight mostly is."""
    whole = int(x)
    if whole == x:
        return table[unsigned(whole)]
    return x * math.log2(x) if x > SMALL else 0.0


@step
def nominal_split(
    values: Array, branches: int, labels: Array, rows: Array, node: NodeRows, min_leaf: float,
    space: SplitSpace,
) -> ColumnSplit:  # fmt: skip
    """The split of one column's `values` with a branch for each category.

    The node is a stretch of `rows`. At least two branches must have the weight `min_leaf`.
    """
    table = space.x_log_x
    counts = space.branch_counts
    classes = counts.shape[1]
    for k in range(classes):
        space.known_counts[k] = 0.0
    for branch in range(branches):
        for k in range(classes):
            counts[branch, k] = 0.0
    for i in range(unsigned(node.start), unsigned(node.end)):
        row = rows[i]
        if not math.isnan(values[row]):
            counts[unsigned(values[row]), labels[row]] += space.weight_of_row[row]

    # The gain is the entropy of the known rows' classes, less that within each branch.
    gain = 0.0
    information = _x_log_x(node.weight, table)
    known_weight = 0.0
    large_branches = 0
    for branch in range(branches):
        branch_weight = 0.0
        for k in range(classes):
            branch_weight += counts[branch, k]
            space.known_counts[k] += counts[branch, k]
            gain += _x_log_x(counts[branch, k], table)
        branch_term = _x_log_x(branch_weight, table)
        gain -= branch_term
        information -= branch_term
        known_weight += branch_weight
        if branch_weight > min_leaf - SMALL:
            large_branches += 1
    if large_branches < 2:
        return ColumnSplit(NO_GAIN, 0.0, 0.0)
    gain += _x_log_x(known_weight, table)
    for k in range(classes):
        gain -= _x_log_x(space.known_counts[k], table)
    information -= _x_log_x(node.weight - known_weight, table)
    return ColumnSplit(gain if gain > SMALL else 0.0, information, 0.0)


@step
def numeric_split(
    values: Array, labels: Array, sorted_rows: Array, node: NodeRows, class_counts: Array,
    min_leaf: float, space: SplitSpace,
) -> ColumnSplit:  # fmt: skip
    """The best cut in one column's `values`. The node's stretch of `sorted_rows` is in their order.

    As in release 8, the gain is charged the bits that it takes to name one of the possible cuts.
    """
    table = space.x_log_x
    classes = len(class_counts)
    for k in range(classes):
        space.known_counts[k] = class_counts[k]
    end = node.end
    known_weight = node.weight
    while end > node.start and math.isnan(values[sorted_rows[end - 1]]):  # gaps are sorted last
        end -= 1
        row = sorted_rows[end]
        known_weight -= space.weight_of_row[row]
        space.known_counts[labels[row]] -= space.weight_of_row[row]
    if end - node.start < 2 or values[sorted_rows[node.start]] == values[sorted_rows[end - 1]]:
        return ColumnSplit(NO_GAIN, 0.0, 0.0)

    min_side = min_leaf
    share_per_class = SIDE_SHARE * known_weight / classes
    if share_per_class > min_leaf:
        min_side = share_per_class if share_per_class < SIDE_LIMIT else SIDE_LIMIT
    known = NodeRows(node.start, end, known_weight)
    margin = SMALL * node.weight
    cuts = _list_cuts(values, labels, sorted_rows, known, space)
    gain, first_right, left_weight = _best_cut(cuts, known_weight, min_side, margin, space)
    if first_right < 0 or gain < margin:
        return ColumnSplit(NO_GAIN, 0.0, 0.0)

    information = _x_log_x(node.weight, table) - _x_log_x(node.weight - known_weight, table)
    information -= _x_log_x(left_weight, table) + _x_log_x(known_weight - left_weight, table)
    below = values[sorted_rows[first_right - 1]]
    above = values[sorted_rows[first_right]]
    cut = below + (above - below) * (0.5 + 1e-9)  # the midpoint, with any rounding error upward
    return ColumnSplit(gain, information, cut if cut < above else below)


@inlined
def _list_cuts(
    values: Array, labels: Array, sorted_rows: Array, known: NodeRows, space: SplitSpace
) -> int:
    """Move the known rows to the left one by one, and note each place where the value changes.

    Returns the number of those cuts.
    """
    table = space.x_log_x
    count = known.end - known.start
    for i in range(count):  # apart from the scan, so that many cache misses overlap
        space.sorted_values[i] = values[sorted_rows[unsigned(known.start + i)]]
    lowest = space.sorted_values[0]
    highest = space.sorted_values[count - 1]
    magnitude = highest if highest > -lowest else -lowest
    least_step = EQUAL_VALUES * (magnitude if magnitude < 1 else 1.0)

    terms_sum = 0.0
    for k in range(len(space.known_counts)):
        space.left_counts[k] = 0.0
        space.class_terms[k] = _x_log_x(space.known_counts[k], table)
        terms_sum += space.class_terms[k]

    cuts = 0
    left = 0.0
    for i in range(count - 1):
        row = sorted_rows[unsigned(known.start + i)]
        label = labels[row]
        weight = space.weight_of_row[row]
        left += weight
        class_left = space.left_counts[label] + weight
        space.left_counts[label] = class_left
        term = _x_log_x(class_left, table) + _x_log_x(space.known_counts[label] - class_left, table)
        terms_sum += term - space.class_terms[label]
        space.class_terms[label] = term

        # Between equal values the note is overwritten by the next: there is no jump to mispredict.
        space.cut_places[unsigned(cuts)] = known.start + i + 1
        space.cut_lefts[unsigned(cuts)] = left
        space.cut_terms[unsigned(cuts)] = terms_sum
        values_differ = space.sorted_values[i] + least_step < space.sorted_values[unsigned(i + 1)]
        cuts += values_differ
    return cuts


@inlined
def _best_cut(
    cuts: int, weight: float, min_side: float, margin: float, space: SplitSpace
) -> tuple[float, int, float]:
    """Go through the listed cuts, and keep each that is better by `margin`.

    Returns the best cut's gain, the place of the first row on its right or else -1, and the
    weight on its left.
    """
    table = space.x_log_x
    entropy = _x_log_x(weight, table)
    for k in range(len(space.known_counts)):
        entropy -= _x_log_x(space.known_counts[k], table)

    best_score = -entropy  # a score is minus the entropy that a cut leaves
    best = -1
    possible_cuts = 0
    for cut in range(cuts):
        left = space.cut_lefts[cut]
        right = weight - left
        if left <= min_side - SMALL or right <= min_side - SMALL:
            continue
        possible_cuts += 1
        score = space.cut_terms[cut] - _x_log_x(left, table) - _x_log_x(right, table)
        if score > best_score + margin:
            best_score = score
            best = cut
    if best < 0:
        return NO_GAIN, -1, 0.0
    gain = entropy + best_score - math.log2(possible_cuts)
    return gain, space.cut_places[best], space.cut_lefts[best]


@step
def training_value_below(values: Array, order: Array, weights: Array, cut: float) -> float:
    """The largest value of a drawn row that is not above `cut`, which is where C4.5 cuts.

    `order` has all rows by rising value.
    """
    low = 0
    high = len(order)
    while high - low > 1:
        middle = (low + high) // 2
        if values[order[middle]] <= cut:
            low = middle
        else:
            high = middle
    while weights[order[low]] == 0:
        low -= 1
    return values[order[low]]
