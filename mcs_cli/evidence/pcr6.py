"""PCR6 (Martin and Osswald 2006): conflict returns to the sets that caused it, in proportion.

A tuple of focal sets with an empty intersection gives its set X the share m(X) / Σm of its
product. Since 1 / Σm = ∫ exp(-t Σm) dt, and the integrand is a product over the sources, each
value of t costs one conjunctive combination, and no tuple is ever listed.
"""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array, normalise, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.lattice import Lattice, on_lattice
from mcs_cli.evidence.masses import Combined, Masses

STEP = 0.4


def pcr6(sources: Sequence[Masses]) -> Combined:
    lattice, sources = on_lattice(sources)
    agreed = dempster(sources)
    values = agreed.masses.values * (1 - agreed.conflict)[:, None]
    count, size = len(sources), len(lattice.sets)
    # Σ of these over the lattice's subsets of any of its sets is 1: inclusion and exclusion.
    signs = lattice.undo_subsets(np.ones((size, 1)))[:, :, None]
    times, widths = _quadrature(count, max(len(source.sets) for source in sources))
    for block in row_blocks(len(values), min(count * min(size, 256), 3000), cells=100_000):
        masses = np.stack([lattice.spread(source.rows(block)) for source in sources], axis=1)
        returned = np.zeros(masses.shape)
        for time, width in zip(times, widths, strict=True):
            returned += width * _conflicting(lattice, masses * np.exp(-time * masses), signs)
        values[block] += np.einsum("ksr,ksr->rk", returned, masses)
    shared = Masses(lattice.sets, normalise(np.maximum(values, 0)), sources[0].classes)
    return Combined(shared, agreed.conflict)


def _conflicting(lattice: Lattice, weights: Array, signs: Array) -> Array:
    """(set, source, row): the weight of the conflicting tuples that hold that set."""
    every = _others(weights.sum(axis=0, keepdims=True))
    meeting = lattice.sum_subsets(signs * _others(lattice.sum_supersets(weights.copy())))
    return weights * (every - meeting)


def _others(factors: Array) -> Array:
    """For each source (axis 1), the product over all the others."""
    from mcs_cli.evidence.kernels import multiply_others

    products = np.ones(factors.shape)
    multiply_others(factors, products)
    return products


def _quadrature(sources: int, sets: int) -> tuple[Array, Array]:
    """Trapezoids in u, where t = exp(u - exp(-u)) / sources. They are good to about 1e-9."""
    # Each source's weights sum to at most sets / (e t), so the integrand beyond this is nothing.
    end = sets / np.e * 1e10 ** (1 / sources)
    u = np.arange(-3, np.log(end * sources) + STEP, STEP)
    times = np.exp(u - np.exp(-u)) / sources
    return times, STEP * times * (1 + np.exp(-u))
