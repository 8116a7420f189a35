"""The cautious rule (Denoeux 2008), for sources that are not independent."""

from collections.abc import Sequence

import numpy as np

from mcs_cli.core.arrays import row_blocks
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.masses import Combined, Masses

NO_IGNORANCE = 1e-12


def cautious(sources: Sequence[Masses], ignorance: float = 0.01) -> Combined:
    """The minimum of the sources' canonical weights, normalised.

    Those weights exist only where m(Θ) > 0, so a source without is discounted by `ignorance`.
    """
    from mcs_cli.evidence.kernels import surviving

    lattice, sources = on_lattice(sources)
    rows, size = len(sources[0]), len(lattice.sets)
    values, conflict = np.empty((rows, size)), np.empty(rows)
    for block in row_blocks(rows, min(size, 512), cells=65_536):
        # -log(weight) of each set, and of the empty one; the smallest weight is the largest here.
        strongest, empty = np.array(-np.inf), np.array(-np.inf)
        for source in sources:
            masses = lattice.spread(source.rows(block))
            doubt = ignorance * (masses[-1] < NO_IGNORANCE)
            masses *= 1 - doubt
            masses[-1] += doubt
            strengths = lattice.undo_supersets(np.log(lattice.sum_supersets(masses)))
            strongest = np.maximum(strongest, strengths)
            empty = np.maximum(empty, -strengths.sum(axis=0))
        strongest[-1] = -empty - strongest[:-1].sum(axis=0)  # Θ has no weight: it makes q(∅) = 1
        logs = lattice.sum_supersets(strongest)
        top = logs.max(axis=0)
        surviving(
            np.exp(logs - top), lattice.steps_back, np.exp(top), values[block], conflict[block]
        )
    return Combined(Masses(lattice.sets, values, sources[0].classes), conflict)
