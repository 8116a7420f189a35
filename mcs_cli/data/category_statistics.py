"""A column of many categories as a few numbers: each category's class shares and its count.

This is target encoding. A training row's shares come from other rows alone, so no member can read
its label from them.
"""

from typing import NamedTuple, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, row_sums
from mcs_cli.data.features import Features
from mcs_cli.data.folds import Rows, cut

MOST_LEVELS = 32  # the most categories that members usually take as they are
FOLDS = 10
MOST_CLASSES = 8  # the commonest classes get a share each
# Shares are shrunk towards the prior, which counts as a number of rows within these bounds.
WEAKEST_PRIOR = 1
STRONGEST_PRIOR = 100
SMALLEST_SHARE = 1e-6  # keeps the log-odds finite


class Statistics(TypedDict):
    """What replaces the columns of many categories in new rows."""

    columns: Array
    # For each column, (category, number). The last two rows are for a gap and a new category.
    tables: list[Array]


class _CategoryWeights(NamedTuple):
    """The weight of each category's rows."""

    total: Array  # (category, 1)
    by_class: Array  # (category, class that gets a share)


def cross_fit(features: Features, rows: Rows, columns: Array) -> tuple[Statistics, Features]:
    """The statistics for new rows, and the training rows' features with out-of-fold statistics."""
    weights = np.ones(len(features)) if rows.weights is None else rows.weights
    class_weights = np.bincount(rows.labels, weights)
    share_count = min(len(class_weights) - 1, MOST_CLASSES)  # the last share would add nothing
    commonest = (-class_weights).argsort(kind="stable")[:share_count]
    prior = class_weights[commonest] / class_weights.sum()
    slot_of_class = np.full(len(class_weights), share_count)  # the others all have the last slot
    slot_of_class[commonest] = np.arange(share_count)
    folds = cut(rows, FOLDS, seed=0)

    tables = []
    replacements = []
    for column in columns:
        codes = _codes(features, column)
        new_category = features.levels[column] + 1
        shape = (new_category + 1, share_count + 1)
        cells = codes * shape[1] + slot_of_class[rows.labels]
        sums = _add_up(cells, weights, shape)
        strength = _prior_strength(sums, prior)
        table = _category_numbers(sums, prior, strength, count_scale=1.0)

        # Rows in no fold keep these numbers. Those of weight 0 added nothing to the table, so may
        # read it. The others, such as the earliest in time, count as a new category.
        out_of_fold = table[np.where(weights > 0, new_category, codes)]
        for fold in folds:
            trained = _add_up(cells[fold.train], weights[fold.train], shape)
            count_scale = class_weights.sum() / trained.total[:, 0].sum()  # up to all the rows
            test_codes = codes[fold.test]
            of_test_rows = _CategoryWeights(trained.total[test_codes], trained.by_class[test_codes])
            out_of_fold[fold.test] = _category_numbers(of_test_rows, prior, strength, count_scale)
        tables.append(table)
        replacements.append(out_of_fold)
    return {"columns": columns, "tables": tables}, features.replacing(columns, replacements)


def transform(statistics: Statistics, features: Features) -> Features:
    """New rows' features, with each column of many categories replaced by its statistics."""
    replacements = []
    for column, table in zip(statistics["columns"], statistics["tables"], strict=True):
        replacements.append(table[_codes(features, column)])
    return features.replacing(statistics["columns"], replacements)


def _codes(features: Features, column: int) -> Array:
    """Each row's category as an integer. A gap has the code after the last category's."""
    return np.fmin(features.values[:, column], features.levels[column]).astype(int)


def _add_up(cells: Array, weights: Array, shape: tuple[int, int]) -> _CategoryWeights:
    """Add up the rows' weights. `cells` is each row's flat index into (category, class slot)."""
    by_slot = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
    return _CategoryWeights(row_sums(by_slot), by_slot[:, :-1])


def _prior_strength(sums: _CategoryWeights, prior: Array) -> float:
    """How many rows the prior is worth, by the share of variance that lies between categories."""
    present = sums.total[:, 0] > 0
    totals = sums.total[present]
    categories = len(totals)
    variance = max((prior * (1 - prior)).sum(), 1e-12)  # it is 0 if one class has all the weight
    scatter = ((sums.by_class[present] - totals * prior) ** 2 / totals).sum() / variance
    # Chance alone would give a scatter of one less than the number of categories.
    between = (scatter - categories + 1) / max(totals.sum() - categories, 1)
    return float(np.clip(1 / max(between, 1e-9) - 1, WEAKEST_PRIOR, STRONGEST_PRIOR))


def _category_numbers(
    sums: _CategoryWeights, prior: Array, strength: float, count_scale: float
) -> Array:
    """For each row of `sums`: the log-odds of its shrunk shares, and the log of its count."""
    shares = (sums.by_class + strength * prior) / (sums.total + strength)
    shares = shares.clip(SMALLEST_SHARE, 1 - SMALLEST_SHARE)
    counts = sums.total[:, 0] * count_scale
    return np.column_stack([np.log(shares / (1 - shares)), np.log1p(counts)])
