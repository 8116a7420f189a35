"""Rotation forest's pool (Rodríguez, Kuncheva and Alonso 2006)."""

from typing import Annotated

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.members.preparation import Projection
from mcs_cli.pools.pool import FittedMember, IndependentPool, Size, Trainer

MOST_ROWS = 2000  # enough to find the principal axes of a few columns
CLASS_CHANCE = 0.5  # that a class's rows take part in finding a block's axes


class Rotation(IndependentPool):
    """Each member on the principal axes of random blocks of columns."""

    chooses_columns = True

    size: Size = 10
    block_size: Annotated[Count, "inputs in a block"] = 3
    rows: Annotated[Portion, "the share of some classes' rows that gives a block its axes"] = 0.75

    def member_count(self, kinds: int, width: int) -> int:
        limits.require(width, limits.ROTATED_COLUMNS, "columns to rotate", "use random-subspace")
        return self.size

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        rng = trainer.rng(index)
        sample = trainer.sample.nonzero_rows()
        encoding = fit_encoding(sample.features)

        stride = len(sample.labels) // MOST_ROWS + 1
        # Not a slice, whose rows would not be contiguous: the encoder would be compiled again.
        evenly_spaced = np.arange(0, len(sample.labels), stride)
        points = encode(encoding, sample.features.rows(evenly_spaced))
        # Classes are numbered as they first appear, so that their spelling changes no draw.
        labels = sample.class_list.appearance_ranks[sample.labels[evenly_spaced]]

        width = points.shape[1]
        shuffled_columns = rng.permutation(width)
        rotation = np.zeros((width, width), np.float32)
        for start in range(0, width, self.block_size):
            block = shuffled_columns[start : start + self.block_size]
            rows = self._draw_rows(labels, sample.classes, rng)
            rotation[np.ix_(block, block)] = _principal_axes(points[:, block][rows])
        return trainer.fit(index, projection=Projection(encoding=encoding, matrix=rotation))

    def _draw_rows(self, labels: Array, classes: int, rng: Rng) -> Array:
        """The positions of a bootstrap sample from the rows of a random subset of the classes."""
        is_chosen = rng.random(classes) < CLASS_CHANCE
        random_row = rng.integers(len(labels))
        is_chosen[labels[random_row]] = True  # so that the subset has some rows
        candidates = np.flatnonzero(is_chosen[labels])
        draws = max(1, round(self.rows * len(candidates)))
        return candidates[rng.integers(len(candidates), size=draws)]


def _principal_axes(points: Array) -> Array:
    """All the principal axes of points (row, column), one in each column."""
    centred = points - points.mean(axis=0)
    _, eigenvectors = np.linalg.eigh(centred.T @ centred)
    return eigenvectors
