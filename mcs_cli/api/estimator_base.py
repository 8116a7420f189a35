"""The base of mcs's estimators: what makes a method into a scikit-learn classifier."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mcs_cli.combine.labelling import Decision
from mcs_cli.core.advice import NO_SETTINGS, Interface, advising_for
from mcs_cli.core.arrays import Array, JsonDict, normalise, take_rows
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import threads
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList, Features, LabelledRows, relative_weights
from mcs_cli.data.frame import ColumnLookup, as_text_column, cells_from_values
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.profile import Profile
from mcs_cli.data.schema import Schema, Warned
from mcs_cli.data.settling import UserDeclarations, build_dataset
from mcs_cli.data.spelling import as_text
from mcs_cli.data.views import match_views
from mcs_cli.io.dataframes import (
    features_from_dataframe,
    frame_from_dataframe,
    is_dataframe,
    records_as_dataframe,
)
from mcs_cli.pools.training import PoolFit
from mcs_cli.registry.components import ComponentBase
from mcs_cli.registry.estimator_names import as_plain
from mcs_cli.system.method import Method
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import System
from mcs_cli.system.training_record import TrainingRecord

log = logging.getLogger(__name__)

# An array, a sparse matrix, records, or a pandas or polars DataFrame. They have no type in common.
TableLike = Any
Seed = int | np.integer[Any] | np.random.RandomState | None
# A name, a mapping of `name` and options, or the user's own function, class or instance.
StageChoice = str | Mapping[str, object] | Callable[..., object] | ComponentBase
ViewChoices = Mapping[str, str | slice | Sequence[str] | Sequence[int]]

THREADED_ROWS = 20_000  # fewer are predicted before threads would have started
TIE_LEAD = 1e-9  # added to the winner of a tie, so that argmax agrees with `predict`


class Classifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that fits the method that a subclass's `_choices` describe."""

    random_state: Seed

    # Set by fitting, or by loading a model file.
    system_: System
    classes_: Array
    n_features_in_: int
    _method: Method | JsonDict  # a loaded model has only the description
    _schema: Schema
    _training: TrainingRecord | None
    _by_name: bool  # whether a DataFrame's columns are found by name, and others ignored
    _order: Array  # for each of `classes_`, its position in the system's class list
    _warned: Warned  # the warnings about columns that have been logged already

    def _choices(self) -> Mapping[str, object]:
        """The choice for each stage, as a spec would give it."""
        raise NotImplementedError

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the members, and any later steps, to the rows of X. Returns the estimator.

        Parameters
        ----------
        X : array, sparse matrix, list of dicts or of texts, or pandas or polars DataFrame
            NaN is missing. A DataFrame's columns are read as numbers, dates, categories or text,
            by the same rules as a file's.
        y : array
            Each row's class.
        sample_weight : array, optional
            How much each row counts in training, relative to the others. A row of weight 0 is
            left out.
        groups : array, optional
            Rows that share a value, such as a patient's id, stay together in the cross-validation
            that is done within training.
        """
        method = Method.of(self._choices())
        self._by_name = False
        schema, rows = self._training_rows(
            _texts_as_table(records_as_dataframe(X)), y, sample_weight, groups, method.wants_raw
        )
        schema = _with_views(schema, getattr(self, "views", None))
        method = method.for_dataset(schema, rows.class_list, len(rows.labels))
        method.combiner.require_usable()

        seed = _as_int_seed(self.random_state)
        with threads(getattr(self, "n_jobs", None)) as mapper:
            pool = PoolFit(method.members, method.pool, rows, seed, mapper)
            system = System.fit(method, pool)
        self._method = method
        self._training = TrainingRecord(len(rows.labels), Profile.of(rows.features))
        self._set_system(system, schema)
        return self

    def predict(self, X: TableLike) -> Array:
        """Each row's predicted class, even where the rule would abstain; see `abstains`."""
        decision = self._decide(X)
        return self.system_.class_list.labels.take(decision.best)

    def predict_proba(self, X: TableLike) -> Array:
        """Each row's fused scores, which sum to 1, in the order of `classes_`.

        In a tie, the predicted class gets 1e-9 more, so that argmax agrees with `predict`.
        """
        decision = self._decide(X)
        scores = normalise(decision.scores)
        # With a decider the answer need not have the top score, and the scores are left alone.
        if decision.tied and self.system_.fitted.combiner.decider is None:
            by_argmax = self._order[scores[:, self._order].argmax(axis=1)]
            rows = np.flatnonzero(by_argmax != decision.best)
            scores[rows, decision.best[rows]] += TIE_LEAD
            scores = normalise(scores)
        return scores.take(self._order, axis=1)

    def predict_set(self, X: TableLike) -> Array:
        """Each row's prediction set, as booleans (row, class) in the order of `classes_`.

        For conformal sets, fit an `Ensemble` with `decide={"coverage": 0.9}` or the like.
        """
        decision = self._decide(X)
        answers = decision.to_answers(decision.best)  # the sets do not depend on the true classes
        return answers.as_sets().take(self._order, axis=1)

    def abstains(self, X: TableLike) -> Array:
        """For each row, whether the rule would give no answer, as under its option `abstain`."""
        return self._decide(X).abstains

    def save(self, path: str | Path) -> None:
        """Write a model file, for `mcs predict` and `mcs_cli.load`."""
        check_is_fitted(self, "system_")
        _require_named_searches(self.system_)
        method = self._method if isinstance(self._method, dict) else self._method.describe()
        saved = SavedModel(self.system_, self._schema, as_plain(method), self._training)
        saved.save(Path(path))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def _set_system(self, system: System, schema: Schema) -> None:
        """Become a fitted estimator that predicts with this system."""
        self.system_ = system
        self._schema = schema
        self._warned = set()
        self._order = system.class_list.labels.argsort()
        self.classes_ = system.class_list.labels[self._order]

    def _training_rows(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups: ArrayLike | None,
        wants_raw: bool,
    ) -> tuple[Schema, LabelledRows]:
        """Check the arguments of `fit`, and settle what each column means."""
        targets = _checked_targets(y)
        table = self._training_table(X, len(targets))
        weights = _checked_weights(sample_weight, targets)
        group_codes = _group_codes(groups, targets)
        raw = _raw_table(X) if wants_raw else None

        # Rows of weight 0 are dropped first, so that they have no part in settling the columns.
        kept: Array | slice = slice(None)
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            table = _rows_of(table, kept)
            if raw is not None:
                raw = _rows_of(raw, kept)
        labels, class_list = _encode_classes(targets, kept)
        group_codes = take_rows(group_codes, kept)
        weights = relative_weights(take_rows(weights, kept))

        if is_dataframe(table):
            dataset = self._dataset(table, labels, class_list, has_groups=groups is not None)
            schema = dataset.schema
            features = dataset.rows.features
            if group_codes is None:
                group_codes = dataset.groups
        else:
            schema = Schema.of_numbers(table.shape[1])
            features = Features.of_numbers(table)
        if raw is not None:
            features = replace(features, raw=raw)
        return schema, LabelledRows(features, labels, class_list, group_codes, weights)

    def _training_table(self, X: TableLike, label_count: int) -> TableLike:
        """X as a pandas DataFrame or an array of floats. Its columns are noted for predicting."""
        if is_dataframe(X):
            validate_data(self, X, reset=True, skip_check_array=True)
            table = _as_pandas(X)
        else:
            table = self._checked_numbers(X, reset=True)
        if len(table) != label_count or not len(table):
            raise InputError(
                f"X has {len(table)} rows and y has {label_count}; give one label a row"
            )
        return table

    def _dataset(
        self, table: TableLike, labels: Array, class_list: ClassList, has_groups: bool
    ) -> Dataset:
        """A DataFrame as a dataset, with its columns settled as a file's would be."""
        frame = frame_from_dataframe(table)
        nominal = frame.declared.nominal
        names_to_keep = [str(name) for name in getattr(self, "keep", None) or ()]
        lookup = ColumnLookup(frame.columns, "X")
        text = [lookup.require(str(name)) for name in getattr(self, "text", None) or ()]
        kept = nominal.union(names_to_keep)
        declared = UserDeclarations(nominal, kept, has_groups=has_groups, text=text)
        parameters = [name for name in ("keep", "text") if hasattr(self, name)]
        with advising_for(Interface(parameters=parameters)):
            dataset = build_dataset(frame, labels, class_list, SpellingOverrides(), declared)
        for note in dataset.notes:
            log.warning(note)
        schema = replace(dataset.schema, header=list(frame.columns))
        return replace(dataset, schema=schema).without_rare_categories()

    def _decide(self, X: TableLike) -> Decision:
        """The system's decision on each row of X."""
        if not hasattr(self, "system_"):  # scikit-learn's check is slow beside one row's prediction
            check_is_fitted(self, "system_")
        table = records_as_dataframe(X, needs_types=self.system_.wants_raw)
        with advising_for(NO_SETTINGS):
            features = self._features(table, are_records=table is not X)
        if self.system_.wants_raw:
            features = replace(features, raw=_raw_table(table))
        jobs = None
        if len(features) > THREADED_ROWS:
            jobs = getattr(self, "n_jobs", None)
        with threads(jobs) as mapper:
            return self.system_.predict(features, mapper)

    def _features(self, table: TableLike, are_records: bool) -> Features:
        """Rows to predict, coded as the training rows were.

        Columns are matched by name for records and for a loaded model. Otherwise they must be
        those of training, as in scikit-learn.
        """
        schema = self._schema
        if is_dataframe(table):
            if are_records and not schema.header:
                raise InputError("the model's columns have no names; give an array, not records")
            by_name = self._by_name or are_records
            if not by_name:
                validate_data(self, table, reset=False, skip_check_array=True)
            return features_from_dataframe(table, schema, by_name, self._warned)
        if schema.is_plain:
            return Features.of_numbers(self._checked_numbers(table, reset=False))

        # An array, for a model with categories or dates: its cells may be text.
        import pandas as pd

        frame = pd.DataFrame(_dense(table))
        return features_from_dataframe(frame, schema, by_name=False, warned=self._warned)

    def _checked_numbers(self, X: TableLike, reset: bool) -> Array:
        """X as a dense array of floats. `reset` is true in training, as in scikit-learn."""
        if not self._can_skip_checks(X, reset):
            X = validate_data(
                self,
                X,
                reset=reset,
                dtype=float,
                accept_sparse="csr",
                ensure_all_finite="allow-nan",
            )
        if reset:
            self.n_features_in_ = X.shape[1]
        return _dense(X)

    def _can_skip_checks(self, X: TableLike, reset: bool) -> bool:
        """Whether X would pass scikit-learn's checks, which take longer than a small net's fit."""
        if not _is_plain_array(X, dimensions=2, dtype_kinds="f"):
            return False
        if not reset and X.shape[1] != self.n_features_in_:
            return False
        if hasattr(self, "feature_names_in_") and not self._by_name:
            return False  # scikit-learn warns of the missing names, or forgets the old ones
        return not np.isinf(X).any()


