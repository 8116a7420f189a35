"""What the searches share: a box, a budget of evaluations and a record of the best point."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le, MultipleOf
from pydantic import AfterValidator

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, JsonDict, Rng
from mcs_cli.core.bounds import Count
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.registry.components import ComponentBase, component

Objective = Callable[[Array], Array]  # from (point, coordinate) to each point's value
WORKING_ARRAYS = 20  # a search holds up to about this many arrays as large as its population


@dataclass
class Search:
    """One run of a minimiser: the problem, and the best point that has been evaluated so far."""

    objective: Objective
    low: float  # the bounds of every coordinate
    high: float
    rng: Rng
    best: Array  # (coordinate,); its dtype is that of all points
    value: float = np.inf  # of the best point
    history: list[float] = field(default_factory=list)  # `value` at the start and after each step

    def uniform(self, count: int, low: float = -1.0, high: float = 1.0) -> Array:
        """Uniform random numbers, as (count, coordinate)."""
        shares = self.rng.random((count, len(self.best)), self.best.dtype)
        return low + (high - low) * shares

    def clip(self, points: Array) -> Array:
        """The points, moved into the box."""
        return points.clip(self.low, self.high)

    def evaluate(self, points: Array) -> Array:
        """The objective's value at each of the points (point, coordinate). The best is noted."""
        points = np.asarray(points, self.best.dtype)
        if points.shape[1:] != self.best.shape:  # a net's kernel would read out of bounds
            raise InputError(
                f"a search must evaluate (points, {len(self.best)}), not the shape {points.shape}"
            )
        values = self.objective(points)
        winner = values.argmin()
        if values[winner] < self.value:
            self.best = points[winner].copy()
            self.value = float(values[winner])
        return values

    def survivors(self, parents: Array, values: Array, children: Array) -> tuple[Array, Array]:
        """Evaluate the children, and return the fittest of both generations with their values.

        As many survive as there are parents. A child wins a tie, so that plateaus can be crossed.
        """
        all_points = np.concatenate([children, parents])
        all_values = np.concatenate([self.evaluate(children), values])
        fittest = all_values.argsort(kind="stable")[: len(parents)]
        return all_points[fittest], all_values[fittest]

    def end_step(self) -> None:
        """Add the best value so far to the history."""
        self.history.append(self.value)


class Minimiser(ComponentBase, ABC):
    """A population-based search for the minimum of a function, within bounds.

    Every search evaluates `population` random points, and then twice as many in each step. So any
    two can be compared step for step.

    >>> class Blind(Minimiser):
    ...     def run(self, search, points, values):
    ...         for _ in range(self.steps):
    ...             search.evaluate(search.uniform(2 * self.population, search.low, search.high))
    ...             search.end_step()
    """

    kind = "search"

    population: Annotated[int, Ge(4), Le(100_000), MultipleOf(2), "points, an even number"] = 40
    steps: Annotated[Count, "each costs 2 x population evaluations"] = 50

    @abstractmethod
    def run(self, search: Search, points: Array, values: Array) -> None:
        """Run the whole search from the initial `points` (point, coordinate) and their `values`.

        Each step calls `search.evaluate` on new points, and then `search.end_step`.
        """

    def minimise(
        self,
        objective: Objective,
        size: int,
        low: float,
        high: float,
        rng: Rng,
        dtype: type = np.float64,
    ) -> Search:
        """Search the box [low, high]^size, and return the finished run."""
        most_cells = limits.ARRAY_CELLS // WORKING_ARRAYS
        limits.require(self.population * size, most_cells, "coordinates", "set `population` lower")
        search = Search(objective, low, high, rng, best=np.zeros(size, dtype))
        points = search.uniform(self.population, low, high)
        values = search.evaluate(points)
        search.end_step()
        with blaming("the search"):
            self.run(search, points, values)

        name = type(self).__name__
        if len(search.history) != self.steps + 1:
            raise InputError(f"{name} must call `end_step` once in each of its {self.steps} steps")
        if not np.isfinite(search.best).all():
            raise InputError(f"{name} evaluated a point with NaN or infinity")
        return search


def _described_search(search: object) -> JsonDict | None:
    """A search in any form that a spec allows, checked and written out with its name."""
    if search is None:
        return None
    return component(Minimiser, search).describe()


SearchChoice = Annotated[Any, AfterValidator(_described_search)]
