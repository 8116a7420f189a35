"""Denoeux's (2000) evidential prototype net."""

import warnings
from typing import Annotated, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, one_hot, row_blocks
from mcs_cli.core.bounds import Count
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import nearest
from mcs_cli.evidence.masses import Masses, frame, singletons
from mcs_cli.members.member import Member, Sample

PARAMETERS = ("prototypes", "eta", "beta", "xi")


Parameters = dict[str, Array]


class PrototypeState(TypedDict):
    encoding: Encoding
    parameters: Parameters
    steps: int


class PrototypeNet(Member[PrototypeState]):
    """Prototypes that each give evidence by their distance, combined by Dempster's rule."""

    # A prototype multiplies a commonality by 100 at most, so 150 cannot overflow.
    prototypes: Annotated[int, Ge(1), Le(150), "per class, from k-means"] = 5
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 60

    def fit(self, sample: Sample) -> PrototypeState:
        from scipy.optimize import minimize

        sample = sample.drawn()
        encoding = fit_encoding(sample.features)
        points = encode(encoding, sample.features).astype(float)
        start, targets = self._start(points, sample), one_hot(sample.labels, sample.classes)
        ends = np.cumsum([start[name].size for name in PARAMETERS])[:-1]

        def unpack(flat: Array) -> Parameters:
            parts = zip(PARAMETERS, np.split(flat, ends), strict=True)
            return {name: part.reshape(start[name].shape) for name, part in parts}

        def objective(flat: Array) -> tuple[float, Array]:
            net, value, slope = unpack(flat), 0.0, np.zeros(len(flat))
            shares = sample.weights / sample.weights.sum()
            for rows in row_blocks(len(points), net["beta"].size, cells=30_000):
                loss, gradient = loss_and_gradient(net, points[rows], targets[rows], shares[rows])
                value, slope = value + loss, slope + _flat(gradient)
            return value, slope

        options = {"maxiter": self.max_iter}
        found = minimize(objective, _flat(start), jac=True, method="L-BFGS-B", options=options)
        return {"encoding": encoding, "steps": found.nit, "parameters": unpack(found.x)}

    def predict_proba(self, state: PrototypeState, features: Features) -> Masses:
        net = state["parameters"]
        points, classes = encode(state["encoding"], features).astype(float), net["beta"].shape[1]
        blocks = row_blocks(len(points), net["beta"].size, cells=30_000)
        values = np.concatenate([masses(net, points[rows]) for rows in blocks])
        return Masses((*singletons(classes), frame(classes)), values, classes)

    def _start(self, points: Array, sample: Sample) -> Parameters:
        from scipy.cluster.vq import kmeans2

        centres, owners = [], []
        for label in range(sample.classes):
            own = points[sample.labels == label]
            count = max(1, min(self.prototypes, 150 // sample.classes, len(own)))
            with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its start
                centres.append(kmeans2(own, count, minit="points", rng=sample.rng)[0])
            owners += [label] * count
        prototypes = np.concatenate(centres)
        spread = max(float(nearest(prototypes, points, 1)[1].mean()), 0.1)
        return {
            "prototypes": prototypes,
            "eta": np.full(len(owners), spread**-0.5),
            "beta": 0.2 + 0.8 * one_hot(np.array(owners), sample.classes),
            "xi": np.zeros(len(owners)),
        }


def masses(net: Parameters, points: Array) -> Array:
    """(row, each class and then Θ)."""
    ratios = _forward(net, points)[-1].prod(axis=0)
    unnormalised = np.vstack([ratios - 1, np.ones(len(points))])
    return (unnormalised / unnormalised.sum(axis=0)).T


def loss_and_gradient(
    net: Parameters, points: Array, targets: Array, shares: Array
) -> tuple[float, Parameters]:
    """Half the squared error of the pignistic outputs, with each row weighted by its share."""
    squares, support, odds, belonging, factors = _forward(net, points)
    classes, ratios = targets.shape[1], factors.prod(axis=0)
    total = ratios.sum(axis=0) - (classes - 1)
    pignistic = (ratios - 1 + 1 / classes) / total
    errors = pignistic - targets.T
    by_ratio = shares * (errors - (errors * pignistic).sum(axis=0)) / total
    by_factor = np.divide(by_ratio * ratios, factors, out=factors)
    by_belonging = (by_factor @ odds[:, :, None])[:, :, 0]
    by_log_support = (belonging[:, None] @ by_factor)[:, 0] * odds / (1 - support)
    eta, beta, pull = net["eta"], net["beta"], by_log_support.sum(axis=1)
    by_belonging -= (by_belonging * belonging).sum(axis=1, keepdims=True)
    return 0.5 * float((errors**2).sum(axis=0) @ shares), {
        "prototypes": eta[:, None] ** 2
        * (by_log_support @ points - pull[:, None] * net["prototypes"]),
        "eta": -eta * np.einsum("kr,kr->k", by_log_support, squares),
        "beta": 2 * beta * by_belonging / (beta**2).sum(axis=1, keepdims=True),
        "xi": pull * (1 - _sigmoid(net["xi"])),
    }


def _forward(net: Parameters, points: Array) -> tuple[Array, ...]:
    """Ends with (prototype, class, row): a class's commonality over that of Θ."""
    prototypes, beta = net["prototypes"], net["beta"]
    squares = -2 * prototypes @ points.T + np.einsum("ij,ij->i", points, points)
    squares = np.maximum(squares + np.einsum("ij,ij->i", prototypes, prototypes)[:, None], 0)
    support = (
        0.99 * _sigmoid(net["xi"])[:, None] * np.exp(-0.5 * net["eta"][:, None] ** 2 * squares)
    )
    odds, belonging = support / (1 - support), beta**2 / (beta**2).sum(axis=1, keepdims=True)
    factors = belonging[:, :, None] * odds[:, None]
    factors += 1
    return squares, support, odds, belonging, factors


def _sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(x / 2)


def _flat(net: Parameters) -> Array:
    return np.concatenate([net[name].ravel() for name in PARAMETERS])
