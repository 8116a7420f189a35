"""Nearest neighbours, without ever holding a matrix of all distances."""

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input

JITTER = 4e-6


def jittered(points: Array, rng: np.random.Generator) -> Array:
    """Points moved by a hair, so that the seed chooses among equidistant neighbours."""
    return points + JITTER * (rng.random(points.shape, np.float32) - 0.5)


def tree_is_faster(references: int, dimensions: int) -> bool:
    """A k-d tree beats the vectorised scan only on many points in few dimensions."""
    return references > 4000 * 1.6 ** min(dimensions, 50)


def is_slow(references: int, dimensions: int) -> bool:
    """Whether finding every reference's neighbours takes a long, quadratic scan."""
    return references > 50_000 and not tree_is_faster(references, dimensions)


def nearest(references: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """Indices and squared distances (query, neighbour), nearest first; fewer if there are few."""
    count = min(count, len(references))
    if tree_is_faster(*references.shape):
        from scipy.spatial import KDTree

        # Queries that follow each other in space find the tree's nodes still in the cache.
        order = KDTree(queries, leafsize=256, balanced_tree=False).indices
        tree, back = KDTree(references, balanced_tree=False), order.argsort()
        distances, indices = tree.query(queries[order], range(1, count + 1))
        return indices[back], distances[back] ** 2

    from mcs_cli.core.lanes import aligned_zeros
    from mcs_cli.data.neighbour_kernels import BLOCK, scan

    rows, dimensions = references.shape
    padded = np.full((-(-rows // BLOCK) * BLOCK, dimensions), np.inf, np.float32)
    padded[:rows] = references
    packed = aligned_zeros(padded.size)
    packed.reshape(-1, dimensions, BLOCK)[:] = padded.reshape(-1, BLOCK, dimensions).swapaxes(1, 2)
    indices = np.zeros((len(queries), count), np.int64)
    distances = np.full((len(queries), count), np.inf, np.float32)
    scan(packed, as_kernel_input(queries, np.float32), (indices, distances, aligned_zeros(BLOCK)))
    return indices, distances


def nearest_others(points: Array, count: int, among: Array | slice = slice(None)) -> Array:
    """For the points `among`, their nearest other points. A lone point is its own neighbour."""
    indices = nearest(points, points[among], count + 1)[0]
    return indices[:, 1:] if len(points) > 1 else indices
