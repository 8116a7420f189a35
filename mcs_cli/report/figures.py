"""Figures of a run. matplotlib is slow to import, so only a command that draws imports this."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from mcs_cli.evaluation import metrics
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.difference_diagram import difference_diagram
from mcs_cli.report.formats import spreadsheet_text
from mcs_cli.report.score_tables import MOST_ACROSS, sweeps, swept
from mcs_cli.results.presentation import Figure
from mcs_cli.results.results import PREDICTIONS, Results

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = [
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#56B4E9",
    "#CC79A7",
    "#F0E442",
    "#555555",
    "#882255",
    "#BBBBBB",
]
WIDE_FONTS = ("Noto Sans CJK", "Microsoft YaHei", "PingFang", "WenQuanYi")


@dataclass(frozen=True)
class Drawing:
    name: str
    title: str
    svg: bytes
    pdf: bytes


def draw(results: Results) -> Iterator[Drawing]:
    """The spec's figures, or else the usual ones. One that has nothing to show is left out."""
    usual = ["critical-difference", "sweep" if sweeps(results, Figure(kind="sweep")) else "bars"]
    wanted = results.presentation.figures or [Figure.parse({"kind": kind}) for kind in usual]
    kinds: list[str] = []
    with mpl.rc_context(_style()), warnings.catch_warnings(action="ignore"):  # of missing glyphs
        for figure in wanted:
            canvas = Canvas(figsize=(7.5, 3.6), layout="constrained")
            # A sweep's name is not a method's.
            view = figure.model_copy(update={"methods": []}) if figure.kind == "sweep" else figure
            title = KINDS[figure.kind](canvas, Comparison(results, view), figure)
            if title is None:
                continue
            kinds.append(figure.kind)
            name = figure.kind + f"-{kinds.count(figure.kind)}" * (kinds.count(figure.kind) > 1)
            svg, pdf = io.BytesIO(), io.BytesIO()
            canvas.savefig(svg, format="svg", metadata={"Date": None})
            canvas.savefig(pdf, format="pdf", metadata={"CreationDate": None})
            yield Drawing(name, figure.title or title, svg.getvalue(), pdf.getvalue())


def _style() -> dict:
    wide = sorted(n for n in font_manager.get_font_names() if n.startswith(WIDE_FONTS))
    return {
        "font.family": ["DejaVu Sans", *wide[:1]],
        "font.size": 9,
        "text.parse_math": False,  # a $ in a name is a dollar
        "svg.hashsalt": "mcs",
        "pdf.fonttype": 42,
        "axes.prop_cycle": f"cycler(color={COLOURS})",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "savefig.bbox": "tight",
    }


def _legend(canvas: Canvas, handles: list, names: list[str]) -> None:
    canvas.legend(
        handles,
        names,
        loc="outside upper center",
        ncols=min(8, len(names)),
        frameon=False,
        columnspacing=1,
    )


def _axis_label(metric: str) -> str:
    return metric + " (%)" * (metrics.unit(metric) == 100)


def _scores(comparison: Comparison, datasets: list[str], methods: list[str]) -> np.ndarray:
    """(mean or std, dataset, method), in the table's units; NaN where there is no score."""
    cells, metric = [[comparison.cell(d, m) for m in methods] for d in datasets], comparison.metric
    pairs = [
        [(np.nan, 0) if c.status else (c.mean(metric), c.std(metric) or 0) for c in row]
        for row in cells
    ]
    return metrics.unit(metric) * np.moveaxis(np.array(pairs), 2, 0)


def _grouped_bars(
    canvas: Canvas,
    groups: list[str],
    names: list[str],
    heights: np.ndarray,
    errors: np.ndarray | None,
) -> Axes:
    canvas.set_figwidth(float(np.clip(0.14 * heights.size + 1.5, 5, 14)))
    axes, width = canvas.add_subplot(), 0.8 / len(names)
    bars = [
        axes.bar(
            np.arange(len(groups)) + (i + 0.5) * width - 0.4,
            heights[:, i],
            width,
            yerr=None if errors is None else errors[:, i],
            error_kw={"linewidth": 0.6},
        )
        for i in range(len(names))
    ]
    axes.set_xticks(
        range(len(groups)),
        groups,
        rotation=25 * (len(groups) > 6),
        ha="right" if len(groups) > 6 else "center",
    )
    _legend(canvas, bars, names)
    return axes


