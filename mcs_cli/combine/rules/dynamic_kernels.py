"""The kernel behind `des-rrc`: the randomised reference classifier (Woloszynski, Kurzynski 2011).

That classifier draws each class's support at random, from a beta distribution whose mean is the
member's support, and predicts the class with the highest draw.
"""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_kernel


@fast_kernel
def chance_of_truth(supports: Array, truth: Array, table: Array, out: Array) -> None:
    """Write to `out` (row, member) the chance that the true class has the highest draw.

    That is a sum over intervals from 0 to 1: the chance that the true class's draw falls in the
    interval, times the chance that every other class's draw falls below it. `supports` is
    (member, row, class), and `table` holds cumulative beta distributions as (mean, point).
    """
    members, rows, classes = supports.shape
    intervals = table.shape[1] - 1
    cumulative = np.empty(intervals + 1)
    chances = np.empty(intervals)
    for member in range(members):
        for row in range(rows):
            for i in range(intervals):
                chances[i] = 1.0
            for label in range(classes):
                _interpolate(table, supports[member, row, label], cumulative)
                if label == truth[row]:
                    for i in range(intervals):
                        chances[i] *= cumulative[i + 1] - cumulative[i]
                else:
                    for i in range(intervals):
                        chances[i] *= 0.5 * (cumulative[i + 1] + cumulative[i])
            total = 0.0
            for i in range(intervals):
                total += chances[i]
            out[row, member] = total


@fast_inlined
def _interpolate(table: Array, mean: float, out: Array) -> None:
    """Write the distribution with this mean to `out`, from the table's two nearest ones."""
    position = mean * (len(table) - 1)
    last_lower = len(table) - 2
    # Even a mean that is out of range, or NaN, stays within the table.
    lower = np.uint64(position if 0 <= position < last_lower else last_lower)
    upper = lower + np.uint64(1)
    fraction = position - lower
    for i in range(len(out)):
        out[i] = table[lower, i] + fraction * (table[upper, i] - table[lower, i])
