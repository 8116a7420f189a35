"""A mass function with named classes, for worked examples and for users' members and rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mcs_cli.core.arrays import Array, normalise, row_sums
from mcs_cli.core.errors import InputError
from mcs_cli.evidence import averaging, written_masses
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.default_frame import MassError, default_frame
from mcs_cli.evidence.masses import Masses, average, full_frame, merge_repeated_sets
from mcs_cli.evidence.written_masses import Class, Focal
from mcs_cli.registry.components import component_of_kind

FocalKey = TypeVar("FocalKey", bound=Focal)
Number = float | Array  # for a function of many rows, an array with one number for each row

SMALL_WORK = 10_000  # products of masses that plain Python gets through sooner than a compiler


class MassFunction:
    """A Dempster-Shafer mass function, for one row or many. A member or a rule may return one.

    A rule that asks for `sources` gets one for each member. Each holds all rows at once, so every
    mass, belief or other number is then an array with a value for each row. `function["A|C"]` is
    the mass of exactly that set.

    Parameters
    ----------
    masses : mapping
        From a set to its mass, which is a number or an array with one for each row. A set is
        written by names, as "A", "A|C" or ("A", "C"); by positions, as 0 or (0, 2); or as "*" for
        all classes. Each row's masses sum to 1. With arrays, a row of zeros means total conflict.
    frame : sequence of str, optional
        The frame of discernment: all classes. Inside a member or a rule it is by default the
        classes of the data, and elsewhere the classes that the sets name.

    Examples
    --------
    >>> first = MassFunction({"A": 0.6, "*": 0.4}, frame="AB")
    >>> both = first.combine(MassFunction({"B": 0.5, "*": 0.5}, frame="AB"))
    >>> round(both["A"], 4), round(both.plausibility("A"), 4)
    (0.4286, 0.7143)
    >>> MassFunction({0: [0.5, 1.0], "*": [0.5, 0.0]}, frame="AB").plausibility("B")
    array([0.5, 0. ])
    """

    def __init__(
        self, masses: Mapping[FocalKey, ArrayLike], frame: Iterable[Class] | None = None
    ) -> None:
        self.frame = written_masses.read_frame(masses, frame)
        # Where the frame is only what the sets name, "*" beside them all is a forgotten `frame`.
        knows_frame = frame is not None or bool(default_frame())
        self.masses = written_masses.read_masses(masses, self.frame, may_add_whole=knows_frame)
        self._single = not written_masses.has_rows(masses)

    @classmethod
    def of(cls, masses: Masses, frame: Sequence[str], single: bool = False) -> "MassFunction":
        """Wrap mcs's internal `Masses`, naming its classes by `frame`.

        With `single` there is one row, and results are floats and not arrays.
        """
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
        is_single = _are_single(sources) and shares.shape[1] == 1
        if shares.shape[1] > 1:
            masses = [_on_rows(source, shares.shape[1]) for source in masses]
        return MassFunction.of(average(masses, shares), frame, is_single)

    def combine(
        self, *others: "MassFunction", rule: object = "dempster", times: int = 1
    ) -> "MassFunction":
        """Combine with the others by any belief rule, with each source taken `times` times."""
        from mcs_cli.core.jit import uncompiled

        frame, masses = _on_common_frame([self, *others])
        sources = masses * times
        with uncompiled(is_quicker_uncompiled(sources)):
            combined = component_of_kind("rule", rule).built.combine(sources, frame).masses
        is_single = _are_single([self, *others])
        if is_single and not combined.values.any():
            raise InputError("the sources are in total conflict, so this rule is undefined")
        return MassFunction.of(combined, frame, is_single)

    def conflict(self, *others: "MassFunction") -> Number:
        """The mass that the conjunctive rule gives to the empty set."""
        from mcs_cli.core.jit import uncompiled

        _, sources = _on_common_frame([self, *others])
        with uncompiled(is_quicker_uncompiled(sources)):
            conflict = dempster(sources).conflict
        return _as_number(conflict, _are_single([self, *others]))

    def discount(self, reliability: Number) -> "MassFunction":
        """Shafer's discounting: each mass times the reliability, with the rest on ignorance."""
        values = np.asarray(reliability)
        if not np.all((values >= 0) & (values <= 1)):
            raise MassError("a reliability is from 0 to 1")
        if values.ndim == 0:
            return MassFunction.of(self.masses.discounted(reliability), self.frame, self._single)
        return MassFunction.of(_on_rows(self.masses, len(values)).discounted(values), self.frame)

    def distance(self, other: "MassFunction") -> Number:
        """Jousselme's distance, from 0 to 1."""
        _, sources = _on_common_frame([self, other])
        return _as_number(averaging.distances(sources)[:, 0, 1], _are_single([self, other]))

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
        """Each focal set's name, such as "A|C", with its mass."""
        return [(set_name(focal, self.frame), mass) for focal, mass in self._sets_with_mass()]

    def focal_sets(self) -> list[tuple[frozenset[str], Number]]:
        """Like `items`, with each set as a frozenset of names, so that `&` and `|` work on them."""
        focal_sets = []
        for focal, mass in self._sets_with_mass():
            focal_sets.append((frozenset(_names_in(focal, self.frame)), mass))
        return focal_sets

    def __repr__(self) -> str:
        return f"MassFunction({dict(self.items())}, frame={self.frame})"

    def _sets_with_mass(self) -> list[tuple[int, Number]]:
        """Each set that has mass, with a copy of it: other rules may share these masses."""
        found = []
        for focal, mass in zip(self.masses.sets, self.masses.values.T, strict=True):
            if mass.any():
                found.append((focal, self._number(mass.copy())))
        return found

    def _bitmask(self, focal: Focal) -> int:
        return written_masses.read_set(focal, self.frame)

    def _total_mass(self, is_counted: list[bool]) -> Number:
        """The sum of the masses of those focal sets that are counted."""
        return self._number(self.masses.values @ np.array(is_counted, float))

    def _number(self, by_row: Array) -> Number:
        return _as_number(by_row, self._single)


