"""Scores for one trial. A row without an answer counts as wrong."""

import functools
from dataclasses import dataclass

import numpy as np

from mcs_cli.core.arrays import Array, normalise

LOWER_IS_BETTER = ("log-loss", "loss")
NOT_PERCENT = ("log-loss", "mcc", "score", "loss")  # the last two are anyone's own numbers


@dataclass(frozen=True, eq=False)
class Answers:
    truth: Array
    labels: Array  # -1 where the rule abstained
    scores: Array  # (row, class)

    @functools.cached_property
    def counts(self) -> tuple[Array, Array, Array]:
        """Per class: the rows that are of it, that were given it, and both."""
        classes = self.scores.shape[1]
        given, both = self.labels[self.labels >= 0], self.truth[self.truth == self.labels]
        actual, said, right = (np.bincount(x, minlength=classes) for x in (self.truth, given, both))
        return actual.astype(float), said.astype(float), right.astype(float)

    @property
    def recalls(self) -> Array:
        actual, _, right = self.counts
        return right[actual > 0] / actual[actual > 0]


def accuracy(answers: Answers) -> float:
    """The share of rows that are right."""
    return np.count_nonzero(answers.truth == answers.labels) / len(answers.truth)


def balanced_accuracy(answers: Answers) -> float:
    """The mean of the classes' recalls."""
    return float(answers.recalls.mean())


def g_mean(answers: Answers) -> float:
    """The geometric mean of the classes' recalls."""
    recalls = answers.recalls
    return float(np.exp(np.log(recalls).mean())) if recalls.all() else 0.0


def macro_f1(answers: Answers) -> float:
    """The mean of the classes' F1 scores."""
    actual, said, right = answers.counts
    occurs = actual + said > 0
    return float((2 * right[occurs] / (actual + said)[occurs]).mean())


def mcc(answers: Answers) -> float:
    """Matthews' correlation coefficient, from -1 to 1."""
    actual, said, right = answers.counts
    rows, silent = actual.sum(), actual.sum() - said.sum()
    spread = (rows**2 - actual @ actual) * (rows**2 - said @ said - silent**2)
    return float((rows * right.sum() - actual @ said) / spread**0.5) if spread else 0.0


def log_loss(answers: Answers) -> float:
    """The mean of -log(the true class's normalised score); lower is better."""
    given = normalise(answers.scores)[np.arange(len(answers.truth)), answers.truth]
    return float(-np.log(given.clip(1e-15, 1)).mean()) + 0.0


def direction(metric: str) -> int:
    """What to multiply a score by, so that higher is better."""
    return -1 if metric in LOWER_IS_BETTER else 1


def unit(metric: str) -> int:
    """What tables multiply a score by."""
    return 1 if metric in NOT_PERCENT else 100
