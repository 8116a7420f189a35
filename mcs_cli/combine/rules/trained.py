"""Rules that learn from the members' out-of-fold outputs."""

from typing import Annotated, Self, TypedDict

import numpy as np

from mcs_cli.combine.labelling import Scores, scaled_to_one
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.step import State
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng, normalise, row_sums, softmax
from mcs_cli.core.bounds import NonNegative
from mcs_cli.data.features import ClassList
from mcs_cli.members.logistic import Logistic
from mcs_cli.members.member import Net
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

LEAST_SUPPORT = 1e-5  # so that one member's zero is no veto in a stack


class Trained(Rule[State]):
    """The base of the rules that fit a model to the members' out-of-fold outputs."""

    family = "trained"


class Confusions(TypedDict):
    """The members' confusion matrices, and how common the classes are."""

    likelihood: Array  # (member, predicted class, true class): log P(predicted | true)
    prior: Array  # the total weight of each class's rows


class Bayes(Trained[Confusions]):
    """Naive Bayes over the members' labels, from their confusion matrices (Xu et al. 1992)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Confusions:
        classes = known.outputs.classes
        matrices = []
        for votes in known.outputs.cast_votes:
            cells = votes * classes + known.truth
            counts = np.bincount(cells, known.weights, minlength=classes**2)
            # The cells beyond these count the rows on which the member is absent.
            matrices.append(counts[: classes**2].reshape(classes, classes))

        # Each true class gets one more row, spread evenly, so that no vote rules a class out.
        smoothed = np.array(matrices) + 1 / classes
        log_likelihood = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        prior = np.bincount(known.truth, known.weights, minlength=classes)
        return Confusions(likelihood=log_likelihood, prior=prior)

    def predict_proba(self, state: Confusions, outputs: Outputs, rng: Rng) -> Scores:
        with np.errstate(divide="ignore"):
            log_posterior = np.log(state["prior"])
        for log_likelihood, votes in zip(state["likelihood"], outputs.votes, strict=True):
            log_posterior = log_posterior + log_likelihood.take(votes, axis=0)
        return Scores(softmax(log_posterior))

    def restricted_to(self, state: Confusions, members: list[int]) -> tuple[Self, Confusions]:
        return self, Confusions(likelihood=state["likelihood"][members], prior=state["prior"])


class Patterns(TypedDict):
    """The patterns of votes that were seen, and the true classes that went with each."""

    cells: Array  # the patterns, sorted
    shares: Array  # (pattern, class)


class BKS(Trained[Patterns]):
    """Behaviour-knowledge space (Huang and Suen 1995): the commonest class for these votes."""

    def fit(self, known: OutOfFold, rng: Rng) -> Patterns:
        cells, cell_of_row = np.unique(_vote_patterns(known.outputs), return_inverse=True)
        counts = np.zeros((len(cells), known.outputs.classes))
        np.add.at(counts, (cell_of_row, known.truth), known.row_weights)
        return Patterns(cells=cells, shares=normalise(counts))

    def predict_proba(self, state: Patterns, outputs: Outputs, rng: Rng) -> Scores:
        """A row gets the class shares of its pattern, or the vote if that pattern is new."""
        cells = state["cells"]
        patterns = _vote_patterns(outputs)
        cell_of_row = np.searchsorted(cells, patterns).clip(max=len(cells) - 1)
        was_seen = cells[cell_of_row] == patterns
        vote_shares = scaled_to_one(tally(outputs.votes, outputs.classes, outputs.present))
        return Scores(np.where(was_seen[:, None], state["shares"][cell_of_row], vote_shares))


def _vote_patterns(outputs: Outputs) -> Array:
    """Each row's votes as one sortable value: a string of two bytes for each member."""
    votes_by_row = np.ascontiguousarray(outputs.cast_votes.T, "<u2")
    return votes_by_row.view(f"S{2 * outputs.members}").ravel()


