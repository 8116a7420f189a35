"""What the two kinds of SVM share: the Gaussian kernel."""

import numpy as np

from mcs_cli.core.arrays import Array, row_blocks

KERNEL_CELLS = 100_000  # of the kernel matrix, that are held at a time


def default_gamma(points: Array) -> float:
    """One over the summed variance of the inputs, or 1 if they are constant."""
    total_variance = float(points.var(axis=0, dtype=float).sum())
    return 1 / (total_variance or 1)


def gaussian_kernel(points: Array, centres: Array, gamma: float) -> Array:
    """The kernel exp(-gamma * squared distance) as (point, centre), in float64."""
    points = points.astype(float)
    centres = centres.astype(float)
    # -|p - c|² = 2 p·c - |p|² - |c|², which makes most of the work one matrix product.
    exponents = points @ (2 * gamma * centres.T)
    exponents -= gamma * np.einsum("ij,ij->i", points, points)[:, None]
    exponents -= gamma * np.einsum("ij,ij->i", centres, centres)
    return np.exp(exponents, out=exponents)


def kernel_expansion(points: Array, centres: Array, gamma: float, coefficients: Array) -> Array:
    """The kernel matrix times `coefficients` (centre, output), a block of points at a time."""
    blocks = []
    for rows in row_blocks(len(points), len(centres), cells=KERNEL_CELLS):
        blocks.append(gaussian_kernel(points[rows], centres, gamma) @ coefficients)
    return np.concatenate(blocks)
