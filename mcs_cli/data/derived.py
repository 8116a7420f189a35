"""Columns that are derived from others: arithmetic on pairs, and the class shares of combinations.

A combination is one or more columns whose values, taken together, serve as a category. Its values
are known by their hashes, and only if enough training rows have them.
"""

import itertools
from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, differing_cells, places_among
from mcs_cli.data import category_statistics
from mcs_cli.data.copies import MIXER, first_of_each
from mcs_cli.data.features import Features
from mcs_cli.data.folds import Rows
from mcs_cli.data.kinds import FEWEST_NAMED_ROWS

PAIRED_NUMBERS = 7  # the best so many columns of numbers are added, multiplied and so on
SUMMED_NUMBERS = 6  # every three of so many are added too
PAIRED_CATEGORIES = 8  # and so many of few values are combined in pairs
REPEATING_NUMBERS = 8  # so many columns of numbers that repeat also count as categories
FEW_VALUES = 32  # in a column of numbers that is paired as if it held categories
REPEATING_SHARE = 0.5  # of the rows have a value that enough others have, if numbers repeat
MOST_PLAIN_LEVELS = 4  # a column of more categories is replaced by their shares
MOST_SHARES = 120  # columns, over all combinations but single categories
PAIR_OPERATIONS = 4  # as `_arithmetic` has them
MIXING_ROUNDS = 2  # of a value's hash


class Derived(TypedDict):
    """How to derive the columns for new rows."""

    pairs: Array  # (2, pair): the columns of numbers to do arithmetic on
    triples: Array  # (3, triple): those to add up
    combined: Array  # the columns of one combination after another
    starts: Array  # (combination,): where each starts in `combined`
    keys: Array  # uint64, sorted: the hashes of all combinations' known values
    # (key, statistic), and then a row for each combination's unknown values
    statistics: Array
    replaced: Array  # the columns of categories that are left out
    first_rows: NotRequired["FirstRows"]  # only while a model is explained; it is never saved


