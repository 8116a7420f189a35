"""A column of many categories as a few numbers: each category's class shares and its count.

A training row's shares come from other rows alone, so no member can read its label from them.
"""

from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.data.folds import deal

MOST_LEVELS = 32  # that members usually take as they are
FOLDS = 10
MOST_CLASSES = 8  # the commonest get a share each


class Statistics(TypedDict):
    columns: Array
    tables: list[Array]  # for each column, (category or last a gap, number)


def cross_fit(
    features: Features, labels: Array, weights: Array, groups: Array | None, columns: Array
) -> tuple[Statistics, Features]:
    """The statistics for new rows, and these rows' own features."""
    totals = np.bincount(labels, weights)
    shown = (-totals).argsort(kind="stable")[: min(len(totals) - 1, MOST_CLASSES)]
    prior, folds = totals[shown] / totals.sum(), deal(labels, FOLDS, 0, groups)
    lines = [weights, *(weights * (labels == label) for label in shown)]
    tables, numbers = [], []
    for column in columns:
        codes, size = _codes(features, column), features.levels[column] + 2
        cells = folds * size + codes
        sums = np.stack([np.bincount(cells, line, FOLDS * size) for line in lines], axis=1)
        by_fold = sums.reshape(FOLDS, size, -1)
        whole = by_fold.sum(axis=0)
        strength = _strength(whole, prior)
        tables.append(_numbers(whole, prior, strength, whole[:, 0]))
        others = whole[codes] - by_fold[folds, codes]
        numbers.append(_numbers(others, prior, strength, others[:, 0] * FOLDS / (FOLDS - 1)))
    return {"columns": columns, "tables": tables}, _replaced(features, columns, numbers)


def transform(statistics: Statistics, features: Features) -> Features:
    pairs = zip(statistics["columns"], statistics["tables"], strict=True)
    numbers = [table[_codes(features, column)] for column, table in pairs]
    return _replaced(features, statistics["columns"], numbers)


def _codes(features: Features, column: int) -> Array:
    return np.fmin(features.values[:, column], features.levels[column]).astype(int)


def _strength(sums: Array, prior: Array) -> float:
    """How many rows the prior is worth, by the share of variance that lies between categories."""
    counts, hits = sums[sums[:, 0] > 0, :1], sums[sums[:, 0] > 0, 1:]
    scatter = ((hits - counts * prior) ** 2 / counts).sum() / (prior * (1 - prior)).sum()
    between = (scatter - len(counts) + 1) / max(counts.sum() - len(counts), 1)
    return float(np.clip(1 / max(between, 1e-9) - 1, 1, 100))


def _numbers(sums: Array, prior: Array, strength: float, counts: Array) -> Array:
    shares = (sums[:, 1:].clip(0) + strength * prior) / (sums[:, :1].clip(0) + strength)
    shares = shares.clip(1e-6, 1 - 1e-6)
    return np.column_stack([np.log(shares / (1 - shares)), np.log1p(counts.clip(0))])


def _replaced(features: Features, columns: Array, numbers: list[Array]) -> Features:
    kept = np.setdiff1d(np.arange(features.width), columns)
    values = np.ascontiguousarray(np.hstack([features.values[:, kept], *numbers]))
    return Features(values, np.pad(features.levels[kept], (0, values.shape[1] - len(kept))))
