"""The evidential k-NN rule (Denoeux 1995)."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, softmax
from mcs_cli.core.bounds import Fraction, Neighbours
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import jittered, nearest, search_is_slow
from mcs_cli.evidence.masses import Masses, full_frame, singletons
from mcs_cli.members.member import Member, Sample
from mcs_cli.members.tally import sum_by_label

LEAST_SPREAD = 1e-6  # a class with less variance, as of one row, takes that of all rows


class EvidentialNeighbourhood(TypedDict):
    """The training rows, with their features encoded as points (row, input)."""

    encoding: Encoding
    points: Array
    labels: Array
    gammas: Array  # (class): how fast its rows' evidence falls with their squared distance


class EvidentialKNN(Member[EvidentialNeighbourhood]):
    """Each neighbour supports its class by its nearness, and leaves the rest to ignorance."""

    keeps_rows = True

    neighbours: Annotated[Neighbours, "how many give evidence"] = 5
    alpha: Annotated[Fraction, "the mass that a neighbour at no distance gives"] = 0.95

    def fit(self, sample: Sample) -> EvidentialNeighbourhood:
        rows = sample.repeated()
        encoding = fit_encoding(rows.features)
        points = jittered(encode(encoding, rows.features), sample.rng)
        points_by_class = [points[rows.labels == label] for label in range(rows.classes)]
        spreads = np.array([_spread(class_points) for class_points in points_by_class])
        spreads[spreads < LEAST_SPREAD] = max(_spread(points), LEAST_SPREAD)
        # Gamma is one over the mean squared distance between two rows, which is twice the spread.
        gammas = 0.5 / spreads
        return {"encoding": encoding, "points": points, "labels": rows.labels, "gammas": gammas}

    def predict_proba(self, state: EvidentialNeighbourhood, features: Features) -> Masses:
        classes = len(state["gammas"])
        points = encode(state["encoding"], features)
        neighbours, squared_distances = nearest(state["points"], points, self.neighbours)
        labels = state["labels"][neighbours]
        masses = self.alpha * np.exp(-state["gammas"][labels] * squared_distances.astype(float))

        # Under Dempster's rule the weights of evidence, -log(1 - mass), add up for each class q,
        # and m({q}) / m(Θ) = exp(evidence) - 1. Its logarithm is taken so that nothing overflows.
        evidence = sum_by_label(labels, -np.log1p(-masses), classes)
        with np.errstate(divide="ignore"):  # a class without a neighbour gets -inf
            log_ratios = evidence + np.log(-np.expm1(-evidence))
        values = softmax(np.column_stack([log_ratios, np.zeros(len(features))]))
        return Masses((*singletons(classes), full_frame(classes)), values, classes)

    def is_quadratic(self, rows: int, width: int) -> bool:
        return search_is_slow(rows, width)


def _spread(points: Array) -> np.floating:
    """The variance of points (row, input), summed over the inputs."""
    return points.var(axis=0).sum()
