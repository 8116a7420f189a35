"""Mass functions for many rows at once.

A set of classes is held as a bitmask, in which bit i stands for class i. Θ is the set of all
classes, and a focal set is a set that has mass.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.arrays import Array

Sets = tuple[int, ...]


def full_frame(classes: int) -> int:
    """The bitmask of Θ, the set of all classes."""
    return (1 << classes) - 1


def bitmask(members: Iterable[int]) -> int:
    """The bitmask of the set that holds these classes."""
    return sum(1 << int(member) for member in set(members))


@functools.cache
def singletons(classes: int) -> Sets:
    """The sets of one class each, in the order of the classes."""
    return tuple(1 << i for i in range(classes))


@functools.lru_cache(maxsize=256)
def membership(sets: Sets, classes: int) -> Array:
    """An array (set, class) that is 1.0 where the set holds the class, and 0.0 elsewhere."""
    # A bitmask may be wider than any of NumPy's integers, so it is unpacked from its bytes.
    bytes_per_set = math.ceil(classes / 8)
    data = b"".join(focal.to_bytes(bytes_per_set, "little") for focal in sets)
    packed = np.frombuffer(data, np.uint8).reshape(len(sets), bytes_per_set)
    bits = np.unpackbits(packed, axis=1, count=classes, bitorder="little")
    return bits.astype(float)


@dataclass(frozen=True, eq=False)
class Masses:
    """One mass function for each row, all on the same focal sets.

    `values` is (row, set). The sets are distinct, and none is empty.

    >>> Masses((0b01, 0b11), np.array([[0.6, 0.4]]), classes=2).pignistic()
    array([[0.8, 0.2]])
    """

    sets: Sets
    values: Array
    classes: int

    @classmethod
    def of_supports(cls, supports: Array) -> "Masses":
        """Read supports (row, class) as masses on the single classes."""
        classes = supports.shape[1]
        return cls(singletons(classes), supports, classes)

    def __len__(self) -> int:
        return len(self.values)

    def rows(self, index: Array | slice) -> "Masses":
        """The mass functions of some of the rows."""
        if isinstance(index, slice):
            values = self.values[index]
        else:
            values = self.values.take(index, axis=0)  # quicker than indexing with an array
        return Masses(self.sets, values, self.classes)

    def renumbered(self, positions: Array, classes: int) -> "Masses":
        """The same masses among `classes` classes, where class i has become `positions[i]`."""
        is_in_set = membership(self.sets, self.classes) > 0  # (set, class)
        sets = [bitmask(positions[is_member]) for is_member in is_in_set]
        return merge_repeated_sets(sets, self.values, classes)

    def pignistic(self) -> Array:
        """BetP as (row, class): each set's mass is shared evenly among the set's classes."""
        if self.sets == singletons(self.classes):
            return self.values
        holds = membership(self.sets, self.classes)
        sizes = holds.sum(axis=1, keepdims=True)
        return self.values @ (holds / sizes)

    def plausibility(self) -> Array:
        """Pl as (row, class): the mass of all the sets that hold the class."""
        return self.values @ membership(self.sets, self.classes)

    def belief(self) -> Array:
        """Bel as (row, class): the mass of the set that holds the class alone."""
        holds = membership(self.sets, self.classes)
        is_singleton = holds.sum(axis=1, keepdims=True) == 1
        return self.values @ np.where(is_singleton, holds, 0)

    def discounted(self, reliability: Array | float) -> "Masses":
        """Scale every mass by a reliability (one, or one per row) and give the rest to Θ."""
        kept = np.broadcast_to(reliability, len(self))[:, None]
        sets = (*self.sets, full_frame(self.classes))
        values = np.hstack([self.values * kept, 1 - kept])
        return merge_repeated_sets(sets, values, self.classes)


@dataclass(frozen=True, eq=False)
class Combined:
    """A belief rule's result. Where Dempster's rule is undefined, a row of `masses` is all zero."""

    masses: Masses
    conflict: Array  # per row: the mass that met an empty intersection
    keeps_conflict: bool = False  # whether that mass stays on the empty set


def as_supports(output: Array | Masses) -> Array:
    """A member's output as supports (row, class). Masses give their pignistic probabilities."""
    if isinstance(output, Masses):
        return output.pignistic()
    return output


def as_masses(output: Array | Masses) -> Masses:
    """A member's output as masses. Supports are masses on the single classes."""
    if isinstance(output, Masses):
        return output
    return Masses.of_supports(output)


def merge_repeated_sets(sets: Sequence[int], values: Array, classes: int) -> Masses:
    """Masses from values (row, set) whose sets may repeat. A repeated set's columns are added."""
    distinct = tuple(dict.fromkeys(sets))
    if len(distinct) == len(sets):
        return Masses(distinct, values, classes)
    column_of = {focal: column for column, focal in enumerate(distinct)}
    sums = np.zeros((len(values), len(distinct)))
    for column, focal in enumerate(sets):
        sums[:, column_of[focal]] += values[:, column]
    return Masses(distinct, sums, classes)


def all_sets(sources: Sequence[Masses]) -> Sets:
    """Every set that is focal in some source, in rising order of the bitmasks."""
    distinct_lists = {source.sets for source in sources}  # most sources have the same list
    return tuple(sorted(set().union(*distinct_lists)))


def values_on_sets(source: Masses, sets: Sets) -> Array:
    """The source's masses as (row, set), over `sets`, which must include its focal sets."""
    if source.sets == sets:
        return source.values
    column_of = {focal: column for column, focal in enumerate(sets)}
    columns = [column_of[focal] for focal in source.sets]
    values = np.zeros((len(source), len(sets)))
    values[:, columns] = source.values
    return values


def stacked(parts: Sequence[Array | Masses]) -> Masses:
    """Join blocks of rows, one below the other, on all the sets that any of them has."""
    blocks = [as_masses(part) for part in parts]
    sets = all_sets(blocks)
    values = np.concatenate([values_on_sets(block, sets) for block in blocks])
    return Masses(sets, values, blocks[0].classes)


def average(sources: Sequence[Masses], weights: Array) -> Masses:
    """The mean mass function, with weights (source, row) that sum to 1 over the sources."""
    sets = all_sets(sources)
    values = np.zeros((len(sources[0]), len(sets)))
    for source, weight in zip(sources, weights, strict=True):
        values += values_on_sets(source, sets) * weight[:, None]
    return Masses(sets, values, sources[0].classes)
