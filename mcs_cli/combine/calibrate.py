"""Calibrations: from fused scores to probabilities that match how often each class occurs."""

from abc import abstractmethod
from dataclasses import replace
from typing import TypedDict

import numpy as np

from mcs_cli.combine.labelling import as_decision
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng, non_negative_scores, normalise, softmax
from mcs_cli.members.margins import LOG_FLOOR, label_smoothing, smoothed_targets
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.catalog import is_part_of_mcs
from mcs_cli.registry.from_function import checked_result

# Temperature
MOST_ROWS = 100_000  # one number needs no more
LEAST_POWER = 0.01
MOST_POWER = 100.0
BISECTIONS = 16  # which find the power to about one part in 10,000

# Platt
MOST_CELLS = 500_000  # rows times classes to fit to, unless that leaves under ROWS_PER_CLASS
ROWS_PER_CLASS = 20
LEAST_SLOPE = 0.01  # a calibration never turns the order of the scores round
SLOPE_DECAY = 1e-9  # keeps the Hessian invertible when all scores are equal
SHIFT_DECAY = 0.1  # weighs far less than one row; it holds the shift of a class with hardly a row
NEWTON_STEPS = 50
LEAST_GAIN = 1e-9  # a step that promises less log-loss for each row than this is not taken

# Isotonic
LEAST_WEIGHT = 1e-12  # SciPy's regression takes no weight of 0


class LinearMap(TypedDict):
    """The new log score of a class is slope * its log score + its shift."""

    slope: float
    shifts: Array  # (class,)


class Calibration(Step[State]):
    """Maps the fused scores to probabilities. The answer is then the likeliest class.

    In `fit`, `known.outputs.supports[0]` has the fused scores of the out-of-fold rows.

    >>> class TowardsPrior(Calibration):
    ...     share: float = 0.1
    ...     def fit(self, known, rng):
    ...         return known.class_counts / len(known)
    ...     def calibrated(self, state, scores):
    ...         return (1 - self.share) * scores + self.share * state
    """

    kind = "calibrate"
    cross_fitted = True

    @abstractmethod
    def calibrated(self, state: State, scores: Array) -> Array:
        """Probabilities for these scores. Both are (row, class), with rows that sum to 1."""

    def transform(self, state: State, outputs: Outputs, context: Context) -> Outputs:
        decision = as_decision(outputs)
        probabilities = self.calibrated(state, normalise(decision.scores))
        if not is_part_of_mcs(type(self)):
            name = type(self).__name__
            probabilities = checked_probabilities(name, probabilities, decision.scores)
        return replace(decision.with_answers_by(probabilities), supports=probabilities[None])


def checked_probabilities(name: str, result: object, scores: Array) -> Array:
    """What a user's calibration made of these scores, with each row scaled to sum to 1."""
    values = checked_result(name, result, "(rows, classes)", scores.shape)
    return normalise(non_negative_scores(values))


class Temperature(Calibration[float]):
    """One power of all scores, for the least log-loss (Guo et al. 2017). No label changes."""

    def fit(self, known: OutOfFold, rng: Rng) -> float:
        """Find the power by bisection.

        The loss is convex in the power. It is least where the mean log score is the same under the
        calibrated probabilities as under the targets. `members.margins` compares this with the
        fits that members use on their own margins.
        """
        known = known.sample(MOST_ROWS, rng)
        logs = _logs(fused_scores(known))
        weights = known.row_weights
        smoothing = label_smoothing(len(known))
        true_logs = logs[np.arange(len(known)), known.truth]
        under_targets = weights @ ((1 - smoothing) * true_logs + smoothing * logs.mean(axis=1))

        low = LEAST_POWER
        high = MOST_POWER
        for _ in range(BISECTIONS):
            power = (low * high) ** 0.5
            under_calibrated = weights @ np.einsum("rk,rk->r", softmax(power * logs), logs)
            if under_calibrated > under_targets:  # too sharp
                high = power
            else:
                low = power
        return (low * high) ** 0.5

    def calibrated(self, state: float, scores: Array) -> Array:
        return softmax(state * _logs(scores))


