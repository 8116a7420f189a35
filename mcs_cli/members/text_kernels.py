"""Logistic regression on sparse rows, by stochastic dual coordinate ascent.

The method and its step size are those of Shalev-Shwartz and Zhang (2016). Each training row holds a
guess at its probabilities, and the weights are the sum of the rows, each times its guess's error.
Visiting a row moves its guess towards what the weights predict.

Weights are (slot, output). With two classes there is one output, the second class's log-odds.
"""

import numpy as np
from numpy import uint64 as unsigned  # as an index, it needs no check for a negative one

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_inlined, fast_kernel, fast_lean_kernel
from mcs_cli.data.tfidf import SparseRows

BIAS_INPUT = 0.1  # the square of a constant input. A bias starts at its class's share, so is small
SMOOTHNESS = 2  # the cross-entropy's curvature is at most 1 over this
LEAST_MOVE = 1e-6  # a squared change of a guess that is not worth a pass over the row's terms
TINY = 1e-30
FEW_OUTPUTS = 7  # too few to fill a vector, so a pass over a row for each is quicker


@fast_kernel
def logits_of(rows: SparseRows, chosen: Array, weights: Array, biases: Array) -> Array:
    """The logits (row, class) of the chosen rows."""
    logits = np.empty((len(chosen), len(biases)), np.float32)
    for place, row in enumerate(chosen):
        _logits(rows, row, weights, biases, logits[place])
    return logits


@fast_lean_kernel
def ascend(
    rows: SparseRows, order: Array, reaches: Array, guesses: Array, weights: Array, biases: Array,
    change: Array,
) -> float:  # fmt: skip
    """Visit the rows in this order, and return their mean duality gap, which is 0 at the optimum.

    A row's reach is its weight over the weight decay. `guesses` (row, class), `weights` and
    `biases` are improved in place, and `change` (class,) is scratch space.
    """
    classes = len(biases)
    total_gap = 0.0
    total_reach = 0.0
    for row in order:
        _logits(rows, row, weights, biases, change)
        gap = _into_change(change, guesses[row])
        total_gap += reaches[row] * gap
        total_reach += reaches[row]

        distance = 0.0
        for label in range(classes):
            distance += change[label] ** 2
        if distance < LEAST_MOVE:
            continue
        curvature = reaches[row] * _squared_length(rows, row)
        step = (gap + SMOOTHNESS * distance / 2) / (distance * (SMOOTHNESS + curvature))
        step = min(step, 1.0)

        for label in range(classes):
            guesses[row, label] += step * change[label]
            change[label] *= -step * reaches[row]
            biases[label] += BIAS_INPUT * change[label]
        _add_row(rows, row, weights, change)
    return total_gap / total_reach


@fast_inlined
def _logits(rows: SparseRows, row: int, weights: Array, biases: Array, logits: Array) -> None:
    for label in range(len(biases)):
        logits[label] = biases[label]
    outputs = weights.shape[1]
    if outputs <= FEW_OUTPUTS:
        for output in range(outputs):
            total = np.float32(0)
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                total += rows.values[unsigned(entry)] * weights[rows.slots[unsigned(entry)], output]
            logits[len(biases) - outputs + output] += total
        return
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        slot = rows.slots[entry]
        value = rows.values[entry]
        for label in range(weights.shape[1]):
            logits[label] += value * weights[slot, label]


@fast_inlined
def _add_row(rows: SparseRows, row: int, weights: Array, factors: Array) -> None:
    """Add the row, times each class's factor, to that class's weights."""
    outputs = weights.shape[1]
    if outputs <= FEW_OUTPUTS:
        for output in range(outputs):
            factor = factors[1] - factors[0] if outputs == 1 else factors[output]
            for entry in range(rows.starts[row], rows.starts[row + 1]):
                weights[rows.slots[unsigned(entry)], output] += (
                    factor * rows.values[unsigned(entry)]
                )
        return
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        slot = rows.slots[entry]
        value = rows.values[entry]
        for label in range(weights.shape[1]):
            weights[slot, label] += value * factors[label]


@fast_inlined
def _into_change(logits: Array, guess: Array) -> float:
    """Replace logits by their probabilities less the guess, and return the guess's divergence."""
    largest = logits[0]
    for label in range(len(logits)):
        largest = max(largest, logits[label])
    divergence = 0.0
    total = 0.0
    for label in range(len(logits)):
        shifted = logits[label] - largest
        divergence += guess[label] * (np.log(max(guess[label], np.float32(TINY))) - shifted)
        logits[label] = np.exp(shifted)
        total += logits[label]
    for label in range(len(logits)):
        logits[label] = logits[label] / total - guess[label]
    return max(divergence + np.log(total), 0.0)


@fast_inlined
def _squared_length(rows: SparseRows, row: int) -> float:
    total = np.float32(BIAS_INPUT)
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        total += rows.values[unsigned(entry)] ** 2
    return float(total)
