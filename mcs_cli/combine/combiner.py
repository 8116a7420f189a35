"""Steps in order, from members' outputs to a decision. It needs no members, and is saved alone."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mcs_cli.combine.decide import Costs, Decider
from mcs_cli.combine.labelling import Decision, as_decision
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import Context, Step
from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import InputError, inside
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.features import ClassList
from mcs_cli.data.folds import FOLDS, Fold, cut, tested_rows
from mcs_cli.evaluation.metric import Answers, Cost, Metric
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import Component, component, named

# Each step's key in a spec, in order, with its kind in the catalog.
STEPS = {
    "select": "select",
    "correct": "correct",
    "fusion": "rule",
    "calibrate": "calibrate",
    "decide": "decide",
}
AIMS = {"costs", "maximise"}  # the options of `decide` that choose the answer
SHARED_CELLS = 2_000_000  # up to here, rules that are compared share their folds and regions


@dataclass(frozen=True)
class Combiner:
    steps: dict[str, Component[Step[Any]]]

    @classmethod
    def of(cls, choices: Mapping[str, object]) -> "Combiner":
        steps = {}
        for stage, kind in STEPS.items():
            choice = choices.get(stage)
            if choice is not None or stage == "fusion":
                with inside(stage):
                    if stage == "decide":
                        _require_one_aim(choice)
                    steps[stage] = named(kind, "mean" if choice is None else choice)
        combiner = cls(steps)
        if combiner.rule.upper_bound and next(reversed(steps)) != "fusion":
            raise InputError("nothing can follow the oracle, as it needs labels", "fusion")
        if combiner.rule.gives_sets and combiner.decider and combiner.decider.coverage:
            raise InputError("`dominance` and `coverage` both make sets; remove one", "decide")
        return combiner

    @property
    def rule(self) -> Rule[Any]:
        rule = self.steps["fusion"].built
        assert isinstance(rule, Rule)
        return rule

    @property
    def learns(self) -> bool:
        """Whether any step needs outputs on rows with known labels."""
        return any(step.built.learns for step in self.steps.values())

    @property
    def decider(self) -> Decider | None:
        if "decide" not in self.steps:
            return None
        decider = self.steps["decide"].built
        assert isinstance(decider, Decider)
        return decider

    @property
    def _reads_features(self) -> bool:
        steps = self.steps.values()
        return any(s.built.keeps_rows or s.kind == "correct" or not s.built_in for s in steps)

    def describe(self) -> Plain:
        return {stage: step.describe() for stage, step in self.steps.items()}

    def without(self, stage: str) -> "Combiner":
        return Combiner({key: step for key, step in self.steps.items() if key != stage})

    def aimed_at(self, metric: str | None, decide: Plain | None = None) -> "Combiner":
        """With weights learned for a metric, and thresholds too if it is one on labels.

        `decide` has further options of that stage. What is given here replaces the combiner's own
        way to choose answers, or its own coverage, and leaves the other.
        """
        steps: dict[str, object] = dict(self.steps)
        options = dict(decide or {})
        if metric is not None:
            built = component(Metric, metric).built
            if isinstance(built, Cost) or built.needs_sets:
                raise InputError(f"nothing can be learned for {metric}; choose another --metric")
            if self.rule.has_loss:
                steps["fusion"] = self.steps["fusion"].at({"loss": metric})
            if not built.needs_scores and metric != "accuracy":  # the top score serves accuracy
                if "costs" in options:
                    raise InputError(
                        f"--costs and --metric {metric} would each set the threshold; remove one"
                    )
                options["maximise"] = metric
        if options:
            own = dict(self.steps["decide"].changed()) if "decide" in self.steps else {}
            if options.keys() & AIMS:
                own = {key: value for key, value in own.items() if key not in AIMS}
            steps["decide"] = own | options
        return Combiner.of(steps)

    def mean_cost(self, answers: Answers, class_list: ClassList) -> float | None:
        """What these answers cost for each row, if there are costs."""
        if isinstance(self.decider, Costs):
            return self.decider.mean_cost(answers, class_list)
        return None

    def check(self, members: int | None, class_list: ClassList) -> None:
        for step in self.steps.values():
            step.built.check(members, class_list)
            members = step.built.count(members)

    def require_usable(self) -> None:
        """Outside an experiment there are no true labels to show an upper bound."""
        if self.rule.upper_bound:
            name = self.steps["fusion"].name
            raise InputError(f"the {name} needs every row's label; choose another rule")

    def require_savable(self, labelled: bool = True) -> None:
        """What is saved answers each row alone. `labelled` is whether it has rows to learn from."""
        self.require_usable()
        for step in self.steps.values():
            if not step.built.reads_batch(labelled):
                continue
            remedy = "choose one that learns from labelled rows"
            if not step.built.reads_batch(labelled=True):
                remedy = "give it labelled rows with --labels"
            raise InputError(
                f"{step.label()} answers a row by the rows beside it, so it cannot be saved; "
                f"{remedy}"
            )

    def fit(self, known: OutOfFold | None, prior: Array, seed: int) -> "FittedCombiner":
        """`prior` counts the training rows of each class. `known` may be None if nothing learns."""
        states: Plain = {}
        current, done = known, 0
        for place, (stage, step) in enumerate(items := [*self.steps.items()]):
            states[stage] = None
            if known is None or current is None or not step.built.learns:
                continue
            earlier = Combiner(dict(items[:place]))
            if step.built.cross_fitted and earlier.learns:
                given = earlier.cross_validate(known, seed)
            else:
                since = FittedCombiner(Combiner(dict(items[done:place])), states, prior, seed)
                given = current = current.with_outputs(since.transform(current.outputs))
                done = place
            states[stage] = step.built.fit(given, Context(seed, stage, prior).rng)
        return FittedCombiner(self, states, prior, seed)

    def cross_validate(
        self, known: OutOfFold, seed: int, folds: Sequence[Fold] | None = None
    ) -> OutOfFold:
        """The held-out rows, each with the decision of steps that never learned from it.

        If nothing learns, or nothing can be held out, these are all the rows.
        """
        if folds is None and self.learns:
            folds = cut(known, FOLDS, derive_seed(seed, "steps"))
        if not folds or not self.learns:
            fitted = self.fit(known, known.class_counts, seed)
            return known.with_outputs(fitted.decide(known.outputs, known.truth))
        decisions = self.decide_folds(known, seed, folds)
        decision = Decision.joined(decisions, [fold.test for fold in folds])
        return OutOfFold.of(decision, known, tested_rows(folds)[0])

    def decide_folds(self, known: OutOfFold, seed: int, folds: Sequence[Fold]) -> list[Decision]:
        """For each fold, the decision on its held-out rows by steps fitted to its others."""
        outputs = known.outputs
        if not self._reads_features:  # which every fold would copy
            known = known.with_outputs(replace(outputs, features=None))
        parts: Iterable[tuple[OutOfFold, Outputs]] = (
            (known.rows(fold.train), known.outputs.rows(fold.test)) for fold in folds
        )
        if outputs.features is None and outputs.supports.size <= SHARED_CELLS:
            key = ("folds", *(rows.tobytes() for fold in folds for rows in fold))
            parts = outputs.shared(key, functools.partial(list, parts))
        return [self.fit(train, train.class_counts, seed).decide(test) for train, test in parts]


@dataclass(frozen=True, eq=False)
class FittedCombiner:
    combiner: Combiner
    states: Plain  # by stage
    prior: Array
    seed: int

    @property
    def by_batch(self) -> bool:
        """Whether a row's answer depends on the rows beside it."""
        steps = self.combiner.steps.items()
        return any(step.built.reads_batch(self.states[key] is not None) for key, step in steps)

    def transform(self, outputs: Outputs, truth: Array | None = None) -> Outputs:
        for stage, step in self.combiner.steps.items():
            context = Context(self.seed, stage, self.prior, truth)
            outputs = step.built.transform(self.states[stage], outputs, context)
        return outputs

    def decide(self, outputs: Outputs, truth: Array | None = None) -> Decision:
        """Only an upper bound is shown the truth."""
        return as_decision(
            self.transform(outputs, truth if self.combiner.rule.upper_bound else None)
        )

    def before(self, stage: str) -> "FittedCombiner":
        earlier = itertools.takewhile(lambda item: item[0] != stage, self.combiner.steps.items())
        return replace(self, combiner=Combiner(dict(earlier)))

    def narrowed(self, members: int) -> tuple[list[int], "FittedCombiner"]:
        """The members that count, and the same combiner for those alone."""
        kept, steps, states = [*range(members)], dict(self.combiner.steps), dict(self.states)
        for stage, step in self.combiner.steps.items():
            if (found := step.built.narrowed(states[stage])) is None:
                break
            kept, states[stage] = [kept[place] for place in found[0]], found[1]
            if stage == "select":  # its work is done
                del steps[stage], states[stage]
        return kept, replace(self, combiner=Combiner(steps), states=states)

    def weights(self) -> list[float] | None:
        """Each member's weight, if that is what the rule has learned."""
        return self.states["fusion"]["weights"] if self.combiner.rule.learned_weights else None

    def decision_in_words(self, class_list: ClassList) -> list[str]:
        """The thresholds, if there are any, as sentences."""
        if self.combiner.decider is None:
            return []
        return self.combiner.decider.in_words(self.states["decide"], class_list)


def _require_one_aim(decide: object) -> None:
    if isinstance(decide, Mapping) and decide.keys() >= AIMS:
        raise InputError("`costs` and `maximise` would each set the threshold; remove one")
