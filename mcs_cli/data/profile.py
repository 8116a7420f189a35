"""How each feature was distributed in training. No two values in a profile are of one known row."""

from dataclasses import dataclass

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features

MOST_ROWS = 5000  # a sample of this many gives any share to within about 0.015
MOST_QUANTILES = 40
ROWS_PER_QUANTILE = 3  # at least, so that a small table's values are not all spelt out


@dataclass(frozen=True, eq=False)
class Profile:
    """Each feature's distribution by itself. The fields' names are keys of a saved model."""

    rows: int  # that it was measured on
    gap_shares: Array  # (feature,)
    # (quantile, feature): the middles of equal stretches of the known values; of text, its lengths
    quantiles: Array
    category_shares: list[Array]  # for each feature of categories, each one's share of all rows

    @classmethod
    def of(cls, features: Features) -> "Profile":
        """The profile of these rows, or of a sample if they are many."""
        features = sampled(features)
        values = measures_of(features)
        rows = len(values)
        known_counts = rows - np.isnan(values).sum(axis=0)
        count = min(max(rows // ROWS_PER_QUANTILE, 1), MOST_QUANTILES)
        middles = (np.arange(count) + 0.5) / count
        ranks = np.outer(middles, known_counts).astype(int)
        rising = np.sort(values, axis=0)  # with the gaps last
        quantiles = rising[ranks, np.arange(features.width)]

        category_shares = []
        for column in np.flatnonzero(features.levels > 0):
            codes = rising[: known_counts[column], column].astype(int)
            category_shares.append(np.bincount(codes, minlength=features.levels[column]) / rows)
        return cls(rows, 1 - known_counts / rows, quantiles, category_shares)

    def shares_by_feature(self, levels: Array) -> dict[int, Array]:
        """The `category_shares`, by the position of their feature."""
        nominal = np.flatnonzero(levels > 0).tolist()
        return dict(zip(nominal, self.category_shares, strict=True))

    def values_at(self, shares: Array, levels: Array) -> Array:
        """(share, feature): the values that lie so far along the rows, once those are sorted.

        Gaps are sorted last, and categories from the commonest down.
        """
        with np.errstate(divide="ignore"):
            shares_of_known = shares[:, None] / (1 - self.gap_shares)
        is_gap = shares_of_known >= 1
        ranks = (np.where(is_gap, 0, shares_of_known) * len(self.quantiles)).astype(int)
        values = np.take_along_axis(self.quantiles, ranks, axis=0)
        for feature, category_shares in self.shares_by_feature(levels).items():
            commonest_first = (-category_shares).argsort(kind="stable")
            places = category_shares[commonest_first].cumsum().searchsorted(shares)
            values[:, feature] = commonest_first.take(places, mode="clip")
        return np.where(is_gap, np.nan, values)

    def is_of(self, features: Features) -> bool:
        """Whether these rows have this very profile, as the training rows do."""
        other = Profile.of(features)
        pairs = zip(
            [self.quantiles, *self.category_shares],
            [other.quantiles, *other.category_shares],
            strict=True,
        )
        return all(np.array_equal(own, others, equal_nan=True) for own, others in pairs)

    def check(self, levels: Array) -> None:
        """Raise ValueError unless a profile from a file is of features with these levels."""
        width = len(levels)
        category_counts = [len(shares) for shares in self.category_shares]
        is_sound = (
            self.rows > 0
            and self.gap_shares.shape == (width,)
            and len(self.quantiles) > 0
            and self.quantiles.shape[1:] == (width,)
            and category_counts == levels[levels > 0].tolist()
        )
        if not is_sound:
            raise ValueError("a profile does not fit its columns")


def sampled(features: Features) -> Features:
    """The rows, or a fixed random choice of MOST_ROWS of them."""
    if len(features) <= MOST_ROWS:
        return features
    chosen = np.random.default_rng(0).choice(len(features), MOST_ROWS, replace=False)
    return features.with_values(features.values[chosen])


def measures_of(features: Features) -> Array:
    """The features' values (row, feature), with each text's length in the place of its code."""
    if features.texts is None:
        return features.values
    lengths = np.array([*map(len, features.texts.spellings), np.nan])  # a gap has the last one
    values = features.values.copy()
    for column in features.text_columns:
        codes = np.nan_to_num(values[:, column], nan=-1).astype(int)
        values[:, column] = lengths[codes]
    return values