def _with_views(schema: Schema, views: ViewChoices | None) -> Schema:
    """The schema with views, whose columns are given by a pattern, by names or by positions."""
    if not views:
        return schema
    if not isinstance(views, Mapping):
        raise InputError('`views` is a dict, such as {"radar": "radar_*", "sonar": [4, 5]}')
    names = schema.header or schema.names
    choices = {}
    for view, columns in views.items():
        if isinstance(columns, slice):
            choices[str(view)] = names[columns]
        else:
            choices[str(view)] = [
                _column_name(item, names) for item in np.array(columns, object).flat
            ]
    return replace(schema, views=match_views(choices, names, set(schema.names)))


def _column_name(item: object, names: list[str]) -> str:
    """A column's name or a pattern as it is, and a position as its column's name."""
    if isinstance(item, int | np.integer) and 0 <= int(item) < len(names):
        return names[item]
    return str(item)


def _require_named_searches(system: System) -> None:
    """Refuse a member whose search is not in the catalog, as its file could not be loaded."""
    for member in system.kinds:
        for search in member.users_searches:
            name = search["name"]
            if "." in name:
                raise InputError(f"a file cannot name {name}; register it with its decorator")


def _as_int_seed(random_state: Seed) -> int:
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


def _is_plain_array(value: object, dimensions: int, dtype_kinds: str) -> bool:
    """Whether a value is a NumPy array, of no subclass and not empty, with such a dtype."""
    if type(value) is not np.ndarray:
        return False
    return value.ndim == dimensions and value.dtype.kind in dtype_kinds and value.size > 0


