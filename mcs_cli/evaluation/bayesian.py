"""Bayesian comparison with a region of practical equivalence (Benavoli et al. 2017).

Differences between -`rope` and `rope` are in that region: too small to matter.
"""

import functools
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.paired import NOISE, SplitValues

DRAWS = 50_000  # from the posterior of the signed-rank test
PRIOR_WEIGHT = 0.5  # of its pseudo-observation, where each dataset has the weight 1


class Chances(NamedTuple):
    """The probabilities that the true difference is above the region, within it, or below it."""

    better: float
    equivalent: float
    worse: float


def correlated_t(sample: SplitValues, rope: float) -> Chances:
    """The correlated t test, for the differences on one dataset's splits.

    The posterior of the mean difference is Student's t, with the corrected variance.
    """
    from scipy.special import stdtr  # Student's distribution function

    mean = float(sample.values.mean())
    standard_error = max(sample.variance**0.5, NOISE)
    freedom = len(sample.values) - 1
    worse = float(stdtr(freedom, (-rope - mean) / standard_error))
    better = float(stdtr(freedom, (mean - rope) / standard_error))
    return Chances(better, max(0.0, 1 - better - worse), worse)


def signed_rank(differences: Array, rope: float) -> Chances:
    """The Bayesian signed-rank test, for one difference on each of several datasets.

    It gives how often each of the three outcomes is the likeliest for a further dataset.
    """
    likeliest = signed_rank_draws(differences, rope).argmax(axis=1)
    shares = np.bincount(likeliest, minlength=3) / DRAWS
    return Chances(*shares.tolist())


def signed_rank_draws(differences: Array, rope: float) -> Array:
    """Draws from the signed-rank test's posterior, as (draw, better or equivalent or worse).

    The prior is a Dirichlet process with one pseudo-observation at 0.
    """
    values = np.append(0.0, differences)
    weights = _dirichlet_weights(len(differences))
    # The mean of a pair of values is beyond the region if their sum is beyond twice its edge.
    pair_sums = values[:, None] + values
    better = _weight_of_positive_pairs(pair_sums - 2 * rope, weights)
    worse = _weight_of_positive_pairs(-pair_sums - 2 * rope, weights)
    return np.column_stack([better, 1 - better - worse, worse])


def _weight_of_positive_pairs(margins: Array, weights: Array) -> Array:
    """For each draw, the summed weight of the pairs whose margin is positive. Zero counts half.

    `margins` is (value, value) and `weights` is (draw, value). A pair's weight is the product.
    """
    is_positive = np.heaviside(margins, 0.5).astype(np.float32)
    return np.einsum("dv,dv->d", weights @ is_positive, weights)


@functools.lru_cache(maxsize=1)
def _dirichlet_weights(datasets: int) -> Array:
    """Random weights (draw, value) for the pseudo-observation and then for each dataset."""
    concentrations = np.append(PRIOR_WEIGHT, np.ones(datasets))
    return np.random.default_rng(0).dirichlet(concentrations, DRAWS).astype(np.float32)
