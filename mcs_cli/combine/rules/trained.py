"""Rules that learn from the members' out-of-fold outputs."""

from typing import Annotated, TypedDict

import numpy as np

from mcs_cli.combine.decision import Scores, in_proportion
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import State
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, normalise, one_hot, softmax
from mcs_cli.core.bounds import NonNegative
from mcs_cli.data.features import ClassList
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally


class Confusions(TypedDict):
    likelihood: Array
    prior: Array


class Patterns(TypedDict):
    cells: Array
    shares: Array


class Templates(TypedDict):
    templates: Array
    seen: Array


class Trained(Rule[State]):
    family = "trained"


class Bayes(Trained[Confusions]):
    """Naive Bayes over the members' labels, from their confusion matrices (Xu et al. 1992)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Confusions:
        classes = known.outputs.classes
        cells = known.outputs.votes * classes + known.truth
        counts = np.array([np.bincount(own, minlength=classes**2) for own in cells])
        smoothed = counts.reshape(-1, classes, classes) + 1 / classes  # (member, said, true)
        likelihood = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return {"likelihood": likelihood, "prior": np.bincount(known.truth, minlength=classes)}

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
        np.add.at(counts, (cell, known.truth), 1)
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
        truth = one_hot(known.truth, known.outputs.classes)
        counts = truth.sum(axis=0)
        templates = known.outputs.supports.transpose(0, 2, 1) @ truth / np.maximum(counts, 1)
        return {"templates": templates, "seen": counts > 0}  # (member, support, class)

    def predict_proba(self, state: Templates, outputs: Outputs, rng: Rng) -> Scores:
        supports, templates = outputs.supports, state["templates"]
        own = np.einsum("mrk,mrk->r", supports, supports)
        squares = own[:, None] + (templates**2).sum(axis=(0, 1))
        for member, template in zip(supports, templates, strict=True):
            squares -= 2 * member @ template
        similarity = np.maximum(1 - squares / (outputs.members * outputs.classes), 0)
        return Scores(in_proportion(similarity * state["seen"]))


class Stacking(Trained[Net]):
    """Logistic regression on all members' supports (Wolpert 1992)."""

    decay: Annotated[NonNegative, "the regression's weight decay"] = 1.0

    def fit(self, known: OutOfFold, rng: Rng) -> Net:
        targets = one_hot(known.truth, known.outputs.classes) * known.row_weights[:, None]
        return Logistic(decay=self.decay).fit_inputs(self._inputs(known.outputs), targets)

    def predict_proba(self, state: Net, outputs: Outputs, rng: Rng) -> Scores:
        from mcs_cli.members.net import probabilities

        return Scores(probabilities(state, self._inputs(outputs)))

    def check(self, members: int | None, class_list: ClassList) -> None:
        weights = (members or 1) * len(class_list) ** 2
        limits.require(
            weights, limits.STACKED_WEIGHTS, "weights (members x classes²)", "use greedy"
        )

    def _inputs(self, outputs: Outputs) -> Array:
        return outputs.side_by_side() - 1 / outputs.classes  # centred, it converges sooner
