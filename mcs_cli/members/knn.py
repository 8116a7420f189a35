"""k nearest neighbours."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, normalise
from mcs_cli.core.bounds import Count, Neighbours
from mcs_cli.data.encoding import Encoding, Scale, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import jittered, nearest, search_is_slow
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.tally import sum_by_label

DISTANCE_OFFSET = 1e-3  # added to each distance, so that an exact match has a finite weight


class Neighbourhood(TypedDict):
    """The training rows, with their features encoded as points (row, input)."""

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
        rows = sample.nonzero_rows(self.max_rows).repeated()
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
        points = encode(state["encoding"], features)
        neighbours, squared_distances = nearest(state["points"], points, self.neighbours)
        weights = None
        if self.weighted:
            weights = 1 / (np.sqrt(squared_distances) + DISTANCE_OFFSET)
        votes = sum_by_label(state["labels"][neighbours], weights, state["classes"])
        # Weighted votes are scaled to one for each neighbour, so that smoothing does as much.
        votes = normalise(votes) * neighbours.shape[1]
        return normalise(votes + state["smoothing"])

    def is_quadratic(self, rows: int, width: int) -> bool:
        return search_is_slow(min(rows, self.max_rows or rows), width)
