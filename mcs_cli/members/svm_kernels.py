"""A two-class SVM's dual, by SMO with the second-order choice of pairs (Fan, Chen and Lin 2005).

Each row has a coefficient between 0 and its bound, whose sign is that of its class. Each step
raises one row's coefficient and lowers another's by as much, so that their sum stays 0.
"""

import math
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_lean_kernel, fast_pasted, fast_step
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

TOLERANCE = 1e-3  # libsvm's: the dual is solved when no pair's scores differ by more
LEAST_CURVATURE = 1e-6  # two equal points have none, and would take an infinite step
FAR = 1e15  # a barrier, which takes a row's score out of the running
CACHE_FLOATS = 64_000_000
BURST_OPERATIONS = 200_000_000  # in one call of the kernel, which does not hear Ctrl-C
NONE = -1  # in place of a row or a slot


class DualProblem(NamedTuple):
    """The state of the solver. Its float32 arrays are padded to whole lanes."""

    points: Array  # float32 (input, row)
    diagonal: Array  # float32: each row's kernel with itself
    scores: Array  # float32: the dual's slope along each row's coefficient
    rise_barriers: Array  # float32: 0 if the coefficient can rise, and else -FAR
    fall_barriers: Array  # float32: 0 if it can fall, and else FAR
    row_numbers: Array  # float32: 0, 1, 2, ...
    bounds: Array
    coefficients: Array
    gamma: float  # of the Gaussian kernel, or 0 for the linear one


class KernelCache(NamedTuple):
    """Lines of the kernel matrix. A new line takes the slot that was filled longest ago."""

    lines: Array  # float32 (slot, row), flat
    slot_of_row: Array
    row_of_slot: Array
    latest_slot: Array  # one number


