"""Adding up each row's votes by the label that they are for."""

import numpy as np

from mcs_cli.core.arrays import Array


def sum_by_label(labels: Array, weights: Array | None, label_count: int) -> Array:
    """(row, label): the summed weights of votes (row, vote). Without weights, each counts 1.

    >>> sum_by_label(np.array([[0, 2, 2], [1, 1, 1]]), None, 3)
    array([[1, 0, 2],
           [0, 3, 0]])
    """
    rows = len(labels)
    cells = np.arange(rows)[:, None] * label_count + labels
    flat_weights = None if weights is None else weights.ravel()
    sums = np.bincount(cells.ravel(), flat_weights, rows * label_count)
    return sums.reshape(rows, label_count)
