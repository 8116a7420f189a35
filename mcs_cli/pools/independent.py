"""Pools whose members differ in their rows, their columns or their seeds."""

import math
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import Columns
from mcs_cli.pools.pool import FittedMember, IndependentPool, Size, Trainer
from mcs_cli.registry.from_function import FromFunction

Draws = Annotated[Portion, "draws, as a share of the rows"]
Width = Annotated[Count | Portion, "how many, or what share"]


class Single(IndependentPool):
    """Each listed member once, on all rows and columns."""

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        return trainer.fit(index)


class EachView(Single):
    """Each listed member once on each of the dataset's views, unless it names its own `view`."""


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

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        weights = _bootstrap_weights(trainer, index, self.rows)
        return trainer.fit(index, weights)


class RandomSubspace(IndependentPool):
    """Each member on a random sample of the columns."""

    chooses_columns = True

    size: Size = 25
    features: Width = 0.5

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        columns = _random_columns(trainer, index, self.features)
        return trainer.fit(index, columns=columns)


class RandomPatches(RandomSubspace):
    """Each member on random rows and random columns (Louppe and Geurts 2012)."""

    rows: Draws = 0.5

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        weights = _bootstrap_weights(trainer, index, self.rows)
        columns = _random_columns(trainer, index, self.features)
        return trainer.fit(index, weights, columns)


class FunctionPool(FromFunction, IndependentPool):
    """A pool made from a user's function, which returns one member's weight for each row."""

    inputs = ("labels", "features", "index", "rng")

    size: Size = 25

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        sample = trainer.sample
        returned = self.call_with_inputs(
            labels=lambda: sample.labels,
            features=lambda: sample.features.values,
            index=lambda: index,
            rng=lambda: trainer.rng(index),
        )
        weights = self.checked_array(returned, "a weight for each row", sample.labels.shape)
        if weights.min() < 0 or not weights.any():
            raise InputError(f"{self.name} returned a negative weight, or only zeros")
        return trainer.fit(index, weights * sample.weights)


def bootstrap(rows: int, draws: int, rng: Rng) -> Array:
    """How often each row is drawn, in `draws` draws with replacement."""
    drawn_rows = (rng.random(draws) * rows).astype(int)
    return np.bincount(drawn_rows, minlength=rows)


def _bootstrap_weights(trainer: Trainer, index: int, share: float) -> Array:
    """Each row's weight, times how often member `index` draws that row."""
    weights = trainer.sample.weights
    draws = max(1, round(share * len(weights)))
    return weights * bootstrap(len(weights), draws, trainer.rng(index))


def _random_columns(trainer: Trainer, index: int, count_or_share: int | float) -> Columns:
    """The columns of member `index`, in rising order. A float is a share of all columns."""
    width = trainer.sample.features.width
    if isinstance(count_or_share, int):
        count = count_or_share
    else:
        count = math.ceil(count_or_share * width)
    shuffled = trainer.rng(index, "columns").permutation(width)
    return tuple(sorted(shuffled[:count].tolist()))
