"""Making fused scores into probabilities that can be believed."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np

from mcs_cli.combine.decision import as_decision
from mcs_cli.combine.step import Context, State, Step
from mcs_cli.core.arrays import Array, Rng, normalise, softmax
from mcs_cli.pools.outputs import OutOfFold, Outputs

MOST_ROWS = 100_000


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
        doubt = 1 / (len(known) + 2)  # as in Platt's targets: few rows cannot prove certainty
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
            doubt = 1 / (len(known) + 2)
            curves.append(np.array([values[ends], found.x[ends].clip(doubt, 1 - doubt)]))
        return curves

    def calibrated(self, state: list[Array], scores: Array) -> Array:
        columns = [np.interp(own, *curve) for own, curve in zip(scores.T, state, strict=True)]
        return normalise(np.column_stack(columns))


def _logs(scores: Array) -> Array:
    return np.log(scores + 1e-12)
