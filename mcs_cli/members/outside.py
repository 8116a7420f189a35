"""Members that scikit-learn, or any library in its style, fits and applies."""

from collections.abc import Callable
from typing import Any, NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, Plain, normalise, one_hot
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.folds import Fold, cross_predict, cut, with_every_class
from mcs_cli.data.spelling import match, spelt
from mcs_cli.members import margins, outside_boosters
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.outside_boosters import CATEGORY_OPTIONS
from mcs_cli.registry.outside import build, with_classes

CALIBRATION_FOLDS = 3
CALIBRATION_ROWS = 3000  # enough for a slope and a shift for each class
QUADRATIC = ("SVC", "NuSVC", "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading")
NEED_NON_NEGATIVE = ("MultinomialNB", "ComplementNB")
READ_COLUMNS = ("ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
KEEP_ROWS = (
    "Neighbors",
    "SVC",
    "GaussianProcess",
    "LabelPropagation",
    "LabelSpreading",
    "Nystroem",
    "KernelPCA",
    "KNNImputer",
    "Isomap",
    "LocallyLinearEmbedding",
)


class OutsideState(TypedDict):
    encoding: Encoding | None  # None if it takes categories, or the columns as the user gave them
    estimator: Any
    labels: list[str]  # what it was told that each class is called
    categories: NotRequired[outside_boosters.Categories]
    calibration: NotRequired[margins.MarginScaling]  # if it has margins and no probabilities


class Outside(Member[OutsideState]):
    """It sees the user's own labels, and scaled numbers unless it prepares the columns itself."""

    def __init__(self, target: Callable[..., Any], options: Plain) -> None:
        self.target = target
        self.options = with_classes(options)  # a worker could not import a plug-in's by name
        estimator = build(target, self.options)
        self.parts = {type(part).__name__ for part in _parts(estimator)}
        self.library = outside_boosters.library_of(estimator)
        self.takes_categories = outside_boosters.takes_categories(estimator, options)
        self.listed_categories = outside_boosters.listed_categories(options) or []
        self.own_columns = not self.parts.isdisjoint([*READ_COLUMNS, "FrozenEstimator"])
        for part in _parts(estimator)[1:]:
            if outside_boosters.listed_categories(_settings(part)):
                self.own_columns = True
        names_categories = self.takes_categories and bool(self.listed_categories)
        vars(self).update(
            wants_raw=self.own_columns or names_categories or "Pipeline" in self.parts,
            keeps_rows=any(word in p for p in self.parts - {"LinearSVC"} for word in KEEP_ROWS),
            most_levels=None if self.own_columns or self.takes_categories else self.most_levels,
        )

    def fit(self, sample: Sample) -> OutsideState:
        state = self._fit(sample)
        if _has_margins_alone(state):
            state["calibration"] = self._calibrate(sample, state["estimator"])
        return state

    def predict_proba(self, state: OutsideState, features: Features) -> Array:
        estimator = state["estimator"]
        inputs = _inputs(state, features)
        if hasattr(estimator, "predict_proba"):
            return _probabilities(state, inputs, len(features))
        answers, answer_of_row = np.unique(np.ravel(estimator.predict(inputs)), return_inverse=True)
        votes = _in_our_order(one_hot(answer_of_row, len(answers)), answers, state["labels"])
        if "calibration" not in state:
            return normalise(votes)
        found = _margins(state, inputs)
        return margins.calibrated(state["calibration"], found, votes.argmax(axis=1))

    def is_quadratic(self, rows: int, width: int) -> bool:
        return not self.parts.isdisjoint(QUADRATIC) and rows > 10_000

    def _fit(self, sample: Sample) -> OutsideState:
        from sklearn.utils.validation import has_fit_parameter

        labels = sample.class_list.labels
        if self.library == "xgboost":  # which wants the classes numbered from 0
            labels = labels.argsort().argsort()
        options = self.options
        if self.takes_categories:  # the user's list is of the columns as they were in the file
            options = {k: v for k, v in options.items() if k not in CATEGORY_OPTIONS}
        estimator = build(self.target, options)
        if type(estimator).__name__ != "FrozenEstimator":
            _prepare(estimator, sample.seed, labels)

        extra = {}
        if not sample.is_counted and has_fit_parameter(estimator, "sample_weight"):
            rows = sample.drawn()
            extra["sample_weight"] = rows.weights
        else:
            rows = sample.repeated()

        state = OutsideState(encoding=None, estimator=estimator, labels=[*map(spelt, labels)])
        if self.takes_categories:
            categories = outside_boosters.find_categories(rows.features, self.listed_categories)
            estimator.set_params(**outside_boosters.category_options(estimator, categories))
            state["categories"] = categories
        else:
            state["encoding"] = self._encoding(rows.features)
        estimator.fit(_inputs(state, rows.features), labels[rows.labels], **extra)
        return state

    def _encoding(self, features: Features) -> Encoding | None:
        if self.own_columns:
            if features.raw is None:
                raise ValueError(
                    "it needs whole rows; use a pool that leaves the columns as they are"
                )
            return None
        plain = not features.levels.any() and not features.has_gaps
        if self.wants_raw and plain and features.raw is not None:
            return None
        scale: Scale = "standard" if self.parts.isdisjoint(NEED_NON_NEGATIVE) else "range"
        return fit_encoding(features, scale)

    def _calibrate(self, sample: Sample, fitted: Any) -> margins.MarginScaling:
        """From the margins of copies that did not see the rows."""
        if sample.labels_only:
            return margins.uncalibrated(sample.classes)
        sample = sample.drawn(CALIBRATION_ROWS)
        folds = with_every_class(cut(sample, CALIBRATION_FOLDS, sample.seed), sample)
        if not folds:
            return margins.uncalibrated(sample.classes)

        def held_out_margins(fold: Fold) -> Array:
            state = self._fit(sample.rows(fold.train))
            return _margins(state, _inputs(state, sample.features.rows(fold.test)))

        try:
            rows, found = cross_predict(folds, held_out_margins)
        except ValueError:  # options that suit all rows may not suit fewer, as NuSVC's `nu`
            return margins.uncalibrated(sample.classes)
        weights = sample.weights * _class_weights(fitted, sample)
        return margins.fit_calibration(found, sample.labels[rows], weights[rows])


def _inputs(state: OutsideState, features: Features) -> object:
    if "categories" in state:
        return outside_boosters.as_frame(state["estimator"], features, state["categories"])
    if state["encoding"] is None:
        return features.raw
    return encode(state["encoding"], features).astype(float)


def _probabilities(state: OutsideState, inputs: object, rows: int) -> Array:
    estimator = state["estimator"]
    options = outside_boosters.predict_options(estimator)
    supports = np.asarray(estimator.predict_proba(inputs, **options), float)
    classes = _classes(state)
    if supports.shape != (rows, len(classes)):
        raise ValueError(f"predict_proba gave the shape {supports.shape}, not (rows, classes)")
    if not (np.isfinite(supports).all() and supports.min() >= 0):
        raise ValueError("predict_proba gave NaN, infinite or negative values")
    return normalise(_in_our_order(supports, classes, state["labels"]))


def _has_margins_alone(state: OutsideState) -> bool:
    """Whether it has no probabilities, but margins for just our classes."""
    estimator = state["estimator"]
    if hasattr(estimator, "predict_proba") or not hasattr(estimator, "decision_function"):
        return False
    classes = _classes(state)
    places = match([*map(spelt, classes)], state["labels"])
    return len(classes) == len(places) and bool((places >= 0).all())


def _margins(state: OutsideState, inputs: object) -> Array:
    estimator = state["estimator"]
    classes = _classes(state)
    pairwise = getattr(estimator, "decision_function_shape", None) == "ovo"
    decisions = np.asarray(estimator.decision_function(inputs), float)
    found = margins.by_class(decisions, len(classes), pairwise)
    return _in_our_order(found, classes, state["labels"])


def _classes(state: OutsideState) -> Any:
    """The classes in the order of the estimator's outputs."""
    classes = getattr(state["estimator"], "classes_", None)
    return _as_sorted(state["labels"]) if classes is None else classes


def _in_our_order(values: Array, classes: Any, labels: list[str]) -> Array:
    """From a column for each of the estimator's classes to one for each label, or zeros."""
    places = match([*map(spelt, classes)], labels)
    if (places < 0).all():
        raise ValueError(f"it answers {classes[0]!r}, which is none of the classes")
    return np.where(places < 0, 0, values[:, places])


def _class_weights(estimator: Any, sample: Sample) -> Array:
    """Each row's weight by the estimator's `class_weight`, which calibration must not undo."""
    for part in _parts(estimator):
        wanted = getattr(part, "class_weight", None)
        if wanted == "balanced":
            return 1 / np.bincount(sample.labels, sample.weights)[sample.labels]
        if isinstance(wanted, dict):
            labels = sample.class_list.labels.tolist()
            return np.array([wanted.get(label, 1.0) for label in labels])[sample.labels]
    return np.ones(len(sample.labels))


def _settings(estimator: Any) -> Plain:
    """Its options, and those of the estimators within it as `name__option`."""
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _parts(estimator: Any) -> list[Any]:
    """The estimator, and then those within it."""
    inner = [part for part in _settings(estimator).values() if hasattr(part, "fit")]
    return [estimator, *(part for part in inner if not isinstance(part, type))]


def _as_sorted(labels: list[str]) -> list[str]:
    """As np.unique would have ordered what an estimator was shown."""
    whole = all(label.lstrip("-").isdecimal() for label in labels)
    return sorted(labels, key=int) if whole else sorted(labels)


def _prepare(estimator: Any, seed: int, labels: Array) -> None:
    """Seed it, calm the boosters in it, and spell its class weights as the labels."""
    changes: Plain = {}
    for key, value in _settings(estimator).items():
        option = key.rpartition("__")[2]
        if option == "random_state" and value is None:
            changes[key] = seed
        elif option == "decision_function_shape":  # three classes' pairs look like classes
            changes[key] = "ovr"
        elif option == "class_weight" and isinstance(value, dict):  # a spec's keys are text
            places = match([*map(spelt, labels)], [*map(spelt, value)])
            if (places >= 0).any():
                pairs = zip(places, value.values(), strict=True)
                changes[key] = {labels.tolist()[place]: w for place, w in pairs if place >= 0}
    if changes:
        estimator.set_params(**changes)
    elif getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    for part in _parts(estimator):
        outside_boosters.set_defaults(part, seed)
