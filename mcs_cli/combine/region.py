"""A row's region of competence: its nearest out-of-fold rows, and how the members did on them."""

import functools
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.neighbours import jittered, nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs

NEIGHBOURS = 7
MOST_ROWS = 20_000


class Space(TypedDict):
    """Rows lie among their features, or among the members' outputs if there are none."""

    encoding: Encoding | None


class References(TypedDict):
    space: Space
    points: Array
    truth: Array
    votes: Array  # (row, member)
    supports: Array  # (member, row, class)


def fit_space(outputs: Outputs) -> Space:
    return {"encoding": fit_encoding(outputs.features) if outputs.features else None}


def locate(space: Space, outputs: Outputs) -> Array:
    if outputs.features is None or space["encoding"] is None:
        return outputs.side_by_side().astype(np.float32)
    return encode(space["encoding"], outputs.features)


def references_of(known: OutOfFold, most: int, rng: Rng) -> References:
    """All rules on one pool get the very same ones, and so share their regions."""

    def gather() -> References:
        some = known.sample(most, rng)
        outputs, space = some.outputs, fit_space(some.outputs)
        points = jittered(locate(space, outputs), rng)
        votes = outputs.votes.T.astype(np.int16, order="C")
        return References(
            space=space, points=points, truth=some.truth, votes=votes, supports=outputs.supports
        )

    return known.outputs.shared(("references", most), gather)


@dataclass(frozen=True, eq=False)
class Region:
    """Each row's nearest out-of-fold rows, nearest first.

    Attributes
    ----------
    neighbours, distances, truth : arrays (row, neighbour)
        Their positions among the references, how far they are, and their true classes.
    right, votes, true_supports : arrays (member, row, neighbour)
        Whether each member was right on them, what it said, and its support for the truth.
    supports : array (member, row, neighbour, class)
    """

    references: References
    neighbours: Array
    distances: Array

    @classmethod
    def around(
        cls, references: References, outputs: Outputs, count: int, by_outputs: bool = False
    ) -> "Region":
        """With `by_outputs`, rows are near if the members said alike of them."""

        def find() -> tuple[Array, Array, References]:
            if by_outputs and references["space"]["encoding"] is not None:
                points, queries = profiles(references["supports"]), profiles(outputs.supports)
            else:
                points, queries = references["points"], locate(references["space"], outputs)
            near, squares = nearest(points, queries, count)
            return near, np.sqrt(squares, dtype=float), references  # which keeps its id its own

        by_outputs &= references["space"]["encoding"] is not None
        key = ("region", id(references["points"]), count, by_outputs)
        return cls(references, *outputs.shared(key, find)[:2])

    def rows(self, index: Array | slice) -> "Region":
        return Region(self.references, self.neighbours[index], self.distances[index])

    @functools.cached_property
    def truth(self) -> Array:
        return self.references["truth"][self.neighbours]

    @functools.cached_property
    def right(self) -> Array:
        return self.gathered(self.references["votes"] == self.references["truth"][:, None])

    @functools.cached_property
    def votes(self) -> Array:
        return self.gathered(self.references["votes"])

    @functools.cached_property
    def true_supports(self) -> Array:
        return self.gathered(true_supports(self.references))

    @functools.cached_property
    def supports(self) -> Array:
        return self.references["supports"][:, self.neighbours]

    def gathered(self, values: Array) -> Array:
        """(member, row, neighbour) from (reference, member). Sums over neighbours are quick."""
        return values.take(self.neighbours.T, axis=0).transpose(2, 1, 0)


def true_supports(references: References) -> Array:
    """(reference, member)."""
    truth = references["truth"]
    return np.ascontiguousarray(references["supports"][:, np.arange(len(truth)), truth].T)


def profiles(supports: Array) -> Array:
    """(row, what all members said). Of two classes, one says it all."""
    supports = supports[:, :, :1] if supports.shape[2] == 2 else supports
    return supports.transpose(1, 0, 2).astype(np.float32, order="C").reshape(supports.shape[1], -1)
