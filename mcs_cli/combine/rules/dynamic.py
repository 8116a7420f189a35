"""What the rules share that choose members row by row (Cruz, Sabourin and Cavalcanti 2018)."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, NotRequired, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, in_proportion
from mcs_cli.combine.region import MOST_ROWS, NEIGHBOURS, References, Region, references_of
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, Rng, row_blocks
from mcs_cli.core.bounds import Count, Neighbours, Share
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally


class Competences(TypedDict):
    references: References
    learned: NotRequired[list[Array]]


class DynamicRule(Rule[Competences]):
    """A member's competence is judged on each row's region, and the competent ones vote."""

    family = "dynamic"
    keeps_rows = True
    by_outputs: ClassVar[bool] = False  # whether rows are near by what the members said of them
    weighs: ClassVar[bool] = False  # whether a vote counts by competence even without `weighting`

    neighbours: Annotated[Neighbours, "rows in the region of competence"] = NEIGHBOURS
    max_rows: Annotated[Count, "look for them in a sample of this many rows"] = MOST_ROWS
    frienemy: Annotated[bool, "first drop members that miss all but one class there (FIRE-DES)"] = (
        False
    )
    weighting: Annotated[bool, "weigh the chosen members by their competence"] = False

    @abstractmethod
    def competence(self, state: Competences, region: Region, outputs: Outputs) -> Array:
        """(member, row)."""

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        """(member, row), boolean. By default the most competent."""
        return competence >= competence.max(axis=0) - 1e-9

    def fused(self, outputs: Outputs, weights: Array) -> Array:
        return tally(outputs.votes, outputs.classes, weights)

    def fit(self, known: OutOfFold, rng: Rng) -> Competences:
        return {"references": references_of(known, self.max_rows, rng)}

    def contested(self, outputs: Outputs) -> Array:
        """The rows on which it matters who is chosen."""
        return outputs.shared("contested", lambda: (outputs.votes != outputs.votes[0]).any(axis=0))

    def predict_proba(self, state: Competences, outputs: Outputs, rng: Rng) -> Scores:
        weights, rows = (
            np.ones((outputs.members, len(outputs))),
            self.contested(outputs).nonzero()[0],
        )
        for block in row_blocks(len(rows), outputs.members * self.neighbours, cells=2_000_000):
            key = ("rows", len(rows), block.start, block.stop)
            some = outputs.shared(key, lambda block=block: outputs.rows(rows[block]))  # type: ignore[misc]
            weights[:, rows[block]] = self._weights(state, some)
        return Scores(in_proportion(self.fused(outputs, weights)))

    def region(self, state: Competences, outputs: Outputs) -> Region:
        return Region.around(state["references"], outputs, self.neighbours, self.by_outputs)

    def _weights(self, state: Competences, outputs: Outputs) -> Array:
        region = self.region(state, outputs)
        competence = self.competence(state, region, outputs)
        if self.frienemy:
            competence = competence * _crosses_a_border(self._border(state, region, outputs))
        weights = self.chosen(competence, region, outputs).astype(float)
        weights[:, ~weights.any(axis=0)] = 1  # where nobody is trusted, all have their say
        if self.weighs or self.weighting:
            weighted = weights * competence.clip(0)
            weights = np.where(weighted.any(axis=0), weighted, weights)
        return weights

    def _border(self, state: Competences, region: Region, outputs: Outputs) -> Region:
        if region.neighbours.shape[1]:
            return region
        return Region.around(state["references"], outputs, self.neighbours)


class RegionlessRule(DynamicRule):
    """A rule that judges on more than the nearest rows, and so looks for none."""

    def region(self, state: Competences, outputs: Outputs) -> Region:
        nothing = np.zeros((len(outputs), 0), int)
        return Region(state["references"], nothing, nothing)


class ClassifierSelection(DynamicRule):
    """The most competent member answers alone."""

    ties: Annotated[Literal["mean", "first"], "the mean of equally good members, or the first"] = (
        "mean"
    )
    tolerance: Annotated[Share, "members this close to the best are equally good"] = 0.0

    def contested(self, outputs: Outputs) -> Array:
        return np.ones(len(outputs), bool)  # their supports differ even where their labels agree

    def chosen(self, competence: Array, region: Region, outputs: Outputs) -> Array:
        leaders = competence >= competence.max(axis=0) - max(self.tolerance - 1e-9, 1e-9)
        if self.ties == "first":
            return np.arange(len(leaders))[:, None] == leaders.argmax(axis=0)
        return leaders

    def fused(self, outputs: Outputs, weights: Array) -> Array:
        return np.einsum("mr,mrk->rk", weights, outputs.supports)


def local_accuracy(region: Region) -> Array:
    return region.right.sum(axis=2, dtype=np.int16) / region.right.shape[2]


def streak(region: Region) -> Array:
    """How many of the nearest neighbours in a row each member has right."""
    flawless = np.ones_like(region.right[:, :, 0])
    length = np.zeros_like(flawless, np.int16)
    for neighbour in region.right.transpose(2, 0, 1):
        flawless &= neighbour
        length += flawless
    return length


def _crosses_a_border(region: Region) -> Array:
    """Whether a member is right on neighbours of two classes; true for all where none is."""
    truth = region.truth.astype(np.int16)
    highest = np.where(region.right, truth, np.int16(-1)).max(axis=2)
    crosses = (region.right & (truth != highest[:, :, None])).any(axis=2)
    return crosses | ~crosses.any(axis=0)
