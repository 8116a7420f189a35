"""Members' outputs, which every step works on, whether from a pool, the store or users' files."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

import numpy as np

from mcs_cli.core.arrays import TINY, Array, Rng, one_hot, take_rows
from mcs_cli.data.features import ClassList, Features
from mcs_cli.data.folds import Rows
from mcs_cli.evidence.masses import Masses, as_supports, merge_repeated_sets, singletons

T = TypeVar("T")
MaybeMasses = TypeVar("MaybeMasses", Masses, Masses | None)


@dataclass(frozen=True, eq=False)
class Outputs:
    """Each member's output for each row.

    Attributes
    ----------
    supports : array (member, row, class)
        For a member that gave masses, their pignistic probabilities.
    class_list : ClassList
    masses : sequence, or None
        Each member's masses, with None for a member that gave supports.
    features : Features, or None
        The rows themselves, if they are known.
    weights : array (member,) or (member, row), or None
        The weights that the pool gave its members. Out of fold they may differ by the row's fold.
    present : boolean array (member, row), or None
        Whether the member has an output for the row. None means that all have.
    knows_class : boolean array (member, class), or None
        Whether the member knows of the class. None means that all do.
    """

    supports: Array
    class_list: ClassList
    masses: Sequence[Masses | None] | None = None
    features: Features | None = None
    weights: Array | None = None
    present: Array | None = None
    knows_class: Array | None = None
    _memo: dict[object, object] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def of(
        outputs: Sequence[Array | Masses],
        class_list: ClassList,
        features: Features | None = None,
        weights: Sequence[float | Array] | None = None,
    ) -> "Outputs":
        """Gather each member's supports (row, class) or masses, and its weight if it has one.

        A member is absent on the rows where its output is NaN. It gets even supports there, and
        all of its mass goes to the set of all classes.
        """
        supports = np.array([as_supports(output) for output in outputs])
        masses = None
        if any(isinstance(output, Masses) for output in outputs):
            masses = [output if isinstance(output, Masses) else None for output in outputs]
        unequal_weights = _unequal_weights(weights)
        is_absent = np.isnan(supports[:, :, 0])
        if not is_absent.any():
            return Outputs(supports, class_list, masses, features, unequal_weights)

        supports[is_absent] = 1 / len(class_list)
        if masses is not None:
            masses = list(map(_vacuous_where_absent, masses, is_absent))
        return Outputs(supports, class_list, masses, features, unequal_weights, ~is_absent)

    @property
    def members(self) -> int:
        return self.supports.shape[0]

    @property
    def classes(self) -> int:
        return self.supports.shape[2]

    def __len__(self) -> int:
        return self.supports.shape[1]

    @functools.cached_property
    def votes(self) -> Array:
        """The class that each member predicts, as (member, row)."""
        return self.class_list.argmax(self.supports)

    @functools.cached_property
    def cast_votes(self) -> Array:
        """`votes`, but where a member is absent the code after the last class: never right."""
        if self.present is None:
            return self.votes
        return np.where(self.present, self.votes, self.classes)

    def cached(self, key: object, work: Callable[[], T]) -> T:
        """The result of `work`, kept under `key` for every step that reads these outputs."""
        if key not in self._memo:
            self._memo[key] = work()
        return cast(T, self._memo[key])

    def sources(self) -> list[Masses]:
        """Every member's output as masses. Supports are masses on the single classes."""
        sources = []
        for member, supports in enumerate(self.supports):
            masses = self.masses[member] if self.masses else None
            if masses is None:
                masses = Masses.of_supports(supports)
                if self.present is not None:
                    masses = _vacuous_where_absent(masses, ~self.present[member])
            sources.append(masses)
        return sources

    def select_members(self, chosen: Sequence[int]) -> "Outputs":
        """The outputs of the chosen members, in the order given."""
        members = list(chosen)
        if members == list(range(self.members)):
            return self
        masses = None
        if self.masses:
            masses = [self.masses[member] for member in members]
        positions = np.array(members, int)
        return Outputs(
            self.supports[positions],
            self.class_list,
            masses,
            self.features,
            weights=take_rows(self.weights, positions),
            present=take_rows(self.present, positions),
            knows_class=take_rows(self.knows_class, positions),
        )

    def with_absent(self, members: Sequence[int]) -> "Outputs":
        """The outputs as they would be if these members had none for any row."""
        present = np.ones(self.supports.shape[:2], bool)
        if self.present is not None:
            present &= self.present
        present[members] = False
        supports = np.where(present[:, :, None], self.supports, 1 / self.classes)
        masses = self.masses
        if masses is not None:
            masses = list(map(_vacuous_where_absent, masses, ~present))
        return replace(self, supports=supports, masses=masses, present=present)

    def rows(self, index: Array | slice) -> "Outputs":
        """The outputs for some of the rows."""
        if isinstance(index, slice):
            supports = self.supports[:, index]
        else:
            supports = self.supports.take(index, axis=1)  # quicker than indexing with an array

        masses = self.masses
        if masses is not None:
            masses = [None if source is None else source.rows(index) for source in masses]
        features = self.features
        if features is not None:
            features = features.rows(index)
        weights = self.weights
        if weights is not None and weights.ndim == 2:
            weights = weights[:, index]
        present = self.present
        if present is not None:
            present = present[:, index]
        return Outputs(
            supports, self.class_list, masses, features, weights, present, self.knows_class
        )

    def with_supports(self, supports: Array) -> "Outputs":
        """The same members and rows with other supports, which replace any masses too."""
        return Outputs(
            supports,
            self.class_list,
            features=self.features,
            weights=self.weights,
            present=self.present,
        )

    def without_vetoes(self, fill: float) -> "Outputs":
        """Fill in the classes that a member does not know of, so that its zeros veto nothing.

        Such a class gets the support `fill`. If `fill` is 0, it gets an even share instead: as much
        as the member's known classes have on average.
        """
        assert self.knows_class is not None
        if fill:
            additions = np.where(self.knows_class, 0, fill)  # (member, class)
            return self.with_supports(self.supports + additions[:, None])

        even_share = 1 / self.knows_class.sum(axis=1, keepdims=True)
        additions = np.where(self.knows_class, 0, even_share)
        filled = []
        for source, added in zip(self.sources(), additions, strict=True):
            sets = [*source.sets, *singletons(self.classes)]
            new_total = 1 + added.sum()
            values = np.hstack([source.values, np.tile(added, (len(self), 1))]) / new_total
            filled.append(merge_repeated_sets(sets, values, self.classes))
        return Outputs.of(filled, self.class_list, self.features)

    def side_by_side(self) -> Array:
        """All members' supports as one table, (row, member × class)."""
        return self.supports.transpose(1, 0, 2).reshape(len(self), -1)


