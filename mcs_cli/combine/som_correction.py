"""Correcting each member by a local confusion matrix, on regions found by a self-organising map."""

from typing import Annotated, Literal, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.combine.correct import Correction
from mcs_cli.combine.region import Space, fit_space, locate
from mcs_cli.combine.som import fit_map
from mcs_cli.combine.step import Context
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, normalise, row_blocks
from mcs_cli.core.bounds import Count, Neighbours, NonNegative, Positive, Share
from mcs_cli.data.features import ClassList
from mcs_cli.data.neighbours import nearest
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

FIT_STEPS = 30
MOST_REFERENCES = 50_000


class Map(TypedDict):
    space: Space
    units: Array
    doubts: Array


class SomCorrection(Correction[Map | None]):
    """Move doubt to the classes that a member confuses in that region of the data."""

    reference: Annotated[
        Literal["labels", "agreement"],
        "learn from out-of-fold outputs, or from the rows being classified on which members agree",
    ] = "labels"
    sigma: Annotated[Share | None, "the vote share that agreement needs; by default over half"] = (
        None
    )
    units: Annotated[Annotated[int, Ge(1), Le(400)] | None, "by default √rows, 25 at most"] = None
    neighbours: Annotated[Neighbours, "references for each unit and class"] = 30
    gamma: Annotated[NonNegative, "how fast a reference's weight falls with distance"] = 1.0
    radius: Annotated[Positive, "the map's last neighbourhood radius, in grid steps"] = 0.3
    steps: Annotated[Count, "the map's training steps"] = 5000

    @property
    def learns(self) -> bool:
        return self.reference == "labels"

    @property
    def by_batch(self) -> bool:  # type: ignore[override]
        return not self.learns

    def check(self, members: int | None, class_list: ClassList) -> None:
        limits.require(len(class_list), limits.CORRECTION_CLASSES, "classes", "remove `correct`")

    def fit(self, known: OutOfFold, rng: np.random.Generator) -> Map:
        known = known.sample(MOST_REFERENCES, rng)
        space = fit_space(known.outputs)
        points = locate(space, known.outputs)
        size = self.units or min(25, round(len(points) ** 0.5))
        units = fit_map(points, size, self.steps, self.radius, rng)
        members = zip(known.outputs.supports, known.outputs.votes, strict=True)
        doubts = [self._confusions(*member, known.truth, points, units) for member in members]
        return {"space": space, "units": units, "doubts": np.array(doubts)}

    def transform(self, state: Map | None, outputs: Outputs, context: Context) -> Outputs:
        if state is None:
            references = self.agreed(outputs)
            if not len(references.truth):
                return outputs
            state = self.fit(references, context.rng)
        unit = nearest(state["units"], locate(state["space"], outputs), 1)[0][:, 0]
        plausibility = outputs.supports.copy()
        for member, doubts in enumerate(state["doubts"]):
            for rows in row_blocks(len(outputs), outputs.classes**2):
                psi = doubts[outputs.votes[member, rows], unit[rows]]
                plausibility[member, rows] += np.einsum(
                    "rj,rji->ri", outputs.supports[member, rows], psi
                )
        return outputs.with_supports(normalise(plausibility))

    def agreed(self, outputs: Outputs) -> OutOfFold:
        """The rows on which the vote and Dempster's rule agree, with that class taken as true."""
        shares = tally(outputs.votes, outputs.classes) / outputs.members
        fused = dempster(outputs.sources()).masses.pignistic()
        label = outputs.class_list.top(fused)
        share = shares[np.arange(len(label)), label]
        enough = share > 0.5 if self.sigma is None else share >= self.sigma - 1e-12
        kept = enough & (share == shares.max(axis=1)) & fused.any(axis=1)
        return OutOfFold(outputs, label).rows(np.flatnonzero(kept))

    def _confusions(
        self, supports: Array, votes: Array, truth: Array, points: Array, units: Array
    ) -> Array:
        """(class said, unit, class, class): ψ without its diagonal."""
        from mcs_cli.combine.som_kernels import fit_confusions

        classes = supports.shape[1]
        doubts = np.zeros((classes, len(units), classes, classes))
        for said in np.unique(votes):
            rows = np.flatnonzero(votes == said)
            near, squares = nearest(points[rows], units, self.neighbours)
            distances = np.sqrt(squares, dtype=float)
            distances /= distances.mean(axis=1, keepdims=True) + 1e-30
            weights = normalise(np.exp(-self.gamma * distances))
            erring = (truth[rows[near]] != said).any(axis=1)  # elsewhere the output is left alone
            fitted = doubts[said, erring]
            own = np.ascontiguousarray(supports)
            fit_confusions(
                own, truth.astype(int), rows[near[erring]], weights[erring], FIT_STEPS, fitted
            )
            doubts[said, erring] = fitted
        return doubts
