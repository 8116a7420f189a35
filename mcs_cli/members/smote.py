"""SMOTE (Chawla et al. 2002): new rows between a row and one of its neighbours."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.neighbours import nearest_others


def balance(
    points: Array, labels: Array, neighbours: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Grow every class to the size of the largest. Returns points and labels, the old first.

    A small class uses the neighbours that it has, and a lone row is repeated.
    """
    counts = np.bincount(labels)
    all_points = [points]
    all_labels = [labels]
    for label, count in enumerate(counts):
        shortfall = counts.max() - count
        if count > 0 and shortfall > 0:
            all_points.append(_new_points(points[labels == label], shortfall, neighbours, rng))
            all_labels.append(np.full(shortfall, label))
    return np.concatenate(all_points), np.concatenate(all_labels)


def _new_points(points: Array, count: int, neighbours: int, rng: np.random.Generator) -> Array:
    """So many points, each on the line from a random one of `points` to one of its neighbours."""
    nearest = nearest_others(points, neighbours)
    row_draws, neighbour_draws, fractions = rng.random((3, count))
    rows = (row_draws * len(points)).astype(int)
    ranks = (neighbour_draws * nearest.shape[1]).astype(int)
    starts = points.take(rows, axis=0)
    ends = points.take(nearest[rows, ranks], axis=0)
    return starts + fractions.astype(np.float32)[:, None] * (ends - starts)
