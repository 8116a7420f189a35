"""A worked example of belief rules as tables, data and a figure."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

from mcs_cli.core.arrays import Plain
from mcs_cli.report.document import as_csv, render
from mcs_cli.report.table import Row, Table, TableCell, plain

if TYPE_CHECKING:
    from mcs_cli.report.canvas import Drawing

MEASURES = {"belief": "Bel", "plausibility": "Pl", "pignistic": "BetP"}
MOST_PANELS = 6


@dataclass(frozen=True)
class Combination:
    """One rule on the first few sources."""

    rule: str
    sources: int
    conflict: float
    masses: dict[str, float] = field(default_factory=dict)
    measures: dict[str, dict[str, float]] = field(default_factory=dict)
    why: str | None = None  # it has no masses


@dataclass(frozen=True)
class Example:
    title: str
    frame: list[str]
    sources: dict[str, dict[str, float]]
    combinations: list[Combination]
    weights: dict[str, list[float]]
    distances: list[list[float]]
    entropies: list[float]
    notes: list[str]


def render_examples(examples: list[Example], form: str, details: bool, width: int) -> str:
    if form == "json":
        data = [*map(asdict, examples)]
        return json.dumps(data[0] if len(data) == 1 else data, indent=2, ensure_ascii=False) + "\n"
    if form == "csv":
        columns = ["row"] * (len(examples) > 1) + ["rule", "sources", "set", "mass"]
        return as_csv((line for example in examples for line in _lines(example, details)), columns)
    return render((table for one in examples for table in _tables(one, details)), form, width)


def _sets(example: Example, masses: Iterable[dict[str, float]]) -> list[str]:
    def place(name: str) -> tuple[object, ...]:
        return (
            name == "∅",
            name == "*",
            name.count("|"),
            [example.frame.index(n) for n in name.split("|") if n in example.frame],
        )

    return sorted({*example.frame, *(name for own in masses for name in own)}, key=place)


def _lines(example: Example, details: bool) -> Iterable[Plain]:
    sets = _sets(
        example, [*example.sources.values(), *(one.masses for one in example.combinations)]
    )
    for one in example.combinations:
        values: dict[str, float | None] = (
            {one.why: None}
            if one.why
            else {s: one.masses.get(s, 0.0) for s in sets if s != "∅" or s in one.masses}
        )
        if details:
            values |= {
                f"{m}({name})": v for m, own in one.measures.items() for name, v in own.items()
            }
            values["conflict"] = one.conflict
        yield from (
            {"row": example.title, "rule": one.rule, "sources": one.sources, "set": s, "mass": v}
            for s, v in values.items()
        )
    for name, masses in example.sources.items() if details else ():
        yield from (
            {"row": example.title, "rule": f"source {name}", "sources": 1, "set": s, "mass": v}
            for s, v in masses.items()
        )


def _numbers(values: Iterable[float | None]) -> Row:
    return plain(*("undefined" if v is None else f"{v:.4f}" if v else "0" for v in values))


def _tables(example: Example, details: bool) -> list[Table]:
    combinations, frame = example.combinations, example.frame
    stepped = len({one.sources for one in combinations}) > 1
    lead = ["Rule", *["Sources"] * stepped]
    sets, remarks = (
        _sets(example, (one.masses for one in combinations)),
        any(one.why for one in combinations),
    )

    def start(one: Combination) -> Row:
        return plain(one.rule, *[f"1 to {one.sources}"] * stepped)

    rows = [
        start(one)
        + plain(one.why) * remarks
        + ([TableCell("")] * len(sets) if one.why else _numbers(one.masses.get(s, 0) for s in sets))
        for one in combinations
    ]
    notes = ["* is the set of all classes."] * ("*" in sets) + example.notes
    header = [*lead, *["Note"] * remarks, *sets]
    tables = [
        Table(
            f"{example.title}: combined masses",
            header,
            rows,
            notes=notes,
            labels=len(lead) + remarks,
        )
    ]
    if not details:
        return tables
    header = [
        *lead,
        "Conflict",
        *(f"{short}({name})" for short in MEASURES.values() for name in frame),
    ]
    rows = [
        start(one)
        + _numbers(
            [one.conflict, *(one.measures.get(m, {}).get(name) for m in MEASURES for name in frame)]
        )
        for one in combinations
        if not one.why
    ]
    note = "Conflict is the mass that the sources' conjunction gives to the empty set."
    tables.append(
        Table(
            "Belief, plausibility and pignistic probability",
            header,
            rows,
            notes=[note],
            labels=len(lead),
        )
    )
    sets = _sets(example, example.sources.values())
    rows = [
        plain(name)
        + _numbers(
            [
                *(masses.get(s, 0) for s in sets),
                example.entropies[i],
                *(w[i] for w in example.weights.values()),
            ]
        )
        for i, (name, masses) in enumerate(example.sources.items())
    ]
    header = ["Source", *sets, "Entropy", *(f"w {rule}" for rule in example.weights)]
    tables.append(
        Table(
            "The sources",
            header,
            rows,
            notes=["The entropy is Deng's, in bits. w is a source's weight under a rule."],
        )
    )
    rows = [
        plain(name) + _numbers(own)
        for name, own in zip(example.sources, example.distances, strict=True)
    ]
    return [
        table
        for table in [*tables, Table("Jousselme's distances", ["Source", *example.sources], rows)]
        if table.rows
    ]


def steps_figure(example: Example) -> "Drawing | None":
    from matplotlib.figure import Figure as Canvas

    from mcs_cli.report.canvas import colours, drawn, legend, name_axes, panels

    def paint(canvas: Canvas) -> str:
        rules = [*dict.fromkeys(one.rule for one in example.combinations)]
        sets = _sets(example, example.sources.values())[:MOST_PANELS]
        for axes, focal in zip(
            panels(canvas, [f"m({name})" for name in sets], sharey=True), sets, strict=True
        ):
            for rule, colour, marker in zip(
                rules, colours(len(rules)), "os^Dv" * len(rules), strict=False
            ):
                own = [one for one in example.combinations if one.rule == rule]
                masses = [float("nan") if one.why else one.masses.get(focal, 0) for one in own]
                axes.plot(
                    [one.sources for one in own],
                    masses,
                    marker=marker,
                    markersize=3,
                    linewidth=1,
                    color=colour,
                )
            axes.locator_params(axis="x", integer=True)
        name_axes(canvas, "sources combined", "mass")
        legend(canvas, [*axes.lines], rules)
        return "Combined masses as sources accumulate"

    return drawn(paint)
