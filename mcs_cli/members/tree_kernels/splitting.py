"""The steps that find a node's best split among columns that are drawn at random.

Cuts are named as in `histograms`, by their place among the occupied bins.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import inlined
from mcs_cli.members.tree_kernels.histograms import (
    NO_CUT,
    best_cut,
    bin_weight,
    cuts_with_enough_rows,
    fill_histogram,
)
from mcs_cli.members.tree_kernels.layout import (
    GAP_BIN,
    BinHistogram,
    Bins,
    DrawnRows,
    GrowingSpace,
    Growth,
    NodeSummary,
)

NO_COLUMN = -1


class BinarySplit(NamedTuple):
    """A node's test. For a column of categories, the sides are in `GrowingSpace.goes_right`."""

    column: int  # or NO_COLUMN, if the node cannot be split
    last_left_bin: int  # for a column of numbers
    threshold: float  # the same cut in the column's own units
    gap_goes_right: bool


@inlined
def find_split(
    bins: Bins, rows: DrawnRows, node: NodeSummary, growth: Growth, space: GrowingSpace
) -> BinarySplit:
    """The best split in `growth.tries` columns. If none of them has any, more are tried."""
    histogram = space.histogram
    split = BinarySplit(NO_COLUMN, 0, 0.0, False)
    best_score = -math.inf
    for tried in range(len(space.columns)):
        if tried >= growth.tries and split.column != NO_COLUMN:
            break
        column = _draw_column(space.columns, tried, space.random_state)
        codes = bins.codes[column]
        bin_count = bins.starts[column + 1] - bins.starts[column]
        occupied = fill_histogram(histogram, codes, bin_count, rows, space.classes, node)
        if bins.levels[column]:
            _sort_categories(space, occupied, node, growth)

        # Narrow down the cuts that may be chosen, and then score those.
        first_cut = 0
        last_cut = occupied - 2
        if growth.min_rows > 1:
            first_cut, last_cut = cuts_with_enough_rows(
                histogram, occupied, codes, rows, node, growth.min_rows
            )
        drawn_value = 0.0
        if growth.random_cuts:
            drawn_cut, drawn_value = _draw_cut(
                bins, column, histogram, occupied, space.random_state
            )
            if first_cut <= drawn_cut <= last_cut:
                first_cut = last_cut = drawn_cut
            else:
                last_cut = NO_CUT  # `best_cut` must still run, to clear the histogram
        cut, best_score, left_weight = best_cut(
            histogram, occupied, first_cut, last_cut, best_score, space.classes.weights, node,
            growth,
        )  # fmt: skip
        if cut == NO_CUT:
            continue

        # A gap or a category that the node's rows do not have joins the heavier side.
        right_is_heavier = 2 * left_weight < node.weight
        if bins.levels[column]:
            for code in range(bin_count):
                space.goes_right[code] = right_is_heavier
            for place in range(occupied):
                space.goes_right[histogram.occupied[place]] = place > cut
            split = BinarySplit(column, 0, 0.0, space.goes_right[GAP_BIN])
        else:
            last_left_bin, threshold = _threshold(bins, column, histogram, cut, drawn_value, growth)
            gap_goes_right = right_is_heavier and histogram.occupied[0] != GAP_BIN
            split = BinarySplit(column, last_left_bin, threshold, gap_goes_right)
    return split


@inlined
def _random(state: Array) -> float:
    """The next number in [0, 1) of the generator SplitMix64."""
    state[0] += unsigned(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> unsigned(30))) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * unsigned(0x94D049BB133111EB)
    bits ^= bits >> unsigned(31)
    return np.int64(bits >> unsigned(11)) * 2.0**-53  # as many bits as a float holds


@inlined
def _draw_column(columns: Array, tried: int, random_state: Array) -> int:
    """A column that is not among the first `tried`. It is moved to just after those."""
    place = tried + int(_random(random_state) * (len(columns) - tried))
    columns[place], columns[tried] = columns[tried], columns[place]
    return columns[tried]


@inlined
def _sort_categories(space: GrowingSpace, occupied: int, node: NodeSummary, growth: Growth) -> None:
    """Sort the occupied bins by one class's share, so that categories can be cut like numbers.

    For random cuts they are shuffled instead.
    """
    histogram = space.histogram
    leading_class = node.commonest
    if growth.tries < len(space.columns):  # a random row's class makes a forest's trees differ
        row = node.start + int(_random(space.random_state) * (node.end - node.start))
        leading_class = space.classes.of_row[unsigned(row)]

    for sorted_count in range(occupied):  # an insertion sort
        code = histogram.occupied[sorted_count]
        if growth.random_cuts:
            key = _random(space.random_state)
        else:
            leading_weight = histogram.weights[unsigned(code * node.classes + leading_class)]
            key = leading_weight / bin_weight(histogram, code, node.classes)
        place = sorted_count
        while place > 0 and histogram.sort_keys[place - 1] > key:
            histogram.sort_keys[place] = histogram.sort_keys[place - 1]
            histogram.occupied[place] = histogram.occupied[place - 1]
            place -= 1
        histogram.sort_keys[place] = key
        histogram.occupied[place] = code


@inlined
def _draw_cut(
    bins: Bins, column: int, histogram: BinHistogram, occupied: int, random_state: Array
) -> tuple[int, float]:
    """A random cut, and in a column of numbers the value that was drawn for it."""
    share = _random(random_state)
    if bins.levels[column]:
        return int(share * (occupied - 1)), 0.0
    has_gaps = histogram.occupied[0] == GAP_BIN
    if has_gaps and _random(random_state) * occupied < 2:  # at times, part gaps from numbers
        return 0, -math.inf

    start = bins.starts[column]
    first_known = 1 if has_gaps else 0  # with gaps and fewer than three bins, it has returned
    least = bins.low[start + histogram.occupied[first_known]]
    greatest = bins.high[start + histogram.occupied[occupied - 1]]
    value = least * (1 - share) + greatest * share
    cut = 0
    while cut < occupied - 2 and bins.low[start + histogram.occupied[cut + 1]] <= value:
        cut += 1
    return cut, value


@inlined
def _threshold(
    bins: Bins, column: int, histogram: BinHistogram, cut: int, drawn_value: float, growth: Growth
) -> tuple[int, float]:
    """The last bin on the left of a cut in a column of numbers, and the value at which it cuts."""
    start = bins.starts[column]
    left_bin = histogram.occupied[cut]
    right_bin = histogram.occupied[cut + 1]
    if growth.random_cuts:  # the empty bins between the two are parted at the drawn value
        while left_bin + 1 < right_bin and bins.low[start + left_bin + 1] <= drawn_value:
            left_bin += 1
        right_bin = left_bin + 1
    if left_bin == GAP_BIN:
        middle = -math.inf
    else:
        middle = bins.high[start + left_bin] / 2 + bins.low[start + right_bin] / 2  # no overflow
    if middle < bins.low[start + right_bin]:
        return left_bin, middle
    return left_bin, bins.high[start + left_bin]  # no float lies between the two
