"""The yardsticks that fusion is measured against: one member, the best member and the oracle."""

from dataclasses import replace
from typing import Annotated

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

    def transform(self, state: None, outputs: Outputs, context: Context) -> Outputs:
        self.check(outputs.members, outputs.class_list)
        alone = outputs.select_members([self.index])
        return Rule.transform(replace(self, index=0), state, alone, context)

    def check(self, members: int | None, class_list: ClassList) -> None:
        if members is not None and self.index >= members:
            raise InputError(
                f"there is no member {self.index}; use an index from 0 to {members - 1}"
            )


class SingleBest(Weighing):
    """The member that is best out of fold.

    Where that one is absent, the next best answers.
    """

    family = "reference"
    has_loss = True

    loss: Loss = "error"

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        """A weight for each member that is higher the better the member is."""
        if self.loss in ("error", "accuracy"):
            losses = -known.accuracies
        else:
            loss_of = loss_of_weights(known, self.loss, rng)
            losses = loss_of(np.eye(known.outputs.members))
        places = losses.argsort(kind="stable").argsort()
        return len(losses) - places

    def fit(self, known: OutOfFold, rng: Rng) -> MemberWeights:
        merits = self.weigh(known, rng)
        weights = np.eye(len(merits))[merits.argmax()]
        return MemberWeights(weights=weights.tolist(), merits=merits.tolist())

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        best = int(np.argmax(state.get("merits", state["weights"])))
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
        votes = outputs.cast_votes
        first_present = (votes < outputs.classes).argmax(axis=0)
        first_vote = votes[first_present, np.arange(len(outputs))]
        labels = np.where((votes == truth).any(axis=0), truth, first_vote)
        return Scores((labels[:, None] == np.arange(outputs.classes)).astype(float))


def _scores_of_member(outputs: Outputs, index: int) -> Scores:
    """One member's supports, with its vote to break ties, so that no other member counts."""
    supports = outputs.supports[index]
    votes = outputs.class_list.argmax(supports)
    return Scores(supports, tie_breaker=one_hot(votes, outputs.classes))
