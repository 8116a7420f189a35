"""Kernels for scaling and one-hot coding. In NumPy these took as long as training a small net."""

import math

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel, step

FARTHEST = 1e6  # scaled values stop here, so that an absurd one cannot overflow float32


@step
def _fenced(value: float, low: float, high: float) -> float:
    """NaN stays NaN."""
    return low if value < low else high if value > high else value


@kernel
def measure(values: Array, by_range: bool, out: Array) -> tuple[bool, bool]:
    """Fill lines 0 to 2 of `out` with the scaling of the values within the fences in 3 and 4.

    Line 5 flags columns whose spread comes from a few far values, and line 6 counts gaps. The
    rest is scratch. Returns whether either has any.
    """
    rows, width = values.shape
    mean, unit, squares, gaps = out[0], out[1], out[2], out[6]
    low, high, core_low, core_high = out[7], out[8], out[9], out[10]
    for i in range(width):
        mean[i] = squares[i] = gaps[i] = 0.0
        low[i] = core_low[i] = np.inf
        high[i] = core_high[i] = -np.inf
    for row in range(rows):
        for i in range(width):
            value = _fenced(values[row, i], out[3, i], out[4, i])
            gaps[i] += 0.0 if value == value else 1.0
            low[i] = value if value < low[i] else low[i]
            high[i] = value if value > high[i] else high[i]
    for i in range(width):
        # Sums are in shares of the range, so that no offset or scale loses digits or overflows.
        low[i] = low[i] if gaps[i] < rows else 0.0
        varies = high[i] - low[i] > 1e-15 * abs(low[i]) + 1e-300  # less is only rounding
        unit[i] = 0.5 / (high[i] / 2 - low[i] / 2) if varies else 0.0
    for row in range(rows):
        for i in range(width):
            share = (_fenced(values[row, i], out[3, i], out[4, i]) - low[i]) * unit[i]
            mean[i] += share if share == share else 0.0
            squares[i] += share * share if share == share else 0.0
    for i in range(width):
        known = rows - gaps[i]
        mean[i] /= known if known else 1.0
        squares[i] = math.sqrt(abs(squares[i] - known * mean[i] * mean[i]) / rows)
    for row in range(rows):
        for i in range(width):
            value = values[row, i]
            core = abs((value - low[i]) * unit[i] - mean[i]) <= 1.5 * squares[i]
            core_low[i] = value if core & (value < core_low[i]) else core_low[i]
            core_high[i] = value if core & (value > core_high[i]) else core_high[i]
    doubts = gapped = False
    for i in range(width):
        deviation, width_of_core = squares[i], core_high[i] - core_low[i]
        out[5, i] = (width_of_core > 0) & (width_of_core * unit[i] < 0.7 * deviation)
        doubts, gapped = doubts | (out[5, i] > 0), gapped | (gaps[i] > 0)
        if by_range or unit[i] == 0:
            out[0, i], out[2, i] = low[i], mean[i]
        else:
            out[0, i], out[1, i], out[2, i] = low[i] + mean[i] / unit[i], unit[i] / deviation, 0.0
    return doubts, gapped


@kernel
def encode_rows(
    numbers: Array, scaling: Array, values: Array, columns: Array, categories: Array, out: Array
) -> None:
    first = numbers.shape[1]
    for row in range(len(values)):
        for i in range(first):
            value = _fenced(numbers[row, i], scaling[3, i], scaling[4, i])
            value = (value - scaling[0, i]) * scaling[1, i]
            out[row, i] = _fenced(value if value == value else scaling[2, i], -FARTHEST, FARTHEST)
        for i in range(len(columns)):
            value, wanted = values[row, u(columns[i])], categories[i]
            out[row, u(first + i)] = (value == wanted) | ((value != value) & (wanted != wanted))
