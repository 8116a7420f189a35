"""Pools whose members differ in their rows, their columns or their seeds."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import Columns
from mcs_cli.pools.pool import Fitted, IndependentPool, Size, Trainer
from mcs_cli.registry.from_function import FromFunction

Draws = Annotated[Portion, "draws, as a share of the rows"]
Width = Annotated[Count | Portion, "how many, or what share"]


class Single(IndependentPool):
    """Each listed member once, on all rows and columns."""

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        return trainer.fit(index)


class Restarts(Single):
    """Members on all the data that differ only in their seeds."""

    size: Size = 10


class Folds(Single):
    """Each listed member as the mean of its five out-of-fold fits, with no fit on all rows."""

    averages_folds = True


class Bagging(IndependentPool):
    """Each member on a bootstrap sample of the rows."""

    size: Size = 25
    rows: Draws = 1.0

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        return trainer.fit(index, _bagged(trainer, index, self.rows))


class RandomSubspace(IndependentPool):
    """Each member on a random sample of the columns."""

    size: Size = 25
    features: Width = 0.5

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        return trainer.fit(index, columns=_columns(trainer, index, self.features))


class RandomPatches(RandomSubspace):
    """Each member on random rows and random columns (Louppe and Geurts 2012)."""

    rows: Draws = 0.5

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        weights = _bagged(trainer, index, self.rows)
        return trainer.fit(index, weights, _columns(trainer, index, self.features))


class FunctionPool(FromFunction, IndependentPool):
    inputs = ("labels", "features", "index", "rng")

    size: Size = 25

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        sample = trainer.sample
        drawn = self.call(
            labels=lambda: sample.labels,
            features=lambda: sample.features.values,
            index=lambda: index,
            rng=lambda: trainer.rng(index),
        )
        weights = self.array(drawn, "a weight for each row", sample.labels.shape)
        if weights.min() < 0 or not weights.any():
            raise InputError(f"{self.name} returned a negative weight, or only zeros")
        return trainer.fit(index, weights * sample.weights)


def bootstrap(rows: int, draws: int, rng: Rng) -> Array:
    """How often each row is drawn."""
    return np.bincount((rng.random(draws) * rows).astype(int), minlength=rows)


def _bagged(trainer: Trainer, index: int, share: float) -> Array:
    weights = trainer.sample.weights
    return weights * bootstrap(
        len(weights), max(1, round(share * len(weights))), trainer.rng(index)
    )


def _columns(trainer: Trainer, index: int, wanted: float) -> Columns:
    width = trainer.sample.features.width
    count = wanted if isinstance(wanted, int) else int(np.ceil(wanted * width))
    return tuple(sorted(trainer.rng(index, "columns").permutation(width)[:count].tolist()))
