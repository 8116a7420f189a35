"""Gradient-boosted trees: fitted by LightGBM (Ke et al. 2017), and kept as our own arrays."""

import functools
import time
from collections.abc import Sequence
from dataclasses import replace
from types import ModuleType
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, JsonDict, softmax
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.lean_import import import_without
from mcs_cli.core.openmp import refuse_missing_openmp
from mcs_cli.core.threads import Mapper, serial_map
from mcs_cli.data.category_statistics import MOST_LEVELS
from mcs_cli.data.features import Features
from mcs_cli.data.folds import hold_out
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.trees import Trees, check_trees, leaf_sums
from mcs_cli.members.trees.distinct import (
    MinDistinct,
    find_originals,
    weights_on_originals,
    without_thin_leaves,
)
from mcs_cli.members.trees.lightgbm_text import read_field, read_trees

# The watched rows are held out of training, and their loss says when to stop.
WATCHED_SHARE = 0.1
MOST_WATCHED = 10_000
FEWEST_WATCHED = 10  # the loss on fewer rows is too noisy to stop by
# In rounds times the learning rate, since a smaller rate needs more rounds for the same progress.
PATIENCE = 1.5  # without a better loss, after which training stops
PATIENCE_TOGETHER = 0.8  # the mean loss of several folds is smoother
UNWATCHED_LENGTH = 6  # of training, with too few rows to watch
# LightGBM's usual settings would leave a small table with hardly a split.
SMALL_TABLE_LEAVES = 40  # `min_leaf` is lowered until the rows can fill this many leaves
FINE_BINS_UP_TO = 1000  # rows, with which a bin may hold a single row
ALL_ROWS_UP_TO = 20  # rows, with which no tree is grown on a mere sample
# The bins' edges are found on a sample, which has at least this share of the rows.
BINNED_SHARE = 0.25
ROWS_PER_BIN = 20
# The quick booster that ranks columns.
RANKING_ROWS = 5000
RANKING_TREES = 30  # with a tree for each class in a round, many classes get fewer rounds
FEWEST_RANKING_ROUNDS = 5
# LightGBM imports these for its wrappers, which takes longer than boosting a mid-size table.
UNNEEDED_BY_LIGHTGBM = ("sklearn", "pandas", "dask", "matplotlib")


