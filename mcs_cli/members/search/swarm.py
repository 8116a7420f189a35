"""Particle swarm optimisation, with Clerc and Kennedy's (2002) constriction."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.search.minimiser import Minimiser, Search

INERTIA, ATTRACTION = 0.7298, 1.49618


class ParticleSwarm(Minimiser):
    """Particles drawn to their own best point and to the swarm's; two moves a step."""

    def _run(self, search: Search, points: Array, values: Array) -> None:
        fastest = (search.high - search.low) / 5
        velocity, own_best, own_value = np.zeros_like(points), points.copy(), values.copy()
        for _ in range(self.steps):
            for _ in range(2):
                velocity *= INERTIA
                for goal in (own_best, search.best):
                    velocity += search.uniform(self.population, 0, ATTRACTION) * (goal - points)
                velocity = velocity.clip(-fastest, fastest)
                points = search.clip(points + velocity)
                values = search.evaluate(points)
                improved = values < own_value
                own_best[improved], own_value[improved] = points[improved], values[improved]
            search.end_step()
