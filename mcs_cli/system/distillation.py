"""Distilling any system into one net (Zhao 2017). The system is the teacher that the net copies."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.data import category_statistics
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features, Labelled
from mcs_cli.data.neighbours import jittered, nearest_others
from mcs_cli.members.bp import NetOptions, Width
from mcs_cli.members.model import Model

SWAP_CHANCE = 0.5  # that a synthetic row takes a feature from the neighbour


class DistilledNet(NetOptions):
    """One net fitted to the fused class scores. Only the net is kept."""

    kind = "distil"

    hidden: Width = "wide"
    augment: Annotated[int, Ge(0), Le(1_000_000), "synthetic rows that the teacher also labels"] = 0

    def fit(self, rows: Labelled, teacher: Callable[[Features], Array], rng: Rng) -> Model:
        """Fit the net to the scores (row, class) that `teacher` gives, as a `bp` member's model."""
        features = rows.features
        if self.augment:
            synthetic = munge(features, self.augment, rng)
            features = Features(np.vstack([features.values, synthetic]), features.levels)
        targets = teacher(features)

        # Like any built-in member, the net sees the classes in the order of their first appearance,
        # and a column of many categories as statistics.
        class_order = rows.class_list.first
        statistics = _fit_category_statistics(rows)
        if statistics is not None:
            features = category_statistics.transform(statistics, features)
        net = self.fit_net(features, normalise(targets[:, class_order]), rng)
        return Model(
            columns=None, projection=None, statistics=statistics, seen=class_order, state=net
        )


def _fit_category_statistics(rows: Labelled) -> category_statistics.Statistics | None:
    """The statistics of the columns with too many categories to code one-hot, if there are any."""
    columns = np.flatnonzero(rows.features.levels > category_statistics.MOST_LEVELS)
    if not len(columns):
        return None
    labels_by_appearance = rows.class_list.first.argsort()[rows.labels]
    relabelled = replace(rows, labels=labels_by_appearance)
    statistics, _ = category_statistics.cross_fit(rows.features, relabelled, columns)
    return statistics


def munge(features: Features, count: int, rng: Rng) -> Array:
    """Synthetic rows (count, column), by MUNGE (Bucilă et al. 2006).

    Each is a random row that takes about half of its features from its nearest neighbour. A number
    so taken is also moved, by a normal step as large as the two rows' difference.
    """
    drawn = rng.integers(len(features), size=count)
    distinct, position_in_distinct = np.unique(drawn, return_inverse=True)
    points = jittered(encode(fit_encoding(features), features), rng)
    nearest = nearest_others(points, 1, distinct)[position_in_distinct, 0]
    originals = features.values[drawn]
    neighbours = features.values[nearest]

    is_numeric = features.levels == 0
    step_sizes = np.nan_to_num(np.abs(originals - neighbours)) * is_numeric
    is_swapped = rng.random(originals.shape) < SWAP_CHANCE
    moved = neighbours + step_sizes * rng.standard_normal(originals.shape)
    return np.where(is_swapped, moved, originals)
