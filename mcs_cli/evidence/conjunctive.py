"""Dempster's rule, and the rules of Yager (1987), Murphy (2000) and Deng et al. (2004)."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import Array, as_kernel_input, normalise, row_blocks
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.masses import Combined, Masses, all_sets, average, membership


def dempster(sources: Sequence[Masses], times: int = 1) -> Combined:
    """Combine the sources, each taken `times` times."""
    from mcs_cli.evidence import kernels

    lattice, sources = on_lattice(sources)
    rows, size = len(sources[0]), len(lattice.sets)
    masses = [as_kernel_input(source.values) for source in sources]
    values, conflict = np.empty((rows, size)), np.empty(rows)
    scratch = np.empty((size, kernels.CHUNK))
    for block in row_blocks(rows, min(size, 256), cells=32_768):
        count = len(conflict[block])
        lifts = np.zeros(-(-count // kernels.CHUNK) * scratch.size, np.float32)
        product = np.full(len(lifts), kernels.LIFT)
        for source, own in zip(sources, masses, strict=True):
            kernels.multiply_commonalities(
                product, lifts, own[block], lattice.places(source), lattice.steps, times, scratch
            )
        commonalities, scale = np.empty((size, count)), np.empty(count)
        kernels.level(product, lifts, commonalities, scale)
        kernels.surviving(commonalities, lattice.steps_back, scale, values[block], conflict[block])
    return Combined(Masses(lattice.sets, values, sources[0].classes), conflict)


def yager(sources: Sequence[Masses], pairwise: bool = False) -> Combined:
    """Conflict goes to Θ: once, or after each source in turn."""
    if not pairwise or len(sources) < 3:
        return conflict_to_frame(dempster(sources))
    sources = on_lattice(sources)[1]
    folded = sources[0]
    for source in sources[1:]:
        folded = yager([folded, source]).masses
    return Combined(folded, dempster(sources).conflict)


def conflict_to_frame(combined: Combined) -> Combined:
    return Combined(combined.masses.discounted(1 - combined.conflict), combined.conflict)


def murphy(sources: Sequence[Masses]) -> Combined:
    """Dempster's rule on as many copies of the sources' mean as there are sources."""
    evenly = np.full((len(sources), 1), 1 / len(sources))
    return dempster([average(sources, evenly)], times=len(sources))


def deng(sources: Sequence[Masses]) -> Combined:
    """As Murphy's rule, with each source weighted by how close it is to the others."""
    return dempster([average(sources, _credibility(sources))], times=len(sources))


def _credibility(sources: Sequence[Masses]) -> Array:
    """(source, row): Σ (1 - Jousselme distance to each other source), normalised."""
    sets = all_sets(sources)
    members = membership(sets, sources[0].classes)
    shared, sizes = members @ members.T, members.sum(axis=1)
    # In these coordinates the Jousselme distance is the Euclidean one.
    axes = np.linalg.cholesky(shared / (sizes[:, None] + sizes - shared) / 2)
    own_axes = {source.sets: axes[[*map(sets.index, source.sets)]] for source in sources}
    count, rows = len(sources), len(sources[0])
    support = np.empty((rows, count))
    for block in row_blocks(rows, count * max(count, len(sets)), cells=200_000):
        points = np.stack([s.values[block] @ own_axes[s.sets] for s in sources], axis=1)
        squares = points @ points.transpose(0, 2, 1)
        lengths = np.einsum("rii->ri", squares).copy()
        squares *= -2
        squares += lengths[:, :, None]
        squares += lengths[:, None, :]
        distances = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
        support[block] = np.maximum(count - 1 - np.einsum("rij->ri", distances), 0)
    return normalise(support).T
