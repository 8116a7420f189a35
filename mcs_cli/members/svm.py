"""Support vector machines, kept as plain arrays."""

import functools
import itertools
from typing import Annotated, Literal, NotRequired, TypedDict

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, normalise, one_hot
from mcs_cli.core.bounds import Count, Positive
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.folds import Fold, cross_predict, cut, with_every_class
from mcs_cli.members.kernel_machine import default_gamma, kernel_expansion
from mcs_cli.members.margins import fit_sharpness
from mcs_cli.members.member import Member, Sample

CALIBRATION_ROWS = 1500  # enough to fit one factor on the margins
CALIBRATION_FOLDS = 3
SLOW_ROWS = 15_000  # above which a user is warned of the time
LARGEST_LOGIT = 50  # a pair is as good as certain by then, and its odds are far from overflowing


class Machine(TypedDict):
    """An SVM for each pair of classes. A positive margin favours the pair's first class."""

    coefficients: Array  # (centre, pair), or for a linear kernel (input, pair)
    bias: Array  # (pair)
    centres: NotRequired[Array]  # (centre, input): the support vectors of a Gaussian kernel
    gamma: NotRequired[float]


class SVMState(Machine):
    """The machines, with what turns features into their inputs and their margins into supports."""

    encoding: Encoding
    sharpness: float  # the factor from margins to log-odds
    classes: int


class SVM(Member[SVMState]):
    """One SVM per pair of classes, with supports calibrated on held-out rows."""

    kernel: Annotated[Literal["rbf", "linear"], "Gaussian or linear"] = "rbf"
    C: Annotated[Positive, "the cost of a margin error"] = 1.0
    gamma: Annotated[Positive | None, "inverse kernel width; by default 1 / summed variance"] = None
    scale: Annotated[Scale, "standard scores, or the range [0, 1]"] = "standard"
    max_rows: Annotated[Count | None, "train on a sample of this many rows"] = None

    @property
    def keeps_rows(self) -> bool:  # type: ignore[override]
        return self.kernel == "rbf"

    def fit(self, sample: Sample) -> SVMState:
        sample = sample.nonzero_rows(self.max_rows)
        encoding = fit_encoding(sample.features, self.scale)
        points = encode(encoding, sample.features)
        gamma = self.gamma or default_gamma(points)
        machine = self._fit_pairs(points, sample.labels, sample.weights, gamma)
        sharpness = 1.0
        if not sample.labels_only:
            sharpness = self._calibrate(sample.nonzero_rows(CALIBRATION_ROWS), encoding, gamma)
        return {"encoding": encoding, "sharpness": sharpness, "classes": sample.classes, **machine}

    def predict_proba(self, state: SVMState, features: Features) -> Array:
        margins = _margins(state, encode(state["encoding"], features))
        return _pairs_to_supports(state["sharpness"] * margins, state["classes"])

    def check(self, width: int, classes: int) -> None:
        limits.require(classes, limits.SVM_CLASSES, "classes for an svm", "use lssvm")

    def is_quadratic(self, rows: int, width: int) -> bool:
        return min(rows, self.max_rows or rows) > SLOW_ROWS

    def _fit_pairs(self, points: Array, labels: Array, weights: Array, gamma: float) -> Machine:
        """Solve an SVM for each pair of classes, on the rows of those two."""
        from mcs_cli.members.svm_kernels import solve

        solver_gamma = gamma if self.kernel == "rbf" else 0.0  # 0 selects the linear kernel
        rows_by_class = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
        vectors_by_pair = []
        duals_by_pair = []
        biases = []
        for first_rows, second_rows in itertools.combinations(rows_by_class, 2):
            rows = np.concatenate([first_rows, second_rows])
            bounds = self.C * weights[rows]
            bounds[len(first_rows) :] *= -1  # the solver reads a row's class from this sign
            duals, bias = solve(points[rows], bounds, solver_gamma)
            is_support_vector = duals != 0
            vectors_by_pair.append(rows[is_support_vector])
            duals_by_pair.append(duals[is_support_vector])
            biases.append(bias)

        # The pairs share one list of support vectors, so that a prediction meets each just once.
        vectors = np.unique(np.concatenate(vectors_by_pair))
        coefficients = np.zeros((len(vectors), len(biases)))
        for pair, rows in enumerate(vectors_by_pair):
            coefficients[np.searchsorted(vectors, rows), pair] = duals_by_pair[pair]
        if self.kernel == "linear":
            return Machine(coefficients=points[vectors].T @ coefficients, bias=np.array(biases))
        return Machine(
            coefficients=coefficients, bias=np.array(biases), centres=points[vectors], gamma=gamma
        )

    def _calibrate(self, sample: Sample, encoding: Encoding, gamma: float) -> float:
        """The factor that makes held-out margins into log-odds."""
        folds = with_every_class(cut(sample, CALIBRATION_FOLDS, sample.seed), sample)
        if not folds:
            return 1.0
        points = encode(encoding, sample.features)

        def held_out_margins(fold: Fold) -> Array:
            train = fold.train
            machine = self._fit_pairs(
                points[train], sample.labels[train], sample.weights[train], gamma
            )
            return _margins(machine, points[fold.test])

        rows, margins = cross_predict(folds, held_out_margins)
        supports = functools.partial(_pairs_to_supports, classes=sample.classes)
        return fit_sharpness(supports, margins, sample.labels[rows])


def _margins(machine: Machine, points: Array) -> Array:
    """(row, pair): each machine's margin for each point."""
    if "centres" not in machine:
        return points @ machine["coefficients"] + machine["bias"]
    sums = kernel_expansion(points, machine["centres"], machine["gamma"], machine["coefficients"])
    return sums + machine["bias"]


def _pairs_to_supports(logits: Array, classes: int) -> Array:
    """Pairwise log-odds as class supports (Price et al. 1995): p = 1 / (1 + Σ odds against)."""
    is_first, is_second = _pair_classes(classes)
    odds_for_first = np.exp(logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT))
    against_as_first = (1 / odds_for_first) @ is_first
    against_as_second = odds_for_first @ is_second
    return normalise(1 / (1 + against_as_first + against_as_second))


@functools.cache
def _pair_classes(classes: int) -> tuple[Array, Array]:
    """Each pair's first class and its second, one-hot as (pair, class)."""
    firsts, seconds = np.triu_indices(classes, 1)
    return one_hot(firsts, classes), one_hot(seconds, classes)
