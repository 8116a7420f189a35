"""The record that every stage works on, whether it came from a pool, the store or users' files."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.evidence.masses import Masses


@dataclass(frozen=True, eq=False)
class Outputs:
    """What each member said about each row."""

    supports: Array  # (member, row, class); BetP for a member that gave masses
    masses: Sequence[Masses | None] | None = None
    features: Features | None = None

    @classmethod
    def of(cls, outputs: Sequence[Array | Masses], features: Features | None = None) -> "Outputs":
        masses = [output if isinstance(output, Masses) else None for output in outputs]
        supports = np.array([as_supports(output) for output in outputs])
        return cls(supports, masses if any(masses) else None, features)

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
        """(member, row): each member's own label."""
        return self.supports.argmax(axis=2)

    def sources(self) -> list[Masses]:
        """Every member as masses; supports are masses on singletons."""
        given = self.masses or [None] * self.members
        pairs = zip(given, self.supports, strict=True)
        return [masses or Masses.of_supports(supports) for masses, supports in pairs]

    def of_members(self, chosen: Sequence[int]) -> "Outputs":
        masses = self.masses and [self.masses[i] for i in chosen]
        return replace(self, supports=self.supports[list(chosen)], masses=masses)

    def rows(self, index: Array | slice) -> "Outputs":
        masses = self.masses and [source and source.rows(index) for source in self.masses]
        return Outputs(self.supports[:, index], masses, self.features and self.features.rows(index))

    def side_by_side(self) -> Array:
        """(row, every member's supports)."""
        return self.supports.transpose(1, 0, 2).reshape(len(self), -1)


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Outputs on rows that the members did not train on, with those rows' true classes."""

    outputs: Outputs
    truth: Array

    @functools.cached_property
    def right(self) -> Array:
        """(member, row)."""
        return self.outputs.votes == self.truth

    @property
    def accuracies(self) -> Array:
        return self.right.mean(axis=1)

    def rows(self, index: Array | slice) -> "OutOfFold":
        return OutOfFold(self.outputs.rows(index), self.truth[index])

    def sample(self, most: int, rng: np.random.Generator) -> "OutOfFold":
        if len(self.truth) <= most:
            return self
        return self.rows(np.sort(rng.permutation(len(self.truth))[:most]))


def as_supports(output: Array | Masses) -> Array:
    return output.pignistic() if isinstance(output, Masses) else output


def tally(votes: Array, classes: int, weights: Array | None = None) -> Array:
    """(row, class): the votes (member, row) for each class, weighted by member or by both."""
    rows = votes.shape[1]
    if weights is not None:
        weights = np.broadcast_to(weights.reshape(len(votes), -1), votes.shape).ravel()
    cells = (votes + classes * np.arange(rows)).ravel()
    return np.bincount(cells, weights, rows * classes).reshape(rows, classes).astype(float)
