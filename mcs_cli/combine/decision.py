"""From a rule's scores to labels, the same way for every rule."""

from dataclasses import dataclass

import numpy as np

from mcs_cli.combine.rules.rule import Scores
from mcs_cli.core.arrays import Array, normalise, row_sums
from mcs_cli.evidence.masses import Combined
from mcs_cli.pools.outputs import Outputs

NO_ANSWER = -1
CLOSE = 1 - 1e-12  # scores this close are a tie that rounding has disturbed


@dataclass(frozen=True, eq=False)
class Decision:
    scores: Array  # (row, class)
    best: Array  # the class with the top score
    silent: Array  # rows on which the rule abstains
    tied: int
    conflicts: int
    evidence: Combined | None = None

    @property
    def labels(self) -> Array:
        return np.where(self.silent, NO_ANSWER, self.best)

    @staticmethod
    def joined(parts: list["Decision"]) -> "Decision":
        """Decisions on consecutive blocks of rows as one, without their evidence."""
        if len(parts) == 1:
            return parts[0]
        return Decision(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.best for part in parts]),
            np.concatenate([part.silent for part in parts]),
            sum(part.tied for part in parts),
            sum(part.conflicts for part in parts),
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
        best[tied] = left.argmax(axis=1)
    silent = top < (abstain or 0) * CLOSE
    if answer.silent is not None:
        silent |= answer.silent
    return Decision(scores, best, silent, len(tied), len(conflict), answer.evidence)
