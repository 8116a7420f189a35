"""Naive Bayes, plain and with feature weights found by a search."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, State, row_blocks, softmax
from mcs_cli.core.bounds import Positive
from mcs_cli.data.features import Features
from mcs_cli.members.bp import SearchChoice
from mcs_cli.members.member import Member, Sample
from mcs_cli.registry.components import component

SEARCH_ROWS = 5000


@dataclass(kw_only=True, eq=False)
class NaiveBayes(Member):
    """Gaussians for numbers and Laplace's counts for categories; a missing value is passed over."""

    smoothing: Annotated[Positive, "the share of a column's variance added to each class's"] = 1e-6

    def train(self, sample: Sample) -> State:
        table, targets = sample.table, sample.targets()
        numbers = table.values[:, table.levels == 0]
        known = ~np.isnan(numbers) & (sample.counts > 0)[:, None]
        seen = targets.T @ known
        origin = sample.counts @ np.where(known, numbers, 0) / np.maximum(seen.sum(axis=0), 1)
        centred = np.where(known, numbers - origin, 0)
        squares = targets.T @ centred**2
        overall = squares.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        mean = targets.T @ centred / np.maximum(seen, 1)
        # A class with fewer than two values has no spread of its own, so it takes the column's.
        variance = np.where(
            seen > 1, np.maximum(squares / np.maximum(seen, 1) - mean**2, 0), overall
        )
        varies = overall > (1e-13 * origin) ** 2
        precision = varies / np.where(varies, variance + self.smoothing * overall, 1)
        return {
            "prior": np.log(targets.sum(axis=0)),
            "mean": (mean + origin).T.copy(),
            "precision": precision.T.copy(),
            "categories": [
                _category_logs(sample, i) for i in np.flatnonzero(table.levels).tolist()
            ],
            "weights": np.ones(table.width),
        }

    def apply(self, state: State, table: Features) -> Array:
        classes = len(state["prior"])
        logs = np.empty((len(table), classes))
        for rows in row_blocks(len(table), table.width * classes, cells=50_000):
            evidence = _log_likelihoods(state, table.rows(rows))
            logs[rows] = np.tensordot(state["weights"], evidence, 1).T
        return softmax(logs + state["prior"])


@dataclass(kw_only=True, eq=False)
class SwarmNaiveBayes(NaiveBayes):
    """Naive Bayes with a weight in [0, 1] per feature, searched for the best training accuracy."""

    search: Annotated[SearchChoice, "what finds the weights"] = "pso"

    def train(self, sample: Sample) -> State:
        state, rows = super().train(sample), sample.drawn(SEARCH_ROWS)
        evidence, everyone = _log_likelihoods(state, rows.table), np.arange(len(rows.labels))

        def errors(weights: Array) -> Array:
            logs = np.tensordot(weights, evidence, 1) + state["prior"][:, None]
            return (logs[:, rows.labels, everyone] < logs.max(axis=1)) @ rows.counts

        search = component("search", self.search).built
        return state | {"weights": search.minimise(errors, rows.table.width, 0, 1, sample.rng).best}


def _category_logs(sample: Sample, column: int) -> Array:
    """(class, category), with a last column of zeros for a missing value."""
    codes, size = _codes(sample.table, column), sample.table.levels[column] + 1
    counts = np.bincount(sample.labels * size + codes, sample.counts, sample.classes * size)
    smoothed = counts.reshape(-1, size)[:, :-1] + 1
    return np.pad(np.log(smoothed / smoothed.sum(axis=1, keepdims=True)), ((0, 0), (0, 1)))


def _codes(table: Features, column: int) -> Array:
    return np.fmin(table.values[:, column], table.levels[column]).astype(int)


def _log_likelihoods(state: State, table: Features) -> Array:
    """(feature, class, row), with the numeric features first."""
    precision = state["precision"][:, :, None]
    logs = np.empty((table.width, len(state["prior"]), len(table)))
    numbers, gaussian = table.by_column[table.levels == 0][:, None], logs[: len(precision)]
    np.subtract(numbers.clip(-1e100, 1e100), state["mean"][:, :, None], out=gaussian)
    gaussian *= gaussian
    gaussian *= -0.5 * precision
    gaussian += 0.5 * np.log(np.where(precision > 0, precision, 1))
    if np.isnan(numbers).any():
        gaussian[np.isnan(gaussian)] = 0
    for i, column in enumerate(np.flatnonzero(table.levels).tolist()):
        logs[len(precision) + i] = state["categories"][i][:, _codes(table, column)]
    return logs
