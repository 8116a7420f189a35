"""The candidates for a blend: each is a rule with the steps around it, as it would be saved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import yaml

from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.arrays import JsonDict
from mcs_cli.registry.components import TUNE, Component, component_of_kind, names_needing_no_options

USUAL_FOR_SCORES = (
    "mean",
    "median",
    "product",
    "rank-mean",
    "vote",
    "greedy",
    "optimal",
    "stacking",
)
USUAL_FOR_LABELS = ("vote", "weighted-vote", "bayes", "dawid-skene", "stacking")
RULE_FOR_ANSWERS = "dawid-skene"  # for files with a row for each answer, where none is named
USUAL_FOR_MASSES = ("dempster",)
CALIBRATION = "platt"  # which is tried after every single source, and after the rules


@dataclass(frozen=True)
class Stages:
    """The steps that go with every rule, and with every single source that the rules must beat."""

    correct: Component[Any] | None = None
    calibrate: object = None
    metric: str | None = None  # what weights and thresholds are learned for
    decide: JsonDict | None = None

    def combiner_for(self, rule: object) -> Combiner:
        """The rule with these steps before and after it."""
        steps = {"correct": self.correct, "fusion": rule, "calibrate": self.calibrate}
        return Combiner.of(steps).optimised_for(self.metric, self.decide)


@dataclass(frozen=True)
class Candidate:
    """One way to fuse the sources."""

    name: str
    combiner: Combiner
    options: tuple[str, ...]  # what selects it on the command line

    @classmethod
    def of(cls, choice: object, stages: Stages) -> "Candidate":
        """The candidate for a rule, which is given as in a spec."""
        rule = component_of_kind("rule", choice)
        settings = rule.non_default_options(*rule.grid)
        if rule.grid:
            settings[TUNE] = rule.grid
        as_typed = rule.name
        if settings:
            as_typed = _as_option_value({"name": rule.name, **settings})
        options = ["--rule", as_typed]
        if stages.metric is not None:
            options += ["--metric", _as_option_value(stages.metric)]
        return cls(rule.label(), stages.combiner_for(rule), tuple(options))

    @property
    def calibrated_name(self) -> str:
        """The name of this candidate once `with_calibration` has added a calibration."""
        return f"{self.name} + {CALIBRATION}"

    @property
    def depends_on_order(self) -> bool:
        """Whether the candidate may know the sources by position, as a list of weights does."""
        for rule in self.combiner.steps["fusion"].candidates:
            has_list = any(isinstance(value, list) for value in rule.options.values())
            if has_list or "index" in rule.options:
                return True
        return any(not step.built_in for step in self.combiner.steps.values())


def _as_option_value(choice: str | JsonDict) -> str:
    """A component as a user would type it: in YAML, as Windows' shells differ on JSON's quotes."""
    if isinstance(choice, str):
        return choice
    return yaml.safe_dump(choice, default_flow_style=True, sort_keys=False, width=math.inf).strip()


def is_comparison(rules: Sequence[object], families: Sequence[str]) -> bool:
    """Whether these choices ask to compare rules, and not to fuse by exactly one."""
    return len(rules) != 1 or bool(families)


def correction_for(choice: object, has_labels: bool) -> Component[Any] | None:
    """The chosen correction. Without labels, it learns from the rows on which the sources agree."""
    if choice is None:
        return None
    correction = component_of_kind("correct", choice)
    if not has_labels and "reference" in correction.options:
        return correction.with_options(reference="agreement")
    return correction


def rules_of_families(families: Sequence[str]) -> list[str]:
    """The names of the rules in these families, and of every plug-in rule."""
    rules = []
    for name in names_needing_no_options("rule"):
        rule = component_of_kind("rule", name)
        if rule.built.family in families or not rule.built_in:
            rules.append(name)
    return rules


def usual_rules(has_only_labels: bool, has_masses: bool) -> list[str]:
    """The names of the few rules that are used in practice for such sources."""
    rules = list(USUAL_FOR_LABELS if has_only_labels else USUAL_FOR_SCORES)
    if has_masses:
        rules.extend(USUAL_FOR_MASSES)
    return rules


def with_calibration(candidate: Candidate, stages: Stages) -> Candidate | None:
    """The candidate followed by the calibration that single sources get, or None if it needs none.

    A rule that learns more than weights calibrates itself, and so does a learned threshold.
    """
    steps = candidate.combiner.steps
    rule = candidate.combiner.rule
    learns_more_than_weights = rule.learns and not rule.only_weighs
    learns_thresholds = "decide" in steps and "maximise" in steps["decide"].options
    if "calibrate" in steps or learns_more_than_weights or learns_thresholds:
        return None
    combiner = replace(stages, calibrate=CALIBRATION).combiner_for(steps["fusion"])
    options = (*candidate.options, "--calibrate", CALIBRATION)
    return Candidate(candidate.calibrated_name, combiner, options)
