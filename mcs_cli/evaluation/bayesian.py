"""Bayesian comparison with a region of practical equivalence (Benavoli et al. 2017)."""

import functools
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.paired import NOISE, SplitValues

DRAWS, PRIOR = 50_000, 0.5


class Chances(NamedTuple):
    """That the differences are, in truth, above the region, within it, or below it."""

    better: float
    equivalent: float
    worse: float


def correlated_t(sample: SplitValues, rope: float) -> Chances:
    """On one dataset. The posterior is Student's, with the corrected variance."""
    from scipy.special import stdtr

    mean, spread = float(sample.values.mean()), max(sample.variance**0.5, NOISE)
    worse, better = stdtr(
        len(sample.values) - 1, np.array([-rope - mean, mean - rope]) / spread
    ).tolist()
    return Chances(better, max(0.0, 1 - better - worse), worse)


def signed_rank(differences: Array, rope: float) -> Chances:
    """Across datasets: how often each of the three is the likeliest for a further dataset."""
    likeliest = signed_rank_draws(differences, rope).argmax(axis=1)
    return Chances(*(np.bincount(likeliest, minlength=3) / DRAWS).tolist())


def signed_rank_draws(differences: Array, rope: float) -> Array:
    """(draw, better or equivalent or worse), from a Dirichlet process with a pseudo-row at 0."""
    values = np.append(0.0, differences)
    sums, weights = values[:, None] + values, _weights(len(differences))
    better, worse = (
        np.einsum(
            "di,di->d",
            weights @ np.heaviside(side * sums - 2 * rope, 0.5).astype(np.float32),
            weights,
        )
        for side in (1, -1)
    )
    return np.column_stack([better, 1 - better - worse, worse])


@functools.lru_cache(maxsize=1)
def _weights(datasets: int) -> Array:
    return np.random.default_rng(0).dirichlet([PRIOR, *[1.0] * datasets], DRAWS).astype(np.float32)
