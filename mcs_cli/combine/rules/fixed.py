"""Rules that learn nothing (Kittler et al. 1998). Supports are (member, row, class)."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from mcs_cli.combine.rules.rule import Rule, Scores, Weights
from mcs_cli.core.arrays import Array, State, average_ranks, softmax
from mcs_cli.pools.outputs import Outputs, tally


def mean(supports: Array, *, weights: Weights = None) -> Array:
    """The mean support."""
    if weights is None:
        return supports.mean(axis=0)
    return np.tensordot(np.divide(weights, sum(weights)), supports, 1)


def product(supports: Array, *, weights: Weights = None) -> Array:
    """The product of the supports, each to the power of its weight."""
    logs = np.zeros(supports.shape[1:])
    with np.errstate(divide="ignore"):
        for member, weight in zip(supports, weights or [1] * len(supports), strict=True):
            if weight:
                logs += weight * np.log(member)
    return softmax(logs)


def minimum(supports: Array) -> Array:
    """The least support that any member gives."""
    return supports.min(axis=0)


def maximum(supports: Array) -> Array:
    """The most support that any member gives."""
    return supports.max(axis=0)


def median(supports: Array) -> Array:
    """The median support."""
    ordered = np.sort(supports, axis=0)
    return (ordered[len(supports) // 2] + ordered[(len(supports) - 1) // 2]) / 2


def borda(supports: Array) -> Array:
    """A point for each class that a member ranks lower, and half for an equal one."""
    return np.sum([average_ranks(member) - 1 for member in supports], axis=0)


@dataclass(kw_only=True, eq=False)
class Vote(Rule):
    """The class with the most votes."""

    weights: Weights = None
    ties: Annotated[
        Literal["support", "first"], "to the higher mean support, or the first class in the data"
    ] = "support"

    def score(self, state: State, outputs: Outputs) -> Scores:
        weights = None if self.weights is None else np.array(self.weights)
        counts = tally(outputs.votes, outputs.classes, weights)
        if self.ties == "first":
            earlier = np.broadcast_to(np.arange(outputs.classes, 0, -1), counts.shape)
            return Scores.in_proportion(counts, finer=earlier)
        return Scores.in_proportion(counts)


@dataclass(kw_only=True, eq=False)
class Majority(Rule):
    """The class with more than half of the votes, or no answer."""

    def score(self, state: State, outputs: Outputs) -> Scores:
        shares = Vote().score(state, outputs)
        return replace(shares, silent=shares.values.max(axis=1) <= 0.5)
