"""Not ways to fuse, but what fusing is measured against."""

from typing import Annotated, Self

import numpy as np
from annotated_types import Ge

from mcs_cli.combine.labelling import Scores, decide
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.rules.weighing import Loss, MemberWeights, Weighing, losses_of
from mcs_cli.combine.step import Context
from mcs_cli.core.arrays import Array, Rng, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs


class OneMember(Rule[None]):
    """One member's own output."""

    family = "reference"

    index: Annotated[int, Ge(0), "which, from 0"]

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        return _alone(outputs, self.index)

    def among(self, state: None, kept: list[int]) -> tuple[Self, None] | None:
        return None

    def check(self, members: int | None, class_list: ClassList) -> None:
        if members is not None and self.index >= members:
            raise InputError(
                f"there is no member {self.index}; use an index from 0 to {members - 1}"
            )


class SingleBest(Weighing):
    """The member that is best out of fold."""

    family = "reference"
    has_loss = True

    loss: Loss = "error"

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        each = np.eye(known.outputs.members)
        if self.loss in ("error", "accuracy"):
            return each[known.accuracies.argmax()]
        return each[losses_of(known, self.loss, rng)(each).argmin()]

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        return _alone(outputs, int(np.argmax(state["weights"])))


class Oracle(Rule[Array]):
    """Right wherever any member is right. It sees the test labels, so it is only a bound."""

    family = "reference"
    upper_bound = True

    def transform(self, state: Array, outputs: Outputs, context: Context) -> Outputs:
        assert context.truth is not None
        return decide(
            self.predict_proba(context.truth, outputs, context.rng), outputs, context.prior
        )

    def predict_proba(self, state: Array, outputs: Outputs, rng: Rng) -> Scores:
        reachable = (outputs.votes == state).any(axis=0)
        return Scores(one_hot(np.where(reachable, state, outputs.votes[0]), outputs.classes))


def _alone(outputs: Outputs, index: int) -> Scores:
    """Its own label also wins its ties, so that no other member has a say."""
    own = outputs.supports[index]
    return Scores(own, one_hot(outputs.class_list.top(own), outputs.classes))
