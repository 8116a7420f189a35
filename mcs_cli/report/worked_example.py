"""What `mcs combine` works out: a few mass functions under several rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.combine.rules.evidential import Bold, Cautious, Murphy
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.locations import shipped_folder
from mcs_cli.data.source import Format
from mcs_cli.evidence import averaging, conjunctive
from mcs_cli.evidence.mass_function import is_quicker_uncompiled, set_name
from mcs_cli.evidence.masses import Masses
from mcs_cli.io.mass_file import read_masses
from mcs_cli.registry.catalog import USERS_FAMILY
from mcs_cli.registry.components import Component, component, names_needing_no_options

EMPTY_SET = "∅"
UNDEFINED = "undefined: the sources are in total conflict"
ROUNDING = 1e-15  # a smaller mass is only what rounding left, and is not shown

RuleChoice = Component[Rule[Any]]  # a rule with its options, whatever it learns
NamedMasses = dict[str, float]  # by the name of each focal set, such as "a|b"


@dataclass(frozen=True)
class Sources:
    """The mass functions to combine. Each `Masses` has one row."""

    title: str
    names: list[str]
    frame: list[str]  # the names of the classes
    masses: list[Masses]


@dataclass(frozen=True)
class Combination:
    """What one rule makes of the first few sources. The fields are keys of `--format json`."""

    rule: str
    sources: int  # how many were combined
    conflict: float
    masses: NamedMasses = field(default_factory=dict)
    # Belief, plausibility and pignistic probability, each by class.
    measures: dict[str, dict[str, float]] = field(default_factory=dict)
    why: str | None = None  # the reason, if there are no masses

    @property
    def failed(self) -> bool:
        """Whether the rule raised an error. One that cannot apply to the masses did not fail."""
        return self.why is not None and self.why.startswith("failed")


@dataclass(frozen=True)
class Example:
    """Some sources and their combinations. The fields are keys of `--format json`."""

    title: str
    frame: list[str]
    sources: dict[str, NamedMasses]
    combinations: list[Combination]
    weights: dict[str, list[float]]  # of the sources, under each rule that averages them
    distances: list[list[float]]  # Jousselme's, between each two sources
    entropies: list[float]  # Deng's, of each source
    notes: list[str]


def bundled_examples() -> dict[str, Path]:
    """The bundled files of masses, by name."""
    folder = shipped_folder("datasets") / "masses"
    return {path.stem: path for path in sorted(folder.glob("*.csv"))}


def read_sources(name: str, form: Format) -> Sources:
    """The sources in a file of masses, or in the bundled example of that name."""
    path = Path(name)
    if not path.exists():
        path = bundled_examples().get(name, path)
    table = read_masses(path, form)
    masses = []
    for row in table.values:
        masses.append(Masses(tuple(table.sets), row[None], len(table.frame)))
    return Sources(path.stem, table.names, table.frame, masses)


def belief_rules() -> list[RuleChoice]:
    """The rules to show when none is named: those that read masses, and the user's own."""
    rules = []
    for name in names_needing_no_options("rule"):
        rule = component(Rule, name)
        if rule.built.reads_masses or rule.built.family == USERS_FAMILY:
            rules.append(rule)
    return rules


def work_out_example(
    sources: Sources, rules: Sequence[RuleChoice], reliabilities: Sequence[float], steps: bool
) -> Example:
    """Discount the sources by their reliabilities, if any, and combine them under each rule.

    With `steps`, each rule combines the first two sources, then the first three, and so on.
    """
    from mcs_cli.core.jit import uncompiled

    masses = _discounted(sources.masses, reliabilities)
    source_counts = [len(masses)]
    if steps and len(masses) > 2:
        source_counts = list(range(2, len(masses) + 1))
    combinations = []
    # A small example takes less time than compiling the kernels would.
    with uncompiled(is_quicker_uncompiled(masses)):
        for rule in rules:
            for count in source_counts:
                combinations.append(_combine(rule, masses[:count], sources.frame))

    weights = {}
    for rule in rules:
        if isinstance(rule.built, Murphy) and not rule.built.discount:
            weights[rule.label()] = rule.built.source_weights(masses)[:, 0].tolist()
    named_sources = {}
    entropies = []
    for name, source in zip(_numbered_if_repeated(sources.names), masses, strict=True):
        named_sources[name] = _named_masses(source, sources.frame)
        entropies.append(float(averaging.entropy(source)[0]))
    return Example(
        title=sources.title,
        frame=sources.frame,
        sources=named_sources,
        combinations=combinations,
        weights=weights,
        distances=averaging.distances(masses)[0].tolist(),
        entropies=entropies,
        notes=_notes_on_ignorance(rules, masses),
    )


