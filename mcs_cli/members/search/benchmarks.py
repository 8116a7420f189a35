"""Benchmark functions of (point, coordinate). Each is 0 at the origin and positive elsewhere."""

import numpy as np

from mcs_cli.core.arrays import Array


def sphere(points: Array) -> Array:
    """The squared distance from the origin, which has no other minimum."""
    return (points**2).sum(axis=1)


def rastrigin(points: Array) -> Array:
    """The sphere with ripples, which put a local minimum near every point of whole numbers."""
    return (points**2 + 10 - 10 * np.cos(2 * np.pi * points)).sum(axis=1)
