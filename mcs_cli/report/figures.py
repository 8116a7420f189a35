"""Choosing a run's figures and drawing them.

matplotlib is slow to import, so only a command that draws imports this module.
"""

import functools
from collections import Counter
from collections.abc import Callable

from matplotlib.figure import Figure

from mcs_cli.report import diagnostic_figures, row_figures, score_figures
from mcs_cli.report.canvas import Drawing, make_drawing
from mcs_cli.report.comparison import Comparison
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
    count_of_kind: Counter[str] = Counter()
    for figure in results.presentation.figures or _default_figures(results):
        view = figure
        if figure.kind == "sweep":  # its `methods` names sweeps, which a comparison does not know
            view = figure.model_copy(update={"methods": []})
        comparison = Comparison(results, view)
        paint = functools.partial(_paint, comparison=comparison, figure=figure)
        drawing = make_drawing(paint)
        if drawing is None:
            continue
        count_of_kind[figure.kind] += 1
        name: str = figure.kind
        if count_of_kind[figure.kind] > 1:
            name += f"-{count_of_kind[figure.kind]}"
        drawings[name] = drawing
    return drawings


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
