"""A mass function with named classes, for worked examples and for users' own belief rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.data.spelling import classes_in
from mcs_cli.evidence import averaging
from mcs_cli.evidence.masses import Masses, average, bitmask, membership, merged
from mcs_cli.registry.components import named

Focal = str | Iterable[str]
Number = Any  # a float; for the sources of a rule, an array with one for each row


def _classes_in(focal: Focal) -> list[str] | None:
    return classes_in(focal) if isinstance(focal, str) else [*map(str, focal)]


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

    def __init__(self, masses: Mapping[Any, float], frame: Iterable[str] | None = None) -> None:
        names = (name for focal in masses for name in _classes_in(focal) or ())
        self.frame = [*map(str, frame)] if frame is not None else sorted(set(names))
        sets, values = tuple(map(self._mask, masses)), np.array([[*masses.values()]], float)
        if len(set(sets)) < len(sets) or not all(sets):
            raise InputError("each set must hold some class, and be given just once")
        if not (values >= 0).all() or abs(values.sum() - 1) > 1e-6:
            raise InputError(f"masses are from 0 up and sum to 1, not {values.sum():g}")
        self.masses, self._single = Masses(sets, normalise(values), len(self.frame)), True

    @classmethod
    def of(cls, masses: Masses, frame: Sequence[str], single: bool = False) -> "MassFunction":
        found = cls.__new__(cls)
        found.masses, found.frame, found._single = masses, [*frame], single
        return found

    @classmethod
    def average(
        cls, sources: Sequence["MassFunction"], weights: ArrayLike | None = None
    ) -> "MassFunction":
        """The mean of the sources. The weights need not sum to 1."""
        first, masses = _on_one_frame(sources)
        shares = np.ones(len(sources)) if weights is None else np.asarray(weights, float)
        return first._like(average(masses, normalise(shares.reshape(len(sources), -1).T).T))

    def combine(
        self, *others: "MassFunction", rule: Any = "dempster", times: int = 1
    ) -> "MassFunction":
        """By any belief rule, with each source taken `times` times."""
        from mcs_cli.core.jit import uncompiled

        first, masses = _on_one_frame([self, *others])
        with uncompiled(is_small(masses * times)):
            combined = named("rule", rule).built.combine(masses * times, first.frame).masses
        if self._single and not combined.values.any():
            raise InputError("the sources are in total conflict, so this rule is undefined")
        return first._like(combined)

    def conflict(self, *others: "MassFunction") -> Number:
        """The mass that the conjunctive rule gives to the empty set."""
        from mcs_cli.core.jit import uncompiled
        from mcs_cli.evidence.conjunctive import dempster

        masses = _on_one_frame([self, *others])[1]
        with uncompiled(is_small(masses)):
            return self._number(dempster(masses).conflict)

    def discount(self, reliability: Number) -> "MassFunction":
        """Each mass times the reliability, with the rest on all classes."""
        if not np.all((np.asarray(reliability) >= 0) & (np.asarray(reliability) <= 1)):
            raise InputError("a reliability is from 0 to 1")
        return self._like(self.masses.discounted(reliability))

    def distance(self, other: "MassFunction") -> Number:
        """Jousselme's distance, from 0 to 1."""
        return self._number(averaging.distances(_on_one_frame([self, other])[1])[:, 0, 1])

    def entropy(self) -> Number:
        """Deng's entropy, in bits."""
        return self._number(averaging.entropy(self.masses))

    def belief(self, focal: Focal) -> Number:
        mask = self._mask(focal)
        return self._total([own & mask == own for own in self.masses.sets])

    def plausibility(self, focal: Focal) -> Number:
        mask = self._mask(focal)
        return self._total([own & mask > 0 for own in self.masses.sets])

    def pignistic(self) -> dict[str, Number]:
        """Each class's probability, with every set's mass shared evenly among its classes."""
        return dict(zip(self.frame, map(self._number, self.masses.pignistic().T), strict=True))

    def __getitem__(self, focal: Focal) -> Number:
        mask = self._mask(focal)
        return self._total([own == mask for own in self.masses.sets])

    def items(self) -> list[tuple[str, Number]]:
        """The sets that have mass."""
        pairs = zip(self.masses.sets, self.masses.values.T, strict=True)
        return [(set_name(s, self.frame), self._number(own)) for s, own in pairs if own.any()]

    def __repr__(self) -> str:
        return f"MassFunction({dict(self.items())}, frame={self.frame})"

    def _mask(self, focal: Focal) -> int:
        names = [focal] if focal in self.frame else _classes_in(focal)
        for name in names or ():
            if name not in self.frame:
                raise unknown("class", name, self.frame)
        return bitmask(map(self.frame.index, self.frame if names is None else names))

    def _total(self, chosen: list[bool]) -> Number:
        return self._number(self.masses.values @ np.array(chosen, float))

    def _number(self, values: Array) -> Number:
        return float(values[0]) if self._single else values

    def _like(self, masses: Masses) -> "MassFunction":
        return MassFunction.of(masses, self.frame, self._single)


def set_name(focal: int, frame: Sequence[str]) -> str:
    if focal.bit_count() == len(frame) > 1:
        return "*"
    return "|".join(name for i, name in enumerate(frame) if focal >> i & 1) or "∅"


def is_small(sources: Sequence[Masses]) -> bool:
    return len(sources[0]) * len(sources) * 4 ** min(sources[0].classes, 10) <= 10_000


def _on_one_frame(sources: Sequence[MassFunction]) -> tuple[MassFunction, list[Masses]]:
    """The sources on all the classes that any names, and the first of them."""
    frame = [*dict.fromkeys(name for source in sources for name in source.frame)]
    masses = []
    for source in sources:
        own = source.masses
        if source.frame != frame:
            places = np.array([*map(frame.index, source.frame)])
            sets = [bitmask(places[held > 0]) for held in membership(own.sets, own.classes)]
            own = merged(sets, own.values, len(frame))
        masses.append(own)
    return MassFunction.of(masses[0], frame, sources[0]._single), masses
