"""Members that scikit-learn, or any library in its style, fits and applies."""

from collections.abc import Callable, Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict, normalise, one_hot
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.folds import Fold, cross_predict, cut, with_every_class
from mcs_cli.data.spelling import as_text, match_spellings
from mcs_cli.members import margins, outside_boosters
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.outside_boosters import CATEGORY_OPTIONS
from mcs_cli.registry.estimator_names import build_estimator, with_classes

CALIBRATION_FOLDS = 3
CALIBRATION_ROWS = 3000  # enough for a slope and a shift for each class
SLOW_ROWS = 10_000  # above which a user is warned of a quadratic estimator's time

# Estimators and transformers that need special treatment, by the names of their classes.
QUADRATIC = ("SVC", "NuSVC", "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading")
NEED_NON_NEGATIVE = ("MultinomialNB", "ComplementNB")
NEED_ORIGINAL_COLUMNS = (
    "ColumnTransformer",
    "OneHotEncoder",
    "OrdinalEncoder",
    "TargetEncoder",
    "FrozenEstimator",
)
KEEP_ROWS = (  # any class with one of these in its name, but for LinearSVC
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


# Any object in scikit-learn's style. Which methods it has is found out as it is used.
Estimator = Any


class OutsideState(TypedDict):
    """A fitted estimator, and how features and classes were presented to it."""

    encoding: Encoding | None  # None if it takes categories, or the columns as the user gave them
    estimator: Estimator
    labels: list[str]  # each class as the estimator saw it, written as text
    categories: NotRequired[outside_boosters.Categories]
    calibration: NotRequired[margins.MarginScaling]  # if it has margins and no probabilities


class Outside(Member[OutsideState]):
    """An estimator from another library, as a member.

    It sees the user's own labels, and scaled numbers unless it prepares the columns itself.
    """

    def __init__(self, target: Callable[..., Estimator], options: JsonDict) -> None:
        self.target = target
        self.options = with_classes(options)  # a worker could not import a plug-in's by name
        estimator = build_estimator(target, self.options)
        self.part_names = {type(part).__name__ for part in _parts(estimator)}
        self.library = outside_boosters.library_of(estimator)
        self.takes_categories = outside_boosters.takes_categories(estimator, options)
        self.listed_categories = outside_boosters.listed_categories(options) or []
        self.needs_original_columns = _needs_original_columns(estimator)

        # For other members these three are fixed by the class. Here the estimator decides.
        self.keeps_rows = _keeps_rows(self.part_names)  # type: ignore[misc]
        self.wants_raw = (  # type: ignore[misc]
            self.needs_original_columns
            or (self.takes_categories and bool(self.listed_categories))
            or "Pipeline" in self.part_names
        )
        self.reads_text = self.needs_original_columns  # type: ignore[misc]
        if self.needs_original_columns or self.takes_categories:
            self.most_levels = None  # type: ignore[misc]

    def fit(self, sample: Sample) -> OutsideState:
        state = self._fit_estimator(sample)
        if _has_only_margins(state):
            state["calibration"] = self._calibrate(sample, state["estimator"])
        return state

    def predict_proba(self, state: OutsideState, features: Features) -> Array:
        estimator = state["estimator"]
        inputs = _inputs(state, features)
        if hasattr(estimator, "predict_proba"):
            return _probabilities(state, inputs, len(features))

        predictions = np.ravel(estimator.predict(inputs))
        answers, answer_of_row = np.unique(predictions, return_inverse=True)
        votes = _in_our_order(one_hot(answer_of_row, len(answers)), answers, state["labels"])
        if "calibration" not in state:
            return normalise(votes)
        class_margins = _margins(state, inputs)
        return margins.calibrated(state["calibration"], class_margins, votes.argmax(axis=1))

    def is_quadratic(self, rows: int, width: int) -> bool:
        return not self.part_names.isdisjoint(QUADRATIC) and rows > SLOW_ROWS

    def _fit_estimator(self, sample: Sample) -> OutsideState:
        """Build the estimator afresh and fit it, without any calibration."""
        from sklearn.utils.validation import has_fit_parameter

        labels = sample.class_list.labels
        if self.library == "xgboost":  # which wants the classes numbered from 0
            labels = labels.argsort().argsort()  # their ranks
        options = self.options
        if self.takes_categories:  # the user's list is of the columns as they were in the file
            options = {key: value for key, value in options.items() if key not in CATEGORY_OPTIONS}
        estimator = build_estimator(self.target, options)
        if type(estimator).__name__ != "FrozenEstimator":
            _configure(estimator, sample.seed, labels)

        fit_options = {}
        if not sample.has_whole_weights and has_fit_parameter(estimator, "sample_weight"):
            rows = sample.nonzero_rows()
            fit_options["sample_weight"] = rows.weights
        else:
            rows = sample.repeated()

        label_texts = [as_text(label) for label in labels]
        state = OutsideState(encoding=None, estimator=estimator, labels=label_texts)
        if self.takes_categories:
            categories = outside_boosters.find_categories(rows.features, self.listed_categories)
            estimator.set_params(**outside_boosters.category_options(estimator, categories))
            state["categories"] = categories
        else:
            state["encoding"] = self._encoding(rows.features)
        estimator.fit(_inputs(state, rows.features), labels[rows.labels], **fit_options)
        return state

    def _encoding(self, features: Features) -> Encoding | None:
        """How to encode the features, or None if the estimator gets the user's own columns."""
        if self.needs_original_columns:
            if features.raw is None:
                raise ValueError(
                    "it needs whole rows; use a pool that leaves the columns as they are"
                )
            return None
        only_numbers = not features.levels.any() and not features.has_gaps
        if self.wants_raw and only_numbers and features.raw is not None:
            return None
        scale: Scale = "standard" if self.part_names.isdisjoint(NEED_NON_NEGATIVE) else "range"
        return fit_encoding(features, scale)

    def _calibrate(self, sample: Sample, fitted: Estimator) -> margins.MarginScaling:
        """Fit a scaling to the margins that copies of the estimator give on held-out rows."""
        if sample.labels_only:
            return margins.uncalibrated(sample.classes)
        sample = sample.nonzero_rows(CALIBRATION_ROWS)
        folds = with_every_class(cut(sample, CALIBRATION_FOLDS, sample.seed), sample)
        if not folds:
            return margins.uncalibrated(sample.classes)

        def held_out_margins(fold: Fold) -> Array:
            state = self._fit_estimator(sample.rows(fold.train))
            return _margins(state, _inputs(state, sample.features.rows(fold.test)))

        try:
            rows, held_out = cross_predict(folds, held_out_margins)
        except ValueError:  # options that suit all rows may not suit fewer, as NuSVC's `nu`
            return margins.uncalibrated(sample.classes)
        weights = sample.weights * _class_weights(fitted, sample)
        return margins.fit_calibration(held_out, sample.labels[rows], weights[rows])


def _needs_original_columns(estimator: Estimator) -> bool:
    """Whether some part of an estimator picks or encodes columns as they were in the file."""
    parts = _parts(estimator)
    if any(type(part).__name__ in NEED_ORIGINAL_COLUMNS for part in parts):
        return True
    inner_parts = parts[1:]
    return any(outside_boosters.listed_categories(_options_of(part)) for part in inner_parts)


def _keeps_rows(part_names: set[str]) -> bool:
    """Whether an estimator with parts of these names holds training rows once it is fitted."""
    for name in part_names:
        if name != "LinearSVC" and any(word in name for word in KEEP_ROWS):
            return True
    return False


def _inputs(state: OutsideState, features: Features) -> object:
    """The features in the form that the estimator is fitted on."""
    if "categories" in state:
        return outside_boosters.as_frame(state["estimator"], features, state["categories"])
    if state["encoding"] is None:
        return features.raw
    return encode(state["encoding"], features).astype(float)


def _probabilities(state: OutsideState, inputs: object, rows: int) -> Array:
    """The estimator's checked probabilities, as supports (row, class)."""
    estimator = state["estimator"]
    options = outside_boosters.predict_options(estimator)
    supports = np.asarray(estimator.predict_proba(inputs, **options), float)
    classes = _classes(state)
    if supports.shape != (rows, len(classes)):
        raise ValueError(f"predict_proba gave the shape {supports.shape}, not (rows, classes)")
    if not (np.isfinite(supports).all() and supports.min() >= 0):
        raise ValueError("predict_proba gave NaN, infinite or negative values")
    return normalise(_in_our_order(supports, classes, state["labels"]))


def _has_only_margins(state: OutsideState) -> bool:
    """Whether the estimator has no probabilities, but margins for exactly the sample's classes."""
    estimator = state["estimator"]
    if hasattr(estimator, "predict_proba") or not hasattr(estimator, "decision_function"):
        return False
    places = places_of_labels(state)
    return len(_classes(state)) == len(places) and bool((places >= 0).all())


def places_of_labels(state: OutsideState) -> Array:
    """Where each of the sample's classes is among the estimator's outputs, or else -1."""
    return _places_among(_classes(state), state["labels"])


def _margins(state: OutsideState, inputs: object) -> Array:
    """The estimator's `decision_function`, as (row, class)."""
    estimator = state["estimator"]
    classes = _classes(state)
    pairwise = getattr(estimator, "decision_function_shape", None) == "ovo"
    decisions = np.asarray(estimator.decision_function(inputs), float)
    class_margins = margins.margins_by_class(decisions, len(classes), pairwise)
    return _in_our_order(class_margins, classes, state["labels"])


def _classes(state: OutsideState) -> Array | Sequence[object]:
    """The classes in the order of the estimator's outputs."""
    classes = getattr(state["estimator"], "classes_", None)
    if classes is not None:
        return classes
    # An estimator that does not say is taken to have sorted them, as np.unique does.
    labels = state["labels"]
    if all(label.lstrip("-").isdecimal() for label in labels):
        return sorted(labels, key=int)
    return sorted(labels)


def _places_among(classes: Array | Sequence[object], labels: list[str]) -> Array:
    """Each label's place among an estimator's classes, however those are typed, or else -1."""
    return match_spellings([as_text(name) for name in classes], labels)


def _in_our_order(values: Array, classes: Array | Sequence[object], labels: list[str]) -> Array:
    """Values with a column for each label, from one for each of the estimator's `classes`.

    A label that the estimator does not have gets zeros.
    """
    places = _places_among(classes, labels)
    if (places < 0).all():
        raise ValueError(f"it answers {classes[0]!r}, which is none of the classes")
    return np.where(places < 0, 0, values[:, places])


def _class_weights(estimator: Estimator, sample: Sample) -> Array:
    """Each row's weight by the estimator's `class_weight`, which calibration must not undo."""
    for part in _parts(estimator):
        class_weight = getattr(part, "class_weight", None)
        if class_weight == "balanced":
            class_totals = np.bincount(sample.labels, sample.weights)
            return 1 / class_totals[sample.labels]
        if isinstance(class_weight, dict):
            by_class = [class_weight.get(label, 1.0) for label in sample.class_list.labels.tolist()]
            return np.array(by_class)[sample.labels]
    return np.ones(len(sample.labels))


def _options_of(estimator: Estimator) -> JsonDict:
    """An estimator's options, and those of the estimators within it as `name__option`."""
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _parts(estimator: Estimator) -> list[Estimator]:
    """The estimator, and then those within it."""
    parts = [estimator]
    for value in _options_of(estimator).values():
        if hasattr(value, "fit") and not isinstance(value, type):
            parts.append(value)
    return parts


def _configure(estimator: Estimator, seed: int, labels: Array) -> None:
    """Seed an estimator and its parts, and adapt the options that would not work as they are."""
    changes: JsonDict = {}
    for key, value in _options_of(estimator).items():
        option = key.rpartition("__")[2]
        if option == "random_state" and value is None:
            changes[key] = seed
        elif option == "decision_function_shape":
            # Three classes make three pairs, whose columns could be mistaken for the classes'.
            changes[key] = "ovr"
        elif option == "class_weight" and isinstance(value, dict):
            weight_of_label = _keyed_by_label(value, labels)
            if weight_of_label:
                changes[key] = weight_of_label
    if changes:
        estimator.set_params(**changes)
    elif getattr(estimator, "random_state", 0) is None:  # one without `get_params`
        estimator.random_state = seed
    for part in _parts(estimator):
        outside_boosters.set_defaults(part, seed)


def _keyed_by_label(class_weight: dict[object, float], labels: Array) -> dict[object, float]:
    """The weights of those classes that are among the labels. In a spec, their keys are text."""
    places = _places_among(labels, [as_text(key) for key in class_weight])
    python_labels = labels.tolist()
    weight_of_label = {}
    for place, weight in zip(places, class_weight.values(), strict=True):
        if place >= 0:
            weight_of_label[python_labels[place]] = weight
    return weight_of_label
