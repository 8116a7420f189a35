"""Rules that learn nothing (Kittler et al. 1998). Supports are (member, row, class)."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeVar

import numpy as np

from mcs_cli.combine.labelling import Scores, scaled_to_one
from mcs_cli.combine.rules.rule import Rule, Weights
from mcs_cli.combine.votes import CountedRows
from mcs_cli.core.arrays import Array, Rng, average_ranks, normalise, softmax
from mcs_cli.pools.outputs import Outputs, tally

Function = TypeVar("Function", bound=Callable[[Array], Array])

MAJORITY = 0.5  # the share of the votes that a majority exceeds


def weighted_mean(outputs: Outputs, weights: Sequence[float] | None) -> Array:
    """The mean support (row, class), by these weights or else by those that the pool gave."""
    member_weights = _member_weights(outputs, weights)
    if member_weights is None:
        return outputs.supports.mean(axis=0)
    if member_weights.ndim == 2:  # they differ from row to row
        return np.einsum("rm,mrk->rk", normalise(member_weights.T), outputs.supports)
    shares = member_weights / member_weights.sum()
    mean = shares @ outputs.supports.reshape(outputs.members, -1)
    return mean.reshape(len(outputs), outputs.classes)


def vote_shares(outputs: Outputs, weights: Sequence[float] | None) -> Array:
    """The share of the votes (row, class), by these weights or else by those that the pool gave."""
    if isinstance(outputs, CountedRows):
        return outputs.supports[0]
    member_weights = _member_weights(outputs, weights)
    return scaled_to_one(tally(outputs.votes, outputs.classes, member_weights))


def _member_weights(outputs: Outputs, weights: Sequence[float] | None) -> Array | None:
    """The weights in force, as (member,) or (member, row), or None if all members weigh alike."""
    if weights is None:
        member_weights = outputs.weights
    else:
        member_weights = np.array(weights, float)
    if member_weights is None or not member_weights.any():
        return None
    return member_weights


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
        weights = self.weights or [1] * outputs.members
        log_product = np.zeros((len(outputs), outputs.classes))
        with np.errstate(divide="ignore"):
            for supports, weight in zip(outputs.supports, weights, strict=True):
                if weight > 0:  # 0 * log 0 would be NaN
                    log_product += weight * np.log(supports)
        return Scores(softmax(log_product))


class Vote(Mean):
    """The class with the most votes."""

    ties: Annotated[
        Literal["support", "first"], "to the higher mean support, or the first class in the data"
    ] = "support"

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        shares = vote_shares(outputs, self.weights)
        if self.ties == "support":
            return Scores(shares)  # every rule's ties go to mean support
        order_of_appearance = outputs.class_list.appearance_ranks
        earliness = outputs.classes - order_of_appearance
        return Scores(shares, tie_breaker=np.broadcast_to(earliness, shares.shape))


class Majority(Rule[None]):
    """The class with more than half of the votes, or no answer."""

    family = "fixed"

    def predict_proba(self, state: None, outputs: Outputs, rng: Rng) -> Scores:
        shares = vote_shares(outputs, None)
        return Scores(shares, abstains=shares.max(axis=1) <= MAJORITY)

    @property
    def abstention_threshold(self) -> float | None:
        return max(self.abstain or 0, MAJORITY)


def _rule_function(**attributes: object) -> Callable[[Function], Function]:
    """A decorator that gives a rule written as a function these class attributes of `Rule`."""

    def declare(function: Function) -> Function:
        for name, value in attributes.items():
            setattr(function, name, value)
        return function

    return declare


@_rule_function(family="fixed", veto_fill=1)
def minimum(supports: Array) -> Array:
    """The least support that any member gives."""
    return supports.min(axis=0)


@_rule_function(family="fixed")
def maximum(supports: Array) -> Array:
    """The most support that any member gives."""
    return supports.max(axis=0)


@_rule_function(family="fixed")
def median(supports: Array) -> Array:
    """The median support."""
    # Over so short an axis as the members, a sort is quicker than np.median.
    ordered = np.sort(supports, axis=0)
    upper_middle = len(supports) // 2
    lower_middle = (len(supports) - 1) // 2
    return (ordered[upper_middle] + ordered[lower_middle]) / 2


@_rule_function(family="fixed")
def borda(supports: Array) -> Array:
    """A point for each class that a member ranks lower, and half for an equal one."""
    points = [average_ranks(member_supports) - 1 for member_supports in supports]
    return np.sum(points, axis=0)