class Templates(TypedDict):
    """Each class's decision template: the members' mean supports on the rows of that class."""

    templates: Array  # (member, supported class, true class)
    seen: Array  # whether each class had any rows


class DecisionTemplates(Trained[Templates]):
    """The class whose mean outputs are nearest (Kuncheva et al. 2001)."""

    def fit(self, known: OutOfFold, rng: Rng) -> Templates:
        targets = known.targets()
        class_weights = targets.sum(axis=0)
        seen = class_weights > 0
        supports = known.outputs.supports
        present = known.outputs.present
        if present is not None:  # each member's template is the mean over its own rows
            supports = supports * present[:, :, None]
            class_weights = (present @ targets)[:, None]
        sums = supports.transpose(0, 2, 1) @ targets
        return Templates(templates=sums / np.where(class_weights > 0, class_weights, 1), seen=seen)

    def restricted_to(self, state: Templates, members: list[int]) -> tuple[Self, Templates]:
        return self, Templates(templates=state["templates"][members], seen=state["seen"])

    def predict_proba(self, state: Templates, outputs: Outputs, rng: Rng) -> Scores:
        supports = outputs.supports
        templates = state["templates"]
        # A row's decision profile P is all its supports, and ‖P - T‖² = ‖P‖² + ‖T‖² - 2 P·T.
        profile_norms = np.einsum("mrk,mrk->r", supports, supports)
        template_norms = (templates**2).sum(axis=(0, 1))
        squared_distances = profile_norms[:, None] + template_norms
        for member_supports, member_templates in zip(supports, templates, strict=True):
            squared_distances -= 2 * member_supports @ member_templates

        profile_size = outputs.members * outputs.classes
        similarity = np.maximum(1 - squared_distances / profile_size, 0)
        return Scores(scaled_to_one(similarity * state["seen"]))


class Stack(TypedDict):
    """A fitted logistic regression on the members' outputs."""

    net: Net
    on_logs: bool  # a stack in a file of format 1 or 2 takes the supports themselves


class Stacking(Trained[Stack]):
    """Logistic regression on all members' log-probabilities (Wolpert 1992)."""

    decay: Annotated[NonNegative, "the regression's weight decay"] = 1.0

    def fit(self, known: OutOfFold, rng: Rng) -> Stack:
        targets = known.targets()
        net = Logistic(decay=self.decay).fit_inputs(_log_inputs(known.outputs), targets)
        return Stack(net=net, on_logs=True)

    def predict_proba(self, state: Stack, outputs: Outputs, rng: Rng) -> Scores:
        from mcs_cli.members.net_kernels import probabilities

        if state["on_logs"]:
            inputs = _log_inputs(outputs)
        else:
            inputs = outputs.side_by_side() - 1 / outputs.classes
        return Scores(probabilities(state["net"], inputs))

    def check(self, members: int | None, class_list: ClassList) -> None:
        count = (members or 1) * len(class_list) ** 2
        limits.require(count, limits.STACKED_WEIGHTS, "weights (members x classes²)", "use greedy")


def _log_inputs(outputs: Outputs) -> Array:
    """The regression's inputs (row, member × class): the members' log-supports, recombined.

    What the members share keeps its full size, and how each differs from the rest shrinks as the
    pool grows. Weight decay then pulls towards weighing all members alike. Without that, a stack of
    many similar members fits their noise.
    """
    logs = np.log(np.maximum(outputs.supports, LEAST_SUPPORT))
    logs -= row_sums(logs) / outputs.classes  # only the differences between classes matter
    if outputs.present is not None:
        logs[~outputs.present] = 0
    mean_logs = logs.mean(axis=0)
    # In place: (logs - mean) * 2 / members + mean / √members.
    logs -= mean_logs
    logs *= 2 / outputs.members
    logs += mean_logs / outputs.members**0.5
    return outputs.with_supports(logs).side_by_side()
