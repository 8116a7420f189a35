"""The built-in metrics. A row without an answer counts as wrong.

`f1`, `precision`, `recall`, `roc-auc` and `pr-auc` are of the positive class, or else, with more
than two classes, means over the classes.
"""

import math
from collections.abc import Callable

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Counts
from mcs_cli.registry.plugins import metric

ECE_BINS = 15
LEAST_SCORE = float(np.finfo(np.float64).eps)  # where scikit-learn's log-loss clips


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
    return float(np.exp(np.log(recalls).mean())) if recalls.all() else 0.0


@metric("macro-f1", percent=True, classwise=True)
def macro_f1(counts: Counts) -> float:
    """The mean of the classes' F1 scores."""
    return f1(counts, None)


@metric("f1", percent=True, classwise=True)
def f1(counts: Counts, positive: int | None) -> float:
    """The harmonic mean of the positive class's precision and recall."""
    return _share(counts, (counts.actual + counts.said) / 2, positive)


@metric("precision", percent=True, classwise=True)
def precision(counts: Counts, positive: int | None) -> float:
    """The share of rows called positive that are."""
    return _share(counts, counts.said, positive)


@metric("recall", percent=True, classwise=True)
def recall(counts: Counts, positive: int | None) -> float:
    """The share of positive rows that are found."""
    return _share(counts, counts.actual, positive)


@metric("mcc", classwise=True)
def mcc(counts: Counts) -> float:
    """Matthews' correlation coefficient, from -1 to 1."""
    actual, said, right = counts
    rows, silent = actual.sum(), actual.sum() - said.sum()
    spread = (rows**2 - actual @ actual) * (rows**2 - said @ said - silent**2)
    return float((rows * right.sum() - actual @ said) / spread**0.5) if spread else 0.0


@metric("kappa", classwise=True)
def kappa(counts: Counts) -> float:
    """Cohen's kappa: accuracy beyond chance, up to 1."""
    rows, chance = counts.actual.sum(), counts.actual @ counts.said
    return (
        float((rows * counts.right.sum() - chance) / (rows**2 - chance))
        if chance < rows**2
        else math.nan
    )


@metric("roc-auc", classwise=True)
def roc_auc(truth: Array, scores: Array, positive: int | None) -> float:
    """The chance that a positive row outscores a negative one."""

    def area(hits: Array, misses: Array) -> float:
        return float(np.diff(misses) @ (hits[1:] + hits[:-1]) / (2 * hits[-1] * misses[-1]))

    return _over_classes(area, truth, scores, positive)


@metric("pr-auc", classwise=True)
def pr_auc(truth: Array, scores: Array, positive: int | None) -> float:
    """Average precision: the area under the precision-recall curve."""

    def area(hits: Array, misses: Array) -> float:
        return float(np.diff(hits) @ (hits[1:] / (hits + misses)[1:]) / hits[-1])

    return _over_classes(area, truth, scores, positive)


@metric("log-loss", better="lower")
def log_loss(truth: Array, scores: Array) -> float:
    """The mean of -log(the true class's score); lower is better."""
    true_scores = scores[np.arange(len(truth)), truth].astype(np.float64)
    clipped = true_scores.clip(LEAST_SCORE, 1 - LEAST_SCORE)
    return float(-np.log(clipped).mean())


@metric("brier", better="lower")
def brier(truth: Array, scores: Array) -> float:
    """The mean squared error of the scores, halved for two classes; lower is better."""
    squares = np.einsum("rk,rk->", scores, scores) - 2 * scores[np.arange(len(truth)), truth].sum()
    return float((squares / len(truth) + 1) / (2 if scores.shape[1] == 2 else 1))


@metric("ece", better="lower")
def ece(truth: Array, scores: Array) -> float:
    """How far the top score is from its accuracy, in 15 bins; lower is better."""
    _, confidence, right = reliability(truth, scores)
    return float(np.abs(confidence - right).sum() / len(truth))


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
    share = sets[np.arange(len(truth)), truth] / np.maximum(sets.sum(axis=1), 1)
    return float((1.6 * share - 0.6 * share**2).mean())


def curve(wanted: Array, scores: Array) -> tuple[Array, Array]:
    """How many wanted rows, and how many others, reach each distinct score from the top down."""
    order = scores.argsort()[::-1]
    falling, hits = scores[order], np.zeros(len(scores) + 1)
    np.cumsum(wanted[order], out=hits[1:])
    steps = np.ones(len(hits), bool)
    steps[1:-1] = falling[1:] != falling[:-1]
    rows = steps.nonzero()[0]
    return hits[rows], rows - hits[rows]


def reliability(truth: Array, scores: Array) -> list[Array]:
    """For each bin of the top score: its rows, their summed top score, and how many are right."""
    top = scores.max(axis=1)
    bins = (np.ceil(top * ECE_BINS) - 1).clip(0, ECE_BINS - 1).astype(int)
    return [np.bincount(bins, w, ECE_BINS) for w in (None, top, scores.argmax(axis=1) == truth)]


def _over_classes(
    area: Callable[[Array, Array], float], truth: Array, scores: Array, positive: int | None
) -> float:
    counts = np.bincount(truth, minlength=scores.shape[1])
    labels = range(len(counts)) if positive is None else [positive]
    areas = [area(*curve(truth == k, scores[:, k])) for k in labels if 0 < counts[k] < len(truth)]
    return sum(areas) / len(areas) if areas else math.nan


def _recalls(counts: Counts) -> Array:
    return counts.right[counts.actual > 0] / counts.actual[counts.actual > 0]


def _share(counts: Counts, whole: Array, positive: int | None) -> float:
    shares = counts.right / np.maximum(whole, 0.5)
    return float(
        shares[counts.actual + counts.said > 0].mean() if positive is None else shares[positive]
    )
