"""The rule that learns how far to trust each source without labels, or with only a few."""

from typing import Self, TypedDict

import numpy as np

from mcs_cli.combine.confusions import (
    NO_LABEL,
    Confusions,
    anchored,
    class_probabilities,
    fit_confusions,
    shrunk_accuracies,
)
from mcs_cli.combine.labelling import Scores
from mcs_cli.combine.rules.rule import Rule
from mcs_cli.combine.votes import CrowdRows, Votes
from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, Rng
from mcs_cli.data.features import ClassList
from mcs_cli.pools.outputs import OutOfFold, Outputs

MOST_ROWS = 50_000  # so many labelled rows settle the matrices as well as more would
# Two classes are flipped if swapping them would agree with the vote on this much more of the items.
# A smaller muddle costs less than the vote would.
FLIPPED_SHARE = 0.05
# They are also flipped if the fit overrules all sources on so many items. Sound fits of public
# crowds do so on about a hundredth, though a poor source's lone answer may well be overruled.
OVERRULED_SHARE = 0.3
OVERRULED_SHARE_OF_SEVERAL = 0.1  # among the items that have several answers
STANDARD_ERRORS = 3  # by which labels must favour one fit, so that a few odd ones flip nothing


class Trust(TypedDict):
    """What has been learned of the sources."""

    confusions: Confusions | None  # None if they flipped the classes, so that the vote decides
    reliability: Array  # (source,): the estimated share of its answers that are right


class DawidSkene(Rule[Trust | None]):
    """A confusion matrix for each member, learned with or without labels (Dawid and Skene 1979).

    Until it has been fitted, it learns from the rows that are fused together.
    """

    family = "trained"

    @property
    def needs_labels(self) -> bool:
        return False

    def reads_batch(self, labelled: bool) -> bool:
        return not labelled

    def restricted_to(self, state: Trust | None, members: list[int]) -> tuple[Self, None] | None:
        return None  # `Votes.of` leaves out whatever is absent

    def check(self, members: int | None, class_list: ClassList) -> None:
        cells = (members or 1) * len(class_list) ** 2
        limits.require(
            cells, limits.ANSWER_CELLS, "cells (members x classes²)", "use the rule vote"
        )

    def fit(self, known: OutOfFold, rng: Rng) -> Trust:
        outputs = known.outputs
        if not isinstance(outputs, CrowdRows):
            sample = known.sample(min(MOST_ROWS, limits.ANSWER_CELLS // outputs.classes), rng)
            return learn_trust(Votes.of(sample.outputs), sample.truth, sample.row_weights)
        anchors = np.full(outputs.crowd.item_count, NO_LABEL)
        anchors[outputs.items] = known.truth
        return learn_trust(outputs.crowd, anchors)

    def predict_proba(self, state: Trust | None, outputs: Outputs, rng: Rng) -> Scores:
        votes = Votes.of(outputs)
        if state is None:
            state = learn_trust(votes)
        scores = votes.shares
        if state["confusions"] is not None:
            scores = class_probabilities(state["confusions"], votes)
        return Scores(scores, tie_breaker=votes.shares, abstains=votes.answers_by_item == 0)


def learn_trust(votes: Votes, anchors: Array | None = None, weights: Array | None = None) -> Trust:
    """Learn from the votes. `anchors` are the items' known classes, or NO_LABEL."""
    if anchors is None:
        anchors = np.full(votes.item_count, NO_LABEL)
    if weights is None:
        weights = np.ones(votes.item_count)
    counted = np.flatnonzero((votes.answers_by_item > 0) & (weights > 0))
    if len(counted) < votes.item_count:
        votes = votes.of_items(counted)
    anchors = anchors[counted].astype(np.int64)
    weights = weights[counted].astype(float)

    confusions = None
    probabilities = votes.shares
    if len(counted):
        confusions, probabilities = _best_fit(votes, anchors, weights)

    right_by_answer = anchored(probabilities, anchors)[votes.items, votes.labels]
    answer_weights = votes.weights * weights[votes.items]
    right = np.bincount(votes.sources, right_by_answer * answer_weights, votes.source_count)
    answered = np.bincount(votes.sources, answer_weights, votes.source_count)
    reliability, _ = shrunk_accuracies(right, answered)
    return Trust(confusions=confusions, reliability=reliability)


def _best_fit(votes: Votes, anchors: Array, weights: Array) -> tuple[Confusions | None, Array]:
    """The matrices and the items' probabilities, or None and the vote's if classes were flipped."""
    confusions = fit_confusions(votes, votes.shares, anchors, weights)
    probabilities = class_probabilities(confusions, votes)
    labelled = np.flatnonzero(anchors != NO_LABEL)
    if len(labelled) == votes.item_count:
        return confusions, probabilities

    # Where most sources mistake a class, the vote is a bad start, and few labels cannot undo it.
    if _misses_a_class(probabilities[labelled], anchors[labelled]):
        on_labelled = fit_confusions(
            votes.of_items(labelled), votes.shares[labelled], anchors[labelled], weights[labelled]
        )
        beliefs = class_probabilities(on_labelled, votes)
        restarted = fit_confusions(votes, beliefs, anchors, weights)
        restarted_probabilities = class_probabilities(restarted, votes)
        if _labels_favour(restarted_probabilities, probabilities, anchors):
            return restarted, restarted_probabilities

    is_flipped = has_flipped(probabilities, votes)
    if is_flipped and not _labels_favour(probabilities, votes.shares, anchors):
        return None, votes.shares
    return confusions, probabilities


def has_flipped(probabilities: Array, votes: Votes) -> bool:
    """Whether the items' probabilities have two classes swapped, or one in another's place.

    Without labels, a fit is as likely with its classes swapped. Only the vote says which is which.
    """
    is_overruled = votes.shares[np.arange(votes.item_count), probabilities.argmax(axis=1)] == 0
    if is_overruled.mean() > OVERRULED_SHARE:
        return True
    has_several = votes.answers_by_item > 1
    if is_overruled[has_several].sum() > OVERRULED_SHARE_OF_SEVERAL * has_several.sum():
        return True

    agreement = probabilities.T @ votes.shares  # (fitted class, voted class)
    lost_by_swap = agreement.diagonal()[:, None] - agreement
    best_gain = -(lost_by_swap + lost_by_swap.T).min()
    return bool(best_gain > FLIPPED_SHARE * len(probabilities))


def _misses_a_class(probabilities: Array, truth: Array) -> bool:
    """Whether the labelled items of some class are mostly taken for others."""
    right = probabilities[np.arange(len(truth)), truth]
    return bool((np.bincount(truth, right) < np.bincount(truth) / 2).any())


def _labels_favour(first: Array, second: Array, anchors: Array) -> bool:
    """Whether the first probabilities are clearly right on more labelled items, by a sign test."""
    is_first_right = first.argmax(axis=1) == anchors
    is_second_right = second.argmax(axis=1) == anchors
    wins = (is_first_right & ~is_second_right).sum()
    losses = (is_second_right & ~is_first_right).sum()
    return bool(wins - losses > STANDARD_ERRORS * np.sqrt(wins + losses))
