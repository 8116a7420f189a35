"""Figures of the methods' mean scores, of their ranks, and of the tests between them.

Each `paint_` function is a painter, as `figures.py` defines one.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation import bayesian
from mcs_cli.evaluation.ranking import Pair
from mcs_cli.registry.components import short_text
from mcs_cli.report.canvas import (
    COLOURS,
    NARROW_WIDTH,
    PAGE_WIDTH,
    add_legend,
    add_panels,
    choose_x_scale,
    colours,
    name_axes,
    short_label,
)
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.difference_diagram import difference_diagram
from mcs_cli.report.score_tables import MOST_METHODS_ACROSS, table_views
from mcs_cli.report.sweeps import Series, sweep_series, swept_option
from mcs_cli.results.presentation import FigureSpec, TableSpec

MOST_BARS = 80  # more would be too thin, so each dataset gets a panel of dots instead
INCHES_PER_BAR = 0.14
INCHES_PER_DOT = 0.13
GROUP_WIDTH = 0.8  # of a group of bars, as a share of the distance between two groups
MOST_HORIZONTAL_LETTERS = 60  # more than these along the x axis would overlap, so they are slanted
PLOTTED_DRAWS = 1000  # of the Bayesian test's, as more would only make the files larger
TRIANGLE = np.array([[0, 0], [0.5, 3**0.5 / 2], [1, 0]])  # better, equivalent, worse


def paint_bars(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the mean scores with their standard deviations: as bars or, if many, as dots."""
    datasets = comparison.scored_datasets
    methods = comparison.methods
    if not datasets:
        return None
    means, stds = _means_and_stds(comparison, datasets, methods)
    if len(methods) <= MOST_METHODS_ACROSS and means.size <= MOST_BARS:
        axes = _add_grouped_bars(canvas, datasets, methods, means, stds)
        axes.set_ylabel(comparison.scale.heading)
    else:
        _add_dot_panels(canvas, datasets, methods, means, stds)
        name_axes(canvas, comparison.scale.heading, "")
    title = f"Mean {comparison.metric}"
    if stds.any():
        title += ", with its standard deviation"
    return title


