"""What a model keeps of its training, so that new rows and new scores can be set against it.

The fields' names are keys of a saved model.
"""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.data.profile import Profile

CLEAR_STANDARD_ERRORS = 2  # how far an estimate may itself be off


@dataclass(frozen=True)
class MetricEstimate:
    """One metric's values on the held-out folds."""

    name: str
    percent: bool  # whether tables multiply it by 100
    values: list[float]
    is_pooled: bool  # whether the folds' rows were scored together, so that there is no spread

    @property
    def mean(self) -> float:
        return float(np.mean(self.values))

    @property
    def spread(self) -> float:
        """The standard deviation over the folds, or NaN if there is none."""
        if self.is_pooled or len(self.values) < 2:
            return math.nan
        return float(np.std(self.values, ddof=1))

    def side_of(self, low: float, high: float) -> int:
        """1 if an interval lies clearly above the estimate, -1 if clearly below it, and else 0."""
        reach = CLEAR_STANDARD_ERRORS * self.spread / math.sqrt(len(self.values))
        return int(low > self.mean + reach) - int(high < self.mean - reach)


@dataclass(frozen=True)
class Performance:
    """How a method did in one cross-validation."""

    metrics: list[MetricEstimate]
    mean_cost: float | None  # for each row, if the method has costs
    share_answered: float  # below 1 if the method abstains
    accuracy_if_answered: float
    lacks_a_class: bool  # whether some fold has no row of some class


@dataclass(frozen=True)
class Estimate:
    """How a method did on held-out rows of a dataset.

    Twins are rows with the same features. They may be copies, or real cases that recur, so where
    there are many the method is validated both ways.
    """

    dataset: str
    target: str
    folds: int
    is_timed: bool  # whether each fold's rows are later than those that were learned from
    performance: Performance
    with_twins_together: Performance | None
    cautions: list[str]  # what may flatter the estimate
    majority_share: float
    group: str | None  # the column whose rows were never separated
    has_copies: bool
    repeated_rows: int  # that have the features of another

    @property
    def on_new_rows(self) -> Performance:
        """The performance to expect on rows that are unlike any training row."""
        return self.with_twins_together or self.performance


@dataclass(frozen=True, eq=False)
class TrainingRecord:
    """The training table in outline, and the estimate that was made on it."""

    rows: int
    profile: Profile
    group: str | None = None  # the name of the group column
    declared_positive: str | None = None  # the class that the user named as the positive one
    estimate: Estimate | None = None

    @classmethod
    def from_saved(cls, saved: JsonDict, levels: Array) -> "TrainingRecord":
        """The record in a file, whose features have these levels. Damage raises ValueError."""
        profile = Profile(**saved["profile"])
        profile.check(levels)
        estimate = TypeAdapter(Estimate | None).validate_python(saved["estimate"])
        return cls(
            int(saved["rows"]), profile, saved["group"], saved["declared_positive"], estimate
        )