def returned_masses(function: MassFunction, frame: Sequence[str], rows: int) -> Masses:
    """The masses that a plug-in returned for so many rows, with classes in the order of `frame`."""
    if not function._single and len(function.masses) != rows:
        raise MassError(
            f"it returned masses for {len(function.masses):,} rows, and was given {rows:,}; "
            "give each set a number for every row to classify"
        )
    return _on_rows(_on_wider_frame(function, list(frame)), rows)


def member_masses(function: MassFunction, frame: Sequence[str], rows: int) -> Masses:
    """`returned_masses` whose rows all sum to 1. A row in total conflict becomes ignorance."""
    masses = returned_masses(function, frame, rows)
    totals = row_sums(masses.values)
    written_masses.require_unit_sums(totals[:, 0], may_be_zero=True)
    if totals.all():
        return masses
    sets = (*masses.sets, full_frame(masses.classes))
    return merge_repeated_sets(sets, np.hstack([masses.values, totals == 0]), masses.classes)


def set_name(focal: int, frame: Sequence[str]) -> str:
    """A set as it is written: "A|C", "*" for all of several classes, or "∅"."""
    if len(frame) > 1 and focal.bit_count() == len(frame):
        return "*"
    return "|".join(_names_in(focal, frame)) or "∅"


def is_quicker_uncompiled(sources: Sequence[Masses]) -> bool:
    """Whether plain Python combines the sources sooner than a kernel is compiled."""
    rows = len(sources[0])
    pairs_of_sets = 4 ** sources[0].classes
    return rows * len(sources) * pairs_of_sets <= SMALL_WORK


def _names_in(focal: int, frame: Sequence[str]) -> list[str]:
    return [name for i, name in enumerate(frame) if focal & (1 << i)]


def _are_single(functions: Sequence[MassFunction]) -> bool:
    return all(function._single for function in functions)


def _as_number(by_row: Array, is_single: bool) -> Number:
    """A float for a single mass function, and otherwise the array with a value for each row."""
    return float(by_row[0]) if is_single else by_row


def _on_common_frame(sources: Sequence[MassFunction]) -> tuple[list[str], list[Masses]]:
    """All the classes that any source names, and each source's masses over those classes.

    Beside sources of many rows, a single one is repeated for each row.
    """
    names = []
    for source in sources:
        names.extend(source.frame)
    frame = list(dict.fromkeys(names))
    lengths = [len(source.masses) for source in sources if not source._single]
    rows = written_masses.common_length(lengths)
    return frame, [_on_rows(_on_wider_frame(source, frame), rows) for source in sources]


def _on_rows(masses: Masses, rows: int) -> Masses:
    """Masses of so many rows as they are, or those of one row repeated."""
    if len(masses) == 1:
        return masses.rows(np.zeros(rows, int))
    written_masses.common_length([len(masses), rows])
    return masses


def _on_wider_frame(source: MassFunction, frame: list[str]) -> Masses:
    """The source's masses, with its classes numbered by their positions in `frame`."""
    if source.frame == frame:
        return source.masses
    positions = [written_masses.position_in(frame, name) for name in source.frame]
    return source.masses.renumbered(np.array(positions), len(frame))
