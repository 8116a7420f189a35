"""The evidential net of He, Han and Yang (2018): rows in doubt get a set of classes as label."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, State, one_hot
from mcs_cli.core.bounds import Neighbours
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import is_slow, jittered, nearest
from mcs_cli.evidence.masses import Masses, Sets, bitmask
from mcs_cli.members import smote
from mcs_cli.members.bp import NetOptions, net_outputs
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class EvidentialNet(NetOptions, Member):
    """A net with an output for each set of classes that overlap; its outputs are masses."""

    suited_pool: ClassVar[str] = "subspaces"

    neighbours: Annotated[Neighbours, "for finding mixed classes, and for SMOTE"] = 5
    mixed_sets: Annotated[int, Ge(0), Le(256), "how many of the commonest are kept"] = 32

    def train(self, sample: Sample) -> State:
        sample = sample.drawn()
        unit = fit_encoding(sample.table, "range")
        points = jittered(encode(unit, sample.table), sample.rng)
        doubts = mixed_classes(points, sample.labels, sample.classes, self.neighbours)
        sets, labels = relabel(doubts, sample.labels, self.mixed_sets)
        points, labels = smote.balance(points, labels, self.neighbours, sample.rng)
        targets = one_hot(labels, len(sets))
        targets[: len(sample.counts)] *= sample.counts[:, None]

        # Neighbours are found in [0, 1], but the net learns better from standardised inputs.
        encoding, numbers = fit_encoding(sample.table), len(unit["numeric"])
        stretch = encoding["factor"] / np.where(unit["factor"] > 0, unit["factor"], 1)
        points[:, :numbers] = (points[:, :numbers] - unit["filler"]) * stretch
        net = self.fit_inputs(points, targets, sample.rng)
        return {"encoding": encoding, "sets": list(sets), "classes": sample.classes, **net}

    def apply(self, state: State, table: Features) -> Masses:
        return Masses(tuple(state["sets"]), net_outputs(state, table), state["classes"])

    def is_quadratic(self, rows: int, features: int) -> bool:
        return is_slow(rows, features)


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
