"""Figures of what lies behind the scores: the data, the searches and the members' diversity.

Each `paint_` function is a painter, as `figures.py` defines one.
"""

import numpy as np
from matplotlib.figure import Figure

from mcs_cli.report.canvas import add_legend, add_panels, colours, name_axes, short_label
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.presentation import FigureSpec

CLASS_MARKERS = "os^"
LEAST_PLOTTED_VALUE = 1e-30  # a search may reach 0, which has no logarithm

Cloud = list[list[float]]  # (kappa or error, pair of members)


def paint_scatter(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the first dataset's rows by class, with a panel for each two columns in turn."""
    dataset = comparison.datasets[0]
    about = comparison.results.datasets[dataset]
    if "points" not in about:
        return None
    columns = about["points"]["columns"]
    names = list(columns)
    labels = np.array(about["points"]["labels"])

    untitled = [""] * (len(names) // 2)
    for index, axes in enumerate(add_panels(canvas, untitled)):
        x_name = names[2 * index]
        y_name = names[2 * index + 1]
        x = np.array(columns[x_name], float)
        y = np.array(columns[y_name], float)
        handles = []
        for code, colour in enumerate(colours(len(about["classes"]))):
            in_class = labels == code
            marker = CLASS_MARKERS[code % len(CLASS_MARKERS)]
            handles.append(axes.scatter(x[in_class], y[in_class], s=6, marker=marker, color=colour))
        axes.set(xlabel=short_label(x_name), ylabel=short_label(y_name))
    class_names = [f"class {name}" for name in about["classes"]]
    add_legend(canvas, handles, class_names)
    return f"The rows of {dataset}"


def paint_convergence(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint each search's best value on the benchmark function, step by step."""
    searches = comparison.results.header["convergence"]
    axes = canvas.add_subplot(xlabel="step", ylabel="log10 of the best value (median of the runs)")
    for history, colour in zip(searches.values(), colours(len(searches)), strict=True):
        best_values = np.maximum(history["median"], LEAST_PLOTTED_VALUE)
        axes.plot(np.log10(best_values), "o-", markersize=3, color=colour)
    add_legend(canvas, list(axes.lines), list(searches))
    return "How the searches converge"


def paint_kappa_error(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint a point for each pair of members: a panel for each dataset, a colour for each pool."""
    clouds_by_dataset = {}
    pools: list[str] = []
    for dataset in comparison.scored_datasets:
        clouds = _clouds_by_pool(comparison, dataset)
        if clouds:
            clouds_by_dataset[dataset] = clouds
        for pool in clouds:
            if pool not in pools:
                pools.append(pool)
    if not pools:
        return None

    panels = add_panels(canvas, list(clouds_by_dataset))
    for axes, clouds in zip(panels, clouds_by_dataset.values(), strict=True):
        handles = []
        for pool, colour in zip(pools, colours(len(pools)), strict=True):
            # A pool that has no points here is still plotted, to give the legend its handle.
            kappas, errors = clouds.get(pool, [[], []])
            handles += axes.plot(kappas, errors, ".", markersize=3, alpha=0.6, color=colour)
    name_axes(
        canvas, "label kappa: Cohen's, between two members' predicted classes", "their mean error"
    )
    add_legend(canvas, handles, pools)
    return "Label kappa against error for pairs of members, on the first split"


def _clouds_by_pool(comparison: Comparison, dataset: str) -> dict[str, Cloud]:
    """The kappa-error points of each pool on a dataset. Only the first split records them."""
    clouds = {}
    for method in comparison.methods:
        records = comparison.cell(dataset, method).records
        if records and "kappa_error" in records[0]:
            pool = comparison.results.methods[method]["pool"]
            clouds[pool] = records[0]["kappa_error"]
    return clouds
