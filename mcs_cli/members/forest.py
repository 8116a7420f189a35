"""A CART tree, random forests (Breiman 2001) and extra trees (Geurts et al. 2006)."""

import time
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, normalise, row_sums
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.trees import PRIOR_ROWS, Trees, check_trees, join_trees, leaf_sums
from mcs_cli.members.trees.distinct import MinDistinct, find_originals, weights_on_originals

# The most bins for a column of numbers. A lone tree needs fine cuts; a forest averages coarse ones.
TREE_BINS = 4095
FOREST_BINS = 255
LEFT_OVER_VOTES = 0.5  # in trees: the part of a forest's vote that all classes share


class ClassShareTrees(Member[Trees]):
    """Trees whose leaves hold class shares, which sum to less than 1.

    The rest is shared evenly among the classes, so that none gets an exact zero.
    """

    def predict_proba(self, state: Trees, features: Features) -> Array:
        sums = leaf_sums(state, features)
        left_over = np.maximum(1 - row_sums(sums), 0)
        return normalise(sums + left_over / state["classes"])

    def check_state(self, state: Trees, levels: Array, classes: int) -> None:
        check_trees(state, levels)


class Tree(ClassShareTrees):
    """An unpruned binary tree (CART), which splits categories into two sets."""

    criterion: Annotated[Literal["gini", "entropy"], "what a split reduces"] = "gini"
    max_depth: Annotated[Count | None, "levels at most; 1 is a stump"] = None
    min_samples_leaf: Annotated[Count, "rows in a leaf at least"] = 1

    def fit(self, sample: Sample) -> Trees:
        from mcs_cli.members.trees.growing import Grower

        grower = Grower(
            sample,
            most_bins=TREE_BINS,
            tries=sample.features.width,
            min_leaf=self.min_samples_leaf,
            max_depth=self.max_depth,
            entropy=self.criterion == "entropy",
            smoothing=PRIOR_ROWS / sample.classes,
        )
        return grower.grow(sample.weights, sample.seed)


class Forest(ClassShareTrees):
    """Unpruned trees that try a few random columns at each node, as one member."""

    trees: Annotated[int, Ge(1), Le(10_000), "how many"] = 100
    extra: Annotated[bool, "extra trees: random cuts on all rows, not bootstraps"] = False
    min_leaf: Annotated[Count, "rows in a leaf at least"] = 1
    max_rows: Annotated[Count | None, "grow each tree on a sample of this many rows"] = None
    features: Annotated[Portion | None, "the share of columns to try; by default √columns"] = None
    min_distinct: MinDistinct = 1

    def fit(self, sample: Sample) -> Trees:
        from mcs_cli.members.trees.growing import Grower

        grower = Grower(
            sample,
            most_bins=FOREST_BINS,
            tries=self._columns_to_try(sample.features.width),
            min_leaf=self.min_leaf,
            min_rows=self.min_distinct,
            random_cuts=self.extra,
        )
        eligible_rows = sample.weights.nonzero()[0]
        originals = find_originals(sample) if self.min_distinct > 1 else None
        grown = []
        for seed in sample.rng.integers(2**63, size=self.trees).tolist():
            weights = self._draw_weights(sample, eligible_rows)
            if originals is not None:
                weights = weights_on_originals(weights, originals)
            grown.append(grower.grow(weights, seed))
            if time.monotonic() > sample.deadline:
                break
        forest = join_trees(grown, sample.features.levels)
        forest["values"] /= len(grown) + LEFT_OVER_VOTES
        return forest

    def _columns_to_try(self, width: int) -> int:
        if self.features is None:
            return max(1, round(width**0.5))
        return max(1, round(self.features * width))

    def _draw_weights(self, sample: Sample, eligible_rows: Array) -> Array:
        """One tree's row weights: the sample's, times how often each row is drawn."""
        available = len(eligible_rows)
        size = min(available, self.max_rows or available)
        if not self.extra:
            drawn = eligible_rows[sample.rng.integers(available, size=size)]
        elif size < available:
            drawn = sample.rng.choice(eligible_rows, size, replace=False)
        else:
            return sample.weights
        return sample.weights * np.bincount(drawn, minlength=len(sample.weights))
