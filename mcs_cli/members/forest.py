"""Random forests (Breiman 2001) and extra trees (Geurts et al. 2006), on the tree kernel."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, State
from mcs_cli.core.bounds import Count
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.members.member import Member, Sample


@dataclass(kw_only=True, eq=False)
class Forest(Member):
    """Unpruned trees that try √inputs random inputs at each node, as one member."""

    trees: Annotated[int, Ge(1), Le(10_000), "how many"] = 100
    extra: Annotated[bool, "extra trees: random cuts on all rows, not bootstraps"] = False
    min_leaf: Annotated[Count, "rows in a leaf at least"] = 1
    max_rows: Annotated[Count | None, "grow each tree on a sample of this many rows"] = None

    def train(self, sample: Sample) -> State:
        from mcs_cli.members.tree import fit_tree

        rows = sample.repeated()
        encoding = fit_encoding(rows.table)
        table, size = Features.of_numbers(encode(encoding, rows.table)), len(rows.labels)
        tries, trees = round(table.width**0.5), []
        for index in range(self.trees):
            picks = sample.rng.choice(
                size, min(size, self.max_rows or size), replace=not self.extra
            )
            counts = np.bincount(picks, minlength=size).astype(float)
            drawn = Sample(
                table, rows.labels, counts, rows.classes, derive_seed(sample.seed, index)
            )
            trees.append(fit_tree(drawn, self.min_leaf, tries=tries, random_cuts=self.extra))
        return {"encoding": encoding, "trees": trees}

    def apply(self, state: State, table: Features) -> Array:
        from mcs_cli.members.tree import add_supports

        inputs = Features.of_numbers(encode(state["encoding"], table))
        supports = np.zeros((len(table), state["trees"][0]["counts"].shape[1]))
        for tree in state["trees"]:
            add_supports(tree, inputs, supports)
        return supports / len(state["trees"])
