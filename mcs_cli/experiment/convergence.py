"""Racing searches on a benchmark function."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from mcs_cli.core.arrays import Plain
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.strict import Strict
from mcs_cli.members.search import benchmarks
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.registry.components import Component


class Convergence(Strict):
    """Minimisers on a benchmark function whose minimum, 0, is moved to `centre`."""

    function: Literal["sphere", "rastrigin"] = "sphere"
    dimensions: Annotated[int, Field(ge=1, le=1000)] = 1
    centre: float = 0.0
    low: float
    high: float
    tolerance: Annotated[float, Field(gt=0)] = 1e-4
    runs: Annotated[int, Field(ge=2, le=1000)] = 100
    searches: Annotated[dict[str, Any], Field(min_length=1, max_length=20)]


def race(task: Convergence, searches: Mapping[str, Component[Minimiser]], seed: int) -> Plain:
    """Each search's median curve, and the steps that each run took to come within the tolerance."""
    function, box = getattr(benchmarks, task.function), (task.dimensions, task.low, task.high)

    def curve(search: Minimiser, run: int) -> list[float]:
        rng = np.random.default_rng(derive_seed(seed, "convergence", run))
        return search.minimise(lambda x: function(x - task.centre), *box, rng).history

    found = {}
    for name, search in searches.items():
        curves = np.array([curve(search.built, run) for run in range(task.runs)])
        steps = (curves > task.tolerance).sum(axis=1)
        found[name] = {"median": np.median(curves, axis=0).tolist(), "steps": steps.tolist()}
    return found
