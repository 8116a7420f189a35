"""Kohonen's self-organising map."""

import math

import numpy as np

from mcs_cli.core.arrays import Array, Rng, as_kernel_input

# The learning rate at the first step and at the last.
FIRST_RATE = 0.5
LAST_RATE = 0.01


def fit_map(points: Array, units: int, steps: int, last_radius: float, rng: Rng) -> Array:
    """Train a map on points (row, coordinate), and return its units as (unit, coordinate).

    The grid is near-square, with at most `units` units. Each step draws one point. The learning
    rate and the neighbourhood's radius shrink geometrically from step to step.
    """
    from mcs_cli.combine.som_kernels import organise

    height = math.isqrt(units)
    width = units // height
    starting_rows = rng.integers(len(points), size=height * width)
    weights = points[starting_rows].T.astype(np.float32, order="C")

    progress = np.linspace(0, 1, steps)
    rates = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** progress
    first_radius = max(width / 2, last_radius)
    radii = first_radius * (last_radius / first_radius) ** progress
    drawn_rows = rng.integers(len(points), size=steps)
    organise(weights, width, as_kernel_input(points, np.float32), drawn_rows, rates, radii)
    return weights.T.copy()
