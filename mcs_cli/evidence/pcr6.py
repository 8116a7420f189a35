"""PCR6 (Martin and Osswald 2006): conflict returns to the sets that caused it, in proportion.

Take one focal set from each source. If such a tuple has an empty intersection, each set X in it
gets the share m(X) / Σm of the product of the masses. Since 1 / Σm = ∫ exp(-t Σm) dt, and the
integrand is a product over the sources, each value of t costs one conjunctive combination, and no
tuple is ever listed.
"""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array, normalise, row_blocks
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.lattice import Lattice, on_lattice
from mcs_cli.evidence.masses import Combined, Masses

# The trapezoids of the integral, which make it good to about 1e-9.
FIRST_NODE = -3
NODE_SPACING = 0.4
TAIL_FALL = 1e10  # they end where the integrand has fallen by this factor


def pcr6(sources: Sequence[Masses]) -> Combined:
    """Combine the sources conjunctively, and hand the conflict back to the sets that caused it."""
    lattice, sources = on_lattice(sources)
    set_count = len(lattice.sets)
    conjunctive = dempster(sources)
    values = conjunctive.masses.values * (1 - conjunctive.conflict)[:, None]

    # The coefficients of inclusion and exclusion: they sum to 1 over the subsets of any set in
    # the lattice, and so tell a tuple with an intersection from one without.
    coefficients = lattice.undo_subsets(np.ones((set_count, 1)))[:, :, None]
    most_focal_sets = max(len(source.sets) for source in sources)
    nodes, widths = _quadrature(len(sources), most_focal_sets)

    # Blocks fit the cache, but keep enough rows to vectorise however many sets there are.
    cells_per_row = min(len(sources) * min(set_count, 256), 3000)
    for block in row_blocks(len(values), cells_per_row, cells=100_000):
        block_sources = [source.rows(block) for source in sources]
        # Both arrays are (set, source, row).
        masses = np.stack([lattice.masses_by_set(source) for source in block_sources], axis=1)
        integral = np.zeros(masses.shape)
        for t, width in zip(nodes, widths, strict=True):
            damped = masses * np.exp(-t * masses)
            integral += width * _conflicting_products(lattice, damped, coefficients)
        values[block] += np.einsum("ksr,ksr->rk", integral, masses)

    redistributed = Masses(lattice.sets, normalise(np.maximum(values, 0)), sources[0].classes)
    return Combined(redistributed, conjunctive.conflict)


def _conflicting_products(lattice: Lattice, masses: Array, coefficients: Array) -> Array:
    """For each set and source, sum the products of the conflicting tuples that include the pair.

    `masses` and the result are (set, source, row). The masses need not sum to 1. The conflicting
    tuples are all tuples, less those whose sets intersect.
    """
    of_all_tuples = _product_of_others(masses.sum(axis=0, keepdims=True))
    others_commonality = _product_of_others(lattice.sum_supersets(masses.copy()))
    others_commonality *= coefficients
    of_intersecting_tuples = lattice.sum_subsets(others_commonality)
    return masses * (of_all_tuples - of_intersecting_tuples)


def _product_of_others(factors: Array) -> Array:
    """For each source in factors (set, source, row), the product over all the other sources."""
    from mcs_cli.evidence.kernels import multiply_others

    products = np.ones(factors.shape)
    multiply_others(factors, products)
    return products


def _quadrature(sources: int, focal_sets: int) -> tuple[Array, Array]:
    """The values of t at which the integrand is taken, and the width that each stands for.

    They are trapezoids of equal width in u, where t = exp(u - exp(-u)) / sources.
    """
    # Each source's damped masses sum to at most focal_sets / (e t), which bounds the integrand.
    last_t = focal_sets / np.e * TAIL_FALL ** (1 / sources)
    u = np.arange(FIRST_NODE, np.log(last_t * sources) + NODE_SPACING, NODE_SPACING)
    t = np.exp(u - np.exp(-u)) / sources
    widths = NODE_SPACING * t * (1 + np.exp(-u))  # du times dt/du
    return t, widths
