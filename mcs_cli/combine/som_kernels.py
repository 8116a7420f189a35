"""Kernels for the SOM correction: training the map, and fitting a confusion matrix."""

import math

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel, fast_pasted

LEAST_FALLOFF = 1e-12  # less is taken as 0, since numbers near underflow are slow
NEAR_IDENTITY = 0.9  # the diagonal of ψ where its fit starts
STEP_SIZE = 12  # of the fit's exponentiated gradient steps
LEAST_NORM = 1e-12  # keeps a reference without any error from dividing by 0


@fast_kernel
def organise(
    weights: Array, width: int, points: Array, drawn_rows: Array, rates: Array, radii: Array
) -> None:
    """Train the map's `weights` (coordinate, unit) online, on a grid that is `width` units wide.

    Each step pulls the unit nearest to a drawn point, and that unit's neighbours on the grid,
    towards the point. `drawn_rows`, `rates` and `radii` have one entry for each step.
    """
    coordinates, units = weights.shape
    squared_distances = np.empty(units, np.float32)
    pull = np.empty(units, np.float32)
    falloff = np.empty(width, np.float32)
    for step in range(len(drawn_rows)):
        row = drawn_rows[step]
        winner = _nearest_unit(weights, points, row, squared_distances)
        _fill_gaussian(radii[step], falloff)

        # A Gaussian on the grid is the product of one along each of its axes.
        winner_y = winner // width
        winner_x = winner % width
        for y in range(units // width):
            for x in range(width):
                pull[y * width + x] = (
                    rates[step] * falloff[abs(y - winner_y)] * falloff[abs(x - winner_x)]
                )

        for i in range(coordinates):
            target = points[row, i]
            for unit in range(units):
                weights[i, unit] += pull[unit] * (target - weights[i, unit])


@fast_pasted
def _nearest_unit(weights: Array, points: Array, row: int, squared_distances: Array) -> int:
    """The unit that is nearest to points[row]. `squared_distances` is working space."""
    coordinates, units = weights.shape
    for unit in range(units):
        squared_distances[unit] = 0
    for i in range(coordinates):
        coordinate = points[row, i]
        for unit in range(units):
            difference = coordinate - weights[i, unit]
            squared_distances[unit] += difference * difference
    winner = 0
    for unit in range(units):
        if squared_distances[unit] < squared_distances[winner]:
            winner = unit
    return winner


@fast_pasted
def _fill_gaussian(radius: float, out: Array) -> None:
    """Write exp(-d² / (2 radius²)) to out[d], with a single call of exp."""
    # That is base^(d²), and from one d to the next, d² grows by 1, 3, 5, ...
    base = math.exp(-0.5 / (radius * radius))
    value = 1.0
    factor = base
    for distance in range(len(out)):
        out[distance] = value if value > LEAST_FALLOFF else 0
        value = value * factor
        factor = factor * base * base


@fast_kernel
def fit_confusions(
    supports: Array, truth: Array, neighbours: Array, weights: Array, steps: int, out: Array
) -> None:
    """For each unit, fit the confusion matrix ψ that minimises Σ weight * ‖p - truth‖.

    The sum is over the unit's references. `supports` (reference, class) and `truth` describe all
    references, and `neighbours` and `weights` are (unit, neighbour). p is a reference's corrected
    output. Only what lies off ψ's diagonal enters p, so only that is written to `out`
    (unit, class, class). It stays zero unless some ψ does better than the identity.
    """
    classes = supports.shape[1]
    psi = np.empty((classes, classes))
    gradient = np.empty((classes, classes))
    plausibility = np.empty(classes)
    error = np.empty(classes)
    for unit in range(len(neighbours)):
        least_loss = np.inf
        for step in range(steps + 1):
            # The identity sets the loss to beat. The descent starts beside it, since its steps
            # multiply and so could never move a zero.
            if step == 0:
                _fill_confusions(0.0, psi)
            elif step == 1:
                _fill_confusions(1 - NEAR_IDENTITY, psi)

            for j in range(classes):
                for i in range(classes):
                    gradient[j, i] = 0
            loss = 0.0
            for neighbour in range(neighbours.shape[1]):
                row = neighbours[unit, neighbour]
                weight = weights[unit, neighbour]
                _fill_plausibility(supports, row, psi, plausibility)
                loss += weight * _add_gradient(
                    supports, row, truth[row], weight, plausibility, error, gradient
                )

            is_best = loss < least_loss
            _record_and_descend(psi, gradient, is_best, out, unit)
            if is_best:
                least_loss = loss


@fast_pasted
def _fill_confusions(doubt: float, psi: Array) -> None:
    """Fill each row of ψ with 1 - doubt on the diagonal, and `doubt` spread evenly off it."""
    classes = len(psi)
    for j in range(classes):
        for i in range(classes):
            psi[j, i] = 1 - doubt if i == j else doubt / (classes - 1)


@fast_pasted
def _fill_plausibility(supports: Array, row: int, psi: Array, out: Array) -> None:
    """Write pl[i] = μ[i] + Σ ψ[j, i] μ[j] over j ≠ i, where μ is supports[row]."""
    classes = len(out)
    for i in range(classes):
        out[i] = supports[row, i] * (1 - psi[i, i])  # the sum below adds the term j = i back
    for j in range(classes):
        for i in range(classes):
            out[i] += psi[j, i] * supports[row, j]


@fast_pasted
def _add_gradient(
    supports: Array,
    row: int,
    true_class: int,
    weight: float,
    plausibility: Array,
    error: Array,
    gradient: Array,
) -> float:
    """Return one reference's ‖p - truth‖, and add its weighted gradient by ψ to `gradient`.

    p is the plausibility, normalised. `error` is working space for p - truth.
    """
    classes = len(plausibility)
    total = 0.0
    for i in range(classes):
        total += plausibility[i]

    squared_norm = 0.0
    error_along_p = 0.0  # what normalising takes out of the gradient
    for i in range(classes):
        one_hot_truth = i == true_class
        error[i] = plausibility[i] / total - one_hot_truth
        squared_norm += error[i] * error[i]
        error_along_p += error[i] * plausibility[i] / total
    norm = math.sqrt(squared_norm)

    for j in range(classes):
        scale = weight * supports[row, j] / (total * norm + LEAST_NORM)
        for i in range(classes):
            gradient[j, i] += scale * (error[i] - error_along_p)
    return norm


@fast_pasted
def _record_and_descend(psi: Array, gradient: Array, is_best: bool, out: Array, unit: int) -> None:
    """Copy ψ without its diagonal to out[unit] if it `is_best`, and move it down the gradient.

    The step is an exponentiated one, which keeps each row of ψ positive, with a sum of 1.
    """
    classes = len(psi)
    for j in range(classes):
        gradient[j, j] = 0.0  # the diagonal does not enter p
        total = 0.0
        for i in range(classes):
            if is_best:
                out[unit, j, i] = 0 if i == j else psi[j, i]
            psi[j, i] *= math.exp(-STEP_SIZE * gradient[j, i])
            total += psi[j, i]
        for i in range(classes):
            psi[j, i] /= total
