"""Not ways to fuse, but what fusing is measured against."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge

from mcs_cli.combine.rules.rule import Rule, Scores
from mcs_cli.core.arrays import State, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.pools.outputs import OutOfFold, Outputs


@dataclass(kw_only=True, eq=False)
class OneMember(Rule):
    """One member's own output."""

    index: Annotated[int, Ge(0), "which, from 0"]

    def score(self, state: State, outputs: Outputs) -> Scores:
        return _alone(outputs, self.index)

    def check(self, members: int, classes: int) -> None:
        if self.index >= members:
            raise InputError(
                f"there is no member {self.index}; use an index from 0 to {members - 1}"
            )


@dataclass(kw_only=True, eq=False)
class SingleBest(Rule):
    """The member with the best out-of-fold accuracy."""

    only_weighs: ClassVar[bool] = True

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        return {"index": int(known.accuracies.argmax())}

    def score(self, state: State, outputs: Outputs) -> Scores:
        return _alone(outputs, state["index"])


@dataclass(kw_only=True, eq=False)
class Oracle(Rule):
    """Right wherever any member is right. It sees the test labels, so it is only a bound."""

    upper_bound: ClassVar[bool] = True

    def score(self, state: State, outputs: Outputs) -> Scores:
        reachable = (outputs.votes == state["truth"]).any(axis=0)
        labels = np.where(reachable, state["truth"], outputs.votes[0])
        return Scores(one_hot(labels, outputs.classes))


def _alone(outputs: Outputs, index: int) -> Scores:
    """Its own label also wins its ties, so that no other member has a say."""
    return Scores(outputs.supports[index], one_hot(outputs.votes[index], outputs.classes))
