"""No bar of the critical-difference diagram joins a pair that its report separates."""

import itertools
import json
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from painted import BLUE, dots, inches, placed_words, points, rounded, stroke, words

from mcs_cli.report import figures
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.difference_diagram import difference_diagram
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.presentation import FigureSpec
from mcs_cli.results.results import Results

METHODS = "ABCDEF"


def results_of(scores, **presentation):
    records = []
    for (dataset, method), score in np.ndenumerate(scores):
        record = {"dataset": str(dataset), "method": METHODS[method], "scores": {"score": score}}
        records.append(record)
    datasets = [{"name": str(dataset), "trials": 1} for dataset in range(len(scores))]
    methods = [{"name": name} for name in METHODS[: scores.shape[1]]]
    return Results(new_header(presentation, [Scale("score")], datasets, methods), records)


def joined_pairs(results):
    """The pairs that both lie under one of the bars as they are drawn."""
    figure = FigureSpec(kind="critical-difference")
    comparison = Comparison(results, figure)
    canvas = Figure()
    figures.KINDS[figure.kind](canvas, comparison, figure)
    joined = set()
    for line in canvas.axes[0].lines:
        if line.get_marker() == "o":
            low, high = line.get_xdata()
            ranks = comparison.ranking.mean_ranks
            under = [method for method in ranks if low <= ranks[method] <= high]
            joined.update(itertools.combinations(under, 2))
    return joined


def pairs_said_to_differ(results):
    """In the captions, and in the table of all pairs."""
    document = Document(results)
    captions = " ".join(note for table in document.score_tables for note in table.notes)
    pairs = set(re.findall(r"(\w) and (\w) \(p", captions))
    for test in json.loads(document.render("json"))["all_pairs"]:
        if test["holm_p"] < 0.05:
            pairs.add((test["a"], test["b"]))
    return pairs


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.sampled_from(METHODS), st.booleans())
def test_no_bar_joins_a_pair_that_the_page_separates(seed, baseline, has_small_table):
    rng = np.random.default_rng(seed)
    # Whole numbers, so that mean ranks often tie.
    scores = np.round(rng.normal(size=(14, 6)) + rng.normal(size=6))
    tables = [{}]
    if has_small_table:
        tables.append({"methods": ["B", "E"]})
    results = results_of(scores, baseline=baseline, tables=tables)
    joined = joined_pairs(results)
    assert not joined & pairs_said_to_differ(results)
    assert joined <= joined_pairs(results_of(scores))


@pytest.mark.parametrize("baseline", "ABCD")
def test_a_steady_small_lead_breaks_a_bar_whatever_the_baseline(mcs, baseline):
    scores = pd.DataFrame(np.random.default_rng(0).normal(80, 2, (14, 4)), columns=list("ABCD"))
    scores["C"] = scores["B"] - np.linspace(0.01, 0.02, 14)
    scores.to_csv("scores.csv", index_label="dataset")
    command = ("compare", "scores", "scores.csv", "--format", "json")
    bars = json.loads(mcs(*command, "--baseline", baseline).out)["not_different"]
    assert bars == json.loads(mcs(*command).out)["not_different"]
    assert bars
    assert not any({"B", "C"} <= set(bar) for bar in bars)


def test_a_bar_does_not_end_on_a_method_that_ties_with_one_it_must_not_reach():
    # A always just beats C. B is first or last, which gives it C's mean rank.
    scores = np.array([[1.0, 9, 0.9]] * 3 + [[1.0, -9, 0.9]] * 6)
    results = results_of(scores)
    assert pairs_said_to_differ(results) == {("A", "C")}
    assert joined_pairs(results) == {("B", "C")}


def diagram_of(mean_ranks, critical_difference, cliques=()):
    ranking = SimpleNamespace(
        methods=list(mean_ranks), mean_ranks=mean_ranks, critical_difference=critical_difference
    )
    canvas = Figure()
    difference_diagram(canvas, ranking, list(cliques))
    return canvas


def test_the_layout_of_a_diagram_of_five_methods():
    mean_ranks = {"C": 3.0, "A": 1.2, "E": 4.8, "B": 2.5, "D": 3.5}
    canvas = diagram_of(mean_ranks, 1.5, [["A", "B"], ["B", "C", "D"]])
    (axes,) = canvas.axes
    assert inches(canvas) == [6.5, 1.71]
    assert rounded([axes.get_xlim(), axes.get_ylim()]) == [[0.7, 5.3], [5.5, -3]]
    assert not axes.axison

    line_of_ranks, *ticks, ruler = axes.lines[:7]
    assert points(line_of_ranks) == [[1, 5], [0, 0]]
    assert [points(tick) for tick in ticks] == [[[rank, rank], [0, -0.3]] for rank in range(1, 6)]
    assert points(ruler) == [[1, 2.5], [-2, -2]]
    assert placed_words(axes)[4:] == [
        ("5", 5, -0.5),
        ("CD = 1.50", 1.75, -2.2),
        ("A (1.20) ", 0.85, 2.5),
        ("B (2.50) ", 0.85, 3.5),
        ("C (3.00) ", 0.85, 4.5),
        (" (3.50) D", 5.15, 3.5),
        (" (4.80) E", 5.15, 2.5),
    ]
    leader_of_a = axes.lines[7]
    assert points(leader_of_a) == [[1.2, 1.2, 0.85], [0, 2.5, 2.5]]
    bars = axes.lines[12:]
    assert [points(bar) for bar in bars] == [[[1.2, 2.5], [0.7, 0.7]], [[2.5, 3.5], [1.25, 1.25]]]

    # The look is pinned: the bars must stand out from all the other lines.
    thin_lines = [line_of_ranks, ticks[0], ruler, leader_of_a]
    assert [line.get_linewidth() for line in thin_lines] == [1, 0.8, 1, 0.7]
    assert (stroke(bars[0]), dots(bars[0])) == ((BLUE, "-", 2.5), ("o", 2.5))


def test_the_diagram_widens_for_a_critical_difference_beyond_the_last_rank():
    (axes,) = diagram_of({"A": 1.0, "B": 2.0}, 3).axes
    assert rounded(axes.get_xlim()) == [0.88, 4.12]
    assert [text.get_ha() for text in axes.texts[-2:]] == ["right", "left"]


def test_of_more_than_15_ranks_only_the_first_and_every_fifth_are_numbered():
    def numbered(count):
        (axes,) = diagram_of({f"m{rank}": rank for rank in range(1, count + 1)}, 1).axes
        return [int(text) for text in words(axes.texts) if text.isdigit()]

    assert numbered(15) == list(range(1, 16))
    assert numbered(16) == [1, 5, 10, 15]
