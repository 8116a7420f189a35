"""The yardsticks that fusion is measured against: one member, the best member and the oracle."""

from typing import Annotated, Self

import numpy as np
from annotated_types import Ge

from mcs_cli.combine.labelling import Scores, label_rows
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.rules.weighing import Loss, MemberWeights, Weighing, loss_of_weights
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
        return _scores_of_member(outputs, self.index)

    def restricted_to(self, state: None, members: list[int]) -> tuple[Self, None] | None:
        return None  # `index` counts among all the members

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
        one_member_each = np.eye(known.outputs.members)
        if self.loss in ("error", "accuracy"):
            best = known.accuracies.argmax()
        else:
            loss_of = loss_of_weights(known, self.loss, rng)
            best = loss_of(one_member_each).argmin()
        return one_member_each[best]

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        best = int(np.argmax(state["weights"]))
        return _scores_of_member(outputs, best)


class Oracle(Rule[Array]):
    """Right wherever any member is right. It sees the test labels, so it is only a bound."""

    family = "reference"
    upper_bound = True

    def transform(self, state: Array, outputs: Outputs, context: Context) -> Outputs:
        assert context.truth is not None
        scores = self.predict_proba(context.truth, outputs, context.rng)
        return label_rows(scores, outputs, context.prior)

    def predict_proba(self, state: Array, outputs: Outputs, rng: Rng) -> Scores:
        """The state is the rows' true classes. Where all members are wrong, the first answers."""
        truth = state
        some_member_is_right = (outputs.votes == truth).any(axis=0)
        labels = np.where(some_member_is_right, truth, outputs.votes[0])
        return Scores(one_hot(labels, outputs.classes))


def _scores_of_member(outputs: Outputs, index: int) -> Scores:
    """One member's supports, with its vote to break ties, so that no other member counts."""
    supports = outputs.supports[index]
    votes = outputs.class_list.argmax(supports)
    return Scores(supports, tie_breaker=one_hot(votes, outputs.classes))
