"""Least-squares SVMs (Suykens and Vandewalle 1999), alone and under AdaBoost."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, State, normalise, one_hot, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.kernel_machine import default_gamma, expansion, fit_sharpness, gaussian
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class LSSVM(Member):
    """A Gaussian-kernel least-squares SVM, each class against the rest."""

    C: Annotated[Positive, "the cost of a squared error"] = 10.0
    gamma: Annotated[Positive | None, "the kernel's width; by default 1 / summed variance"] = None
    centres: Annotated[int, Ge(1), Le(5000), "kernel centres; exact up to this many rows"] = 600
    max_rows: Annotated[int, Ge(1), Le(200_000), "train on a sample of this many rows"] = 20_000

    def train(self, sample: Sample) -> State:
        sample = sample.drawn(self.max_rows)
        state, design, penalty = self._design(sample)
        signs = 2 * one_hot(sample.labels, sample.classes) - 1
        coefficients, factor = _solve(design, penalty, signs, sample.counts)
        some = slice(None, None, -(-len(design) // 300))
        margins = _left_out(design[some], factor, coefficients, signs[some], sample.counts[some])
        sharpness = fit_sharpness(softmax, margins, sample.labels[some])
        return state | {"coefficients": sharpness * coefficients}

    def apply(self, state: State, table: Features) -> Array:
        return softmax(_margins(state, table))

    def _design(self, sample: Sample) -> tuple[State, Array, Array]:
        """The kernel to each centre with a column of ones, and the matrix that penalises it."""
        encoding = fit_encoding(sample.table)
        points = encode(encoding, sample.table)
        gamma = self.gamma or default_gamma(points)
        chosen = sample.rng.permutation(len(points))[: self.centres]
        design = np.ones((len(points), len(chosen) + 1))
        design[:, :-1] = gaussian(points, points[chosen], gamma)
        penalty = np.pad(design[chosen, :-1] / self.C, (0, 1))
        penalty.flat[:: len(penalty) + 1] += 1e-9 * len(points)  # centres may coincide
        return {"encoding": encoding, "centres": points[chosen], "gamma": gamma}, design, penalty


@dataclass(kw_only=True, eq=False)
class BoostedLSSVM(LSSVM):
    """AdaBoost (SAMME) over least-squares SVMs."""

    rounds: Annotated[int, Ge(1), Le(1000), "machines at most"] = 10

    def train(self, sample: Sample) -> State:
        sample = sample.drawn(self.max_rows)
        state, design, penalty = self._design(sample)
        signs, weights = 2 * one_hot(sample.labels, sample.classes) - 1, sample.counts
        machines: list[Array] = []
        says: list[float] = []
        for _ in range(self.rounds):
            coefficients = _solve(design, penalty, signs, weights)[0]
            wrong = (design @ coefficients).argmax(axis=1) != sample.labels
            error = np.clip(weights @ wrong, 0.5, weights.sum() - 0.5) / weights.sum()
            say = np.log((1 - error) / error * (sample.classes - 1))
            if say <= 0 and machines:
                break
            machines.append(coefficients)
            says.append(max(say, 1e-6))
            if not wrong.any():
                break
            weights = normalise(weights * np.exp(say * wrong)) * weights.sum()
        return state | {"coefficients": np.hstack(machines), "says": np.array(says)}

    def apply(self, state: State, table: Features) -> Array:
        margins = _margins(state, table).reshape(len(table), len(state["says"]), -1)
        return normalise(state["says"] @ one_hot(margins.argmax(axis=2), margins.shape[2]))


def _solve(design: Array, penalty: Array, signs: Array, weights: Array) -> tuple[Array, Array]:
    """The coefficients, and the Cholesky factor of the normal equations."""
    from scipy.linalg import cho_solve, cholesky

    root = np.sqrt(weights)[:, None]
    scaled = design * root
    factor = cholesky(scaled.T @ scaled + penalty, lower=True, check_finite=False)
    return cho_solve((factor, True), scaled.T @ (signs * root), check_finite=False), factor


def _left_out(
    design: Array, factor: Array, coefficients: Array, signs: Array, weights: Array
) -> Array:
    """Each row's margins had it been left out, which least squares gives in closed form."""
    from scipy.linalg import solve_triangular

    whitened = solve_triangular(factor, design.T, lower=True, check_finite=False)
    leverage = weights * np.einsum("ij,ij->j", whitened, whitened)
    return signs - (signs - design @ coefficients) / np.maximum(1 - leverage, 1e-6)[:, None]


def _margins(state: State, table: Features) -> Array:
    points, coefficients = encode(state["encoding"], table), state["coefficients"]
    return expansion(points, state["centres"], state["gamma"], coefficients[:-1]) + coefficients[-1]
