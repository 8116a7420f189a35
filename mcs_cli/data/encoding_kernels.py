"""Kernels for scaling and one-hot coding. In NumPy these took as long as training a small net."""

import math

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import kernel

FARTHEST = 1e6  # scaled values stop here, so that an absurd one cannot overflow float32


@kernel
def measure(values: Array, by_range: bool, out: Array) -> None:
    """Fill `out` with each column's origin, factor and scaled mean; two more lines are scratch."""
    rows, width = values.shape
    mean, squares, known, low, high = out[0], out[1], out[2], out[3], out[4]
    for i in range(width):
        mean[i], squares[i], known[i], low[i], high[i] = 0, 0, 0, np.inf, -np.inf
    for row in range(rows):
        for i in range(width):
            value = values[row, i]
            mean[i] += value if value == value else 0.0
            known[i] += 1.0 if value == value else 0.0
    for i in range(width):
        mean[i] /= known[i] if known[i] else 1.0
    for row in range(rows):
        for i in range(width):
            value = values[row, i] if values[row, i] == values[row, i] else mean[i]
            squares[i] += (value - mean[i]) * (value - mean[i])
            low[i] = value if value < low[i] else low[i]
            high[i] = value if value > high[i] else high[i]
    for i in range(width):
        origin = low[i] if by_range else mean[i]
        spread = high[i] - low[i] if by_range else math.sqrt(squares[i] / rows)
        factor = 1 / spread if spread > 1e-13 * abs(mean[i]) else 0.0  # less is only rounding
        out[0, i], out[1, i], out[2, i] = origin, factor, (mean[i] - origin) * factor


@kernel
def scale(values: Array, origin: Array, factor: Array, filler: Array, out: Array) -> None:
    """Fill the first columns of `out`."""
    for row in range(len(values)):
        for i in range(len(origin)):
            value = (values[row, i] - origin[i]) * factor[i]
            value = value if value == value else filler[i]
            value = value if value < FARTHEST else FARTHEST
            out[row, i] = value if value > -FARTHEST else -FARTHEST


@kernel
def indicate(values: Array, columns: Array, categories: Array, out: Array) -> None:
    """Fill the last columns of `out`."""
    first = u(out.shape[1] - len(columns))
    for row in range(len(values)):
        for i in range(len(columns)):
            out[row, first + u(i)] = values[row, u(columns[i])] == categories[i]
