"""Kernels for combining masses. Working arrays are (set, row), so that rows vectorise."""

import numpy as np
from numpy import uint64 as u  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import callee, optional_kernel

LIFT = 1e300
CHUNK = 72  # rows that go through a transform together; a power of two would clash in the cache
TILE = 8  # rows that are transposed together, so that memory is read nearly in order


@callee
def _sweep(values: Array, steps: Array, sign: float) -> None:
    for step in range(len(steps)):
        target, source = u(steps[step, 0]), u(steps[step, 1])
        for row in range(values.shape[1]):
            values[target, row] += sign * values[source, row]


sweep = optional_kernel(_sweep)


@optional_kernel
def multiply_commonalities(
    product: Array, lifts: Array, masses: Array, places: Array, steps: Array, times: int,
    q: Array,
) -> None:  # fmt: skip
    """Multiply one source's commonalities into `product`, (chunk, set, CHUNK rows).

    An entry that falls below 1 is multiplied by LIFT, and `lifts` counts how often. So no class
    underflows to zero, however far it falls behind before later sources bring it back.
    """
    rows, width = masses.shape
    flat, size = q.reshape(-1), q.size
    for first in range(0, rows, CHUNK):
        for i in range(size if width < len(q) or rows - first < CHUNK else 0):
            flat[i] = 0
        count = rows - first if rows - first < CHUNK else CHUNK
        for tile in range(0, count - TILE + 1, TILE):
            for column in range(width):
                place = u(places[column])
                for row in range(TILE):
                    q[place, u(tile + row)] = masses[u(first + tile + row), column]
        for row in range(count - count % TILE, count):
            for column in range(width):
                q[u(places[column]), row] = masses[u(first + row), column]
        _sweep(q, steps, 1.0)
        at = u(first * len(q))
        for _ in range(times):
            sunk = 0
            for i in range(size):
                value = product[at + u(i)] * flat[i]
                product[at + u(i)] = value
                sunk += (value < 1) & (value > 0)
            for i in range(size if sunk else 0):
                lifts[at + u(i)] += product[at + u(i)] < 1
                product[at + u(i)] *= LIFT if product[at + u(i)] < 1 else 1.0


@optional_kernel
def level(product: Array, lifts: Array, out: Array, scale: Array) -> None:
    """Write the products as (set, row), each row divided by what goes to `scale`."""
    sets, rows = out.shape
    fewest = np.empty(CHUNK)
    for first in range(0, rows, CHUNK):
        count = rows - first if rows - first < CHUNK else CHUNK
        for row in range(CHUNK):
            fewest[row] = np.inf
        for place in range(sets):
            at = u(first * sets + place * CHUNK)
            for row in range(CHUNK):
                less = (product[at + u(row)] > 0) & (lifts[at + u(row)] < fewest[row])
                fewest[row] = lifts[at + u(row)] if less else fewest[row]
        for place in range(sets):
            at = u(first * sets + place * CHUNK)
            for row in range(count):
                behind = lifts[at + u(row)] - fewest[row]
                factor = 1.0 if behind == 0 else 1 / LIFT if behind == 1 else 0.0
                out[place, u(first + row)] = product[at + u(row)] * factor
        for row in range(count):
            scale[u(first + row)] = 1 / LIFT if fewest[row] == 0 else 0.0


@optional_kernel
def surviving(
    commonalities: Array, steps: Array, scale: Array, out: Array, conflict: Array
) -> None:
    """Normalised masses (row, set) and the conflict, from commonalities divided by `scale`.

    `steps` are the lattice's in reverse.
    """
    sets, rows = commonalities.shape
    _sweep(commonalities, steps, -1.0)
    total = np.zeros(rows)
    for place in range(sets):
        for row in range(rows):
            mass = commonalities[place, row] if commonalities[place, row] > 0 else 0.0
            commonalities[place, row] = mass
            total[row] += mass
    for row in range(rows):
        # Dividing by 1 - K instead would lose every digit near total conflict.
        conflict[row] = 1 - total[row] * scale[row] if total[row] * scale[row] < 1 else 0.0
        total[row] = 1 / total[row] if total[row] > 0 else 0.0
    for row in range(rows):
        for place in range(sets):
            out[row, place] = commonalities[place, row] * total[row]


@optional_kernel
def fold(state: Array, masses: Array, targets: Array, out: Array) -> None:
    """out[targets[i, j]] += state[i] * masses[j]."""
    for i in range(len(state)):
        for j in range(len(masses)):
            target = u(targets[i, j])
            for row in range(state.shape[1]):
                out[target, row] += state[i, row] * masses[j, row]


@optional_kernel
def multiply_others(factors: Array, out: Array) -> None:
    """Multiply each source's line of `out`, (set, source, row), by all other sources' factors."""
    sets, sources, rows = factors.shape
    after = np.empty(rows)
    for place in range(sets):
        for source in range(1, sources):
            for row in range(rows):
                out[place, source, row] = (
                    out[place, u(source - 1), row] * factors[place, u(source - 1), row]
                )
        for row in range(rows):
            after[row] = 1.0
        for source in range(sources - 1, -1, -1):
            for row in range(rows):
                out[place, u(source), row] *= after[row]
                after[row] *= factors[place, u(source), row]
