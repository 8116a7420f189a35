"""Kernels for a net with one tanh layer (or none) and softmax outputs.

Rows are packed in blocks: (block, input, BLOCK rows), with a last input of ones for the bias.
A block goes forward and back while it is in the cache. Targets are packed alike and scaled by
their row's weight, so the rows that pad the last block weigh nothing.

A line is one input's or unit's values for a block's rows. It fills four registers of lanes, which
are written out as a, b, c and d, or with the digits 0 to 3, so that they stay in registers.

The weights are (hidden, inputs + 1) followed by (outputs, hidden + 1), flat.
"""

from typing import NamedTuple

from numpy import uint64 as unsigned  # an unsigned index needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_lean_kernel
from mcs_cli.core.lane_math import exp, log, tanh
from mcs_cli.core.lanes import (
    WIDTH,
    Lanes,
    add_neighbours,
    at_least,
    fill,
    lane_sum,
    larger,
    load,
    load_one,
    store,
)
from mcs_cli.members.net_kernels.dirichlet_loss import dirichlet_loss

BLOCK = 4 * WIDTH


class NetShape(NamedTuple):
    """The sizes of a net's layers, without the biases."""

    inputs: int
    hidden: int  # 0 if there is no hidden layer
    outputs: int


class NetLoss(NamedTuple):
    """What a net's loss depends on, apart from its weights."""

    shape: NetShape
    inputs: Array  # packed
    targets: Array  # packed
    decay: Array  # for each weight


class BlockSpace(NamedTuple):
    """Working memory for passing one block through a net."""

    hidden: Array  # a line for each hidden unit, and a last one of ones for the bias
    outputs: Array  # a line for each output: its logit, which the loss replaces by its error
    hidden_errors: Array  # a line for each hidden unit
    gradient_sums: Array  # WIDTH partial sums for each weight; all 0 between passes


class WeightLayout(NamedTuple):
    """Where a layer's weights are: from input i to unit j at start + j * by_unit + i * by_input."""

    start: int
    by_unit: int
    by_input: int


@fast_lean_kernel
def pack(values: Array, packed: Array, depth: int) -> None:
    """Lay (row, column) values out in blocks of `depth` columns; any extra column is ones."""
    rows, columns = values.shape
    for start in range(0, rows, BLOCK):
        count = rows - start if rows - start < BLOCK else BLOCK
        for column in range(depth):
            line = start * depth + column * BLOCK
            for row in range(count):
                value = values[unsigned(start + row), column] if column < columns else 1
                packed[unsigned(line + row)] = value


