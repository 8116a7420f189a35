"""What a member is given to learn from, and what it must do."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypedDict, TypeVar

import numpy as np

from mcs_cli.core.arrays import Array, Rng, one_hot, take_rows
from mcs_cli.core.threads import Mapper
from mcs_cli.data.category_statistics import MOST_LEVELS
from mcs_cli.data.features import ClassList, Features
from mcs_cli.evidence.mass_function import MassFunction
from mcs_cli.evidence.masses import Masses
from mcs_cli.registry.components import ComponentBase

State = TypeVar("State")

MOST_MEAN_REPEATS = 20  # whole weights above this mean would repeat rows too often to train on


class Net(TypedDict):
    """A trained net, with its weights in one flat array."""

    shape: list[int]  # inputs, hidden units, outputs
    weights: Array
    steps: int  # that training took


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows and their weights. A row of weight 0 was not drawn, and must not count."""

    features: Features
    labels: Array
    weights: Array
    class_list: ClassList
    seed: int
    groups: Array | None = None  # no inner fold may split one
    times: Array | None = None  # inner folds are then cut forward in time
    labels_only: bool = False  # only the top class will be read, so supports may be rough
    deadline: float = math.inf  # on time.monotonic(); a member that can stop early does so then
    origins: Array | None = None  # the codes of copies, where the features no longer show them

    @property
    def classes(self) -> int:
        return len(self.class_list)

    @property
    def copies(self) -> Array | None:
        return self.features.copies if self.origins is None else self.origins

    @functools.cached_property
    def rng(self) -> Rng:
        return np.random.default_rng(self.seed)

    def with_weights(self, weights: Array) -> "Sample":
        """The same rows with other weights."""
        return replace(self, weights=weights)

    def nonzero_rows(self, at_most: int | None = None) -> "Sample":
        """The rows that have some weight, or a stratified choice of about `at_most` of them."""
        kept = self.weights.nonzero()[0]
        if at_most is not None and len(kept) > at_most:
            kept = self._stratified(kept, at_most)
        if len(kept) == len(self.labels):
            return self
        return self.rows(kept)

    def _stratified(self, rows: Array, count: int) -> Array:
        """So many of these rows with the classes in proportion, and one of each class at least."""
        shuffled = self.rng.permutation(rows)
        by_class = shuffled[self.labels[shuffled].argsort(kind="stable")]
        evenly_spaced = np.linspace(0, len(by_class) - 1, count).astype(int)
        _, class_starts = np.unique(self.labels[by_class], return_index=True)
        return by_class[np.union1d(evenly_spaced, class_starts)]

    def repeated(self) -> "Sample":
        """A sample with rows repeated by their weights, for learners that take no weights."""
        counts = self.weights if self.has_whole_weights else self._resampled_counts()
        rows = np.repeat(np.arange(len(self.labels)), counts.astype(int))
        return self.rows(rows).with_weights(np.ones(len(rows)))

    def _resampled_counts(self) -> Array:
        """Whole numbers in proportion to the weights, by systematic resampling."""
        expected = self.weights * np.count_nonzero(self.weights) / self.weights.sum()
        running_counts = np.floor(np.cumsum(expected) + self.rng.random())
        counts = np.diff(running_counts, prepend=0)
        # A class that is left without a row keeps its heaviest.
        lost_classes = np.setdiff1d(self.labels[self.weights > 0], self.labels[counts > 0])
        for label in lost_classes:
            heaviest = np.where(self.labels == label, self.weights, 0).argmax()
            counts[heaviest] = 1
        return counts

    @property
    def has_whole_weights(self) -> bool:
        """Whether the weights are small whole numbers, as a bootstrap's are."""
        has_fractions = (self.weights % 1).any()
        return not has_fractions and self.weights.mean() <= MOST_MEAN_REPEATS

    def targets(self) -> Array:
        """(row, class): each row's weight under its own class, and 0 under the others."""
        return one_hot(self.labels, self.classes) * self.weights[:, None]

    def rows(self, index: Array) -> "Sample":
        """The sample of these rows."""
        return replace(
            self,
            features=self.features.rows(index),
            labels=self.labels[index],
            weights=self.weights[index],
            groups=take_rows(self.groups, index),
            times=take_rows(self.times, index),
            origins=take_rows(self.origins, index),
        )


class Member(ComponentBase, ABC, Generic[State]):
    """A base classifier. `fit` returns what it learns, the state, and stores nothing on `self`.

    A state of dicts, lists, numbers and arrays can be saved in a model file. The sample always has
    two or more classes, each with some rows of positive weight.

    >>> class Prior(Member):
    ...     smoothing: float = 1.0
    ...     def fit(self, sample):
    ...         counts = sample.targets().sum(axis=0) + self.smoothing
    ...         return counts / counts.sum()
    ...     def predict_proba(self, state, features):
    ...         return np.tile(state, (len(features), 1))
    """

    kind = "member"
    suited_pool: ClassVar[str] = "bagging"  # when a spec names a fusion rule but no pool
    keeps_rows: ClassVar[bool] = False  # whether its state holds training rows
    wants_raw: ClassVar[bool] = False  # whether it reads `features.raw`
    reads_text: ClassVar[bool] = False  # if not, text reaches it as a score for each class
    needs_text: ClassVar[bool] = False  # whether it reads nothing else
    stops_together: ClassVar[bool] = False  # whether it has `fit_together`
    # A column of more categories reaches it as each category's class shares and count.
    most_levels: ClassVar[int | None] = MOST_LEVELS

    @abstractmethod
    def fit(self, sample: Sample) -> State:
        """Learn from a sample, and return all that `predict_proba` will need.

        The sample has `features.values` (row, column), `labels` and `weights`. A row of weight 0
        is held out or was not drawn, and must not count.
        """

    @abstractmethod
    def predict_proba(self, state: State, features: Features) -> Array | Masses | MassFunction:
        """Class probabilities (row, class) for `features.values`, or a `MassFunction`."""

    def fit_together(self, samples: Sequence[Sample], mapper: Mapper) -> list[State]:
        """Learn from the samples of all folds, and stop by the mean loss on their held-out rows.

        All have the same rows, and those of weight 0 in one are its held-out rows.
        """
        raise NotImplementedError

    def is_quadratic(self, rows: int, width: int) -> bool:
        """Whether the member is slow on this much data, in a time that grows as rows squared."""
        return False

    def check(self, width: int, classes: int) -> None:
        """Refuse, before any training, options that are too large for this data."""

    def check_state(self, state: State, levels: Array, classes: int) -> None:
        """Raise ValueError if a state from a file would send a kernel out of bounds."""
