"""Pools that even out the classes. Only rows that are not held out are ever resampled."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array, Rng, normalise, take_rows
from mcs_cli.core.bounds import Count, Neighbours
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import jittered, nearest_others
from mcs_cli.members.member import Sample
from mcs_cli.pools.boosting import AdaBoost, boost
from mcs_cli.pools.independent import bootstrap
from mcs_cli.pools.pool import FittedMember, IndependentPool, Pool, Size, Trainer

FEWEST_ROWS = 10  # a class of one row must not cut all the others down to one
SmoteNeighbours = Annotated[Neighbours, "for SMOTE"]


class UnderBagging(IndependentPool):
    """Each member on as many rows of each class as the rarest has (Barandela et al. 2003)."""

    size: Size = 25

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        sample = trainer.sample
        rng = trainer.rng(index)
        rows_by_class = _rows_by_class(sample)
        class_size = _undersampled_size(rows_by_class)
        counts = np.zeros(len(sample.labels))
        for rows in rows_by_class:
            counts[rows] = bootstrap(len(rows), min(len(rows), class_size), rng)
        return trainer.fit(index, counts * sample.weights)


class SmoteBagging(IndependentPool):
    """Each member on a bootstrap, with its classes evened out by SMOTE (Wang and Yao 2009)."""

    size: Size = 25
    neighbours: SmoteNeighbours = 5

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        sample = trainer.sample
        rng = trainer.rng(index)
        counts = np.zeros(len(sample.labels))
        for rows in _rows_by_class(sample):
            counts[rows] = bootstrap(len(rows), len(rows), rng)
        oversampled = _with_smote(sample, counts * sample.weights, self.neighbours, rng)
        return trainer.fit(index, oversampled)


class RusBoost(AdaBoost):
    """AdaBoost, with the classes cut down to the rarest in each round (Seiffert et al. 2010)."""

    def fit(self, trainer: Trainer) -> Iterator[FittedMember]:
        # If rows counted equally, a member that always predicts the commonest class would get the
        # largest weight of all.
        weights = _balanced_weights(trainer.sample)
        return boost(trainer, range(self.size), weights, self.resample)

    def resample(self, trainer: Trainer, index: int, weights: Array) -> Array:
        sample = trainer.sample
        kept_weights = weights * _undersample(sample, trainer.rng(index))
        # Equal numbers of rows are not yet equal weights, as a rare class's rows weigh more. So
        # each class is scaled back to the total that it had in the first round.
        first_totals = np.bincount(sample.labels, _balanced_weights(sample))
        kept_totals = np.bincount(sample.labels, kept_weights)
        class_factors = first_totals / np.where(kept_totals > 0, kept_totals, 1)
        kept_weights *= class_factors[sample.labels]
        return _with_mean_of_one(kept_weights)


class SmoteBoost(AdaBoost):
    """AdaBoost, with the classes grown by SMOTE in each round (Chawla et al. 2003)."""

    neighbours: SmoteNeighbours = 5

    def resample(self, trainer: Trainer, index: int, weights: Array) -> Sample:
        return _with_smote(trainer.sample, weights, self.neighbours, trainer.rng(index))


class EasyEnsemble(Pool):
    """AdaBoost on each of several balanced samples (Liu, Wu and Zhou 2009)."""

    shares_prefix = True

    size: Annotated[Size, "balanced samples"] = 10
    rounds: Annotated[Count, "boosted members on each"] = 10

    def member_count(self, kinds: int, width: int) -> int:
        return self.size * self.rounds

    def fit(self, trainer: Trainer) -> Iterator[FittedMember]:
        sample = trainer.sample
        for first_index in range(0, self.size * self.rounds, self.rounds):
            is_kept = _undersample(sample, trainer.rng(first_index))
            balanced = sample.with_weights(sample.weights * is_kept).nonzero_rows()
            indices = range(first_index, first_index + self.rounds)
            balanced_trainer = replace(trainer, sample=balanced)
            members = list(boost(balanced_trainer, indices, balanced.weights, AdaBoost().resample))

            # Every balanced sample gets the same total weight, and the same number of members even
            # if its boosting ended early.
            weights = np.array([member["weight"] for member in members])
            for member, share in zip(members, normalise(weights), strict=True):
                yield member | {"weight": float(share)}
            for _ in range(self.rounds - len(members)):
                yield members[-1] | {"weight": 0.0}


class SelfPaced(Pool):
    """Balanced samples that turn from easy rows to hard ones (Liu et al. 2020)."""

    size: Size = 25
    bins: Annotated[Count, "levels of hardness"] = 5

    def fit(self, trainer: Trainer) -> Iterator[FittedMember]:
        sample = trainer.sample
        rows_by_class = _rows_by_class(sample)
        class_size = _undersampled_size(rows_by_class)
        all_rows = np.arange(len(sample.labels))
        true_support = np.zeros(len(all_rows))  # for each row's class, summed over members so far

        for index in range(self.size):
            rng = trainer.rng(index)
            self_paced_factor = np.tan(np.pi / 2 * index / self.size)
            is_kept = np.zeros(len(all_rows), bool)
            for rows in rows_by_class:
                hardness = 1 - true_support[rows] / max(index, 1)
                chances = self._chances(hardness, self_paced_factor)
                # Each row waits for an exponential time, at the rate of its chance. The rows with
                # the shortest waits are then a weighted draw without replacement.
                waits = rng.exponential(size=len(rows)) / chances
                shortest = waits.argsort()[:class_size]
                is_kept[rows[shortest]] = True
            member = trainer.fit(index, is_kept * sample.weights)
            yield member
            true_support += trainer.predict_proba(member)[all_rows, sample.labels]

    def _chances(self, hardness: Array, self_paced_factor: float) -> Array:
        """Each row's relative chance of being drawn, from the hardness of a class's rows.

        The rows are cut into bins by hardness. A bin's share is 1 / (its mean hardness + the
        self-paced factor), and is spread evenly over its rows.
        """
        # The two small terms keep rows that are all equally hard, or all easy, from dividing by 0.
        span = np.ptp(hardness) + 1e-12
        factor = self_paced_factor + 1e-9
        bin_of_row = (self.bins * (hardness - hardness.min()) / span).astype(int)
        bin_of_row = bin_of_row.clip(max=self.bins - 1)
        bin_sizes = np.bincount(bin_of_row)
        bin_hardness = np.bincount(bin_of_row, hardness)
        return 1 / (bin_hardness + factor * bin_sizes)[bin_of_row]


def _rows_by_class(sample: Sample) -> list[Array]:
    """The positions of the training rows of each class that has some, in order of appearance."""
    is_training_row = sample.weights > 0
    rows_by_class = []
    for label in sample.class_list.by_appearance:
        rows = np.flatnonzero(is_training_row & (sample.labels == label))
        if len(rows):
            rows_by_class.append(rows)
    return rows_by_class


def _undersampled_size(rows_by_class: list[Array]) -> int:
    """The number of rows that undersampling cuts each class down to."""
    rarest = min(len(rows) for rows in rows_by_class)
    return max(FEWEST_ROWS, rarest)


def _undersample(sample: Sample, rng: Rng) -> Array:
    """Whether each row is kept, when every class is cut down at random to the rarest's size."""
    rows_by_class = _rows_by_class(sample)
    class_size = _undersampled_size(rows_by_class)
    is_kept = np.zeros(len(sample.labels), bool)
    for rows in rows_by_class:
        kept_rows = rng.choice(rows, min(len(rows), class_size), replace=False)
        is_kept[kept_rows] = True
    return is_kept


