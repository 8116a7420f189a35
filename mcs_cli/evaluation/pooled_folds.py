"""Scoring one method on the folds of one repeat, the same way during a run and after it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcs_cli.evaluation.metric import Answers, Metric

MOST_JACKKNIFED = 20


class Scored(NamedTuple):
    values: list[float]  # for each fold
    # If the folds were pooled they share one value. Tests then use these, which vary as the
    # folds' own values would: jackknife pseudo-values around the pooled one.
    spread: list[float] | None = None


def lacks_a_class(truths: Sequence[np.ndarray]) -> bool:
    """Whether some fold lacks a class that another has."""
    kinds = [np.count_nonzero(np.bincount(truth)) for truth in truths]
    return bool(min(kinds) < np.count_nonzero(np.bincount(np.concatenate(truths))))


def score_folds(metric: Metric, folds: Sequence[Answers], pooled: bool) -> Scored:
    if not (pooled and metric.classwise):
        return Scored([metric.score(fold) for fold in folds])
    count, whole = len(folds), Answers.joined(folds)
    value = metric.score(whole)
    if count > MOST_JACKKNIFED:
        return Scored([value] * count, [math.nan] * count)
    owner = np.repeat(np.arange(count), [len(fold.truth) for fold in folds])
    without = np.array([metric.score(whole.rows(owner != fold)) for fold in range(count)])
    return Scored([value] * count, (value + (count - 1) * (without.mean() - without)).tolist())
