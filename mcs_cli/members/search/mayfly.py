"""The mayfly algorithm (Zervoudakis and Tsafarakis 2020), and Huang and Han's variant."""

import math
from typing import Annotated, Literal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.search.minimiser import Minimiser, Search


class Mayfly(Minimiser):
    """Mayflies: males swarm, females follow them, and pairs of equal rank mate."""

    damping: Annotated[bool, "shrink the dance and the random flight each step"] = True

    def _run(self, search: Search, points: Array, values: Array) -> None:
        half = self.population // 2
        males, females = slice(half), slice(half, None)
        fastest = (search.high - search.low) / 10
        velocity, own_best, own_value = np.zeros_like(points), points.copy(), values.copy()
        dance, flight = 5.0, 1.0
        for step in range(1, self.steps + 1):
            push = search.uniform(self.population)
            dances = (values[males] <= search.value)[:, None]
            swarming = _pull(own_best[males] - points[males]) + 1.5 * _pull(
                search.best - points[males]
            )
            push[males] = np.where(dances, dance * push[males], swarming)
            follows = (values[males] < values[females])[:, None]
            following = 1.5 * _pull(points[males] - points[females])
            push[females] = np.where(follows, following, flight * push[females])
            velocity = (0.8 * velocity + push).clip(-fastest, fastest)
            points = search.clip(self._moved(points, velocity, step))
            values = search.evaluate(points)
            improved = values < own_value
            own_best[improved], own_value[improved] = points[improved], values[improved]

            fathers = points[values[males].argsort(kind="stable")]
            mothers = points[half + values[females].argsort(kind="stable")]
            blend = search.uniform(half) * (fathers - mothers)
            children = search.clip(np.concatenate([mothers + blend, fathers - blend]))
            fitness = search.evaluate(children)

            # Each sex keeps its fittest half: row i of `rivals` is that sex's parents and children.
            rivals = (
                np.arange(2 * self.population).reshape(2, 2, half).swapaxes(0, 1).reshape(2, -1)
            )
            scores = np.concatenate([values, fitness])
            kept = np.take_along_axis(
                rivals, scores[rivals].argsort(kind="stable")[:, :half], 1
            ).ravel()
            values, points = scores[kept], np.concatenate([points, children])[kept]
            velocity = np.concatenate([velocity, np.zeros_like(children)])[kept]
            own_best = np.concatenate([own_best, children])[kept]
            own_value = np.concatenate([own_value, fitness])[kept]
            if self.damping:
                dance, flight = 0.8 * dance, 0.99 * flight
            search.end_step()

    def _moved(self, points: Array, velocity: Array, step: int) -> Array:
        return points + velocity


class ImprovedMayfly(Mayfly):
    """Mayflies with an inertia that falls from 1 to 0."""

    inertia: Annotated[
        Literal["position", "velocity"], "what it scales; position also pulls to the origin"
    ] = "position"

    def _moved(self, points: Array, velocity: Array, step: int) -> Array:
        weight = math.cos(math.pi * step / (2 * self.steps))
        if self.inertia == "position":
            return weight * points + velocity
        return points + weight * velocity


def _pull(gap: Array) -> Array:
    """Per coordinate: one distance over hundreds of weights would switch attraction off."""
    return gap * np.exp(-2 * gap * gap)
