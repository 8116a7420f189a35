"""The base class of every fusion rule."""

import copy
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Self, cast

import numpy as np

from mcs_cli.combine.labelling import Decision, Scores, label_rows, scaled_to_one
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng, normalise
from mcs_cli.core.bounds import NonNegative, Share
from mcs_cli.core.errors import InputError
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.default_frame import WorkingOn
from mcs_cli.evidence.mass_function import MassFunction, returned_masses
from mcs_cli.evidence.masses import Combined, Masses, stacked
from mcs_cli.pools.outputs import Outputs
from mcs_cli.registry.catalog import USERS_FAMILY

Weights = Annotated[list[NonNegative] | None, "one weight per member"]
PER_MEMBER_OPTIONS = ("weights", "discount")  # in a rule that has them, a list is one per member


class Rule(Step[State]):
    """Fuses the members' outputs into scores, higher being better.

    >>> class Best(Rule):
    ...     def fit(self, known, rng):
    ...         return int(known.accuracies.argmax())
    ...     def predict_proba(self, state, outputs, rng):
    ...         return outputs.supports[state]
    """

    kind = "rule"
    family: ClassVar[str] = USERS_FAMILY  # ours are fixed, trained, belief, dynamic or reference
    upper_bound: ClassVar[bool] = False  # whether it is shown the test labels, and so takes no rank
    reads_masses: ClassVar[bool] = False  # whether it reads masses, and not only supports
    only_weighs: ClassVar[bool] = False  # whether all that it learns is one weight for each member
    has_loss: ClassVar[bool] = False  # whether its option `loss` takes any metric
    # Set in a rule where one member's zero vetoes a class: the support that a member is taken to
    # give a class of which it does not know. 0 stands for an even share.
    veto_fill: ClassVar[float | None] = None

    abstain: Annotated[Share | None, "give no answer where the top score is below this"] = None

    @abstractmethod
    def predict_proba(
        self, state: State, outputs: Outputs, rng: Rng
    ) -> Array | Scores | Masses | MassFunction:
        """Return scores (row, class), or masses. A row of zeros means total conflict."""

    @property
    def has_learned_weights(self) -> bool:
        """Whether the rule's state holds a learned weight for each member, under "weights"."""
        return False

    @property
    def gives_sets(self) -> bool:
        """Whether the rule itself answers each row with a set of classes."""
        return False

    @property
    def abstention_threshold(self) -> float | None:
        """The top score below which the rule gives no answer, if there is one."""
        return self.abstain

    def check(self, members: int | None, class_list: ClassList) -> None:
        weights = getattr(self, "weights", None)
        if not isinstance(weights, list):
            return
        if members is not None and len(weights) != members:
            raise InputError(
                f"there are {len(weights)} weights for {members} members; give one each"
            )
        if not any(weights):
            raise InputError("the weights are all zero; make one positive")

    def members_after(self, members: int | None) -> int:
        return 1

    def transform(self, state: State, outputs: Outputs, context: Context) -> Outputs:
        self.check(outputs.members, outputs.class_list)
        if outputs.present is None or outputs.present.all():
            return self._decide(state, outputs, context)
        return self._decide_from_present_members(state, outputs, context)

    def restricted_to(self, state: State, members: list[int]) -> tuple[Self, State] | None:
        """This rule and its state for some of the members, or None if it needs all of them.

        A rule that needs them all is told by `outputs.present` which members to pass over.
        """
        has_learned = self.learns and state is not None
        if self.upper_bound or has_learned:
            return None
        rule = copy.copy(self)
        for option in PER_MEMBER_OPTIONS:
            values = getattr(self, option, None)
            if not isinstance(values, list):
                continue
            kept_values = [values[member] for member in members]
            if option == "weights" and not any(kept_values):
                kept_values = [1.0] * len(members)
            setattr(rule, option, kept_values)
        return rule, state

    def combine(self, sources: Sequence[Masses], frame: Sequence[str]) -> Combined:
        """Combine bare mass functions over the classes in `frame`, with no labelled rows."""
        if self.needs_labels or self.upper_bound:
            raise InputError("it learns from labelled rows")
        class_list = ClassList(list(frame), np.arange(len(frame)))
        outputs = Outputs.of(sources, class_list)
        self.check(len(sources), class_list)

        no_state = cast(State, None)
        context = Context(seed=0, stage="fusion", prior=np.ones(len(frame)))
        scores = self._scores(no_state, outputs, context)
        if scores.evidence is not None:
            return scores.evidence
        return _with_unknown_conflict(Masses.of_supports(scores.values))

    def _decide(self, state: State, outputs: Outputs, context: Context) -> Decision:
        scores = self._scores(state, outputs, context)
        return label_rows(scores, outputs, context.prior, self.abstain)

    def _decide_from_present_members(
        self, state: State, outputs: Outputs, context: Context
    ) -> Decision:
        """Fuse each row from the members that have an output for it.

        Rows that have the same members are fused together.
        """
        assert outputs.present is not None
        can_leave_members_out = self.restricted_to(state, [0]) is not None
        present = outputs.present
        if not can_leave_members_out:  # then only the rows without any member are set apart
            present = np.broadcast_to(present.any(axis=0), present.shape)
        patterns, pattern_of_row = np.unique(present.T, axis=0, return_inverse=True)
        pattern_ends = np.bincount(pattern_of_row).cumsum()
        rows_by_pattern = np.split(pattern_of_row.argsort(kind="stable"), pattern_ends[:-1])

        decisions = []
        for is_present, rows in zip(patterns, rows_by_pattern, strict=True):
            members = np.flatnonzero(is_present).tolist()
            if not members:
                decisions.append(self._decide_by_prior(outputs.rows(rows), context))
                continue
            rule, rule_state = self.restricted_to(state, members) or (self, state)
            present_outputs = outputs.rows(rows).select_members(members)
            decisions.append(rule._decide(rule_state, present_outputs, context))
        decision = Decision.joined(decisions, rows_by_pattern)
        return replace(decision, evidence=_joined_evidence(decisions, rows_by_pattern))

    def _decide_by_prior(self, outputs: Outputs, context: Context) -> Decision:
        """The decision on rows of which no member says anything: the classes' shares."""
        shares = np.tile(normalise(np.asarray(context.prior, float)), (len(outputs), 1))
        sets = np.ones(shares.shape, bool) if self.gives_sets else None
        scores = Scores(shares, sets=sets)
        return label_rows(scores, outputs, context.prior, self.abstention_threshold)

    def _scores(self, state: State, outputs: Outputs, context: Context) -> Scores:
        """Call `predict_proba`, and turn whichever form it returns into `Scores`."""
        zero_is_veto = self.veto_fill is not None or self.reads_masses
        if outputs.knows_class is not None and zero_is_veto:
            outputs = outputs.without_vetoes(self.veto_fill or 0)

        frame = outputs.class_list.names
        with WorkingOn(frame, getattr(self, "name", type(self).__name__)):
            result = self.predict_proba(state, outputs, context.rng)
            if isinstance(result, MassFunction):
                result = returned_masses(result, frame, len(outputs))
        if isinstance(result, Scores):
            return result
        if isinstance(result, Masses):
            return Scores(result.pignistic(), evidence=_with_unknown_conflict(result))

        values = np.asarray(result, float)
        has_right_shape = values.shape == (len(outputs), outputs.classes)
        if not (has_right_shape and values.min() >= 0 and values.max() < np.inf):
            raise InputError(
                f"{type(self).__name__} must return (rows, classes) of numbers from 0 up"
            )
        return Scores(scaled_to_one(values))


def _joined_evidence(decisions: Sequence[Decision], rows: Sequence[Array]) -> Combined | None:
    """The evidence behind decisions on these groups of rows, in the rows' order, if all have it."""
    parts = []
    for decision in decisions:
        if decision.evidence is None:
            return None
        parts.append(decision.evidence)
    order = np.concatenate(rows).argsort()
    masses = stacked([part.masses for part in parts])
    conflict = np.concatenate([part.conflict for part in parts])
    return Combined(masses.rows(order), conflict[order], parts[0].keeps_conflict)


def _with_unknown_conflict(masses: Masses) -> Combined:
    """The result of a rule that does not measure conflict."""
    return Combined(masses, conflict=np.full(len(masses), np.nan))
