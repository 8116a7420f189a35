"""A mass function with named classes, for worked examples and for users' own belief rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.data.spelling import classes_in
from mcs_cli.evidence import averaging
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses, average, bitmask, membership, merge_repeated_sets
from mcs_cli.registry.components import component_of_kind

Focal = str | Iterable[str]  # a set of classes, such as "A|C" or ("A", "C")
FocalKey = TypeVar("FocalKey", bound=Focal)
Number = float | Array  # for the sources of a rule, an array with one number for each row

SUM_TOLERANCE = 1e-6  # how far from 1 the sum of typed-in masses may be
SMALL_WORK = 10_000  # products of masses that plain Python gets through sooner than a compiler


class MassFunction:
    """Masses on sets of classes. A rule that asks for `sources` gets one for each member.

    There it holds all rows at once, and every number below is an array with one for each row.

    Parameters
    ----------
    masses : mapping
        From a set, such as "A", "A|C", ("A", "C") or "*" for all classes, to its mass.
    frame : sequence of str, optional
        All classes. By default, those that the sets name.

    Examples
    --------
    >>> first = MassFunction({"A": 0.6, "*": 0.4}, frame="AB")
    >>> both = first.combine(MassFunction({"B": 0.5, "*": 0.5}, frame="AB"))
    >>> round(both["A"], 4), round(both.plausibility("A"), 4)
    (0.4286, 0.7143)
    """

    def __init__(
        self, masses: Mapping[FocalKey, float], frame: Iterable[str] | None = None
    ) -> None:
        if frame is None:
            self.frame = _named_classes(masses)
        else:
            self.frame = [str(name) for name in frame]

        sets = tuple(self._bitmask(focal) for focal in masses)
        values = np.array([list(masses.values())], float)
        if len(set(sets)) < len(sets) or 0 in sets:
            raise InputError("each set must hold some class, and be given just once")
        if not (values >= 0).all() or abs(values.sum() - 1) > SUM_TOLERANCE:
            raise InputError(f"masses are from 0 up and sum to 1, not {values.sum():g}")
        self.masses = Masses(sets, normalise(values), len(self.frame))
        self._single = True

    @classmethod
    def of(cls, masses: Masses, frame: Sequence[str], single: bool = False) -> "MassFunction":
        """Name the classes of `masses`. If `single`, it has one row, and numbers are floats."""
        function = cls.__new__(cls)
        function.masses = masses
        function.frame = list(frame)
        function._single = single
        return function

    @classmethod
    def average(
        cls, sources: Sequence["MassFunction"], weights: ArrayLike | None = None
    ) -> "MassFunction":
        """The mean of the sources. The weights need not sum to 1."""
        frame, masses = _on_common_frame(sources)
        if weights is None:
            weights = np.ones(len(sources))
        by_source_and_row = np.asarray(weights, float).reshape(len(sources), -1)
        shares = normalise(by_source_and_row.T).T
        return MassFunction.of(average(masses, shares), frame, sources[0]._single)

    def combine(
        self, *others: "MassFunction", rule: object = "dempster", times: int = 1
    ) -> "MassFunction":
        """Combine with the others by any belief rule, with each source taken `times` times."""
        from mcs_cli.core.jit import uncompiled

        frame, masses = _on_common_frame([self, *others])
        sources = masses * times
        with uncompiled(is_quicker_uncompiled(sources)):
            combined = component_of_kind("rule", rule).built.combine(sources, frame).masses
        if self._single and not combined.values.any():
            raise InputError("the sources are in total conflict, so this rule is undefined")
        return MassFunction.of(combined, frame, self._single)

    def conflict(self, *others: "MassFunction") -> Number:
        """The mass that the conjunctive rule gives to the empty set."""
        from mcs_cli.core.jit import uncompiled

        _, sources = _on_common_frame([self, *others])
        with uncompiled(is_quicker_uncompiled(sources)):
            return self._number(dempster(sources).conflict)

    def discount(self, reliability: Number) -> "MassFunction":
        """Each mass times the reliability, with the rest on all classes."""
        values = np.asarray(reliability)
        if not np.all((values >= 0) & (values <= 1)):
            raise InputError("a reliability is from 0 to 1")
        return MassFunction.of(self.masses.discounted(reliability), self.frame, self._single)

    def distance(self, other: "MassFunction") -> Number:
        """Jousselme's distance, from 0 to 1."""
        _, sources = _on_common_frame([self, other])
        return self._number(averaging.distances(sources)[:, 0, 1])

    def entropy(self) -> Number:
        """Deng's entropy, in bits."""
        return self._number(averaging.entropy(self.masses))

    def belief(self, focal: Focal) -> Number:
        """The mass of all the sets that lie within this set."""
        target = self._bitmask(focal)
        return self._total_mass([other & target == other for other in self.masses.sets])

    def plausibility(self, focal: Focal) -> Number:
        """The mass of all the sets that share a class with this set."""
        target = self._bitmask(focal)
        return self._total_mass([other & target != 0 for other in self.masses.sets])

    def pignistic(self) -> dict[str, Number]:
        """Each class's probability, with every set's mass shared evenly among its classes."""
        by_class = zip(self.frame, self.masses.pignistic().T, strict=True)
        return {name: self._number(probability) for name, probability in by_class}

    def __getitem__(self, focal: Focal) -> Number:
        """The mass of exactly this set."""
        target = self._bitmask(focal)
        return self._total_mass([other == target for other in self.masses.sets])

    def items(self) -> list[tuple[str, Number]]:
        """The name and the mass of each set that has mass."""
        items = []
        for focal, mass in zip(self.masses.sets, self.masses.values.T, strict=True):
            if mass.any():
                items.append((set_name(focal, self.frame), self._number(mass)))
        return items

    def __repr__(self) -> str:
        return f"MassFunction({dict(self.items())}, frame={self.frame})"

    def _bitmask(self, focal: Focal) -> int:
        if isinstance(focal, str) and focal in self.frame:  # a class's name may hold "|" or "*"
            return bitmask([self.frame.index(focal)])
        names = _class_names(focal)
        if names is None:
            names = self.frame
        for name in names:
            if name not in self.frame:
                raise unknown_name("class", name, self.frame)
        return bitmask(self.frame.index(name) for name in names)

    def _total_mass(self, is_counted: list[bool]) -> Number:
        """The sum of the masses of those focal sets that are counted."""
        return self._number(self.masses.values @ np.array(is_counted, float))

    def _number(self, by_row: Array) -> Number:
        """A float for a single mass function, and otherwise the array with a value for each row."""
        return float(by_row[0]) if self._single else by_row


