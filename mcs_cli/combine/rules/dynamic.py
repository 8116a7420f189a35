"""Rules that choose members row by row, by how they did on the row's neighbours."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mcs_cli.combine.region import fit_space, locate
from mcs_cli.combine.rules.rule import Rule, Scores
from mcs_cli.core.arrays import Array, State, row_blocks
from mcs_cli.core.bounds import Count, Neighbours
from mcs_cli.data.neighbours import jittered, nearest
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally


@dataclass(kw_only=True, eq=False)
class Dynamic(Rule):
    neighbours: Annotated[Neighbours, "rows in the region of competence"] = 7
    max_rows: Annotated[Count, "look for them in a sample of this many rows"] = 20_000

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        known = known.sample(self.max_rows, rng)
        space = fit_space(known.outputs)
        points = jittered(locate(space, known.outputs), rng)
        return {"space": space, "points": points, "right": known.right.T.copy()}

    def score(self, state: State, outputs: Outputs) -> Scores:
        near = nearest(state["points"], locate(state["space"], outputs), self.neighbours)[0]
        weights = np.empty((outputs.members, len(outputs)))
        for rows in row_blocks(len(outputs), outputs.members * near.shape[1]):
            weights[:, rows] = self.trust(state["right"][near[rows].T]).T
        weights[:, ~weights.any(axis=0)] = 1  # where nobody is trusted, all have their say
        return Scores.in_proportion(self.combine(outputs, weights))

    @abstractmethod
    def trust(self, right: Array) -> Array:
        """Weights (row, member) from `right` (neighbour, row, member), nearest first."""

    def combine(self, outputs: Outputs, weights: Array) -> Array:
        return tally(outputs.votes, outputs.classes, weights)


@dataclass(kw_only=True, eq=False)
class OLA(Dynamic):
    """Overall local accuracy (Woods et al. 1997): the member that is best on the neighbours."""

    def trust(self, right: Array) -> Array:
        return _leaders(right.sum(axis=0, dtype=np.int16))

    def combine(self, outputs: Outputs, weights: Array) -> Array:
        return np.einsum("mr,mrk->rk", weights, outputs.supports)


@dataclass(kw_only=True, eq=False)
class KnoraE(Dynamic):
    """KNORA-Eliminate (Ko et al. 2008): a vote of those right on all the nearest neighbours."""

    def trust(self, right: Array) -> Array:
        flawless, streak = np.ones(right.shape[1:], bool), np.zeros(right.shape[1:], np.int16)
        for neighbour in right:
            flawless &= neighbour
            streak += flawless
        return _leaders(streak)


@dataclass(kw_only=True, eq=False)
class KnoraU(Dynamic):
    """KNORA-Union (Ko et al. 2008): a vote for each neighbour that a member has right."""

    def trust(self, right: Array) -> Array:
        return right.sum(axis=0, dtype=np.int16)


def _leaders(merit: Array) -> Array:
    return merit == merit.max(axis=1, keepdims=True)
