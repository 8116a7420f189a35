"""A table as plain numbers: gaps filled with the mean, numbers scaled, categories one-hot."""

from typing import Literal

import numpy as np

from mcs_cli.core.arrays import Array, State
from mcs_cli.data.features import Features

Scale = Literal["standard", "range"]
MOST_CATEGORIES = 100  # per column; rarer ones are coded like a missing value


def fit_encoding(table: Features, scale: Scale = "standard") -> State:
    from mcs_cli.data.encoding_kernels import measure

    numeric = (table.levels == 0).nonzero()[0]
    measured = np.empty((5, len(numeric)))
    measure(_numbers(table, numeric), scale == "range", measured)
    columns: list[int] = []
    categories: list[int] = []
    for column in table.levels.nonzero()[0].tolist():
        codes = table.by_column[column]
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
        commonest = (-counts).argsort(kind="stable")[: max(1, np.count_nonzero(counts))]
        categories += sorted(commonest[:MOST_CATEGORIES])
        columns += [column] * (len(categories) - len(columns))
    return {
        "numeric": numeric,
        "origin": measured[0],
        "factor": measured[1],
        "filler": measured[2],
        "nominal": np.array(columns, np.int64),
        "categories": np.array(categories, float),
    }


def encode(encoding: State, table: Features) -> Array:
    """float32 (row, input): the numbers, and then the categories."""
    from mcs_cli.data.encoding_kernels import indicate, scale

    numeric, nominal = encoding["numeric"], encoding["nominal"]
    inputs = np.empty((len(table), len(numeric) + len(nominal)), np.float32)
    scaling = (encoding[key] for key in ("origin", "factor", "filler"))
    scale(_numbers(table, numeric), *scaling, inputs)
    if len(nominal):
        indicate(table.values, nominal, encoding["categories"], inputs)
    return inputs


def _numbers(table: Features, numeric: Array) -> Array:
    return table.values if len(numeric) == table.width else table.values.take(numeric, axis=1)
