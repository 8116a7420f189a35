"""The focal sets' closure under intersection, on which commonalities multiply.

Working there, and not on all 2^c subsets, is what makes 26 classes possible.
"""

import functools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.evidence.masses import Masses, Sets, all_sets, frame, merged, singletons

LARGE_FRAME_SETS = 1024  # above 12 classes, the closure may have this many besides the singletons


@dataclass(frozen=True, eq=False)
class Lattice:
    sets: Sets  # not empty, smallest first, so Θ is last
    steps: Array  # (subset, superset) pairs; adding along them turns masses into commonalities
    _places: dict[Sets, Array] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def steps_back(self) -> Array:
        return self.steps[::-1].copy()

    def places(self, source: Masses) -> Array:
        """Where a source's sets are among the lattice's."""
        places = self._places.get(source.sets)
        if places is None:
            index = {focal: place for place, focal in enumerate(self.sets)}
            places = self._places[source.sets] = np.array([index[focal] for focal in source.sets])
        return places

    def spread(self, source: Masses) -> Array:
        """A source's masses as (set, row)."""
        values = np.zeros((len(self.sets), len(source)))
        values[self.places(source)] = source.values.T
        return values

    def sum_supersets(self, values: Array) -> Array:
        """The zeta transform of (set, column) values, in place."""
        return self._sweep(values, self.steps, 1.0)

    def undo_supersets(self, values: Array) -> Array:
        """The Möbius transform, in place."""
        return self._sweep(values, self.steps_back, -1.0)

    def sum_subsets(self, values: Array) -> Array:
        return self._sweep(values, self.steps_back[:, ::-1], 1.0)

    def undo_subsets(self, values: Array) -> Array:
        return self._sweep(values, self.steps[:, ::-1], -1.0)

    def _sweep(self, values: Array, steps: Array, sign: float) -> Array:
        from mcs_cli.evidence.kernels import sweep

        sweep(values.reshape(len(values), -1), np.ascontiguousarray(steps), sign)
        return values


def on_lattice(sources: Sequence[Masses]) -> tuple[Lattice, Sequence[Masses]]:
    """The sources' lattice. If it would be too large, their widest sets are made wider still.

    Each such set hands its mass to the smallest kept set around it, which claims less and never
    more. Up to 12 classes, and with Θ as the only wide set, this cannot happen.
    """
    classes = sources[0].classes
    lattice, widened = _lattice(all_sets(sources), classes)
    if not widened:
        return lattice, sources
    warnings.warn(
        f"the members' focal sets have over {LARGE_FRAME_SETS:,} intersections, "
        "so the widest were replaced by supersets before combining",
        stacklevel=2,
    )
    return lattice, [
        merged([widened.get(focal, focal) for focal in source.sets], source.values, classes)
        for source in sources
    ]


@functools.lru_cache(maxsize=64)
def _lattice(focal_sets: Sets, classes: int) -> tuple[Lattice, dict[int, int]]:
    limits.require(len(focal_sets), limits.FOCAL_SETS, "focal sets", "merge or drop rare ones")
    room = limits.FOCAL_SETS if classes <= limits.UNION_CLASSES else LARGE_FRAME_SETS + classes
    closed, left_out = {0, frame(classes), *singletons(classes)}, []
    for focal in sorted(focal_sets, key=int.bit_count):
        if focal not in closed:
            new = {focal & other for other in closed} - closed
            if len(closed) + len(new) <= room:
                closed |= new
            else:
                left_out.append(focal)
    sets = tuple(sorted(closed - {0}, key=lambda focal: (focal.bit_count(), focal)))
    widened = {a: next(b for b in sets if a & b == a) for a in left_out if a not in closed}
    return Lattice(sets, _steps(sets)), widened


def _steps(sets: Sets) -> Array:
    """A fast zeta transform: at most one step per set and class.

    Group a set's supersets by the lowest class that they add. Each group is closed under
    intersection, so it has a smallest set; taking classes from the highest down, that set holds
    the sum over its whole group at just the moment when it is needed.
    """
    steps = []
    for place, subset in enumerate(sets):
        smallest: dict[int, int] = {}
        for above in range(place + 1, len(sets)):
            if sets[above] & subset == subset:
                added = sets[above] ^ subset
                smallest.setdefault(added & -added, above)
        steps += [(-lowest, place, above) for lowest, above in smallest.items()]
    return np.array([step[1:] for step in sorted(steps)], np.int64).reshape(-1, 2)
