"""A user's LightGBM or XGBoost member in a saved model, where it is kept as our own trees."""

import json
from typing import Any, NamedTuple, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict, places_among, softmax
from mcs_cli.core.errors import InputError
from mcs_cli.data.encoding import Encoding, encode
from mcs_cli.data.features import Features
from mcs_cli.members import outside_boosters
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.outside import OutsideState, places_of_labels
from mcs_cli.members.outside_boosters import Categories
from mcs_cli.members.trees import (
    LEAF,
    Trees,
    check_trees,
    join_trees,
    leaf_sums,
    lightgbm_text,
    xgboost_json,
)

# These very classes, by module and name: a subclass may predict in its own way.
KEEPABLE = [("lightgbm.sklearn", "LGBMClassifier"), ("xgboost.sklearn", "XGBClassifier")]

# The trees must repeat the library's probabilities on some synthetic rows.
PROBE_ROWS = 200
PROBE_GAP_SHARE = 0.1
PROBE_TOLERANCE = 1e-4  # XGBoost adds up in single precision


class _PlainOption(NamedTuple):
    """An option that makes a booster more than a sum of plain trees, unless it has such a value."""

    name: str
    values: tuple[object, ...]


PLAIN_OPTIONS = [
    _PlainOption("objective", ("binary", "multiclass", "binary:logistic", "multi:softprob")),
    _PlainOption("booster", ("gbtree",)),
    _PlainOption("linear_tree", (False,)),
    _PlainOption("multi_strategy", ("one_output_per_tree",)),
    _PlainOption("sigmoid", (1,)),
    _PlainOption("zero_as_missing", (False,)),
]


class KeptState(TypedDict):
    """Trees, and how the features were presented to the booster that grew them."""

    trees: Trees
    encoding: Encoding | None  # if it was given numbers alone
    categories: Categories  # for each of the trees' columns


class KeptBooster(Member[KeptState]):
    """A fitted booster's trees, which predict without its library."""

    most_levels = None

    def __init__(self, **options: object) -> None:
        """The options that it was fitted with serve only to name it."""

    def fit(self, sample: Sample) -> KeptState:
        raise InputError("a loaded booster has only its trees; name its class to fit it again")

    def predict_proba(self, state: KeptState, features: Features) -> Array:
        if state["encoding"] is None:
            values = features.values.copy()
        else:
            values = encode(state["encoding"], features).astype(float)
        for column, known in enumerate(state["categories"]):
            if known is not None:
                codes = places_among(values[:, column], known)
                values[:, column] = np.where(codes < 0, np.nan, codes)
        return softmax(leaf_sums(state["trees"], Features(values, _levels(state["categories"]))))

    def check_state(self, state: KeptState, levels: Array, classes: int) -> None:
        encoding = state["encoding"]
        width = len(levels) if encoding is None else _encoded_width(encoding)
        if len(state["categories"]) != width:
            raise ValueError("a booster does not fit its columns")
        check_trees(state["trees"], _levels(state["categories"]))


def is_keepable(target: Any) -> bool:
    """Whether a class is one of the boosters that can be kept as trees."""
    return (target.__module__, target.__name__) in KEEPABLE


def require_plain_trees(name: str, options: JsonDict) -> None:
    """Refuse, before training, options with which the booster is not a sum of plain trees."""
    for option, plain_values in PLAIN_OPTIONS:
        if options.get(option) is not None and options[option] not in plain_values:
            raise _cannot_keep(f"{name} with this `{option}`")
    missing = options.get("missing")
    if missing is not None and not np.isnan(missing):
        raise _cannot_keep(f"{name} with this `missing`")