def _vacuous_where_absent(masses: MaybeMasses, is_absent: Array) -> MaybeMasses:
    """The masses, with everything on the set of all classes in the rows that are absent."""
    if masses is None or not is_absent.any():
        return masses
    finite = replace(masses, values=np.nan_to_num(masses.values))
    return finite.discounted(np.where(is_absent, 0.0, 1.0))


def _unequal_weights(weights: Sequence[float | Array] | None) -> Array | None:
    """Members' weights as (member,) or (member, row), or None if all members weigh the same."""
    if weights is None:
        return None
    by_member = np.array(np.broadcast_arrays(*weights))
    if (by_member == by_member[0]).all():
        return None
    return by_member


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Outputs on rows that the members did not train on, with those rows' true classes."""

    outputs: Outputs
    truth: Array
    groups: Array | None = None
    weights: Array | None = None  # of the rows
    times: Array | None = None
    copies: Array | None = None

    @staticmethod
    def of(outputs: Outputs, rows: Rows, index: Array | slice) -> "OutOfFold":
        """Join the outputs for `rows[index]` with all that is known of those rows."""
        return OutOfFold(
            outputs,
            rows.labels[index],
            groups=take_rows(rows.groups, index),
            weights=take_rows(rows.weights, index),
            times=take_rows(rows.times, index),
            copies=take_rows(rows.copies, index),
        )

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def labels(self) -> Array:
        """The true classes, under the name that the `Rows` protocol has for them."""
        return self.truth

    @functools.cached_property
    def right(self) -> Array:
        """Whether each member predicts the true class, as (member, row)."""
        return self.outputs.cast_votes == self.truth

    @property
    def class_counts(self) -> Array:
        """The number of rows of each class."""
        return np.bincount(self.truth, minlength=self.outputs.classes)

    @property
    def row_weights(self) -> Array:
        """Each row's weight, which is 1 if the rows have none."""
        if self.weights is None:
            return np.ones(len(self))
        return self.weights

    @property
    def accuracies(self) -> Array:
        """Each member's weighted accuracy on the rows for which it has an output."""
        weights = np.asarray(self.row_weights, float)
        if self.outputs.present is not None:
            weights = weights * self.outputs.present
        weight_right = (self.right * weights).sum(axis=-1)
        return weight_right / np.maximum(weights.sum(axis=-1), TINY)

    def targets(self) -> Array:
        """One-hot true classes (row, class), each row scaled by its weight."""
        return one_hot(self.truth, self.outputs.classes) * self.row_weights[:, None]

    def rows(self, index: Array) -> "OutOfFold":
        """The outputs and true classes of some of the rows."""
        return OutOfFold.of(self.outputs.rows(index), self, index)

    def with_outputs(self, outputs: Outputs) -> "OutOfFold":
        """The same rows with other outputs, such as a step's results."""
        if outputs is self.outputs:
            return self
        return replace(self, outputs=outputs)

    def sample(self, most: int, rng: Rng) -> "OutOfFold":
        """At most `most` of the rows, drawn at random and left in their order."""
        if len(self) <= most:
            return self
        drawn = np.sort(rng.permutation(len(self))[:most])
        return self.rows(drawn)


def tally(votes: Array, classes: int, weights: Array | None = None) -> Array:
    """Count votes (member, row) into (row, class). Weights are (member,) or (member, row)."""
    members, rows = votes.shape
    if weights is not None:
        weights = np.broadcast_to(weights.reshape(members, -1), votes.shape).ravel()
    # Each vote's position in the flattened result.
    cells = (votes + classes * np.arange(rows)).ravel()
    totals = np.bincount(cells, weights, minlength=rows * classes)
    return totals.reshape(rows, classes).astype(float)
