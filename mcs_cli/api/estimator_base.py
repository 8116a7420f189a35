"""What makes a method a scikit-learn classifier."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array, Plain, normalise, take_rows
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import threads
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList, Features, Labelled, relative_weights
from mcs_cli.data.frame import as_words, cells_of
from mcs_cli.data.kinds import Overrides
from mcs_cli.data.schema import Schema
from mcs_cli.data.settling import Declarations, dataset_of
from mcs_cli.data.spelling import spelt
from mcs_cli.io.dataframes import as_table, features_of, frame_of, is_dataframe
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.outside import as_plain
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import System

log = logging.getLogger(__name__)

THREADED_ROWS = 20_000  # fewer are predicted before threads would have started


class Classifier(ClassifierMixin, BaseEstimator):
    random_state: Any

    def _choices(self) -> Mapping[str, object]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Fit to all rows.

        Parameters
        ----------
        X : array, sparse matrix, list of dicts, or pandas or polars DataFrame
            NaN is missing. A DataFrame's columns get the kinds that a file's would.
        y : array of labels
        sample_weight : array, optional
            How much each row counts in training, relative to the others. With 0 it is as if absent.
        groups : array, optional
            Rows that share a value are never separated by an inner fold.
        """
        method = Method.of(self._choices())
        schema, rows = self._training_rows(as_table(X), y, sample_weight, groups, method.wants_raw)
        method = method.on(schema.inputs, rows.class_list, len(rows.labels))
        method.combiner.require_usable()
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        with threads(getattr(self, "n_jobs", None)) as mapper:
            system = System.fit(
                method, PoolFit(method.members, method.pool, rows, int(seed), mapper)
            )
        self._method: Method | Plain = method
        return self._holding(system, schema)

    def predict(self, X: Any) -> Array:
        """Each row's class, also where the rule abstains; `abstains` tells those rows."""
        best = self._decide(X).best
        return self.system_.class_list.labels.take(best)

    def predict_proba(self, X: Any) -> Array:
        """The fused scores for `classes_`, summing to 1. The winner of a tie leads by 1e-9."""
        decision = self._decide(X)
        scores = normalise(decision.scores)
        if decision.tied and "decide" not in self.system_.combiner.combiner.steps:
            first = self._order[scores[:, self._order].argmax(axis=1)]
            losers = np.flatnonzero(first != decision.best)
            scores[losers, decision.best[losers]] += 1e-9
            scores = normalise(scores)
        return scores.take(self._order, axis=1)

    def predict_set(self, X: Any) -> Array:
        """Boolean (row, class): each row's set of classes, as `decide` with `coverage` makes."""
        decision = self._decide(X)
        return decision.against(decision.best).as_sets().take(self._order, axis=1)

    def abstains(self, X: Any) -> Array:
        """Whether the rule would give no answer on each row."""
        return self._decide(X).silent

    def save(self, path: str | Path) -> None:
        """Write a model file, for `mcs predict` and `mcs_cli.load`."""
        check_is_fitted(self, "system_")
        method = self._method if isinstance(self._method, dict) else self._method.describe()
        SavedModel(self.system_, self._schema, as_plain(method)).save(Path(path))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _holding(self, system: System, schema: Schema) -> Self:
        self.system_, self._schema = system, schema
        self._warned: set[tuple[str, str]] = set()
        self._order = system.class_list.labels.argsort()
        self.classes_ = system.class_list.labels[self._order]
        return self

    def _training_rows(
        self, X: Any, y: Any, sample_weight: Any, groups: Any, wants_raw: bool
    ) -> tuple[Schema, Labelled]:
        self._by_name = False
        targets = _targets(y)
        if is_dataframe(X):
            validate_data(self, X, reset=True, skip_check_array=True)
            table = X if hasattr(X, "iloc") else X.to_pandas()
        else:
            table = self._numbers(X, reset=True)
        if len(table) != len(targets) or not len(table):
            raise InputError(
                f"X has {len(table)} rows and y has {len(targets)}; give one label a row"
            )
        raw = _raw(X) if wants_raw else None
        weights = _weights(sample_weight, targets)
        if groups is not None:
            groups = as_words(cells_of(_per_row(groups, targets, "groups").tolist())).codes

        kept: Array | slice = slice(None)
        if weights is not None and not weights.all():  # so that they settle nothing either
            kept = np.flatnonzero(weights)
            table = getattr(table, "iloc", table)[kept]
            raw = None if raw is None else getattr(raw, "iloc", raw)[kept]
        labels, class_list = _classes(targets, kept)
        groups = take_rows(groups, kept)

        if is_dataframe(table):
            dataset = self._dataset(table, labels, class_list, has_groups=groups is not None)
            schema = dataset.schema
            features = dataset.rows.features
            groups = dataset.groups if groups is None else groups
        else:
            schema = Schema.of_numbers(table.shape[1])
            features = Features.of_numbers(table)
        if raw is not None:
            features = replace(features, raw=raw)
        weights = relative_weights(take_rows(weights, kept))
        return schema, Labelled(features, labels, class_list, groups, weights)

    def _dataset(
        self, table: Any, labels: Array, class_list: ClassList, has_groups: bool
    ) -> Dataset:
        """A DataFrame's columns are settled as a file's would be."""
        frame = frame_of(table)
        nominal = frame.declared.nominal
        kept = nominal.union(str(name) for name in getattr(self, "keep", None) or ())
        declared = Declarations(nominal, kept, has_groups=has_groups)
        dataset = dataset_of(frame, labels, class_list, Overrides(), declared)
        for note in dataset.notes:
            log.warning(note)
        schema = replace(dataset.schema, header=list(frame.columns))
        return replace(dataset, schema=schema).without_rare_categories()

    def _decide(self, X: Any) -> Decision:
        if not hasattr(self, "system_"):
            check_is_fitted(self, "system_")
        table = as_table(X)
        features = self._features(table, are_records=table is not X)
        if self.system_.wants_raw:
            features = replace(features, raw=_raw(table))
        jobs = getattr(self, "n_jobs", None) if len(features) > THREADED_ROWS else None
        with threads(jobs) as mapper:
            return self.system_.predict(features, mapper)

    def _features(self, X: Any, are_records: bool) -> Features:
        """Records, and any table for a loaded model, are matched by name."""
        schema = self._schema
        by_name = self._by_name or are_records
        if is_dataframe(X):
            if are_records and not schema.header:
                raise InputError("the model's columns have no names; give an array, not records")
            if not by_name:
                validate_data(self, X, reset=False, skip_check_array=True)
            return features_of(X, schema, by_name, self._warned)
        if schema.is_plain:
            return Features.of_numbers(self._numbers(X, reset=False))
        import pandas as pd

        table = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
        return features_of(table, schema, False, self._warned)

    def _numbers(self, X: Any, reset: bool) -> Array:
        # scikit-learn's checks take longer than a small net's training, and these rows need none.
        alike = _plain(X, 2, "f") and (reset or X.shape[1] == self.n_features_in_)
        named = hasattr(self, "feature_names_in_") and not self._by_name
        if not alike or named or np.isinf(X).any():
            X = validate_data(
                self,
                X,
                reset=reset,
                dtype=float,
                accept_sparse="csr",
                ensure_all_finite="allow-nan",
            )
        if reset:
            self.n_features_in_: int = X.shape[1]
        return X.toarray() if hasattr(X, "toarray") else X


