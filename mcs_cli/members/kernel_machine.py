"""What the two kinds of SVM share: the Gaussian kernel, and turning margins into supports."""

from collections.abc import Callable

import numpy as np

from mcs_cli.core.arrays import Array, row_blocks

SHARPNESS = np.geomspace(0.1, 30, 18)


def default_gamma(points: Array) -> float:
    """One over the summed variance of the inputs."""
    return 1 / (float(points.var(axis=0, dtype=float).sum()) or 1)


def gaussian(points: Array, centres: Array, gamma: float) -> Array:
    """exp(-gamma * squared distance) as (point, centre), in float64."""
    points, centres = points.astype(float), centres.astype(float)
    powers = points @ (2 * gamma * centres.T)
    powers -= gamma * np.einsum("ij,ij->i", points, points)[:, None]
    powers -= gamma * np.einsum("ij,ij->i", centres, centres)
    return np.exp(powers, out=powers)


def expansion(points: Array, centres: Array, gamma: float, coefficients: Array) -> Array:
    """Σ over centres of kernel * coefficient, without holding the whole kernel matrix."""
    blocks = row_blocks(len(points), len(centres), cells=100_000)
    return np.concatenate(
        [gaussian(points[rows], centres, gamma) @ coefficients for rows in blocks]
    )


def fit_sharpness(supports: Callable[[Array], Array], margins: Array, labels: Array) -> float:
    """The factor on held-out margins that gives the least log-loss."""
    if not len(labels):
        return 1.0
    doubt = 1 / (len(labels) + 2)  # as in Platt's targets: few rows cannot prove certainty
    losses = np.zeros(len(SHARPNESS))
    for rows in row_blocks(len(labels), len(SHARPNESS) * margins.shape[1]):
        logs = np.log(supports(SHARPNESS[:, None, None] * margins[rows]) + 1e-12)
        right = logs[:, np.arange(logs.shape[1]), labels[rows]].sum(axis=1)
        losses -= (1 - doubt) * right + doubt * logs.sum(axis=(1, 2)) / logs.shape[2]
    return float(SHARPNESS[losses.argmin()])
