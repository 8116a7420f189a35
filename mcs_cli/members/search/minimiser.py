"""What the minimisers share: a box, a budget of evaluations and a record of the best point."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, MultipleOf

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array
from mcs_cli.core.bounds import Count
from mcs_cli.registry.components import Kind

Objective = Callable[[Array], Array]  # (point, coordinate) -> each point's value


@dataclass
class Search:
    """One run. `history` holds the best value at the start and after each step."""

    objective: Objective
    low: float
    high: float
    rng: np.random.Generator
    best: Array  # its dtype is that of all points
    value: float = np.inf
    history: list[float] = field(default_factory=list)

    def uniform(self, count: int, low: float = -1.0, high: float = 1.0) -> Array:
        return low + (high - low) * self.rng.random((count, len(self.best)), self.best.dtype)

    def clip(self, points: Array) -> Array:
        return points.clip(self.low, self.high)

    def evaluate(self, points: Array) -> Array:
        values = self.objective(points)
        winner = values.argmin()
        if values[winner] < self.value:
            self.best, self.value = points[winner].copy(), float(values[winner])
        return values

    def end_step(self) -> None:
        self.history.append(self.value)


class Minimiser(Kind, ABC):
    """Every minimiser evaluates `population` points, and then twice as many in each step."""

    kind = "search"

    population: Annotated[int, Ge(4), Le(100_000), MultipleOf(2), "points, an even number"] = 40
    steps: Annotated[Count, "each costs 2 x population evaluations"] = 50

    def minimise(
        self,
        objective: Objective,
        size: int,
        low: float,
        high: float,
        rng: np.random.Generator,
        dtype: type = np.float64,
    ) -> Search:
        """Search the box [low, high]^size."""
        cells = self.population * size
        limits.require(cells, limits.ARRAY_CELLS // 20, "coordinates", "set `population` lower")
        search = Search(objective, low, high, rng, np.zeros(size, dtype))
        points = search.uniform(self.population, low, high)
        values = search.evaluate(points)
        search.end_step()
        self._run(search, points, values)
        return search

    @abstractmethod
    def _run(self, search: Search, points: Array, values: Array) -> None: ...
