"""The built-in metrics. A row without an answer counts as wrong.

`f1`, `precision`, `recall`, `roc-auc` and `pr-auc` are of the positive class, or else, with more
than two classes, means over the classes.

`sklearn.metrics` has most of these, but it is slow to import, and its checks of the input take
longer than a trial's scoring. `truth` and `predictions` have a class for each row, and `scores`
and `sets` are (row, class).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Counts
from mcs_cli.registry.plugins import metric

ECE_BINS = 15
SURENESS_DECIMALS = 12  # scores that differ only beyond these are equal, but for rounding
LEAST_SCORE = float(np.finfo(np.float64).eps)  # where scikit-learn's log-loss clips


class ReliabilityBins(NamedTuple):
    """Rows binned by their top score. Each array has a sum for each of the ECE_BINS bins."""

    rows: Array
    top_scores: Array
    right: Array  # the rows whose top class is the true one


@metric("accuracy", percent=True)
def accuracy(truth: Array, predictions: Array) -> float:
    """The share of rows that are right."""
    return np.count_nonzero(truth == predictions) / len(truth)


@metric("balanced-accuracy", percent=True, classwise=True)
def balanced_accuracy(counts: Counts) -> float:
    """The mean of the classes' recalls."""
    return float(_recalls(counts).mean())


@metric("g-mean", percent=True, classwise=True)
def g_mean(counts: Counts) -> float:
    """The geometric mean of the classes' recalls."""
    recalls = _recalls(counts)
    if not recalls.all():
        return 0.0
    return float(np.exp(np.log(recalls).mean()))


@metric("macro-f1", percent=True, classwise=True)
def macro_f1(counts: Counts) -> float:
    """The mean of the classes' F1 scores."""
    return f1(counts, None)


@metric("f1", percent=True, classwise=True)
def f1(counts: Counts, positive: int | None) -> float:
    """The harmonic mean of the positive class's precision and recall."""
    return _right_share(counts, (counts.actual + counts.predicted) / 2, positive)


@metric("precision", percent=True, classwise=True)
def precision(counts: Counts, positive: int | None) -> float:
    """The share of rows called positive that are."""
    return _right_share(counts, counts.predicted, positive)


@metric("recall", percent=True, classwise=True)
def recall(counts: Counts, positive: int | None) -> float:
    """The share of positive rows that are found."""
    return _right_share(counts, counts.actual, positive)


@metric("mcc", classwise=True)
def mcc(counts: Counts) -> float:
    """Matthews' correlation coefficient, from -1 to 1."""
    actual, predicted, right = counts
    rows = actual.sum()
    unanswered = rows - predicted.sum()  # these count as predictions of one further class
    covariance = rows * right.sum() - actual @ predicted
    truth_variance = rows**2 - actual @ actual
    prediction_variance = rows**2 - predicted @ predicted - unanswered**2
    variances = truth_variance * prediction_variance
    if variances == 0:
        return 0.0
    return float(covariance / variances**0.5)


@metric("kappa", classwise=True)
def kappa(counts: Counts) -> float:
    """Cohen's kappa: accuracy beyond chance, up to 1."""
    # Each agreement is a share times rows**2, which keeps it a whole number.
    rows = counts.actual.sum()
    observed = rows * counts.right.sum()
    by_chance = counts.actual @ counts.predicted
    perfect = rows**2
    if by_chance >= perfect:
        return math.nan
    return float((observed - by_chance) / (perfect - by_chance))


@metric("roc-auc", classwise=True)
def roc_auc(truth: Array, scores: Array, positive: int | None) -> float:
    """The chance that a positive row outscores a negative one."""
    return _mean_area(_area_under_roc, truth, scores, positive)


@metric("pr-auc", classwise=True)
def pr_auc(truth: Array, scores: Array, positive: int | None) -> float:
    """Average precision: the area under the precision-recall curve."""
    return _mean_area(_average_precision, truth, scores, positive)


@metric("log-loss", better="lower")
def log_loss(truth: Array, scores: Array) -> float:
    """The mean of -log(the true class's score); lower is better."""
    true_scores = scores[np.arange(len(truth)), truth].astype(np.float64)
    clipped = true_scores.clip(LEAST_SCORE, 1 - LEAST_SCORE)
    return float(-np.log(clipped).mean())


@metric("brier", better="lower")
def brier(truth: Array, scores: Array) -> float:
    """The mean squared error of the scores, halved for two classes; lower is better."""
    rows, classes = scores.shape
    # A row's squared error is the sum of its squared scores - 2 * its true class's score + 1.
    squares = np.einsum("rk,rk->", scores, scores)
    true_scores = scores[np.arange(rows), truth].sum()
    mean_error = (squares - 2 * true_scores) / rows + 1
    if classes == 2:
        return float(mean_error / 2)
    return float(mean_error)


@metric("ece", better="lower")
def ece(truth: Array, scores: Array) -> float:
    """How far the top score is from its accuracy, in 15 bins; lower is better."""
    bins = reliability(truth, scores)
    return float(np.abs(bins.top_scores - bins.right).sum() / len(truth))


