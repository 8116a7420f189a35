"""Denoeux's (2000) evidential prototype net.

A prototype at the distance d from a row has the support 0.99 sigmoid(ξ) exp(-η² d² / 2). It gives
that much mass to the classes, in proportion to their β², and the rest to Θ, the set of all classes.
"""

import warnings
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, one_hot, row_blocks
from mcs_cli.core.bounds import Count
from mcs_cli.data.encoding import Encoding, encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import nearest
from mcs_cli.evidence.masses import Masses, full_frame, singletons
from mcs_cli.members.member import Member, Sample

MOST_SUPPORT = 0.99  # so that no prototype is ever certain
# A prototype multiplies a commonality by 100 at most, so this many cannot overflow.
MOST_PROTOTYPES = 150
LEAST_SPREAD = 0.1  # of rows around their prototypes, which is 0 if each row is one
BLOCK_CELLS = 30_000  # (prototype, class, row) at a time, so that they stay in the cache

# `prototypes` is (prototype, input), `beta` is (prototype, class), and the others are (prototype).
PARAMETERS = ("prototypes", "eta", "beta", "xi")
Parameters = dict[str, Array]


class PrototypeState(TypedDict):
    """A trained net, and the encoding that turns features into its inputs."""

    encoding: Encoding
    parameters: Parameters
    steps: int


class _Activations(NamedTuple):
    """What a net works out for some rows, on the way to their masses."""

    squared_distances: Array  # (prototype, row)
    support: Array  # (prototype, row)
    odds: Array  # support / (1 - support)
    memberships: Array  # (prototype, class): the class's share of the prototype's support
    factors: Array  # (prototype, class, row): the class's commonality over that of Θ


