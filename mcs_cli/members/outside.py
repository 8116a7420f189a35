"""Members that scikit-learn, or any library in its style, fits and applies."""

from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, Plain, normalise, one_hot
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.spelling import match, spelt
from mcs_cli.members.member import Member, Sample
from mcs_cli.registry.outside import build

QUADRATIC = ("SVC", "NuSVC", "GaussianProcessClassifier", "LabelPropagation", "LabelSpreading")
NEED_NON_NEGATIVE = ("MultinomialNB", "ComplementNB")
NEED_CODES = ("xgboost",)
READ_COLUMNS = ("ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder")
KEEP_ROWS = (
    "Neighbors",
    "SVC",
    "GaussianProcess",
    "LabelPropagation",
    "LabelSpreading",
    "Nystroem",
)


class OutsideState(TypedDict):
    encoding: Encoding | None  # None if it takes the columns as the user gave them
    estimator: Any
    labels: list[str]  # what it was told that each class is called


class Outside(Member[OutsideState]):
    """It sees the user's own labels, and scaled numbers unless it prepares the columns itself."""

    def __init__(self, target: Callable[..., Any], options: Plain) -> None:
        self.target, self.options = target, options
        estimator = build(target, options)
        inner = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
        self.parts = {type(part).__name__ for part in (estimator, *inner)}
        self.own_columns = not self.parts.isdisjoint([*READ_COLUMNS, "FrozenEstimator"])
        vars(self).update(
            wants_raw=self.own_columns or "Pipeline" in self.parts,
            keeps_rows=any(word in p for p in self.parts - {"LinearSVC"} for word in KEEP_ROWS),
            most_levels=None if self.own_columns else self.most_levels,
        )

    def fit(self, sample: Sample) -> OutsideState:
        from sklearn.utils.validation import has_fit_parameter

        estimator, labels = build(self.target, self.options), sample.class_list.labels
        frozen = type(estimator).__name__ == "FrozenEstimator"
        if type(estimator).__module__.startswith(NEED_CODES):
            labels = labels.argsort().argsort()
        if not frozen:
            _prepare(estimator, sample.seed, labels)
        weighs = not sample.is_counted and has_fit_parameter(estimator, "sample_weight")
        rows = sample.drawn() if weighs else sample.repeated()
        features, encoding = rows.features, None
        plain = not features.levels.any() and not features.has_gaps
        if features.raw is None or not (self.own_columns or (self.wants_raw and plain)):
            scale: Scale = "standard" if self.parts.isdisjoint(NEED_NON_NEGATIVE) else "range"
            encoding = fit_encoding(features, scale)
        if self.own_columns and features.raw is None:
            raise ValueError("it needs whole rows; use a pool that leaves the columns as they are")
        extra = {"sample_weight": rows.weights} if weighs else {}
        estimator.fit(_inputs(encoding, features), labels[rows.labels], **extra)
        return OutsideState(encoding=encoding, estimator=estimator, labels=[*map(spelt, labels)])

    def predict_proba(self, state: OutsideState, features: Features) -> Array:
        estimator, labels = state["estimator"], state["labels"]
        inputs = _inputs(state["encoding"], features)
        if hasattr(estimator, "predict_proba"):
            supports = np.asarray(estimator.predict_proba(inputs), float)
            own = getattr(estimator, "classes_", None)
            own = _as_sorted(labels) if own is None else own
        else:
            own, said = np.unique(np.ravel(estimator.predict(inputs)), return_inverse=True)
            supports = one_hot(said, len(own))
        if supports.shape != (len(features), len(own)):
            raise ValueError(f"predict_proba gave the shape {supports.shape}, not (rows, classes)")
        if not (np.isfinite(supports).all() and supports.min() >= 0):
            raise ValueError("predict_proba gave NaN, infinite or negative values")
        places = match([*map(spelt, own)], labels)
        if (places < 0).all():
            raise ValueError(f"it answers {own[0]!r}, which is none of the classes")
        return normalise(np.where(places < 0, 0, supports[:, places]))

    def is_quadratic(self, rows: int, width: int) -> bool:
        return not self.parts.isdisjoint(QUADRATIC) and rows > 10_000


def _inputs(encoding: Encoding | None, features: Features) -> object:
    return features.raw if encoding is None else encode(encoding, features).astype(float)


def _as_sorted(labels: list[str]) -> list[str]:
    """As np.unique would have ordered what an estimator was shown."""
    whole = all(label.lstrip("-").isdecimal() for label in labels)
    return sorted(labels, key=int) if whole else sorted(labels)


def _prepare(estimator: Any, seed: int, labels: Array) -> None:
    """Seed it, keep it off the disk, and spell its class weights as the labels."""
    settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
    changes: Plain = {}
    for key, value in settings.items():
        option = key.rpartition("__")[2]
        if option == "random_state" and value is None:
            changes[key] = seed
        elif option == "class_weight" and isinstance(value, dict):  # a spec's keys are text
            places = match([*map(spelt, labels)], [*map(spelt, value)])
            if (places >= 0).any():
                pairs = zip(places, value.values(), strict=True)
                changes[key] = {labels.tolist()[place]: w for place, w in pairs if place >= 0}
    if type(estimator).__module__.startswith("catboost"):
        changes["allow_writing_files"] = False
    if changes:
        estimator.set_params(**changes)
    elif getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
