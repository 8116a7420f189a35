"""Distilling any system into one net (Zhao 2017). The system is the teacher that the net copies."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, Rng, non_negative_scores, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.data import category_statistics
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features, LabelledRows
from mcs_cli.data.neighbours import jittered, nearest_others
from mcs_cli.members.bp import HiddenUnits, NetOptions
from mcs_cli.members.member import Sample
from mcs_cli.members.model import Model
from mcs_cli.members.preparation import prepare, score_text, summarise_categories
from mcs_cli.registry.catalog import is_part_of_mcs
from mcs_cli.registry.from_function import checked_result

SWAP_CHANCE = 0.5  # that a synthetic row takes a feature from the neighbour


class Distillation(NetOptions):
    """Fits one net to a system's scores, on the training rows and any synthetic ones.

    A subclass defines `synthetic_rows`, `targets`, or both. It has the net's options.

    >>> class Softened(Distillation):
    ...     temperature: float = 2.0
    ...     def targets(self, scores, rows):
    ...         return scores ** (1 / self.temperature)
    """

    kind = "distil"

    hidden: HiddenUnits = "wide"

    def synthetic_rows(self, rows: LabelledRows, rng: Rng) -> Array | None:
        """More rows (row, column) for the teacher to score, coded like `rows.features.values`."""
        return None

    def targets(self, scores: Array, rows: LabelledRows) -> Array:
        """What the net is to learn, given the teacher's scores. Both are (row, class).

        The training rows come first, and then the synthetic ones.
        """
        return scores

    def fit(self, rows: LabelledRows, teacher: Callable[[Features], Array], rng: Rng) -> Model:
        """Fit the net to the scores (row, class) that `teacher` gives, as a `bp` member's model."""
        name = type(self).__name__
        is_users = not is_part_of_mcs(type(self))
        features = rows.features
        synthetic = self.synthetic_rows(rows, rng)
        if synthetic is not None:
            if is_users:
                synthetic = _checked_rows(name, synthetic, features)
            features = features.with_values(np.vstack([features.values, synthetic]))
        scores = teacher(features)
        targets = self.targets(scores, rows)
        if is_users:
            targets = non_negative_scores(
                checked_result(name, targets, "(rows, classes)", scores.shape)
            )

        # Like any built-in member, the net sees the classes in the order of their first appearance,
        # text as scores, and a column of many categories as statistics.
        class_order = rows.class_list.by_appearance
        model = Model(columns=None, projection=None, statistics=None, seen=class_order, state=None)
        sample = _by_appearance(rows)
        if features.has_text:
            sample = score_text(model, sample)
            made_up = prepare(model, features.rows(slice(len(rows.labels), None)))
            features = made_up.with_values(np.vstack([sample.features.values, made_up.values]))
        if features.levels.max() > category_statistics.MOST_LEVELS:
            summarise_categories(model, sample, category_statistics.MOST_LEVELS)
            assert model["statistics"] is not None
            features = category_statistics.transform(model["statistics"], features)
        model["state"] = self.fit_net(features, normalise(targets[:, class_order]), rng)
        return model


class DistilledNet(Distillation):
    """One net fitted to the fused class scores. Only the net is kept."""

    augment: Annotated[int, Ge(0), Le(1_000_000), "synthetic rows that the teacher also labels"] = 0

    def synthetic_rows(self, rows: LabelledRows, rng: Rng) -> Array | None:
        if not self.augment:
            return None
        return munge(rows.features, self.augment, rng)


def _checked_rows(name: str, synthetic: Array, features: Features) -> Array:
    """Synthetic rows as floats. An unknown category would send a member's kernel out of bounds."""
    synthetic = np.asarray(synthetic, float)
    if synthetic.shape[1:] != (features.width,):
        raise InputError(
            f"{name} made the shape {synthetic.shape}; its rows must be (rows, {features.width})"
        )
    if np.isinf(synthetic).any():
        raise InputError(f"{name} made rows with infinity; use NaN for a missing value")
    for column in np.flatnonzero(features.levels):
        codes = synthetic[:, column]
        is_known = np.isin(codes, features.values[:, column]) | np.isnan(codes)
        if not is_known.all():
            raise InputError(
                f"{name} made up a category in column {column}; copy codes from the training rows"
            )
    return synthetic


def _by_appearance(rows: LabelledRows) -> Sample:
    """The rows as a sample whose classes are numbered in the order of their first appearance."""
    class_list = rows.class_list
    return Sample(
        rows.features,
        class_list.appearance_ranks[rows.labels],
        np.ones(len(rows.labels)) if rows.weights is None else rows.weights,
        class_list.subset(class_list.by_appearance),
        seed=0,
        groups=rows.groups,
        times=rows.times,
    )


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