class PrototypeNet(Member[PrototypeState]):
    """Prototypes that each give evidence by their distance, combined by Dempster's rule."""

    prototypes: Annotated[int, Ge(1), Le(MOST_PROTOTYPES), "per class, from k-means"] = 5
    max_iter: Annotated[Count, "L-BFGS steps at most"] = 60

    def fit(self, sample: Sample) -> PrototypeState:
        from scipy.optimize import minimize

        sample = sample.nonzero_rows()
        encoding = fit_encoding(sample.features)
        points = encode(encoding, sample.features).astype(float)
        targets = one_hot(sample.labels, sample.classes)
        shares = sample.weights / sample.weights.sum()
        start = self._starting_parameters(points, sample)

        def objective(flat: Array) -> tuple[float, Array]:
            net = _unflatten(flat, like=start)
            total_loss = 0.0
            total_gradient = np.zeros(len(flat))
            for rows in row_blocks(len(points), net["beta"].size, cells=BLOCK_CELLS):
                loss, gradient = loss_and_gradient(net, points[rows], targets[rows], shares[rows])
                total_loss += loss
                total_gradient += _flatten(gradient)
            return total_loss, total_gradient

        options = {"maxiter": self.max_iter}
        result = minimize(objective, _flatten(start), jac=True, method="L-BFGS-B", options=options)
        parameters = _unflatten(result.x, like=start)
        return {"encoding": encoding, "steps": result.nit, "parameters": parameters}

    def predict_proba(self, state: PrototypeState, features: Features) -> Masses:
        net = state["parameters"]
        classes = net["beta"].shape[1]
        points = encode(state["encoding"], features).astype(float)
        blocks = row_blocks(len(points), net["beta"].size, cells=BLOCK_CELLS)
        values = np.concatenate([masses(net, points[rows]) for rows in blocks])
        return Masses((*singletons(classes), full_frame(classes)), values, classes)

    def _starting_parameters(self, points: Array, sample: Sample) -> Parameters:
        """Prototypes at each class's k-means centres, which mostly support that class."""
        from scipy.cluster.vq import kmeans2

        centres = []
        prototype_labels = []
        for label in range(sample.classes):
            class_points = points[sample.labels == label]
            count = min(self.prototypes, MOST_PROTOTYPES // sample.classes, len(class_points))
            count = max(1, count)
            with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its start
                class_centres, _ = kmeans2(class_points, count, minit="points", rng=sample.rng)
            centres.append(class_centres)
            prototype_labels += [label] * count
        prototypes = np.concatenate(centres)
        _, squared_distances = nearest(prototypes, points, 1)
        spread = max(float(squared_distances.mean()), LEAST_SPREAD)
        return {
            "prototypes": prototypes,
            "eta": np.full(len(prototypes), spread**-0.5),
            # A beta of 0 would have no gradient, and could never change.
            "beta": 0.2 + 0.8 * one_hot(np.array(prototype_labels), sample.classes),
            "xi": np.zeros(len(prototypes)),
        }


def masses(net: Parameters, points: Array) -> Array:
    """The prototypes' combined masses: (row, each class and then Θ)."""
    # Dempster's rule multiplies commonalities, and a class's is its own mass plus that of Θ.
    ratios = _forward(net, points).factors.prod(axis=0)
    over_theta = np.vstack([ratios - 1, np.ones(len(points))])
    return (over_theta / over_theta.sum(axis=0)).T


def loss_and_gradient(
    net: Parameters, points: Array, targets: Array, shares: Array
) -> tuple[float, Parameters]:
    """Half the squared error of the pignistic outputs, with each row weighted by its share."""
    squared_distances, support, odds, memberships, factors = _forward(net, points)
    classes = targets.shape[1]
    ratios = factors.prod(axis=0)  # (class, row), as in `masses`
    total = ratios.sum(axis=0) - (classes - 1)
    pignistic = (ratios - 1 + 1 / classes) / total
    errors = pignistic - targets.T
    loss = 0.5 * float((errors**2).sum(axis=0) @ shares)

    # The chain rule, from the outputs back. `by_x` is the derivative of the loss by x.
    by_ratio = shares * (errors - (errors * pignistic).sum(axis=0)) / total
    by_factor = np.divide(by_ratio * ratios, factors, out=factors)  # the largest array is reused
    by_membership = (by_factor @ odds[:, :, None])[:, :, 0]
    by_odds = (memberships[:, None] @ by_factor)[:, 0]
    by_log_support = by_odds * odds / (1 - support)
    by_log_height = by_log_support.sum(axis=1)  # a prototype's support at no distance
    # Memberships sum to 1, so what one gains the others lose.
    by_membership -= (by_membership * memberships).sum(axis=1, keepdims=True)

    eta = net["eta"]
    beta = net["beta"]
    weighted_offsets = by_log_support @ points - by_log_height[:, None] * net["prototypes"]
    gradient = {
        "prototypes": eta[:, None] ** 2 * weighted_offsets,
        "eta": -eta * np.einsum("kr,kr->k", by_log_support, squared_distances),
        "beta": 2 * beta * by_membership / (beta**2).sum(axis=1, keepdims=True),
        "xi": by_log_height * (1 - _sigmoid(net["xi"])),
    }
    return loss, gradient


def _forward(net: Parameters, points: Array) -> _Activations:
    """Each prototype's evidence on each of the points (row, input)."""
    prototypes = net["prototypes"]
    squared_distances = -2 * prototypes @ points.T + np.einsum("ij,ij->i", points, points)
    squared_distances += np.einsum("ij,ij->i", prototypes, prototypes)[:, None]
    squared_distances = np.maximum(squared_distances, 0)  # rounding can make one negative

    height = MOST_SUPPORT * _sigmoid(net["xi"])[:, None]
    support = height * np.exp(-0.5 * net["eta"][:, None] ** 2 * squared_distances)
    odds = support / (1 - support)
    beta_squared = net["beta"] ** 2
    memberships = beta_squared / beta_squared.sum(axis=1, keepdims=True)
    factors = memberships[:, :, None] * odds[:, None]
    factors += 1
    return _Activations(squared_distances, support, odds, memberships, factors)


def _sigmoid(x: Array) -> Array:
    """The logistic function. SciPy's `expit` would cost a prediction the import of SciPy."""
    return 0.5 + 0.5 * np.tanh(x / 2)


def _flatten(net: Parameters) -> Array:
    """All parameters in one vector, as the optimiser takes them."""
    return np.concatenate([net[name].ravel() for name in PARAMETERS])


def _unflatten(flat: Array, like: Parameters) -> Parameters:
    """The parameters in a vector from `_flatten`, with the shapes of those in `like`."""
    net = {}
    start = 0
    for name in PARAMETERS:
        end = start + like[name].size
        net[name] = flat[start:end].reshape(like[name].shape)
        start = end
    return net
