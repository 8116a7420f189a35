"""Nearest neighbours, without ever holding a matrix of all distances."""

import math

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input

JITTER = 4e-6  # small beside scaled features, but not lost in float32
# A k-d tree overtakes the scan at this many references, times the factor for each dimension.
TREE_REFERENCES = 4000
TREE_FACTOR = 1.6
MANY_DIMENSIONS = 50  # no table is long enough for a tree here, and far more would overflow
SLOW_SCAN_REFERENCES = 50_000


def jittered(points: Array, rng: np.random.Generator) -> Array:
    """Points moved by a hair, so that the seed chooses among equidistant neighbours."""
    if not points.shape[1]:  # as of a table of text alone, whose rows are all equally near
        points = np.zeros((len(points), 1), points.dtype)
    return points + JITTER * (rng.random(points.shape, np.float32) - 0.5)


def tree_is_faster(references: int, dimensions: int) -> bool:
    """Whether a k-d tree beats the vectorised scan, as it does on many points in few dimensions."""
    return references > TREE_REFERENCES * TREE_FACTOR ** min(dimensions, MANY_DIMENSIONS)


def search_is_slow(references: int, dimensions: int) -> bool:
    """Whether finding every reference's neighbours takes a long, quadratic scan."""
    return references > SLOW_SCAN_REFERENCES and not tree_is_faster(references, dimensions)


def nearest(references: Array, queries: Array, count: int) -> tuple[Array, Array]:
    """Each query's `count` nearest references, or all of them if there are fewer.

    Returns their indices and squared distances, both (query, neighbour), nearest first.
    """
    count = min(count, len(references))
    if tree_is_faster(*references.shape):
        return _nearest_by_tree(references, queries, count)
    return _nearest_by_scan(references, queries, count)


def nearest_others(points: Array, count: int, among: Array | slice = slice(None)) -> Array:
    """The indices (point, neighbour) of the nearest other points to each of `points[among]`.

    A lone point is its own neighbour.
    """
    indices, _ = nearest(points, points[among], count + 1)
    if len(points) == 1:
        return indices
    return indices[:, 1:]


def _nearest_by_tree(references: Array, queries: Array, count: int) -> tuple[Array, Array]:
    from scipy.spatial import KDTree

    # Queries that follow each other in space find the tree's nodes still in the cache.
    spatial_order = KDTree(queries, leafsize=256, balanced_tree=False).indices
    tree = KDTree(references, balanced_tree=False)
    distances, indices = tree.query(queries[spatial_order], range(1, count + 1))
    original_order = spatial_order.argsort()
    return indices[original_order], distances[original_order] ** 2


def _nearest_by_scan(references: Array, queries: Array, count: int) -> tuple[Array, Array]:
    from mcs_cli.core.lanes import aligned_zeros
    from mcs_cli.data.neighbour_kernels import BLOCK, scan

    rows, dimensions = references.shape
    blocks = math.ceil(rows / BLOCK)
    padded = np.full((blocks * BLOCK, dimensions), np.inf, np.float32)
    padded[:rows] = references
    by_block = padded.reshape(-1, BLOCK, dimensions)
    packed = aligned_zeros(padded.size)
    packed.reshape(-1, dimensions, BLOCK)[:] = by_block.swapaxes(1, 2)

    indices = np.zeros((len(queries), count), np.int64)
    distances = np.full((len(queries), count), np.inf, np.float32)
    scratch = aligned_zeros(BLOCK)
    scan(packed, as_kernel_input(queries, np.float32), (indices, distances), scratch)
    return indices, distances
