"""Kernels for combining masses. Working arrays are (set, row), so that rows vectorise."""

import numpy as np

from mcs_cli.arrays import Array
from mcs_cli.compiled.jit import kernel

LIFT = 1e300
CHUNK = 64  # rows that go through a transform together


@kernel
def sweep(values: Array, steps: Array, sign: float) -> None:
    for step in range(len(steps)):
        target, source = np.uint64(steps[step, 0]), np.uint64(steps[step, 1])
        for row in range(values.shape[1]):
            values[target, row] += sign * values[source, row]


@kernel
def multiply_commonalities(
    product: Array, lifts: Array, masses: Array, places: Array, steps: Array, times: int,
    q: Array,
) -> None:  # fmt: skip
    """Multiply one source's commonalities into `product`, (chunk, set, CHUNK rows).

    An entry that falls below 1 is multiplied by LIFT, and `lifts` counts how often. So no class
    underflows to zero, however far it falls behind before later sources bring it back.
    """
    rows, width = masses.shape
    for chunk in range(len(product)):
        first = np.uint64(chunk * CHUNK)
        count = rows - chunk * CHUNK if rows - chunk * CHUNK < CHUNK else CHUNK
        for place in range(len(q)):
            for row in range(CHUNK):
                q[place, row] = 0
        for row in range(count):
            for column in range(width):
                q[np.uint64(places[column]), row] = masses[first + np.uint64(row), column]
        sweep(q, steps, 1.0)
        for _ in range(times):
            for place in range(len(q)):
                for row in range(CHUNK):
                    value = product[chunk, place, row] * q[place, row]
                    product[chunk, place, row] = value * LIFT if value < 1 else value
                    lifts[chunk, place, row] += value < 1


@kernel
def level(product: Array, lifts: Array, out: Array, scale: Array) -> None:
    """Write the products as (set, row), each row over its largest, which goes to `scale`."""
    for row in range(len(scale)):
        chunk, lane = row // CHUNK, row % CHUNK
        fewest, top = np.inf, 0.0
        for place in range(len(out)):
            value, count = product[chunk, place, lane], lifts[chunk, place, lane]
            if value > 0 and (count < fewest or (count == fewest and value > top)):
                fewest, top = count, value
        for place in range(len(out)):
            value, behind = product[chunk, place, lane], lifts[chunk, place, lane] - fewest
            out[place, row] = (
                value / top if behind == 0 else value / LIFT / top if behind == 1 else 0
            )
        scale[row] = top / LIFT if fewest == 0 else 0


@kernel
def fold(state: Array, masses: Array, targets: Array, out: Array) -> None:
    """out[targets[i, j]] += state[i] * masses[j]."""
    for i in range(len(state)):
        for j in range(len(masses)):
            target = np.uint64(targets[i, j])
            for row in range(state.shape[1]):
                out[target, row] += state[i, row] * masses[j, row]
