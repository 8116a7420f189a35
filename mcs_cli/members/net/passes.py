"""Kernels for a net with one tanh layer (or none) and softmax outputs.

Rows are packed in blocks: (block, input, BLOCK rows), with a last input of ones for the bias.
A block goes forward and back while it is in the cache. Targets are packed alike and scaled by
their row's weight, so the rows that pad the last block weigh nothing.

The weights are (hidden, inputs + 1) followed by (outputs, hidden + 1), flat.
"""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_kernel, inlined
from mcs_cli.core.lane_math import exp, log, tanh
from mcs_cli.core.lanes import (
    WIDTH,
    Lanes,
    add_neighbours,
    at_least,
    fill,
    larger,
    load,
    load_one,
    store,
    total,
)

BLOCK = 4 * WIDTH

Shape = tuple[int, int, int]  # inputs, hidden units, outputs


@inlined
def _load_row(array: Array, at: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a, b = load(array, at), load(array, at + WIDTH)
    return a, b, load(array, at + 2 * WIDTH), load(array, at + 3 * WIDTH)


@inlined
def _store_row(array: Array, at: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> None:
    store(array, at, a)
    store(array, at + WIDTH, b)
    store(array, at + 2 * WIDTH, c)
    store(array, at + 3 * WIDTH, d)


@inlined
def _multiply(
    out: Array, units: int, source: Array, at: int, inputs: int,
    weights: Array, first: int, unit_step: int, input_step: int, squash: bool,
) -> None:  # fmt: skip
    """out[j] = Σ weight[j, i] * source[i], or its tanh; two units at a time halve the loads."""
    for j in range(0, units, 2):
        k = j + (j + 1 < units)
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = fill(0.0)
        for i in range(inputs):
            x0, x1, x2, x3 = _load_row(source, at + i * BLOCK)
            u = load_one(weights, first + j * unit_step + i * input_step)
            v = load_one(weights, first + k * unit_step + i * input_step)
            a0, a1, a2, a3 = a0 + u * x0, a1 + u * x1, a2 + u * x2, a3 + u * x3
            b0, b1, b2, b3 = b0 + v * x0, b1 + v * x1, b2 + v * x2, b3 + v * x3
        if squash:
            a0, a1, a2, a3 = tanh(a0), tanh(a1), tanh(a2), tanh(a3)
            b0, b1, b2, b3 = tanh(b0), tanh(b1), tanh(b2), tanh(b3)
        _store_row(out, j * BLOCK, a0, a1, a2, a3)
        _store_row(out, k * BLOCK, b0, b1, b2, b3)


@inlined
def _accumulate(
    sums: Array, first: int, errors: Array, units: int, source: Array, at: int, inputs: int
) -> None:
    """sums[j, i] += errors[j] * source[i]. Lanes are added together once, after all blocks."""
    for j in range(0, units, 2):
        k = j + (j + 1 < units)
        a0, a1, a2, a3 = _load_row(errors, j * BLOCK)
        b0, b1, b2, b3 = _load_row(errors, k * BLOCK)
        for i in range(inputs):
            x0, x1, x2, x3 = _load_row(source, at + i * BLOCK)
            p, q = (first + j * inputs + i) * WIDTH, (first + k * inputs + i) * WIDTH
            u = load(sums, p) + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
            v = load(sums, q) + b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3
            store(sums, p, u)
            store(sums, q, v)


@inlined
def _forward(
    weights: Array, first: int, x: Array, block: int, shape: Shape, units: Array, logits: Array
) -> None:
    inputs, hidden, outputs = shape
    at = block * (inputs + 1) * BLOCK
    if hidden == 0:
        _multiply(logits, outputs, x, at, inputs + 1, weights, first, inputs + 1, 1, False)
        return
    _multiply(units, hidden, x, at, inputs + 1, weights, first, inputs + 1, 1, True)
    second = first + hidden * (inputs + 1)
    _multiply(logits, outputs, units, 0, hidden + 1, weights, second, hidden + 1, 1, False)


@inlined
def _top(logits: Array, lane: int, outputs: int) -> Lanes:
    top = load(logits, lane)
    for k in range(1, outputs):
        top = larger(top, load(logits, k * BLOCK + lane))
    return top


@inlined
def _cross_entropy(logits: Array, targets: Array, at: int, outputs: int) -> float:
    """A block's loss. The logits are replaced by its derivatives."""
    loss = fill(0.0)
    for lane in range(0, BLOCK, WIDTH):
        top = _top(logits, lane, outputs)
        norm = weight = fill(0.0)
        for i in range(lane, outputs * BLOCK, BLOCK):
            shifted, target = load(logits, i) - top, load(targets, at + i)
            power = exp(shifted)
            store(logits, i, power)
            norm, weight, loss = norm + power, weight + target, loss - target * shifted
        loss += weight * log(norm)
        scale = weight / norm
        for i in range(lane, outputs * BLOCK, BLOCK):
            store(logits, i, load(logits, i) * scale - load(targets, at + i))
    return total(loss)


@inlined
def _take_four(sums: Array, weight: int) -> Lanes:
    """Four weights' sums, reduced to a quarter of the lanes each and cleared for the next pass."""
    a, b, c, d = _load_row(sums, weight * WIDTH)
    _store_row(sums, weight * WIDTH, fill(0.0), fill(0.0), fill(0.0), fill(0.0))
    return add_neighbours(add_neighbours(a, b), add_neighbours(c, d))


@fast_kernel
def loss_and_gradient(
    weights: Array, gradient: Array, decay: Array, x: Array, targets: Array, shape: Shape,
    scratch: tuple[Array, Array, Array, Array],
) -> float:  # fmt: skip
    """Σ cross-entropy + ½ Σ decay * weight²."""
    inputs, hidden, outputs = shape
    units, logits, errors, sums = scratch
    second = hidden * (inputs + 1)
    loss = 0.0
    for block in range(len(targets) // (outputs * BLOCK)):
        at = block * (inputs + 1) * BLOCK
        _forward(weights, 0, x, block, shape, units, logits)
        loss += _cross_entropy(logits, targets, block * outputs * BLOCK, outputs)
        if hidden == 0:
            _accumulate(sums, 0, logits, outputs, x, at, inputs + 1)
            continue
        _accumulate(sums, second, logits, outputs, units, 0, hidden + 1)
        _multiply(errors, hidden, logits, 0, outputs, weights, second, 1, hidden + 1, False)
        for i in range(0, hidden * BLOCK, WIDTH):
            unit = load(units, i)
            store(errors, i, load(errors, i) * (1 - unit * unit))
        _accumulate(sums, 0, errors, hidden, x, at, inputs + 1)
    penalty = fill(0.0)
    for i in range(0, len(weights), WIDTH):  # the totals of several weights' sums, side by side
        totals = add_neighbours(_take_four(sums, i), _take_four(sums, i + 4))
        if WIDTH == 16:
            high = add_neighbours(_take_four(sums, i + 8), _take_four(sums, i + 12))
            totals = add_neighbours(totals, high)
        pull = load(decay, i) * load(weights, i)
        store(gradient, i, totals + pull)
        penalty += pull * load(weights, i)
    return loss + 0.5 * total(penalty)


@fast_kernel
def pack(values: Array, packed: Array, depth: int) -> None:
    """Lay (row, column) values out in blocks of `depth` columns; any extra column is ones."""
    rows, columns = values.shape
    for start in range(0, rows, BLOCK):
        count = rows - start if rows - start < BLOCK else BLOCK
        for i in range(depth):
            at = start * depth + i * BLOCK
            for r in range(count):
                packed[np.uint64(at + r)] = values[np.uint64(start + r), i] if i < columns else 1


@fast_kernel
def probabilities(
    weights: Array, x: Array, shape: Shape, units: Array, logits: Array, out: Array
) -> None:
    rows, outputs = out.shape
    for start in range(0, rows, BLOCK):
        _forward(weights, 0, x, start // BLOCK, shape, units, logits)
        for lane in range(0, BLOCK, WIDTH):
            top = _top(logits, lane, outputs)
            for i in range(lane, outputs * BLOCK, BLOCK):
                store(logits, i, exp(load(logits, i) - top))
        for r in range(rows - start if rows - start < BLOCK else BLOCK):
            norm = 0.0
            for k in range(outputs):
                norm += logits[k * BLOCK + r]
            for k in range(outputs):
                out[start + r, k] = logits[k * BLOCK + r] / norm


@fast_kernel
def weight_right(
    population: Array, x: Array, targets: Array, shape: Shape, units: Array, logits: Array,
    out: Array,
) -> None:  # fmt: skip
    """For each weight vector, add up the weight of the rows that it classifies rightly."""
    outputs = shape[2]
    for block in range(len(targets) // (outputs * BLOCK)):
        for member in range(len(population)):
            _forward(population, member * population.shape[1], x, block, shape, units, logits)
            right = fill(0.0)
            for lane in range(0, BLOCK, WIDTH):
                top = _top(logits, lane, outputs)
                hits = winners = fill(0.0)
                for i in range(lane, outputs * BLOCK, BLOCK):
                    wins = at_least(load(logits, i), top)
                    hits += wins * load(targets, block * outputs * BLOCK + i)
                    winners += wins
                right += hits / winners  # or a net of zeros would be right everywhere
            out[member] += total(right)
