"""The weighted-average family: Dempster's rule on as many copies of a mean as there are sources.

Its rules differ only in how they weigh the sources for that mean. Every function of weights here
returns an array (source, row) that sums to 1 over the sources.
"""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import TINY, Array, normalise, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Combined, Masses, all_sets, average, membership, values_on_sets

LEAST_DIVERGENCE = 1e-12  # so that identical sources weigh the same
LEAST_COSINE = 1e-12  # a smaller sum of cosines is zero, but for rounding
BLOCK_CELLS = 200_000  # the numbers in a working array; few enough to stay in the cache


def combine_average(sources: Sequence[Masses], weights: Array) -> Combined:
    """Combine the sources' weighted mean with itself, taking it once for each source."""
    mean = average(sources, weights)
    return dempster([mean], times=len(sources))


def even_weights(sources: Sequence[Masses]) -> Array:
    """Murphy (2000): all sources weigh the same. One column stands for every row."""
    return np.full((len(sources), 1), 1 / len(sources))


def deng_weights(sources: Sequence[Masses]) -> Array:
    """Deng et al. (2004): a source's support is Σ (1 - Jousselme's distance to another source)."""
    count = len(sources)
    rows = len(sources[0])
    cells_per_row = count * max(count, len(all_sets(sources)))
    support = np.empty((rows, count))
    for block in row_blocks(rows, cells_per_row, cells=BLOCK_CELLS):
        block_sources = [source.rows(block) for source in sources]
        distance_to_others = np.einsum("rij->ri", distances(block_sources))
        support[block] = np.maximum(count - 1 - distance_to_others, 0)
    return normalise(support).T


def zhang_weights(sources: Sequence[Masses]) -> Array:
    """Zhang et al. (2014): a source's support is Σ cos(its pignistic vector, another source's)."""
    directions = np.array([source.pignistic() for source in sources])
    directions /= np.linalg.norm(directions, axis=2, keepdims=True)
    # The product with the sum of all directions includes the source's cosine of 1 with itself.
    support = np.einsum("srk,rk->rs", directions, directions.sum(axis=0)) - 1
    return normalise(np.where(support > LEAST_COSINE, support, 0)).T


def yuan_weights(sources: Sequence[Masses]) -> Array:
    """Yuan et al. (2016): Deng's weight times the source's information volume."""
    weights = deng_weights(sources) * _information_volumes(sources)
    return normalise(weights.T).T


def xiao_weights(sources: Sequence[Masses]) -> Array:
    """Xiao (2019): a source's information volume, over its mean divergence from the others."""
    divergence = np.maximum(_divergence_from_others(sources), LEAST_DIVERGENCE)
    weights = _information_volumes(sources) / divergence
    return normalise(weights.T).T


def distances(sources: Sequence[Masses]) -> Array:
    """Jousselme's distance between each two sources, as (row, source, source).

    It is √(½ (m₁ - m₂)ᵀ D (m₁ - m₂)), where D[A, B] = |A ∩ B| / |A ∪ B| is Jaccard's index.
    """
    sets = all_sets(sources)
    holds = membership(sets, sources[0].classes)
    sizes = holds.sum(axis=1)
    intersections = holds @ holds.T
    jaccard = intersections / (sizes[:, None] + sizes - intersections)

    # Along the axes of a Cholesky factor of D / 2, the distance is the Euclidean one.
    axes = np.linalg.cholesky(jaccard / 2)
    points = np.stack([values_on_sets(source, sets) @ axes for source in sources], axis=1)
    # With the first source at the origin, those that equal it are exactly 0 apart.
    points -= points[:, :1].copy()

    # ‖a - b‖² = -2 a·b + ‖a‖² + ‖b‖², worked out in place.
    squares = points @ points.transpose(0, 2, 1)
    squared_norms = np.einsum("rii->ri", squares).copy()
    squares *= -2
    squares += squared_norms[:, :, None]
    squares += squared_norms[:, None, :]
    np.maximum(squares, 0, out=squares)
    return np.sqrt(squares, out=squares)


def entropy(source: Masses) -> Array:
    """Deng's entropy of each row, in bits: -Σ m(A) log₂(m(A) / (2^|A| - 1))."""
    sizes = membership(source.sets, source.classes).sum(axis=1)
    log_subsets = sizes + np.log2(1 - 0.5**sizes)  # log₂(2^|A| - 1), which cannot overflow
    return _shannon_entropy(source.values) + source.values @ log_subsets


def _information_volumes(sources: Sequence[Masses]) -> Array:
    """exp(Deng's entropy) as (source, row), scaled so that each row's largest is 1."""
    entropies = np.array([entropy(source) for source in sources])
    return np.exp(entropies - entropies.max(axis=0))


def _divergence_from_others(sources: Sequence[Masses]) -> Array:
    """The sum of each source's Jensen-Shannon divergences from the others, as (source, row)."""
    sets = all_sets(sources)
    rows = len(sources[0])
    totals = np.zeros((len(sources), rows))
    for block in row_blocks(rows, len(sources) * len(sets), cells=BLOCK_CELLS):
        masses = np.array([values_on_sets(source.rows(block), sets) for source in sources])
        entropies = _shannon_entropy(masses)
        for i in range(1, len(sources)):  # source i against each earlier source
            entropy_of_mean = _shannon_entropy((masses[:i] + masses[i]) / 2)
            divergences = entropy_of_mean - (entropies[:i] + entropies[i]) / 2
            totals[:i, block] += divergences
            totals[i, block] += divergences.sum(axis=0)
    return totals


def _shannon_entropy(masses: Array) -> Array:
    """-Σ m log₂ m over the last axis."""
    logs = np.log2(np.maximum(masses, TINY))
    return -np.einsum("...k,...k->...", masses, logs)
