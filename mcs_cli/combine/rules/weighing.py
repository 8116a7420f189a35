"""Rules that learn one weight for each member."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Literal, NotRequired, Self, TypedDict

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.combine.labelling import Scores
from mcs_cli.combine.rules.fixed import vote_shares, weighted_mean
from mcs_cli.combine.rules.rule import Rule, Weights
from mcs_cli.core.arrays import Array, Rng, normalise, one_hot
from mcs_cli.evaluation.metric import Answers, Metric, MetricName
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.registry.components import component

Loss = Annotated[Literal["error"] | MetricName, "the metric to optimise"]
# From weights (candidate, member) to the loss of each candidate's weighted mean.
LossOfWeights = Callable[[Array], Array]

MOST_ROWS = 50_000  # a sample of this many tells candidates apart as well as all rows would
LEAST_SUPPORT = np.finfo(float).eps  # keeps the log-loss finite
TIE_BREAK = 1e-6  # the weight of the Brier score beside a metric that moves in steps

# The pattern search of `optimal`.
MOST_SEARCH_ROUNDS = 60
FIRST_STEP = 0.5
LEAST_STEP = 0.004  # the search ends once its step has been halved to less
LEAST_GAIN = 1e-7  # a smaller relative fall in the loss is no progress


class MemberWeights(TypedDict):
    """A learned weight for each member."""

    weights: list[float]
    merits: NotRequired[list[float]]  # of `single-best`: they rank the members without weight too


class Weighing(Rule[MemberWeights]):
    """The base of the rules that learn a weight for each member, and take the weighted mean."""

    family = "trained"
    only_weighs = True

    @abstractmethod
    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        """One weight for each member. They need not sum to 1."""

    @property
    def has_learned_weights(self) -> bool:
        return self.learns

    def fit(self, known: OutOfFold, rng: Rng) -> MemberWeights:
        weights = normalise(self.weigh(known, rng))
        return MemberWeights(weights=weights.tolist())

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        return Scores(weighted_mean(outputs, state["weights"]))

    def restricted_to(
        self, state: MemberWeights, members: list[int]
    ) -> tuple[Self, MemberWeights] | None:
        if not self.learns:
            return super().restricted_to(state, members)
        return self, _weights_of(state, members)

    def members_used(self, state: MemberWeights) -> tuple[list[int], MemberWeights] | None:
        if not self.learns:
            return None
        members_with_weight = np.flatnonzero(state["weights"]).tolist()
        return members_with_weight, _weights_of(state, members_with_weight)


def _weights_of(state: MemberWeights, members: list[int]) -> MemberWeights:
    """The state for some of the members."""
    part = MemberWeights(weights=[state["weights"][member] for member in members])
    if "merits" in state:
        part["merits"] = [state["merits"][member] for member in members]
    return part


class WeightedMean(Weighing):
    """The mean support, with members weighted by their accuracy."""

    weights: Annotated[Weights, "one per member, in place of their accuracies"] = None

    @property
    def learns(self) -> bool:
        return self.weights is None

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        return known.accuracies

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        return Scores(weighted_mean(outputs, self.weights or state["weights"]))


class WeightedVote(WeightedMean):
    """Votes weighted by each member's accuracy."""

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        return Scores(vote_shares(outputs, self.weights or state["weights"]))


class Greedy(Weighing):
    """Ensemble selection (Caruana et al. 2004): keep adding the member that helps the mean most."""

    has_loss = True

    rounds: Annotated[int, Ge(1), Le(10_000), "members added at most, with repeats"] = 25
    loss: Loss = "brier"

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        """How often each member is in the best ensemble of any round."""
        loss_of = loss_of_weights(known, self.loss, rng)
        one_member_each = np.eye(known.outputs.members)
        counts = np.zeros(known.outputs.members)
        best_counts = one_member_each[0]
        best_loss = np.inf
        for size in range(1, self.rounds + 1):
            candidates = counts + one_member_each  # the ensemble so far, with each member added
            losses = loss_of(candidates / size)
            counts = candidates[losses.argmin()]
            if losses.min() < best_loss:
                best_counts = counts
                best_loss = losses.min()
        return best_counts