def solve(points: Array, bounds: Array, gamma: float) -> tuple[Array, float]:
    """Each row's coefficient, from 0 to its signed bound, and the bias. Gamma 0 is linear."""
    rows, width = points.shape
    problem = _start(points, bounds, gamma)
    padded = len(problem.scores)
    slots = max(2, min(rows, CACHE_FLOATS // padded))
    cache = KernelCache(
        lines=np.empty(slots * padded, np.float32),
        slot_of_row=np.full(rows, NONE),
        row_of_slot=np.full(slots, NONE),
        latest_slot=np.array([NONE]),
    )
    scratch = np.empty(WIDTH, np.float32)

    most_steps = max(100 * rows, 1_000_000)  # a guard, in case rounding makes it go in circles
    operations_per_step = padded * (width + 8)
    burst = BURST_OPERATIONS // operations_per_step + 1
    for _ in range(most_steps // burst + 1):
        is_solved = _improve(problem, cache, scratch, burst)
        if is_solved:
            break
    return problem.coefficients, _bias(problem)


def _start(points: Array, bounds: Array, gamma: float) -> DualProblem:
    """The problem with all coefficients at 0. The rows that pad it can move neither way."""
    rows, width = points.shape
    padded = math.ceil(rows / WIDTH) * WIDTH
    lines = aligned_zeros((5 + width) * padded).reshape(-1, padded)  # one block is aligned for all
    diagonal, scores, rise_barriers, fall_barriers, row_numbers = lines[:5]
    inputs = lines[5:]
    inputs[:, :rows] = points.T
    diagonal[:rows] = 1 if gamma else np.einsum("ij,ij->i", points, points)
    scores[:rows] = np.sign(bounds)
    rise_barriers[scores <= 0] = -FAR
    fall_barriers[scores >= 0] = FAR
    row_numbers[:] = np.arange(padded)
    return DualProblem(
        points=inputs,
        diagonal=diagonal,
        scores=scores,
        rise_barriers=rise_barriers,
        fall_barriers=fall_barriers,
        row_numbers=row_numbers,
        bounds=bounds,
        coefficients=np.zeros(rows),
        gamma=gamma,
    )


def _bias(problem: DualProblem) -> float:
    """The mean score of the rows on the margin, or else the middle of what the others allow."""
    on_margin = (problem.rise_barriers == 0) & (problem.fall_barriers == 0)
    if on_margin.any():
        return float(problem.scores[on_margin].mean())
    lower_limit = (problem.scores + problem.rise_barriers).max()
    upper_limit = (problem.scores + problem.fall_barriers).min()
    return float((lower_limit + upper_limit) / 2)


@fast_lean_kernel
def _improve(problem: DualProblem, cache: KernelCache, scratch: Array, steps: int) -> bool:
    """Take up to so many steps, and return whether the dual is solved."""
    for _ in range(steps):
        rising = _row_to_raise(problem, scratch)
        if problem.rise_barriers[rising] < 0:  # no row can rise
            return True
        rising_line = _kernel_line(problem.points, problem.gamma, cache, rising, NONE)
        falling = _row_to_lower(problem, rising, cache.lines, rising_line, scratch)
        if falling == NONE:
            return True
        falling_line = _kernel_line(problem.points, problem.gamma, cache, falling, rising)

        move = _move_pair(problem, rising, falling, cache.lines[rising_line + falling])
        for k in range(0, len(problem.scores), WIDTH):
            change = load(cache.lines, rising_line + k) - load(cache.lines, falling_line + k)
            store(problem.scores, k, load(problem.scores, k) - move * change)
    return False


@fast_pasted
def _row_to_raise(problem: DualProblem, scratch: Array) -> int:
    """The row with the highest score among those whose coefficient can rise."""
    best = fill(-FAR)
    best_rows = fill(0.0)
    for k in range(0, len(problem.scores), WIDTH):
        score = load(problem.scores, k) + load(problem.rise_barriers, k)
        # In the lanes where this row is the best so far, its number replaces the one before.
        best_rows += at_least(score, best) * (load(problem.row_numbers, k) - best_rows)
        best = larger(best, score)
    return _pick_by_largest(best, best_rows, scratch)


@fast_pasted
def _row_to_lower(
    problem: DualProblem, rising: int, lines: Array, rising_line: int, scratch: Array
) -> int:
    """The partner with which `rising` gains the most, or NONE if all are within the tolerance."""
    top_score = problem.scores[rising]
    best = fill(0.0)
    best_rows = fill(0.0)
    widest_gap = fill(0.0)
    for k in range(0, len(problem.scores), WIDTH):
        gap = larger(top_score - load(problem.scores, k) - load(problem.fall_barriers, k), 0.0)
        diagonals = problem.diagonal[rising] + load(problem.diagonal, k)
        curvature = diagonals - 2 * load(lines, rising_line + k)
        gain = gap * gap / larger(curvature, LEAST_CURVATURE)
        best_rows += at_least(gain, best) * (load(problem.row_numbers, k) - best_rows)
        best = larger(best, gain)
        widest_gap = larger(widest_gap, gap)
    whole_tolerances = _pick_by_largest(widest_gap, widest_gap * (1 / TOLERANCE), scratch)
    if whole_tolerances == 0:
        return NONE
    return _pick_by_largest(best, best_rows, scratch)


@fast_inlined
def _pick_by_largest(keys: Lanes, numbers: Lanes, scratch: Array) -> int:
    """The whole part of the number in the lane whose key is the largest."""
    store(scratch, 0, keys)
    best_lane = 0
    for lane in range(WIDTH):
        if scratch[lane] > scratch[best_lane]:
            best_lane = lane
    store(scratch, 0, numbers)
    return int(scratch[best_lane])


@fast_pasted
def _move_pair(problem: DualProblem, rising: int, falling: int, similarity: float) -> float:
    """Move two coefficients by Newton's step or up to a bound, and return how far.

    `similarity` is the kernel between the two rows.
    """
    curvature = problem.diagonal[rising] + problem.diagonal[falling] - 2 * similarity
    ceiling = problem.bounds[rising] if problem.bounds[rising] > 0 else 0.0
    floor = problem.bounds[falling] if problem.bounds[falling] < 0 else 0.0
    room_to_rise = ceiling - problem.coefficients[rising]
    room_to_fall = problem.coefficients[falling] - floor
    gap = problem.scores[rising] - problem.scores[falling]
    move = gap / (curvature if curvature > LEAST_CURVATURE else LEAST_CURVATURE)
    if room_to_rise < move:
        move = room_to_rise
    if room_to_fall < move:
        move = room_to_fall

    problem.coefficients[rising] += move
    problem.coefficients[falling] -= move
    problem.fall_barriers[rising] = 0
    problem.rise_barriers[falling] = 0
    problem.rise_barriers[rising] = -FAR if move == room_to_rise else 0
    problem.fall_barriers[falling] = FAR if move == room_to_fall else 0
    return move


@fast_step
def _kernel_line(points: Array, gamma: float, cache: KernelCache, row: int, kept_row: int) -> int:
    """Where a row's kernel with all rows starts in the cache. The line of `kept_row` stays."""
    padded = points.shape[1]
    if cache.slot_of_row[row] != NONE:
        return cache.slot_of_row[row] * padded

    slots = len(cache.row_of_slot)
    slot = (cache.latest_slot[0] + 1) % slots
    if kept_row != NONE and cache.row_of_slot[slot] == kept_row:
        slot = (slot + 1) % slots
    if cache.row_of_slot[slot] != NONE:
        cache.slot_of_row[cache.row_of_slot[slot]] = NONE
    cache.latest_slot[0] = slot
    cache.row_of_slot[slot] = row
    cache.slot_of_row[row] = slot

    for k in range(0, padded, WIDTH):
        sums = fill(0.0)  # of squared differences, or for the linear kernel of products
        for input_start in range(0, points.size, padded):
            others = load(points, input_start + k)
            point = load_one(points, input_start + row)
            if gamma:
                sums += (others - point) * (others - point)
            else:
                sums += others * point
        if gamma:
            sums = exp(sums * -gamma)
        store(cache.lines, slot * padded + k, sums)
    return slot * padded
