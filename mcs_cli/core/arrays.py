"""Array types and the few operations on rows of class scores that every layer needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Rng = np.random.Generator

# A document read from or bound for YAML or JSON, before its shape has been checked.
JsonDict = dict[str, Any]

TINY = 1e-300  # stands in for 0 in a division or under a logarithm
LARGE_BLOCK_BYTES = 30_000_000  # just under the 32 MiB up to which glibc adapts its threshold
MOST_CLASSES_FOR_IDENTITY = 64  # with more, an identity matrix costs more than it saves


def keep_freed_memory() -> None:
    """Allocate and free one large block, which makes later allocations faster.

    Once glibc has freed a large block it reuses such blocks, and stops faulting in new pages.
    """
    np.empty(LARGE_BLOCK_BYTES, np.uint8)


def as_kernel_input(array: Array, dtype: type = np.float64) -> Array:
    """The array as C-ordered and writable, since numba would compile again for any other layout."""
    if array.dtype == dtype and array.flags.carray:
        return array
    return np.array(array, dtype, order="C")


def take_rows(values: Array | None, rows: Array | slice) -> Array | None:
    """Some rows of an array that may be absent."""
    if values is None:
        return None
    return values[rows]


def row_sums(values: Array) -> Array:
    """Sums over the last axis, kept as a column. Several times faster than sum() on few classes."""
    return np.einsum("...k->...", values)[..., None]


def normalise(scores: Array) -> Array:
    """Scale the last axis to sum to 1. A row of zeros becomes uniform."""
    totals = row_sums(scores)
    if totals.all():
        return scores / totals
    positive = totals > 0
    divisors = np.where(positive, totals, 1)
    uniform = 1 / scores.shape[-1]
    return np.where(positive, scores / divisors, uniform)


def softmax(logs: Array) -> Array:
    """Shares in proportion to exp(logs), along the last axis.

    A row that is -inf throughout becomes zeros, where SciPy's softmax would give NaN.
    """
    largest = logs.max(axis=-1, keepdims=True)
    shifts = np.where(np.isneginf(largest), 0, largest)
    powers = np.exp(logs - shifts)
    # A row's largest power is 1, so only a row of zeros has a smaller sum.
    return powers / np.maximum(row_sums(powers), 1)


def non_negative_scores(scores: Array) -> Array:
    """Scores from a user's code, made non-negative.

    A row with a negative score is read as logarithms, which keeps the order of its classes.
    """
    if scores.min() >= 0:
        return scores
    has_negative = (scores < 0).any(axis=-1, keepdims=True)
    return np.where(has_negative, softmax(scores), scores)


def one_hot(labels: Array, classes: int) -> Array:
    """The labels with a new last axis of length `classes`, which is 1.0 at each label."""
    if classes > MOST_CLASSES_FOR_IDENTITY:
        return (labels[..., None] == np.arange(classes)).astype(float)
    return np.eye(classes).take(labels, axis=0)


def average_ranks(values: Array) -> Array:
    """Ranks from 1 along the last axis; equal values share their mean rank.

    This is `scipy.stats.rankdata`, whose import takes longer than most commands.

    >>> average_ranks(np.array([5, 1, 5]))
    array([2.5, 1. , 2.5])
    """
    count = values.shape[-1]
    order = values.argsort(axis=-1)
    rising = np.take_along_axis(values, order, axis=-1)

    # Equal values form runs. There is a border between two runs, and at both ends of the axis.
    is_border = np.ones((*values.shape[:-1], count + 1), bool)
    is_border[..., 1:-1] = rising[..., 1:] != rising[..., :-1]
    starts_run = is_border[..., :-1]
    ends_run = is_border[..., 1:]

    # Carry each run's first position along the run: forwards, and then on the reversed axis.
    positions = np.arange(count)
    smaller = np.maximum.accumulate(positions * starts_run, axis=-1)
    larger = np.maximum.accumulate(positions * ends_run[..., ::-1], axis=-1)[..., ::-1]

    # A run takes the ranks from `smaller + 1` to `count - larger`.
    mean_ranks = (smaller - larger + count + 1) / 2
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, mean_ranks, axis=-1)
    return ranks


def row_blocks(rows: int, cells_per_row: int, cells: int = 1_000_000) -> Iterator[slice]:
    """Cut rows into blocks whose working arrays hold about `cells` numbers."""
    rows_per_block = max(1, cells // max(1, cells_per_row))
    for start in range(0, rows, rows_per_block):
        yield slice(start, start + rows_per_block)


def places_among(keys: Array, known: Array) -> Array:
    """Each key's place among the sorted `known` ones, or -1."""
    if not len(known):
        return np.full(keys.shape, -1)
    places = np.minimum(known.searchsorted(keys), len(known) - 1)
    return np.where(known[places] == keys, places, -1)


def differing_cells(first: Array, second: Array) -> Array:
    """Where two float64 arrays differ in their bits, by which NaN equals NaN."""
    return first.view(np.uint64) != second.view(np.uint64)
