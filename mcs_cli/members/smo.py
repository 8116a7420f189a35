"""A two-class SVM's dual, by SMO with the second-order choice of pairs (Fan, Chen and Lin 2005)."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel, inlined
from mcs_cli.core.lane_math import exp
from mcs_cli.core.lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    at_least,
    fill,
    larger,
    load,
    load_one,
    store,
)

TOLERANCE = 1e-3  # libsvm's
CACHE_FLOATS = 64_000_000
FAR = 1e15  # added to the score of a row that cannot move that way
Cache = tuple[Array, Array, Array]  # kernel rows, each point's slot, each slot's point


def solve(points: Array, bounds: Array, gamma: float) -> tuple[Array, float]:
    """Each row's coefficient, from 0 to its signed bound, and the bias. Gamma 0 is linear."""
    rows, width = points.shape
    size = -(-rows // WIDTH) * WIDTH
    space = aligned_zeros((width + 5) * size)
    lines = space.reshape(-1, size)
    score, rise, fall, diagonal, place = lines[:5]
    lines[5:, :rows], score[:rows], place[:] = points.T, np.sign(bounds), np.arange(size)
    rise[:], fall[:] = np.where(score > 0, 0, -FAR), np.where(score < 0, 0, FAR)
    diagonal[:rows] = 1 if gamma else np.einsum("ij,ij->i", points, points)
    slots = max(2, min(rows, CACHE_FLOATS // size))
    cache = (np.empty(slots * size + WIDTH, np.float32), np.full(rows, -1), np.full(slots + 1, -1))
    duals, burst = np.zeros(rows), 200_000_000 // (size * (width + 8)) + 1
    for _ in range(max(100 * rows, 1_000_000) // burst + 1):  # between bursts, Ctrl-C is heard
        if _improve(space, size, bounds, duals, cache, gamma, burst):
            break
    free = (rise == 0) & (fall == 0)
    bias = score[free].mean() if free.any() else ((score + rise).max() + (score + fall).min()) / 2
    return duals, float(bias)


@inlined
def _row(space: Array, size: int, cache: Cache, gamma: float, point: int, keep: int) -> int:
    """Where a point's kernel row starts in the cache. The row of `keep` stays there."""
    kernel, slot_of, owner = cache
    if slot_of[point] < 0:
        slots = len(owner) - 1
        slot = (owner[slots] + 1) % slots
        slot = (slot + 1) % slots if owner[slot] == keep and keep >= 0 else slot
        if owner[slot] >= 0:
            slot_of[owner[slot]] = -1
        owner[slots], owner[slot], slot_of[point] = slot, point, slot
        for k in range(0, size, WIDTH):
            sums = fill(0.0)
            for line in range(5 * size, len(space), size):
                others, own = load(space, line + k), load_one(space, line + point)
                sums += (others - own) * (others - own) if gamma else others * own
            store(kernel, slot * size + k, exp(sums * -gamma) if gamma else sums)
    return slot_of[point] * size


@inlined
def _winner(best: Lanes, places: Lanes, scratch: Array, at: int) -> int:
    store(scratch, at, best)
    lane = 0
    for other in range(WIDTH):
        lane = other if scratch[at + other] > scratch[at + lane] else lane
    store(scratch, at, places)
    return int(scratch[at + lane])


@fast_kernel
def _improve(
    space: Array, size: int, bounds: Array, duals: Array, cache: Cache, gamma: float, steps: int
) -> bool:
    """Lines of `space`: scores, two barriers, the kernel's diagonal, places and the points."""
    kernel = cache[0]
    rise, fall, diagonal, place, spare = size, 2 * size, 3 * size, 4 * size, len(kernel) - WIDTH
    for _ in range(steps):
        best, places = fill(-FAR), fill(0.0)
        for k in range(0, size, WIDTH):
            value = load(space, k) + load(space, rise + k)
            places += at_least(value, best) * (load(space, place + k) - places)
            best = larger(best, value)
        i = _winner(best, places, kernel, spare)
        if space[rise + i] < 0:
            return True
        first, top = _row(space, size, cache, gamma, i, np.int64(-1)), space[i]
        best, places, widest = fill(0.0), fill(0.0), fill(0.0)
        for k in range(0, size, WIDTH):
            gap = larger(top - load(space, k) - load(space, fall + k), 0.0)
            bend = space[diagonal + i] + load(space, diagonal + k) - 2 * load(kernel, first + k)
            value = gap * gap / larger(bend, 1e-6)
            places += at_least(value, best) * (load(space, place + k) - places)
            best, widest = larger(best, value), larger(widest, gap)
        j = _winner(best, places, kernel, spare)
        if _winner(widest, widest * (1 / TOLERANCE), kernel, spare) == 0:
            return True
        second = _row(space, size, cache, gamma, j, i)
        curve = space[diagonal + i] + space[diagonal + j] - 2 * kernel[first + j]
        room_i = (bounds[i] if bounds[i] > 0 else 0.0) - duals[i]
        room_j = duals[j] - (bounds[j] if bounds[j] < 0 else 0.0)
        move = (top - space[j]) / (curve if curve > 1e-6 else 1e-6)
        move = room_i if room_i < move else move
        move = room_j if room_j < move else move
        duals[i], duals[j] = duals[i] + move, duals[j] - move
        space[fall + i] = space[rise + j] = 0
        space[rise + i] = -FAR if move == room_i else 0
        space[fall + j] = FAR if move == room_j else 0
        for k in range(0, size, WIDTH):
            change = load(kernel, first + k) - load(kernel, second + k)
            store(space, k, load(space, k) - move * change)
    return False
