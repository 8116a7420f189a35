"""Kernels for scaling and one-hot coding. In NumPy these took as long as training a small net.

The inner loops run along a row and choose by conditional expressions, so that they vectorise.
Steps are pasted into their caller, so they are compiled once, and with its exact arithmetic.
"""

import math

import numpy as np
from numpy import uint64  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_pasted, lean_kernel, step

FARTHEST = 1e6  # scaled values stop here, so that an absurd one cannot overflow float32
# A range below this share of the values, or near the smallest floats, is only rounding.
ROUNDING_SHARE = 1e-15
TINIEST_RANGE = 1e-300
# A column's core is its values within this many standard deviations of the mean.
CORE_REACH = 1.5
# An ordinary core is about 3 standard deviations wide. Under this, far values make the spread.
NARROW_CORE = 0.7

# The rows of `scaling` (5, column), which is saved with a model. A value is clipped to the fences
# and becomes (value - origin) * factor. A gap becomes the filler.
ORIGIN, FACTOR, FILLER, LOW_FENCE, HIGH_FENCE = range(5)

# The rows of `summary` (SUMMARY_ROWS, column). The mean and the deviation are of shares of the
# range, (value - low) * per_range, so that no offset or scale loses digits or overflows.
SUMMARY_ROWS = 9
GAPS, LOW, HIGH, PER_RANGE, MEAN, DEVIATION, CORE_LOW, CORE_HIGH, HAS_OUTLIERS = range(SUMMARY_ROWS)


@lean_kernel
def fit_scaling(values: Array, by_range: bool, scaling: Array, summary: Array) -> tuple[bool, bool]:
    """Fill `summary`, and the origin, factor and filler of `scaling`, whose fences must be set.

    `values` is (row, column). Returns whether any column has outliers, and whether any has gaps.
    """
    width = values.shape[1]
    for column in range(width):
        summary[GAPS, column] = summary[MEAN, column] = summary[DEVIATION, column] = 0.0
        summary[LOW, column] = summary[CORE_LOW, column] = np.inf
        summary[HIGH, column] = summary[CORE_HIGH, column] = -np.inf
    _find_ranges(values, scaling, summary)
    _find_moments(values, scaling, summary)
    _find_cores(values, summary)

    any_outliers = False
    any_gaps = False
    for column in range(width):
        low = summary[LOW, column]
        per_range = summary[PER_RANGE, column]
        mean = summary[MEAN, column]
        deviation = summary[DEVIATION, column]
        # A cheap screen: only the columns that it flags are sorted to find their fences.
        core_width = summary[CORE_HIGH, column] - summary[CORE_LOW, column]
        has_outliers = (core_width > 0) & (core_width * per_range < NARROW_CORE * deviation)
        summary[HAS_OUTLIERS, column] = has_outliers
        any_outliers |= has_outliers
        any_gaps |= summary[GAPS, column] > 0
        if by_range or per_range == 0:
            scaling[ORIGIN, column] = low
            scaling[FACTOR, column] = per_range
            scaling[FILLER, column] = mean
        else:
            scaling[ORIGIN, column] = low + mean / per_range
            scaling[FACTOR, column] = per_range / deviation
            scaling[FILLER, column] = 0.0
    return any_outliers, any_gaps


@fast_pasted
def _find_ranges(values: Array, scaling: Array, summary: Array) -> None:
    """Fill in each column's GAPS, LOW, HIGH and PER_RANGE, which is 0 for a constant column."""
    rows, width = values.shape
    low_fence = scaling[LOW_FENCE]
    high_fence = scaling[HIGH_FENCE]
    gaps = summary[GAPS]
    low = summary[LOW]
    high = summary[HIGH]
    for row in range(rows):
        for column in range(width):
            value = _clipped(values[row, column], low_fence[column], high_fence[column])
            gaps[column] += 1.0 if math.isnan(value) else 0.0
            low[column] = value if value < low[column] else low[column]
            high[column] = value if value > high[column] else high[column]

    for column in range(width):
        if gaps[column] == rows:
            low[column] = 0.0
        if high[column] - low[column] > ROUNDING_SHARE * abs(low[column]) + TINIEST_RANGE:
            half_range = high[column] / 2 - low[column] / 2  # the whole range might overflow
            summary[PER_RANGE, column] = 0.5 / half_range
        else:
            summary[PER_RANGE, column] = 0.0


@fast_pasted
def _find_moments(values: Array, scaling: Array, summary: Array) -> None:
    """Fill in each column's MEAN and DEVIATION, as they are once the mean has filled the gaps."""
    rows, width = values.shape
    low_fence = scaling[LOW_FENCE]
    high_fence = scaling[HIGH_FENCE]
    low = summary[LOW]
    per_range = summary[PER_RANGE]
    # The sums are gathered in the rows that their results will take.
    sums = summary[MEAN]
    squares = summary[DEVIATION]
    for row in range(rows):
        for column in range(width):
            value = _clipped(values[row, column], low_fence[column], high_fence[column])
            share = (value - low[column]) * per_range[column]
            share = 0.0 if math.isnan(share) else share
            sums[column] += share
            squares[column] += share * share

    for column in range(width):
        known = rows - summary[GAPS, column]
        mean = sums[column] / known if known else 0.0
        variance = abs(squares[column] - known * mean * mean) / rows
        summary[MEAN, column] = mean
        summary[DEVIATION, column] = math.sqrt(variance)


@fast_pasted
def _find_cores(values: Array, summary: Array) -> None:
    """Fill in each column's CORE_LOW and CORE_HIGH."""
    rows, width = values.shape
    low = summary[LOW]
    per_range = summary[PER_RANGE]
    mean = summary[MEAN]
    deviation = summary[DEVIATION]
    core_low = summary[CORE_LOW]
    core_high = summary[CORE_HIGH]
    for row in range(rows):
        for column in range(width):
            value = values[row, column]
            share = (value - low[column]) * per_range[column]
            in_core = abs(share - mean[column]) <= CORE_REACH * deviation[column]
            # With both tests before both stores, the compiler branches, and this is far slower.
            is_lowest = in_core & (value < core_low[column])
            core_low[column] = value if is_lowest else core_low[column]
            is_highest = in_core & (value > core_high[column])
            core_high[column] = value if is_highest else core_high[column]


@lean_kernel
def encode_rows(
    numbers: Array, scaling: Array, values: Array, columns: Array, categories: Array, out: Array
) -> None:
    """Fill `out` (row, input) with the scaled `numbers`, and then with the flags.

    Flag i is 1 where column `columns[i]` of `values` holds `categories[i]`, which may be NaN.
    """
    low_fence = scaling[LOW_FENCE]
    high_fence = scaling[HIGH_FENCE]
    first_flag = numbers.shape[1]
    for row in range(len(values)):
        for column in range(first_flag):
            value = _clipped(numbers[row, column], low_fence[column], high_fence[column])
            scaled = (value - scaling[ORIGIN, column]) * scaling[FACTOR, column]
            filled = scaling[FILLER, column] if math.isnan(scaled) else scaled
            out[row, column] = _clipped(filled, -FARTHEST, FARTHEST)
        for flag in range(len(columns)):
            value = values[row, uint64(columns[flag])]
            category = categories[flag]
            is_equal = value == category  # the loop is slower with this test second
            both_missing = math.isnan(value) & math.isnan(category)
            out[row, uint64(first_flag + flag)] = is_equal | both_missing


@step
def _clipped(value: float, low: float, high: float) -> float:
    """The value within its bounds. NaN stays NaN."""
    capped = high if value > high else value
    return low if value < low else capped
