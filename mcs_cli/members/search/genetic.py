"""A real-coded genetic algorithm."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Share
from mcs_cli.members.search.minimiser import Minimiser, Search

OVERSHOOT = 0.5  # a child may lie this share of its parents' distance beyond either of them
MUTATIONS_ACROSS_BOX = 5  # at first, the box is this many standard deviations of a mutation wide


class Genetic(Minimiser):
    """Tournaments, blend crossover and mutation; the fittest of parents and children survive."""

    mutation: Annotated[Share, "the chance that a coordinate mutates"] = 0.05

    def run(self, search: Search, points: Array, values: Array) -> None:
        for step in range(self.steps):
            children = self._breed(search, points, values)
            self._mutate(search, children, progress=step / self.steps)
            points, values = search.survivors(points, values, search.clip(children))
            search.end_step()

    def _breed(self, search: Search, points: Array, values: Array) -> Array:
        """Blend pairs of parents, each of which is the fitter of two random points."""
        count = 2 * self.population
        # Both are (father or mother, child): a tournament for each parent of each child.
        entrants, opponents = search.rng.integers(self.population, size=(2, 2, count))
        winners = np.where(values[entrants] <= values[opponents], entrants, opponents)
        fathers, mothers = points[winners]
        blend = search.uniform(count, -OVERSHOOT, 1 + OVERSHOOT)
        return mothers + blend * (fathers - mothers)

    def _mutate(self, search: Search, children: Array, progress: float) -> None:
        """Add normal noise to random coordinates, in place. It fades as `progress` nears 1."""
        count = search.rng.binomial(children.size, self.mutation)
        cells = search.rng.integers(children.size, size=count)
        deviation = (search.high - search.low) / MUTATIONS_ACROSS_BOX * (1 - progress)
        children.flat[cells] += search.rng.normal(0, deviation, count)
