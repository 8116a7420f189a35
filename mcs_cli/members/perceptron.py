"""Rosenblatt's perceptron, the weak and unstable member that dynamic selection usually bags."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, softmax
from mcs_cli.core.bounds import Count
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.margins import fit_sharpness
from mcs_cli.members.member import Member, Sample

CALIBRATION_ROWS = 200  # enough to fit one factor on the margins


class Planes(TypedDict):
    """A hyperplane for each class, scaled so that its margins serve as logits."""

    encoding: Encoding
    weights: Array  # (input and last the bias, class)
    steps: int  # the most passes that a class took


class Perceptron(Member[Planes]):
    """A perceptron for each class against the rest; supports are a softmax of the margins."""

    max_iter: Annotated[Count, "passes over the rows at most"] = 10

    def fit(self, sample: Sample) -> Planes:
        from mcs_cli.members.perceptron_kernels import train

        rows = sample.repeated()
        encoding = fit_encoding(rows.features)
        order = sample.rng.permutation(len(rows.labels))
        points = encode(encoding, rows.features)[order]
        labels = rows.labels[order]
        planes = np.zeros((rows.classes, points.shape[1] + 1), np.float32)
        steps = train(points, labels, planes, self.max_iter)

        # The planes' length is arbitrary, so it is set to 1 before the sharpness is searched for.
        length = np.sqrt((planes**2).sum(axis=1).mean())
        weights = planes.T / (length or 1)
        margins = _margins(weights, points[:CALIBRATION_ROWS])
        sharpness = fit_sharpness(softmax, margins, labels[:CALIBRATION_ROWS])
        return Planes(encoding=encoding, weights=sharpness * weights.astype(float), steps=steps)

    def predict_proba(self, state: Planes, features: Features) -> Array:
        points = encode(state["encoding"], features)
        return softmax(_margins(state["weights"], points))


def _margins(weights: Array, points: Array) -> Array:
    """(row, class): each point's margin from each class's plane, positive on the class's side."""
    return points @ weights[:-1] + weights[-1]
