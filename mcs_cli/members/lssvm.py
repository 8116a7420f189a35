"""Least-squares SVMs (Suykens and Vandewalle 1999), alone and under AdaBoost."""

import math
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, normalise, one_hot, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.kernel_machine import default_gamma, gaussian_kernel, kernel_expansion
from mcs_cli.members.margins import fit_sharpness
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.samme import samme_round

CALIBRATION_ROWS = 300  # enough to fit one factor on the margins
RIDGE_PER_ROW = 1e-9  # keeps the equations solvable when centres coincide
LEAST_VOTE = 1e-6  # of a first machine that is no better than chance, since one must vote
LEAST_RESIDUAL_SHARE = 1e-6  # 1 - leverage, which is 0 for a row that is fitted exactly


class Expansion(TypedDict):
    """Margins as weighted sums of Gaussian kernels around some of the training rows."""

    encoding: Encoding
    centres: Array  # (centre, input)
    gamma: float
    coefficients: Array  # (centre and last the bias, class), with boosted machines side by side
    says: NotRequired[Array]  # the weight of each boosted machine's vote


class _RidgeProblem(NamedTuple):
    """The penalised least squares whose solution is an expansion's coefficients."""

    design: Array  # (row, centre and last a column of ones): the kernel
    penalty: Array  # the quadratic form on the coefficients
    signs: Array  # (row, class): 1 for the row's class, and -1 for the others


class LSSVM(Member[Expansion]):
    """A Gaussian-kernel least-squares SVM, each class against the rest."""

    keeps_rows = True

    C: Annotated[Positive, "the cost of a squared error"] = 10.0
    gamma: Annotated[Positive | None, "inverse kernel width; by default 1 / summed variance"] = None
    centres: Annotated[int, Ge(1), Le(5000), "kernel centres; exact up to this many rows"] = 600
    max_rows: Annotated[int, Ge(1), Le(200_000), "train on a sample of this many rows"] = 20_000

    def fit(self, sample: Sample) -> Expansion:
        sample = sample.nonzero_rows(self.max_rows)
        state, problem = self._set_up(sample)
        coefficients, factor = _solve(problem, sample.weights)
        stride = math.ceil(len(sample.labels) / CALIBRATION_ROWS)
        rows = slice(None, None, stride)
        margins = _left_out_margins(problem, sample.weights, coefficients, factor, rows)
        sharpness = fit_sharpness(softmax, margins, sample.labels[rows])
        return state | {"coefficients": sharpness * coefficients}

    def predict_proba(self, state: Expansion, features: Features) -> Array:
        return softmax(_margins(state, features))

    def _set_up(self, sample: Sample) -> tuple[Expansion, _RidgeProblem]:
        """An expansion around random centres, and the problem that gives its coefficients."""
        encoding = fit_encoding(sample.features)
        points = encode(encoding, sample.features)
        gamma = self.gamma or default_gamma(points)
        centre_rows = sample.rng.permutation(len(points))[: self.centres]
        centres = points[centre_rows]
        state = Expansion(encoding=encoding, centres=centres, gamma=gamma, coefficients=np.zeros(0))

        design = np.ones((len(points), len(centres) + 1))
        design[:, :-1] = gaussian_kernel(points, centres, gamma)
        penalty = np.pad(design[centre_rows, :-1] / self.C, (0, 1))  # none on the bias
        penalty[np.diag_indices_from(penalty)] += RIDGE_PER_ROW * len(points)
        signs = 2 * one_hot(sample.labels, sample.classes) - 1
        return state, _RidgeProblem(design, penalty, signs)


class BoostedLSSVM(LSSVM):
    """AdaBoost (SAMME) over least-squares SVMs."""

    rounds: Annotated[int, Ge(1), Le(1000), "machines at most"] = 10

    def fit(self, sample: Sample) -> Expansion:
        sample = sample.nonzero_rows(self.max_rows)
        state, problem = self._set_up(sample)
        weights = sample.weights
        machines: list[Array] = []
        votes: list[float] = []
        for _ in range(self.rounds):
            coefficients, _factor = _solve(problem, weights)
            wrong = (problem.design @ coefficients).argmax(axis=1) != sample.labels
            vote, weights = samme_round(wrong, weights, sample.classes)
            if vote <= 0 and machines:
                break
            machines.append(coefficients)
            votes.append(max(vote, LEAST_VOTE))
            if not wrong.any():
                break
        return state | {"coefficients": np.hstack(machines), "says": np.array(votes)}

    def predict_proba(self, state: Expansion, features: Features) -> Array:
        votes = state["says"]
        margins = _margins(state, features).reshape(len(features), len(votes), -1)
        answers = one_hot(margins.argmax(axis=2), margins.shape[2])  # (row, machine, class)
        return normalise(votes @ answers)


def _solve(problem: _RidgeProblem, weights: Array) -> tuple[Array, Array]:
    """The coefficients for these row weights, and the Cholesky factor of the normal equations."""
    from scipy.linalg import cho_solve, cholesky

    root_weights = np.sqrt(weights)[:, None]
    design = problem.design * root_weights
    signs = problem.signs * root_weights
    factor = cholesky(design.T @ design + problem.penalty, lower=True, check_finite=False)
    coefficients = cho_solve((factor, True), design.T @ signs, check_finite=False)
    return coefficients, factor


def _left_out_margins(
    problem: _RidgeProblem, weights: Array, coefficients: Array, factor: Array, rows: slice
) -> Array:
    """The margins of some rows had each been left out, which least squares gives in closed form."""
    from scipy.linalg import solve_triangular

    design = problem.design[rows]
    signs = problem.signs[rows]
    whitened = solve_triangular(factor, design.T, lower=True, check_finite=False)
    leverage = weights[rows] * np.einsum("ij,ij->j", whitened, whitened)
    residuals = signs - design @ coefficients
    return signs - residuals / np.maximum(1 - leverage, LEAST_RESIDUAL_SHARE)[:, None]


def _margins(state: Expansion, features: Features) -> Array:
    """Each row's margin for each column of the coefficients."""
    points = encode(state["encoding"], features)
    coefficients = state["coefficients"]
    bias = coefficients[-1]
    return kernel_expansion(points, state["centres"], state["gamma"], coefficients[:-1]) + bias
