"""Pruning a pool."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from mcs_cli.core.bounds import Count
from mcs_cli.pools.independent import Portion
from mcs_cli.pools.outputs import OutOfFold


@dataclass(kw_only=True)
class Margin:
    """Add members one by one, favouring those that are right where the vote is close."""

    keep: Annotated[Count | Portion, "how many members, or what share"] = 0.3

    def count(self, members: int) -> int:
        wanted = self.keep if isinstance(self.keep, int) else round(self.keep * members)
        return min(members, max(1, wanted))

    def choose(self, known: OutOfFold) -> list[int]:
        rows, signs = np.arange(len(known.truth)), np.where(known.right, 1.0, -1.0)
        votes = np.zeros((known.outputs.classes, len(rows)))
        chosen: list[int] = []
        for _ in range(self.count(len(signs))):
            for_truth, others = votes[known.truth, rows], votes.copy()
            others[known.truth, rows] = 0
            # 1 / (|margin| + 1/|S|), but for a factor |S| that all candidates share.
            merit = signs @ (1 / (np.abs(for_truth - others.max(axis=0)) + 1))
            merit[chosen] = -np.inf
            chosen.append(int(merit.argmax()))
            votes[known.outputs.votes[chosen[-1]], rows] += 1
        return chosen
