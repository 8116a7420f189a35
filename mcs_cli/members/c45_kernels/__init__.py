"""Growing and applying a C4.5 tree: the arrays that its kernels work on."""

import functools
from statistics import NormalDist
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.members.c45_kernels import finished
from mcs_cli.members.c45_kernels.growing import grow
from mcs_cli.members.c45_kernels.pruning import prune
from mcs_cli.members.c45_kernels.rows import FULL
from mcs_cli.members.member import Sample


def fit_tree(sample: Sample, min_leaf: float, confidence: float | None) -> list[Array]:
    """The nodes, cuts, class counts and branch shares. It is pruned if there is a confidence."""
    features, drawn = sample.features, sample.weights
    data = (features.by_column, features.levels, sample.labels.astype(np.uint32))
    xlogx, room = _xlogx_table(int(drawn.sum()).bit_length()), 1
    while True:
        space, ordered, tree, stack, expected = _workspace(features, sample.classes, room)
        size = grow(
            data,
            features.order,
            drawn,
            space,
            ordered,
            tree,
            stack,
            xlogx,
            float(min_leaf),
        )
        if size != FULL and confidence is not None:
            z = _deviate(confidence)
            size = prune(
                data, drawn, space, tree, size, stack, expected, features.has_gaps, confidence, z
            )
        if size != FULL:
            return _gathered(tree, size, stack)
        room *= 3


def _workspace(features: Features, classes: int, room: int) -> tuple[Any, ...]:
    rows, branches = len(features), max(2, *features.levels.tolist())
    places, nodes = room * (3 * rows + 16), room * (2 * rows + 4 * branches)
    space = (
        np.empty(12 * places, np.uint32),  # pruning keeps the rows of every node on a path
        np.empty(12 * places),
        np.empty(rows, np.int32),
        np.empty((2, branches + 1), np.int64),
        np.empty(branches),
    )
    ordered = np.empty((len(features.order), places), np.uint32)
    tree = (np.empty((nodes, 3), np.int32), np.empty(nodes), np.empty((nodes + 1, classes)))
    return space, ordered, tree, np.empty((nodes + 1, 4), np.int64), np.empty(nodes)


def _gathered(tree: tuple[Array, Array, Array], size: int, scratch: Array) -> list[Array]:
    counts = np.empty((size, tree[2].shape[1]), np.float32)
    nodes, cuts, shares = np.empty((size, 3), np.int32), np.empty(size), np.empty(size, np.float32)
    size = finished.gather(tree, (nodes, cuts, counts), shares, scratch)
    return [array[:size] for array in (nodes, cuts, counts, shares)]


@functools.cache
def _deviate(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)


@functools.lru_cache(maxsize=8)
def _xlogx_table(bits: int) -> Array:
    whole = np.arange(2.0**bits + 1)
    return whole * np.log2(np.maximum(whole, 1))
