"""The steps between a dataset's columns and a member's. Each is learned from the training rows."""

import functools
from dataclasses import replace
from typing import NotRequired, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data import category_statistics
from mcs_cli.data.category_statistics import Statistics
from mcs_cli.data.derived import Derived, fit_derived, with_derived
from mcs_cli.data.encoding import Encoding, encode
from mcs_cli.data.features import TEXT, Features
from mcs_cli.members.member import Sample
from mcs_cli.members.sharing import once_for_arrays, once_for_sample
from mcs_cli.members.text import TextModel, fit_text_scores, text_scores


class Projection(TypedDict):
    """A linear map of the encoded columns, such as a rotation forest gives each member."""

    encoding: Encoding
    matrix: Array  # (encoded input, new column)


class Preparation(TypedDict):
    """The steps, in their order. A pool chooses the first two."""

    columns: list[int] | None  # None for all
    projection: Projection | None
    text: NotRequired[TextModel]  # whose scores replace the columns of text
    derived: NotRequired[Derived]
    statistics: Statistics | None  # which replace columns of too many categories


def prepare(preparation: Preparation, features: Features) -> Features:
    """New rows' features as the member sees them."""
    features = as_the_pool_chose(preparation, features)
    if "text" in preparation:
        features = _with_text_scores(preparation["text"], features)
    if "derived" in preparation:
        features = _with_derived(preparation["derived"], features)
    if preparation["statistics"]:
        features = _with_statistics(preparation["statistics"], features)
    return features


def as_the_pool_chose(preparation: Preparation, features: Features) -> Features:
    """The features after the first two steps. A projection leaves text as it is."""
    if preparation["columns"] is not None:
        features = features.columns(tuple(preparation["columns"]))
    projection = preparation["projection"]
    if not projection:
        return features
    # In single precision a row would round otherwise alone than in a batch, and a ratio shows it.
    inputs = encode(projection["encoding"], features).astype(float) @ projection["matrix"]
    return features.replacing(np.flatnonzero(features.levels != TEXT), [inputs])


def score_text(preparation: Preparation, sample: Sample) -> Sample:
    """Add the step `text` to a preparation, and return the sample after it."""

    def fit() -> tuple[TextModel, Features]:
        model, scores = fit_text_scores(sample)
        return model, sample.features.replacing(sample.features.text_columns, [scores])

    preparation["text"], features = once_for_sample(sample, "text scores", fit)
    return _with_features(sample, features)


def derive_columns(preparation: Preparation, sample: Sample) -> Sample:
    """Add the step `derived` to a preparation, and return the sample after it."""
    from mcs_cli.members.boosting import rank_columns

    def fit() -> tuple[Derived, Features]:
        return fit_derived(sample.features, sample, rank_columns(sample))

    preparation["derived"], features = once_for_sample(sample, "derived", fit)
    return _with_features(sample, features)


def summarise_categories(preparation: Preparation, sample: Sample, most_levels: int) -> Sample:
    """Add the step `statistics` to a preparation, and return the sample after it."""
    columns = np.flatnonzero(sample.features.levels > most_levels)

    def fit() -> tuple[Statistics, Features]:
        return category_statistics.cross_fit(sample.features, sample, columns)

    name = ("statistics", columns.tobytes())
    preparation["statistics"], features = once_for_sample(sample, name, fit)
    return _with_features(sample, features)


def _with_features(sample: Sample, features: Features) -> Sample:
    """The sample with other features. Copies stay known, though out-of-fold numbers part them."""
    return replace(sample, features=features, origins=sample.copies)


def _with_text_scores(model: TextModel, features: Features) -> Features:
    def compute() -> Features:
        return features.replacing(features.text_columns, [text_scores(model, features)])

    return once_for_arrays(features, ("text scores", *model), model.values(), compute)


def _with_derived(derived: Derived, features: Features) -> Features:
    compute = functools.partial(with_derived, derived, features)
    return once_for_arrays(features, ("derived", *derived), derived.values(), compute)


def _with_statistics(statistics: Statistics, features: Features) -> Features:
    arrays = [statistics["columns"], *statistics["tables"]]
    compute = functools.partial(category_statistics.transform, statistics, features)
    return once_for_arrays(features, "statistics", arrays, compute)
