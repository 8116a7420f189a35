"""The focal sets' closure under intersection, on which commonalities multiply.

Working there, and not on all 2^c subsets, is what makes 26 classes possible.
"""

import functools
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.evidence.masses import (
    Masses,
    Sets,
    all_sets,
    full_frame,
    merge_repeated_sets,
    singletons,
)

LARGE_FRAME_SETS = 1024  # above 12 classes, the closure may have this many besides the singletons
THETA = -1  # the position of Θ among a lattice's sets


@dataclass(frozen=True, eq=False)
class Lattice:
    """Sets that are closed under intersection, with fast sums over their supersets and subsets.

    The four transforms work in place, on arrays whose first axis runs over the sets.
    """

    sets: Sets  # without the empty set; smallest first, so Θ is last
    steps: Array  # (subset, superset) pairs; adding along them turns masses into commonalities
    _positions: dict[Sets, Array] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def reversed_steps(self) -> Array:
        """The steps from last to first. Subtracting along them turns commonalities into masses."""
        return self.steps[::-1].copy()

    def positions(self, source: Masses) -> Array:
        """The position of each of the source's focal sets among the lattice's sets."""
        positions = self._positions.get(source.sets)
        if positions is None:
            position_of = {focal: position for position, focal in enumerate(self.sets)}
            positions = np.array([position_of[focal] for focal in source.sets])
            self._positions[source.sets] = positions
        return positions

    def masses_by_set(self, source: Masses) -> Array:
        """The source's masses as a new array (lattice set, row)."""
        values = np.zeros((len(self.sets), len(source)))
        values[self.positions(source)] = source.values.T
        return values

    def sum_supersets(self, values: Array) -> Array:
        """Replace each set's value by the sum over its supersets: the zeta transform."""
        return _sweep(values, self.steps, 1.0)

    def undo_supersets(self, values: Array) -> Array:
        """Invert `sum_supersets`: the Möbius transform."""
        return _sweep(values, self.reversed_steps, -1.0)

    def sum_subsets(self, values: Array) -> Array:
        """Replace each set's value by the sum over its subsets."""
        return _sweep(values, self.reversed_steps[:, ::-1], 1.0)

    def undo_subsets(self, values: Array) -> Array:
        """Invert `sum_subsets`."""
        return _sweep(values, self.steps[:, ::-1], -1.0)


def _sweep(values: Array, steps: Array, sign: float) -> Array:
    """For each (target, source) in `steps`, add sign * values[source] to values[target]."""
    from mcs_cli.evidence.kernels import sweep

    sweep(values.reshape(len(values), -1), np.ascontiguousarray(steps), sign)
    return values


def on_lattice(sources: Sequence[Masses]) -> tuple[Lattice, Sequence[Masses]]:
    """The sources' lattice, and the sources with all of their focal sets in it.

    If the lattice would be too large, the widest focal sets are left out of it. Each such set hands
    its mass to the smallest kept set around it, which claims less and never more. Up to 12 classes,
    and with Θ as the only wide set, this cannot happen.
    """
    classes = sources[0].classes
    lattice, replacements = _build_lattice(all_sets(sources), classes)
    if not replacements:
        return lattice, sources
    warnings.warn(
        f"the members' focal sets have over {LARGE_FRAME_SETS:,} intersections, "
        "so the widest were replaced by supersets before combining",
        stacklevel=2,
    )
    widened = []
    for source in sources:
        sets = [replacements.get(focal, focal) for focal in source.sets]
        widened.append(merge_repeated_sets(sets, source.values, classes))
    return lattice, widened


@functools.lru_cache(maxsize=64)
def _build_lattice(focal_sets: Sets, classes: int) -> tuple[Lattice, dict[int, int]]:
    """The lattice, and for each focal set that found no room in it the superset to use instead."""
    limits.require(len(focal_sets), limits.FOCAL_SETS, "focal sets", "merge or drop rare ones")
    closure = _close_under_intersection(focal_sets, classes)
    sets = tuple(sorted(closure - {0}, key=lambda focal: (focal.bit_count(), focal)))
    left_out = [focal for focal in focal_sets if focal not in closure]
    replacements = {focal: _smallest_superset(focal, sets) for focal in left_out}
    return Lattice(sets, _zeta_steps(sets)), replacements


def _close_under_intersection(focal_sets: Sets, classes: int) -> set[int]:
    """∅, Θ, the singletons, and as many focal sets with their intersections as there is room for.

    Small sets are taken first.
    """
    if classes <= limits.UNION_CLASSES:
        most_sets = limits.FOCAL_SETS
    else:
        most_sets = LARGE_FRAME_SETS + classes
    closure = {0, full_frame(classes), *singletons(classes)}
    for focal in sorted(focal_sets, key=int.bit_count):
        if focal in closure:
            continue
        new_sets = {focal & other for other in closure} - closure
        if len(closure) + len(new_sets) <= most_sets:
            closure |= new_sets
    return closure


def _smallest_superset(focal: int, sets: Sets) -> int:
    """The first of a lattice's sets that holds all of `focal`."""
    for candidate in sets:
        if focal & candidate == focal:
            return candidate
    return sets[THETA]


def _zeta_steps(sets: Sets) -> Array:
    """The (subset, superset) positions of a fast zeta transform: at most one per set and class.

    Group a set's supersets by the lowest class that they add. Each group is closed under
    intersection, so it has a smallest set; taking classes from the highest down, that set holds
    the sum over its whole group at just the moment when it is needed.
    """
    steps_by_class: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for position, subset in enumerate(sets):
        smallest_in_group: dict[int, int] = {}
        for later in range(position + 1, len(sets)):
            if sets[later] & subset == subset:
                added = sets[later] ^ subset
                lowest_added = added & -added  # its lowest bit
                smallest_in_group.setdefault(lowest_added, later)
        for lowest_added, superset in smallest_in_group.items():
            steps_by_class[lowest_added].append((position, superset))

    steps = []
    for lowest_added in sorted(steps_by_class, reverse=True):
        steps.extend(steps_by_class[lowest_added])
    return np.array(steps, np.int64).reshape(-1, 2)
