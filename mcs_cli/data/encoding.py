"""Features as plain numbers: scaled, with gaps filled and flagged, and categories one-hot."""

from typing import Literal, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features

Scale = Literal["standard", "range"]
MOST_CATEGORIES = 100  # per column; rarer ones are coded like a missing value
FENCE = 20  # median deviations from the median, beyond which a value is wild
FENCE_SAMPLE_ROWS = 20_000  # enough to find a median
SCALING_ROWS = 5  # `encoding_kernels` names them
_NO_FLAGS = np.zeros(0, np.int64)  # most tables need none, and every member fits an encoding


class Encoding(TypedDict):
    """How to turn features into inputs: first the scaled numbers, and then flags of 0 or 1."""

    numeric: Array  # the columns of numbers
    scaling: Array  # (5, numeric column): origin, factor, what fills a gap, and two fences
    nominal: Array  # for each flag, the column that it looks at
    categories: Array  # for each flag, the category that sets it, or NaN if a gap does


def fit_encoding(features: Features, scale: Scale = "standard") -> Encoding:
    """Learn how to scale the numbers, and which gaps and categories get a flag. Text gets none."""
    from mcs_cli.data import encoding_kernels as kernels

    numeric = (features.levels == 0).nonzero()[0]
    numbers = _numeric_values(features, numeric)
    by_range = scale == "range"
    summary = np.empty((kernels.SUMMARY_ROWS, len(numeric)))
    scaling = np.empty((SCALING_ROWS, len(numeric)))
    scaling[kernels.LOW_FENCE] = -np.inf
    scaling[kernels.HIGH_FENCE] = np.inf
    any_outliers, any_gaps = kernels.fit_scaling(numbers, by_range, scaling, summary)
    if any_outliers:  # fence them in, and measure again
        for place in summary[kernels.HAS_OUTLIERS].nonzero()[0]:
            low, high = _fences(numbers[:, place])
            scaling[kernels.LOW_FENCE, place] = low
            scaling[kernels.HIGH_FENCE, place] = high
        kernels.fit_scaling(numbers, by_range, scaling, summary)

    flag_columns = []
    if any_gaps:
        flag_columns = numeric[summary[kernels.GAPS] > 0].tolist()
    flag_categories = [np.nan] * len(flag_columns)
    for column in np.flatnonzero(features.levels > 0).tolist():
        categories = _commonest_categories(features.by_column[column])
        flag_categories += categories
        flag_columns += [column] * len(categories)
    return {
        "numeric": numeric,
        "scaling": scaling,
        "nominal": np.array(flag_columns, np.int64) if flag_columns else _NO_FLAGS,
        "categories": np.array(flag_categories, float),
    }


def encode(encoding: Encoding, features: Features) -> Array:
    """The features as float32 (row, input): the scaled numbers, and then the flags."""
    from mcs_cli.data.encoding_kernels import encode_rows

    numeric = encoding["numeric"]
    flag_columns = encoding["nominal"]
    if len(flag_columns) and flag_columns.max() >= features.width:
        raise ValueError("an encoding does not fit its columns")
    numbers = _numeric_values(features, numeric)
    inputs = np.empty((len(features), len(numeric) + len(flag_columns)), np.float32)
    encode_rows(
        numbers, encoding["scaling"], features.values, flag_columns, encoding["categories"], inputs
    )
    return inputs


def check_encoding(encoding: Encoding) -> None:
    """Refuse an encoding from a file whose arrays do not fit, as the kernel checks no bounds."""
    scaling_fits = encoding["scaling"].shape == (SCALING_ROWS, len(encoding["numeric"]))
    flags_fit = encoding["categories"].shape == encoding["nominal"].shape
    if not scaling_fits or not flags_fit or (encoding["nominal"] < 0).any():
        raise ValueError("an encoding's arrays do not fit each other")


def _commonest_categories(codes: Array) -> list[int]:
    """The codes that get a flag, in rising order. Even an empty column has one."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
    present = max(1, np.count_nonzero(counts))
    commonest_first = (-counts).argsort(kind="stable")
    return sorted(commonest_first[: min(present, MOST_CATEGORIES)].tolist())


def _fences(values: Array) -> tuple[float, float]:
    """The bounds beyond which a column's values are wild.

    They come from the distinct values, so that neither many zeros nor many 999999s move them.
    """
    stride = len(values) // FENCE_SAMPLE_ROWS + 1
    distinct = np.unique(values[::stride])
    distinct = distinct[~np.isnan(distinct)]
    if len(distinct) < 3:  # the sample is too poor to have a middle
        distinct = np.unique(values[~np.isnan(values)])
    middle = len(distinct) // 2
    median = distinct[middle]
    median_deviation = np.sort(np.abs(distinct - median))[middle]
    reach = FENCE * median_deviation
    return median - reach, median + reach


def _numeric_values(features: Features, numeric: Array) -> Array:
    """The numeric columns (row, column), which need no copy if there are no others."""
    if len(numeric) == features.width:
        return features.values
    return features.values.take(numeric, axis=1)
