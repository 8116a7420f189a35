"""A worked example of belief rules as tables, data and a figure."""

import functools
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, TypedDict

from mcs_cli.report.document import render_tables
from mcs_cli.report.formats import as_csv
from mcs_cli.report.table import Row, Table, TableCell, text_row
from mcs_cli.report.worked_example import EMPTY_SET, Combination, Example, NamedMasses

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mcs_cli.report.canvas import Drawing

ALL_CLASSES = "*"
MEASURE_SYMBOLS = {"belief": "Bel", "plausibility": "Pl", "pignistic": "BetP"}
MOST_PANELS = 6
RULE_MARKERS = "os^Dv"


class _CsvLine(TypedDict):
    """One value of an example. With details, `set` may also name a measure or the conflict."""

    row: str  # the example's title
    rule: str
    sources: int
    set: str
    mass: float | None


def render_examples(examples: list[Example], form: str, details: bool, width: int) -> str:
    """Worked examples in one format: table, markdown, latex, csv or json."""
    if form == "json":
        documents = [asdict(example) for example in examples]
        content = documents[0] if len(documents) == 1 else documents
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    if form == "csv":
        columns = ["rule", "sources", "set", "mass"]
        if len(examples) > 1:
            columns.insert(0, "row")
        lines = []
        for example in examples:
            lines += _csv_lines(example, details)
        return as_csv(lines, columns)

    tables = []
    for example in examples:
        tables += _tables(example, details)
    return render_tables(tables, form, width)


def _ordered_sets(frame: list[str], mass_functions: Iterable[NamedMasses]) -> list[str]:
    """The names of every single class and every focal set.

    Smaller sets come first, and those of one size are in the order of their classes. The set of
    all classes and the empty set come last.
    """

    def sort_key(name: str) -> tuple[bool, bool, int, list[int]]:
        classes = name.split("|")
        positions = [frame.index(member) for member in classes if member in frame]
        return name == EMPTY_SET, name == ALL_CLASSES, len(classes), positions

    names = set(frame)
    for masses in mass_functions:
        names.update(masses)
    return sorted(names, key=sort_key)


def _csv_lines(example: Example, details: bool) -> list[_CsvLine]:
    """A line for each value of each combination and, with `details`, of each source."""

    def lines_of(rule: str, sources: int, values: Mapping[str, float | None]) -> list[_CsvLine]:
        lines = []
        for name, mass in values.items():
            line = _CsvLine(row=example.title, rule=rule, sources=sources, set=name, mass=mass)
            lines.append(line)
        return lines

    combined = [combination.masses for combination in example.combinations]
    sets = _ordered_sets(example.frame, [*example.sources.values(), *combined])
    lines = []
    for combination in example.combinations:
        values = _csv_values(combination, sets, details)
        lines += lines_of(combination.rule, combination.sources, values)
    if details:
        for name, masses in example.sources.items():
            lines += lines_of(f"source {name}", 1, masses)
    return lines


def _csv_values(
    combination: Combination, sets: list[str], details: bool
) -> dict[str, float | None]:
    """A combination's values, by what the column `set` calls them."""
    values: dict[str, float | None] = {}
    if combination.why:
        values[combination.why] = None
    else:
        for name in sets:
            # The empty set has a line only under a rule that gives it mass.
            if name != EMPTY_SET or name in combination.masses:
                values[name] = combination.masses.get(name, 0.0)
    if details:
        for measure, value_of_class in combination.measures.items():
            for name, value in value_of_class.items():
                values[f"{measure}({name})"] = value
        values["conflict"] = combination.conflict
    return values


def _tables(example: Example, details: bool) -> list[Table]:
    if not details:
        return [_mass_table(example)]
    tables = [
        _mass_table(example),
        _measure_table(example),
        _source_table(example),
        _distance_table(example),
    ]
    return [table for table in tables if table.rows]


def _mass_table(example: Example) -> Table:
    """The combined masses, with a row for each combination."""
    combinations = example.combinations
    combined = [combination.masses for combination in combinations]
    sets = _ordered_sets(example.frame, combined)
    has_reasons = any(combination.why for combination in combinations)
    label_headings, rows = _labelled_rows(example)
    if has_reasons:
        label_headings.append("Note")
    for row, combination in zip(rows, combinations, strict=True):
        if has_reasons:
            row += text_row(combination.why)
        if combination.why:
            row += [TableCell("")] * len(sets)
        else:
            row += _mass_cells(combination.masses, sets)

    notes = example.notes
    if ALL_CLASSES in sets:
        notes = ["* is the set of all classes.", *notes]
    title = f"{example.title}: combined masses"
    return Table(title, label_headings + sets, rows, notes=notes, label_columns=len(label_headings))


