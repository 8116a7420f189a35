"""Kernels for the SOM correction: training the map, and fitting a confusion matrix."""

import math

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel

NEAR_IDENTITY = 0.9


@fast_kernel
def organise(
    weights: Array, width: int, points: Array, drawn: Array, rates: Array, radii: Array
) -> None:
    """Online training of `weights`, (coordinate, unit), with the units `width` to a grid row."""
    coordinates, units = weights.shape
    squares, pull = np.empty(units, np.float32), np.empty(units, np.float32)
    falloff = np.empty(width, np.float32)  # a Gaussian on the grid is a product of two of these
    for step in range(len(drawn)):
        for unit in range(units):
            squares[unit] = 0
        for i in range(coordinates):
            x = points[drawn[step], i]
            for unit in range(units):
                squares[unit] += (x - weights[i, unit]) * (x - weights[i, unit])
        winner = 0
        for unit in range(units):
            winner = unit if squares[unit] < squares[winner] else winner
        base = math.exp(-0.5 / (radii[step] * radii[step]))
        value, factor = 1.0, base
        for distance in range(width):
            falloff[distance] = value if value > 1e-12 else 0
            value, factor = value * factor, factor * base * base
        row, column = winner // width, winner % width
        for a in range(units // width):
            for b in range(width):
                pull[a * width + b] = rates[step] * falloff[abs(a - row)] * falloff[abs(b - column)]
        for i in range(coordinates):
            x = points[drawn[step], i]
            for unit in range(units):
                weights[i, unit] += pull[unit] * (x - weights[i, unit])


@fast_kernel
def fit_confusions(
    supports: Array, truth: Array, near: Array, weights: Array, steps: int, out: Array
) -> None:
    """For each line of references `near`, the ψ that minimises Σ weight * ‖p - truth‖.

    Exponentiated gradient steps keep its rows on the simplex. Only what lies off the diagonal
    enters p, so only that is written to `out`; it stays zero unless ψ does better.
    """
    classes = supports.shape[1]
    psi, slope = np.empty((classes, classes)), np.empty((classes, classes))
    p, error = np.empty(classes), np.empty(classes)
    for cell in range(len(near)):
        least = np.inf
        for step in range(steps + 1):
            for j in range(classes):
                for i in range(classes):
                    slope[j, i] = 0
                    if step < 2:  # first the identity itself, then a start beside it
                        spread = step * (1 - NEAR_IDENTITY) / (classes - 1)
                        psi[j, i] = 1 - spread * (classes - 1) if i == j else spread
            loss = 0.0
            for k in range(near.shape[1]):
                row, total = near[cell, k], 0.0
                for i in range(classes):
                    p[i] = supports[row, i] * (1 - psi[i, i])
                for j in range(classes):
                    for i in range(classes):
                        p[i] += psi[j, i] * supports[row, j]
                for i in range(classes):
                    total += p[i]
                norm = along = 0.0
                for i in range(classes):
                    error[i] = p[i] / total - (i == truth[row])
                    norm += error[i] * error[i]
                    along += error[i] * p[i] / total
                norm = math.sqrt(norm)
                loss += weights[cell, k] * norm
                for j in range(classes):
                    scale = weights[cell, k] * supports[row, j] / (total * norm + 1e-12)
                    for i in range(classes):
                        slope[j, i] += scale * (error[i] - along)
            for j in range(classes):
                slope[j, j], total = 0.0, 0.0
                for i in range(classes):
                    if loss < least:
                        out[cell, j, i] = 0 if i == j else psi[j, i]
                    psi[j, i] *= math.exp(-12 * slope[j, i])
                    total += psi[j, i]
                for i in range(classes):
                    psi[j, i] /= total
            least = loss if loss < least else least
