"""Features as plain numbers: scaled, with gaps filled and flagged, and categories one-hot."""

from typing import Literal, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features

Scale = Literal["standard", "range"]
MOST_CATEGORIES = 100  # per column; rarer ones are coded like a missing value
FENCE = 20  # median deviations from the median, beyond which a value is wild
_NONE = np.zeros(0, np.int64)


class Encoding(TypedDict):
    numeric: Array  # the columns of numbers
    scaling: Array  # for each of them: origin, factor, what fills a gap, and two fences
    nominal: Array  # for each further input, its column
    categories: Array  # and the category that it flags, or NaN if it flags a gap


def fit_encoding(features: Features, scale: Scale = "standard") -> Encoding:
    from mcs_cli.data.encoding_kernels import measure

    numeric = (features.levels == 0).nonzero()[0]
    numbers, measured = _numbers(features, numeric), np.empty((11, len(numeric)))
    measured[3], measured[4] = -np.inf, np.inf
    doubts, gaps = measure(numbers, scale == "range", measured)
    if doubts:
        for place in measured[5].nonzero()[0]:
            measured[3:5, place] = _fences(numbers[:, place])
        measure(numbers, scale == "range", measured)
    columns = numeric[measured[6] > 0].tolist() if gaps else []
    categories = [np.nan] * len(columns)
    for column in features.levels.nonzero()[0].tolist():
        codes = features.by_column[column]
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
        commonest = (-counts).argsort(kind="stable")[: max(1, np.count_nonzero(counts))]
        categories += sorted(commonest[:MOST_CATEGORIES])
        columns += [column] * (len(categories) - len(columns))
    return {
        "numeric": numeric,
        "scaling": measured[:5],
        "nominal": np.array(columns, np.int64) if columns else _NONE,
        "categories": np.array(categories, float),
    }


def encode(encoding: Encoding, features: Features) -> Array:
    """float32 (row, input): the numbers, and then the flags."""
    from mcs_cli.data.encoding_kernels import encode_rows

    numeric, nominal = encoding["numeric"], encoding["nominal"]
    inputs = np.empty((len(features), len(numeric) + len(nominal)), np.float32)
    if len(nominal) and nominal.max() >= features.width:
        raise ValueError("an encoding does not fit its columns")
    numbers = _numbers(features, numeric)
    encode_rows(
        numbers, encoding["scaling"], features.values, nominal, encoding["categories"], inputs
    )
    return inputs


def check_encoding(encoding: Encoding) -> None:
    """The kernel checks no bounds, and an encoding may come from a file."""
    shapes = encoding["scaling"].shape, encoding["categories"].shape
    if (
        shapes != ((5, len(encoding["numeric"])), encoding["nominal"].shape)
        or (encoding["nominal"] < 0).any()
    ):
        raise ValueError("an encoding's arrays do not fit each other")


def _fences(values: Array) -> tuple[float, float]:
    """From the distinct values, so that neither many zeros nor many 999999s move them."""
    distinct = np.unique(values[:: len(values) // 20_000 + 1])
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < 3:
        distinct = np.unique(values[~np.isnan(values)])
    middle = distinct[len(distinct) // 2]
    reach = FENCE * np.sort(np.abs(distinct - middle))[len(distinct) // 2]
    return middle - reach, middle + reach


def _numbers(features: Features, numeric: Array) -> Array:
    values = features.values
    return values if len(numeric) == features.width else values.take(numeric, axis=1)
