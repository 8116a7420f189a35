"""Growing and applying one decision tree: the arrays that its kernels work on."""

import functools
from statistics import NormalDist
from typing import Any

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.data.features import Features
from mcs_cli.members.member import Sample
from mcs_cli.members.tree import finished
from mcs_cli.members.tree.growing import grow
from mcs_cli.members.tree.pruning import prune
from mcs_cli.members.tree.rows import FULL


def fit_tree(
    sample: Sample,
    min_leaf: float,
    confidence: float | None = None,
    tries: int = 0,
    random_cuts: bool = False,
) -> State:
    """C4.5's tree, pruned if there is a confidence; with `tries`, a forest's."""
    table, drawn = sample.table, sample.counts
    data = (table.by_column, table.levels, sample.labels.astype(np.uint32))
    xlogx, room = _xlogx_table(int(drawn.sum()).bit_length()), 1
    while True:
        space, ordered, tree, stack, expected = _workspace(table, sample.classes, room)
        size = grow(
            data,
            table.order,
            drawn,
            space,
            ordered,
            tree,
            stack,
            xlogx,
            float(min_leaf),
            tries,
            random_cuts,
            sample.seed,
        )
        if size != FULL and confidence is not None:
            z = _deviate(confidence)
            size = prune(
                data, drawn, space, tree, size, stack, expected, table.has_gaps, confidence, z
            )
        if size != FULL:
            return _gathered(tree, size, stack)
        room *= 3


def add_supports(tree: State, table: Features, out: Array) -> None:
    arrays = (tree["nodes"], tree["cuts"], tree["counts"])
    finished.add_supports(table.values, table.levels, arrays, tree["shares"], out)


def _workspace(table: Features, classes: int, room: int) -> tuple[Any, ...]:
    rows, branches = len(table), max(2, *table.levels.tolist())
    places, nodes = room * (3 * rows + 16), room * (2 * rows + 4 * branches)
    space = (
        np.empty(12 * places, np.uint32),  # pruning keeps the rows of every node on a path
        np.empty(12 * places),
        np.empty(rows, np.int32),
        np.empty((2, branches + 1), np.int64),
        np.empty(branches),
    )
    ordered = np.empty((len(table.order), places), np.uint32)
    tree = (np.empty((nodes, 3), np.int32), np.empty(nodes), np.empty((nodes + 1, classes)))
    return space, ordered, tree, np.empty((nodes + 1, 4), np.int64), np.empty(nodes)


def _gathered(tree: tuple[Array, Array, Array], size: int, scratch: Array) -> State:
    counts = np.empty((size, tree[2].shape[1]), np.float32)
    nodes, cuts, shares = np.empty((size, 3), np.int32), np.empty(size), np.empty(size, np.float32)
    size = finished.gather(tree, (nodes, cuts, counts), shares, scratch)
    kept: State = {"nodes": nodes, "cuts": cuts, "counts": counts, "shares": shares}
    return {name: array[:size] for name, array in kept.items()}


@functools.cache
def _deviate(confidence: float) -> float:
    return NormalDist().inv_cdf(1 - confidence)


@functools.lru_cache(maxsize=8)
def _xlogx_table(bits: int) -> Array:
    whole = np.arange(2.0**bits + 1)
    return whole * np.log2(np.maximum(whole, 1))
