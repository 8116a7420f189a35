"""What `mcs combine` works out: a few mass functions under several rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.combine.rules.evidential import Bold, Cautious, Murphy
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.locations import shipped
from mcs_cli.data.source import Format
from mcs_cli.evidence import averaging, conjunctive
from mcs_cli.evidence.mass_function import is_small, set_name
from mcs_cli.evidence.masses import Masses
from mcs_cli.io.mass_file import read_masses
from mcs_cli.registry.components import Component, component, runnable
from mcs_cli.report.belief_tables import Combination, Example

UNDEFINED = "undefined: the sources are in total conflict"


@dataclass(frozen=True)
class Sources:
    title: str
    names: list[str]
    frame: list[str]
    masses: list[Masses]


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("datasets") / "masses").glob("*.csv"))}


def typed_sources(name: str, form: Format) -> Sources:
    path = Path(name) if Path(name).exists() else examples().get(name, Path(name))
    typed = read_masses(path, form)
    masses = [Masses(tuple(typed.sets), row[None], len(typed.frame)) for row in typed.values]
    return Sources(path.stem, typed.names, typed.frame, masses)


def belief_rules() -> list[Component[Rule[Any]]]:
    rules = (component(Rule, name) for name in runnable("rule"))
    return [rule for rule in rules if rule.built.reads_masses or rule.built.family == "own"]


def work_out(
    sources: Sources,
    rules: Sequence[Component[Rule[Any]]],
    reliabilities: Sequence[float],
    steps: bool,
) -> Example:
    from mcs_cli.core.jit import uncompiled

    masses, count = sources.masses, len(sources.masses)
    if reliabilities:
        if len(reliabilities) not in (1, count):
            raise InputError(f"give one --discount for all sources, or one for each of the {count}")
        masses = [
            m.discounted(r)
            for m, r in zip(masses, np.broadcast_to(reliabilities, count), strict=True)
        ]
    sizes = range(min(2, count), count + 1) if steps else [count]
    with uncompiled(is_small(masses)):
        combinations = [
            _combined(rule, masses[:size], sources.frame) for rule in rules for size in sizes
        ]
    weights = {
        rule.label(): rule.built.source_weights(masses)[:, 0].tolist()
        for rule in rules
        if isinstance(rule.built, Murphy) and not rule.built.discount
    }
    notes = []
    if dogmatic := [
        r.name
        for r in rules
        if isinstance(r.built, Cautious)
        and any(not m.values[0, [s.bit_count() == m.classes for s in m.sets]].any() for m in masses)
    ]:
        notes.append(
            f"For {' and '.join(dogmatic)}, a source with no mass on * is first discounted by "
            "`ignorance`."
        )
    if any(isinstance(rule.built, Bold) for rule in rules):
        notes.append(
            "For bold, each source first gives `ignorance` to the empty set, and the result is "
            "normalised."
        )
    return Example(
        sources.title,
        sources.frame,
        dict(
            zip(_distinct(sources.names), (_by_name(m, sources.frame) for m in masses), strict=True)
        ),
        combinations,
        weights,
        averaging.distances(masses)[0].tolist(),
        [float(averaging.entropy(source)[0]) for source in masses],
        notes,
    )


def _distinct(names: list[str]) -> list[str]:
    return [f"{name} ({i + 1})" if names.count(name) > 1 else name for i, name in enumerate(names)]


def _by_name(masses: Masses, frame: list[str]) -> dict[str, float]:
    pairs = sorted(zip(masses.sets, masses.values[0].tolist(), strict=True))
    return {set_name(focal, frame): mass for focal, mass in pairs if mass > 1e-15}


def _combined(rule: Component[Rule[Any]], sources: list[Masses], frame: list[str]) -> Combination:
    built, label = rule.built, rule.label()
    if isinstance(reliabilities := rule.options.get("discount"), list) and len(reliabilities) > len(
        sources
    ):
        built = rule.with_options(discount=reliabilities[: len(sources)]).built
    conflict = float(conjunctive.dempster(sources).conflict[0])
    try:
        combined = built.combine(sources, frame)
    except Exception as error:  # a user's rule must not take the others with it
        why = (
            f"cannot apply: {error}"
            if isinstance(error, InputError)
            else f"failed: {describe(error)}"
        )
        return Combination(label, len(sources), conflict, why=why)
    masses, found = combined.masses, _by_name(combined.masses, frame)
    if combined.keeps_conflict and combined.conflict[0] > 1e-15:
        found["∅"] = float(combined.conflict[0])
    if not found:
        return Combination(label, len(sources), conflict, why=UNDEFINED)
    pignistic, measures = (
        masses.pignistic()[0],
        {"belief": masses.belief()[0], "plausibility": masses.plausibility()[0]},
    )
    if pignistic.any():
        measures["pignistic"] = pignistic / pignistic.sum()
    by_class = {name: dict(zip(frame, own.tolist(), strict=True)) for name, own in measures.items()}
    return Combination(label, len(sources), conflict, found, by_class)
