"""What a fusion rule must do."""

import copy
from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

import numpy as np

from mcs_cli.combine.labelling import Decision, Scores, decide, in_proportion
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.bounds import NonNegative, Share
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Combined, Masses
from mcs_cli.pools.outputs import Outputs

Weights = Annotated[list[NonNegative] | None, "one weight per member"]


class Rule(Step[State]):
    """Fuses the members' outputs into scores, higher being better.

    >>> class Best(Rule):
    ...     def fit(self, known, rng):
    ...         return int(known.accuracies.argmax())
    ...     def predict_proba(self, state, outputs, rng):
    ...         return outputs.supports[state]
    """

    kind = "rule"
    family: ClassVar[str] = "own"  # fixed, trained, belief, dynamic or reference
    upper_bound: ClassVar[bool] = False  # it is shown the test labels, so it takes no rank
    reads_masses: ClassVar[bool] = False
    only_weighs: ClassVar[bool] = False  # all that it learns is one weight for each member
    has_loss: ClassVar[bool] = False  # whether its option `loss` takes any metric
    # If a zero is a veto here: the support that stands for saying nothing; 0 is an even share.
    veto_fill: ClassVar[float | None] = None

    abstain: Annotated[Share | None, "give no answer where the top score is below this"] = None

    @abstractmethod
    def predict_proba(self, state: State, outputs: Outputs, rng: Rng) -> Array | Scores | Masses:
        """Scores (row, class), or masses. A row of zeros is total conflict."""

    @property
    def learned_weights(self) -> bool:
        return False

    @property
    def gives_sets(self) -> bool:
        """Whether it answers with sets of its own."""
        return False

    @property
    def least_score(self) -> float | None:
        """The top score that it takes for it to answer."""
        return self.abstain

    def transform(self, state: State, outputs: Outputs, context: Context) -> Outputs:
        self.check(outputs.members, outputs.class_list)
        if outputs.present is None or self.among(state, [0]) is None:
            return decide(
                self._scores(state, outputs, context), outputs, context.prior, self.abstain
            )
        # Each row is fused from the members that say something of it.
        patterns, pattern = np.unique(outputs.present.T, axis=0, return_inverse=True)
        places = np.split(pattern.argsort(kind="stable"), np.bincount(pattern).cumsum()[:-1])
        parts = []
        for present, rows in zip(patterns, places, strict=True):
            kept = np.flatnonzero(present).tolist()
            rule, own = self.among(state, kept) or (self, state)
            some = outputs.rows(rows).of_members(kept)
            parts.append(
                decide(rule._scores(own, some, context), some, context.prior, self.abstain)
            )
        return Decision.joined(parts, places)

    def among(self, state: State, kept: list[int]) -> tuple[Self, State] | None:
        """This rule and its state for some of the members, if it can do without the others."""
        if self.upper_bound or (self.learns and state is not None):
            return None
        rule = copy.copy(self)
        for name in ("weights", "discount"):
            if isinstance(listed := getattr(self, name, None), list):
                own = [listed[member] for member in kept]
                setattr(rule, name, own if any(own) or name == "discount" else [1.0] * len(own))
        return rule, state

    def combine(self, sources: Sequence[Masses], frame: Sequence[str]) -> Combined:
        """The masses that it gives for these sources."""
        if self.needs_labels or self.upper_bound:
            raise InputError("it learns from labelled rows")
        outputs = Outputs.of(sources, ClassList([*frame], np.arange(len(frame))))
        self.check(len(sources), outputs.class_list)
        scores = self._scores(None, outputs, Context(0, "fusion", np.ones(len(frame))))  # type: ignore[arg-type]
        return scores.evidence or Combined(
            Masses.of_supports(scores.values), np.full(len(outputs), np.nan)
        )

    def check(self, members: int | None, class_list: ClassList) -> None:
        weights = getattr(self, "weights", None)
        if isinstance(weights, list) and members not in (None, len(weights)):
            raise InputError(
                f"there are {len(weights)} weights for {members} members; give one each"
            )
        if isinstance(weights, list) and not any(weights):
            raise InputError("the weights are all zero; make one positive")

    def count(self, members: int | None) -> int:
        return 1

    def _scores(self, state: State, outputs: Outputs, context: Context) -> Scores:
        if outputs.named is not None and (self.veto_fill is not None or self.reads_masses):
            outputs = outputs.without_vetoes(self.veto_fill or 0)
        answer = self.predict_proba(state, outputs, context.rng)
        if isinstance(answer, Masses):
            return Scores(
                answer.pignistic(), evidence=Combined(answer, np.full(len(answer), np.nan))
            )
        if isinstance(answer, Scores):
            return answer
        values = np.asarray(answer, float)
        if (
            values.shape != outputs.supports.shape[1:]
            or not 0 <= values.min() <= values.max() < np.inf
        ):
            raise InputError(
                f"{type(self).__name__} must return (rows, classes) of numbers from 0 up"
            )
        return Scores(in_proportion(values))
