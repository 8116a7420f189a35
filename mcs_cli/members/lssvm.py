"""Least-squares SVMs (Suykens and Vandewalle 1999), alone and under AdaBoost."""

from typing import Annotated, NotRequired, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, normalise, one_hot, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.kernel_machine import default_gamma, expansion, fit_sharpness, gaussian
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.samme import samme


class Expansion(TypedDict):
    encoding: Encoding
    centres: Array
    gamma: float
    coefficients: Array
    says: NotRequired[Array]  # of boosted machines


class LSSVM(Member[Expansion]):
    """A Gaussian-kernel least-squares SVM, each class against the rest."""

    keeps_rows = True

    C: Annotated[Positive, "the cost of a squared error"] = 10.0
    gamma: Annotated[Positive | None, "the kernel's width; by default 1 / summed variance"] = None
    centres: Annotated[int, Ge(1), Le(5000), "kernel centres; exact up to this many rows"] = 600
    max_rows: Annotated[int, Ge(1), Le(200_000), "train on a sample of this many rows"] = 20_000

    def fit(self, sample: Sample) -> Expansion:
        sample = sample.drawn(self.max_rows)
        state, design, penalty = self._design(sample)
        signs = 2 * one_hot(sample.labels, sample.classes) - 1
        coefficients, factor = _solve(design, penalty, signs, sample.weights)
        some = slice(None, None, -(-len(design) // 300))
        margins = _left_out(design[some], factor, coefficients, signs[some], sample.weights[some])
        sharpness = fit_sharpness(softmax, margins, sample.labels[some])
        return state | {"coefficients": sharpness * coefficients}

    def predict_proba(self, state: Expansion, features: Features) -> Array:
        return softmax(_margins(state, features))

    def _design(self, sample: Sample) -> tuple[Expansion, Array, Array]:
        """The kernel to each centre with a column of ones, and the matrix that penalises it."""
        encoding = fit_encoding(sample.features)
        points = encode(encoding, sample.features)
        gamma = self.gamma or default_gamma(points)
        chosen = sample.rng.permutation(len(points))[: self.centres]
        design = np.ones((len(points), len(chosen) + 1))
        design[:, :-1] = gaussian(points, points[chosen], gamma)
        penalty = np.pad(design[chosen, :-1] / self.C, (0, 1))
        penalty.flat[:: len(penalty) + 1] += 1e-9 * len(points)  # centres may coincide
        state = Expansion(
            encoding=encoding, centres=points[chosen], gamma=gamma, coefficients=np.zeros(0)
        )
        return state, design, penalty


class BoostedLSSVM(LSSVM):
    """AdaBoost (SAMME) over least-squares SVMs."""

    rounds: Annotated[int, Ge(1), Le(1000), "machines at most"] = 10

    def fit(self, sample: Sample) -> Expansion:
        sample = sample.drawn(self.max_rows)
        state, design, penalty = self._design(sample)
        signs, weights = 2 * one_hot(sample.labels, sample.classes) - 1, sample.weights
        machines: list[Array] = []
        says: list[float] = []
        for _ in range(self.rounds):
            coefficients = _solve(design, penalty, signs, weights)[0]
            wrong = (design @ coefficients).argmax(axis=1) != sample.labels
            say, weights = samme(wrong, weights, sample.classes)
            if say <= 0 and machines:
                break
            machines.append(coefficients)
            says.append(max(say, 1e-6))
            if not wrong.any():
                break
        return state | {"coefficients": np.hstack(machines), "says": np.array(says)}

    def predict_proba(self, state: Expansion, features: Features) -> Array:
        margins = _margins(state, features).reshape(len(features), len(state["says"]), -1)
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


def _margins(state: Expansion, features: Features) -> Array:
    points, coefficients = encode(state["encoding"], features), state["coefficients"]
    return expansion(points, state["centres"], state["gamma"], coefficients[:-1]) + coefficients[-1]