class Optimal(Weighing):
    """The weights that optimise a metric, by a pattern search from the mean or the best member."""

    has_loss = True

    loss: Loss = "log-loss"

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        loss_of = loss_of_weights(known, self.loss, rng)
        one_member_each = np.eye(known.outputs.members)
        weights = one_member_each.mean(axis=0)
        best_loss = np.inf
        step = FIRST_STEP
        candidates = np.vstack([weights, one_member_each])

        for _ in range(MOST_SEARCH_ROUNDS):
            losses = loss_of(candidates)
            least_loss = losses.min()
            if least_loss < best_loss - LEAST_GAIN * abs(least_loss):
                # The moves that each help are tried together too, which many members need.
                helpful_moves = (candidates - weights)[losses < best_loss]
                joint_candidate = weights + helpful_moves.sum(axis=0) / 2
                weights = candidates[losses.argmin()]
                best_loss = least_loss
            else:
                joint_candidate = weights
                step /= 2
            if step < LEAST_STEP:
                break

            # Next, try each member's weight one step up and one step down.
            moves = step * one_member_each
            unscaled = np.vstack([weights + moves, weights - moves, joint_candidate])
            candidates = normalise(unscaled.clip(0))
        return weights


def loss_of_weights(known: OutOfFold, loss: str, rng: Rng) -> LossOfWeights:
    """A function that scores candidate weights on the out-of-fold rows, by the named metric."""
    sample = known.sample(MOST_ROWS, rng)
    if sample.outputs.present is not None:
        return _loss_with_absent_members(sample, loss)
    if loss == "log-loss":
        return _log_loss_of_weights(sample)
    if loss == "brier":
        return _brier_of_weights(sample)
    return _metric_of_weights(sample, loss)


def _log_loss_of_weights(known: OutOfFold) -> LossOfWeights:
    """The log-loss, which needs only each member's support for the true class."""
    row_shares = normalise(known.row_weights)
    true_supports = known.outputs.supports[:, np.arange(len(known)), known.truth]

    def log_loss(weights: Array) -> Array:
        return -np.log(np.maximum(weights @ true_supports, LEAST_SUPPORT)) @ row_shares

    return log_loss


def _brier_of_weights(known: OutOfFold) -> LossOfWeights:
    """The Brier score, which is a quadratic form in the weights and so needs the rows only once."""
    outputs = known.outputs
    row_shares = normalise(known.row_weights)
    errors = outputs.supports - one_hot(known.truth, outputs.classes)
    errors *= np.sqrt(row_shares)[:, None]
    errors_by_member = errors.reshape(outputs.members, -1)
    error_products = errors_by_member @ errors_by_member.T  # (member, member)

    def brier(weights: Array) -> Array:
        return np.einsum("cm,cm->c", weights @ error_products, weights)

    return brier


def _metric_of_weights(known: OutOfFold, loss: str) -> LossOfWeights:
    """Any metric as a loss. The Brier score breaks the ties of a metric that moves in steps."""
    loss_of_scores = _metric_as_loss(known, loss)
    brier = _brier_of_weights(known)
    supports_by_member = known.outputs.supports.reshape(known.outputs.members, -1)

    def metric_loss(weights: Array) -> Array:
        losses = []
        for candidate in weights:
            scores = (candidate @ supports_by_member).reshape(len(known), -1)
            losses.append(loss_of_scores(scores))
        return np.nan_to_num(losses) + TIE_BREAK * brier(weights)

    return metric_loss


def _metric_as_loss(known: OutOfFold, loss: str) -> Callable[[Array], float]:
    """A function from the known rows' scores to the named metric, of which less is better."""
    class_list = known.outputs.class_list
    metric = component(Metric, "accuracy" if loss == "error" else loss).built

    def loss_of_scores(scores: Array) -> float:
        answers = Answers(known.truth, class_list.argmax(scores), scores, class_list.positive)
        return -metric.direction * metric.score(answers)

    return loss_of_scores


def _loss_with_absent_members(known: OutOfFold, loss: str) -> LossOfWeights:
    """Any loss, where each row's mean is over the members that are present on it."""
    assert known.outputs.present is not None
    answered = np.flatnonzero(known.outputs.present.any(axis=0))
    if not len(answered):
        return lambda weights: np.zeros(len(weights))
    known = known.rows(answered)
    outputs = known.outputs
    present = np.asarray(outputs.present, float)
    row_shares = normalise(known.row_weights)
    targets = one_hot(known.truth, outputs.classes)
    loss_of_scores = _metric_as_loss(known, loss)

    def loss_of_candidate(weights: Array) -> float:
        row_weights = weights[:, None] * present  # (member, row)
        row_weights = np.where(row_weights.any(axis=0), row_weights, present)
        scores = np.einsum("rm,mrk->rk", normalise(row_weights.T), outputs.supports)
        if loss == "log-loss":
            true_scores = (scores * targets).sum(axis=1)
            return -np.log(np.maximum(true_scores, LEAST_SUPPORT)) @ row_shares
        brier = ((scores - targets) ** 2).sum(axis=1) @ row_shares
        if loss == "brier":
            return brier
        return np.nan_to_num(loss_of_scores(scores)) + TIE_BREAK * brier

    return lambda weights: np.array([loss_of_candidate(candidate) for candidate in weights])
