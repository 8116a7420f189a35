"""C4.5 release 8 (Quinlan 1993, 1996)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, State
from mcs_cli.core.bounds import Count
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class C45(Member):
    """A C4.5 tree: gain ratio, multiway splits, fractional rows and error-based pruning."""

    min_leaf: Annotated[Count, "rows in at least two branches of a split"] = 2
    confidence: Annotated[float, Ge(1e-9), Le(0.5), "lower prunes more"] = 0.25
    prune: Annotated[bool, "prune, with subtree raising"] = True

    def train(self, sample: Sample) -> State:
        from mcs_cli.members.tree import fit_tree

        return fit_tree(sample, self.min_leaf, self.confidence if self.prune else None)

    def apply(self, state: State, table: Features) -> Array:
        from mcs_cli.members.tree import add_supports

        supports = np.zeros((len(table), state["counts"].shape[1]))
        add_supports(state, table, supports)
        return supports
