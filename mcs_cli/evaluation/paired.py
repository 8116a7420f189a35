"""Tests between two methods on one dataset, from their differences on the same splits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array

NAMES = {
    "5x2cv-f": "Alpaydin's 5x2cv F test",
    "5x2cv-t": "Dietterich's 5x2cv t test",
    "corrected-t": "Nadeau and Bengio's corrected resampled t test",
    "paired-t": "the plain paired t test",
}
NOISE = 1e-12  # differences smaller than this come from rounding


@dataclass(frozen=True)
class Significance:
    p: float
    statistic: float | None = None


class SplitValues(NamedTuple):
    """One dataset's values or differences, one for each split."""

    values: Array
    test_over_train: float
    rows: float = math.inf

    @property
    def variance(self) -> float:
        """Of their mean."""
        corrected = variance_of_mean(self.values, self.test_over_train)
        return max(corrected, least_variance(self.values.mean(), self.rows))


def default_test(protocol: str) -> str:
    return "5x2cv-f" if protocol == "5x2cv" else "corrected-t"


def least_variance(difference: float, rows: float) -> float:
    """Of a difference between two shares of the same rows, however steady the splits make it look.

    Splits reuse the rows, so methods that differ on two rows may do so in every split.
    """
    share = min(abs(difference), 1)
    return share * max(1 - share, 1 / rows) / rows


def compare(
    test: str, differences: Array, test_over_train: float, rows: float = math.inf
) -> Significance:
    """A two-sided test. Under 5x2cv, a shuffle's two folds are consecutive differences.

    `rows` is how many distinct rows stand behind a metric that is a share of them.
    """
    from scipy.special import fdtrc, stdtr

    if np.abs(differences).max() < NOISE:
        return Significance(1.0, 0.0)
    if test.startswith("5x2cv"):
        shuffles = len(differences) // 2
        variance = 2 * differences.reshape(-1, 2).var(axis=1).mean()
    else:
        variance = variance_of_mean(differences, test_over_train * (test == "corrected-t"))
    if test != "paired-t":
        variance = max(
            variance, least_variance(differences.mean(), rows) * (1 + test.startswith("5x2cv"))
        )
    if variance < NOISE**2:  # nothing shows how far it would vary on other rows
        return Significance(1.0)
    if test == "5x2cv-f":
        f = float((differences**2).mean() / variance)
        return Significance(float(fdtrc(2 * shuffles, shuffles, f)), f)
    dietterich = test == "5x2cv-t"
    t = float((differences[0] if dietterich else differences.mean()) / variance**0.5)
    return Significance(
        float(2 * stdtr(shuffles if dietterich else len(differences) - 1, -abs(t))), t
    )


def variance_of_mean(values: Array, test_over_train: float) -> float:
    """With Nadeau and Bengio's term for overlapping training sets: it never shrinks to zero."""
    return float((1 / len(values) + test_over_train) * values.var(ddof=1))


def interval(samples: Sequence[SplitValues], exact: bool = False) -> tuple[float, float, float]:
    """The mean over datasets of their mean values, with its 95% interval.

    Degrees of freedom are Welch's. Values that never vary are certain only if they are `exact`.
    """
    from scipy.special import stdtrit

    mean = float(np.mean([values.mean() for values, *_ in samples]))
    if min(len(values) for values, *_ in samples) < 2 or math.isnan(mean):
        return mean, -np.inf, np.inf
    parts = np.array([sample.variance for sample in samples])
    if parts.sum() < NOISE**2:
        return (mean, -np.inf, np.inf) if abs(mean) > NOISE and not exact else (mean, mean, mean)
    freedom = parts.sum() ** 2 / (parts**2 / [len(values) - 1 for values, *_ in samples]).sum()
    reach = float(stdtrit(freedom, 0.975) * parts.sum() ** 0.5 / len(samples))
    return mean, mean - reach, mean + reach


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for testing several hypotheses at once.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order, adjusted = np.argsort(p_values, kind="stable"), np.empty(len(p_values))
    scaled = np.take(p_values, order) * np.arange(len(p_values), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()
