"""What a metric is given, and what it must declare."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator

from mcs_cli.core.arrays import Array, normalise, one_hot
from mcs_cli.core.errors import InputError
from mcs_cli.registry.components import Kind, named
from mcs_cli.registry.from_function import FromFunction


def _known(name: str) -> str:
    named("metric", name)
    return name


MetricName = Annotated[str, AfterValidator(_known)]


class Counts(NamedTuple):
    """Per class: the rows that are of it, that were given it, and both."""

    actual: Array
    said: Array
    right: Array


@dataclass(frozen=True, eq=False)
class Answers:
    """What a method said on some rows. Classes are positions in the sorted class list."""

    truth: Array
    predictions: Array  # -1 where there is no answer
    scores: Array  # (row, class)
    positive: int | None = None
    sets: Array | None = None  # (row, class), if it answers with sets of classes

    @functools.cached_property
    def counts(self) -> Counts:
        truth, said = self.truth, self.predictions
        parts = (truth, said[said >= 0], truth[truth == said])
        return Counts(
            *(np.bincount(p, minlength=self.scores.shape[1]).astype(float) for p in parts)
        )

    @functools.cached_property
    def shares(self) -> Array:
        return normalise(self.scores)

    def as_sets(self) -> Array:
        """A lone answer is a set of one, and no answer is the set of all classes."""
        if self.sets is not None:
            return self.sets
        lone = one_hot(self.predictions, self.scores.shape[1]) > 0
        return lone | (self.predictions < 0)[:, None]

    def rows(self, index: Array | slice) -> "Answers":
        sets = None if self.sets is None else self.sets[index]
        parts = (self.truth[index], self.predictions[index], self.scores[index])
        return Answers(*parts, self.positive, sets)

    @staticmethod
    def joined(parts: Sequence["Answers"]) -> "Answers":
        sets = [part.sets for part in parts if part.sets is not None]
        return Answers(
            np.concatenate([part.truth for part in parts]),
            np.concatenate([part.predictions for part in parts]),
            np.concatenate([part.scores for part in parts]),
            parts[0].positive,
            np.concatenate(sets) if sets else None,
        )


class Metric(Kind, ABC):
    """One number for a method's answers. It may be NaN where it is undefined.

    >>> class Error(Metric):
    ...     better = "lower"
    ...     def score(self, answers):
    ...         return (answers.truth != answers.predictions).mean()
    """

    kind = "metric"
    better: ClassVar[Literal["higher", "lower"]] = "higher"
    percent: ClassVar[bool] = False  # whether tables multiply it by 100
    classwise: ClassVar[bool] = False  # whether it needs rows of every class
    needs_scores: ClassVar[bool] = True
    needs_sets: ClassVar[bool] = False

    @property
    def direction(self) -> int:
        """What to multiply it by, so that higher is better."""
        return -1 if self.better == "lower" else 1

    @abstractmethod
    def score(self, answers: Answers) -> float: ...


class FunctionMetric(FromFunction, Metric):
    inputs = ("truth", "predictions", "scores", "positive", "counts", "sets")

    def bound(self) -> None:
        declared = ("better", "percent", "classwise")
        vars(self).update(
            {key: value for key, value in vars(self.function).items() if key in declared}
        )
        vars(self).update(needs_scores=self.asks("scores"), needs_sets=self.asks("sets"))

    def score(self, answers: Answers) -> float:
        value = self.call(
            truth=lambda: answers.truth,
            predictions=lambda: answers.predictions,
            scores=lambda: answers.shares,
            positive=lambda: answers.positive,
            counts=lambda: answers.counts,
            sets=answers.as_sets,
        )
        return float(value)


class Cost(Metric):
    """Measured as a trial runs, and not from its answers."""

    better = "lower"
    needs_scores = False

    def score(self, answers: Answers) -> float:
        raise InputError("a cost cannot be optimised or computed here; choose another metric")


class FitTime(Cost):
    """Seconds of training, out-of-fold fits included."""


class PredictionTime(Cost):
    """Seconds of predicting, for one row."""


class ModelSize(Cost):
    """The bytes of a model's numbers."""
