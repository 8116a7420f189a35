"""A named, labelled table, as the runner and the reports know it."""

import functools
import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mcs_cli.core import limits
from mcs_cli.data.features import Labelled
from mcs_cli.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    schema: Schema
    rows: Labelled
    classes: list[str]  # in order of first appearance
    target: str
    test_rows: int = 0  # with a fixed test file, its rows are the last ones
    unused: list[str] = field(default_factory=list)  # columns that were read and set aside
    columns: list[str] = field(default_factory=list)  # all of the file's, in order
    identifier: str | None = None  # the unused column that names each row
    notes: list[str] = field(default_factory=list)  # what the reader guessed or left out

    @classmethod
    def of(
        cls,
        name: str,
        features: pd.DataFrame,
        labels: pd.Series,
        groups: pd.Series | None = None,
        **details: Any,
    ) -> "Dataset":
        schema = Schema.of(features)
        codes, classes = pd.factorize(labels)
        limits.require(len(classes), limits.CLASSES, "classes", "check the target column")
        group_codes = None if groups is None else pd.factorize(groups)[0]
        rows = Labelled(schema.table(features), codes, len(classes), group_codes)
        return cls(name, schema, rows, list(map(str, classes)), str(labels.name), **details)

    def __len__(self) -> int:
        return len(self.rows.labels)

    @functools.cached_property
    def digest(self) -> str:
        """Of the coded values, so neither a file's name nor a label's spelling counts."""
        table, content = self.rows.table, hashlib.sha256(str(self.test_rows).encode())
        values = np.where(np.isnan(table.values), np.nan, table.values + 0.0)  # one NaN, one zero
        for array in (values, table.levels, self.rows.labels, self.rows.groups):
            content.update(b"-" if array is None else repr(array.shape).encode() + array.tobytes())
        return content.hexdigest()

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "rows": len(self),
            "features": self.rows.table.width + len(self.unused),
            "nominal": len(self.schema.nominal),
            "missing": int(np.isnan(self.rows.table.values).sum()),
            "target": self.target,
            "classes": dict(zip(self.classes, self.rows.class_counts.tolist(), strict=True)),
            "nominal_columns": self.schema.nominal,
            "unused_columns": self.unused,
        }
