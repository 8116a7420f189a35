"""Select, correct and fuse: everything that works on members' outputs alone."""

from dataclasses import dataclass

import numpy as np

from mcs_cli.combine.decision import Decision, decide
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.arrays import Array, State
from mcs_cli.core.errors import InputError
from mcs_cli.core.hashing import derive_seed
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import Component


@dataclass(frozen=True)
class Stages:
    fusion: Component
    select: Component | None = None
    correct: Component | None = None

    @property
    def learns(self) -> bool:
        """Whether any of them needs outputs on rows with known labels."""
        return bool(self.select or (self.correct and self.correct.built.learns) or self.rule.learns)

    @property
    def rule(self) -> Rule:
        return self.fusion.built

    def check(self, members: int, classes: int) -> None:
        if self.correct:
            self.correct.built.check(classes)
        self.rule.check(self.select.built.count(members) if self.select else members, classes)

    def require_usable(self) -> None:
        """Outside an experiment there are no true labels to show an upper bound."""
        if self.rule.upper_bound:
            raise InputError(f"the {self.fusion.name} needs every row's label; choose another rule")

    def learn(self, known: OutOfFold | None, members: int, prior: Array, seed: int) -> State:
        """`prior` counts the training rows of each class. `known` may be None if nothing learns."""
        state: State = {"chosen": [*range(members)], "correction": None, "rule": {}}
        state |= {"prior": prior, "seed": seed}
        if known is None:
            return state
        if self.select:
            state["chosen"] = self.select.built.choose(known)
            known = OutOfFold(known.outputs.of_members(state["chosen"]), known.truth)
        if self.correct and self.correct.built.learns:
            state["correction"] = self.correct.built.learn(known, _rng(seed, "correct"))
        if self.rule.learns:
            corrected = OutOfFold(self._corrected(state, known.outputs), known.truth)
            state["rule"] = self.rule.learn(corrected, _rng(seed, "fusion"))
        return state

    def decide(self, state: State, outputs: Outputs) -> Decision:
        """Fuse the outputs of the chosen members."""
        outputs = self._corrected(state, outputs)
        scores = self.rule.score(state["rule"], outputs)
        return decide(scores, outputs, state["prior"], self.rule.abstain)

    def assess(self, state: State, outputs: Outputs, truth: Array) -> Decision:
        """Fuse all members' outputs on test rows. Only the oracle is shown their truth."""
        if self.rule.upper_bound:
            state = state | {"rule": {"truth": truth}}
        return self.decide(state, outputs.of_members(state["chosen"]) if self.select else outputs)

    def _corrected(self, state: State, outputs: Outputs) -> Outputs:
        if self.correct is None:
            return outputs
        return self.correct.built.apply(
            state["correction"], outputs, _rng(state["seed"], "correct")
        )


def _rng(seed: int, stage: str) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, stage))