def keep(state: OutsideState) -> KeptState:
    """A fitted booster as trees. It is refused if they do not answer as it does."""
    estimator = state["estimator"]
    encoding = state["encoding"]
    categories: Categories
    if encoding is None:
        categories = state["categories"]
    else:
        categories = [None] * _encoded_width(encoding)
    levels = _levels(categories)
    classes = len(estimator.classes_)

    is_xgboost = outside_boosters.library_of(estimator) == "xgboost"
    if is_xgboost:
        model = json.loads(estimator.get_booster().save_raw("json"))
        trees = xgboost_json.read_trees(model, levels, classes)
    else:
        trees = _lightgbm_trees(estimator.booster_.model_to_string(), classes)

    probe = _probe(trees, levels)
    inputs: object = probe.values
    if encoding is None:
        codes = [np.arange(float(count)) if count else None for count in levels]
        inputs = outside_boosters.as_frame(estimator, probe, codes)
    if is_xgboost:
        trees = _with_intercept(trees, probe, estimator.predict(inputs, output_margin=True))
    errors = softmax(leaf_sums(trees, probe)) - estimator.predict_proba(inputs)
    if not np.abs(errors).max() < PROBE_TOLERANCE:
        raise _cannot_keep(f"{type(estimator).__name__} with these options")

    label_of_output = places_of_labels(state).argsort()
    trees["labels"] = label_of_output[trees["labels"]].astype(np.int16)
    return KeptState(trees=trees, encoding=encoding, categories=categories)


def _cannot_keep(subject: str) -> InputError:
    return InputError(
        f"a model file holds a booster as a sum of plain trees, which {subject} is not; "
        "remove the option, or add `distil: bp` to keep only a net"
    )


def _encoded_width(encoding: Encoding) -> int:
    return len(encoding["numeric"]) + len(encoding["nominal"])


def _levels(categories: Categories) -> Array:
    return np.array([0 if known is None else max(1, len(known)) for known in categories], np.int64)


def _lightgbm_trees(text: str, classes: int) -> Trees:
    trees = lightgbm_text.read_trees(text, classes)
    if "\naverage_output\n" in text:  # a random forest
        trees_in_round = classes if classes > 2 else 1
        trees["values"] /= len(trees["roots"]) // trees_in_round
    return trees


def _with_intercept(trees: Trees, probe: Features, margins: Array) -> Trees:
    """The trees and one more leaf, with what they lack of the library's margins on the probe.

    This needs no knowledge of how each version of XGBoost writes its intercept.
    """
    classes = trees["classes"]
    if classes == 2:  # there is a margin for the second class alone
        margins = np.column_stack([np.zeros(len(margins)), margins])
    intercept = (margins - leaf_sums(trees, probe)).mean(axis=0)
    leaf = Trees(
        roots=np.zeros(1, int),
        tests=np.array([LEAF], np.int32),
        links=np.array([classes], np.int32),
        cuts=np.zeros(1),
        sets=np.zeros(0, np.uint32),
        labels=np.arange(classes, dtype=np.int16),
        values=intercept.astype(np.float32),
        classes=classes,
    )
    joined = join_trees([trees, leaf], probe.levels)
    joined["roots"] = np.append(trees["roots"], len(trees["tests"]))
    return joined


def _probe(trees: Trees, levels: Array) -> Features:
    """Synthetic rows with gaps, every kind of category, and numbers on both sides of the cuts."""
    rng = np.random.default_rng(0)
    values = np.zeros((PROBE_ROWS, len(levels)))
    tested_columns = trees["tests"] >> 1  # negative at a leaf
    for column, count in enumerate(levels):
        cuts = trees["cuts"][tested_columns == column]
        cuts = cuts[np.abs(cuts) < np.finfo(np.float32).max / 2]  # the others only test for gaps
        if count:
            values[:, column] = rng.integers(count, size=PROBE_ROWS)
        elif len(cuts):
            values[:, column] = rng.choice(cuts, PROBE_ROWS) * rng.normal(1, 0.01, PROBE_ROWS)
            values[:, column] += rng.normal(0, 1e-6, PROBE_ROWS)  # for a cut at 0
    values[rng.random(values.shape) < PROBE_GAP_SHARE] = np.nan
    return Features(values, levels)