class Platt(Calibration[LinearMap]):
    """One slope for the log scores and a shift for each class (Platt 1999). Labels may change."""

    def fit(self, known: OutOfFold, rng: Rng) -> LinearMap:
        classes = known.outputs.classes
        most_rows = max(MOST_CELLS // classes, ROWS_PER_CLASS * classes)
        known = known.sample(most_rows, rng)
        targets = smoothed_targets(known.truth, classes)
        return fit_linear_map(fused_scores(known), targets, known.row_weights)

    def calibrated(self, state: LinearMap, scores: Array) -> Array:
        return apply_linear_map(state, scores)


class Isotonic(Calibration[list[Array]]):
    """For each class, a rising curve from score to frequency (Zadrozny and Elkan 2002)."""

    def fit(self, known: OutOfFold, rng: Rng) -> list[Array]:
        weights = known.row_weights + LEAST_WEIGHT
        curves = []
        for label, class_scores in enumerate(fused_scores(known).T):
            curves.append(_fit_rising_curve(class_scores, known.truth == label, weights))
        return curves

    def calibrated(self, state: list[Array], scores: Array) -> Array:
        columns = []
        for class_scores, (knots, frequencies) in zip(scores.T, state, strict=True):
            columns.append(np.interp(class_scores, knots, frequencies))
        return normalise(np.column_stack(columns))


def fused_scores(known: OutOfFold) -> Array:
    """The scores (row, class) of known rows that have been through the rule, summing to 1."""
    return normalise(known.outputs.supports[0])


def _fit_rising_curve(scores: Array, is_class: Array, weights: Array) -> Array:
    """One class's isotonic regression as (2, knot): scores, and the class's frequency at each."""
    from scipy.optimize import isotonic_regression

    distinct_scores, score_of_row = np.unique(scores, return_inverse=True)
    total_weights = np.bincount(score_of_row, weights)
    class_weights = np.bincount(score_of_row, weights * is_class)
    regression = isotonic_regression(class_weights / total_weights, weights=total_weights)

    # The curve is flat within a block, so each block's first and last point describe it.
    knots = np.union1d(regression.blocks[:-1], regression.blocks[1:] - 1)
    smoothing = label_smoothing(len(scores))
    frequencies = regression.x[knots].clip(smoothing, 1 - smoothing)
    return np.array([distinct_scores[knots], frequencies])


def apply_linear_map(linear: LinearMap, scores: Array) -> Array:
    """The probabilities (row, class) that a map makes of these scores."""
    return softmax(linear["slope"] * _logs(scores) + linear["shifts"])


def fit_linear_map(scores: Array, targets: Array, weights: Array) -> LinearMap:
    """The map that brings scores (row, class) nearest to target probabilities, in log-loss."""
    logs = _logs(scores)
    logs -= logs.max(axis=1, keepdims=True)
    loss = _LinearMapLoss(logs, targets, weights / weights.mean())
    # From even scores, Newton's steps do not overshoot as they do from overconfident ones.
    start = np.append(LEAST_SLOPE, np.zeros(scores.shape[1]))
    best = loss.minimise(start, free=slice(None))
    if best[0] < LEAST_SLOPE:  # so hold the slope there, and fit only the shifts
        best = loss.minimise(start, free=slice(1, None))
    return LinearMap(slope=float(best[0]), shifts=best[1:])


class _LinearMapLoss:
    """The log-loss of a linear map, which is convex. A point is the slope, then the shifts."""

    def __init__(self, logs: Array, targets: Array, weights: Array) -> None:
        self.logs = np.ascontiguousarray(logs.T)  # reducing over few classes is slow along rows
        self.weights = weights
        # The loss depends on the targets only through these sums, one for each coordinate.
        self.target_sums = np.append(weights @ (targets * logs).sum(axis=1), weights @ targets)
        self.decay = np.append(SLOPE_DECAY, np.full(len(self.logs), SHIFT_DECAY))

    def minimise(self, point: Array, free: slice) -> Array:
        """Newton's method from this point, moving only the `free` coordinates."""
        loss, probabilities = self._evaluate(point)
        for _ in range(NEWTON_STEPS):
            gradient, hessian = self._derivatives(point, probabilities)
            step = np.zeros(len(point))
            step[free] = -np.linalg.solve(hessian[free, free], gradient[free])

            # Halve the step until it lowers the loss, or is no longer worth taking.
            while True:
                promised_gain = -gradient @ step
                if not promised_gain > LEAST_GAIN * len(self.weights):  # also if it is NaN
                    return point
                new_loss, probabilities = self._evaluate(point + step)
                if new_loss < loss:
                    break
                step /= 2
            point = point + step
            loss = new_loss
        return point

    def _evaluate(self, point: Array) -> tuple[float, Array]:
        """The loss at a point, and the mapped probabilities (class, row)."""
        logits = point[0] * self.logs + point[1:, None]
        top = logits.max(axis=0)
        powers = np.exp(logits - top)
        totals = powers.sum(axis=0)
        log_loss = self.weights @ (top + np.log(totals)) - self.target_sums @ point
        penalty = self.decay @ point**2 / 2
        return log_loss + penalty, powers / totals

    def _derivatives(self, point: Array, probabilities: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian at a point, given its probabilities (class, row)."""
        weighted = probabilities * self.weights
        mean_logs = (probabilities * self.logs).sum(axis=0)
        deviations = self.logs - mean_logs
        class_totals = weighted.sum(axis=1)
        gradient = np.append(self.weights @ mean_logs, class_totals) - self.target_sums

        hessian = np.empty((len(point), len(point)))
        hessian[0, 0] = (weighted * deviations**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * deviations).sum(axis=1)
        hessian[1:, 1:] = np.diag(class_totals) - weighted @ probabilities.T
        return gradient + self.decay * point, hessian + np.diag(self.decay)


def _logs(scores: Array) -> Array:
    return np.log(scores + LOG_FLOOR)
