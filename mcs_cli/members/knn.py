"""k nearest neighbours."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.bounds import Count, Neighbours
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import is_slow, jittered, nearest
from mcs_cli.members.member import Member, Sample


class Neighbourhood(TypedDict):
    encoding: Encoding
    points: Array
    labels: Array
    classes: int
    smoothing: float  # added to each class's votes


class KNN(Member[Neighbourhood]):
    """The classes of the nearest training rows."""

    keeps_rows = True

    neighbours: Annotated[Neighbours, "how many vote"] = 5
    weighted: Annotated[bool, "weigh each by the inverse of its distance"] = False
    scale: Annotated[Scale, "standard scores, or the range [0, 1]"] = "standard"
    max_rows: Annotated[Count | None, "keep a sample of this many rows"] = None

    def fit(self, sample: Sample) -> Neighbourhood:
        rows = sample.drawn(self.max_rows).repeated()
        encoding = fit_encoding(rows.features, self.scale)
        points = jittered(encode(encoding, rows.features), sample.rng)
        return {
            "encoding": encoding,
            "points": points,
            "labels": rows.labels,
            "classes": rows.classes,
            "smoothing": 1.0,
        }

    def predict_proba(self, state: Neighbourhood, features: Features) -> Array:
        near, squares = nearest(
            state["points"], encode(state["encoding"], features), self.neighbours
        )
        classes = state["classes"]
        cells = np.arange(len(features))[:, None] * classes + state["labels"][near]
        weights = 1 / (np.sqrt(squares.ravel()) + 1e-3) if self.weighted else None
        votes = np.bincount(cells.ravel(), weights, len(features) * classes).reshape(-1, classes)
        return normalise(normalise(votes) * near.shape[1] + state["smoothing"])

    def is_quadratic(self, rows: int, width: int) -> bool:
        return is_slow(min(rows, self.max_rows or rows), width)
