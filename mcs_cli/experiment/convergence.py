"""Comparing how fast searches converge on a benchmark function."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.strict import Strict
from mcs_cli.members.search import benchmarks
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.registry.components import Component
from mcs_cli.results.header import SearchHistory


class Convergence(Strict):
    """A spec's `convergence`: searches on a function whose minimum, 0, is moved to `centre`.

    They look between `low` and `high` in each dimension.
    """

    function: Literal["sphere", "rastrigin"] = "sphere"
    dimensions: Annotated[int, Field(ge=1, le=1000)] = 1
    centre: float = 0.0
    low: float
    high: float
    tolerance: Annotated[float, Field(gt=0)] = 1e-4
    runs: Annotated[int, Field(ge=2, le=1000)] = 100
    searches: Annotated[JsonDict, Field(min_length=1, max_length=20)]


def race(
    problem: Convergence, searches: Mapping[str, Component[Minimiser]], seed: int
) -> dict[str, SearchHistory]:
    """Each search's median curve, and the steps that each run took to come within the tolerance."""
    results = {}
    for name, search in searches.items():
        curves = _curves(problem, search.built, seed)
        steps = (curves > problem.tolerance).sum(axis=1)  # a curve never rises again
        median = np.median(curves, axis=0)
        results[name] = SearchHistory(median=median.tolist(), steps=steps.tolist())
    return results


def _curves(problem: Convergence, search: Minimiser, seed: int) -> Array:
    """The least value found so far, as (run, step). Every search gets the same seeds."""
    function = getattr(benchmarks, problem.function)

    def objective(points: Array) -> Array:
        return function(points - problem.centre)

    curves = []
    for run in range(problem.runs):
        rng = np.random.default_rng(derive_seed(seed, "convergence", run))
        result = search.minimise(objective, problem.dimensions, problem.low, problem.high, rng)
        curves.append(result.history)
    return np.array(curves)
