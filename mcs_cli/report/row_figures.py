"""Figures made from every test row's answer: the confusion matrix, and curves of the scores."""

import functools
import logging

import numpy as np
from matplotlib.figure import Figure as Canvas

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.evaluation.built_in_metrics import curve, reliability
from mcs_cli.evaluation.metric import Answers
from mcs_cli.report.canvas import PAGE_WIDTH, colours, label, legend, name_axes, panels
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.presentation import Figure
from mcs_cli.results.row_answers import place_of, read_answers

MOST_POINTS, MOST_LABELLED = 400, 14
AXES = {
    "roc": ("ROC curves", "false positive rate", "true positive rate"),
    "precision-recall": ("Precision against recall", "recall", "precision"),
    "reliability": ("Reliability", "top score", "share of rows that are right"),
}
_stored = functools.lru_cache(maxsize=1)(read_answers)


def _pooled(comparison: Comparison, needs_scores: str | None) -> dict[str, dict[str, Answers]]:
    """By dataset and method, over all trials."""
    try:
        stored = _stored(comparison.results, needs_scores) if comparison.results.folder else {}
    except InputError as error:
        logging.getLogger(__name__).warning(f"a figure is left out: {error}")
        stored = {}
    return {
        dataset: {
            method: Answers.joined([stored[place_of(record)] for record in cell.records])
            for method in comparison.methods
            if not (cell := comparison.results.cells[dataset, method]).status
        }
        for dataset in (comparison.scored_datasets if stored else ())
    }


def confusion(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    dataset, method = comparison.datasets[0], comparison.methods[0]
    if (answers := _pooled(comparison, None).get(dataset, {}).get(method)) is None:
        return None
    classes = [*map(label, comparison.results.datasets[dataset]["classes"])]
    count, cells = len(classes), answers.truth * len(classes) + answers.predictions
    matrix = np.bincount(cells[answers.predictions >= 0], minlength=count**2).reshape(count, count)
    canvas.set_size_inches(*np.minimum([2.4 + 0.4 * count, 2 + 0.4 * count], PAGE_WIDTH))
    axes = canvas.add_subplot(xlabel="predicted class", ylabel="true class")
    axes.imshow(matrix, cmap="Blues")
    if count <= 3 * MOST_LABELLED:
        axes.set_xticks(range(count), classes, rotation=90 * (max(map(len, classes)) > 5))
        axes.set_yticks(range(count), classes)
    for (row, place), rows in np.ndenumerate(matrix) if count <= MOST_LABELLED else ():
        colour = "white" if rows > matrix.max() / 2 else "black"
        axes.text(place, row, str(rows), ha="center", va="center", color=colour)
    return f"Confusion matrix of {method} on {dataset}, summed over the trials"


def curves(canvas: Canvas, comparison: Comparison, figure: Figure) -> str | None:
    pooled, methods = _pooled(comparison, f"the {figure.kind} figure"), comparison.rivals
    if not pooled or not methods:
        return None
    title, x, y = AXES[figure.kind]
    for axes, own in zip(panels(canvas, [*pooled]), pooled.values(), strict=True):
        style = "o-" if figure.kind == "reliability" else "-"
        lines = [
            axes.plot(
                *_points(figure.kind, own.get(method)),
                style,
                color=colour,
                linewidth=1,
                markersize=2,
            )[0]
            for method, colour in zip(methods, colours(len(methods)), strict=True)
        ]
        if figure.kind != "precision-recall":
            axes.plot([0, 1], [0, 1], ":", color="black", linewidth=0.6)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    name_axes(canvas, x, y)
    legend(canvas, lines, methods)
    whose = "; without a positive class, every class of every row counts" * (
        figure.kind != "reliability"
    )
    return f"{title}, on the rows of all trials{whose}"


def _points(kind: str, answers: Answers | None) -> Array:
    if answers is None:
        return np.zeros((2, 0))
    scores, positive = answers.shares, answers.positive
    if kind == "reliability":
        rows, confidence, right = reliability(answers.truth, scores)
        return np.array([confidence, right])[:, rows >= 5] / rows[rows >= 5]
    columns = slice(None) if positive is None else positive
    hits, misses = curve(
        one_hot(answers.truth, scores.shape[1])[:, columns].ravel(), scores[:, columns].ravel()
    )
    if kind == "roc":
        points = np.array([misses / (misses[-1] or 1), hits / (hits[-1] or 1)])
    else:
        points = np.array([hits[1:] / (hits[-1] or 1), hits[1:] / (hits + misses)[1:]])
    along = np.abs(np.diff(points, prepend=points[:, :1])).sum(axis=0).cumsum()
    return points[:, np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS)))]