class Boosting(Member[Trees]):
    """LightGBM's gradient-boosted trees, stopped early on held-out training rows."""

    stops_together = True

    rounds: Annotated[Count, "at most"] = 1000
    rate: Annotated[Portion, "the learning rate"] = 0.06
    leaves: Annotated[int, Ge(2), Le(4096), "in a tree at most"] = 31
    min_leaf: Annotated[Count, "rows in a leaf at least; fewer on small data"] = 20
    rows: Annotated[Portion, "the share of rows for each tree"] = 0.8
    features: Annotated[Portion, "the share of columns for each tree"] = 0.6
    extra: Annotated[bool, "random cuts, and categories as they are however many"] = False
    max_rows: Annotated[Count | None, "train on a sample of this many rows"] = None
    min_distinct: MinDistinct = 1
    bins: Annotated[int, Ge(2), Le(4095), "for a column of numbers, at most"] = 255

    @property
    def most_levels(self) -> int | None:  # type: ignore[override]
        return None if self.extra else MOST_LEVELS

    def fit(self, sample: Sample) -> Trees:
        sample = sample.nonzero_rows(self.max_rows)
        is_watched = _watched_rows(sample)
        training = sample.rows(np.flatnonzero(~is_watched))
        settings = self._settings(sample)
        if is_watched.any():
            watched = sample.rows(np.flatnonzero(is_watched))
            run = _Run(training, watched, settings, self.min_distinct)
            return run.trees(self._best_round([run], serial_map, PATIENCE))
        run = _Run(training, None, settings, self.min_distinct)
        run.advance(min(self.rounds, round(UNWATCHED_LENGTH / self.rate)))
        return run.trees(run.rounds)

    def fit_together(self, samples: Sequence[Sample], mapper: Mapper) -> list[Trees]:
        weights = np.max([sample.weights for sample in samples], axis=0)

        def start(sample: Sample) -> _Run:
            training = sample.nonzero_rows(self.max_rows)
            held_out = sample.with_weights(weights * (sample.weights == 0))
            watched = held_out.nonzero_rows(MOST_WATCHED)
            return _Run(training, watched, self._settings(training), self.min_distinct)

        runs = list(mapper(start, samples))
        best_round = self._best_round(runs, mapper, PATIENCE_TOGETHER)
        return list(mapper(lambda run: run.trees(best_round), runs))

    def _best_round(self, runs: Sequence["_Run"], mapper: Mapper, patience: float) -> int:
        """Boost until the runs' mean loss has stalled, and return the round of its least."""
        done = 0
        best_round = 0
        while done < self.rounds and not all(run.has_ended for run in runs):
            last_hope = best_round + int(patience / self.rate) + 1
            if done >= last_hope:
                break
            done = min(self.rounds, last_hope)
            list(mapper(functools.partial(_Run.advance, until=done), runs))
            mean_losses = np.mean([run.losses_up_to(done) for run in runs], axis=0)
            best_round = int(mean_losses.argmin()) + 1
        return best_round

    def predict_proba(self, state: Trees, features: Features) -> Array:
        return softmax(leaf_sums(state, features))

    def check(self, width: int, classes: int) -> None:
        limits.require(classes, limits.BOOSTING_CLASSES, "classes for boosting", "use forest or bp")
        _import_lightgbm()  # so that no other member is trained in vain

    def check_state(self, state: Trees, levels: Array, classes: int) -> None:
        check_trees(state, levels)

    def _settings(self, sample: Sample) -> JsonDict:
        """The parameters for LightGBM."""
        rows = len(sample.labels)
        is_binary = sample.classes == 2
        return {
            "objective": "binary" if is_binary else "multiclass",
            "num_class": 1 if is_binary else sample.classes,
            "learning_rate": self.rate,
            "num_leaves": self.leaves,
            "max_bin": self.bins,
            "bin_construct_sample_cnt": max(ROWS_PER_BIN * self.bins, round(BINNED_SHARE * rows)),
            "min_data_in_leaf": min(self.min_leaf, max(1, rows // SMALL_TABLE_LEAVES)),
            "min_data_in_bin": 3 if rows > FINE_BINS_UP_TO else 1,
            "bagging_fraction": self.rows if rows > ALL_ROWS_UP_TO else 1.0,
            "bagging_freq": 1,
            "feature_fraction": self.features,
            "extra_trees": self.extra,
            "lambda_l2": 1.0,
            "min_data_per_group": 20,
            "seed": sample.seed % 2**31,
            "num_threads": 1,
            "deterministic": True,
            "force_col_wise": True,
            "feature_pre_filter": False,
            "verbosity": -1,
        }


class _Run:
    """One booster in training, with its loss on the watched rows after each round."""

    def __init__(
        self, training: Sample, watched: Sample | None, settings: JsonDict, min_distinct: int = 1
    ) -> None:
        if min_distinct > 1:
            # With copies merged into one row, the rows that LightGBM counts in a leaf are distinct.
            rows = len(training.labels)
            weights = weights_on_originals(training.weights, find_originals(training))
            training = training.with_weights(weights).nonzero_rows()
            min_leaf = settings["min_data_in_leaf"] * len(training.labels) // rows
            settings = settings | {"min_data_in_leaf": max(min_distinct, min_leaf)}

        lightgbm = _import_lightgbm()
        dataset = lightgbm.Dataset(
            training.features.values,
            training.labels,
            weight=training.weights,
            categorical_feature=training.features.levels.nonzero()[0].tolist(),
            params=settings,
        )
        self.booster = lightgbm.Booster(settings, dataset)
        self.is_watching = watched is not None
        if watched is not None:
            validation = dataset.create_valid(
                watched.features.values, watched.labels, watched.weights, params=settings
            )
            self.booster.add_valid(validation, "watched")

        self.levels = training.features.levels
        self.classes = training.classes
        self.deadline = training.deadline
        self.min_distinct = min_distinct
        self.rounds = 0
        self.has_ended = False
        self._losses: list[float] = []

    def advance(self, until: int) -> None:
        """Boost up to this round, unless no split is left or the deadline passes."""
        _silence_this_thread()
        while self.rounds < until and not self.has_ended:
            cannot_split = self.booster.update()
            self.rounds += 1
            if self.is_watching:
                loss = self.booster.eval_valid()[0][2]  # after the names of the set and the metric
                self._losses.append(loss)
            self.has_ended = cannot_split or time.monotonic() > self.deadline

    def losses_up_to(self, rounds: int) -> list[float]:
        """The loss after each round. That of a run that has ended stays as it was."""
        return self._losses + self._losses[-1:] * (rounds - self.rounds)

    def trees(self, rounds: int) -> Trees:
        """The trees of the first rounds."""
        text = self.booster.model_to_string(num_iteration=rounds)
        trees = read_trees(text, self.classes)
        if self.min_distinct == 1:
            return trees
        # LightGBM only estimates a leaf's rows, from their Hessians, when it chooses a split.
        leaf_rows = read_field(text, "leaf_count")
        return without_thin_leaves(trees, leaf_rows, self.min_distinct, self.levels)


def rank_columns(sample: Sample) -> Array:
    """The columns that a quick booster splits on, by falling gain."""
    sample = replace(sample, seed=0).nonzero_rows(RANKING_ROWS)  # so that members can share it
    quick = Boosting(rate=0.3, leaves=15, features=0.5, bins=31)
    settings = quick._settings(sample)
    run = _Run(sample, None, settings)
    run.advance(max(FEWEST_RANKING_ROUNDS, RANKING_TREES // settings["num_class"]))
    gains = run.booster.feature_importance("gain")
    return (-gains).argsort(kind="stable")[: np.count_nonzero(gains)]


def _import_lightgbm() -> ModuleType:
    try:
        return import_without("lightgbm", UNNEEDED_BY_LIGHTGBM)
    except OSError as error:
        refuse_missing_openmp("LightGBM", error)
        raise InputError(
            f"cannot load LightGBM ({describe_error(error)}); install it again"
        ) from error


def _silence_this_thread() -> None:
    """LightGBM prints to stdout from any thread in which it has not yet read a `verbosity`.

    A tiny dataset has it read one. Resetting a booster's own might restart its random draws.
    """
    _import_lightgbm().Dataset(np.eye(2), params={"verbosity": -1}).construct()


def _watched_rows(sample: Sample) -> Array:
    """Whether each row is held out for early stopping."""
    rows = len(sample.labels)
    is_watched = np.zeros(rows, bool)
    count = min(round(WATCHED_SHARE * rows), MOST_WATCHED)
    if count >= FEWEST_WATCHED:
        fold = hold_out(sample, count, sample.seed)
        # A class that only held-out rows have must be trained on after all.
        is_watched[fold.test] = np.isin(sample.labels[fold.test], sample.labels[fold.train])
    return is_watched
