"""Naive Bayes, plain and with feature weights found by a search."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, row_blocks, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.encoding import fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.search.minimiser import Minimiser, SearchChoice
from mcs_cli.registry.components import component

SEARCH_ROWS = 5000  # on which the search scores its weights
BLOCK_CELLS = 50_000  # log-likelihoods at a time, so that they stay in the cache
LEAST_VARIANCE = 1e-20  # a scaled column with no more than this is constant, but for rounding
# Limits on a value before and after scaling, so that neither it nor its square overflows.
LARGEST_RAW = 1e200
LARGEST_SCALED = 1e100


class Densities(TypedDict):
    """Each class's distribution in each column. A `number` is a column of numbers."""

    prior: Array  # (class): the logarithm of its weight
    scaling: Array  # of the numbers, as in an encoding
    mean: Array  # (number, class)
    precision: Array  # (number, class): one over the variance
    gaps: Array  # (number, present or missing, class): log-likelihoods
    categories: list[Array]  # for each other column, (class, category or missing): log-likelihoods
    weights: Array  # (feature), the numbers first: a factor on its log-likelihood


class NaiveBayes(Member[Densities]):
    """Gaussians for numbers and Laplace's counts for categories and for gaps."""

    most_levels = None

    smoothing: Annotated[Positive, "the share of a column's variance added to each class's"] = 1e-6

    def fit(self, sample: Sample) -> Densities:
        sample = sample.nonzero_rows()
        features = sample.features
        targets = sample.targets()
        scaling = fit_encoding(features)["scaling"]
        numbers = _scaled(scaling, features)
        mean, precision = _gaussians(numbers, targets, self.smoothing)
        nominal = np.flatnonzero(features.levels).tolist()
        return {
            "prior": np.log(targets.sum(axis=0)),
            "scaling": scaling,
            "gaps": _gap_logs(numbers, targets),
            "mean": mean,
            "precision": precision,
            "categories": [_category_logs(sample, column) for column in nominal],
            "weights": np.ones(features.width),
        }

    def predict_proba(self, state: Densities, features: Features) -> Array:
        classes = len(state["prior"])
        logs = np.empty((len(features), classes))
        for rows in row_blocks(len(features), features.width * classes, cells=BLOCK_CELLS):
            evidence = log_likelihoods(state, features.rows(rows))
            logs[rows] = np.tensordot(state["weights"], evidence, 1).T
        return softmax(logs + state["prior"])


class SwarmNaiveBayes(NaiveBayes):
    """Naive Bayes with a weight in [0, 1] per feature, searched for the best training accuracy."""

    search: Annotated[SearchChoice, "what finds the weights"] = "pso"

    def fit(self, sample: Sample) -> Densities:
        state = super().fit(sample)
        scored = sample.nonzero_rows(SEARCH_ROWS)
        evidence = log_likelihoods(state, scored.features)
        rows = np.arange(len(scored.labels))

        def errors(population: Array) -> Array:
            """The weight of the misclassified rows, for feature weights (point, feature)."""
            logs = np.tensordot(population, evidence, 1)  # (point, class, row)
            logs += state["prior"][:, None]
            is_wrong = logs[:, scored.labels, rows] < logs.max(axis=1)
            return is_wrong @ scored.weights

        search = component(Minimiser, self.search).built
        result = search.minimise(errors, scored.features.width, 0, 1, sample.rng)
        return state | {"weights": result.best}


def _gaussians(numbers: Array, targets: Array, smoothing: float) -> tuple[Array, Array]:
    """Each class's mean and precision (number, class). A constant column has a precision of 0."""
    known = ~np.isnan(numbers)
    class_weights = known @ targets
    column_weights = np.maximum(class_weights.sum(axis=1, keepdims=True), 1)

    # The values are centred first, since a variance from raw squares would lose its digits.
    class_sums = np.where(known, numbers, 0) @ targets
    column_mean = class_sums.sum(axis=1, keepdims=True) / column_weights
    centred = np.where(known, numbers - column_mean, 0)
    squares = centred**2 @ targets
    column_variance = squares.sum(axis=1, keepdims=True) / column_weights
    centred_mean = centred @ targets / np.maximum(class_weights, 1)
    variance = squares / np.maximum(class_weights, 1) - centred_mean**2

    # A class with fewer than two values has no spread of its own, so it takes the column's.
    variance = np.where(class_weights > 1, variance, column_variance)
    variance = np.maximum(variance, _rounding_variance(numbers)) + smoothing * column_variance
    varies = column_variance > LEAST_VARIANCE
    precision = np.divide(1, variance, out=np.zeros_like(variance), where=varies)
    return centred_mean + column_mean, precision


