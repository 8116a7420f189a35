"""The steps from members' outputs to a decision, in order.

A `Combiner` is the choice of steps, and a `FittedCombiner` adds what they have learned. Neither
holds any member, so both serve for users' prediction files as well as for pools.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcs_cli.combine.decide import Costs, Decider
from mcs_cli.combine.labelling import Decision, answers_of, as_decision
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import Context, Step
from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.core.errors import InputError, under_keys
from mcs_cli.core.hashing import derive_seed
from mcs_cli.core.threads import Mapper, serial_map
from mcs_cli.data.features import ClassList
from mcs_cli.data.folds import FOLDS, Fold, cut, tested_rows
from mcs_cli.evaluation.metric import Answers, Cost, Metric
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.catalog import STEPS
from mcs_cli.registry.components import Component, component, component_of_kind

DEFAULT_RULE = "mean"
ANSWER_OPTIONS = {"costs", "maximise"}  # the options of `decide` that choose the answer
SET_OPTIONS = {"coverage", "per_class"}  # and those that add a set of classes
SHARED_CELLS = 2_000_000  # up to this many supports, combiners share their folds and regions

StepsByStage = dict[str, Component[Step[Any]]]


@dataclass(frozen=True)
class Combiner:
    """A choice of steps, in the order in which they run."""

    steps: StepsByStage

    @classmethod
    def of(cls, choices: Mapping[str, object]) -> "Combiner":
        """Check the choice for each stage, and that they go together. There is always a rule."""
        steps = {}
        for stage, kind in STEPS.items():
            choice = choices.get(stage)
            if choice is None and stage == "fusion":
                choice = DEFAULT_RULE
            if choice is None:
                continue
            with under_keys(stage):
                if stage == "decide":
                    _refuse_two_thresholds(choice)
                steps[stage] = component_of_kind(kind, choice)
        combiner = cls(steps)
        combiner._refuse_conflicts()
        return combiner

    def _refuse_conflicts(self) -> None:
        last_stage = list(self.steps)[-1]
        if self.rule.upper_bound and last_stage != "fusion":
            raise InputError("nothing can follow the oracle, as it needs labels", "fusion")
        if self.gives_sets and any(decider.coverage for decider in self.possible("decide")):
            raise InputError("`dominance` and `coverage` both make sets; remove one", "decide")

    def possible(self, stage: str) -> list[Any]:
        """The step at a stage, or each that tuning may choose there. Empty if there is none."""
        if stage not in self.steps:
            return []
        return [candidate.built for candidate in self.steps[stage].candidates]

    @property
    def gives_sets(self) -> bool:
        """Whether the rule itself may answer with sets of classes."""
        return any(rule.gives_sets for rule in self.possible("fusion"))

    @property
    def is_tuned(self) -> bool:
        """Whether some step has options that are still to be chosen."""
        return any(step.grid for step in self.steps.values())

    @property
    def rule(self) -> Rule[Any]:
        rule = self.steps["fusion"].built
        assert isinstance(rule, Rule)
        return rule

    @property
    def decider(self) -> Decider | None:
        if "decide" not in self.steps:
            return None
        decider = self.steps["decide"].built
        assert isinstance(decider, Decider)
        return decider

    @property
    def learns(self) -> bool:
        """Whether any step needs outputs on rows with known labels."""
        return self.is_tuned or any(step.built.learns for step in self.steps.values())

    @property
    def _reads_features(self) -> bool:
        """Whether any step may look at the rows' features. A plug-in always may."""
        for step in self.steps.values():
            if step.built.keeps_rows or step.kind == "correct" or not step.built_in:
                return True
        return False

    def describe(self) -> JsonDict:
        """The steps as a spec would give them, with every default written out."""
        return {stage: step.describe() for stage, step in self.steps.items()}

    def without(self, stage: str) -> "Combiner":
        """The same steps, less the one at this stage."""
        return Combiner({key: step for key, step in self.steps.items() if key != stage})

    def optimised_for(self, metric: str | None, decide: JsonDict | None = None) -> "Combiner":
        """The same steps, changed as the flags --metric, --costs and --coverage ask.

        A rule that learns weights learns them for `metric`, and a metric on labels also gets
        thresholds. `decide` has further options for that stage.
        """
        choices: dict[str, object] = dict(self.steps)
        decide_options = dict(decide or {})
        if metric is not None:
            _require_bare_name(metric)
            needs_thresholds = _needs_thresholds(metric)
            if self.rule.has_loss:
                choices["fusion"] = self.steps["fusion"].with_fixed_options({"loss": metric})
            if needs_thresholds:
                if "costs" in decide_options:
                    raise InputError(
                        f"--costs and --metric {metric} would each set the threshold; remove one"
                    )
                decide_options["maximise"] = metric
        if decide_options:
            choices["decide"] = self._decide_with(decide_options)
        return Combiner.of(choices)

    def _decide_with(self, options: JsonDict) -> object:
        """The choice for `decide` once these options are added.

        A new way to choose answers replaces the old one, and keeps the coverage. A new coverage
        keeps the way to choose answers.
        """
        current = self.steps.get("decide")
        if current is None:
            return options
        if options.keys().isdisjoint(ANSWER_OPTIONS):
            return current.with_fixed_options(options)
        if current.grid:
            raise InputError("`tune` and the option would each set the threshold; remove one")
        for_sets = {
            key: value for key, value in current.non_default_options().items() if key in SET_OPTIONS
        }
        return for_sets | options

    def mean_cost(self, answers: Answers, class_list: ClassList) -> float | None:
        """The mean cost of these answers, if the decision has costs."""
        if isinstance(self.decider, Costs):
            return self.decider.mean_cost(answers, class_list)
        return None

    def check(self, members: int | None, class_list: ClassList) -> None:
        """Refuse, before any training, members or classes that some step cannot work on."""
        for stage, step in self.steps.items():
            for possible in self.possible(stage):
                possible.check(members, class_list)
            members = step.built.members_after(members)

    def require_usable(self) -> None:
        """Refuse an upper bound. Outside an experiment there are no true labels to show it."""
        if self.rule.upper_bound:
            name = self.steps["fusion"].name
            raise InputError(f"the {name} needs every row's label; choose another rule")

    def require_savable(self, labelled: bool = True) -> None:
        """Refuse steps that cannot answer one row alone, as a saved file must.

        `labelled` says whether there are labelled rows to learn from.
        """
        self.require_usable()
        for step in self.steps.values():
            for candidate in step.candidates:
                _require_rows_alone(candidate, labelled)

    def fit(self, known: OutOfFold | None, prior: Array, seed: int) -> "FittedCombiner":
        """Fit each step that learns to what the steps before it make of the known rows.

        `prior` counts the training rows of each class. `known` may be None if nothing learns.
        """
        if self.is_tuned:
            chosen, phrases = self._tune(known, seed)
            return replace(chosen.fit(known, prior, seed), tuned=phrases)
        states: JsonDict = dict.fromkeys(self.steps)
        if known is None:
            return FittedCombiner(self, states, prior, seed)

        # A step is applied to the known rows only once a later one needs its outputs.
        transformed = known
        unapplied: StepsByStage = {}
        for stage, step in self.steps.items():
            if step.built.learns:
                earlier = self._before(stage)
                if step.built.cross_fitted and earlier.learns:
                    training = earlier.cross_validate(known, seed)
                else:
                    pending = FittedCombiner(Combiner(unapplied), states, prior, seed)
                    transformed = transformed.with_outputs(pending.transform(transformed.outputs))
                    unapplied = {}
                    training = transformed
                states[stage] = step.built.fit(training, Context(seed, stage, prior).rng)
            unapplied[stage] = step
        return FittedCombiner(self, states, prior, seed)

    def _tune(self, known: OutOfFold | None, seed: int) -> tuple["Combiner", tuple[str, ...]]:
        """The steps with their options chosen by cross-validation, and those choices in words.

        Stages are tuned in turn, and one whose turn has not come has its first candidate. All work
        on the same known outputs, so no member is trained again.
        """
        if known is None:
            raise InputError("`tune` chooses on labelled rows; give some, or set the option")
        folds = cut(known, FOLDS, derive_seed(seed, "tune"))
        steps = {stage: step.candidates[0] for stage, step in self.steps.items()}
        phrases = []
        for stage, step in self.steps.items():
            if not step.grid:
                continue
            best = 0
            if folds:
                rivals = [Combiner(steps | {stage: candidate}) for candidate in step.candidates]
                answers = (answers_of(rival._held_out(known, seed, folds)) for rival in rivals)
                best = step.tuned_by.built.position_of_best(answers)
            steps[stage] = step.candidates[best]
            phrases.append(step.choice_in_words(best))
        return Combiner(steps), tuple(phrases)

    def _before(self, stage: str) -> "Combiner":
        """The steps that run before this stage."""
        earlier = {}
        for key, step in self.steps.items():
            if key == stage:
                break
            earlier[key] = step
        return Combiner(earlier)

    def cross_validate(
        self, known: OutOfFold, seed: int, folds: Sequence[Fold] | None = None
    ) -> OutOfFold:
        """The held-out rows, each with the decision of steps that never learned from that row.

        If nothing learns, or no row can be held out, all rows are decided by one fit.
        """
        if folds is None and self.learns:
            folds = cut(known, FOLDS, derive_seed(seed, "steps"))
        if not folds or not self.learns:
            fitted = self.fit(known, known.class_counts, seed)
            return known.with_outputs(fitted.decide(known.outputs, known.truth))
        return self._held_out(known, seed, folds)

    def _held_out(self, known: OutOfFold, seed: int, folds: Sequence[Fold]) -> OutOfFold:
        """The rows that these folds hold out, each with its own fold's decision."""
        decisions = self.decide_folds(known, seed, folds)
        decision = Decision.joined(decisions, [fold.test for fold in folds])
        held_out_rows, _ = tested_rows(folds)
        return OutOfFold.of(decision, known, held_out_rows)

    def decide_folds(
        self, known: OutOfFold, seed: int, folds: Sequence[Fold], mapper: Mapper = serial_map
    ) -> list[Decision]:
        """For each fold, the decision on its held-out rows by steps fitted to its other rows."""
        split = self._splitter(known)

        def decide(fold: Fold) -> Decision:
            training, held_out = split(fold)
            fitted = self.fit(training, training.class_counts, seed)
            return fitted.decide(held_out, known.truth[fold.test])

        return list(mapper(decide, folds))

    def _splitter(self, known: OutOfFold) -> Callable[[Fold], tuple[OutOfFold, Outputs]]:
        """Gives a fold's training rows and held-out outputs. Combiners share small ones."""
        outputs = known.outputs
        if not self._reads_features:  # or every fold would copy them for nothing
            known = known.with_outputs(replace(outputs, features=None))

        def split(fold: Fold) -> tuple[OutOfFold, Outputs]:
            return known.rows(fold.train), known.outputs.rows(fold.test)

        def shared_split(fold: Fold) -> tuple[OutOfFold, Outputs]:
            key = ("fold", self._reads_features, fold.train.tobytes(), fold.test.tobytes())
            return outputs.cached(key, lambda: split(fold))

        cells = outputs.supports.size
        if outputs.features is not None:
            cells += outputs.features.values.size
        return split if cells > SHARED_CELLS else shared_split