def _plain(array: Any, dimensions: int, kinds: str) -> bool:
    exact = type(array) is np.ndarray and array.ndim == dimensions
    return exact and array.dtype.kind in kinds and array.size > 0


def _raw(X: Any) -> Any:
    if is_dataframe(X):
        return X if hasattr(X, "iloc") else X.to_pandas()
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)


def _targets(y: Any) -> Array:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if _plain(y, 1, "biuU"):
        return y
    import pandas as pd

    y = column_or_1d(y, warn=True)
    assert_all_finite(y, input_name="y")
    if pd.isna(y).any():
        raise InputError("y has missing labels; drop those rows")
    check_classification_targets(y if y.dtype.kind == "f" else np.tile(pd.unique(y), 2))
    return y


def _classes(targets: Array, kept: Array | slice) -> tuple[Array, ClassList]:
    """The kept rows' codes. A class that only other rows have is listed, as the last to appear."""
    values, codes = np.unique(targets, return_inverse=True)
    codes = codes[kept]
    first_rows = np.full(len(values), len(codes))
    first_rows[codes[::-1]] = np.arange(len(codes))[::-1]
    appearance = first_rows.argsort(kind="stable")
    names = [spelt(value) for value in values[appearance].tolist()]
    class_list, labels = ClassList.of(names, appearance.argsort()[codes])
    in_order = values[appearance][class_list.first.argsort()]
    return labels, ClassList(class_list.names, class_list.first, class_list.positive, in_order)


def _per_row(values: Any, labels: Array, name: str) -> Array:
    found = np.asarray(values)
    if found.shape != labels.shape:
        raise InputError(f"{name} has the shape {found.shape}, but there are {len(labels)} rows")
    return found


def _weights(given: Any, labels: Array) -> Array | None:
    if given is None:
        return None
    weights = check_array(
        _per_row(given, labels, "sample_weight"), ensure_2d=False, dtype=float, copy=True
    )
    if weights.min() < 0 or not weights.any():
        raise InputError(
            "sample_weight must not be negative, and at least one weight must be non-zero"
        )
    return weights
