"""Rules on the canonical weights, which write a mass function as simple ones combined.

The simple mass function of a set A has its weight w(A) on Θ, and the rest on A. The code works on
strengths, -log w(A), which add where weights multiply. The weights exist only where m(Θ) > 0, so
a source without any mass on Θ is first discounted by `ignorance`. A set's commonality q(A) is the
mass of all its supersets.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import TINY, Array, row_blocks, row_sums
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.lattice import THETA, Lattice, on_lattice
from mcs_cli.evidence.masses import Combined, Masses, full_frame

NO_IGNORANCE = 1e-12  # a smaller m(Θ) counts as none
NO_STRENGTH = 1e-9  # a source with less strength on a set does not support that set

# From each source's strengths (set, row) to the result's, and the empty set's strength (row,).
MergeStrengths = Callable[[Iterable[Array]], tuple[Array, Array]]


def cautious(sources: Sequence[Masses], ignorance: float) -> Combined:
    """Denoeux's (2008) rule for sources that are not independent: the least of each weight."""
    return _combine_by_strengths(sources, ignorance, _strongest)


def bold(sources: Sequence[Masses], ignorance: float) -> Combined:
    """The cautious rule's dual (Denoeux 2008), which is that rule on the sets' complements."""
    classes = sources[0].classes
    require_bold_frame(classes)

    # An extra class keeps the complement of Θ from being empty.
    extra_class = 1 << classes
    wider_frame = full_frame(classes + 1)
    complemented = []
    for source in sources:
        complements = tuple(wider_frame ^ focal for focal in source.sets)
        complemented.append(Masses(complements, source.values, classes + 1))
    combined = cautious(complemented, ignorance).masses

    # Turn the sets back. Only a set with the extra class is the complement of a subset of Θ,
    # and the whole wider frame is that of the empty set, whose mass is dropped.
    columns = []
    sets = []
    for column, complement in enumerate(combined.sets):
        if complement & extra_class and complement != wider_frame:
            columns.append(column)
            sets.append(wider_frame ^ complement)
    values = combined.values[:, columns]
    masses = Masses(tuple(sets), values / np.maximum(row_sums(values), TINY), classes)
    return Combined(masses, dempster(sources).conflict)


def require_bold_frame(classes: int) -> None:
    """Refuse more classes than the bold rule can work on."""
    limits.require(classes, limits.BOLD_CLASSES, "classes", "use cautious")


def lns(sources: Sequence[Masses], ignorance: float) -> Combined:
    """For many sources (Zhou, Martin and Pan 2019): a set counts by the share that support it."""
    return _combine_by_strengths(sources, ignorance, _discounted_by_supporters)


def _strongest(by_source: Iterable[Array]) -> tuple[Array, Array]:
    """Each set's greatest strength in any source, which is its least weight."""
    strongest = np.array(-np.inf)
    strongest_empty = np.array(-np.inf)
    for strengths in by_source:
        strongest = np.maximum(strongest, strengths)
        # The empty set is not listed. Its strength brings the sum of all to log q(∅) = 0.
        strongest_empty = np.maximum(strongest_empty, -strengths.sum(axis=0))
    return strongest, strongest_empty


def _discounted_by_supporters(by_source: Iterable[Array]) -> tuple[Array, Array]:
    """Combine the sources' simple mass functions set by set, and discount each set's result.

    A set's reliability is its supporters' share among the supporters of all sets.
    """
    total_strength = np.array(0.0)
    supporters = np.array(0)
    for strengths in by_source:
        strengths[THETA] = 0  # Θ has no simple mass function
        total_strength = total_strength + strengths.clip(0)
        supporters = supporters + (strengths > NO_STRENGTH)
    reliability = supporters / np.maximum(supporters.sum(axis=0), 1)
    weights = 1 - reliability + reliability * np.exp(-total_strength)
    return -np.log(weights.clip(TINY)), np.array(0.0)


def _combine_by_strengths(
    sources: Sequence[Masses], ignorance: float, merge: MergeStrengths
) -> Combined:
    """Turn each source into strengths, merge them, and turn the result back into masses."""
    from mcs_cli.evidence.kernels import normalised_masses

    lattice, sources = on_lattice(sources)
    rows = len(sources[0])
    set_count = len(lattice.sets)
    values = np.empty((rows, set_count))
    conflict = np.empty(rows)
    # Blocks fit the cache, but keep enough rows to vectorise however many sets there are.
    for block in row_blocks(rows, min(set_count, 512), cells=65_536):
        by_source = (_strengths(lattice, source.rows(block), ignorance) for source in sources)
        strengths, empty_strength = merge(by_source)
        # Θ has no weight. Its entry is whatever makes q(∅) = 1.
        strengths[THETA] = -empty_strength - strengths[:THETA].sum(axis=0)

        log_commonalities = lattice.sum_supersets(strengths)
        log_scale = log_commonalities.max(axis=0)  # taken out, so that no row underflows
        normalised_masses(
            np.exp(log_commonalities - log_scale),
            lattice.reversed_steps,
            np.exp(log_scale),
            values[block],
            conflict[block],
        )
    return Combined(Masses(lattice.sets, values, sources[0].classes), conflict)


def _strengths(lattice: Lattice, source: Masses, ignorance: float) -> Array:
    """A source's strengths (set, row): the Möbius transform of its log commonalities."""
    masses = lattice.masses_by_set(source)
    discount_rate = np.where(masses[THETA] < NO_IGNORANCE, ignorance, 0.0)
    masses *= 1 - discount_rate
    masses[THETA] += discount_rate
    commonalities = lattice.sum_supersets(masses)
    return lattice.undo_supersets(np.log(commonalities))
