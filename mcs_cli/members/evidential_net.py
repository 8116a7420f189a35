"""The evidential net of He, Han and Yang (2018): rows in doubt get a set of classes as label."""

from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.bounds import Neighbours
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import is_slow, jittered, nearest
from mcs_cli.evidence.masses import Masses, Sets, bitmask
from mcs_cli.members import smote
from mcs_cli.members.bp import NetOptions, NetState, net_outputs
from mcs_cli.members.member import Member, Sample


class EvidentialState(NetState):
    sets: list[int]
    classes: int


class EvidentialNet(NetOptions, Member[EvidentialState]):
    """A net with an output for each set of classes that overlap; its outputs are masses."""

    suited_pool: ClassVar[str] = "subspaces"

    neighbours: Annotated[Neighbours, "for finding mixed classes, and for SMOTE"] = 5
    mixed_sets: Annotated[int, Ge(0), Le(256), "how many of the commonest are kept"] = 32

    def fit(self, sample: Sample) -> EvidentialState:
        sample = sample.drawn()
        unit = fit_encoding(sample.features, "range")
        points = jittered(encode(unit, sample.features), sample.rng)
        doubts = mixed_classes(points, sample.labels, sample.classes, self.neighbours)
        sets, labels = relabel(doubts, sample.labels, self.mixed_sets)
        points, labels = smote.balance(points, labels, self.neighbours, sample.rng)
        targets = one_hot(labels, len(sets))
        targets[: len(sample.weights)] *= sample.weights[:, None]

        # Neighbours are found in [0, 1], but the net learns better from standardised inputs.
        encoding, numbers = fit_encoding(sample.features), len(unit["numeric"])
        _, factor, mean = unit["scaling"][:3]
        stretch = encoding["scaling"][1] / np.where(factor > 0, factor, 1)
        points[:, :numbers] = (points[:, :numbers] - mean) * stretch
        net = self.fit_inputs(points, targets, sample.rng)
        return {"encoding": encoding, "sets": list(sets), "classes": sample.classes, **net}

    def predict_proba(self, state: EvidentialState, features: Features) -> Masses:
        return Masses(tuple(state["sets"]), net_outputs(state, features), state["classes"])

    def is_quadratic(self, rows: int, width: int) -> bool:
        return is_slow(rows, width)


def mixed_classes(points: Array, labels: Array, classes: int, count: int) -> Array:
    """(row, class): the row's own class, and each class that it is mixed with.

    Among the rows of its own class and one other, at least half of a row's `count` nearest
    must be of the other.
    """
    members = [np.flatnonzero(labels == label) for label in range(classes)]
    own = np.full((len(points), count), np.inf)
    for rows in members:
        distances = nearest(points[rows], points[rows], count + 1)[1][:, 1:]
        own[rows, : distances.shape[1]] = distances
    own_others = np.bincount(labels)[labels] - 1
    mixed, everyone = np.empty((len(points), classes), bool), np.arange(len(points))
    for label, rows in enumerate(members):
        voters = np.minimum(count, own_others + len(rows))
        needed = (voters + 1) // 2
        theirs = nearest(points[rows], points, (count + 1) // 2)[1]
        # The other class has `needed` places if its needed-th row beats the own row it displaces.
        last = theirs[everyone, np.minimum(needed, theirs.shape[1]) - 1]
        mixed[:, label] = (needed <= len(rows)) & (last < own[everyone, voters - needed])
    mixed[everyone, labels] = True
    return mixed


def relabel(mixed: Array, labels: Array, most: int) -> tuple[Sets, Array]:
    """The observed sets, and each row's set. A row in a rare mixed set keeps its own class."""
    packed = np.packbits(mixed, axis=1)
    _, first, pattern, counts = np.unique(
        packed.view(f"V{packed.shape[1]}").ravel(),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    sizes, classes = mixed[first].sum(axis=1), mixed.shape[1]
    by_frequency = np.lexsort((sizes, -counts))
    kept = by_frequency[sizes[by_frequency] > 1][:most]
    code = np.full(len(first), -1)
    code[kept] = classes + np.arange(len(kept))
    observed, relabelled = np.unique(
        np.where(code[pattern] < 0, labels, code[pattern]), return_inverse=True
    )
    sets = [1 << label for label in range(classes)]
    sets += [bitmask(np.flatnonzero(mixed[first[i]])) for i in kept]
    return tuple(sets[i] for i in observed), relabelled