def fit_derived(features: Features, rows: Rows, ranking: Array) -> tuple[Derived, Features]:
    """What to derive for new rows, and the training rows' features with the derived columns.

    `ranking` has the useful columns, the best first. A training row's shares come from other rows.
    """
    counted = np.arange(len(features)) if rows.weights is None else np.flatnonzero(rows.weights)
    if rows.copies is not None:
        counted = counted[first_of_each(rows.copies[counted])]
    share_count = min(rows.labels.max(), category_statistics.MOST_CLASSES) + 1
    replaced = np.flatnonzero(features.levels > MOST_PLAIN_LEVELS)
    numbers, further = _choose(features, counted, ranking)
    combinations: list[tuple[int, ...]] = [(column,) for column in replaced.tolist()]
    combinations += further[: MOST_SHARES // share_count]

    sizes = np.array([len(combination) for combination in combinations], int)
    derived = Derived(
        pairs=_subsets(numbers[:PAIRED_NUMBERS], 2),
        triples=_subsets(numbers[:SUMMED_NUMBERS], 3),
        combined=np.array(list(itertools.chain(*combinations)), int),
        starts=sizes.cumsum() - sizes,
        keys=np.zeros(0, np.uint64),
        statistics=np.zeros((0, 0)),
        replaced=replaced,
    )
    added = [_arithmetic(derived, features)]
    if combinations:
        hashes = _hashes(derived, features)
        derived["keys"], derived["statistics"], shares = _fit_shares(hashes, rows, counted)
        added.append(shares)
    return derived, features.replacing(replaced, added)


def with_derived(derived: Derived, features: Features) -> Features:
    """New rows' features with the derived columns."""
    if "first_rows" in derived:
        return derived["first_rows"].with_derived(derived, features)
    return features.replacing(derived["replaced"], _derived_columns(derived, features))


class FirstRows:
    """What was derived from the first rows, so that variants of them need only a part anew."""

    def __init__(self) -> None:
        self._values: Array | None = None

    def with_derived(self, derived: Derived, features: Features) -> Features:
        """As `with_derived`. The first call must have ended before threads make others."""
        if self._values is None or features.values.shape != self._values.shape:
            result = features.replacing(derived["replaced"], _derived_columns(derived, features))
            if self._values is None:
                self._values = features.values
                self._result = result
            return result

        is_changed = np.asarray(differing_cells(features.values, self._values).any(axis=0))
        if not is_changed.any():
            return self._result
        kept = np.delete(np.arange(features.width), derived["replaced"])
        changed = np.flatnonzero(is_changed[kept])
        part, is_in_part = _part_that_reads(derived, is_changed)
        values = self._result.values.copy()
        values[:, changed] = features.values[:, kept[changed]]
        if is_in_part.any():
            places = len(kept) + np.flatnonzero(is_in_part)
            values[:, places] = np.hstack(_derived_columns(part, features))
        return self._result.with_values(values)


def _derived_columns(derived: Derived, features: Features) -> list[Array]:
    """Blocks (row, column) of the arithmetic's results, and of the combinations' statistics."""
    added = [_arithmetic(derived, features)]
    if len(derived["starts"]):
        hashes = _hashes(derived, features)
        places = places_among(hashes, derived["keys"])
        for_unknown = len(derived["keys"]) + np.arange(hashes.shape[1])
        statistics = derived["statistics"][np.where(places < 0, for_unknown, places)]
        added.append(statistics.reshape(len(features), hashes.shape[1] * statistics.shape[2]))
    return added


def _part_that_reads(derived: Derived, is_wanted: Array) -> tuple[Derived, Array]:
    """What is derived from any of the wanted columns, and which of all derived columns that is."""
    pairs = is_wanted[derived["pairs"]].any(axis=0)
    triples = is_wanted[derived["triples"]].any(axis=0)
    sizes = np.diff(derived["starts"], append=len(derived["combined"]))
    combination_of_place = np.repeat(np.arange(len(sizes)), sizes)
    combinations = np.isin(
        np.arange(len(sizes)), combination_of_place[is_wanted[derived["combined"]]]
    )
    of_known = np.ones(len(derived["keys"]), bool)
    part = Derived(
        pairs=derived["pairs"][:, pairs],
        triples=derived["triples"][:, triples],
        combined=derived["combined"][combinations[combination_of_place]],
        starts=sizes[combinations].cumsum() - sizes[combinations],
        keys=derived["keys"],
        statistics=derived["statistics"][np.append(of_known, combinations)],
        replaced=derived["replaced"],
    )
    of_statistics = np.repeat(combinations, derived["statistics"].shape[1])
    return part, np.concatenate([np.tile(pairs, PAIR_OPERATIONS), triples, of_statistics])


def _choose(
    features: Features, counted: Array, ranking: Array
) -> tuple[list[int], list[tuple[int, ...]]]:
    """The numbers for arithmetic and the combinations for shares, each the best first."""
    numbers = []
    few_valued = []
    repeating = []
    for column in ranking.tolist():
        if features.levels[column] > 0:
            few_valued.append(column)
            continue
        _, counts = np.unique(features.values[counted, column], return_counts=True)
        if len(counts) > 2:  # arithmetic on a flag says little
            numbers.append(column)
        if len(counts) <= FEW_VALUES:
            few_valued.append(column)
        elif counts[counts >= FEWEST_NAMED_ROWS].sum() >= REPEATING_SHARE * len(counted):
            repeating.append((column,))
    combinations = repeating[:REPEATING_NUMBERS] + _pairs_of(few_valued[:PAIRED_CATEGORIES])
    return numbers, combinations


def _pairs_of(columns: list[int]) -> list[tuple[int, ...]]:
    """Every pair, with those among the first columns first."""
    pairs: list[tuple[int, ...]] = []
    for place, second in enumerate(columns):
        for first in columns[:place]:
            pairs.append((first, second))
    return pairs


def _subsets(columns: list[int], size: int) -> Array:
    """Every choice of so many of the columns, as (size, choice)."""
    choices = list(itertools.combinations(columns, size))
    return np.array(choices, int).reshape(-1, size).T.copy()


def _arithmetic(derived: Derived, features: Features) -> Array:
    """Each pair's sum, difference, product and ratio, and each triple's sum. Infinity is a gap."""
    first, second = features.values.T[derived["pairs"]]
    with np.errstate(all="ignore"):
        totals = features.values.T[derived["triples"]].sum(axis=0)
        results = np.vstack(
            [first + second, first - second, first * second, first / second, totals]
        ).T
    results[np.isinf(results)] = np.nan
    return results


def _hashes(derived: Derived, features: Features) -> Array:
    """A hash (row, combination) of each combination's columns and values."""
    columns = derived["combined"]
    values = features.values.take(columns, axis=1) + 0.0  # -0.0 and 0.0 differ in their bits
    values[np.isnan(values)] = np.nan  # and so may two NaNs
    hashes = values.view(np.uint64) + (columns + 1).astype(np.uint64) * MIXER
    for _ in range(MIXING_ROUNDS):
        hashes ^= hashes >> np.uint64(32)
        hashes *= MIXER
    return np.add.reduceat(hashes, derived["starts"], axis=1)


def _fit_shares(hashes: Array, rows: Rows, counted: Array) -> tuple[Array, Array, Array]:
    """The `keys` and `statistics` for these hashes, and the rows' statistics out of fold."""
    keys_by_combination = []
    codes = np.empty(hashes.shape)
    for place, column in enumerate(hashes.T):
        distinct, counts = np.unique(column[counted], return_counts=True)
        keys = distinct[counts >= FEWEST_NAMED_ROWS]
        keys_by_combination.append(keys)
        codes[:, place] = places_among(column, keys)
    codes[codes < 0] = np.nan
    levels = np.array([len(keys) for keys in keys_by_combination])
    everything = np.arange(len(levels))
    fitted, out_of_fold = category_statistics.cross_fit(Features(codes, levels), rows, everything)

    keys = np.concatenate(keys_by_combination)
    order = keys.argsort()
    of_known = np.vstack([table[:-2] for table in fitted["tables"]])
    of_unknown = [table[-2] for table in fitted["tables"]]  # which were given as gaps
    return keys[order], np.vstack([of_known[order], *of_unknown]), out_of_fold.values
