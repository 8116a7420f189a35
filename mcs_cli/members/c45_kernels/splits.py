"""Kernels that find a column's best split, by information gain."""

import math

from numpy import uint64 as u

from mcs_cli.core.arrays import Array
from mcs_cli.core.jit import step
from mcs_cli.members.c45_kernels.rows import SMALL, Data, Space


@step
def _xlogx(x: float, table: Array) -> float:
    whole = int(x)
    if whole == x:
        return table[u(whole)]
    return x * math.log2(x) if x > SMALL else 0.0


@step
def nominal_split(
    data: Data, space: Space, column: int, start: int, end: int, total: float, least: float,
    bags: Array, table: Array,
) -> tuple[float, float]:  # fmt: skip
    """The gain and the split information, both times the node's weight; a gain of -1 if none."""
    values, levels, labels = data
    rows, weights = space[0], space[1]
    branches, classes = levels[column], bags.shape[1]
    for b in range(branches + 1):
        for k in range(classes):
            bags[b, k] = 0
    for i in range(start, end):
        row = rows[u(i)]
        value = values[u(column), row]
        if value == value:
            bags[u(value), labels[row]] += weights[u(i)]
    gain, information, known, large = 0.0, _xlogx(total, table), 0.0, 0
    for b in range(branches):
        size = 0.0
        for k in range(classes):
            size += bags[b, k]
            bags[branches, k] += bags[b, k]
            gain += _xlogx(bags[b, k], table)
        gain -= _xlogx(size, table)
        information -= _xlogx(size, table)
        known += size
        large += size > least - SMALL
    gain += _xlogx(known, table)
    for k in range(classes):
        gain -= _xlogx(bags[branches, k], table)
    if large < 2:
        return -1.0, 0.0
    return gain if gain > SMALL else 0.0, information - _xlogx(total - known, table)


@step
def numeric_split(
    data: Data, ordered: Array, line: int, by_row: Array, column: int, start: int, end: int,
    counts: Array, node: int, total: float, least: float,
    bags: Array, table: Array,
) -> tuple[float, float, float]:  # fmt: skip
    """As `nominal_split`, and the cut.

    `by_row` holds the weight of each of the node's rows, and a line of scratch.
    """
    values, labels, classes = data[0], data[2], bags.shape[1]
    weight_of, rising, known = by_row[0], by_row[1], total
    for k in range(classes):
        bags[0, k], bags[1, k] = 0.0, counts[node, k]  # left of the cut, and on both sides
    while end > start and math.isnan(values[column, ordered[line, end - 1]]):
        end -= 1
        known -= weight_of[ordered[line, end]]
        bags[1, labels[ordered[line, end]]] -= weight_of[ordered[line, end]]
    if end - start < 2:
        return -1.0, 0.0, 0.0
    lowest, highest = values[column, ordered[line, start]], values[column, ordered[line, end - 1]]
    if lowest == highest:
        return -1.0, 0.0, 0.0
    if 0.1 * known / classes > least:
        least = 0.1 * known / classes if 0.1 * known / classes < 25 else 25.0
    # C4.5 takes values within 1e-5 as equal. Here that shrinks with tiny units.
    size = highest if highest > -lowest else -lowest
    gap = 1e-5 * (size if size < 1 else 1.0)
    purity = 0.0  # Σ n log n over both sides and all classes
    for k in range(classes):
        bags[2, k] = _xlogx(bags[1, k], table)
        purity += bags[2, k]
    entropy = _xlogx(known, table) - purity
    best, best_left, best_at, cuts, left = -entropy, 0.0, -1, 0, 0.0
    for i in range(start, end):  # apart from the scan, so that many cache misses overlap
        rising[u(i - start)] = values[u(column), ordered[line, u(i)]]
    row, value = ordered[line, start], lowest
    for i in range(start + 1, end):
        k, weight = labels[row], weight_of[row]
        bags[0, k] += weight
        left += weight
        term = _xlogx(bags[0, k], table) + _xlogx(bags[1, k] - bags[0, k], table)
        purity += term - bags[2, k]
        bags[2, k] = term
        row = ordered[line, u(i)]
        following = rising[u(i - start)]
        allowed = (
            (value + gap < following) & (left > least - SMALL) & (known - left > least - SMALL)
        )
        cuts += allowed
        score = purity - _xlogx(left, table) - _xlogx(known - left, table)
        if allowed & (score > best + SMALL * total):
            best, best_left, best_at = score, left, i
        value = following
    gain = entropy + best - (math.log2(cuts) if cuts else 0.0)
    if best_at < 0 or gain < SMALL * total:
        return -1.0, 0.0, 0.0
    below = values[column, ordered[line, best_at - 1]]
    above = values[column, ordered[line, best_at]]
    middle = below + (above - below) * (0.5 + 1e-9)  # rounding errs upward
    information = _xlogx(total, table) - _xlogx(total - known, table)
    information -= _xlogx(best_left, table) + _xlogx(known - best_left, table)
    return gain if gain > 0 else 0.0, information, middle if middle < above else below


@step
def seen_cut(
    values: Array, column: int, order: Array, line: int, drawn: Array, cut: float
) -> float:
    """C4.5 cuts at the largest training value that is not above the midpoint."""
    low, high = 0, order.shape[1]
    while high - low > 1:
        middle = (low + high) // 2
        if values[column, order[line, middle]] <= cut:
            low = middle
        else:
            high = middle
    while drawn[order[line, low]] == 0:
        low -= 1
    return values[column, order[line, low]]