@dataclass(frozen=True, eq=False)
class FittedCombiner:
    """A combiner with what its steps have learned."""

    combiner: Combiner
    states: JsonDict  # by stage; None for a step that has not been fitted
    prior: Array  # (class,): how many training rows each class has
    seed: int
    tuned: tuple[str, ...] = ()  # what tuning chose, in words

    @property
    def by_batch(self) -> bool:
        """Whether a row's answer depends on the rows beside it."""
        for stage, step in self.combiner.steps.items():
            if step.built.reads_batch(self.states[stage] is not None):
                return True
        return False

    def transform(self, outputs: Outputs, truth: Array | None = None) -> Outputs:
        """Apply each step in turn."""
        for stage, step in self.combiner.steps.items():
            context = Context(self.seed, stage, self.prior, truth)
            outputs = step.built.transform(self.states[stage], outputs, context)
        return outputs

    def decide(self, outputs: Outputs, truth: Array | None = None) -> Decision:
        """The decision on each row. `truth` reaches the rule only if that is an upper bound."""
        if not self.combiner.rule.upper_bound:
            truth = None
        return as_decision(self.transform(outputs, truth))

    def before(self, stage: str) -> "FittedCombiner":
        """The fitted steps that run before this stage."""
        return replace(self, combiner=self.combiner._before(stage))

    def without_unused_members(
        self, members: int, may_be_absent: bool = False
    ) -> tuple[list[int], "FittedCombiner"]:
        """The positions of the members that affect the decision, and a combiner for those alone.

        If members `may_be_absent`, one without weight is kept, as it answers where the others are.
        """
        kept = list(range(members))
        steps = dict(self.combiner.steps)
        states = dict(self.states)
        for stage, step in self.combiner.steps.items():
            if may_be_absent and stage == "fusion":
                break
            used = step.built.members_used(states[stage])
            if used is None:  # this step reads every member that is left
                break
            positions, states[stage] = used
            kept = [kept[position] for position in positions]
            if stage == "select":  # its work is done
                del steps[stage]
                del states[stage]
        return kept, replace(self, combiner=Combiner(steps), states=states)

    def weights(self) -> list[float] | None:
        """Each member's weight, if weights are what the rule has learned."""
        if not self.combiner.rule.has_learned_weights:
            return None
        return self.states["fusion"]["weights"]

    def decision_in_words(self, class_list: ClassList) -> list[str]:
        """The thresholds, if there are any, as sentences."""
        if self.combiner.decider is None:
            return []
        return self.combiner.decider.in_words(self.states["decide"], class_list)


