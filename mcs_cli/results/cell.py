"""The trials of one method on one dataset, which make one cell of a table of scores."""

import functools
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.results.header import Record

RowCount = Literal["rows", "right", "abstained", "tied", "conflicts", "majority"]


class Absence(NamedTuple):
    """Why a cell has no score."""

    status: str  # a word or two, which tables print in the score's place
    reason: str


@dataclass
class Cell:
    """The records of one method on one dataset, in the order of the splits."""

    expected_trials: int
    absence: Absence | None = None
    records: list[Record] = field(default_factory=list)
    # Tables and tests ask for these again and again, so they are kept, by metric.
    _values: dict[str, Array] = field(default_factory=dict, repr=False)
    _means: dict[str, float] = field(default_factory=dict, repr=False)

    @functools.cached_property
    def errors(self) -> list[str]:
        """The message of each trial that failed."""
        return [record["error"] for record in self.records if "error" in record]

    @functools.cached_property
    def status(self) -> str | None:
        """What tables print in place of a score, or None if the cell has one.

        One failed trial leaves the cell without a score: the survivors are never averaged.
        """
        if self.absence is not None:
            return self.absence.status
        if self.errors:
            return f"failed {len(self.errors)}/{self.expected_trials}"
        if not self.records:
            return "not run"
        return None

    @property
    def complete(self) -> bool:
        """Whether the cell has a score from every one of its trials."""
        return self.status is None and len(self.records) == self.expected_trials

    def for_metric(self, metric: str) -> "Cell":
        """This cell, or a copy marked "undefined" if some trial has no value of the metric."""
        if self.status or np.isfinite(self.values(metric)).all():
            return self
        reason = f"{metric} has no value on some test rows, perhaps for want of a class"
        return Cell(self.expected_trials, Absence("undefined", reason), self.records)

    def values(self, metric: str) -> Array:
        """The metric's value in each trial, NaN where it has none."""
        if metric not in self._values:
            scores = [record["scores"].get(metric) for record in self.records]
            self._values[metric] = np.array(scores, float)
        return self._values[metric]

    def is_pooled(self, metric: str) -> bool:
        """Whether the metric was computed on a repeat's pooled rows, and not fold by fold."""
        return any(metric in record.get("spread", ()) for record in self.records)

    def values_for_tests(self, metric: str) -> Array:
        """A value for each trial, varying from fold to fold as far as the score is uncertain.

        Pooled folds all share one score, so their jackknife pseudo-values stand in for it.
        """
        values = []
        for record, score in zip(self.records, self.values(metric), strict=True):
            pseudo_values = record.get("spread", {})
            values.append(pseudo_values.get(metric, score))
        return np.array(values, float)

    def mean(self, metric: str) -> float:
        if metric not in self._means:
            self._means[metric] = float(self.values(metric).mean())
        return self._means[metric]

    def std(self, metric: str) -> float | None:
        """The sample standard deviation of the scores, or None if there is only one."""
        values = self.values(metric)
        if self.is_pooled(metric):
            score_of_repeat = {}
            for record, score in zip(self.records, values, strict=True):
                score_of_repeat[record["repeat"]] = score
            values = np.array(list(score_of_repeat.values()))
        if len(values) < 2:
            return None
        return float(values.std(ddof=1))

    def total(self, count: RowCount) -> int:
        """One of the counts of test rows, summed over the trials."""
        return sum(record.get(count, 0) for record in self.records)
