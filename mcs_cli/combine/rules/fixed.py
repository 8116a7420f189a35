"""Rules that learn nothing (Kittler et al. 1998). Supports are (member, row, class)."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeVar

import numpy as np

from mcs_cli.combine.labelling import Scores, in_proportion
from mcs_cli.combine.rules.rule import Rule, Weights
from mcs_cli.core.arrays import Array, Rng, average_ranks, normalise, softmax
from mcs_cli.pools.outputs import Outputs, tally

Function = TypeVar("Function", bound=Callable[[Array], Array])


def _fixed(**declared: object) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        vars(function).update(declared, family="fixed")
        return function

    return declare


def weighted_mean(outputs: Outputs, weights: Sequence[float] | None) -> Array:
    """Without weights of its own, a member has the say that its pool gave it."""
    says = _says(outputs, weights)
    if says is None:
        return outputs.supports.mean(axis=0)
    if says.ndim == 2:
        return np.einsum("rm,mrk->rk", normalise(says.T), outputs.supports)
    flat = (says / says.sum()) @ outputs.supports.reshape(len(says), -1)
    return flat.reshape(outputs.supports.shape[1:])


def vote_shares(outputs: Outputs, weights: Sequence[float] | None) -> Array:
    return in_proportion(tally(outputs.votes, outputs.classes, _says(outputs, weights)))


def _says(outputs: Outputs, weights: Sequence[float] | None) -> Array | None:
    says = outputs.weights if weights is None else np.array(weights, float)
    return says if says is not None and says.any() else None


class Mean(Rule[None]):
    """The mean support."""

    family = "fixed"

    weights: Weights = None

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        return Scores(weighted_mean(outputs, self.weights))


class Product(Mean):
    """The product of the supports, each to the power of its weight."""

    veto_fill = 0

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        logs = np.zeros(outputs.supports.shape[1:])
        with np.errstate(divide="ignore"):
            for member, weight in zip(
                outputs.supports, self.weights or [1] * outputs.members, strict=True
            ):
                if weight:
                    logs += weight * np.log(member)
        return Scores(softmax(logs))


class Vote(Mean):
    """The class with the most votes."""

    ties: Annotated[
        Literal["support", "first"], "to the higher mean support, or the first class in the data"
    ] = "support"

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        shares = vote_shares(outputs, self.weights)
        earliness = outputs.classes - outputs.class_list.first.argsort()
        return Scores(
            shares, np.broadcast_to(earliness, shares.shape) if self.ties == "first" else None
        )


class Majority(Rule[None]):
    """The class with more than half of the votes, or no answer."""

    family = "fixed"

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        shares = vote_shares(outputs, None)
        return Scores(shares, silent=shares.max(axis=1) <= 0.5)

    @property
    def least_score(self) -> float | None:
        return max(self.abstain or 0, 0.5)


@_fixed(veto_fill=1)
def minimum(supports: Array) -> Array:
    """The least support that any member gives."""
    return supports.min(axis=0)


@_fixed()
def maximum(supports: Array) -> Array:
    """The most support that any member gives."""
    return supports.max(axis=0)


@_fixed()
def median(supports: Array) -> Array:
    """The median support."""
    ordered = np.sort(supports, axis=0)
    return (ordered[len(supports) // 2] + ordered[(len(supports) - 1) // 2]) / 2


@_fixed()
def borda(supports: Array) -> Array:
    """A point for each class that a member ranks lower, and half for an equal one."""
    return np.sum([average_ranks(member) - 1 for member in supports], axis=0)
