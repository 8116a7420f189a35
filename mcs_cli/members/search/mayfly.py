"""The mayfly algorithm (Zervoudakis and Tsafarakis 2020), and Huang and Han's variant."""

import functools
import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.members.search.minimiser import Minimiser, Search

GRAVITY = 0.8  # the share of its velocity that a fly keeps
SOCIAL_ATTRACTION = 1.5  # to another fly; a male's attraction to his own best point is 1
VISIBILITY = 2  # how fast attraction fades with distance
DANCE = 5.0  # the size of the best male's random move
FLIGHT = 1.0  # the size of the random move of a female who follows no male
DANCE_DAMPING = 0.8
FLIGHT_DAMPING = 0.99
MOVES_ACROSS_BOX = 10  # at top speed


@dataclass
class _Flies:
    """A population, one fly to a row. The first half are males, and the second half females."""

    points: Array  # (fly, coordinate)
    values: Array  # (fly,)
    velocity: Array  # (fly, coordinate)
    personal_best: Array  # (fly, coordinate): the best point that each has visited
    personal_best_values: Array  # (fly,)

    @classmethod
    def at_rest(cls, points: Array, values: Array) -> "_Flies":
        return cls(points, values, np.zeros_like(points), points.copy(), values.copy())

    def move_to(self, points: Array, values: Array) -> None:
        self.points = points
        self.values = values
        improved = values < self.personal_best_values
        self.personal_best[improved] = points[improved]
        self.personal_best_values[improved] = values[improved]


class Mayfly(Minimiser):
    """Mayflies: males swarm, females follow them, and pairs of equal rank mate."""

    damping: Annotated[bool, "shrink the dance and the random flight each step"] = True

    def run(self, search: Search, points: Array, values: Array) -> None:
        top_speed = (search.high - search.low) / MOVES_ACROSS_BOX
        flies = _Flies.at_rest(points, values)
        dance = DANCE
        flight = FLIGHT
        for step in range(1, self.steps + 1):
            velocity = GRAVITY * flies.velocity + _acceleration(search, flies, dance, flight)
            flies.velocity = velocity.clip(-top_speed, top_speed)
            points = search.clip(self._next_points(flies, step))
            flies.move_to(points, search.evaluate(points))

            children = _mate(search, flies)
            flies = _fittest_of_each_sex(flies, children, search.evaluate(children))
            if self.damping:
                dance *= DANCE_DAMPING
                flight *= FLIGHT_DAMPING
            search.end_step()

    def _next_points(self, flies: _Flies, step: int) -> Array:
        return flies.points + flies.velocity


class ImprovedMayfly(Mayfly):
    """Mayflies with an inertia that falls from 1 to 0."""

    inertia: Annotated[
        Literal["position", "velocity"], "what it scales; position also pulls to the origin"
    ] = "position"

    def _next_points(self, flies: _Flies, step: int) -> Array:
        weight = math.cos(math.pi * step / (2 * self.steps))
        if self.inertia == "position":
            return weight * flies.points + flies.velocity
        return flies.points + weight * flies.velocity


def _acceleration(search: Search, flies: _Flies, dance: float, flight: float) -> Array:
    """What each fly adds to its velocity, as (fly, coordinate)."""
    half = len(flies.points) // 2
    males = flies.points[:half]
    females = flies.points[half:]
    noise = search.uniform(len(flies.points))

    # The best male dances. The others are drawn to their own best points and to the best of all.
    is_best = flies.values[:half] <= search.value
    to_personal_best = _attraction(flies.personal_best[:half] - males)
    swarming = to_personal_best + SOCIAL_ATTRACTION * _attraction(search.best - males)
    of_males = np.where(is_best[:, None], dance * noise[:half], swarming)

    # A female follows her male if he is the fitter, and otherwise flies at random.
    follows = flies.values[:half] < flies.values[half:]
    following = SOCIAL_ATTRACTION * _attraction(males - females)
    of_females = np.where(follows[:, None], following, flight * noise[half:])
    return np.concatenate([of_males, of_females])


def _attraction(gap: Array) -> Array:
    """The pull across a gap, which fades with distance.

    Distance is taken for each coordinate alone. One distance over a net's hundreds of weights
    would be so large as to switch attraction off.
    """
    return gap * np.exp(-VISIBILITY * gap * gap)


def _mate(search: Search, flies: _Flies) -> Array:
    """The points of the sons and then of the daughters. The n-th best of each sex are a pair."""
    half = len(flies.points) // 2
    fathers = flies.points[flies.values[:half].argsort(kind="stable")]
    mothers = flies.points[half + flies.values[half:].argsort(kind="stable")]
    blend = search.uniform(half) * (fathers - mothers)
    return search.clip(np.concatenate([mothers + blend, fathers - blend]))


def _fittest_of_each_sex(parents: _Flies, children: Array, child_values: Array) -> _Flies:
    """The fitter half of the fathers and sons, then that of the mothers and daughters."""
    values = np.concatenate([parents.values, child_values])
    half = len(children) // 2
    survivors = []
    for rivals in _males_and_females(half):
        fittest = values[rivals].argsort(kind="stable")[:half]
        survivors.append(rivals[fittest])
    kept = np.concatenate(survivors)

    def of_survivors(of_parents: Array, of_children: Array) -> Array:
        return np.concatenate([of_parents, of_children])[kept]

    return _Flies(
        points=of_survivors(parents.points, children),
        values=values[kept],
        velocity=of_survivors(parents.velocity, np.zeros_like(children)),
        personal_best=of_survivors(parents.personal_best, children),
        personal_best_values=of_survivors(parents.personal_best_values, child_values),
    )


@functools.lru_cache(maxsize=1)
def _males_and_females(half: int) -> tuple[Array, Array]:
    """The positions of each sex in a population that is followed by its children."""
    fathers, mothers, sons, daughters = np.arange(4 * half).reshape(4, half)
    return np.concatenate([fathers, sons]), np.concatenate([mothers, daughters])
