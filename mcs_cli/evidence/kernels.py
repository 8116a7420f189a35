"""Kernels for combining masses. Working arrays are (set, row), so that rows vectorise.

Indices are cast to `unsigned`, since numba then leaves out its check for a negative one.

A product of many commonalities would underflow. So it starts at LIFT, and is multiplied by LIFT
again whenever it falls below 1, while a second array, `lifts`, counts how often. No class becomes
zero, however far it falls behind before later sources bring it back. Both arrays are flat, and
laid out as (chunk, set, row in the chunk).
"""

import numpy as np
from numpy import uint64 as unsigned

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import optional_kernel, optional_pasted, optional_step

LIFT = 1e300
CHUNK = 72  # rows that go through a transform together; a power of two would clash in the cache
TILE = 8  # rows that are transposed together, so that memory is read nearly in order


@optional_step
def _sweep(values: Array, steps: Array, sign: float) -> None:
    """For each (target, source) in `steps`, add sign * values[source] to values[target]."""
    for step in range(len(steps)):
        target = unsigned(steps[step, 0])
        source = unsigned(steps[step, 1])
        for row in range(values.shape[1]):
            values[target, row] += sign * values[source, row]


sweep = optional_kernel(_sweep)


@optional_kernel
def multiply_commonalities(
    product: Array,
    lifts: Array,
    masses: Array,
    positions: Array,
    is_focal: Array,
    steps: Array,
    times: int,
    scratch: Array,
) -> None:
    """Multiply one source's commonalities into `product`, `times` times.

    `masses` is (row, focal set), and `positions` are those sets' positions in the lattice whose
    `steps` are given. `is_focal` is true at those positions. `scratch` is working space of
    (lattice set, CHUNK).
    """
    rows = len(masses)
    sets = len(scratch)
    flat_scratch = scratch.reshape(-1)
    cells = len(flat_scratch)
    for first_row in range(0, rows, CHUNK):
        count = min(CHUNK, rows - first_row)
        for position in range(sets):
            if count < CHUNK or not is_focal[position]:  # the masses will not overwrite it all
                for row in range(CHUNK):
                    scratch[position, row] = 0
        _transpose_chunk(masses, first_row, count, positions, scratch)
        _sweep(scratch, steps, 1.0)  # from masses to commonalities

        start = unsigned(first_row * sets)
        for _ in range(times):
            sunk = 0
            for i in range(cells):
                value = product[start + unsigned(i)] * flat_scratch[i]
                product[start + unsigned(i)] = value
                sunk += (value < 1) & (value > 0)  # without a branch, so that the loop vectorises
            if sunk:
                _lift(product, lifts, start, cells)


@optional_pasted
def _transpose_chunk(
    masses: Array, first_row: int, count: int, positions: Array, out: Array
) -> None:
    """Copy `count` rows of masses (row, focal set) into `out`, which is (lattice set, CHUNK)."""
    focal_sets = masses.shape[1]
    for tile in range(0, count - TILE + 1, TILE):
        for column in range(focal_sets):
            position = unsigned(positions[column])
            for offset in range(TILE):
                mass = masses[unsigned(first_row + tile + offset), column]
                out[position, unsigned(tile + offset)] = mass
    for row in range(count - count % TILE, count):  # the rows that fill no tile
        for column in range(focal_sets):
            out[unsigned(positions[column]), row] = masses[unsigned(first_row + row), column]


@optional_pasted
def _lift(product: Array, lifts: Array, start: unsigned, cells: int) -> None:
    """In the chunk of `product` that begins at `start`, lift every entry that is below 1."""
    for i in range(cells):
        cell = start + unsigned(i)
        is_low = product[cell] < 1
        lifts[cell] += is_low
        product[cell] *= LIFT if is_low else 1.0


