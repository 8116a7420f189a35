"""Scoring one method on the folds of one repeat, the same way during a run and after it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Answers, Metric

MOST_JACKKNIFED = 20  # folds; the jackknife scores nearly all rows again for each of them


class FoldScores(NamedTuple):
    """A metric's value on each fold."""

    values: list[float]
    # If the folds were pooled they share one value. Tests then use these, which vary as the
    # folds' own values would: jackknife pseudo-values around the pooled one.
    pseudo_values: list[float] | None = None


def lacks_a_class(truths: Sequence[Array]) -> bool:
    """Whether some fold lacks a class that another has. `truths` are the folds' true labels."""
    fewest = min(_count_classes(truth) for truth in truths)
    return fewest < _count_classes(np.concatenate(truths))


def _count_classes(labels: Array) -> int:
    return int(np.count_nonzero(np.bincount(labels)))


def score_folds(metric: Metric, folds: Sequence[Answers], pooled: bool) -> FoldScores:
    """Score each fold. With `pooled`, a metric that needs every class scores their rows as one."""
    if not (pooled and metric.classwise):
        return FoldScores([metric.score(fold) for fold in folds])

    count = len(folds)
    all_rows = Answers.joined(folds)
    value = metric.score(all_rows)
    if count > MOST_JACKKNIFED:
        return FoldScores([value] * count, pseudo_values=[math.nan] * count)

    sizes = [len(fold.truth) for fold in folds]
    fold_of_row = np.repeat(np.arange(count), sizes)
    without_fold = np.empty(count)
    for fold in range(count):
        without_fold[fold] = metric.score(all_rows.rows(fold_of_row != fold))
    pseudo_values = value + (count - 1) * (without_fold.mean() - without_fold)
    return FoldScores([value] * count, pseudo_values=pseudo_values.tolist())