@metric("aurc", better="lower")
def aurc(truth: Array, predictions: Array, scores: Array) -> float:
    """The area under the risk-coverage curve: the mean error as unsure rows are rejected."""
    return float(selective_risks(truth, predictions, scores).mean())


@metric("coverage", percent=True)
def coverage(truth: Array, sets: Array) -> float:
    """The share of rows whose set holds the true class."""
    return float(sets[np.arange(len(truth)), truth].mean())


@metric("set-size", better="lower")
def set_size(sets: Array) -> float:
    """The mean number of classes in a set; lower is better."""
    return float(sets.sum() / len(sets))


@metric("u65", percent=True)
def u65(truth: Array, sets: Array) -> float:
    """Accuracy for sets (Zaffalon et al. 2012): a right pair is worth 0.65."""
    holds_truth = sets[np.arange(len(truth)), truth]
    discounted = holds_truth / np.maximum(sets.sum(axis=1), 1)
    # The parabola through (0, 0), (0.5, 0.65) and (1, 1).
    utilities = 1.6 * discounted - 0.6 * discounted**2
    return float(utilities.mean())


def threshold_counts(is_positive: Array, scores: Array) -> tuple[Array, Array]:
    """The true positives and the false positives at each threshold, from the top score down.

    Both start at 0, and then have a count for each distinct score.
    """
    order = scores.argsort()[::-1]
    falling = scores[order]
    positives_in_top = np.zeros(len(scores) + 1)  # among the top 0, 1, 2 and so on rows
    np.cumsum(is_positive[order], out=positives_in_top[1:])

    can_cut = np.ones(len(scores) + 1, bool)  # no threshold parts equal scores
    can_cut[1:-1] = falling[1:] != falling[:-1]
    rows_above = can_cut.nonzero()[0]
    true_positives = positives_in_top[rows_above]
    return true_positives, rows_above - true_positives


def reliability(truth: Array, scores: Array) -> ReliabilityBins:
    """The rows in equally wide bins of their top score, as a reliability diagram shows them."""
    top_scores = scores.max(axis=1)
    is_right = scores.argmax(axis=1) == truth
    bins = np.ceil(top_scores * ECE_BINS) - 1  # a bin includes its upper edge
    bins = bins.clip(0, ECE_BINS - 1).astype(int)
    return ReliabilityBins(
        rows=np.bincount(bins, minlength=ECE_BINS),
        top_scores=np.bincount(bins, weights=top_scores, minlength=ECE_BINS),
        right=np.bincount(bins, weights=is_right, minlength=ECE_BINS),
    )


def selective_risks(truth: Array, predictions: Array, scores: Array) -> Array:
    """The share of errors among the surest 1, 2, ... rows (Geifman et al. 2019).

    A row is as sure as the score of its answer, and one without an answer comes last. Equally sure
    rows share their errors evenly, so the order of the rows does not count.
    """
    sureness = scores[np.arange(len(truth)), predictions].round(SURENESS_DECIMALS)
    sureness[predictions < 0] = -1
    errors, right = threshold_counts(predictions != truth, sureness)
    rows_kept = np.arange(1, len(truth) + 1)
    return np.interp(rows_kept, errors + right, errors) / rows_kept


def _area_under_roc(true_positives: Array, false_positives: Array) -> float:
    """The area under a curve by the trapezoid rule, as a share of the whole rectangle."""
    widths = np.diff(false_positives)
    doubled_heights = true_positives[1:] + true_positives[:-1]
    return float(widths @ doubled_heights / (2 * true_positives[-1] * false_positives[-1]))


def _average_precision(true_positives: Array, false_positives: Array) -> float:
    """The mean of the precisions along a curve, each weighted by the recall that it adds."""
    precisions = true_positives[1:] / (true_positives + false_positives)[1:]
    return float(np.diff(true_positives) @ precisions / true_positives[-1])


def _mean_area(
    area: Callable[[Array, Array], float], truth: Array, scores: Array, positive: int | None
) -> float:
    """An area for the positive class, or else its mean over each class against the rest.

    A class with none of the rows, or with all of them, has no curve and is left out.
    """
    classes = scores.shape[1]
    class_sizes = np.bincount(truth, minlength=classes)
    labels = range(classes) if positive is None else [positive]
    areas = []
    for label in labels:
        if 0 < class_sizes[label] < len(truth):
            true_positives, false_positives = threshold_counts(truth == label, scores[:, label])
            areas.append(area(true_positives, false_positives))
    if not areas:
        return math.nan
    return sum(areas) / len(areas)


def _recalls(counts: Counts) -> Array:
    """The recall of each class that has rows."""
    has_rows = counts.actual > 0
    return counts.right[has_rows] / counts.actual[has_rows]


def _right_share(counts: Counts, totals: Array, positive: int | None) -> float:
    """The positive class's right rows over its total, or else the mean of that over the classes."""
    shares = counts.right / np.maximum(totals, 0.5)  # only a total of 0 is less, and gives 0
    if positive is not None:
        return float(shares[positive])
    occurs = counts.actual + counts.predicted > 0
    return float(shares[occurs].mean())
