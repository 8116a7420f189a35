"""The adapter that makes a plain function into a search. See `registry.from_function`."""

from mcs_cli.core.arrays import Array
from mcs_cli.members.search.minimiser import Minimiser, Search
from mcs_cli.registry.from_function import FromFunction


class FunctionSearch(FromFunction, Minimiser):
    """A search whose function proposes each step's new points. The fittest of all survive."""

    inputs = ("points", "values", "low", "high", "progress", "rng")

    def run(self, search: Search, points: Array, values: Array) -> None:
        for step in range(self.steps):
            children = self._propose(search, points, values, progress=step / self.steps)
            points, values = search.survivors(points, values, children)
            search.end_step()

    def _propose(self, search: Search, points: Array, values: Array, progress: float) -> Array:
        result = self.call_with_inputs(
            points=lambda: points,
            values=lambda: values,
            low=lambda: search.low,
            high=lambda: search.high,
            progress=lambda: progress,
            rng=lambda: search.rng,
        )
        shape = (2 * self.population, len(search.best))
        children = self.checked_array(result, "(2 x population, coordinates)", shape)
        return search.clip(children).astype(points.dtype)
