"""Probabilities from a classifier's margins, which leave its predicted classes as they are.

mcs fits a factor on logits in three places. All minimise the log-loss against labels that are
smoothed as here, but each solves another problem:

- `fit_calibration`, for other libraries' classifiers, whose margins may have any scale and bias.
  It fits a slope and a shift for each class, with a pull towards no change.
- `fit_sharpness`, for mcs's own SVMs and perceptron. It takes the best factor of a
  coarse grid, because an SVM's supports are coupled pair by pair and are no softmax.
- `combine.calibrate.Temperature`, for fused scores. That loss is convex, and is solved exactly.
"""

from collections.abc import Callable
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, one_hot, row_blocks, softmax

LOG_FLOOR = 1e-12  # added to a probability, so that 0 has a logarithm
PULL = 0.1  # towards the uncalibrated margins, in rows; it decides only where rows cannot
LOG_SLOPE_BOUNDS = (-10, 10)  # keep the search from overflowing
LEAD = 1e-3  # the share of its margin that a label keeps where calibration would overturn it
SHARPNESS_GRID = np.geomspace(0.1, 30, 18)  # each factor is 1.4 times the one before


class MarginScaling(TypedDict):
    """A row's logits are slope * margins + shifts."""

    slope: float
    shifts: Array  # (class,)


def label_smoothing(rows: int) -> float:
    """The share of each label that is spread over all classes, as in Platt's targets (1999).

    Few rows cannot prove certainty, even if all are classified correctly.
    """
    return 1 / (rows + 2)


def smoothed_targets(labels: Array, classes: int) -> Array:
    """One-hot targets (row, class), with `label_smoothing` applied."""
    smoothing = label_smoothing(len(labels))
    return (1 - smoothing) * one_hot(labels, classes) + smoothing / classes


def uncalibrated(classes: int) -> MarginScaling:
    """The scaling that takes margins for logits as they are."""
    return MarginScaling(slope=1.0, shifts=np.zeros(classes))


def fit_calibration(margins: Array, labels: Array, weights: Array) -> MarginScaling:
    """Platt's scaling (1999) of held-out margins (row, class), for any number of classes."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    classes = margins.shape[1]
    centred = margins - margins.mean(axis=1, keepdims=True)
    spread = float(centred.std()) or 1.0
    standardised = centred / spread
    targets = smoothed_targets(labels, classes)
    row_weights = (weights / weights.mean())[:, None]

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        """A point is the logarithm of the slope, followed by the shifts."""
        slope = np.exp(point[0])  # always positive, so that the order of the rows is kept
        logs = log_softmax(slope * standardised + point[1:], axis=1)
        errors = row_weights * (np.exp(logs) - targets)
        loss = PULL * (point @ point) / 2 - (row_weights * targets * logs).sum()
        gradient = np.append(slope * (errors * standardised).sum(), errors.sum(axis=0))
        return loss, gradient + PULL * point

    unbounded_shifts = [(None, None)] * classes
    bounds = [LOG_SLOPE_BOUNDS, *unbounded_shifts]
    best = minimize(loss_and_gradient, np.zeros(classes + 1), jac=True, bounds=bounds).x
    return MarginScaling(slope=float(np.exp(best[0]) / spread), shifts=best[1:])


def calibrated(calibration: MarginScaling, margins: Array, labels: Array) -> Array:
    """Supports (row, class) in which each row's label, as the classifier gave it, is on top."""
    scaled = calibration["slope"] * margins
    logits = scaled + calibration["shifts"]
    is_label = one_hot(labels, margins.shape[1]) > 0

    def best_of_others(values: Array) -> Array:
        return np.where(is_label, -np.inf, values).max(axis=1)

    # Where the shifts put another class ahead, the label is raised to just above that class.
    lead_before_shifts = scaled[is_label] - best_of_others(scaled)
    least_logit = best_of_others(logits) + LEAD * np.maximum(lead_before_shifts, LEAD)
    logits[is_label] = np.maximum(logits[is_label], least_logit)
    return softmax(logits)


def margins_by_class(decisions: Array, classes: int, pairwise: bool) -> Array:
    """The result of a `decision_function` as margins (row, class).

    It may have one column for two classes, one for each class, or one for each pair of classes.
    Three classes make three pairs, and `pairwise` then says which the columns are.
    """
    decisions = decisions.reshape(len(decisions), -1)
    if not np.isfinite(decisions).all():
        raise ValueError("decision_function gave NaN or infinite values")
    columns = decisions.shape[1]
    if classes == 2 and columns == 1:
        return np.hstack([-decisions, decisions]) / 2
    pairs = classes * (classes - 1) // 2
    if columns == pairs and (pairwise or columns != classes):
        return _votes_of_pairs(decisions, classes)
    if columns != classes:
        raise ValueError(f"decision_function gave {columns} columns for {classes} classes")
    return decisions


def _votes_of_pairs(decisions: Array, classes: int) -> Array:
    """Margins (row, class) from one-against-one decisions (row, pair), as in scikit-learn.

    A class gets a vote for each pair that it wins. Its summed decisions only break ties, as they
    are squeezed to within a third of a vote.
    """
    firsts, seconds = np.triu_indices(classes, 1)
    signs = one_hot(firsts, classes) - one_hot(seconds, classes)  # (pair, class)
    votes = np.sign(decisions) @ signs / 2
    sums = decisions @ signs
    return votes + sums / (3 * (np.abs(sums) + 1))


def fit_sharpness(supports: Callable[[Array], Array], margins: Array, labels: Array) -> float:
    """The factor on held-out margins, of those in `SHARPNESS_GRID`, with the least log-loss.

    `supports` maps margins (factor, row, margin) to probabilities (factor, row, class). It need
    not be a softmax, so a grid is searched.
    """
    if not len(labels):
        return 1.0
    smoothing = label_smoothing(len(labels))
    losses = np.zeros(len(SHARPNESS_GRID))
    for rows in row_blocks(len(labels), len(SHARPNESS_GRID) * margins.shape[1]):
        scaled_margins = SHARPNESS_GRID[:, None, None] * margins[rows]
        logs = np.log(supports(scaled_margins) + LOG_FLOOR)
        _, row_count, classes = logs.shape
        true_class_sums = logs[:, np.arange(row_count), labels[rows]].sum(axis=1)
        all_class_sums = logs.sum(axis=(1, 2))
        losses -= (1 - smoothing) * true_class_sums + smoothing * all_class_sums / classes
    return float(SHARPNESS_GRID[losses.argmin()])
