"""A real-coded genetic algorithm."""

from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Share
from mcs_cli.members.search.minimiser import Minimiser, Search


class Genetic(Minimiser):
    """Tournaments, blend crossover and mutation; the fittest of parents and children survive."""

    mutation: Annotated[Share, "the chance that a coordinate mutates"] = 0.05

    def _run(self, search: Search, points: Array, values: Array) -> None:
        rng, brood = search.rng, 2 * self.population
        for step in range(self.steps):
            first, second = rng.integers(self.population, size=(2, 2, brood))
            fathers, mothers = points[np.where(values[first] <= values[second], first, second)]
            children = mothers + search.uniform(brood, -0.5, 1.5) * (fathers - mothers)
            mutants = rng.integers(children.size, size=rng.binomial(children.size, self.mutation))
            reach = (search.high - search.low) / 5 * (1 - step / self.steps)
            children.flat[mutants] += rng.normal(0, reach, len(mutants))
            children = search.clip(children)
            scores = np.concatenate([search.evaluate(children), values])
            kept = scores.argsort(kind="stable")[: self.population]
            points, values = np.concatenate([children, points])[kept], scores[kept]
            search.end_step()
