"""From a rule's scores to labels, in the same way for every rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.core.arrays import Array, normalise, row_sums, take_rows
from mcs_cli.evaluation.metric import Answers
from mcs_cli.evidence.masses import Combined
from mcs_cli.pools.outputs import OutOfFold, Outputs

NO_ANSWER = -1
TIE_RATIO = 1 - 1e-12  # a score of this share of the top one is a tie that rounding has disturbed


@dataclass(frozen=True, eq=False)
class Scores:
    """What a rule returns. A row of zeros in `values` means total conflict."""

    values: Array  # (row, class)
    tie_breaker: Array | None = None  # (row, class): the rule's own way to break ties
    abstains: Array | None = None  # (row,): whether the rule itself gives no answer
    evidence: Combined | None = None  # the masses behind the scores, for a belief rule
    sets: Array | None = None  # (row, class): booleans, if the rule answers with sets


def scaled_to_one(values: Array) -> Array:
    """Scale each row to sum to 1. Unlike in `normalise`, a row of zeros stays as it is."""
    total = row_sums(values)
    return values / np.where(total > 0, total, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Decision(Outputs):
    """Fused scores with the answer for each row. To later steps they are one member's outputs.

    Attributes
    ----------
    scores : array (row, class)
    labels : array (row,)
        The position of the class answered, or -1 for no answer.
    sets : boolean array (row, class), or None
    """

    best: Array  # (row,): the class that is answered, or would be if the rule did not abstain
    abstains: Array  # (row,): whether the rule abstains
    tied: int = 0  # how many rows had a tie to break
    conflicts: int = 0  # how many rows were in total conflict
    evidence: Combined | None = None
    sets: Array | None = None

    @property
    def scores(self) -> Array:
        return self.supports[0]

    @property
    def labels(self) -> Array:
        return np.where(self.abstains, NO_ANSWER, self.best)

    def to_answers(self, truth: Array) -> Answers:
        """The answers beside the true classes, as a metric takes them."""
        return Answers(truth, self.labels, self.scores, self.class_list.positive, self.sets)

    def on_rows(self, rows: slice) -> "Decision":
        """The scores, answers and sets of a stretch of the rows."""
        return Decision(
            self.supports[:, rows],
            self.class_list,
            best=self.best[rows],
            abstains=self.abstains[rows],
            sets=take_rows(self.sets, rows),
        )

    def with_answers_by(self, merits: Array) -> "Decision":
        """A copy that answers by the highest of `merits` (row, class). A tie keeps its answer."""
        is_still_best = merits[np.arange(len(self)), self.best] >= merits.max(axis=1)
        best = np.where(is_still_best, self.best, self.class_list.argmax(merits))
        return replace(self, best=best)

    @staticmethod
    def joined(parts: Sequence["Decision"], rows: Sequence[Array] | None = None) -> "Decision":
        """Join the decisions on several blocks of rows, without their evidence, which is large.

        `rows` has the positions of each block's rows, by which the result is then sorted.
        """
        if len(parts) == 1:
            return parts[0]
        order = slice(None) if rows is None else np.concatenate(rows).argsort()

        def join(blocks: list[Array]) -> Array:
            return np.concatenate(blocks)[order]

        scores = join([part.scores for part in parts])
        sets = [part.sets for part in parts if part.sets is not None]
        return Decision(
            scores[None],
            parts[0].class_list,
            best=join([part.best for part in parts]),
            abstains=join([part.abstains for part in parts]),
            tied=sum(part.tied for part in parts),
            conflicts=sum(part.conflicts for part in parts),
            sets=join(sets) if sets else None,
        )


def label_rows(
    answer: Scores, outputs: Outputs, prior: Array, abstain: float | None = None
) -> Decision:
    """Label each row with its top class, given a rule's scores and the outputs that it fused.

    A row in total conflict is scored by the members' mean support. A row whose top score is below
    `abstain` gets no answer. `prior` counts the training rows of each class, for breaking ties.
    """
    scores = answer.values
    conflicting_rows = np.flatnonzero(row_sums(scores) == 0)
    if len(conflicting_rows):
        scores = scores.copy()
        scores[conflicting_rows] = normalise(outputs.supports[:, conflicting_rows].sum(axis=0))

    by_class = np.ascontiguousarray(scores.T)  # reducing over few classes is slow along rows
    top_scores = by_class.max(axis=0)
    is_leader = by_class >= top_scores * TIE_RATIO
    best = np.arange(len(prior)) @ is_leader  # a fast argmax, which is right unless there is a tie
    tied_rows = np.flatnonzero(is_leader.sum(axis=0) > 1)
    if len(tied_rows):
        tied_leaders = is_leader[:, tied_rows].T
        best[tied_rows] = _break_ties(tied_rows, tied_leaders, answer, outputs, prior)

    abstains = top_scores < (abstain or 0) * TIE_RATIO
    if answer.abstains is not None:
        abstains |= answer.abstains
    return Decision(
        scores[None],
        outputs.class_list,
        best=best,
        abstains=abstains,
        tied=len(tied_rows),
        conflicts=len(conflicting_rows),
        evidence=answer.evidence,
        sets=answer.sets,
    )


def _break_ties(
    rows: Array, is_leader: Array, answer: Scores, outputs: Outputs, prior: Array
) -> Array:
    """The winning class of each of these rows, among its leaders (row, class).

    A tie goes to the rule's tie breaker, then to mean support, then to the commoner training
    class, and last to the class that comes first in the data.
    """
    criteria = [outputs.supports[:, rows].sum(axis=0), prior]
    if answer.tie_breaker is not None:
        criteria.insert(0, answer.tie_breaker[rows])
    for criterion in criteria:
        values = np.where(is_leader, criterion, 0)
        is_leader &= values >= values.max(axis=1, keepdims=True) * TIE_RATIO
    return outputs.class_list.argmax(is_leader)


def answers_of(held_out: OutOfFold) -> Answers:
    """Cross-validated decisions beside their true classes, as a metric takes them."""
    return as_decision(held_out.outputs).to_answers(held_out.truth)


def as_decision(outputs: Outputs) -> Decision:
    """Outputs that have been through the rule, under the type that they then have."""
    assert isinstance(outputs, Decision), "this step comes after the rule"
    return outputs