def _rounding_variance(numbers: Array) -> Array:
    """(number, 1): the variance of rounding to the mean step between a column's distinct values.

    No class is known more exactly than that. Without this floor, a class that happens to be
    constant in a column would have a density so high that it outweighs all other columns.
    """
    steps = np.nan_to_num(np.diff(np.sort(numbers, axis=1), axis=1))
    mean_step = steps.sum(axis=1) / np.maximum(np.count_nonzero(steps, axis=1), 1)
    return mean_step[:, None] ** 2 / 12  # of a uniform distribution as wide as the step


def _gap_logs(numbers: Array, targets: Array) -> Array:
    """Log-likelihoods (number, present or missing, class), or 0 in a column without gaps."""
    known = ~np.isnan(numbers)
    present = (known @ targets + 1) / (targets.sum(axis=0) + 2)  # Laplace's rule
    logs = np.log(np.stack([present, 1 - present], axis=1))
    logs[known.all(axis=1)] = 0
    return logs


def _category_logs(sample: Sample, column: int) -> Array:
    """Log-likelihoods (class, category and last a gap). A gap's are 0 if training had none."""
    size = sample.features.levels[column] + 1
    cells = sample.labels * size + _codes(sample.features, column)
    counts = np.bincount(cells, sample.weights, sample.classes * size).reshape(-1, size)
    has_gaps = counts[:, -1].any()
    outcomes = size if has_gaps else size - 1
    smoothed = counts[:, :outcomes] + 1
    logs = np.zeros(counts.shape)
    logs[:, :outcomes] = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
    return logs


def _scaled(scaling: Array, features: Features) -> Array:
    """The columns of numbers (number, row), fenced and scaled, with the gaps left in."""
    origin, factor, _, low, high = scaling[:, :, None]
    numbers = features.by_column[features.levels == 0]
    np.clip(numbers, np.maximum(low, -LARGEST_RAW), np.minimum(high, LARGEST_RAW), out=numbers)
    numbers -= origin
    numbers *= factor
    return numbers


def _codes(features: Features, column: int) -> Array:
    """A column's categories as whole numbers, with a gap as the one after the last."""
    return np.fmin(features.values[:, column], features.levels[column]).astype(int)


def log_likelihoods(state: Densities, features: Features) -> Array:
    """Each value's log-likelihood under each class: (feature, class, row), the numbers first."""
    logs = np.empty((features.width, len(state["prior"]), len(features)))
    numbers = _scaled(state["scaling"], features)
    _write_number_logs(state, numbers, logs[: len(numbers)])
    for place, column in enumerate(np.flatnonzero(features.levels).tolist()):
        logs[len(numbers) + place] = state["categories"][place][:, _codes(features, column)]
    return logs


def _write_number_logs(state: Densities, numbers: Array, logs: Array) -> None:
    """Fill `logs` (number, class, row) from scaled numbers. It works in place, for speed."""
    precision = state["precision"][:, :, None]
    bounded = numbers.clip(-LARGEST_SCALED, LARGEST_SCALED)
    np.subtract(bounded[:, None], state["mean"][:, :, None], out=logs)
    logs *= logs
    logs *= -0.5 * precision
    logs += 0.5 * np.log(np.where(precision > 0, precision, 1))

    # A gap has no density. What counts is how often each class has one in that column.
    is_gap = np.isnan(numbers)
    if is_gap.any():
        logs[np.isnan(logs)] = 0
    for number in np.flatnonzero(state["gaps"].any(axis=(1, 2))):
        logs[number] += state["gaps"][number][is_gap[number].astype(int)].T
