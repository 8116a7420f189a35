"""Array types and the few operations on rows of class scores that every layer needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Whatever a component learns: plain dicts, lists, numbers and arrays, so that a saved model
# names no class of ours.
State = dict[str, Any]


def keep_freed_memory() -> None:
    """Once glibc has freed a large block it reuses such blocks, and stops faulting in new pages."""
    np.empty(30_000_000, np.uint8)


def as_kernel_input(array: Array, dtype: type = np.float64) -> Array:
    """C-ordered and writable, since numba would compile again for any other layout."""
    return (
        array if array.dtype == dtype and array.flags.carray else np.array(array, dtype, order="C")
    )


def row_sums(values: Array) -> Array:
    """Sums over the last axis, kept as a column. Several times faster than sum() on few classes."""
    return np.einsum("...k->...", values)[..., None]


def normalise(scores: Array) -> Array:
    """Scale the last axis to sum to 1. A row of zeros becomes uniform."""
    total = row_sums(scores)
    if total.all():
        return scores / total
    return np.where(total > 0, scores / np.where(total > 0, total, 1), 1 / scores.shape[-1])


def softmax(logs: Array) -> Array:
    """Shares in proportion to exp(logs). A row that is -inf throughout becomes zeros."""
    top = logs.max(axis=-1, keepdims=True)
    powers = np.exp(logs - np.where(np.isneginf(top), 0, top))
    return powers / np.maximum(row_sums(powers), 1)


def one_hot(labels: Array, classes: int) -> Array:
    return np.eye(classes).take(labels, axis=0)


def average_ranks(values: Array) -> Array:
    """Ranks from 1 along the last axis; equal values share their mean rank.

    >>> average_ranks(np.array([5, 1, 5]))
    array([2.5, 1. , 2.5])
    """

    def ordinal(array: Array) -> Array:
        return array.argsort(axis=-1, kind="stable").argsort(axis=-1)

    return (ordinal(values) + ordinal(values[..., ::-1])[..., ::-1]) / 2 + 1


def row_blocks(rows: int, cells_per_row: int, cells: int = 1_000_000) -> Iterator[slice]:
    """Cut rows into blocks whose working arrays hold about `cells` numbers."""
    step = max(1, cells // max(1, cells_per_row))
    return (slice(start, start + step) for start in range(0, rows, step))
