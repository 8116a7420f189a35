"""A score on one set of rows with its interval, and the paired difference of two such scores."""

import math
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation import built_in_metrics
from mcs_cli.evaluation.gains import LEAST_VARIANCE, LEVEL, Gain, pseudo_values
from mcs_cli.evaluation.metric import Answers, Metric

FEWEST_BLOCKS = 10  # with fewer independent cases, the jackknife says nothing reliable
# Besides the metrics in percent, these lie between 0 and 1; and these are at most 1.
AREAS = (built_in_metrics.roc_auc, built_in_metrics.pr_auc)
CORRELATIONS = (built_in_metrics.mcc, built_in_metrics.kappa)


class Score(NamedTuple):
    """A metric's value and its interval, whose ends are NaN if there are too few cases."""

    value: float
    low: float
    high: float
    standard_error: float
    stand_ins: Array  # the jackknife's, for each block of rows


def score_with_interval(metric: Metric, answers: Answers, blocks: Array) -> Score:
    """Score the answers, with an interval by the jackknife over `blocks` of rows."""
    if blocks.max() + 1 < FEWEST_BLOCKS:
        return Score(metric.score(answers), math.nan, math.nan, math.nan, np.zeros(0))
    values = pseudo_values(metric, answers, blocks)
    value = float(values[0])
    stand_ins = values[1:]
    error = math.sqrt(stand_ins.var() / (len(stand_ins) - 1))
    reach = _t_quantile(len(stand_ins))

    function = getattr(metric, "function", None)
    if (metric.percent or function in AREAS) and 0 <= value <= 1:
        low, high = _wilson(value, _effective_rows(metric, answers, value, error), reach)
    elif metric.better == "lower" and value > error:  # a loss has a long tail of bad rows
        factor = math.exp(reach * error / value)
        low = value / factor
        high = value * factor
    else:
        low = value - reach * error
        high = value + reach * error
    if function in CORRELATIONS:
        high = min(high, 1.0)
    return Score(value, low, high, error, stand_ins)


def paired_gain(first: Score, second: Score, direction: int, unseen: float) -> Gain:
    """How much better the first score is, on the same rows. `unseen` is from `unseen_share`."""
    from scipy.special import stdtr

    estimate = direction * (first.value - second.value)
    blocks = len(first.stand_ins)
    if not blocks:
        return Gain(estimate, math.nan, math.nan, math.nan)
    typical_variance = (first.stand_ins.var() + second.stand_ins.var()) / 2
    variance = (first.stand_ins - second.stand_ins).var() + unseen * typical_variance
    error = math.sqrt(max(variance, LEAST_VARIANCE) / (blocks - 1))
    reach = _t_quantile(blocks) * error
    p = 2 * stdtr(blocks - 1, -abs(estimate) / error)
    return Gain(estimate, estimate - reach, estimate + reach, float(p))


def _t_quantile(blocks: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(blocks - 1, (1 + LEVEL) / 2))


def _effective_rows(metric: Metric, answers: Answers, share: float, error: float) -> float:
    """How many independent rows would give a plain share this standard error.

    A few rows that are all right show no error, so the number is at most what the rows are worth.
    """
    class_sizes = answers.counts.actual[answers.counts.actual > 0]
    is_constant = error**2 < LEAST_VARIANCE or share in (0, 1)
    if not metric.classwise:
        most = class_sizes.sum()
    elif is_constant:
        most = class_sizes.min()
    else:
        most = len(class_sizes) ** 2 / (1 / class_sizes).sum()  # as for the mean of their recalls
    if is_constant:
        return float(most)
    return float(min(most, share * (1 - share) / error**2))


def _wilson(share: float, rows: float, z: float) -> tuple[float, float]:
    """Wilson's interval for a share, which stays between 0 and 1."""
    added = z**2 / rows
    middle = (share + added / 2) / (1 + added)
    reach = math.sqrt(added * share * (1 - share) + added**2 / 4) / (1 + added)
    return max(middle - reach, 0.0), min(middle + reach, 1.0)