def _require_rows_alone(step: Component[Step[Any]], labelled: bool) -> None:
    if not step.built.reads_batch(labelled):
        return
    if step.built.reads_batch(labelled=True):
        remedy = "choose one that learns from labelled rows"
    else:
        remedy = "give it labelled rows with --labels"
    raise InputError(
        f"{step.label()} answers a row by the rows beside it, so it cannot be saved; {remedy}"
    )


def _refuse_two_thresholds(decide: object) -> None:
    if isinstance(decide, Mapping) and ANSWER_OPTIONS.issubset(decide):
        raise InputError("`costs` and `maximise` would each set the threshold; remove one")


def _require_bare_name(metric: object) -> None:
    """Refuse `{name: ...}`, since the steps that learn for a metric keep only its name."""
    if not isinstance(metric, str):
        name = component(Metric, metric).name
        raise InputError(f"--metric takes no braces or options here; write --metric {name}")


def _needs_thresholds(metric_name: str) -> bool:
    """Whether thresholds can serve a metric. One that nothing can be learned for is refused."""
    metric = component(Metric, metric_name).built
    if isinstance(metric, Cost) or metric.needs_sets:
        raise InputError(f"nothing can be learned for {metric_name}; choose another --metric")
    return not metric.needs_scores and metric_name != "accuracy"  # the top score serves accuracy
