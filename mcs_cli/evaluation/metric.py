"""What a metric is given, and what it must declare."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import AfterValidator

from mcs_cli.core.arrays import Array, normalise, one_hot, take_rows
from mcs_cli.core.errors import InputError
from mcs_cli.registry.components import ComponentBase, component_of_kind
from mcs_cli.registry.from_function import FromFunction

MERIT_DECIMALS = 12  # scores that differ only beyond these are equal, but for rounding


def _require_metric(name: str) -> str:
    """The name, if the catalog has a metric of that name."""
    component_of_kind("metric", name)
    return name


MetricName = Annotated[str, AfterValidator(_require_metric)]


class Counts(NamedTuple):
    """For each class, how many rows are of it, how many were predicted as it, and how many both."""

    actual: Array
    predicted: Array
    right: Array


@dataclass(frozen=True, eq=False)
class Answers:
    """A method's predictions on some rows, with their true classes.

    Classes are positions in the sorted class list.
    """

    truth: Array
    predictions: Array  # -1 where there is no answer
    scores: Array  # (row, class)
    positive: int | None = None
    sets: Array | None = None  # (row, class), if the method answers with sets of classes

    @functools.cached_property
    def counts(self) -> Counts:
        classes = self.scores.shape[1]
        answered = self.predictions[self.predictions >= 0]
        right = self.truth[self.truth == self.predictions]
        return Counts(
            actual=np.bincount(self.truth, minlength=classes).astype(float),
            predicted=np.bincount(answered, minlength=classes).astype(float),
            right=np.bincount(right, minlength=classes).astype(float),
        )

    @functools.cached_property
    def shares(self) -> Array:
        """The scores, scaled so that each row sums to 1."""
        return normalise(self.scores)

    def confusions(self, classes: int) -> Array:
        """Counts of the rows that got an answer, as (true class, predicted class)."""
        answered = self.predictions >= 0
        flat_positions = self.truth[answered] * classes + self.predictions[answered]
        return np.bincount(flat_positions, minlength=classes**2).reshape(classes, classes)

    def as_sets(self) -> Array:
        """Whether each class is in each row's set, as (row, class).

        A lone answer is a set of one, and no answer is the set of all classes.
        """
        if self.sets is not None:
            return self.sets
        is_answer = one_hot(self.predictions, self.scores.shape[1]) > 0
        unanswered = self.predictions < 0
        return is_answer | unanswered[:, None]

    def rows(self, index: Array | slice) -> "Answers":
        """The answers on some of the rows."""
        return Answers(
            truth=self.truth[index],
            predictions=self.predictions[index],
            scores=self.scores[index],
            positive=self.positive,
            sets=take_rows(self.sets, index),
        )

    @staticmethod
    def joined(parts: Sequence["Answers"]) -> "Answers":
        """The answers of several folds, one after another."""
        sets = [part.sets for part in parts if part.sets is not None]
        return Answers(
            truth=np.concatenate([part.truth for part in parts]),
            predictions=np.concatenate([part.predictions for part in parts]),
            scores=np.concatenate([part.scores for part in parts]),
            positive=parts[0].positive,
            sets=np.concatenate(sets) if sets else None,
        )


class Metric(ComponentBase, ABC):
    """Scores a method's predictions with one number, which may be NaN where it is undefined.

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
        """1 or -1: what to multiply the metric by, so that higher is better."""
        return -1 if self.better == "lower" else 1

    @abstractmethod
    def score(self, answers: Answers) -> float:
        """The metric's value, from `answers.truth`, `.predictions` and `.scores` (row, class).

        Classes are positions in the sorted list of classes, and a prediction of -1 is no answer.
        """

    def position_of_best(self, candidates: Iterable[Answers]) -> int:
        """Which candidate's answers score best. Of equals it is the first, and NaN is the worst."""
        merits = [self.direction * self.score(answers) for answers in candidates]
        return int(np.nan_to_num(merits, nan=-np.inf).round(MERIT_DECIMALS).argmax())


class FunctionMetric(FromFunction, Metric):
    """A metric that is written as a plain function."""

    inputs = ("truth", "predictions", "scores", "positive", "counts", "sets")

    def read_declarations(self) -> None:
        # A subclass would declare these traits as class attributes. A function has them from its
        # parameters, and from what the decorator `metric` left on it.
        traits = {"needs_scores": self.asks_for("scores"), "needs_sets": self.asks_for("sets")}
        for name in ("better", "percent", "classwise"):
            if hasattr(self.function, name):
                traits[name] = getattr(self.function, name)
        for name, value in traits.items():
            setattr(self, name, value)

    def score(self, answers: Answers) -> float:
        value = self.call_with_inputs(
            truth=lambda: answers.truth,
            predictions=lambda: answers.predictions,
            scores=lambda: answers.shares,
            positive=lambda: answers.positive,
            counts=lambda: answers.counts,
            sets=answers.as_sets,
        )
        return float(value)


class Cost(Metric):
    """A metric that is measured as a trial runs, and not from its answers."""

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
