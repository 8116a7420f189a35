"""Figures made from every test row's answer: the confusion matrix, and curves of the scores.

Each `paint_` function is a painter, as `figures.py` defines one.
"""

import functools
import logging
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.evaluation.built_in_metrics import reliability, selective_risks, threshold_counts
from mcs_cli.evaluation.metric import Answers
from mcs_cli.report.canvas import (
    PAGE_WIDTH,
    add_legend,
    add_panels,
    colours,
    name_axes,
    short_label,
)
from mcs_cli.report.comparison import Comparison
from mcs_cli.results.header import TrialKey
from mcs_cli.results.presentation import FigureSpec
from mcs_cli.results.row_answers import read_answers

# A confusion matrix of more classes than these has no room for its counts, or for their names.
MOST_CLASSES_WITH_COUNTS = 14
MOST_CLASSES_WITH_NAMES = 42
LONGEST_HORIZONTAL_NAME = 5  # longer names of classes are turned upright under the matrix
INCHES_PER_CLASS = 0.4

MOST_POINTS = 400  # of one curve, as more would only make the files larger
LEAST_ROWS_IN_BIN = 5  # the accuracy of fewer rows says little about reliability


class _Wording(NamedTuple):
    title: str
    x_name: str
    y_name: str


WORDINGS = {
    "roc": _Wording("ROC curves", "false positive rate", "true positive rate"),
    "precision-recall": _Wording("Precision against recall", "recall", "precision"),
    "reliability": _Wording("Reliability", "top score", "share of rows that are right"),
}

# Several figures of one kind in a row read each folder's file once.
_read_answers_once = functools.lru_cache(maxsize=2)(read_answers)


def paint_confusion(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the confusion matrix of the first method on the first dataset."""
    dataset = comparison.datasets[0]
    method = comparison.methods[0]
    answers_by_method = _joined_answers(comparison, scores_needed_by=None).get(dataset, {})
    if method not in answers_by_method:
        return None
    classes = comparison.results.datasets[dataset]["classes"]
    names = [short_label(name) for name in classes]
    count = len(names)
    matrix = answers_by_method[method].confusions(count)

    side = INCHES_PER_CLASS * count
    canvas.set_size_inches(min(2.4 + side, PAGE_WIDTH), min(2 + side, PAGE_WIDTH))
    axes = canvas.add_subplot(xlabel="predicted class", ylabel="true class")
    axes.imshow(matrix, cmap="Blues")
    if count <= MOST_CLASSES_WITH_NAMES:
        rotation = 90 if max(map(len, names)) > LONGEST_HORIZONTAL_NAME else 0
        axes.set_xticks(range(count), names, rotation=rotation)
        axes.set_yticks(range(count), names)
    if count <= MOST_CLASSES_WITH_COUNTS:
        for (true, predicted), row_count in np.ndenumerate(matrix):
            colour = "white" if row_count > matrix.max() / 2 else "black"
            axes.text(predicted, true, str(row_count), ha="center", va="center", color=colour)
    return f"Confusion matrix of {method} on {dataset}, summed over the trials"


def paint_curves(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint ROC, precision-recall or reliability curves, with a panel for each dataset."""
    kind = figure.kind
    answers_by_dataset = _joined_answers(comparison, scores_needed_by=f"the {kind} figure")
    methods = comparison.competitors
    if not answers_by_dataset or not methods:
        return None

    style = "o-" if kind == "reliability" else "-"
    panels = add_panels(canvas, list(answers_by_dataset))
    for axes, answers_by_method in zip(panels, answers_by_dataset.values(), strict=True):
        handles = []
        for method, colour in zip(methods, colours(len(methods)), strict=True):
            x, y = _curve_points(kind, answers_by_method.get(method))
            handles += axes.plot(x, y, style, color=colour, linewidth=1, markersize=2)
        if kind != "precision-recall":  # the diagonal is chance, or perfect calibration
            axes.plot([0, 1], [0, 1], ":", color="black", linewidth=0.6)
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))

    wording = WORDINGS[kind]
    name_axes(canvas, wording.x_name, wording.y_name)
    add_legend(canvas, handles, methods)
    title = f"{wording.title}, on the rows of all trials"
    if kind != "reliability":
        title += "; without a positive class, every class of every row counts"
    return title


