"""Correcting each member by a local confusion matrix, on regions found by a self-organising map.

ψ[j, i] is the chance that the truth is i when a member predicts j. Each member has one ψ for each
unit of the map and each class that it may predict. Its supports μ become the plausibilities
pl[i] = μ[i] + Σ ψ[j, i] μ[j] over j ≠ i, normalised. docs/methods.md gives the source.
"""

from typing import Annotated, Literal, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.combine.correct import Correction
from mcs_cli.combine.labelling import scaled_to_one
from mcs_cli.combine.region import Space, fit_space, points_in_space
from mcs_cli.combine.som import fit_map
from mcs_cli.combine.step import Context
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, normalise, row_blocks
from mcs_cli.core.bounds import Count, Neighbours, NonNegative, Positive, Share
from mcs_cli.data.features import ClassList
from mcs_cli.data.neighbours import nearest
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

FIT_STEPS = 30  # gradient steps for each ψ
MOST_REFERENCES = 50_000  # rows to learn from; each ψ needs only a few of them
MOST_DEFAULT_UNITS = 25
ROUNDING = 1e-12  # a vote share this far below `sigma` still reaches it
LEAST_DISTANCE = 1e-30  # keeps references that lie exactly on a unit from dividing by 0


class Map(TypedDict):
    """A trained map, with the members' confusions at each of its units."""

    space: Space
    units: Array  # (unit, coordinate)
    doubts: Array  # (member, predicted class, unit, class, class): ψ with a diagonal of zeros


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

    def reads_batch(self, labelled: bool) -> bool:
        return not self.learns

    def check(self, members: int | None, class_list: ClassList) -> None:
        limits.require(len(class_list), limits.CORRECTION_CLASSES, "classes", "remove `correct`")

    def fit(self, known: OutOfFold, rng: Rng) -> Map:
        references = known.sample(MOST_REFERENCES, rng)
        outputs = references.outputs
        space = fit_space(outputs)
        points = points_in_space(space, outputs)
        unit_count = self.units or min(MOST_DEFAULT_UNITS, round(len(points) ** 0.5))
        units = fit_map(points, unit_count, self.steps, self.radius, rng)

        doubts = []
        for supports, votes in zip(outputs.supports, outputs.cast_votes, strict=True):
            doubts.append(self._fit_member(supports, votes, references.truth, points, units))
        return Map(space=space, units=units, doubts=np.array(doubts))

    def transform(self, state: Map | None, outputs: Outputs, context: Context) -> Outputs:
        if state is None:  # `reference: agreement` learns from the very rows that it corrects
            references = self.agreed_rows(outputs)
            if len(references) == 0:
                return outputs
            state = self.fit(references, context.rng)

        nearest_units, _ = nearest(state["units"], points_in_space(state["space"], outputs), 1)
        unit_of_row = nearest_units[:, 0]
        plausibility = outputs.supports.copy()
        for member, doubts in enumerate(state["doubts"]):
            for rows in row_blocks(len(outputs), outputs.classes**2):
                psi = doubts[outputs.votes[member, rows], unit_of_row[rows]]
                supports = outputs.supports[member, rows]
                plausibility[member, rows] += np.einsum("rj,rji->ri", supports, psi)
        if outputs.present is not None:
            plausibility[~outputs.present] = outputs.supports[~outputs.present]
        return outputs.with_supports(normalise(plausibility))

    def agreed_rows(self, outputs: Outputs) -> OutOfFold:
        """The rows on which the vote and Dempster's rule agree, with that class taken as true."""
        vote_shares = scaled_to_one(tally(outputs.votes, outputs.classes, outputs.present))
        fused = dempster(outputs.sources()).masses.pignistic()
        labels = outputs.class_list.argmax(fused)

        label_share = vote_shares[np.arange(len(labels)), labels]
        if self.sigma is None:
            has_enough_votes = label_share > 0.5
        else:
            has_enough_votes = label_share >= self.sigma - ROUNDING
        wins_vote = label_share == vote_shares.max(axis=1)
        is_defined = fused.any(axis=1)  # in total conflict, Dempster's rule gives zeros
        rows = np.flatnonzero(has_enough_votes & wins_vote & is_defined)
        return OutOfFold(outputs, labels).rows(rows)

    def _fit_member(
        self, supports: Array, votes: Array, truth: Array, points: Array, units: Array
    ) -> Array:
        """One member's ψ without its diagonal, as (predicted class, unit, class, class).

        Of the references for which the member predicts a class, those nearest to a unit give ψ.
        """
        from mcs_cli.combine.som_kernels import fit_confusions

        supports = np.ascontiguousarray(supports)
        truth = truth.astype(int)
        classes = supports.shape[1]
        doubts = np.zeros((classes, len(units), classes, classes))
        for predicted in np.unique(votes[votes < classes]):  # the others are of absent rows
            candidates = np.flatnonzero(votes == predicted)
            positions, squared_distances = nearest(points[candidates], units, self.neighbours)
            neighbours = candidates[positions]  # (unit, neighbour)
            weights = self._neighbour_weights(squared_distances)

            # At a unit where the member has all its references right, its output is left alone.
            errs = (truth[neighbours] != predicted).any(axis=1)
            fitted = np.zeros((errs.sum(), classes, classes))
            fit_confusions(supports, truth, neighbours[errs], weights[errs], FIT_STEPS, fitted)
            doubts[predicted, errs] = fitted
        return doubts

    def _neighbour_weights(self, squared_distances: Array) -> Array:
        """Weights (unit, neighbour) in proportion to exp(-γ d / the unit's mean distance d)."""
        distances = np.sqrt(squared_distances, dtype=float)
        distances /= distances.mean(axis=1, keepdims=True) + LEAST_DISTANCE
        return normalise(np.exp(-self.gamma * distances))
