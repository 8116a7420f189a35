"""Kohonen's self-organising map."""

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input

FIRST_RATE, LAST_RATE = 0.5, 0.01


def fit_map(
    points: Array, units: int, steps: int, last_radius: float, rng: np.random.Generator
) -> Array:
    """(unit, coordinate), on a near-square grid of at most `units`. Rate and radius shrink."""
    from mcs_cli.combine.som_kernels import organise

    height = int(units**0.5)
    width = units // height
    weights = points[rng.integers(len(points), size=height * width)].T.astype(np.float32, order="C")
    progress = np.linspace(0, 1, steps)
    rates = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** progress
    first_radius = max(width / 2, last_radius)
    radii = first_radius * (last_radius / first_radius) ** progress
    drawn = rng.integers(len(points), size=steps)
    organise(weights, width, as_kernel_input(points, np.float32), drawn, rates, radii)
    return weights.T.copy()
