"""SMOTE (Chawla et al. 2002): new rows between a row and one of its neighbours."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.neighbours import nearest_others


def balance(
    points: Array, labels: Array, neighbours: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Grow every class to the size of the largest. The given rows come first.

    A small class uses the neighbours that it has, and a lone row is repeated.
    """
    counts = np.bincount(labels)
    all_points, all_labels = [points], [labels]
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())):
        own, wanted = points[labels == label], counts.max() - counts[label]
        near = nearest_others(own, neighbours)
        base, neighbour, share = rng.random((3, wanted))
        rows = (base * len(own)).astype(int)
        partners = near[rows, (neighbour * near.shape[1]).astype(int)]
        start = own.take(rows, axis=0)
        step = share.astype(np.float32)[:, None] * (own.take(partners, axis=0) - start)
        all_points.append(start + step)
        all_labels.append(np.full(wanted, label))
    return np.concatenate(all_points), np.concatenate(all_labels)