def _balanced_weights(sample: Sample) -> Array:
    """The rows' weights as if every class had the same number of rows."""
    class_sizes = np.bincount(sample.labels, sample.weights > 0)
    return _with_mean_of_one(sample.weights / np.maximum(class_sizes, 1)[sample.labels])


def _with_mean_of_one(weights: Array) -> Array:
    """Scale the weights above 0 to a mean of 1, since members count a weight as so many rows."""
    total = weights.sum() or 1
    return weights * (np.count_nonzero(weights) / total)


class MinorityClass(NamedTuple):
    """A class that SMOTE grows."""

    rows: Array  # the positions of its training rows
    neighbours: Array  # (row, neighbour): the positions of the nearest rows of the same class
    shortfall: int  # how many rows fewer it has than the largest class


def _with_smote(sample: Sample, weights: Array, neighbours: int, rng: Rng) -> Sample:
    """The sample with these weights, and with new rows that grow each class to the largest's size.

    A new row lies between a row, its parent, and one of the parent's neighbours. It has the
    parent's label, group, time and original weight.
    """
    features = sample.features
    old_rows = len(weights)
    values = [features.values]
    origins = [np.arange(old_rows)]  # each old row itself, and then each new row's parent
    for minority in _minority_classes(sample, neighbours):
        picks = rng.integers(len(minority.rows), size=minority.shortfall)
        neighbour_picks = rng.integers(minority.neighbours.shape[1], size=minority.shortfall)
        parents = minority.rows[picks]
        partners = minority.neighbours[picks, neighbour_picks]
        values.append(_rows_between(features, parents, partners, rng))
        origins.append(parents)

    origin = np.concatenate(origins)
    return replace(
        sample,
        features=features.with_values(np.concatenate(values)),
        origins=_text_origins(sample, origin),
        labels=sample.labels[origin],
        weights=np.append(weights, sample.weights[origin[old_rows:]]),
        groups=take_rows(sample.groups, origin),
        times=take_rows(sample.times, origin),
    )


def _text_origins(sample: Sample, origin: Array) -> Array | None:
    """With text, a new row counts as a copy of its parent, whose very words it has."""
    if not sample.features.has_text:
        return None
    return origin if sample.copies is None else sample.copies[origin]


def _minority_classes(sample: Sample, neighbours: int) -> list[MinorityClass]:
    """The classes smaller than the largest. All members of a fold share one search for them."""
    memo = sample.features.memo
    training_rows = np.packbits(sample.weights > 0).tobytes()
    key = ("smote", neighbours, training_rows, sample.labels.tobytes())
    if key in memo:
        return memo[key]

    encoding = fit_encoding(sample.nonzero_rows().features)
    points = jittered(encode(encoding, sample.features), np.random.default_rng(0))
    rows_by_class = _rows_by_class(sample)
    largest = max(len(rows) for rows in rows_by_class)
    minorities = []
    for rows in rows_by_class:
        if len(rows) < largest:
            nearest_rows = rows[nearest_others(points[rows], neighbours)]
            minorities.append(MinorityClass(rows, nearest_rows, largest - len(rows)))
    memo[key] = minorities
    return minorities


def _rows_between(features: Features, parents: Array, partners: Array, rng: Rng) -> Array:
    """A random point on the line from each parent to its partner, as (row, column).

    Categories and missing values have nothing in between, so they come from the nearer end. A text
    comes from the parent.
    """
    start = features.values[parents]
    end = features.values[partners]
    gap = rng.random((len(parents), 1))
    between = start + gap * (end - start)
    nearer_end = np.where(gap < 0.5, start, end)
    is_nominal = features.levels > 0
    rows = np.where(np.isnan(between) | is_nominal, nearer_end, between)
    rows[:, features.text_columns] = start[:, features.text_columns]
    return rows
