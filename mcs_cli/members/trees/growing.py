"""Growing binary trees on binned columns: the arrays that the kernels read and write."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.members.member import Sample
from mcs_cli.members.tree_kernels.binning import bin_columns
from mcs_cli.members.tree_kernels.building import build_tree
from mcs_cli.members.tree_kernels.layout import (
    BinHistogram,
    Bins,
    DrawnRows,
    GrowingSpace,
    Growth,
    LocalClasses,
    TreeArrays,
)
from mcs_cli.members.trees import Trees

SORTED_AT_ONCE = 64  # columns, since their sort orders take as much memory as their values
WEIGHT_ROUNDING = 1e-9  # by which a sum of weights may fall short of `min_leaf`


class Grower:
    """Grows any number of trees on one sample, all in the same working memory.

    `min_leaf` is the least weight in a leaf, and `min_rows` the least number of rows. `smoothing`
    is added to each class's weight in a leaf. `Growth` describes the other options.
    """

    def __init__(
        self,
        sample: Sample,
        most_bins: int,
        tries: int,
        min_leaf: float,
        min_rows: int = 1,
        max_depth: int | None = None,
        random_cuts: bool = False,
        entropy: bool = False,
        smoothing: float = 0.0,
    ) -> None:
        rows = len(sample.labels)
        self.labels = sample.labels
        self.classes = sample.classes
        self.bins = _binned(sample.features, most_bins)
        self.growth = Growth(
            tries=tries,
            max_depth=max_depth or rows,
            random_cuts=random_cuts,
            entropy=entropy,
            weight_to_exceed=min_leaf - WEIGHT_ROUNDING if min_leaf > 1 else 0.0,
            min_rows=min_rows,
            prior_weight=smoothing * self.classes,
        )
        most_levels = int(self.bins.levels.max())
        widest = 1 + max(min(most_bins, rows), most_levels)
        self.space = _growing_space(rows, sample.features.width, widest, self.classes)
        self.tree = _room_for_tree(rows, most_levels)

    def grow(self, weights: Array, seed: int) -> Trees:
        """One tree, from the sample's rows with these weights."""
        drawn = weights.nonzero()[0]
        rows = DrawnRows(
            indices=drawn.astype(np.uint32),
            labels=self.labels[drawn].astype(np.uint32),
            weights=weights[drawn],
        )
        self.space.random_state[0] = seed
        tree = self.tree
        nodes, words, values = build_tree(self.bins, rows, self.growth, self.space, tree)
        return Trees(
            roots=np.zeros(1, np.int64),
            tests=tree.tests[:nodes].copy(),
            links=tree.links[:nodes].copy(),
            cuts=tree.cuts[:nodes].copy(),
            sets=tree.sets[:words].copy(),
            labels=tree.labels[:values].copy(),
            values=tree.values[:values].copy(),
            classes=self.classes,
        )


def _binned(features: Features, most_bins: int) -> Bins:
    """The columns in at most so many bins of numbers. Members on the same rows share them."""
    key = ("bins", most_bins)
    if key in features.memo:
        return features.memo[key]

    columns = features.by_column
    bins_of_numbers = min(most_bins, len(features))
    room = features.width * (bins_of_numbers + 1) + int(features.levels.sum())
    bins = Bins(
        codes=np.empty(columns.shape, np.uint16),
        starts=np.zeros(features.width + 1, np.int64),
        low=np.zeros(room),
        high=np.zeros(room),
        levels=features.levels,
    )
    for first in range(0, features.width, SORTED_AT_ONCE):
        orders = columns[first : first + SORTED_AT_ONCE].argsort(axis=1)
        bin_columns(columns, orders, first, most_bins, bins)
    features.memo[key] = bins
    return bins


def _growing_space(rows: int, width: int, bins: int, classes: int) -> GrowingSpace:
    """Working memory for trees on `width` columns, of which none has more than `bins` bins."""
    local_classes = LocalClasses(
        of_label=np.full(classes, -1, np.int64),
        of_row=np.empty(rows, np.uint32),
        labels=np.empty(classes, np.int64),
        weights=np.empty(classes),
    )
    histogram = BinHistogram(
        weights=np.zeros(bins * classes),
        row_counts=np.zeros(bins, np.int64),
        marks=np.zeros(bins // 64 + 1, np.int64),
        occupied=np.zeros(bins, np.int64),
        sort_keys=np.empty(bins),
        left_weights=np.empty(classes),
    )
    return GrowingSpace(
        classes=local_classes,
        histogram=histogram,
        columns=np.empty(width, np.int64),
        goes_right=np.empty(bins, bool),
        right_rows=DrawnRows(np.empty(rows, np.uint32), np.empty(rows, np.uint32), np.empty(rows)),
        stack=np.empty((rows + 2, 4), np.int64),
        random_state=np.empty(1, np.uint64),
    )


def _room_for_tree(rows: int, most_levels: int) -> TreeArrays:
    """Arrays that can hold the largest tree, which has a leaf for each row."""
    words_per_set = 2 + most_levels // 32 if most_levels else 0
    return TreeArrays(
        tests=np.empty(2 * rows, np.int32),
        links=np.empty(2 * rows, np.int32),
        cuts=np.empty(2 * rows),
        sets=np.empty(rows * words_per_set, np.uint32),
        labels=np.empty(rows, np.int16),
        values=np.empty(rows, np.float32),
    )
