"""The base classes of dynamic selection (Cruz, Sabourin and Cavalcanti 2018).

For each row, such a rule finds a region of competence, estimates each member's competence there,
selects the competent members, and fuses their outputs.
"""

import functools
from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, NotRequired, Self, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, scaled_to_one
from mcs_cli.combine.region import (
    MOST_REFERENCES,
    NEIGHBOURS,
    References,
    Region,
    references_of_members,
    shared_references,
)
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, Rng, row_blocks
from mcs_cli.core.bounds import Count, Neighbours, Share
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

ROUNDING = 1e-9  # competences this close are equal
BLOCK_CELLS = 2_000_000  # the numbers in an array (member, row, neighbour), which bounds memory

Tolerance = Annotated[Share, "members this close to the best are equally good"]


class DynamicState(TypedDict):
    """The rows on which members are judged, and any arrays that a rule has learned from them."""

    references: References
    learned: NotRequired[list[Array]]


class DynamicRule(Rule[DynamicState]):
    """A member's competence is judged on each row's region, and the competent ones vote."""

    family = "dynamic"
    keeps_rows = True
    by_profiles: ClassVar[bool] = False  # whether regions are found by the members' outputs
    always_weighted: ClassVar[bool] = False  # whether the option `weighting` is always on

    neighbours: Annotated[Neighbours, "rows in the region of competence"] = NEIGHBOURS
    max_rows: Annotated[Count, "look for them in a sample of this many rows"] = MOST_REFERENCES
    frienemy: Annotated[bool, "first drop members that miss all but one class there (FIRE-DES)"] = (
        False
    )
    weighting: Annotated[bool, "weigh the chosen members by their competence"] = False

    def region(self, state: DynamicState, outputs: Outputs) -> Region:
        """Each row's region of competence."""
        return Region.nearest_to(state["references"], outputs, self.neighbours, self.by_profiles)

    @abstractmethod
    def competence(self, state: DynamicState, region: Region, outputs: Outputs) -> Array:
        """Each member's competence for each row, as (member, row). Higher is better."""

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        """Whether each member is selected for each row. By default, the most competent are."""
        return competence >= competence.max(axis=0) - ROUNDING

    def fuse(self, outputs: Outputs, weights: Array) -> Array:
        """Scores (row, class) from the members' weights (member, row). By default, a vote."""
        return tally(outputs.votes, outputs.classes, weights)

    def needs_selection(self, outputs: Outputs) -> Array:
        """Whether it matters, for each row, who is selected. It does not if all vote alike."""
        return outputs.cached("contested", lambda: (outputs.votes != outputs.votes[0]).any(axis=0))

    def fit(self, known: OutOfFold, rng: Rng) -> DynamicState:
        return DynamicState(references=shared_references(known, self.max_rows, rng))

    def restricted_to(
        self, state: DynamicState, members: list[int]
    ) -> tuple[Self, DynamicState] | None:
        part = state.copy()
        part["references"] = references_of_members(state["references"], members)
        if "learned" in state:
            learned = self.learned_of_members(state, members)
            if learned is None:
                return None
            part["learned"] = learned
        return self, part

    def learned_of_members(self, state: DynamicState, members: list[int]) -> list[Array] | None:
        """The learned arrays for some of the members, or None if they cannot be cut down."""
        return None

    def predict_proba(self, state: DynamicState, outputs: Outputs, rng: Rng) -> Scores:
        weights = np.ones((outputs.members, len(outputs)))
        rows = np.flatnonzero(self.needs_selection(outputs))
        for block in row_blocks(len(rows), outputs.members * self.neighbours, cells=BLOCK_CELLS):
            # Rules that get the very same block also share its search for neighbours.
            key = ("rows", len(rows), block.start, block.stop)
            block_outputs = outputs.cached(key, functools.partial(outputs.rows, rows[block]))
            weights[:, rows[block]] = self._member_weights(state, block_outputs)
        if outputs.present is not None:  # for a user's rule that cannot be restricted
            weights *= outputs.present
        return Scores(scaled_to_one(self.fuse(outputs, weights)))

    def _member_weights(self, state: DynamicState, outputs: Outputs) -> Array:
        """Each member's weight for each row, as (member, row). It is 0 for one not selected."""
        region = self.region(state, outputs)
        competence = self.competence(state, region, outputs)
        if self.frienemy:
            nearest_rows = region
            if region.neighbours.shape[1] == 0:  # a RegionlessRule has not looked for them
                nearest_rows = Region.nearest_to(state["references"], outputs, self.neighbours)
            competence = competence * _survives_frienemy_pruning(nearest_rows)

        weights = self.select(competence, region, outputs).astype(float)
        weights[:, ~weights.any(axis=0)] = 1  # where no member is competent, all count
        if self.always_weighted or self.weighting:
            weighted = weights * competence.clip(0)
            has_weight = weighted.any(axis=0)
            weights = np.where(has_weight, weighted, weights)
        return weights


class RegionlessRule(DynamicRule):
    """A dynamic rule that judges on more than the nearest rows. Its regions are empty."""

    def region(self, state: DynamicState, outputs: Outputs) -> Region:
        empty = np.zeros((len(outputs), 0), int)
        return Region(state["references"], neighbours=empty, distances=empty)


class ClassifierSelection(DynamicRule):
    """A dynamic rule in which the most competent member answers alone, with its supports."""

    ties: Annotated[Literal["mean", "first"], "the mean of equally good members, or the first"] = (
        "mean"
    )
    tolerance: Tolerance = 0.0

    def needs_selection(self, outputs: Outputs) -> Array:
        return np.ones(len(outputs), bool)  # members' supports differ even where their votes agree

    def select(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        # A member exactly `tolerance` behind the best is left out, but the best's equals never are.
        margin = max(self.tolerance - ROUNDING, ROUNDING)
        is_leader = competence >= competence.max(axis=0) - margin
        if self.ties == "first":
            first_leader = is_leader.argmax(axis=0)
            return np.arange(outputs.members)[:, None] == first_leader
        return is_leader

    def fuse(self, outputs: Outputs, weights: Array) -> Array:
        return np.einsum("mr,mrk->rk", weights, outputs.supports)


def local_accuracy(region: Region) -> Array:
    """The share of each row's neighbours that each member has right, as (member, row)."""
    neighbours = region.right.shape[2]
    return region.right.sum(axis=2, dtype=np.int16) / neighbours


def consecutive_right(region: Region) -> Array:
    """How many neighbours a member has right, nearest first, before an error; as (member, row)."""
    all_right_so_far = np.ones_like(region.right[:, :, 0])
    count = np.zeros_like(all_right_so_far, np.int16)
    for right_on_neighbour in region.right.transpose(2, 0, 1):
        all_right_so_far &= right_on_neighbour
        count += all_right_so_far
    return count


def _survives_frienemy_pruning(region: Region) -> Array:
    """Whether each member is right on two neighbours of different classes, as (member, row).

    FIRE-DES calls such a pair frienemies. Where no member is right on one, all members survive.
    """
    truth = region.truth.astype(np.int16)
    # A member is right on two classes if it is right on any besides the highest that it has right.
    highest_class_right = np.where(region.right, truth, np.int16(-1)).max(axis=2)
    right_on_two = (region.right & (truth != highest_class_right[:, :, None])).any(axis=2)
    return right_on_two | ~right_on_two.any(axis=0)
