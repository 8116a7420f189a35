"""The weighted-average family: Dempster's rule on as many copies of a mean as there are sources."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array, normalise, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Combined, Masses, all_sets, average, membership, on_sets

LEAST_DIVERGENCE = 1e-12  # identical sources weigh the same


def combine_average(sources: Sequence[Masses], weights: Array) -> Combined:
    return dempster([average(sources, weights)], times=len(sources))


def even_weights(sources: Sequence[Masses]) -> Array:
    """Murphy (2000). All weights are (source, row), and sum to 1 over the sources."""
    return np.full((len(sources), 1), 1 / len(sources))


def deng_weights(sources: Sequence[Masses]) -> Array:
    """Deng et al. (2004): Σ (1 - Jousselme's distance to each other source)."""
    count, rows = len(sources), len(sources[0])
    support = np.empty((rows, count))
    for block in row_blocks(rows, count * max(count, len(all_sets(sources))), cells=200_000):
        summed = np.einsum("rij->ri", distances([source.rows(block) for source in sources]))
        support[block] = np.maximum(count - 1 - summed, 0)
    return normalise(support).T


def zhang_weights(sources: Sequence[Masses]) -> Array:
    """Zhang et al. (2014): Σ of the cosines between pignistic vectors."""
    vectors = np.array([source.pignistic() for source in sources])
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    cosines = np.einsum("srk,rk->rs", vectors, vectors.sum(axis=0)) - 1
    return normalise(np.where(cosines > 1e-12, cosines, 0)).T


def yuan_weights(sources: Sequence[Masses]) -> Array:
    """Yuan et al. (2016): Deng's weight times exp(Deng's entropy)."""
    return normalise((deng_weights(sources) * _volumes(sources)).T).T


def xiao_weights(sources: Sequence[Masses]) -> Array:
    """Xiao (2019): exp(Deng's entropy) over the mean Jensen-Shannon divergence from the others."""
    sets = all_sets(sources)
    divergence = np.zeros((len(sources), len(sources[0])))
    for block in row_blocks(len(sources[0]), len(sources) * len(sets), cells=200_000):
        values = np.array([on_sets(source.rows(block), sets) for source in sources])
        own = _shannon(values)
        for i in range(1, len(sources)):
            pairs = _shannon((values[:i] + values[i]) / 2) - (own[:i] + own[i]) / 2
            divergence[:i, block] += pairs
            divergence[i, block] += pairs.sum(axis=0)
    return normalise((_volumes(sources) / np.maximum(divergence, LEAST_DIVERGENCE)).T).T


def distances(sources: Sequence[Masses]) -> Array:
    """Jousselme's, as (row, source, source)."""
    sets = all_sets(sources)
    members = membership(sets, sources[0].classes)
    shared, sizes = members @ members.T, members.sum(axis=1)
    # In these coordinates it is the Euclidean distance.
    axes = np.linalg.cholesky(shared / (sizes[:, None] + sizes - shared) / 2)
    points = np.stack([on_sets(source, sets) @ axes for source in sources], axis=1)
    points -= points[:, :1].copy()  # equal sources then lie exactly together
    squares = points @ points.transpose(0, 2, 1)
    lengths = np.einsum("rii->ri", squares).copy()
    squares *= -2
    squares += lengths[:, :, None]
    squares += lengths[:, None, :]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def entropy(source: Masses) -> Array:
    """Deng's, in bits, for each row."""
    sizes = membership(source.sets, source.classes).sum(axis=1)
    return _shannon(source.values) + source.values @ (sizes + np.log2(1 - 0.5**sizes))


def _volumes(sources: Sequence[Masses]) -> Array:
    entropies = np.array([*map(entropy, sources)])
    return np.exp(entropies - entropies.max(axis=0))


def _shannon(values: Array) -> Array:
    return -np.einsum("...k,...k->...", values, np.log2(np.maximum(values, 1e-300)))
