"""The base class of selectors, which prune a pool."""

from abc import abstractmethod

import numpy as np

from mcs_cli.combine.step import Context, Step
from mcs_cli.core.arrays import Rng
from mcs_cli.core.errors import InputError
from mcs_cli.pools.outputs import OutOfFold, Outputs


class Selector(Step[list[int]]):
    """Prunes a pool: `fit` returns the positions of the members to keep.

    >>> class AboveAverage(Selector):
    ...     def fit(self, known, rng):
    ...         return np.flatnonzero(known.accuracies >= known.accuracies.mean()).tolist()
    """

    kind = "select"

    @abstractmethod
    def fit(self, known: OutOfFold, rng: Rng) -> list[int]:
        """The positions of the members to keep, judged by their outputs on held-out rows.

        `known.right` is (member, row), and `known.accuracies` has a value for each member.
        """

    def transform(self, state: list[int], outputs: Outputs, context: Context) -> Outputs:
        kept = checked_positions(state, outputs.members)
        return outputs.cached(("members", *kept), lambda: outputs.select_members(kept))

    def members_after(self, members: int | None) -> int | None:
        return None

    def members_used(self, state: list[int]) -> tuple[list[int], list[int]]:
        kept = [int(position) for position in state]
        return kept, list(range(len(kept)))


def checked_positions(selected: object, members: int) -> list[int]:
    """What a selector returned, as a list of positions. It may also be a boolean mask."""
    positions = np.ravel(np.asarray(selected))
    if positions.dtype == bool and len(positions) == members:
        positions = np.flatnonzero(positions)
    are_integers = len(positions) > 0 and positions.dtype.kind in "iu"
    if not are_integers or positions.min() < 0 or positions.max() >= members:
        raise InputError(f"a selector must return one or more positions from 0 to {members - 1}")
    return positions.tolist()
