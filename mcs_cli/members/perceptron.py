"""Rosenblatt's perceptron, the weak and unstable member that dynamic selection usually bags."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.core.arrays import Array, softmax
from mcs_cli.core.bounds import Count
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.kernel_machine import fit_sharpness
from mcs_cli.members.member import Member, Sample

CALIBRATION_ROWS = 200


class Planes(TypedDict):
    encoding: Encoding
    weights: Array  # (input or last the bias, class)
    steps: int


class Perceptron(Member[Planes]):
    """A perceptron for each class against the rest; supports are a softmax of the margins."""

    max_iter: Annotated[Count, "passes over the rows at most"] = 10

    def fit(self, sample: Sample) -> Planes:
        from mcs_cli.members.perceptron_kernel import train

        rows = sample.repeated()
        encoding = fit_encoding(rows.features)
        order = sample.rng.permutation(len(rows.labels))
        points, labels = encode(encoding, rows.features)[order], rows.labels[order]
        planes = np.zeros((rows.classes, points.shape[1] + 1), np.float32)
        steps = train(points, labels, planes, self.max_iter)
        weights = planes.T / (np.sqrt((planes**2).sum(axis=1).mean()) or 1)
        margins = points[:CALIBRATION_ROWS] @ weights[:-1] + weights[-1]
        sharpness = fit_sharpness(softmax, margins, labels[:CALIBRATION_ROWS])
        return Planes(encoding=encoding, weights=sharpness * weights.astype(float), steps=steps)

    def predict_proba(self, state: Planes, features: Features) -> Array:
        weights = state["weights"]
        return softmax(encode(state["encoding"], features) @ weights[:-1] + weights[-1])
