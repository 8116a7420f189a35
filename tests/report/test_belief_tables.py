"""A worked example as tables, as data and as a figure."""

import json
from dataclasses import replace

from matplotlib.figure import Figure
from painted import (
    BLUE,
    ORANGE,
    axis_names,
    dots,
    legend_of,
    panel_titles,
    points,
    share_y,
    stroke,
)

from mcs_cli.report import canvas
from mcs_cli.report.belief_tables import render_examples, steps_figure
from mcs_cli.report.worked_example import Combination, Example

MEASURES = {"belief": {"a": 0.5, "b": 0.0}, "plausibility": {"a": 0.75, "b": 0.25}}
EXAMPLE = Example(
    title="Café",
    frame=["a", "b"],
    sources={"S1": {"a": 1.0}, "S2": {"b": 0.25, "*": 0.75}},
    combinations=[
        Combination("smets", 2, 0.25, {"∅": 0.25, "*": 0.25, "a": 0.5}, MEASURES),
        Combination("odd", 2, 0.25, why="failed"),
    ],
    weights={"deng": [0.4, 0.6]},
    distances=[[0, 0.125], [0.125, 0]],
    entropies=[0, 2],
    notes=["A note."],
)


def markdown_lines(example, details=False):
    lines = render_examples([example], "markdown", details, 100).replace("\\", "").splitlines()
    return [line for line in lines if line]


def csv_lines(*examples, details=False):
    text = render_examples(list(examples), "csv", details, 100)
    return text.replace("0000000000", "").splitlines()


def test_the_tables_of_an_example():
    masses = [
        "### Café: combined masses",
        "| Rule | Note | a | b | * | ∅ |",
        "| :-- | :-- | --: | --: | --: | --: |",
        "| smets |  | 0.5000 | 0 | 0.2500 | 0.2500 |",
        "| odd | failed |  |  |  |  |",
        "* is the set of all classes. A note.",
    ]
    assert markdown_lines(EXAMPLE) == masses
    assert markdown_lines(EXAMPLE, details=True) == [
        *masses,
        "### Belief, plausibility and pignistic probability",
        "| Rule | Conflict | Bel(a) | Bel(b) | Pl(a) | Pl(b) | BetP(a) | BetP(b) |",
        "| :-- | --: | --: | --: | --: | --: | --: | --: |",
        "| smets | 0.2500 | 0.5000 | 0 | 0.7500 | 0.2500 | undefined | undefined |",
        "Conflict is the mass that the sources' conjunction gives to the empty set.",
        "### The sources",
        "| Source | a | b | * | Entropy | w deng |",
        "| :-- | --: | --: | --: | --: | --: |",
        "| S1 | 1.0000 | 0 | 0 | 0 | 0.4000 |",
        "| S2 | 0 | 0.2500 | 0.7500 | 2.0000 | 0.6000 |",
        "The entropy is Deng's, in bits. w is a source's weight under a rule.",
        "### Jousselme's distances",
        "| Source | S1 | S2 |",
        "| :-- | --: | --: |",
        "| S1 | 0 | 0.1250 |",
        "| S2 | 0.1250 | 0 |",
    ]


def test_steps_name_their_sources_and_sets_go_by_size_and_then_by_the_order_of_the_classes():
    steps = [
        Combination("yager", 2, 0, {"y|x": 0.5, "z|x": 0.5}),
        Combination("yager", 3, 0, {"x": 1.0}),
    ]
    example = replace(EXAMPLE, frame=["z", "y", "x"], combinations=steps, notes=[])
    assert markdown_lines(example)[1:] == [
        "| Rule | Sources | z | y | x | z|x | y|x |",
        "| :-- | :-- | --: | --: | --: | --: | --: |",
        "| yager | 1 to 2 | 0 | 0 | 0 | 0.5000 | 0.5000 |",
        "| yager | 1 to 3 | 0 | 0 | 1.0000 | 0 | 0 |",
    ]


def test_csv_has_a_line_for_each_value():
    masses = [
        "rule,sources,set,mass",
        "smets,2,a,0.50",
        "smets,2,b,0.00",
        "smets,2,*,0.25",
        "smets,2,∅,0.25",
    ]
    assert csv_lines(EXAMPLE) == [*masses, "odd,2,failed,"]
    assert csv_lines(EXAMPLE, details=True) == [
        *masses,
        "smets,2,belief(a),0.50",
        "smets,2,belief(b),0.00",
        "smets,2,plausibility(a),0.75",
        "smets,2,plausibility(b),0.25",
        "smets,2,conflict,0.25",
        "odd,2,failed,",
        "odd,2,conflict,0.25",
        "source S1,1,a,1.00",
        "source S2,1,b,0.25",
        "source S2,1,*,0.75",
    ]


def test_the_empty_set_has_a_line_only_under_a_rule_that_gives_it_mass():
    combinations = [EXAMPLE.combinations[0], Combination("dempster", 2, 0, {"a": 1.0})]
    lines = csv_lines(replace(EXAMPLE, combinations=combinations))
    assert lines[5:] == ["dempster,2,a,1.00", "dempster,2,b,0.00", "dempster,2,*,0.00"]


def test_several_examples_are_told_apart_by_their_titles():
    assert csv_lines(EXAMPLE, EXAMPLE)[:2] == ["row,rule,sources,set,mass", "Café,smets,2,a,0.50"]
    alone = render_examples([EXAMPLE], "json", False, 100)
    assert alone.startswith('{\n  "title": "Café",\n')
    both = render_examples([EXAMPLE, EXAMPLE], "json", False, 100)
    assert json.loads(both) == [json.loads(alone)] * 2


def test_the_figure_follows_each_of_the_first_six_sets_under_each_rule(monkeypatch):
    figure = Figure()
    monkeypatch.setattr(canvas, "make_drawing", lambda paint: paint(figure))
    steps = [
        Combination("yager", 2, 0, {"a": 0.25}),
        Combination("yager", 3, 0, {"b": 1.0}),
        Combination("odd", 2, 0, {"a": 0.5}),
        Combination("odd", 3, 0, why="failed"),
    ]
    title = steps_figure(replace(EXAMPLE, frame=list("abcdef"), combinations=steps))
    assert title == "Combined masses as sources accumulate"
    assert panel_titles(figure) == ["m(a)", "m(b)", "m(c)", "m(d)", "m(e)", "m(f)"]
    yager, odd = figure.axes[0].lines
    assert (points(yager), points(odd)) == ([[2, 3], [0.25, 0]], [[2, 3], [0.5, None]])
    assert (stroke(yager), stroke(odd)) == ((BLUE, "-", 1), (ORANGE, "-", 1))
    assert (dots(yager), dots(odd)) == (("o", 3), ("s", 3))
    assert all(tick == round(tick) for tick in figure.axes[0].get_xticks())
    assert share_y(*figure.axes[:2])
    assert axis_names(figure) == ("sources combined", "mass")
    assert legend_of(figure) == ["yager", "odd"]
