"""Probabilities from the margins of a classifier that gives none, keeping its own labels."""

from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, one_hot, softmax

PULL = 0.1  # towards the uncalibrated margins, in rows; it decides only where rows cannot
LEAD = 1e-3  # of its margin, by which a label stays ahead where calibration would overturn it


class MarginScaling(TypedDict):
    """A row's logits are slope * margins + shifts."""

    slope: float
    shifts: Array


def uncalibrated(classes: int) -> MarginScaling:
    return MarginScaling(slope=1.0, shifts=np.zeros(classes))


def fit_calibration(margins: Array, labels: Array, weights: Array) -> MarginScaling:
    """Platt's scaling (1999) of held-out margins (row, class), for any number of classes."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    rows, classes = margins.shape
    margins = margins - margins.mean(axis=1, keepdims=True)
    unit = float(margins.std()) or 1.0
    margins = margins / unit
    doubt = 1 / (rows + 2)  # as in Platt's targets: few rows cannot prove certainty
    targets = (1 - doubt) * one_hot(labels, classes) + doubt / classes
    weights = (weights / weights.mean())[:, None]

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        slope = np.exp(point[0])  # always positive, so that the order of the rows is kept
        logs = log_softmax(slope * margins + point[1:], axis=1)
        errors = weights * (np.exp(logs) - targets)
        loss = PULL * (point @ point) / 2 - (weights * targets * logs).sum()
        gradient = np.append(slope * (errors * margins).sum(), errors.sum(axis=0))
        return loss, gradient + PULL * point

    bounds = [(-10, 10)] + [(None, None)] * classes
    best = minimize(loss_and_gradient, np.zeros(classes + 1), jac=True, bounds=bounds).x
    return MarginScaling(slope=float(np.exp(best[0]) / unit), shifts=best[1:])


def calibrated(calibration: MarginScaling, margins: Array, labels: Array) -> Array:
    """Supports (row, class) in which each row's label, as the classifier gave it, is on top."""
    scaled = calibration["slope"] * margins
    logits = scaled + calibration["shifts"]
    is_label = one_hot(labels, margins.shape[1]) > 0
    best_other = np.where(is_label, -np.inf, logits).max(axis=1)
    margin = scaled[is_label] - np.where(is_label, -np.inf, scaled).max(axis=1)
    least = best_other + LEAD * np.maximum(margin, LEAD)
    logits[is_label] = np.maximum(logits[is_label], least)
    return softmax(logits)


def by_class(decisions: Array, classes: int, pairwise: bool) -> Array:
    """What `decision_function` gave, as (row, class). `pairwise` settles a doubtful shape."""
    decisions = decisions.reshape(len(decisions), -1)
    if not np.isfinite(decisions).all():
        raise ValueError("decision_function gave NaN or infinite values")
    columns = decisions.shape[1]
    if classes == 2 and columns == 1:
        return np.hstack([-decisions, decisions]) / 2
    firsts, seconds = np.triu_indices(classes, 1)
    if columns == len(firsts) and (pairwise or columns != classes):
        # As in scikit-learn: a vote for each pair that is won, and the margins break the ties.
        signs = one_hot(firsts, classes) - one_hot(seconds, classes)
        votes = np.sign(decisions) @ signs / 2
        sums = decisions @ signs
        return votes + sums / (3 * (np.abs(sums) + 1))
    if columns != classes:
        raise ValueError(f"decision_function gave {columns} columns for {classes} classes")
    return decisions
