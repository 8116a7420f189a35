"""What a selector must do, and how a plain function becomes one."""

from abc import abstractmethod

import numpy as np

from mcs_cli.combine.region import fit_space, locate
from mcs_cli.combine.step import Context, Step
from mcs_cli.core.arrays import Rng
from mcs_cli.core.errors import InputError
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.from_function import FromFunction


class Selector(Step[list[int]]):
    """Prunes a pool: `fit` returns the positions of the members to keep.

    >>> class AboveAverage(Selector):
    ...     def fit(self, known, rng):
    ...         return np.flatnonzero(known.accuracies >= known.accuracies.mean()).tolist()
    """

    kind = "select"

    @abstractmethod
    def fit(self, known: OutOfFold, rng: Rng) -> list[int]: ...

    def transform(self, state: list[int], outputs: Outputs, context: Context) -> Outputs:
        kept = _checked(state, outputs.members)
        return outputs.shared(("members", *kept), lambda: outputs.of_members(kept))

    def count(self, members: int | None) -> int | None:
        return None

    def narrowed(self, state: list[int]) -> tuple[list[int], list[int]]:
        return [*map(int, state)], [*range(len(state))]


class FunctionSelector(FromFunction, Selector):
    inputs = ("known", "truth", "votes", "known_features", "rng")

    def fit(self, known: OutOfFold, rng: Rng) -> list[int]:
        outputs = known.outputs
        kept = self.call(
            known=lambda: outputs.supports,
            truth=lambda: known.truth,
            votes=lambda: outputs.votes,
            known_features=lambda: locate(fit_space(outputs), outputs).astype(float),
            rng=lambda: rng,
        )
        return _checked(kept, outputs.members)


def _checked(kept: object, members: int) -> list[int]:
    places = np.ravel(np.asarray(kept))
    if places.dtype == bool and len(places) == members:
        places = np.flatnonzero(places)
    if (
        not len(places)
        or places.dtype.kind not in "iu"
        or not 0 <= places.min() <= places.max() < members
    ):
        raise InputError(f"a selector must return one or more positions from 0 to {members - 1}")
    return places.tolist()