def _bars(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    datasets, methods = comparison.scored_datasets, comparison.methods
    if not datasets:
        return None
    means, spreads = _scores(comparison, datasets, methods)
    label = _axis_label(comparison.metric)
    if len(methods) <= MOST_ACROSS:
        _grouped_bars(canvas, datasets, methods, means, spreads).set_ylabel(label)
        return f"Mean {comparison.metric}" + ", with its standard deviation" * bool(spreads.any())
    canvas.set_size_inches(2 + 1.3 * len(datasets), 0.8 + 0.18 * len(methods))
    panels = canvas.subplots(1, len(datasets), sharey=True, squeeze=False)[0]
    for axes, dataset, mean, spread in zip(panels, datasets, means, spreads, strict=True):
        axes.errorbar(mean, range(len(methods)), xerr=spread, fmt="o", markersize=3, linewidth=0.6)
        axes.set_title(dataset)
    panels[0].set_yticks(range(len(methods)), methods)
    panels[0].invert_yaxis()
    canvas.supxlabel(label, fontsize=9)
    return f"Mean {comparison.metric}, with its standard deviation"


def _critical_difference(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    if comparison.across is None:
        return None
    difference_diagram(canvas, comparison.across)
    return (
        f"Mean ranks by {comparison.metric}. A bar joins methods that neither Nemenyi's test nor "
        f"Wilcoxon's with Holm's adjustment separates at α = {comparison.alpha:g}"
    )


def _ranks(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    if (ranking := comparison.ranking) is None:
        return None
    heights = np.vstack([ranking.ranks, ranking.ranks.mean(axis=0)])
    axes = _grouped_bars(
        canvas, [*comparison.scored_datasets, "mean"], ranking.methods, heights, None
    )
    axes.set_ylabel("rank (1 is best)")
    return f"Ranks by {comparison.metric}"


def _sweep(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    results, datasets = comparison.results, comparison.datasets
    names, panels = sweeps(results, figure), canvas.subplots(1, len(datasets), squeeze=False)[0]
    for axes, dataset in zip(panels, datasets, strict=True):
        for name in names:
            points = swept(results, name)
            values = [v if isinstance(v, int | float) else str(v) for v in points.values()]
            axes.plot(
                values, _scores(comparison, [dataset], list(points))[0, 0], "o-", markersize=3
            )
        option = next(iter(results.methods[next(iter(points))]["values"]))
        axes.set(title=dataset, xlabel=option)
    panels[0].set_ylabel(_axis_label(comparison.metric))
    _legend(canvas, list(panels[0].lines), names)
    return f"Mean {comparison.metric} against {option}"


def _confusion(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    import pandas as pd

    dataset, method = comparison.datasets[0], comparison.methods[0]
    file = comparison.results.folder and comparison.results.folder / PREDICTIONS
    if comparison.cell(dataset, method).status or not file or not file.is_file():
        return None
    column = 5 + list(comparison.results.methods).index(method)
    rows = pd.read_csv(file, usecols=[0, 4, column], dtype=str, keep_default_na=False)
    rows = rows[rows.iloc[:, 0] == spreadsheet_text(dataset)]
    classes = list(comparison.results.datasets[dataset]["classes"])
    written = [spreadsheet_text(label) for label in classes]
    counts = pd.crosstab(rows.iloc[:, 1], rows.iloc[:, 2]).reindex(index=written, columns=written)
    matrix = counts.fillna(0).to_numpy(int)
    canvas.set_size_inches(2.4 + 0.4 * len(classes), 2 + 0.4 * len(classes))
    axes = canvas.add_subplot(xlabel="predicted class", ylabel="true class")
    axes.imshow(matrix, cmap="Blues")
    axes.set_xticks(range(len(classes)), classes)
    axes.set_yticks(range(len(classes)), classes)
    for (row, place), count in np.ndenumerate(matrix):
        colour = "white" if count > matrix.max() / 2 else "black"
        axes.text(place, row, str(count), ha="center", va="center", color=colour)
    return f"Confusion matrix of {method} on {dataset}, summed over the trials"


def _scatter(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    dataset = comparison.datasets[0]
    if (points := comparison.results.datasets[dataset].get("points")) is None:
        return None
    names, labels = list(points["columns"]), np.array(points["labels"])
    values = np.array([*points["columns"].values()], float)
    classes = comparison.results.datasets[dataset]["classes"]
    canvas.set_size_inches(2.8 * (len(names) // 2), 3)
    for pair, axes in enumerate(canvas.subplots(1, len(names) // 2, squeeze=False)[0]):
        x, y = values[2 * pair : 2 * pair + 2]
        dots = [
            axes.scatter(x[labels == k], y[labels == k], s=8, marker="os^"[k % 3])
            for k in range(len(classes))
        ]
        axes.set(xlabel=names[2 * pair], ylabel=names[2 * pair + 1])
    _legend(canvas, dots, [f"class {label}" for label in classes])
    return f"The rows of {dataset}"


def _convergence(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    searches = comparison.results.header["convergence"]
    axes = canvas.add_subplot(xlabel="step", ylabel="log10 of the best value (median of the runs)")
    for runs in searches.values():
        axes.plot(np.log10(np.maximum(runs["median"], 1e-30)), "o-", markersize=3)
    _legend(canvas, list(axes.lines), list(searches))
    return "How the searches converge"


KINDS = {
    "bars": _bars,
    "critical-difference": _critical_difference,
    "ranks": _ranks,
    "sweep": _sweep,
    "confusion": _confusion,
    "scatter": _scatter,
    "convergence": _convergence,
}
