"""Tests between two methods on one dataset, from their differences on the same splits.

Distributions come from `scipy.special`, since `scipy.stats` takes longer to import than a report
takes to make. `stdtr` is Student's distribution function, `stdtrit` is its inverse, and `fdtrc` is
the upper tail of F.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array

TEST_NAMES = {
    "5x2cv-f": "Alpaydin's 5x2cv F test",
    "5x2cv-t": "Dietterich's 5x2cv t test",
    "corrected-t": "Nadeau and Bengio's corrected resampled t test",
    "paired-t": "the plain paired t test",
}
NOISE = 1e-12  # differences smaller than this come from rounding
UPPER_QUANTILE = 0.975  # of a two-sided 95% interval


@dataclass(frozen=True)
class Significance:
    """A test's p-value, and its t or F where that is defined."""

    p: float
    statistic: float | None = None


class SplitValues(NamedTuple):
    """One dataset's values or differences, one for each split."""

    values: Array
    test_over_train: float  # a split's test rows divided by its training rows
    rows: float = math.inf  # the distinct rows behind the values, if these are shares of rows

    @property
    def variance(self) -> float:
        """The variance of the values' mean, corrected for the rows that splits share."""
        corrected = _variance_of_mean(self.values, self.test_over_train)
        return max(corrected, _least_variance(self.values.mean(), self.rows))


class MeanInterval(NamedTuple):
    """A mean, and the ends of its 95% interval."""

    mean: float
    low: float
    high: float


def default_test(protocol: str) -> str:
    """The name of the test that suits a protocol's splits."""
    return "5x2cv-f" if protocol == "5x2cv" else "corrected-t"


def paired_test(
    test: str, differences: Array, test_over_train: float, rows: float = math.inf
) -> Significance:
    """A two-sided test, named as in TEST_NAMES, of whether the mean difference is 0.

    Under 5x2cv, a shuffle's two folds are consecutive differences. `rows` is how many distinct
    rows stand behind a metric that is a share of them.
    """
    from scipy.special import fdtrc, stdtr

    if np.abs(differences).max() < NOISE:
        return Significance(p=1.0, statistic=0.0)
    variance = _variance_for_test(test, SplitValues(differences, test_over_train, rows))
    if variance < NOISE**2:  # nothing shows how far the difference would vary on other rows
        return Significance(p=1.0)

    shuffles = len(differences) // 2
    if test == "5x2cv-f":
        f = float((differences**2).mean() / variance)
        return Significance(p=float(fdtrc(2 * shuffles, shuffles, f)), statistic=f)
    if test == "5x2cv-t":
        difference = differences[0]  # Dietterich's numerator is the first fold's alone
        freedom = shuffles
    else:
        difference = differences.mean()
        freedom = len(differences) - 1
    t = float(difference / variance**0.5)
    return Significance(p=float(2 * stdtr(freedom, -abs(t))), statistic=t)


def _variance_for_test(test: str, sample: SplitValues) -> float:
    """The variance by which a test scales the difference."""
    if test == "paired-t":
        return _variance_of_mean(sample.values, test_over_train=0.0)
    if test == "corrected-t":
        return sample.variance
    # The 5x2cv tests take the variance of a single fold, which tests on half of the rows.
    by_shuffle = sample.values.reshape(-1, 2)
    within_shuffles = 2 * by_shuffle.var(axis=1).mean()
    return max(within_shuffles, 2 * _least_variance(sample.values.mean(), sample.rows))


def _variance_of_mean(values: Array, test_over_train: float) -> float:
    """The variance of the values' mean, with Nadeau and Bengio's term for shared training rows.

    That term keeps it from shrinking to zero as splits are added.
    """
    return float((1 / len(values) + test_over_train) * values.var(ddof=1))


def _least_variance(difference: float, rows: float) -> float:
    """A floor for the variance of a difference between two shares of the same rows.

    Splits reuse the rows, so methods that differ on two rows may do so in every split, and the
    difference then looks steadier than it is.
    """
    share = min(abs(difference), 1)
    return share * max(1 - share, 1 / rows) / rows


def mean_interval(samples: Sequence[SplitValues], exact: bool = False) -> MeanInterval:
    """The mean over datasets of their mean values, with its 95% interval.

    Degrees of freedom are Welch's. Values that never vary are certain only if they are `exact`,
    or if their mean is 0.
    """
    from scipy.special import stdtrit

    dataset_means = [sample.values.mean() for sample in samples]
    mean = float(np.mean(dataset_means))
    splits = np.array([len(sample.values) for sample in samples])
    unbounded = MeanInterval(mean, -np.inf, np.inf)
    if splits.min() < 2 or math.isnan(mean):
        return unbounded

    variances = np.array([sample.variance for sample in samples])
    total_variance = variances.sum()
    if total_variance < NOISE**2:
        if exact or abs(mean) <= NOISE:
            return MeanInterval(mean, mean, mean)
        return unbounded

    freedom = total_variance**2 / (variances**2 / (splits - 1)).sum()
    half_width = float(stdtrit(freedom, UPPER_QUANTILE) * total_variance**0.5 / len(samples))
    return MeanInterval(mean, mean - half_width, mean + half_width)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for testing several hypotheses at once.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(p_values, kind="stable")
    hypotheses_left = np.arange(len(p_values), 0, -1)
    scaled = np.take(p_values, order) * hypotheses_left
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()