def _discounted(sources: list[Masses], reliabilities: Sequence[float]) -> list[Masses]:
    """The sources, discounted by one reliability for all or by one for each."""
    if not reliabilities:
        return sources
    count = len(sources)
    if len(reliabilities) not in (1, count):
        raise InputError(f"give one --discount for all sources, or one for each of the {count}")
    discounted = []
    for source, reliability in zip(sources, np.broadcast_to(reliabilities, count), strict=True):
        discounted.append(source.discounted(reliability))
    return discounted


def _combine(rule: RuleChoice, sources: list[Masses], frame: list[str]) -> Combination:
    """One rule's combination of the sources, or the reason why there is none."""
    label = rule.label()
    count = len(sources)
    reliabilities = rule.options.get("discount")
    if isinstance(reliabilities, list) and len(reliabilities) > count:  # an early one of the steps
        rule = rule.with_options(discount=reliabilities[:count])
    built = rule.built
    conflict = float(conjunctive.dempster(sources).conflict[0])

    if rule.grid:
        return Combination(label, count, conflict, why="cannot apply: `tune` needs labelled rows")
    try:
        combined = built.combine(sources, frame)
    except InputError as error:
        return Combination(label, count, conflict, why=f"cannot apply: {error}")
    except Exception as error:  # a user's rule must not take the others with it
        return Combination(label, count, conflict, why=f"failed: {describe_error(error)}")

    masses = _named_masses(combined.masses, frame)
    if combined.keeps_conflict and combined.conflict[0] > ROUNDING:
        masses[EMPTY_SET] = float(combined.conflict[0])
    if not masses:
        return Combination(label, count, conflict, why=UNDEFINED)
    return Combination(label, count, conflict, masses, _measures(combined.masses, frame))


def _measures(masses: Masses, frame: list[str]) -> dict[str, dict[str, float]]:
    """Each class's belief and plausibility and, where it is defined, its pignistic probability."""
    values_of = {"belief": masses.belief()[0], "plausibility": masses.plausibility()[0]}
    pignistic = masses.pignistic()[0]
    if pignistic.any():
        values_of["pignistic"] = pignistic / pignistic.sum()
    measures = {}
    for measure, values in values_of.items():
        measures[measure] = dict(zip(frame, values.tolist(), strict=True))
    return measures


def _named_masses(masses: Masses, frame: list[str]) -> NamedMasses:
    named = {}
    for focal_set, mass in sorted(zip(masses.sets, masses.values[0].tolist(), strict=True)):
        if mass > ROUNDING:
            named[set_name(focal_set, frame)] = mass
    return named


def _numbered_if_repeated(names: list[str]) -> list[str]:
    """The names, with its position after each one that occurs more than once."""
    distinct = []
    for position, name in enumerate(names, start=1):
        if names.count(name) > 1:
            distinct.append(f"{name} ({position})")
        else:
            distinct.append(name)
    return distinct


def _notes_on_ignorance(rules: Sequence[RuleChoice], sources: list[Masses]) -> list[str]:
    """Notes on the rules that have to alter these sources before they can combine them."""
    notes = []
    cautious = [rule.name for rule in rules if isinstance(rule.built, Cautious)]
    if cautious and any(map(_is_dogmatic, sources)):
        notes.append(
            f"For {' and '.join(cautious)}, a source with no mass on * is first discounted by "
            "`ignorance`."
        )
    if any(isinstance(rule.built, Bold) for rule in rules):
        notes.append(
            "For bold, each source first gives `ignorance` to the empty set, and the result is "
            "normalised."
        )
    return notes


def _is_dogmatic(source: Masses) -> bool:
    """Whether a source has no mass on the set of all classes."""
    is_whole_frame = [focal_set.bit_count() == source.classes for focal_set in source.sets]
    return not source.values[0, is_whole_frame].any()
