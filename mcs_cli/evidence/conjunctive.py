"""Dempster's rule, and what Smets (1990) and Yager (1987) do with its conflict."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import as_kernel_input, row_blocks
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.masses import Combined, Masses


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


def conflict_to_empty(combined: Combined) -> Combined:
    masses, kept = combined.masses, 1 - combined.conflict[:, None]
    unnormalised = Masses(masses.sets, masses.values * kept, masses.classes)
    return Combined(unnormalised, combined.conflict, keeps_conflict=True)
