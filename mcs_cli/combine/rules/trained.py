"""Rules that learn from the members' out-of-fold outputs."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, in_proportion
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import State
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, normalise, one_hot, row_sums, softmax
from mcs_cli.core.bounds import NonNegative
from mcs_cli.data.features import ClassList
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

LEAST_SUPPORT = 1e-5  # so that one member's zero is no veto in a stack


class Confusions(TypedDict):
    likelihood: Array
    prior: Array


class Patterns(TypedDict):
    cells: Array
    shares: Array


class Templates(TypedDict):
    templates: Array
    seen: Array


class Stack(TypedDict):
    net: Net
    on_logs: bool  # a stack in a file of format 1 or 2 takes the supports themselves


class Trained(Rule[State]):
    family = "trained"


class Bayes(Trained[Confusions]):
    """Naive Bayes over the members' labels, from their confusion matrices (Xu et al. 1992)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Confusions:
        classes = known.outputs.classes
        cells = known.outputs.votes * classes + known.truth
        counts = np.array([np.bincount(own, known.weights, classes**2) for own in cells])
        smoothed = counts.reshape(-1, classes, classes) + 1 / classes  # (member, said, true)
        likelihood = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return {"likelihood": likelihood, "prior": np.bincount(known.truth, known.weights, classes)}

    def predict_proba(self, state: Confusions, outputs: Outputs, rng: Rng) -> Scores:
        with np.errstate(divide="ignore"):
            logs = np.log(state["prior"])
        for likelihood, votes in zip(state["likelihood"], outputs.votes, strict=True):
            logs = logs + likelihood.take(votes, axis=0)
        return Scores(softmax(logs))


class BKS(Trained[Patterns]):
    """Behaviour-knowledge space (Huang and Suen 1995): what these very labels meant before."""

    def fit(self, known: OutOfFold, rng: Rng) -> Patterns:
        cells, cell = np.unique(_patterns(known.outputs), return_inverse=True)
        counts = np.zeros((len(cells), known.outputs.classes))
        np.add.at(counts, (cell, known.truth), known.row_weights)
        return {"cells": cells, "shares": normalise(counts)}

    def predict_proba(self, state: Patterns, outputs: Outputs, rng: Rng) -> Scores:
        """A pattern that was never seen is put to the vote."""
        cells, patterns = state["cells"], _patterns(outputs)
        cell = np.searchsorted(cells, patterns).clip(max=len(cells) - 1)
        votes = tally(outputs.votes, outputs.classes) / outputs.members
        return Scores(np.where((cells[cell] == patterns)[:, None], state["shares"][cell], votes))


def _patterns(outputs: Outputs) -> Array:
    """Each row's votes as one sortable value."""
    return np.ascontiguousarray(outputs.votes.T, "<u2").view(f"S{2 * outputs.members}").ravel()


class DecisionTemplates(Trained[Templates]):
    """The class whose mean outputs are nearest (Kuncheva et al. 2001)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Templates:
        truth = one_hot(known.truth, known.outputs.classes) * known.row_weights[:, None]
        counts = truth.sum(axis=0)
        templates = (
            known.outputs.supports.transpose(0, 2, 1) @ truth / np.where(counts > 0, counts, 1)
        )
        return {"templates": templates, "seen": counts > 0}  # (member, support, class)

    def predict_proba(self, state: Templates, outputs: Outputs, rng: Rng) -> Scores:
        supports, templates = outputs.supports, state["templates"]
        own = np.einsum("mrk,mrk->r", supports, supports)
        squares = own[:, None] + (templates**2).sum(axis=(0, 1))
        for member, template in zip(supports, templates, strict=True):
            squares -= 2 * member @ template
        similarity = np.maximum(1 - squares / (outputs.members * outputs.classes), 0)
        return Scores(in_proportion(similarity * state["seen"]))


class Stacking(Trained[Stack]):
    """Logistic regression on all members' log-probabilities (Wolpert 1992)."""

    decay: Annotated[NonNegative, "the regression's weight decay"] = 1.0

    def fit(self, known: OutOfFold, rng: Rng) -> Stack:
        targets = one_hot(known.truth, known.outputs.classes) * known.row_weights[:, None]
        net = Logistic(decay=self.decay).fit_inputs(_log_inputs(known.outputs), targets)
        return Stack(net=net, on_logs=True)

    def predict_proba(self, state: Stack, outputs: Outputs, rng: Rng) -> Scores:
        from mcs_cli.members.net import probabilities

        if state["on_logs"]:
            inputs = _log_inputs(outputs)
        else:
            inputs = outputs.side_by_side() - 1 / outputs.classes
        return Scores(probabilities(state["net"], inputs))

    def check(self, members: int | None, class_list: ClassList) -> None:
        weights = (members or 1) * len(class_list) ** 2
        limits.require(
            weights, limits.STACKED_WEIGHTS, "weights (members x classes²)", "use greedy"
        )


def _log_inputs(outputs: Outputs) -> Array:
    """The members' logs, recombined so that weight decay pulls towards weighing all alike.

    What they share keeps its full size, and how each differs shrinks as the pool grows. Without
    that, a stack of many alike members fits their noise.
    """
    logs = np.log(np.maximum(outputs.supports, LEAST_SUPPORT))
    logs -= row_sums(logs) / outputs.classes
    shared = logs.mean(axis=0)
    logs -= shared
    logs *= 2 / outputs.members
    logs += shared / outputs.members**0.5
    return outputs.with_supports(logs).side_by_side()
