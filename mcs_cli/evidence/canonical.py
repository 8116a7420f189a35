"""Rules on the canonical weights, which write a mass function as simple ones combined.

The weights exist only where m(Θ) > 0, so a source without is first discounted by `ignorance`.
A strength here is -log(weight).
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, row_blocks, row_sums
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.lattice import Lattice, on_lattice
from mcs_cli.evidence.masses import Combined, Masses, frame

NO_IGNORANCE = 1e-12
Merge = Callable[[Iterable[Array]], tuple[Array, Array]]  # strengths (set, row); also those of ∅


def cautious(sources: Sequence[Masses], ignorance: float = 0.01) -> Combined:
    """Denoeux's (2008) rule for sources that are not independent: the least of each weight."""

    def strongest(each: Iterable[Array]) -> tuple[Array, Array]:
        most, empty = np.array(-np.inf), np.array(-np.inf)
        for strengths in each:
            most, empty = np.maximum(most, strengths), np.maximum(empty, -strengths.sum(axis=0))
        return most, empty

    return _combined(sources, ignorance, strongest)


def bold(sources: Sequence[Masses], ignorance: float = 0.01) -> Combined:
    """The cautious rule's dual (Denoeux 2008), which is that rule on the sets' complements."""
    classes = sources[0].classes
    require_bold_frame(classes)
    wider = frame(classes + 1)  # a further class keeps the complement of Θ from being empty
    flipped = [
        Masses(tuple(wider ^ s for s in one.sets), one.values, classes + 1) for one in sources
    ]
    found = cautious(flipped, ignorance).masses
    kept = [place for place, focal in enumerate(found.sets) if focal >> classes and focal != wider]
    values = found.values[:, kept]
    sets = tuple(wider ^ found.sets[place] for place in kept)
    masses = Masses(sets, values / np.maximum(row_sums(values), 1e-300), classes)
    return Combined(masses, dempster(sources).conflict)


def require_bold_frame(classes: int) -> None:
    limits.require(classes, limits.BOLD_CLASSES, "classes", "use cautious")


def lns(sources: Sequence[Masses], ignorance: float = 0.01) -> Combined:
    """For many sources (Zhou, Martin and Pan 2019): a set counts by the share that support it."""

    def by_majority(each: Iterable[Array]) -> tuple[Array, Array]:
        summed, supporters = np.array(0.0), np.array(0)
        for strengths in each:
            strengths[-1] = 0
            summed, supporters = summed + strengths.clip(0), supporters + (strengths > 1e-9)
        reliability = supporters / np.maximum(supporters.sum(axis=0), 1)
        weights = 1 - reliability + reliability * np.exp(-summed)
        return -np.log(weights.clip(1e-300)), np.array(0.0)

    return _combined(sources, ignorance, by_majority)


def _combined(sources: Sequence[Masses], ignorance: float, merge: Merge) -> Combined:
    from mcs_cli.evidence.kernels import surviving

    lattice, sources = on_lattice(sources)
    rows, size = len(sources[0]), len(lattice.sets)
    values, conflict = np.empty((rows, size)), np.empty(rows)
    for block in row_blocks(rows, min(size, 512), cells=65_536):
        strengths, empty = merge(_strengths(lattice, one.rows(block), ignorance) for one in sources)
        strengths[-1] = -empty - strengths[:-1].sum(axis=0)  # Θ has no weight: it makes q(∅) = 1
        logs = lattice.sum_supersets(strengths)
        top = logs.max(axis=0)
        surviving(
            np.exp(logs - top), lattice.steps_back, np.exp(top), values[block], conflict[block]
        )
    return Combined(Masses(lattice.sets, values, sources[0].classes), conflict)


def _strengths(lattice: Lattice, source: Masses, ignorance: float) -> Array:
    masses = lattice.spread(source)
    doubt = ignorance * (masses[-1] < NO_IGNORANCE)
    masses *= 1 - doubt
    masses[-1] += doubt
    return lattice.undo_supersets(np.log(lattice.sum_supersets(masses)))
