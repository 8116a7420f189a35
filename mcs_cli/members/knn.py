"""k nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mcs_cli.core.arrays import Array, State, normalise
from mcs_cli.core.bounds import Count, Neighbours
from mcs_cli.data.encoding import Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import is_slow, jittered, nearest
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class KNN(Member):
    """The classes of the nearest training rows."""

    neighbours: Annotated[Neighbours, "how many vote"] = 5
    weighted: Annotated[bool, "weigh each by the inverse of its distance"] = False
    scale: Annotated[Scale, "standard scores, or the range [0, 1]"] = "standard"
    max_rows: Annotated[Count | None, "keep a sample of this many rows"] = None

    def train(self, sample: Sample) -> State:
        rows = sample.drawn(self.max_rows).repeated()
        encoding = fit_encoding(rows.table, self.scale)
        points = jittered(encode(encoding, rows.table), sample.rng)
        return {
            "encoding": encoding,
            "points": points,
            "labels": rows.labels,
            "classes": rows.classes,
        }

    def apply(self, state: State, table: Features) -> Array:
        near, squares = nearest(state["points"], encode(state["encoding"], table), self.neighbours)
        classes = state["classes"]
        cells = np.arange(len(table))[:, None] * classes + state["labels"][near]
        weights = 1 / (np.sqrt(squares.ravel()) + 1e-3) if self.weighted else None
        return normalise(
            np.bincount(cells.ravel(), weights, len(table) * classes).reshape(-1, classes)
        )

    def is_quadratic(self, rows: int, features: int) -> bool:
        return is_slow(min(rows, self.max_rows or rows), features)
