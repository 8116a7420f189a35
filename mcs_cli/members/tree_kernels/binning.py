"""The kernel that puts each column's values into bins."""

import math

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import lean_kernel, step
from mcs_cli.members.tree_kernels.layout import GAP_BIN, Bins


@lean_kernel
def bin_columns(columns: Array, orders: Array, first: int, most_bins: int, bins: Bins) -> None:
    """Fill in the bins of some columns, from `first` on. Those before must have theirs.

    `columns` is (column, row). Each line of `orders` has one column's rows by rising value.
    """
    for line in range(len(orders)):
        column = first + line
        count = bins.levels[column]
        if count:
            for row in range(columns.shape[1]):
                category = columns[column, row]
                bins.codes[column, row] = GAP_BIN if math.isnan(category) else int(category) + 1
        else:
            count = _bin_numbers(columns[column], orders[line], column, most_bins, bins)
        bins.starts[column + 1] = bins.starts[column] + 1 + count  # with the bin for gaps


@step
def _bin_numbers(values: Array, order: Array, column: int, most_bins: int, bins: Bins) -> int:
    """Give each value a bin if there are enough, and else fill the bins about equally.

    Returns the number of bins, without the one for gaps.
    """
    known_rows = 0
    values_left = 0  # distinct values that have no bin yet
    previous = math.nan
    for row in order:
        if math.isnan(values[row]):
            bins.codes[column, row] = GAP_BIN
            continue
        known_rows += 1
        if values[row] != previous:
            values_left += 1
        previous = values[row]

    start = bins.starts[column]
    code = GAP_BIN
    full_at = 0.0  # the rank at which the current bin has its share of the rows
    previous = math.nan
    for rank in range(known_rows):  # gaps are sorted last
        row = order[rank]
        value = values[row]
        if value != previous:
            bins_left = most_bins - code
            if rank >= full_at or values_left <= bins_left:
                code += 1
                bins.low[start + code] = value
                full_at = rank + (known_rows - rank) / bins_left
            values_left -= 1
        bins.codes[column, row] = code
        bins.high[start + code] = value
        previous = value
    return code
