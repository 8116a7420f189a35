"""The evidential net of He, Han and Yang (2018): rows in doubt get a set of classes as label."""

from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.bounds import Neighbours
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import jittered, nearest, search_is_slow
from mcs_cli.evidence.masses import Masses, Sets, bitmask, singletons
from mcs_cli.members import smote
from mcs_cli.members.bp import NetOptions, NetState, net_outputs
from mcs_cli.members.member import Member, Sample


class EvidentialState(NetState):
    """A net with an output for each of some sets of classes."""

    sets: list[int]  # as bitmasks
    classes: int


class EvidentialNet(NetOptions, Member[EvidentialState]):
    """A net with an output for each set of classes that overlap; its outputs are masses."""

    suited_pool: ClassVar[str] = "subspaces"

    neighbours: Annotated[Neighbours, "for finding mixed classes, and for SMOTE"] = 5
    mixed_sets: Annotated[int, Ge(0), Le(256), "how many of the commonest are kept"] = 32

    def fit(self, sample: Sample) -> EvidentialState:
        sample = sample.nonzero_rows()
        in_unit_range = fit_encoding(sample.features, "range")
        points = jittered(encode(in_unit_range, sample.features), sample.rng)
        mixed = mixed_classes(points, sample.labels, sample.classes, self.neighbours)
        sets, labels = relabel(mixed, sample.labels, self.mixed_sets)
        points, labels = smote.balance(points, labels, self.neighbours, sample.rng)
        targets = one_hot(labels, len(sets))
        targets[: len(sample.weights)] *= sample.weights[:, None]  # SMOTE's new rows weigh 1

        # Neighbours are found in [0, 1], but the net learns better from standardised inputs.
        encoding = fit_encoding(sample.features)
        _standardise(points, in_unit_range, encoding)
        net = self.fit_inputs(points, targets, sample.rng)
        return {"encoding": encoding, "sets": list(sets), "classes": sample.classes, **net}

    def predict_proba(self, state: EvidentialState, features: Features) -> Masses:
        return Masses(tuple(state["sets"]), net_outputs(state, features), state["classes"])

    def is_quadratic(self, rows: int, width: int) -> bool:
        return search_is_slow(rows, width)


def _standardise(points: Array, in_unit_range: Encoding, standard: Encoding) -> None:
    """Rescale the numbers in `points`, in place, from the first encoding to the second."""
    numbers = len(in_unit_range["numeric"])
    _, range_factor, mean, _, _ = in_unit_range["scaling"]  # a gap is filled with the mean
    _, standard_factor, _, _, _ = standard["scaling"]
    stretch = standard_factor / np.where(range_factor > 0, range_factor, 1)
    points[:, :numbers] = (points[:, :numbers] - mean) * stretch


def mixed_classes(points: Array, labels: Array, classes: int, count: int) -> Array:
    """(row, class): whether the class is the row's own, or one that the row is mixed with.

    Among the rows of its own class and one other, at least half of a row's `count` nearest
    must be of the other.
    """
    rows_by_class = [np.flatnonzero(labels == label) for label in range(classes)]
    # Each row's squared distances to the nearest others of its class. The very nearest is itself.
    to_classmates = np.full((len(points), count), np.inf)
    for rows in rows_by_class:
        _, distances = nearest(points[rows], points[rows], count + 1)
        to_classmates[rows, : distances.shape[1] - 1] = distances[:, 1:]
    classmates = np.bincount(labels)[labels] - 1

    all_rows = np.arange(len(points))
    mixed = np.empty((len(points), classes), bool)
    for label, rows in enumerate(rows_by_class):
        voters = np.minimum(count, classmates + len(rows))
        needed = (voters + 1) // 2
        _, to_class = nearest(points[rows], points, (count + 1) // 2)
        # The class has `needed` of the voters if its needed-th row is nearer than the classmate
        # that would otherwise be the last voter.
        to_last_needed = to_class[all_rows, np.minimum(needed, to_class.shape[1]) - 1]
        to_displaced = to_classmates[all_rows, voters - needed]
        mixed[:, label] = (needed <= len(rows)) & (to_last_needed < to_displaced)
    mixed[all_rows, labels] = True
    return mixed


def relabel(mixed: Array, labels: Array, most: int) -> tuple[Sets, Array]:
    """The sets of classes that serve as labels, and the place of each row's set among them.

    `mixed` is what `mixed_classes` gives. Only the `most` commonest of its sets of several classes
    are kept, and a row with any other keeps its own class.
    """
    classes = mixed.shape[1]
    # np.unique is far faster on one string of bytes for each row than along an axis.
    packed = np.packbits(mixed, axis=1)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first_rows, pattern_of_row, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    patterns = mixed[first_rows]
    sizes = patterns.sum(axis=1)
    by_frequency = np.lexsort((sizes, -counts))  # of equally common ones, the smaller first
    kept = by_frequency[sizes[by_frequency] > 1][:most]

    # The single classes come first, and then the kept sets.
    sets = list(singletons(classes))
    set_of_pattern = np.full(len(patterns), -1)
    for pattern in kept:
        set_of_pattern[pattern] = len(sets)
        sets.append(bitmask(np.flatnonzero(patterns[pattern])))
    set_of_row = set_of_pattern[pattern_of_row]
    set_of_row = np.where(set_of_row < 0, labels, set_of_row)
    used, new_labels = np.unique(set_of_row, return_inverse=True)
    return tuple(sets[place] for place in used), new_labels
