"""A table as plain numbers: gaps filled with the mean, numbers scaled, categories one-hot."""

from typing import Literal

import numpy as np

from mcs_cli.arrays import Array, State
from mcs_cli.data.table import Table

Scale = Literal["standard", "range"]
MOST_CATEGORIES = 100  # per column; rarer ones are coded like a missing value
FARTHEST = 1e6  # scaled values stop here, so that an absurd one cannot overflow float32


def fit_encoding(table: Table, scale: Scale = "standard") -> State:
    numeric = np.flatnonzero(table.levels == 0)
    values = table.by_column[numeric]
    mean = values.mean(axis=1)
    if np.isnan(mean).any():
        gaps = np.isnan(values)
        mean = np.nansum(values, axis=1) / np.maximum((~gaps).sum(axis=1), 1)
        values = np.where(gaps, mean[:, None], values)
    low, high = values.min(axis=1), values.max(axis=1)
    if scale == "range":
        origin, spread = low, high - low
    else:
        values -= mean[:, None]
        origin, spread = mean, np.sqrt(np.einsum("ij,ij->i", values, values) / len(table))
    varies = spread > 1e-13 * np.maximum(high, -low)  # rounding leaves a constant a tiny spread
    factor = varies / np.where(varies, spread, 1)

    columns: list[int] = []
    categories: list[int] = []
    for column in np.flatnonzero(table.levels).tolist():
        codes = table.by_column[column]
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
        commonest = (-counts).argsort(kind="stable")[: max(1, np.count_nonzero(counts))]
        categories += sorted(commonest[:MOST_CATEGORIES])
        columns += [column] * (len(categories) - len(columns))
    return {
        "numeric": numeric,
        "origin": origin,
        "factor": factor,
        "filler": (mean - origin) * factor,
        "nominal": np.array(columns, np.int64),
        "categories": np.array(categories, float),
    }


def encode(encoding: State, table: Table) -> Array:
    """float32 (row, input)."""
    numeric, nominal = encoding["numeric"], encoding["nominal"]
    numbers = table.values.take(numeric, axis=1) if len(nominal) else table.values
    scaled = numbers - encoding["origin"]
    scaled *= encoding["factor"]
    if not np.vdot(scaled, scaled) < FARTHEST:  # one pass rules out both gaps and absurd values
        scaled = np.where(np.isnan(scaled), encoding["filler"], scaled).clip(-FARTHEST, FARTHEST)
    if not len(nominal):
        return scaled.astype(np.float32)
    indicators = table.values.take(nominal, axis=1) == encoding["categories"]
    return np.hstack([scaled, indicators], dtype=np.float32)
