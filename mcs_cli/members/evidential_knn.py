"""The evidential k-NN rule (Denoeux 1995)."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, softmax
from mcs_cli.core.bounds import Fraction, Neighbours
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import is_slow, jittered, nearest
from mcs_cli.evidence.masses import Masses, frame, singletons
from mcs_cli.members.member import Member, Sample


class Witnesses(TypedDict):
    encoding: Encoding
    points: Array
    labels: Array
    gammas: Array


class EvidentialKNN(Member[Witnesses]):
    """Each neighbour supports its class by its nearness, and leaves the rest to ignorance."""

    keeps_rows = True

    neighbours: Annotated[Neighbours, "how many give evidence"] = 5
    alpha: Annotated[Fraction, "the mass that a neighbour at no distance gives"] = 0.95

    def fit(self, sample: Sample) -> Witnesses:
        rows = sample.repeated()
        encoding = fit_encoding(rows.features)
        points = jittered(encode(encoding, rows.features), sample.rng)
        # Twice the summed variance is the mean squared distance between two rows.
        spreads = np.array(
            [points[rows.labels == k].var(axis=0).sum() for k in range(rows.classes)]
        )
        spreads[spreads < 1e-6] = max(points.var(axis=0).sum(), 1e-6)
        return Witnesses(encoding=encoding, points=points, labels=rows.labels, gammas=0.5 / spreads)

    def predict_proba(self, state: Witnesses, features: Features) -> Masses:
        rows, classes = len(features), len(state["gammas"])
        near, squares = nearest(
            state["points"], encode(state["encoding"], features), self.neighbours
        )
        said = state["labels"][near]
        strengths = -np.log1p(-self.alpha * np.exp(-state["gammas"][said] * squares.astype(float)))
        cells = np.arange(rows)[:, None] * classes + said
        evidence = np.bincount(cells.ravel(), strengths.ravel(), rows * classes).reshape(rows, -1)
        with np.errstate(divide="ignore"):  # by Dempster's rule, m({q}) / m(Θ) = exp(evidence) - 1
            logs = evidence + np.log(-np.expm1(-evidence))
        values = softmax(np.column_stack([logs, np.zeros(rows)]))
        return Masses((*singletons(classes), frame(classes)), values, classes)

    def is_quadratic(self, rows: int, width: int) -> bool:
        return is_slow(rows, width)
