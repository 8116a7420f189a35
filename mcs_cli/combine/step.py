"""The base class of every step that works on members' outputs."""

import functools
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import ComponentBase

State = TypeVar("State")


@dataclass(frozen=True, eq=False)
class Context:
    """What a step is given beside the outputs that it transforms."""

    seed: int
    stage: str
    prior: Array  # (class,): how many training rows each class has
    truth: Array | None = None  # (row,): only an upper bound, such as the oracle, is given these

    @functools.cached_property
    def rng(self) -> Rng:
        """A generator for this stage alone, so that adding a step changes no other's draws."""
        return np.random.default_rng(derive_seed(self.seed, self.stage))


class Step(ComponentBase, ABC, Generic[State]):
    """One step from members' outputs towards a decision.

    A step holds only its options. `fit` returns what was learned, and `transform` is given that
    state, or None if the step has no `fit`. A state of dicts, lists, numbers and arrays can be
    saved.
    """

    keeps_rows: ClassVar[bool] = False  # whether the state holds training rows
    by_batch: ClassVar[bool] = False  # whether a row's result depends on the rows beside it
    # Whether `fit` needs outputs from earlier steps that did not learn from the same rows.
    cross_fitted: ClassVar[bool] = False

    @property
    def learns(self) -> bool:
        """Whether the step is fitted to out-of-fold outputs: by default, if it overrides `fit`."""
        return type(self).fit is not Step.fit

    @property
    def needs_labels(self) -> bool:
        """Whether the step cannot work unfitted. A few that learn can do without."""
        return self.learns

    def reads_batch(self, labelled: bool) -> bool:
        """Whether a row's result depends on the rows beside it.

        `labelled` says whether the step has had labelled rows to learn from.
        """
        return self.by_batch

    def fit(self, known: OutOfFold, rng: Rng) -> State:
        """Learn from the members' outputs on held-out rows, and return what was learned: the state.

        `known.outputs.supports` is (member, row, class), and `known.truth` has the true classes.
        """
        return cast(State, None)

    @abstractmethod
    def transform(self, state: State, outputs: Outputs, context: Context) -> Outputs:
        """Apply the step to `outputs`, whose `supports` are (member, row, class).

        `state` is what `fit` returned, or None if the step has no `fit`.
        """

    def check(self, members: int | None, class_list: ClassList) -> None:
        """Refuse, before any training, members or classes that the step cannot work on.

        `members` is None if their number is not known until an earlier step has been fitted.
        """

    def members_after(self, members: int | None) -> int | None:
        """How many members come out of the step when this many go in. None is not yet known."""
        return members

    def members_used(self, state: State) -> tuple[list[int], State] | None:
        """The positions of the only members that the step reads, and its state for those alone.

        The other members need not be trained or saved. None means that it reads them all.
        """
        return None