@fast_lean_kernel
def probabilities(
    weights: Array, inputs: Array, shape: NetShape, hidden: Array, logits: Array, supports: Array
) -> None:
    """Write the net's softmax outputs for packed inputs into `supports` (row, output)."""
    rows, outputs = supports.shape
    for start in range(0, rows, BLOCK):
        _forward(weights, 0, inputs, start // BLOCK, shape, hidden, logits)
        for lane in range(0, BLOCK, WIDTH):
            top = _top_logits(logits, lane, outputs)
            for i in range(lane, outputs * BLOCK, BLOCK):
                store(logits, i, exp(load(logits, i) - top))
        count = rows - start if rows - start < BLOCK else BLOCK
        for row in range(count):
            row_sum = 0.0
            for k in range(outputs):
                row_sum += logits[k * BLOCK + row]
            for k in range(outputs):
                supports[start + row, k] = logits[k * BLOCK + row] / row_sum


@fast_lean_kernel
def add_correct_weight(
    population: Array, loss: NetLoss, hidden: Array, logits: Array, correct: Array
) -> None:
    """For each line of weights in `population`, add up the weight of the rows that it gets right.

    Outputs that tie for the top share the row, or else a net of zeros would always be right.
    """
    shape, inputs, targets, _ = loss
    block_size = shape.outputs * BLOCK
    for block in range(len(targets) // block_size):
        for net in range(len(population)):
            _forward(population, net * population.shape[1], inputs, block, shape, hidden, logits)
            block_correct = fill(0.0)
            for lane in range(0, BLOCK, WIDTH):
                top = _top_logits(logits, lane, shape.outputs)
                hits = fill(0.0)
                winners = fill(0.0)
                for i in range(lane, block_size, BLOCK):
                    wins = at_least(load(logits, i), top)
                    hits += wins * load(targets, block * block_size + i)
                    winners += wins
                block_correct += hits / winners
            correct[net] += lane_sum(block_correct)


@fast_lean_kernel
def loss_and_gradient(
    weights: Array, gradient: Array, loss: NetLoss, kl_share: float | None, space: BlockSpace
) -> float:
    """Return Σ row's loss + ½ Σ decay * weight², and write its gradient into `gradient`.

    A row's loss is the cross-entropy, or `dirichlet_loss` if there is a `kl_share`. numba drops a
    branch on whether an argument is None, so a net compiles only the loss that it uses.
    """
    shape, inputs, targets, decay = loss
    hidden, outputs, hidden_errors, sums = space
    fan_in = shape.inputs + 1
    output_weights = shape.hidden * fan_in  # where they start
    rows_loss = 0.0
    for block in range(len(targets) // (shape.outputs * BLOCK)):
        block_start = block * fan_in * BLOCK
        _forward(weights, 0, inputs, block, shape, hidden, outputs)
        if kl_share is None:
            rows_loss += _cross_entropy(outputs, targets, block, shape.outputs)
        else:
            rows_loss += dirichlet_loss(outputs, targets, block, shape.outputs, BLOCK, kl_share)
        if shape.hidden == 0:
            _add_gradient(sums, 0, outputs, shape.outputs, inputs, block_start, fan_in)
            continue
        _add_gradient(sums, output_weights, outputs, shape.outputs, hidden, 0, shape.hidden + 1)

        # The errors go back through the output layer's weights, and then through tanh's slope.
        transposed = WeightLayout(output_weights, 1, shape.hidden + 1)
        _layer(hidden_errors, shape.hidden, outputs, 0, shape.outputs, weights, transposed, False)
        for i in range(0, shape.hidden * BLOCK, WIDTH):
            unit = load(hidden, i)
            store(hidden_errors, i, load(hidden_errors, i) * (1 - unit * unit))
        _add_gradient(sums, 0, hidden_errors, shape.hidden, inputs, block_start, fan_in)

    penalty = fill(0.0)
    for i in range(0, len(weights), WIDTH):
        # Each round of adding neighbours halves a weight's lanes, until it has just one.
        totals = add_neighbours(_take_four_sums(sums, i), _take_four_sums(sums, i + 4))
        if WIDTH == 16:
            upper = add_neighbours(_take_four_sums(sums, i + 8), _take_four_sums(sums, i + 12))
            totals = add_neighbours(totals, upper)
        penalty_slope = load(decay, i) * load(weights, i)
        store(gradient, i, totals + penalty_slope)
        penalty += penalty_slope * load(weights, i)
    return rows_loss + 0.5 * lane_sum(penalty)


@fast_inlined
def _forward(
    weights: Array, start: int, inputs: Array, block: int, shape: NetShape, hidden: Array,
    logits: Array,
) -> None:  # fmt: skip
    """Pass one block through the net whose weights begin at `start`."""
    fan_in = shape.inputs + 1
    block_start = block * fan_in * BLOCK
    first_layer = WeightLayout(start, fan_in, 1)
    if shape.hidden == 0:
        _layer(logits, shape.outputs, inputs, block_start, fan_in, weights, first_layer, False)
        return
    _layer(hidden, shape.hidden, inputs, block_start, fan_in, weights, first_layer, True)
    second_layer = WeightLayout(start + shape.hidden * fan_in, shape.hidden + 1, 1)
    _layer(logits, shape.outputs, hidden, 0, shape.hidden + 1, weights, second_layer, False)


@fast_inlined
def _layer(
    results: Array, units: int, inputs: Array, inputs_start: int, fan_in: int, weights: Array,
    layout: WeightLayout, apply_tanh: bool,
) -> None:  # fmt: skip
    """Set line j of `results` to Σ weight[j, i] * line i of `inputs`, or to its tanh.

    Two units, a and b, are worked out at a time, which halves the loads.
    """
    start, by_unit, by_input = layout
    for unit_a in range(0, units, 2):
        unit_b = unit_a + 1 if unit_a + 1 < units else unit_a  # an odd one out is done twice
        a0 = a1 = a2 = a3 = fill(0.0)
        b0 = b1 = b2 = b3 = fill(0.0)
        for i in range(fan_in):
            x0, x1, x2, x3 = _load_line(inputs, inputs_start + i * BLOCK)
            weight_a = load_one(weights, start + unit_a * by_unit + i * by_input)
            weight_b = load_one(weights, start + unit_b * by_unit + i * by_input)
            a0 += weight_a * x0
            a1 += weight_a * x1
            a2 += weight_a * x2
            a3 += weight_a * x3
            b0 += weight_b * x0
            b1 += weight_b * x1
            b2 += weight_b * x2
            b3 += weight_b * x3
        if apply_tanh:
            _store_line(results, unit_a * BLOCK, tanh(a0), tanh(a1), tanh(a2), tanh(a3))
            _store_line(results, unit_b * BLOCK, tanh(b0), tanh(b1), tanh(b2), tanh(b3))
        else:
            _store_line(results, unit_a * BLOCK, a0, a1, a2, a3)
            _store_line(results, unit_b * BLOCK, b0, b1, b2, b3)


@fast_inlined
def _add_gradient(
    sums: Array, first_weight: int, errors: Array, units: int, inputs: Array, inputs_start: int,
    fan_in: int,
) -> None:  # fmt: skip
    """Add line j of `errors` times line i of `inputs` to the sums of a layer's weight[j, i].

    Units go two at a time, as in `_layer`. Lanes are added together once, after all blocks.
    """
    for unit_a in range(0, units, 2):
        unit_b = unit_a + 1 if unit_a + 1 < units else unit_a
        a0, a1, a2, a3 = _load_line(errors, unit_a * BLOCK)
        b0, b1, b2, b3 = _load_line(errors, unit_b * BLOCK)
        for i in range(fan_in):
            x0, x1, x2, x3 = _load_line(inputs, inputs_start + i * BLOCK)
            place_a = (first_weight + unit_a * fan_in + i) * WIDTH
            place_b = (first_weight + unit_b * fan_in + i) * WIDTH
            # Both are read before either is written, since the two units may be the same.
            sum_a = load(sums, place_a) + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3
            sum_b = load(sums, place_b) + b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3
            store(sums, place_a, sum_a)
            store(sums, place_b, sum_b)


@fast_inlined
def _cross_entropy(logits: Array, targets: Array, block: int, outputs: int) -> float:
    """A block's loss. Each logit is replaced by its error, the loss's derivative by it."""
    targets_start = block * outputs * BLOCK
    loss = fill(0.0)
    for lane in range(0, BLOCK, WIDTH):
        top = _top_logits(logits, lane, outputs)
        power_sum = row_weight = fill(0.0)
        for i in range(lane, outputs * BLOCK, BLOCK):
            shifted = load(logits, i) - top  # so that exp cannot overflow
            target = load(targets, targets_start + i)
            power = exp(shifted)
            store(logits, i, power)
            power_sum += power
            row_weight += target
            loss -= target * shifted
        loss += row_weight * log(power_sum)
        scale = row_weight / power_sum
        for i in range(lane, outputs * BLOCK, BLOCK):
            store(logits, i, load(logits, i) * scale - load(targets, targets_start + i))
    return lane_sum(loss)


@fast_inlined
def _top_logits(logits: Array, lane: int, outputs: int) -> Lanes:
    """The largest logit of each of the WIDTH rows from `lane` on."""
    top = load(logits, lane)
    for k in range(1, outputs):
        top = larger(top, load(logits, k * BLOCK + lane))
    return top


@fast_inlined
def _take_four_sums(sums: Array, first_weight: int) -> Lanes:
    """Four weights' sums, reduced to a quarter of the lanes each and cleared for the next pass."""
    a, b, c, d = _load_line(sums, first_weight * WIDTH)
    zeros = fill(0.0)
    _store_line(sums, first_weight * WIDTH, zeros, zeros, zeros, zeros)
    return add_neighbours(add_neighbours(a, b), add_neighbours(c, d))


@fast_inlined
def _load_line(array: Array, start: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a = load(array, start)
    b = load(array, start + WIDTH)
    c = load(array, start + 2 * WIDTH)
    d = load(array, start + 3 * WIDTH)
    return a, b, c, d


@fast_inlined
def _store_line(array: Array, start: int, a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> None:
    store(array, start, a)
    store(array, start + WIDTH, b)
    store(array, start + 2 * WIDTH, c)
    store(array, start + 3 * WIDTH, d)
