"""Gradient-boosted trees: fitted by LightGBM (Ke et al. 2017), and kept as our own arrays."""

import time
from types import ModuleType
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, JsonDict, softmax
from mcs_cli.core.bounds import Count, Portion
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.openmp import refuse_missing_openmp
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
UNWATCHED_LENGTH = 6  # of training, with too few rows to watch
# LightGBM's usual settings would leave a small table with hardly a split.
SMALL_TABLE_LEAVES = 40  # `min_leaf` is lowered until the rows can fill this many leaves
FINE_BINS_UP_TO = 1000  # rows, with which a bin may hold a single row
ALL_ROWS_UP_TO = 20  # rows, with which no tree is grown on a mere sample


class Boosting(Member[Trees]):
    """LightGBM's gradient-boosted trees, stopped early on a tenth of the training rows."""

    rounds: Annotated[Count, "at most"] = 1000
    rate: Annotated[Portion, "the learning rate"] = 0.06
    leaves: Annotated[int, Ge(2), Le(4096), "in a tree at most"] = 31
    min_leaf: Annotated[Count, "rows in a leaf at least; fewer on small data"] = 20
    rows: Annotated[Portion, "the share of rows for each tree"] = 0.8
    features: Annotated[Portion, "the share of columns for each tree"] = 0.6
    extra: Annotated[bool, "random cuts, and categories as they are however many"] = False
    max_rows: Annotated[Count | None, "train on a sample of this many rows"] = None
    min_distinct: MinDistinct = 1

    @property
    def most_levels(self) -> int | None:  # type: ignore[override]
        return None if self.extra else MOST_LEVELS

    def fit(self, sample: Sample) -> Trees:
        sample = sample.nonzero_rows(self.max_rows)
        is_watched = _watched_rows(sample)
        training = sample.rows(np.flatnonzero(~is_watched))
        watched = sample.rows(np.flatnonzero(is_watched))
        settings = self._settings(sample)
        if self.min_distinct == 1:
            return read_trees(self._boost(training, watched, settings), sample.classes)

        # With copies merged into one row, the rows that LightGBM counts in a leaf are distinct.
        weights = weights_on_originals(training.weights, find_originals(training))
        distinct = training.with_weights(weights).nonzero_rows()
        min_leaf = settings["min_data_in_leaf"] * len(distinct.labels) // len(training.labels)
        settings["min_data_in_leaf"] = max(self.min_distinct, min_leaf)
        text = self._boost(distinct, watched, settings)
        # LightGBM only estimates a leaf's rows, from their Hessians, when it chooses a split.
        leaf_rows = read_field(text, "leaf_count")
        trees = read_trees(text, sample.classes)
        return without_thin_leaves(trees, leaf_rows, self.min_distinct, sample.features.levels)

    def _boost(self, training: Sample, watched: Sample, settings: JsonDict) -> str:
        """LightGBM's model text, up to the round that was best on the watched rows."""
        lightgbm = _import_lightgbm()
        dataset = lightgbm.Dataset(
            training.features.values,
            training.labels,
            weight=training.weights,
            categorical_feature=training.features.levels.nonzero()[0].tolist(),
            params=settings,
        )
        booster = lightgbm.Booster(settings, dataset)
        is_watching = len(watched.labels) > 0
        if is_watching:
            validation = dataset.create_valid(
                watched.features.values, watched.labels, watched.weights, params=settings
            )
            booster.add_valid(validation, "watched")
            rounds = self.rounds
        else:
            rounds = min(self.rounds, round(UNWATCHED_LENGTH / self.rate))

        least_loss = np.inf
        best_round = 1
        for current_round in range(1, rounds + 1):
            cannot_split = booster.update()
            if is_watching:
                loss = booster.eval_valid()[0][2]  # after the names of the set and the metric
                if loss < least_loss:
                    least_loss = loss
                    best_round = current_round
            else:
                best_round = current_round
            has_stalled = current_round - best_round > PATIENCE / self.rate
            if cannot_split or has_stalled or time.monotonic() > training.deadline:
                break
        return booster.model_to_string(num_iteration=best_round)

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


def _import_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        refuse_missing_openmp("LightGBM", error)
        raise InputError(
            f"cannot load LightGBM ({describe_error(error)}); install it again"
        ) from error
    return lightgbm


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
