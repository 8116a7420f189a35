"""The pipeline, and each member, as scikit-learn estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import threads
from mcs_cli.data.features import Features, Labelled
from mcs_cli.data.schema import Schema
from mcs_cli.members import (
    bp,
    c45,
    evidential_net,
    forest,
    knn,
    logistic,
    lssvm,
    naive_bayes,
    outside,
    prototype_net,
    svm,
)
from mcs_cli.pools.training import Recipes
from mcs_cli.system.method import STAGES, Method
from mcs_cli.system.system import System


class _Classifier(ClassifierMixin, BaseEstimator):
    """X is an array of numbers, or a DataFrame whose other columns are nominal. NaN is missing."""

    random_state: Any

    def _choices(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        y, table = _labels(y), self._table(X, reset=True)
        if len(y) != len(table):
            raise InputError(f"X has {len(table)} rows and y has {len(y)}; give one label a row")
        codes, found = pd.factorize(y)  # in order of first appearance, so spelling decides nothing
        self._order = np.argsort(found)
        self.classes_ = np.asarray(found[self._order], y.dtype)
        method = Method.of(self._choices()).on(self._schema.names, len(found))
        method.stages.require_usable()
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        with threads(getattr(self, "n_jobs", None)) as mapper:
            recipes = Recipes(method, Labelled(table, codes, len(found)), int(seed), mapper)
            self.system_ = System.train(method, recipes)
        return self

    def predict(self, X: Any) -> Array:
        """The top class, also where the rule abstains; `abstains` tells those rows."""
        best = self._decide(X).best
        return self.classes_[self._order.argsort()].take(best)

    def predict_proba(self, X: Any) -> Array:
        """The fused scores, scaled to sum to 1. The winner of a tie leads by 1e-9."""
        decision = self._decide(X)
        scores = normalise(decision.scores)
        if decision.tied:
            first = self._order[scores[:, self._order].argmax(axis=1)]
            losers = np.flatnonzero(first != decision.best)
            scores[losers, decision.best[losers]] += 1e-9
            scores = normalise(scores)
        return scores.take(self._order, axis=1)

    def abstains(self, X: Any) -> Array:
        return self._decide(X).silent

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _decide(self, X: Any) -> Decision:
        check_is_fitted(self, "system_")
        return self.system_.decide(self._table(X, reset=False))

    def _table(self, X: Any, reset: bool) -> Features:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            if reset:
                self._schema = Schema.of(X)
            table = self._schema.table(X)
            if not table.values.size or np.isinf(table.values).any():
                raise InputError("X must have rows and columns, and no infinite value")
            return table
        if not reset and self._schema.nominal:
            names = getattr(self, "feature_names_in_", None)
            return self._table(pd.DataFrame(X, columns=names), reset)
        values = X
        # scikit-learn's checks take longer than a small net's training, and these rows need none.
        alike = _plain(X, 2, "f") and (reset or X.shape[1] == self.n_features_in_)
        if not alike or hasattr(self, "feature_names_in_") or np.isinf(X).any():
            values = validate_data(self, X, reset=reset, dtype=float, ensure_all_finite="allow-nan")
        if reset:
            width = values.shape[1]
            self.n_features_in_: int = width
            self._schema = Schema([*map(str, range(width))], [None] * width)
        return Features.of_numbers(values)


def _plain(array: Any, dimensions: int, kinds: str) -> bool:
    exact = type(array) is np.ndarray and array.ndim == dimensions
    return exact and array.dtype.kind in kinds and array.size > 0


def _labels(y: Any) -> Array:
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if not _plain(y, 1, "biuU"):
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        if pd.isna(y).any():
            raise InputError("y has missing labels; drop those rows")
        check_classification_targets(y if y.dtype.kind == "f" else np.tile(pd.unique(y), 2))
    return y


@dataclass(eq=False, repr=False)
class Ensemble(_Classifier):
    """Each stage is given as in a spec. A member may also be any scikit-learn-style classifier.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Ensemble("c45", pool={"name": "bagging", "size": 9}, fusion="vote").fit(X, y).predict(X[:2])
    array([0, 0])
    """

    member: Any = "bp"
    pool: Any = None
    select: Any = None
    correct: Any = None
    fusion: Any = "mean"
    distil: Any = None
    random_state: Any = 0
    n_jobs: int | None = None

    def _choices(self) -> Mapping[str, Any]:
        return {stage: getattr(self, stage) for stage in STAGES}


@dataclass(kw_only=True, eq=False, repr=False)
class _Alone(_Classifier):
    """One member on all rows. Its options are those of the class that it is mixed with."""

    catalog_name: ClassVar[str]
    random_state: Any = 0

    def _choices(self) -> Mapping[str, Any]:
        return {"member": self}

    @property
    def n_iter_(self) -> int:
        """The steps that training took, for a member that takes steps."""
        check_is_fitted(self, "system_")
        model = self.system_.state["members"][0]["model"] or {}
        if "steps" not in model:
            raise AttributeError(f"{type(self).__name__} is not trained in steps")
        return model["steps"]


@dataclass(kw_only=True, eq=False, repr=False)
class BPClassifier(_Alone, bp.BP):
    catalog_name = "bp"


@dataclass(kw_only=True, eq=False, repr=False)
class EvidentialNetClassifier(_Alone, evidential_net.EvidentialNet):
    catalog_name = "evidential-net"


@dataclass(kw_only=True, eq=False, repr=False)
class PrototypeNetClassifier(_Alone, prototype_net.PrototypeNet):
    catalog_name = "prototype-net"


@dataclass(kw_only=True, eq=False, repr=False)
class LogisticClassifier(_Alone, logistic.Logistic):
    catalog_name = "logistic"


@dataclass(kw_only=True, eq=False, repr=False)
class NaiveBayesClassifier(_Alone, naive_bayes.NaiveBayes):
    catalog_name = "naive-bayes"


@dataclass(kw_only=True, eq=False, repr=False)
class SwarmNaiveBayesClassifier(_Alone, naive_bayes.SwarmNaiveBayes):
    catalog_name = "pso-naive-bayes"


@dataclass(kw_only=True, eq=False, repr=False)
class KNNClassifier(_Alone, knn.KNN):
    catalog_name = "knn"


@dataclass(kw_only=True, eq=False, repr=False)
class SVMClassifier(_Alone, svm.SVM):
    catalog_name = "svm"


@dataclass(kw_only=True, eq=False, repr=False)
class LSSVMClassifier(_Alone, lssvm.LSSVM):
    catalog_name = "lssvm"


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedLSSVMClassifier(_Alone, lssvm.BoostedLSSVM):
    catalog_name = "adaboost-lssvm"


@dataclass(kw_only=True, eq=False, repr=False)
class C45Classifier(_Alone, c45.C45):
    catalog_name = "c45"


@dataclass(kw_only=True, eq=False, repr=False)
class ForestClassifier(_Alone, forest.Forest):
    catalog_name = "forest"


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(_Alone, outside.CART):
    catalog_name = "tree"
