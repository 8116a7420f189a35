"""Rules that learn from the members' out-of-fold outputs."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.combine.rules import fixed
from mcs_cli.combine.rules.rule import Rule, Scores, Weights
from mcs_cli.core.arrays import Array, State, normalise, one_hot, softmax
from mcs_cli.core.bounds import NonNegative
from mcs_cli.members.logistic import Logistic
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally


@dataclass(kw_only=True, eq=False)
class WeightedMean(Rule):
    """The mean support, with members weighted by their accuracy."""

    only_weighs: ClassVar[bool] = True

    weights: Annotated[Weights, "one per member, in place of their accuracies"] = None

    @property
    def learns(self) -> bool:
        return self.weights is None

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        return {"weights": normalise(known.accuracies).tolist()}

    def score(self, state: State, outputs: Outputs) -> Scores:
        return Scores(fixed.mean(outputs.supports, weights=self.weights or state["weights"]))


@dataclass(kw_only=True, eq=False)
class WeightedVote(WeightedMean):
    """Votes weighted by each member's accuracy."""

    def score(self, state: State, outputs: Outputs) -> Scores:
        weights = np.array(self.weights or state["weights"])
        return Scores.in_proportion(tally(outputs.votes, outputs.classes, weights))


@dataclass(kw_only=True, eq=False)
class Bayes(Rule):
    """Naive Bayes over the members' labels, from their confusion matrices (Xu et al. 1992)."""

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        classes = known.outputs.classes
        cells = known.outputs.votes * classes + known.truth
        counts = np.array([np.bincount(own, minlength=classes**2) for own in cells])
        smoothed = counts.reshape(-1, classes, classes) + 1 / classes  # (member, said, true)
        likelihood = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return {"likelihood": likelihood, "prior": np.bincount(known.truth, minlength=classes)}

    def score(self, state: State, outputs: Outputs) -> Scores:
        with np.errstate(divide="ignore"):
            logs = np.log(state["prior"])
        for likelihood, votes in zip(state["likelihood"], outputs.votes, strict=True):
            logs = logs + likelihood.take(votes, axis=0)
        return Scores(softmax(logs))


@dataclass(kw_only=True, eq=False)
class BKS(Rule):
    """Behaviour-knowledge space (Huang and Suen 1995): what these very labels meant before."""

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        cells, cell = np.unique(_patterns(known.outputs), return_inverse=True)
        counts = np.zeros((len(cells), known.outputs.classes))
        np.add.at(counts, (cell, known.truth), 1)
        return {"cells": cells, "shares": normalise(counts)}

    def score(self, state: State, outputs: Outputs) -> Scores:
        """A pattern that was never seen is put to the vote."""
        cells, patterns = state["cells"], _patterns(outputs)
        cell = np.searchsorted(cells, patterns).clip(max=len(cells) - 1)
        votes = tally(outputs.votes, outputs.classes) / outputs.members
        return Scores(np.where((cells[cell] == patterns)[:, None], state["shares"][cell], votes))


def _patterns(outputs: Outputs) -> Array:
    """Each row's votes as one sortable value."""
    return np.ascontiguousarray(outputs.votes.T, "<u2").view(f"S{2 * outputs.members}").ravel()


@dataclass(kw_only=True, eq=False)
class DecisionTemplates(Rule):
    """The class whose mean outputs are nearest (Kuncheva et al. 2001)."""

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        truth = one_hot(known.truth, known.outputs.classes)
        counts = truth.sum(axis=0)
        templates = known.outputs.supports.transpose(0, 2, 1) @ truth / np.maximum(counts, 1)
        return {"templates": templates, "seen": counts > 0}  # (member, support, class)

    def score(self, state: State, outputs: Outputs) -> Scores:
        supports, templates = outputs.supports, state["templates"]
        own = np.einsum("mrk,mrk->r", supports, supports)
        squares = own[:, None] + (templates**2).sum(axis=(0, 1))
        for member, template in zip(supports, templates, strict=True):
            squares -= 2 * member @ template
        similarity = np.maximum(1 - squares / (outputs.members * outputs.classes), 0)
        return Scores.in_proportion(similarity * state["seen"])


@dataclass(kw_only=True, eq=False)
class Stacking(Rule):
    """Logistic regression on all members' supports (Wolpert 1992)."""

    decay: Annotated[NonNegative, "the regression's weight decay"] = 1.0

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        targets = one_hot(known.truth, known.outputs.classes)
        return Logistic(decay=self.decay).fit_inputs(self._inputs(known.outputs), targets)

    def score(self, state: State, outputs: Outputs) -> Scores:
        from mcs_cli.members.net import probabilities

        return Scores(probabilities(state, self._inputs(outputs)))

    def _inputs(self, outputs: Outputs) -> Array:
        return outputs.side_by_side() - 1 / outputs.classes  # centred, it converges sooner


@dataclass(kw_only=True, eq=False)
class Greedy(Rule):
    """Ensemble selection (Caruana et al. 2004): keep adding the member that helps the mean most."""

    only_weighs: ClassVar[bool] = True

    rounds: Annotated[int, Ge(1), Le(10_000), "members added at most, with repeats"] = 25
    loss: Annotated[Literal["brier", "error"], "what is minimised"] = "brier"

    def learn(self, known: OutOfFold, rng: np.random.Generator) -> State:
        supports, truth = known.outputs.supports, known.truth
        misses = (supports - one_hot(truth, known.outputs.classes)).reshape(len(supports), -1)
        own, summed = np.einsum("mi,mi->m", misses, misses), np.zeros(misses.shape[1])
        chosen: list[int] = []
        losses = []
        for size in range(1, self.rounds + 1):
            loss = (summed @ summed + 2 * (misses @ summed) + own) / size**2 / len(truth)
            if self.loss == "error":  # with the Brier score, at most 2, breaking ties
                so_far = supports[chosen].sum(axis=0)
                errors = [np.sum((so_far + one).argmax(axis=1) != truth) for one in supports]
                loss = loss / 3 + errors
            chosen.append(int(loss.argmin()))
            losses.append(loss.min())
            summed += misses[chosen[-1]]
        best = chosen[: np.argmin(losses) + 1]
        return {"weights": (np.bincount(best, minlength=len(supports)) / len(best)).tolist()}

    def score(self, state: State, outputs: Outputs) -> Scores:
        return Scores(fixed.mean(outputs.supports, weights=state["weights"]))