def paint_reject(canvas: Figure, comparison: Comparison, figure: FigureSpec) -> str | None:
    """Paint the accuracy on the surest rows against their share, with a panel for each dataset."""
    trials_by_dataset = _answers_of_trials(comparison, scores_needed_by="the reject figure")
    methods = comparison.competitors
    if not trials_by_dataset or not methods:
        return None

    panels = add_panels(canvas, list(trials_by_dataset))
    for axes, trials_by_method in zip(panels, trials_by_dataset.values(), strict=True):
        handles = []
        for method, colour in zip(methods, colours(len(methods)), strict=True):
            coverage, accuracy = 100 * _reject_curve(trials_by_method.get(method, []))
            handles += axes.plot(coverage, accuracy, color=colour, linewidth=1)
        axes.set_xlim(0, 100)
    name_axes(canvas, "coverage: the share of rows answered, surest first (%)", "accuracy (%)")
    add_legend(canvas, handles, methods)
    return "Accuracy against coverage, as the mean of the trials; aurc is the area above a curve"


def _reject_curve(trials: list[Answers]) -> Array:
    """The trials' mean curve as (coverage or accuracy, point). Without trials it is empty."""
    if not trials:
        return np.zeros((2, 0))
    points = min(MOST_POINTS, max(len(answers.truth) for answers in trials))
    steps = np.arange(1, points + 1)
    curves = []
    for answers in trials:
        risks = selective_risks(answers.truth, answers.predictions, answers.shares)
        rows_kept = np.ceil(steps * len(risks) / points).astype(int)
        curves.append(1 - risks[rows_kept - 1])
    return np.array([steps / points, np.mean(curves, axis=0)])


def _curve_points(kind: str, answers: Answers | None) -> Array:
    """A curve as (x or y, point). Without answers it is empty, and serves only the legend."""
    if answers is None:
        return np.zeros((2, 0))
    scores = answers.shares
    if kind == "reliability":
        row_counts, summed_top_scores, right_counts = reliability(answers.truth, scores)
        is_filled = row_counts >= LEAST_ROWS_IN_BIN
        return np.array([summed_top_scores, right_counts])[:, is_filled] / row_counts[is_filled]

    is_true_class = one_hot(answers.truth, scores.shape[1])
    if answers.positive is not None:
        is_true_class = is_true_class[:, answers.positive]
        scores = scores[:, answers.positive]
    # Both counts rise as the threshold falls, from 0 to all the rows of their kind.
    true_positives, false_positives = threshold_counts(is_true_class.ravel(), scores.ravel())
    recall = true_positives / (true_positives[-1] or 1)
    if kind == "roc":
        false_positive_rate = false_positives / (false_positives[-1] or 1)
        return _thinned(np.array([false_positive_rate, recall]))
    # At the first threshold no row is called positive, and there is no precision.
    precision = true_positives[1:] / (true_positives + false_positives)[1:]
    return _thinned(np.array([recall[1:], precision]))


def _thinned(points: Array) -> Array:
    """At most `MOST_POINTS` of a curve's (x or y, point), evenly spaced along its length."""
    steps = np.abs(np.diff(points, prepend=points[:, :1])).sum(axis=0)
    distances = steps.cumsum()
    kept = np.searchsorted(distances, np.linspace(0, distances[-1], MOST_POINTS))
    return points[:, np.unique(kept)]


def _joined_answers(
    comparison: Comparison, scores_needed_by: str | None
) -> dict[str, dict[str, Answers]]:
    """The answers of all trials together, by dataset and method. Empty if none were saved."""
    joined: dict[str, dict[str, Answers]] = {}
    for dataset, trials_by_method in _answers_of_trials(comparison, scores_needed_by).items():
        joined[dataset] = {}
        for method, trials in trials_by_method.items():
            joined[dataset][method] = Answers.joined(trials)
    return joined


def _answers_of_trials(
    comparison: Comparison, scores_needed_by: str | None
) -> dict[str, dict[str, list[Answers]]]:
    """Each trial's answers, by dataset and method. Empty if none were saved."""
    results = comparison.results
    if results.folder is None:
        return {}
    saved: dict[TrialKey, Answers] = {}
    try:
        for run in reversed(results.sources or [results]):  # of merged runs, the first counts
            saved.update(_read_answers_once(run, scores_needed_by))
    except InputError as error:
        logging.getLogger(__name__).warning(f"a figure is left out: {error}")
        return {}

    trials: dict[str, dict[str, list[Answers]]] = {}
    for dataset in comparison.scored_datasets:
        trials[dataset] = {}
        for method in comparison.methods:
            cell = results.cells[dataset, method]
            if cell.status is None:
                trials[dataset][method] = [saved[TrialKey.of(record)] for record in cell.records]
    return trials