def paint_ranks(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint bars of each method's rank on each dataset, and of its mean rank."""
    ranking = comparison.ranking
    if ranking is None:
        return None
    groups = [*comparison.scored_datasets, "mean"]
    heights = np.vstack([ranking.ranks, ranking.ranks.mean(axis=0)])
    axes = _add_grouped_bars(canvas, groups, ranking.methods, heights, errors=None)
    axes.set_ylabel("rank (1 is best)")
    return f"Ranks by {comparison.metric}"


def _means_and_stds(
    comparison: Comparison, datasets: list[str], methods: list[str]
) -> tuple[Array, Array]:
    """Two (dataset, method) arrays in the tables' units. A missing score's mean is NaN."""
    means = np.full((len(datasets), len(methods)), np.nan)
    stds = np.zeros_like(means)
    for row, dataset in enumerate(datasets):
        for column, method in enumerate(methods):
            cell = comparison.cell(dataset, method)
            if cell.status is None:
                means[row, column] = cell.mean(comparison.metric)
                stds[row, column] = cell.std(comparison.metric) or 0
    return comparison.scale.unit * means, comparison.scale.unit * stds


def _add_grouped_bars(
    canvas: Figure, groups: list[str], methods: list[str], heights: Array, errors: Array | None
) -> Axes:
    """Draw groups of bars, one for each method. `heights` and `errors` are (group, method)."""
    wanted_width = INCHES_PER_BAR * heights.size + 1.5
    canvas.set_figwidth(float(np.clip(wanted_width, NARROW_WIDTH, PAGE_WIDTH)))
    axes = canvas.add_subplot()
    bar_width = GROUP_WIDTH / len(methods)
    handles = []
    for column, colour in enumerate(colours(len(methods))):
        centres = np.arange(len(groups)) + (column + 0.5) * bar_width - GROUP_WIDTH / 2
        bars = axes.bar(
            centres,
            heights[:, column],
            bar_width,
            yerr=None if errors is None else errors[:, column],
            color=colour,
            error_kw={"linewidth": 0.5},
        )
        handles.append(bars)
        for x in centres[np.isnan(heights[:, column])]:
            axes.text(x, 0, " no result", rotation=90, ha="center", va="bottom", fontsize=6)

    labels = [short_label(group) for group in groups]
    if len(groups) * max(map(len, groups)) > MOST_HORIZONTAL_LETTERS:
        axes.set_xticks(range(len(groups)), labels, rotation=30, ha="right")
    else:
        axes.set_xticks(range(len(groups)), labels, rotation=0, ha="center")
    axes.set_xlim(-0.6, len(groups) - 0.4)
    add_legend(canvas, handles, methods)
    return axes


def _add_dot_panels(
    canvas: Figure, datasets: list[str], methods: list[str], means: Array, stds: Array
) -> None:
    """Draw a panel for each dataset, with the methods going down. Arrays are (dataset, method)."""
    height = 0.5 + INCHES_PER_DOT * len(methods)
    panels = add_panels(canvas, datasets, height, most_across=4, sharey=True)
    rows = range(len(methods))
    for axes, dataset_means, dataset_stds in zip(panels, means, stds, strict=True):
        axes.errorbar(
            dataset_means, rows, xerr=dataset_stds, fmt="o", markersize=2.5, linewidth=0.6
        )
        axes.locator_params(axis="x", nbins=4)
        for row in np.flatnonzero(np.isnan(dataset_means)).tolist():
            axes.text(
                0.5,
                row,
                "no result",
                transform=axes.get_yaxis_transform(),  # x is a share of the panel's width
                ha="center",
                va="center",
                fontsize=6,
            )
    labels = [short_label(method) for method in methods]
    panels[0].set_yticks(rows, labels)
    panels[0].set_ylim(len(methods) - 0.5, -0.5)  # the first method at the top


def paint_critical_difference(
    canvas: Figure, comparison: Comparison, figure: FigureSpec
) -> str | None:
    """Paint the mean ranks, with bars over methods that no test in the report separates."""
    ranking = comparison.testable_ranking
    if ranking is None:
        return None
    cliques = ranking.cliques(_separated_in_tables(comparison))
    difference_diagram(canvas, ranking, cliques)
    return (
        f"Mean ranks by {comparison.metric}. A bar joins methods that neither Nemenyi's test nor "
        f"Wilcoxon's with Holm's adjustment separates at α = {comparison.alpha:g}"
    )


def _separated_in_tables(comparison: Comparison) -> set[Pair]:
    """The pairs that some table on the same scores finds to differ.

    A table of other methods has its own tests, and they may find more than the figure's do.
    """
    separated: set[Pair] = set()
    for view in table_views(comparison.results):
        methods = [name for name in view.methods if name in comparison.results.methods]
        if view.at or (view.methods and not methods):  # or it is of another level's methods
            continue
        table = Comparison(comparison.results, view.model_copy(update={"methods": methods}))
        same_datasets = set(table.scored_datasets) == set(comparison.scored_datasets)
        if table.metric == comparison.metric and same_datasets and table.testable_ranking:
            separated |= table.testable_ranking.separated
    return separated


def paint_sweep(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the score against a swept option: a panel for each dataset, a line for each series."""
    datasets = comparison.scored_datasets
    if not datasets:
        return None
    series_by_name = sweep_series(comparison.results, figure)
    all_series = list(series_by_name.values())
    numbers = _swept_numbers(all_series)

    panels = add_panels(canvas, datasets)
    for axes, dataset in zip(panels, datasets, strict=True):
        for series, colour in zip(all_series, colours(len(all_series)), strict=True):
            _draw_series(axes, comparison, dataset, series, colour, is_numeric=numbers is not None)
        if numbers is not None:
            choose_x_scale(axes, numbers)

    option = swept_option(comparison.results, all_series[-1])
    name_axes(canvas, option, comparison.scale.heading)
    add_legend(canvas, list(panels[0].lines), list(series_by_name))
    return f"Mean {comparison.metric} against {option}, with 95% intervals"


def _swept_numbers(all_series: list[Series]) -> list[float] | None:
    """Every value of the swept option, or None if one of them is not a number."""
    numbers: list[float] = []
    for series in all_series:
        for value in series.values():
            if isinstance(value, bool) or not isinstance(value, int | float):
                return None
            numbers.append(value)
    return numbers


def _draw_series(
    axes: Axes,
    comparison: Comparison,
    dataset: str,
    series: Series,
    colour: ColorType,
    is_numeric: bool,
) -> None:
    """Draw one line and its band. Numbers go in rising order, and other values in the spec's."""
    methods = list(series)
    if is_numeric:
        x = np.array(list(series.values()))
        order = x.argsort()
        x = x[order]
        methods = [methods[index] for index in order]
    else:
        labels = [short_label(short_text(value)) for value in series.values()]
        x = np.array(labels)
    means, _ = _means_and_stds(comparison, [dataset], methods)
    axes.plot(x, means[0], "o-", markersize=3, color=colour)
    low, high = np.transpose([_interval(comparison, dataset, method) for method in methods])
    axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)


def _interval(comparison: Comparison, dataset: str, method: str) -> Array:
    """The ends of a mean's interval in the tables' units, or NaN if it has none."""
    if comparison.cell(dataset, method).status is not None:
        return np.full(2, np.nan)
    # A comparison of this method alone, since each level may have splits of its own.
    alone = Comparison(comparison.results, TableSpec(methods=[method], metric=comparison.metric))
    ends = np.array(alone.interval(dataset, method))
    if not np.isfinite(ends).all():
        return np.full(2, np.nan)
    if comparison.scale.percent:
        ends = ends.clip(0, 1)
    return comparison.scale.unit * ends


def paint_simplex(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the draws of each method's Bayesian signed-rank test as points in a triangle.

    A draw lies the nearer to a corner, the likelier it makes that outcome.
    """
    chances_of = comparison.chances_across_datasets
    if not chances_of:
        return None
    panels = add_panels(canvas, list(chances_of), height=2.0)
    for axes, (method, chances) in zip(panels, chances_of.items(), strict=True):
        draws = bayesian.signed_rank_draws(comparison.leads_over_baseline(method), comparison.rope)
        x, y = (draws[:PLOTTED_DRAWS] @ TRIANGLE).T
        axes.scatter(x, y, s=2, alpha=0.3, linewidths=0, color=COLOURS[0], zorder=3)
        _draw_triangle(axes, chances)
    return f"The Bayesian signed-rank test of each method against {comparison.baseline}"


def _draw_triangle(axes: Axes, chances: bayesian.Chances) -> None:
    """Draw the triangle, cut into the regions where each outcome is the likeliest."""
    axes.fill(TRIANGLE[:, 0], TRIANGLE[:, 1], fill=False, linewidth=0.8)
    centre_x, centre_y = TRIANGLE.mean(axis=0)
    middles_of_sides = (TRIANGLE + np.roll(TRIANGLE, 1, axis=0)) / 2
    for x, y in middles_of_sides:
        axes.plot([x, centre_x], [y, centre_y], color="#888888", linewidth=0.6)
    axes.text(0, -0.04, f"better {chances.better:.2f}", va="top")
    axes.text(0.5, 0.9, f"equivalent {chances.equivalent:.2f}", ha="center")
    axes.text(1, -0.04, f"worse {chances.worse:.2f}", ha="right", va="top")
    axes.set(aspect="equal", xlim=(-0.03, 1.03), ylim=(-0.15, 1.02))
    axes.set_axis_off()
