"""Gains over one baseline on the same rows, with intervals that hold for all of them at once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.evaluation.metric import Answers, Metric

DRAWS = 4000


class Gain(NamedTuple):
    estimate: float
    low: float
    high: float
    p: float


def pseudo_values(metric: Metric, answers: Answers, seed: int) -> Array:
    """The score, and then the jackknife's stand-ins for the own scores of random groups of rows."""
    rows = len(answers.truth)
    count = min(rows, int(np.clip(400_000 // answers.scores.size, 30, 200)))
    group, whole = np.random.default_rng(seed).permutation(rows) % count, metric.score(answers)
    without = np.array(
        [metric.score(answers.rows(np.flatnonzero(group != g))) for g in range(count)]
    )
    return np.append(whole, whole + (count - 1) * (without.mean() - without))


def simultaneous_gains(
    rivals: Mapping[str, Array], baseline: Array, direction: int
) -> dict[str, Gain]:
    """From `pseudo_values`. Each t is set against the largest of all under flipped signs."""
    if not rivals:
        return {}
    differences = direction * np.nan_to_num(np.array([*rivals.values()]) - baseline)[:, 1:]
    count, means = differences.shape[1], differences.mean(axis=1)
    squares = (differences**2).mean(axis=1)

    def t(mean: Array) -> Array:
        return np.abs(mean) / np.sqrt(np.maximum(squares - mean**2, 1e-24) / (count - 1))

    signs = np.random.default_rng(0).choice([-1.0, 1.0], (DRAWS, count))
    largest = t(signs @ differences.T / count).max(axis=1)
    reach = (np.quantile(largest, 0.95) + 1e-9) * np.sqrt(differences.var(axis=1) / (count - 1))
    p = (1 + (largest[:, None] >= t(means) - 1e-9).sum(axis=0)) / (DRAWS + 1)
    gains = np.column_stack([means, means - reach, means + reach, p]).round(12).tolist()
    return {name: Gain(*gain) for name, gain in zip(rivals, gains, strict=True)}
