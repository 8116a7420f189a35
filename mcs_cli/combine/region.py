"""A row's region of competence: its nearest out-of-fold rows, and how the members did on them.

The out-of-fold rows that are kept for this search are called references.
"""

import functools
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.neighbours import jittered, nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs

NEIGHBOURS = 7  # the usual size of a region in dynamic selection
MOST_REFERENCES = 20_000  # each one adds to the search for every new row


class Space(TypedDict):
    """Where distances are measured: among encoded features, or else among the members' supports."""

    encoding: Encoding | None  # None if the rows have no features, or have text
    classes: NotRequired[Array]  # with text, their order, so that their spelling settles no tie


class References(TypedDict):
    """Out-of-fold rows, with their true classes and the members' outputs on them."""

    space: Space
    points: Array  # (reference, coordinate)
    truth: Array  # (reference,)
    votes: Array  # (reference, member)
    supports: Array  # (member, reference, class)


def fit_space(outputs: Outputs) -> Space:
    """The space in which these rows, and later ones, are to be placed."""
    if outputs.features is None:
        return Space(encoding=None)
    if outputs.features.has_text:  # the members' supports are what sums a text up
        return Space(encoding=None, classes=outputs.class_list.by_appearance)
    return Space(encoding=fit_encoding(outputs.features))


def points_in_space(space: Space, outputs: Outputs) -> Array:
    """The rows as points in the space, as (row, coordinate)."""
    if "classes" in space:
        outputs = Outputs(outputs.supports.take(space["classes"], axis=2), outputs.class_list)
    if outputs.features is None or space["encoding"] is None:
        return outputs.side_by_side().astype(np.float32)
    return encode(space["encoding"], outputs.features)


def shared_references(known: OutOfFold, most: int, rng: Rng) -> References:
    """At most `most` of the out-of-fold rows, as references.

    All rules on one pool get the very same object, and so share their searches for neighbours.
    """

    def draw_references() -> References:
        sample = known.sample(most, rng)
        space = fit_space(sample.outputs)
        return References(
            space=space,
            points=jittered(points_in_space(space, sample.outputs), rng),
            truth=sample.truth,
            votes=sample.outputs.cast_votes.T.astype(np.int16, order="C"),
            supports=sample.outputs.supports,
        )

    return known.outputs.cached(("references", most), draw_references)


def references_of_members(references: References, members: list[int]) -> References:
    """The references with only some members' outputs."""
    return References(
        space=references["space"],
        points=points_of_members(references["points"], references, members),
        truth=references["truth"],
        votes=references["votes"].take(members, axis=1),
        supports=references["supports"][members],
    )


def points_of_members(points: Array, references: References, members: list[int]) -> Array:
    """Points in the references' space. If that is of supports, only these members' are kept."""
    if references["space"]["encoding"] is not None:
        return points
    by_member = points.reshape(len(points), len(references["supports"]), -1)
    return by_member.take(members, axis=1).reshape(len(points), -1)


@dataclass(frozen=True, eq=False)
class Region:
    """The region of competence: each row's nearest held-out training rows, nearest first.

    A rule's function gets one by asking for `region`.

    Attributes
    ----------
    neighbours, distances, truth : arrays (row, neighbour)
        The neighbours' positions among the held-out rows, how far they are, and their true classes.
    right, votes, true_supports : arrays (member, row, neighbour)
        Whether each member was right on a neighbour, the class that it predicted, and its support
        for the true class.
    supports : array (member, row, neighbour, class)
        Each member's supports on each neighbour.
    """

    references: References
    neighbours: Array
    distances: Array

    @classmethod
    def nearest_to(
        cls, references: References, outputs: Outputs, count: int, by_profiles: bool = False
    ) -> "Region":
        """Find the `count` nearest references to each row.

        With `by_profiles`, distance is measured between output profiles, and not between features.
        """
        if references["space"]["encoding"] is None:
            by_profiles = False  # the references' points are the members' supports already

        def search() -> Region:
            if by_profiles:
                points = output_profiles(references["supports"])
                queries = output_profiles(outputs.supports)
            else:
                points = references["points"]
                queries = points_in_space(references["space"], outputs)
            neighbours, squared_distances = nearest(points, queries, count)
            return Region(references, neighbours, np.sqrt(squared_distances, dtype=float))

        # The shared region keeps the points alive, so no other array can come to have their id.
        key = ("region", id(references["points"]), count, by_profiles)
        shared = outputs.cached(key, search)
        # The caller gets a new one, so that the large arrays that it caches are freed with it.
        return cls(references, shared.neighbours, shared.distances)

    @functools.cached_property
    def truth(self) -> Array:
        return self.references["truth"][self.neighbours]

    @functools.cached_property
    def right(self) -> Array:
        return self._at_neighbours(right_on(self.references))

    @functools.cached_property
    def votes(self) -> Array:
        return self._at_neighbours(self.references["votes"])

    @functools.cached_property
    def true_supports(self) -> Array:
        return self._at_neighbours(true_supports_on(self.references))

    @functools.cached_property
    def supports(self) -> Array:
        return self.references["supports"][:, self.neighbours]

    def _at_neighbours(self, values: Array) -> Array:
        """Look up values (reference, member) as (member, row, neighbour).

        In memory the neighbour is the outermost axis, which makes sums over neighbours quick.
        """
        return values.take(self.neighbours.T, axis=0).transpose(2, 1, 0)


def right_on(references: References) -> Array:
    """Whether each member predicted each reference's true class, as (reference, member)."""
    return references["votes"] == references["truth"][:, None]


def true_supports_on(references: References) -> Array:
    """Each member's support for each reference's true class, as (reference, member)."""
    truth = references["truth"]
    by_member = references["supports"][:, np.arange(len(truth)), truth]
    return np.ascontiguousarray(by_member.T)


def output_profiles(supports: Array) -> Array:
    """Each row's output profile: all members' supports side by side, as (row, member × class)."""
    _, rows, classes = supports.shape
    if classes == 2:
        supports = supports[:, :, :1]  # the second class adds nothing to the first
    return supports.transpose(1, 0, 2).astype(np.float32, order="C").reshape(rows, -1)