def _texts_as_table(X: TableLike) -> TableLike:
    """A list, a Series or a flat array of strings as a table of one column; else X as it is."""
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    if not is_flat or not isinstance(next(iter(X), None), str):
        return X
    import pandas as pd

    return pd.DataFrame(list(X))


def _dense(table: TableLike) -> TableLike:
    return table.toarray() if hasattr(table, "toarray") else table


def _as_pandas(frame: TableLike) -> TableLike:
    return frame if hasattr(frame, "iloc") else frame.to_pandas()


def _raw_table(X: TableLike) -> TableLike:
    """X as it is handed to a member that prepares its own columns, such as a Pipeline."""
    if is_dataframe(X):
        return _as_pandas(X)
    return np.asarray(_dense(X))


def _rows_of(table: TableLike, rows: Array) -> TableLike:
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


def _checked_targets(y: ArrayLike | None) -> Array:
    """The labels as an array (row,), with none missing and none continuous."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if _is_plain_array(y, dimensions=1, dtype_kinds="biuU"):  # booleans, integers or text
        return np.asarray(y)
    import pandas as pd

    targets = column_or_1d(y, warn=True)
    assert_all_finite(targets, input_name="y")
    if pd.isna(targets).any():
        raise InputError("y has missing labels; drop those rows")
    if targets.dtype.kind == "f":
        check_classification_targets(targets)
    else:
        # The distinct labels are quicker to check. Each is there twice, or scikit-learn would warn
        # that nearly every row is a class.
        check_classification_targets(np.tile(pd.unique(targets), 2))
    return targets


def _encode_classes(targets: Array, kept: Array | slice) -> tuple[Array, ClassList]:
    """The class codes of the kept rows, and the list of classes.

    A class that only other rows have is listed too, as the last to appear.
    """
    values, value_of_row = np.unique(targets, return_inverse=True)
    value_of_row = value_of_row[kept]
    rows = len(value_of_row)

    # Of several writes to one place the last stays, so going backwards leaves the first row.
    first_row_of_value = np.full(len(values), rows)
    first_row_of_value[value_of_row[::-1]] = np.arange(rows)[::-1]
    by_appearance = first_row_of_value.argsort(kind="stable")
    values = values[by_appearance]
    appearance_of_row = by_appearance.argsort()[value_of_row]

    names = [as_text(value) for value in values.tolist()]
    class_list, labels = ClassList.from_names(names, appearance_of_row)
    value_of_code = values[class_list.appearance_ranks]
    with_values = ClassList(
        class_list.names, class_list.by_appearance, class_list.positive, value_of_code
    )
    return labels, with_values


def _one_per_row(values: ArrayLike, targets: Array, name: str) -> Array:
    """The argument `name` as an array, refused unless it has a value for each label."""
    array = np.asarray(values)
    if array.shape != targets.shape:
        raise InputError(f"{name} has the shape {array.shape}, but there are {len(targets)} rows")
    return array


def _group_codes(groups: ArrayLike | None, targets: Array) -> Array | None:
    """A code for each row's group. Groups are told apart as they are in a file's column."""
    if groups is None:
        return None
    cells = cells_from_values(_one_per_row(groups, targets, "groups").tolist())
    return as_text_column(cells).codes


def _checked_weights(sample_weight: ArrayLike | None, targets: Array) -> Array | None:
    if sample_weight is None:
        return None
    weights = _one_per_row(sample_weight, targets, "sample_weight")
    weights = check_array(weights, ensure_2d=False, dtype=float, copy=True)
    if weights.min() < 0 or not weights.any():
        raise InputError(
            "sample_weight must not be negative, and at least one weight must be non-zero"
        )
    return weights
