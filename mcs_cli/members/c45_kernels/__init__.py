"""Growing and applying a C4.5 tree: the arrays that its kernels work on."""

import functools
from statistics import NormalDist

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.members.c45_kernels.finished import add_supports, pack
from mcs_cli.members.c45_kernels.growing import SortedRows, grow
from mcs_cli.members.c45_kernels.pruning import PruningRun, prune
from mcs_cli.members.c45_kernels.rows import FULL, C45Data, C45Tree, Stretches
from mcs_cli.members.c45_kernels.splits import SplitSpace
from mcs_cli.members.member import Sample

ROOM_GROWTH = 3  # the factor on working memory, after a tree has run out of it
PRUNING_ROOM = 12  # times the room for growing, since pruning keeps the rows of a whole path


def fit_tree(sample: Sample, min_leaf: float, confidence: float | None) -> tuple[C45Tree, Array]:
    """A tree, which is pruned if there is a confidence, and each node's share of its parent."""
    room = 1
    while True:  # gaps, or many empty branches, can make a tree outgrow its room
        fitted = _fit_within(room, sample, float(min_leaf), confidence)
        if fitted is not None:
            return fitted
        room *= ROOM_GROWTH


def apply_tree(tree: C45Tree, shares: Array, features: Features) -> tuple[Array, Array]:
    """The class shares (row, class) in each row's leaf, and that leaf's training weight."""
    nodes, classes = tree.counts.shape
    supports = np.zeros((len(features), classes))
    leaf_sizes = np.zeros(len(features))
    later_nodes = np.empty(nodes, np.int64)
    later_weights = np.empty(nodes)
    add_supports(
        features.values,
        features.levels,
        tree,
        shares,
        supports,
        leaf_sizes,
        later_nodes,
        later_weights,
    )
    return supports, leaf_sizes


def _fit_within(
    room: int, sample: Sample, min_leaf: float, confidence: float | None
) -> tuple[C45Tree, Array] | None:
    """What `fit_tree` gives, or None if it takes more than `room` times the usual memory."""
    features = sample.features
    rows = len(features)
    most_branches = max(2, *features.levels.tolist())
    most_places = room * (3 * rows + 16)
    most_nodes = room * (2 * rows + 4 * most_branches)

    labels = sample.labels.astype(np.uint32)
    data = C45Data(features.by_column, features.levels, labels, sample.weights)
    sorted_rows = SortedRows(
        line_of_column=np.empty(features.width, np.int64),
        all_rows=features.sorted_rows,
        by_node=np.empty((len(features.sorted_rows), most_places), np.uint32),
    )
    tree = C45Tree(
        nodes=np.empty((most_nodes, 3), np.int32),
        cuts=np.empty(most_nodes),
        counts=np.empty((most_nodes + 1, sample.classes)),  # with a spare line for pruning
    )
    stretches = _stretches(PRUNING_ROOM * most_places, rows, most_branches)
    space = _split_space(sample, most_branches)
    offers = np.empty((features.width, 3))
    stack = np.empty((most_nodes + 1, 4), np.int64)

    size = grow(data, sorted_rows, min_leaf, tree, stretches, space, offers, stack)
    if size != FULL and confidence is not None:
        run = PruningRun(
            confidence=confidence,
            deviate=_deviate(confidence),
            has_gaps=features.has_gaps,
            training_errors=np.empty(size),
            expected_errors=np.empty(size),
            stack=stack,
        )
        size = prune(data, tree, size, stretches, run)
    if size == FULL:
        return None
    return _packed(tree, size)


def _stretches(places: int, rows: int, branches: int) -> Stretches:
    return Stretches(
        rows=np.empty(places, np.uint32),
        weights=np.empty(places),
        branch_of_row=np.empty(rows, np.int32),
        bounds=np.empty(branches + 1, np.int64),
        shares=np.empty(branches),
        sizes=np.empty(branches, np.int64),
        next_place=np.empty(branches, np.int64),
    )


def _split_space(sample: Sample, branches: int) -> SplitSpace:
    rows = len(sample.labels)
    classes = sample.classes
    return SplitSpace(
        x_log_x=_x_log_x_table(int(sample.weights.sum()).bit_length()),
        weight_of_row=np.empty(rows),
        sorted_values=np.empty(rows),
        branch_counts=np.empty((branches, classes)),
        known_counts=np.empty(classes),
        left_counts=np.empty(classes),
        class_terms=np.empty(classes),
        cut_places=np.empty(rows, np.int64),
        cut_lefts=np.empty(rows),
        cut_terms=np.empty(rows),
    )


def _packed(tree: C45Tree, size: int) -> tuple[C45Tree, Array]:
    """A tree of `size` nodes without those that were cut off, and each node's share."""
    packed = C45Tree(
        nodes=np.empty((size, 3), np.int32),
        cuts=np.empty(size),
        counts=np.empty((size, tree.counts.shape[1]), np.float32),
    )
    shares = np.empty(size, np.float32)
    kept = pack(tree, packed, shares, np.empty(size, np.int64), np.empty(size, np.int64))
    return C45Tree(packed.nodes[:kept], packed.cuts[:kept], packed.counts[:kept]), shares[:kept]


@functools.cache
def _deviate(confidence: float) -> float:
    """The standard normal value that is exceeded with this probability."""
    return NormalDist().inv_cdf(1 - confidence)


@functools.lru_cache(maxsize=8)
def _x_log_x_table(bits: int) -> Array:
    """x log2 x for the whole numbers from 0 to 2^bits."""
    whole = np.arange(2.0**bits + 1)
    return whole * np.log2(np.maximum(whole, 1))