@optional_kernel
def undo_lifts(product: Array, lifts: Array, out: Array, scale: Array) -> None:
    """Write the products to `out` (set, row), with all the sets of a row on one scale.

    The true commonalities are `out` times the row's `scale`, which is 0 if they are too small for
    a float.
    """
    sets, rows = out.shape
    fewest_lifts = np.empty(CHUNK)
    for first_row in range(0, rows, CHUNK):
        count = min(CHUNK, rows - first_row)
        _find_fewest_lifts(product, lifts, first_row * sets, sets, fewest_lifts)
        for position in range(sets):
            start = unsigned(first_row * sets + position * CHUNK)
            for row in range(count):
                cell = start + unsigned(row)
                extra_lifts = lifts[cell] - fewest_lifts[row]
                if extra_lifts == 0:
                    factor = 1.0
                elif extra_lifts == 1:
                    factor = 1 / LIFT
                else:
                    factor = 0.0
                out[position, unsigned(first_row + row)] = product[cell] * factor
        for row in range(count):
            scale[unsigned(first_row + row)] = 1 / LIFT if fewest_lifts[row] == 0 else 0.0


@optional_step
def _find_fewest_lifts(
    product: Array, lifts: Array, chunk_start: int, sets: int, out: Array
) -> None:
    """For each row of a chunk, write the fewest lifts of any set whose product is not zero."""
    for row in range(CHUNK):
        out[row] = np.inf
    for position in range(sets):
        start = unsigned(chunk_start + position * CHUNK)
        for row in range(CHUNK):
            cell = start + unsigned(row)
            is_fewer = (product[cell] > 0) & (lifts[cell] < out[row])
            out[row] = lifts[cell] if is_fewer else out[row]


@optional_kernel
def normalised_masses(
    values: Array, reversed_steps: Array, scale: Array, out: Array, conflict: Array
) -> None:
    """Write normalised masses to `out` (row, set), and each row's conflict to `conflict`.

    `values` (set, row) holds the commonalities divided by each row's `scale`. It is overwritten.
    """
    sets, rows = values.shape
    _sweep(values, reversed_steps, -1.0)  # from commonalities to masses

    totals = np.zeros(rows)
    for position in range(sets):
        for row in range(rows):
            mass = values[position, row]
            mass = mass if mass > 0 else 0.0  # rounding may leave one just below zero
            values[position, row] = mass
            totals[row] += mass

    reciprocals = np.empty(rows)
    for row in range(rows):
        agreement = totals[row] * scale[row]
        conflict[row] = 1 - agreement if agreement < 1 else 0.0
        # Dividing by 1 - conflict instead of the total would lose every digit near total conflict.
        reciprocals[row] = 1 / totals[row] if totals[row] > 0 else 0.0

    for row in range(rows):
        for position in range(sets):
            out[row, position] = values[position, row] * reciprocals[row]


@optional_kernel
def add_products(state: Array, masses: Array, targets: Array, out: Array) -> None:
    """Add state[i] * masses[j] to out[targets[i, j]], for all i and j. The last axes are rows."""
    for i in range(len(state)):
        for j in range(len(masses)):
            target = unsigned(targets[i, j])
            for row in range(state.shape[1]):
                out[target, row] += state[i, row] * masses[j, row]


@optional_kernel
def multiply_others(factors: Array, out: Array) -> None:
    """For each source, write the product of all the other sources' factors to `out`.

    Both arrays are (set, source, row), and `out` starts as ones. Dividing the product of all by the
    source's factor would fail where that is zero.
    """
    sets, sources, rows = factors.shape
    product_of_later = np.empty(rows)
    for position in range(sets):
        # Forwards: the product of the earlier sources.
        for source in range(1, sources):
            previous = unsigned(source - 1)
            for row in range(rows):
                factor = factors[position, previous, row]
                out[position, source, row] = out[position, previous, row] * factor

        # Backwards: times the product of the later ones.
        for row in range(rows):
            product_of_later[row] = 1.0
        for source in range(sources - 1, -1, -1):
            for row in range(rows):
                out[position, unsigned(source), row] *= product_of_later[row]
                product_of_later[row] *= factors[position, unsigned(source), row]
