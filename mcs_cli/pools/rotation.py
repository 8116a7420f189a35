"""Rotation forest's pool (Rodríguez, Kuncheva and Alonso 2006)."""

from typing import Annotated

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.members.model import Projection
from mcs_cli.pools.pool import Fitted, IndependentPool, Size, Trainer

MOST_ROWS = 2000  # for finding principal axes


class Rotation(IndependentPool):
    """Each member on the principal axes of random blocks of columns."""

    size: Size = 10
    block_size: Annotated[Count, "inputs in a block"] = 3
    rows: Annotated[Portion, "the share of some classes' rows that gives a block its axes"] = 0.75

    def count(self, kinds: int, width: int) -> int:
        limits.require(width, limits.ROTATED_COLUMNS, "columns to rotate", "use random-subspace")
        return self.size

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        rng, sample = trainer.rng(index), trainer.sample.drawn()
        encoding = fit_encoding(sample.features)
        some = slice(None, None, len(sample.labels) // MOST_ROWS + 1)
        points, labels = encode(encoding, sample.features.rows(some)), sample.labels[some]
        labels = sample.class_list.first.argsort()[labels]
        width = points.shape[1]
        order, matrix = rng.permutation(width), np.zeros((width, width), np.float32)
        for start in range(0, width, self.block_size):
            block = order[start : start + self.block_size]
            classes = rng.random(sample.classes) < 0.5
            classes[labels[rng.integers(len(labels))]] = True
            own = points[:, block][classes[labels]]
            own = own[rng.integers(len(own), size=max(1, round(self.rows * len(own))))]
            own -= own.mean(axis=0)
            matrix[block[:, None], block] = np.linalg.eigh(own.T @ own)[1]
        return trainer.fit(index, projection=Projection(encoding=encoding, matrix=matrix))
