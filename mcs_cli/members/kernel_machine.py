"""What the two kinds of SVM share: the Gaussian kernel, and the scaling of their margins."""

from collections.abc import Callable

import numpy as np

from mcs_cli.core.arrays import Array, row_blocks
from mcs_cli.members.margins import LOG_FLOOR, label_smoothing

SHARPNESS_GRID = np.geomspace(0.1, 30, 18)  # each factor is 1.4 times the one before
KERNEL_CELLS = 100_000  # of the kernel matrix, that are held at a time


def default_gamma(points: Array) -> float:
    """One over the summed variance of the inputs, or 1 if they are constant."""
    total_variance = float(points.var(axis=0, dtype=float).sum())
    return 1 / (total_variance or 1)


def gaussian(points: Array, centres: Array, gamma: float) -> Array:
    """The kernel exp(-gamma * squared distance) as (point, centre), in float64."""
    points = points.astype(float)
    centres = centres.astype(float)
    # -|p - c|² = 2 p·c - |p|² - |c|², which makes most of the work one matrix product.
    exponents = points @ (2 * gamma * centres.T)
    exponents -= gamma * np.einsum("ij,ij->i", points, points)[:, None]
    exponents -= gamma * np.einsum("ij,ij->i", centres, centres)
    return np.exp(exponents, out=exponents)


def expansion(points: Array, centres: Array, gamma: float, coefficients: Array) -> Array:
    """The kernel matrix times `coefficients` (centre, output), a block of points at a time."""
    blocks = []
    for rows in row_blocks(len(points), len(centres), cells=KERNEL_CELLS):
        blocks.append(gaussian(points[rows], centres, gamma) @ coefficients)
    return np.concatenate(blocks)


def fit_sharpness(supports: Callable[[Array], Array], margins: Array, labels: Array) -> float:
    """The factor on held-out margins, of those in `SHARPNESS_GRID`, with the least log-loss.

    `supports` maps margins (factor, row, margin) to probabilities (factor, row, class). It need
    not be a softmax, so a grid is searched. `members.margins` compares this with mcs's other fits.
    """
    if not len(labels):
        return 1.0
    smoothing = label_smoothing(len(labels))
    losses = np.zeros(len(SHARPNESS_GRID))
    for rows in row_blocks(len(labels), len(SHARPNESS_GRID) * margins.shape[1]):
        scaled_margins = SHARPNESS_GRID[:, None, None] * margins[rows]
        logs = np.log(supports(scaled_margins) + LOG_FLOOR)
        _, row_count, classes = logs.shape
        true_class_sums = logs[:, np.arange(row_count), labels[rows]].sum(axis=1)
        all_class_sums = logs.sum(axis=(1, 2))
        losses -= (1 - smoothing) * true_class_sums + smoothing * all_class_sums / classes
    return float(SHARPNESS_GRID[losses.argmin()])
