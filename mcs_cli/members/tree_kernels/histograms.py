"""The steps that count a node's rows by their bin in one column, and score the cuts between bins.

A cut is named by its place p in `BinHistogram.occupied`: the bins up to and including p go left.
"""

import math

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined
from mcs_cli.core.lanes import lowest_bit
from mcs_cli.members.tree_kernels.layout import (
    BinHistogram,
    DrawnRows,
    Growth,
    LocalClasses,
    NodeSummary,
)

NO_CUT = -1
NEGLIGIBLE_WEIGHT = 1e-300  # subtraction may leave a weight of 0 or less, which has no logarithm


@inlined
def fill_histogram(
    histogram: BinHistogram, codes: Array, bin_count: int, rows: DrawnRows, classes: LocalClasses,
    node: NodeSummary,
) -> int:  # fmt: skip
    """Add up a node's weights by bin and class, and list the occupied bins in rising order.

    `codes` has each row's bin in the column. Returns the number of occupied bins.
    """
    stretch = range(unsigned(node.start), unsigned(node.end))
    occupied = 0
    if node.end - node.start > 2 * bin_count:  # with many rows, it is cheap to look at every bin
        for i in stretch:
            cell = unsigned(codes[rows.indices[i]]) * unsigned(node.classes) + classes.of_row[i]
            histogram.weights[cell] += rows.weights[i]
        for code in range(bin_count):
            # An empty bin is overwritten by the next, which leaves no jump to mispredict.
            histogram.occupied[unsigned(occupied)] = code
            occupied += int(bin_weight(histogram, code, node.classes) > 0)
        return occupied

    # With few rows most bins stay empty, so the occupied ones are marked as they are met.
    for i in stretch:
        row_bin = np.int64(codes[rows.indices[i]])
        histogram.weights[unsigned(row_bin * node.classes) + classes.of_row[i]] += rows.weights[i]
        histogram.marks[unsigned(row_bin >> 6)] |= 1 << (row_bin & 63)
    for word in range((bin_count + 63) // 64):
        bits = histogram.marks[word]
        histogram.marks[word] = 0
        while bits:
            histogram.occupied[unsigned(occupied)] = 64 * word + np.int64(lowest_bit(bits))
            occupied += 1
            bits &= bits - 1  # clears the lowest bit
    return occupied


@inlined
def bin_weight(histogram: BinHistogram, code: int, classes: int) -> float:
    """The weight of all classes in one bin."""
    weight = 0.0
    for k in range(classes):
        weight += histogram.weights[unsigned(code * classes + k)]
    return weight


@inlined
def cuts_with_enough_rows(
    histogram: BinHistogram, occupied: int, codes: Array, rows: DrawnRows, node: NodeSummary,
    min_rows: int,
) -> tuple[int, int]:  # fmt: skip
    """The first and last cut that leave `min_rows` on each side, in a node of twice that many."""
    row_counts = histogram.row_counts
    for i in range(unsigned(node.start), unsigned(node.end)):
        row_counts[codes[rows.indices[i]]] += 1

    first_cut = NO_CUT
    left_rows = 0
    while left_rows < min_rows:
        first_cut += 1
        left_rows += row_counts[histogram.occupied[first_cut]]
    last_cut = occupied - 1
    right_rows = 0
    while right_rows < min_rows:
        right_rows += row_counts[histogram.occupied[last_cut]]
        last_cut -= 1

    for place in range(occupied):
        row_counts[histogram.occupied[place]] = 0
    return first_cut, last_cut


@inlined
def best_cut(
    histogram: BinHistogram, occupied: int, first_cut: int, last_cut: int, score_to_beat: float,
    class_weights: Array, node: NodeSummary, growth: Growth,
) -> tuple[int, float, float]:  # fmt: skip
    """The best cut from `first_cut` to `last_cut`, its score, and the weight on its left.

    The cut is NO_CUT if none beats `score_to_beat`. The histogram is cleared on the way.
    """
    for k in range(node.classes):
        histogram.left_weights[k] = 0.0
    left = 0.0
    cut = NO_CUT
    best_score = score_to_beat
    best_left = 0.0
    for place in range(occupied):
        first_cell = unsigned(histogram.occupied[place] * node.classes)
        for k in range(node.classes):
            cell = first_cell + unsigned(k)
            histogram.left_weights[k] += histogram.weights[cell]
            left += histogram.weights[cell]
            histogram.weights[cell] = 0.0
        right = node.weight - left
        heavy_enough = left > growth.weight_to_exceed and right > growth.weight_to_exceed
        if first_cut <= place <= last_cut and heavy_enough:
            score = _purity(histogram.left_weights, class_weights, left, node, growth.entropy)
            if score > best_score:
                cut = place
                best_score = score
                best_left = left
    return cut, best_score, best_left


@inlined
def _purity(
    left_weights: Array, class_weights: Array, left: float, node: NodeSummary, entropy: bool
) -> float:
    """Minus the weighted entropy or Gini impurity of a cut's two sides, up to a constant."""
    right = node.weight - left
    left_sum = 0.0
    right_sum = 0.0
    if entropy:
        for k in range(node.classes):
            left_sum += _x_log_x(left_weights[k])
            right_sum += _x_log_x(class_weights[k] - left_weights[k])
        return left_sum + right_sum - _x_log_x(left) - _x_log_x(right)
    for k in range(node.classes):
        right_weight = class_weights[k] - left_weights[k]
        left_sum += left_weights[k] * left_weights[k]
        right_sum += right_weight * right_weight
    # This is left_sum / left + right_sum / right, with one division.
    return (left_sum * right + right_sum * left) / (left * right)


@inlined
def _x_log_x(weight: float) -> float:
    return weight * math.log(weight) if weight > NEGLIGIBLE_WEIGHT else 0.0