def _measure_table(example: Example) -> Table:
    """The conflict and each class's measures, for every combination that has masses."""
    label_headings, labelled_rows = _labelled_rows(example)
    header = [*label_headings, "Conflict"]
    for symbol in MEASURE_SYMBOLS.values():
        for name in example.frame:
            header.append(f"{symbol}({name})")

    rows = []
    for row, combination in zip(labelled_rows, example.combinations, strict=True):
        if combination.why:
            continue
        row.append(_number_cell(combination.conflict))
        for measure in MEASURE_SYMBOLS:
            value_of_class = combination.measures.get(measure, {})
            for name in example.frame:
                row.append(_number_cell(value_of_class.get(name)))
        rows.append(row)
    title = "Belief, plausibility and pignistic probability"
    note = "Conflict is the mass that the sources' conjunction gives to the empty set."
    return Table(title, header, rows, notes=[note], label_columns=len(label_headings))


def _labelled_rows(example: Example) -> tuple[list[str], list[Row]]:
    """The headings of the columns that name a combination, and those cells of each one's row."""
    source_counts = {combination.sources for combination in example.combinations}
    has_steps = len(source_counts) > 1
    headings = ["Rule"]
    if has_steps:
        headings.append("Sources")
    rows = []
    for combination in example.combinations:
        row = text_row(combination.rule)
        if has_steps:
            row += text_row(f"1 to {combination.sources}")
        rows.append(row)
    return headings, rows


def _source_table(example: Example) -> Table:
    """Each source's masses, its entropy and its weights."""
    sets = _ordered_sets(example.frame, example.sources.values())
    rows = []
    for index, (source, masses) in enumerate(example.sources.items()):
        row = text_row(source) + _mass_cells(masses, sets)
        row.append(_number_cell(example.entropies[index]))
        for weights in example.weights.values():
            row.append(_number_cell(weights[index]))
        rows.append(row)
    header = ["Source", *sets, "Entropy"]
    for rule in example.weights:
        header.append(f"w {rule}")
    note = "The entropy is Deng's, in bits. w is a source's weight under a rule."
    return Table("The sources", header, rows, notes=[note])


def _distance_table(example: Example) -> Table:
    rows = []
    for source, distances in zip(example.sources, example.distances, strict=True):
        row = text_row(source)
        for distance in distances:
            row.append(_number_cell(distance))
        rows.append(row)
    return Table("Jousselme's distances", ["Source", *example.sources], rows)


def _mass_cells(masses: NamedMasses, sets: list[str]) -> Row:
    """A cell for each of the sets, with its mass. A set that is not focal has none."""
    return [_number_cell(masses.get(name, 0)) for name in sets]


def _number_cell(value: float | None) -> TableCell:
    """A number to four decimals. An exact zero is a bare 0, to tell it from a tiny mass."""
    if value is None:
        return TableCell("undefined")
    if value == 0:
        return TableCell("0")
    return TableCell(f"{value:.4f}")


def steps_figure(example: Example) -> "Drawing | None":
    """The combined mass of the first few sets, against the number of sources, under each rule."""
    from mcs_cli.report.canvas import make_drawing

    return make_drawing(functools.partial(_paint_steps, example=example))


def _paint_steps(canvas: "Figure", example: Example) -> str:
    from mcs_cli.report.canvas import add_legend, add_panels, colours, name_axes

    steps_of_rule: dict[str, list[Combination]] = {}
    for combination in example.combinations:
        steps_of_rule.setdefault(combination.rule, []).append(combination)
    rule_colours = colours(len(steps_of_rule))
    sets = _ordered_sets(example.frame, example.sources.values())[:MOST_PANELS]

    titles = [f"m({name})" for name in sets]
    panels = add_panels(canvas, titles, sharey=True)
    for axes, name in zip(panels, sets, strict=True):
        for index, steps in enumerate(steps_of_rule.values()):
            source_counts = []
            masses = []
            for step in steps:
                source_counts.append(step.sources)
                if step.why:
                    masses.append(math.nan)  # which leaves a gap in the line
                else:
                    masses.append(step.masses.get(name, 0))
            axes.plot(
                source_counts,
                masses,
                marker=RULE_MARKERS[index % len(RULE_MARKERS)],
                markersize=3,
                linewidth=1,
                color=rule_colours[index],
            )
        axes.locator_params(axis="x", integer=True)
    name_axes(canvas, "sources combined", "mass")
    add_legend(canvas, list(panels[-1].lines), list(steps_of_rule))
    return "Combined masses as sources accumulate"
