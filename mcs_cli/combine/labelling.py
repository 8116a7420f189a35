"""From a rule's scores to labels, the same way for every rule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcs_cli.core.arrays import Array, normalise, row_sums
from mcs_cli.evaluation.metric import Answers
from mcs_cli.evidence.masses import Combined
from mcs_cli.pools.outputs import OutOfFold, Outputs

NO_ANSWER = -1
CLOSE = 1 - 1e-12  # scores this close are a tie that rounding has disturbed


@dataclass(frozen=True, eq=False)
class Scores:
    """A rule's answer. A row of zeros means total conflict."""

    values: Array  # (row, class)
    finer: Array | None = None  # breaks ties before mean support does
    silent: Array | None = None  # rows on which the rule itself gives no answer
    evidence: Combined | None = None
    sets: Array | None = None


def in_proportion(values: Array) -> Array:
    """Rows that sum to 1. One of zeros stays so."""
    total = row_sums(values)
    return values / np.where(total > 0, total, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class Decision(Outputs):
    """Fused outputs, as those of one member, with the answer for each row.

    Attributes
    ----------
    scores : array (row, class)
    labels : array (row,)
        The position of the class answered, or -1 for no answer.
    sets : boolean array (row, class), or None
    """

    best: Array  # the class answered, or that would be
    silent: Array  # rows on which the rule abstains
    tied: int = 0
    conflicts: int = 0
    evidence: Combined | None = None
    sets: Array | None = None

    @property
    def scores(self) -> Array:
        return self.supports[0]

    @property
    def labels(self) -> Array:
        return np.where(self.silent, NO_ANSWER, self.best)

    def against(self, truth: Array) -> Answers:
        return Answers(truth, self.labels, self.scores, self.class_list.positive, self.sets)

    def choosing(self, merits: Array) -> "Decision":
        """With the class of the highest merit. Of equals, the present answer stays."""
        stays = merits[np.arange(len(self)), self.best] >= merits.max(axis=1)
        return replace(self, best=np.where(stays, self.best, self.class_list.top(merits)))

    @staticmethod
    def joined(parts: Sequence["Decision"], rows: Sequence[Array] | None = None) -> "Decision":
        """Decisions on blocks of rows as one, without their evidence. `rows` are their places."""
        if len(parts) == 1:
            return parts[0]
        order = slice(None) if rows is None else np.concatenate(rows).argsort()
        sets = [part.sets for part in parts if part.sets is not None]
        return Decision(
            np.concatenate([part.scores for part in parts])[order][None],
            parts[0].class_list,
            best=np.concatenate([part.best for part in parts])[order],
            silent=np.concatenate([part.silent for part in parts])[order],
            tied=sum(part.tied for part in parts),
            conflicts=sum(part.conflicts for part in parts),
            sets=np.concatenate(sets)[order] if sets else None,
        )


def decide(
    answer: Scores, outputs: Outputs, prior: Array, abstain: float | None = None
) -> Decision:
    """Ties go to mean support, then to the commoner training class, then to the first in the data.

    A row in total conflict is scored by mean support.
    """
    scores = answer.values
    conflict = np.flatnonzero(row_sums(scores) == 0)
    if len(conflict):
        scores = scores.copy()
        scores[conflict] = normalise(outputs.supports[:, conflict].sum(axis=0))
    by_class = np.ascontiguousarray(scores.T)  # reducing over few classes is slow along rows
    top = by_class.max(axis=0)
    leaders = by_class >= top * CLOSE
    best = np.arange(len(prior)) @ leaders
    tied = np.flatnonzero(leaders.sum(axis=0) > 1)
    if len(tied):
        keys = [outputs.supports[:, tied].sum(axis=0), prior]
        left = leaders[:, tied].T
        for key in keys if answer.finer is None else [answer.finer[tied], *keys]:
            contenders = np.where(left, key, 0)
            left &= contenders >= contenders.max(axis=1, keepdims=True) * CLOSE
        best[tied] = outputs.class_list.top(left)
    silent = top < (abstain or 0) * CLOSE
    if answer.silent is not None:
        silent |= answer.silent
    return Decision(
        scores[None],
        outputs.class_list,
        best=best,
        silent=silent,
        tied=len(tied),
        conflicts=len(conflict),
        evidence=answer.evidence,
        sets=answer.sets,
    )


def answers_of(held_out: OutOfFold) -> Answers:
    """Cross-validated decisions, for a metric to score."""
    return as_decision(held_out.outputs).against(held_out.truth)


def as_decision(outputs: Outputs) -> Decision:
    assert isinstance(outputs, Decision), "this step comes after the rule"
    return outputs
