"""Making fused scores into probabilities that can be believed."""

from abc import abstractmethod
from dataclasses import replace
from typing import TypedDict

import numpy as np

from mcs_cli.combine.labelling import as_decision
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng, normalise, one_hot, softmax
from mcs_cli.pools.outputs import OutOfFold, Outputs

MOST_ROWS = 100_000
MOST_CELLS = 500_000  # for Platt's map, unless that leaves a class with fewer rows than:
ROWS_PER_CLASS = 20
LEAST_SLOPE = 0.01  # a calibration never turns the order of the scores round
SHIFT_DECAY = 0.1  # far less than a row's say; it holds the shift of a class with hardly a row
NEWTON_STEPS = 50
SETTLED = 1e-9  # a step that promises less log-loss for each row than this is not taken


class LinearMap(TypedDict):
    """The new log score of a class is slope * its log score + its shift."""

    slope: float
    shifts: Array


class Calibration(Step[State]):
    kind = "calibrate"
    cross_fitted = True

    @abstractmethod
    def calibrated(self, state: State, scores: Array) -> Array: ...

    def transform(self, state: State, outputs: Outputs, context: Context) -> Outputs:
        decision = as_decision(outputs)
        scores = self.calibrated(state, normalise(decision.scores))
        return replace(decision.choosing(scores), supports=scores[None])


class Temperature(Calibration[float]):
    """One power of all scores, for the least log-loss (Guo et al. 2017). No label changes."""

    def fit(self, known: OutOfFold, rng: Rng) -> float:
        known = known.sample(MOST_ROWS, rng)
        logs, weights = _logs(normalise(known.outputs.supports[0])), known.row_weights
        doubt = _doubt(known)
        wanted = weights @ (
            (1 - doubt) * logs[np.arange(len(known)), known.truth] + doubt * logs.mean(axis=1)
        )
        low, high = 0.01, 100.0
        for _ in range(16):  # the loss is convex in the power, so its slope has one root
            power = (low * high) ** 0.5
            too_sharp = weights @ np.einsum("rk,rk->r", softmax(power * logs), logs) > wanted
            low, high = (low, power) if too_sharp else (power, high)
        return (low * high) ** 0.5

    def calibrated(self, state: float, scores: Array) -> Array:
        return softmax(state * _logs(scores))


class Platt(Calibration[LinearMap]):
    """One slope for the log scores and a shift for each class (Platt 1999). Labels may change."""

    def fit(self, known: OutOfFold, rng: Rng) -> LinearMap:
        classes = known.outputs.classes
        known = known.sample(max(MOST_CELLS // classes, ROWS_PER_CLASS * classes), rng)
        doubt = _doubt(known)
        targets = (1 - doubt) * one_hot(known.truth, classes) + doubt / classes
        return fit_linear_map(normalise(known.outputs.supports[0]), targets, known.row_weights)

    def calibrated(self, state: LinearMap, scores: Array) -> Array:
        return apply_linear_map(state, scores)


class Isotonic(Calibration[list[Array]]):
    """For each class, a rising curve from score to frequency (Zadrozny and Elkan 2002)."""

    def fit(self, known: OutOfFold, rng: Rng) -> list[Array]:
        from scipy.optimize import isotonic_regression

        curves, weights = [], known.row_weights + 1e-12
        for label, scores in enumerate(normalise(known.outputs.supports[0]).T):
            values, place = np.unique(scores, return_inverse=True)
            sizes, hits = (
                np.bincount(place, w) for w in (weights, weights * (known.truth == label))
            )
            found = isotonic_regression(hits / sizes, weights=sizes)
            ends = np.union1d(found.blocks[:-1], found.blocks[1:] - 1)
            doubt = _doubt(known)
            curves.append(np.array([values[ends], found.x[ends].clip(doubt, 1 - doubt)]))
        return curves

    def calibrated(self, state: list[Array], scores: Array) -> Array:
        columns = [np.interp(own, *curve) for own, curve in zip(scores.T, state, strict=True)]
        return normalise(np.column_stack(columns))


def apply_linear_map(linear: LinearMap, scores: Array) -> Array:
    return softmax(linear["slope"] * _logs(scores) + linear["shifts"])


def fit_linear_map(scores: Array, targets: Array, weights: Array) -> LinearMap:
    """The map that brings scores (row, class) nearest to target probabilities, in log-loss."""
    logs = _logs(scores)
    logs -= logs.max(axis=1, keepdims=True)
    loss = _LinearMapLoss(logs, targets, weights / weights.mean())
    # From even scores, Newton's steps do not overshoot as they do from overconfident ones.
    start = np.append(LEAST_SLOPE, np.zeros(scores.shape[1]))
    found = loss.minimum(start, free=slice(None))
    if found[0] < LEAST_SLOPE:
        found = loss.minimum(start, free=slice(1, None))
    return LinearMap(slope=float(found[0]), shifts=found[1:])


class _LinearMapLoss:
    """The log-loss of a map, which is convex. A point is the slope, followed by the shifts."""

    def __init__(self, logs: Array, targets: Array, weights: Array) -> None:
        self.logs = np.ascontiguousarray(logs.T)  # reducing over few classes is slow along rows
        self.weights = weights
        self.wanted = np.append(weights @ (targets * logs).sum(axis=1), weights @ targets)
        self.decay = np.append(1e-9, np.full(len(self.logs), SHIFT_DECAY))

    def minimum(self, point: Array, free: slice) -> Array:
        """By Newton's method, moving only the `free` coordinates."""
        value, chances = self._at(point)
        for _ in range(NEWTON_STEPS):
            gradient, hessian = self._derivatives(point, chances)
            step = np.zeros(len(point))
            step[free] = -np.linalg.solve(hessian[free, free], gradient[free])
            while True:
                if not -gradient @ step > SETTLED * len(self.weights):
                    return point
                new_value, chances = self._at(point + step)
                if new_value < value:
                    break
                step /= 2
            point = point + step
            value = new_value
        return point

    def _at(self, point: Array) -> tuple[float, Array]:
        """The loss, and the mapped probabilities (class, row)."""
        mapped = point[0] * self.logs + point[1:, None]
        top = mapped.max(axis=0)
        powers = np.exp(mapped - top)
        totals = powers.sum(axis=0)
        loss = self.weights @ (top + np.log(totals)) - self.wanted @ point
        return loss + self.decay @ point**2 / 2, powers / totals

    def _derivatives(self, point: Array, chances: Array) -> tuple[Array, Array]:
        weighted = chances * self.weights
        mean_logs = (chances * self.logs).sum(axis=0)
        deviations = self.logs - mean_logs
        class_totals = weighted.sum(axis=1)
        gradient = np.append(self.weights @ mean_logs, class_totals) - self.wanted

        hessian = np.empty((len(point), len(point)))
        hessian[0, 0] = (weighted * deviations**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * deviations).sum(axis=1)
        hessian[1:, 1:] = np.diag(class_totals) - weighted @ chances.T
        return gradient + self.decay * point, hessian + np.diag(self.decay)


def _doubt(known: OutOfFold) -> float:
    """How much of each label is withheld, as in Platt's targets: few rows prove no certainty."""
    return 1 / (len(known) + 2)


def _logs(scores: Array) -> Array:
    return np.log(scores + 1e-12)
