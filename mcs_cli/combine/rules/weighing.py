"""Rules that learn one weight for each member."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Literal, Self, TypedDict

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
MOST_ROWS = 50_000


class MemberWeights(TypedDict):
    weights: list[float]


class Weighing(Rule[MemberWeights]):
    family = "trained"
    only_weighs = True

    @abstractmethod
    def weigh(self, known: OutOfFold, rng: Rng) -> Array: ...

    @property
    def learned_weights(self) -> bool:
        return self.learns

    def fit(self, known: OutOfFold, rng: Rng) -> MemberWeights:
        return {"weights": normalise(self.weigh(known, rng)).tolist()}

    def predict_proba(self, state: MemberWeights, outputs: Outputs, rng: Rng) -> Scores:
        return Scores(weighted_mean(outputs, state["weights"]))

    def among(self, state: MemberWeights, kept: list[int]) -> tuple[Self, MemberWeights] | None:
        if not self.learns:
            return super().among(state, kept)
        return self, {"weights": [state["weights"][member] for member in kept]}

    def narrowed(self, state: MemberWeights) -> tuple[list[int], MemberWeights] | None:
        if not self.learns:
            return None
        kept = np.flatnonzero(state["weights"]).tolist()
        return kept, {"weights": [state["weights"][member] for member in kept]}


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
        losses, each = losses_of(known, self.loss, rng), np.eye(known.outputs.members)
        counts, best, least = np.zeros(len(each)), each[0], np.inf
        for size in range(1, self.rounds + 1):
            found = losses((counts + each) / size)
            counts = counts + each[found.argmin()]
            if found.min() < least:
                best, least = counts, found.min()
        return best


class Optimal(Weighing):
    """The weights that optimise a metric, by a pattern search from the mean or the best member."""

    has_loss = True

    loss: Loss = "log-loss"

    def weigh(self, known: OutOfFold, rng: Rng) -> Array:
        losses, each = losses_of(known, self.loss, rng), np.eye(known.outputs.members)
        weights, least, step = each.mean(axis=0), np.inf, 0.5
        candidates = np.vstack([weights, each])
        for _ in range(60):
            found = losses(candidates)
            if found.min() < least - 1e-7 * abs(found.min()):
                # Moves that each help are tried together too, which many members need.
                joint = weights + (candidates - weights)[found < least].sum(axis=0) / 2
                weights, least = candidates[found.argmin()], found.min()
            else:
                joint, step = weights, step / 2
            if step < 0.004:
                break
            moves = np.vstack([weights + step * each, weights - step * each, joint])
            candidates = normalise(moves.clip(0))
        return weights


def losses_of(known: OutOfFold, loss: str, rng: Rng) -> Callable[[Array], Array]:
    """What gives each line of weights (line, member) the loss of its weighted mean."""
    known = known.sample(MOST_ROWS, rng)
    supports, truth, shares = known.outputs.supports, known.truth, normalise(known.row_weights)
    if loss == "log-loss":
        own = supports[:, np.arange(len(truth)), truth]
        return lambda weights: -np.log(np.maximum(weights @ own, np.finfo(float).eps)) @ shares
    misses = (supports - one_hot(truth, known.outputs.classes)) * np.sqrt(shares)[:, None]
    products = misses.reshape(len(supports), -1) @ misses.reshape(len(supports), -1).T

    def brier(weights: Array) -> Array:
        return np.einsum("li,li->l", weights @ products, weights)

    if loss == "brier":
        return brier
    metric = component(Metric, "accuracy" if loss == "error" else loss).built
    class_list, flat = known.outputs.class_list, supports.reshape(len(supports), -1)

    def one(weights: Array) -> float:
        scores = (weights @ flat).reshape(len(truth), -1)
        answers = Answers(truth, class_list.top(scores), scores, class_list.positive)
        return -metric.direction * metric.score(answers)

    # The Brier score breaks the ties of a metric that moves in steps.
    return lambda weights: np.nan_to_num([*map(one, weights)]) + 1e-6 * brier(weights)
