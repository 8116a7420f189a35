"""Particle swarm optimisation, with Clerc and Kennedy's (2002) constriction."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.search.minimiser import Minimiser, Search

# Clerc and Kennedy's constants.
INERTIA = 0.7298
ATTRACTION = 1.49618
MOVES_ACROSS_BOX = 5  # at top speed
MOVES_PER_STEP = 2  # since a step has the budget to evaluate the population twice


class ParticleSwarm(Minimiser):
    """Particles drawn to their own best point and to the swarm's; two moves a step."""

    def run(self, search: Search, points: Array, values: Array) -> None:
        top_speed = (search.high - search.low) / MOVES_ACROSS_BOX
        velocity = np.zeros_like(points)
        personal_best = points.copy()
        personal_best_values = values.copy()
        for _ in range(self.steps):
            for _ in range(MOVES_PER_STEP):
                velocity *= INERTIA
                for goal in (personal_best, search.best):
                    velocity += search.uniform(self.population, 0, ATTRACTION) * (goal - points)
                velocity = velocity.clip(-top_speed, top_speed)
                points = search.clip(points + velocity)

                values = search.evaluate(points)
                improved = values < personal_best_values
                personal_best[improved] = points[improved]
                personal_best_values[improved] = values[improved]
            search.end_step()
