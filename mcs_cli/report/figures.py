"""Choosing a run's figures and drawing them.

matplotlib is slow to import, so only a command that draws imports this module.
"""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from matplotlib.figure import Figure

from mcs_cli.report import diagnostic_figures, row_figures, score_figures
from mcs_cli.report.canvas import Drawing, make_drawing
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.levels import Level, split_by_level
from mcs_cli.results.presentation import FigureSpec
from mcs_cli.results.results import Results

# A painter fills a canvas and returns the figure's title, or None if there is nothing to show.
Painter = Callable[[Figure, Comparison, FigureSpec], str | None]

KINDS: dict[str, Painter] = {
    "bars": score_figures.paint_bars,
    "critical-difference": score_figures.paint_critical_difference,
    "ranks": score_figures.paint_ranks,
    "sweep": score_figures.paint_sweep,
    "simplex": score_figures.paint_simplex,
    "scatter": diagnostic_figures.paint_scatter,
    "convergence": diagnostic_figures.paint_convergence,
    "kappa-error": diagnostic_figures.paint_kappa_error,
    "confusion": row_figures.paint_confusion,
    "roc": row_figures.paint_curves,
    "precision-recall": row_figures.paint_curves,
    "reliability": row_figures.paint_curves,
    "reject": row_figures.paint_reject,
}
ACROSS_LEVELS = ("sweep", "scatter", "convergence")
UNSAFE_IN_NAME = re.compile(r"[^a-z0-9_]+")  # LaTeX has trouble even with a second dot
LONGEST_LEVEL_IN_NAME = 80
KIND_FOR_METRIC = {
    "roc-auc": "roc",
    "pr-auc": "precision-recall",
    "ece": "reliability",
    "brier": "reliability",
    "aurc": "reject",
}


def draw_figures(results: Results) -> dict[str, Drawing]:
    """The spec's figures, or else the default ones, by file name. An empty one is left out."""
    drawings = {}
    count_of_stem: Counter[str] = Counter()
    levels = split_by_level(results)
    for figure in results.presentation.figures or _default_figures(results):
        for stem, drawing in _draw(results, levels, figure):
            count_of_stem[stem] += 1
            if count_of_stem[stem] > 1:
                drawings[f"{stem}-{count_of_stem[stem]}"] = drawing
            else:
                drawings[stem] = drawing
    return drawings


def _draw(
    results: Results, levels: list[Level], figure: FigureSpec
) -> Iterator[tuple[str, Drawing]]:
    """A figure with the start of its files' names; if it compares methods, one for each level."""
    if figure.kind in ACROSS_LEVELS:
        levels = [Level({}, results, {})]
    for level in levels:
        if figure.kind in ACROSS_LEVELS:  # a sweep's `methods` are sweeps, and the others have none
            view: FigureSpec | None = figure.model_copy(update={"methods": []})
        else:
            view = level.narrowed(figure)
        if view is None:
            continue
        paint = functools.partial(_paint, comparison=Comparison(level.results, view), figure=figure)
        drawing = make_drawing(paint)
        if drawing is None:
            continue
        if level.results is results:
            yield figure.kind, drawing
        else:
            level_in_name = UNSAFE_IN_NAME.sub("-", level.in_words.lower())[:LONGEST_LEVEL_IN_NAME]
            titled = replace(drawing, title=f"At {level.in_words}: {drawing.title}")
            yield f"{figure.kind}-{level_in_name}", titled


def _paint(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint one figure. A title in the spec replaces the painter's."""
    title = KINDS[figure.kind](canvas, comparison, figure)
    if title is None:
        return None
    return figure.title or title


def _default_figures(results: Results) -> list[FigureSpec]:
    """The ranks, the scores, and whichever figures go with the spec's metrics and its test."""
    kinds = ["critical-difference"]
    if any("sweep" in about for about in results.methods.values()):
        kinds.append("sweep")
    else:
        kinds.append("bars")
    for metric in results.presentation.metrics:
        if metric in KIND_FOR_METRIC and KIND_FOR_METRIC[metric] not in kinds:
            kinds.append(KIND_FOR_METRIC[metric])
    if results.presentation.test == "bayesian":
        kinds.append("simplex")
    return [FigureSpec.parse({"kind": kind}) for kind in kinds]
