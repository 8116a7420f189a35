"""Dempster's rule, and what Smets (1990) and Yager (1987) do with its conflict."""

import math
from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import as_kernel_input, row_blocks
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.masses import Combined, Masses


def dempster(sources: Sequence[Masses], times: int = 1) -> Combined:
    """Combine the sources by Dempster's rule, with each taken `times` times.

    A set's commonality q(A) is the mass of all its supersets. The result's commonalities are the
    products of the sources', and its masses are recovered from those and normalised.
    """
    from mcs_cli.evidence import kernels

    lattice, sources = on_lattice(sources)
    rows = len(sources[0])
    set_count = len(lattice.sets)
    source_values = [as_kernel_input(source.values) for source in sources]
    values = np.empty((rows, set_count))
    conflict = np.empty(rows)
    scratch = np.empty((set_count, kernels.CHUNK))

    # Blocks fit the cache, but keep enough rows to vectorise however many sets there are.
    for block in row_blocks(rows, min(set_count, 256), cells=32_768):
        block_rows = len(conflict[block])
        cells = math.ceil(block_rows / kernels.CHUNK) * scratch.size
        lifts = np.zeros(cells, np.float32)
        product = np.full(cells, kernels.LIFT)
        for source, masses in zip(sources, source_values, strict=True):
            positions = lattice.positions(source)
            is_focal = np.zeros(set_count, bool)  # made here, since numba is slow to compile zeros
            is_focal[positions] = True
            kernels.multiply_commonalities(
                product, lifts, masses[block], positions, is_focal, lattice.steps, times, scratch
            )

        commonalities = np.empty((set_count, block_rows))
        scale = np.empty(block_rows)
        kernels.undo_lifts(product, lifts, commonalities, scale)
        kernels.normalised_masses(
            commonalities, lattice.reversed_steps, scale, values[block], conflict[block]
        )
    return Combined(Masses(lattice.sets, values, sources[0].classes), conflict)


def yager(sources: Sequence[Masses], pairwise: bool = False) -> Combined:
    """Yager's rule: the conflict goes to Θ, once or, if `pairwise`, after each source in turn."""
    if not pairwise or len(sources) < 3:
        return conflict_to_frame(dempster(sources))
    _, sources = on_lattice(sources)  # if sets must be widened, that is done once for all
    folded = sources[0]
    for source in sources[1:]:
        folded = yager([folded, source]).masses
    return Combined(folded, dempster(sources).conflict)


def conflict_to_frame(combined: Combined) -> Combined:
    """Turn Dempster's result into Yager's, in which the conflict is mass on Θ."""
    masses = combined.masses.discounted(1 - combined.conflict)
    return Combined(masses, combined.conflict)


def conflict_to_empty(combined: Combined) -> Combined:
    """Turn Dempster's result into Smets', in which the conflict is mass on the empty set."""
    masses = combined.masses
    agreement = 1 - combined.conflict[:, None]
    unnormalised = Masses(masses.sets, masses.values * agreement, masses.classes)
    return Combined(unnormalised, combined.conflict, keeps_conflict=True)
