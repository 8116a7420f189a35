"""The loops of one round of Dawid and Skene's method.

An item's state is its level of difficulty and its true class, numbered level × classes + class.
"""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import fast_lean_kernel


@fast_lean_kernel
def add_rows(
    totals: Array, total_rows: Array, values: Array, value_rows: Array, weights: Array
) -> None:
    """For each entry, add its row of `values`, times its weight, to its row of `totals`."""
    for entry in range(len(weights)):
        total_row = total_rows[entry]
        value_row = value_rows[entry]
        weight = weights[entry]
        for state in range(totals.shape[1]):
            totals[total_row, state] += weight * values[value_row, state]


@fast_lean_kernel
def shrink_counts(
    counts: Array, pairs: Array, totals: Array, pooled: Array, odds_ratios: Array, added: int
) -> None:
    """Replace counts (pair, level, class) by their shares of their source's `totals`.

    Both first get `added` usual answers. Those follow the `pooled` likelihoods (answer, level,
    class), with the odds of a right answer scaled by the source's ratio.
    """
    _, levels, classes = counts.shape
    for pair in range(len(pairs)):
        source, answer = divmod(pairs[pair], classes)
        odds_ratio = odds_ratios[source]
        for level in range(levels):
            for truth in range(classes):
                right = pooled[truth, level, truth]
                usual = pooled[answer, level, truth] / (1 - right + odds_ratio * right)
                if answer == truth:
                    usual *= odds_ratio
                count = counts[pair, level, truth] + added * usual
                counts[pair, level, truth] = count / (totals[source, level, truth] + added)


@fast_lean_kernel
def sum_logs(
    sums: Array,
    shifts: Array,
    starts: Array,
    pairs: Array,
    weights: Array,
    log_likelihoods: Array,
    log_prior: Array,
    anchors: Array,
    logs: Array,
) -> None:
    """Write each item's log-probabilities (item, state), less their largest, which is its shift.

    An item's answers lie between two `starts`. Each has a weight, and in `pairs` its row of
    `log_likelihoods`. An anchor is an item's known class, or -1. `logs` (state,) is scratch space.
    """
    levels, classes = log_prior.shape
    states = len(logs)
    for item in range(len(sums)):
        anchor = anchors[item]
        for level in range(levels):
            for truth in range(classes):
                is_possible = anchor < 0 or anchor == truth
                logs[level * classes + truth] = log_prior[level, truth] if is_possible else -np.inf

        for answer in range(starts[item], starts[item + 1]):
            pair = pairs[answer]
            weight = weights[answer]
            for state in range(states):
                logs[state] += weight * log_likelihoods[pair, state]

        largest = -np.inf
        for state in range(states):
            largest = max(largest, logs[state])
        shifts[item] = largest
        for state in range(states):
            sums[item, state] = logs[state] - largest


@fast_lean_kernel
def replace_by_shares(posteriors: Array, odds: Array) -> float:
    """Make each row of `posteriors` proportional to that of `odds`, and sum the changes."""
    items, states = odds.shape
    change = 0.0
    for item in range(items):
        total = 0.0
        for state in range(states):
            total += odds[item, state]
        for state in range(states):
            share = odds[item, state] / total
            change += abs(share - posteriors[item, state])
            posteriors[item, state] = share
    return change