def set_name(focal: int, frame: Sequence[str]) -> str:
    """A set as it is written: "A|C", "*" for all of several classes, or "∅"."""
    if len(frame) > 1 and focal.bit_count() == len(frame):
        return "*"
    names = [name for i, name in enumerate(frame) if focal & (1 << i)]
    return "|".join(names) or "∅"


def is_quicker_uncompiled(sources: Sequence[Masses]) -> bool:
    """Whether plain Python combines the sources sooner than a kernel is compiled."""
    rows = len(sources[0])
    pairs_of_sets = 4 ** sources[0].classes
    return rows * len(sources) * pairs_of_sets <= SMALL_WORK


def _class_names(focal: Focal) -> list[str] | None:
    """The classes that a written set names, or None if it stands for all classes."""
    if isinstance(focal, str):
        return classes_in(focal)
    return [str(name) for name in focal]


def _named_classes(sets: Iterable[Focal]) -> list[str]:
    """Every class that some written set names, in sorted order."""
    names: set[str] = set()
    for focal in sets:
        names.update(_class_names(focal) or [])
    return sorted(names)


def _on_common_frame(sources: Sequence[MassFunction]) -> tuple[list[str], list[Masses]]:
    """All the classes that any source names, and each source's masses over those classes."""
    names = []
    for source in sources:
        names.extend(source.frame)
    frame = list(dict.fromkeys(names))
    return frame, [_on_wider_frame(source, frame) for source in sources]


def _on_wider_frame(source: MassFunction, frame: list[str]) -> Masses:
    """The source's masses, with its classes numbered by their positions in `frame`."""
    masses = source.masses
    if source.frame == frame:
        return masses
    positions = np.array([frame.index(name) for name in source.frame])
    sets = [bitmask(positions[holds > 0]) for holds in membership(masses.sets, masses.classes)]
    return merge_repeated_sets(sets, masses.values, len(frame))
