"""Distilling any system into one net (Zhao 2017)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from mcs_cli.core.arrays import Array, State, normalise
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features
from mcs_cli.data.neighbours import jittered, nearest_others
from mcs_cli.members.bp import NetOptions, Width


@dataclass(kw_only=True, eq=False)
class DistilledNet(NetOptions):
    """One net fitted to the fused class scores. Only the net is kept."""

    hidden: Width = "wide"
    augment: Annotated[int, Ge(0), Le(1_000_000), "synthetic rows that the teacher also labels"] = 0

    def learn(
        self, table: Features, teacher: Callable[[Features], Array], rng: np.random.Generator
    ) -> State:
        if self.augment:
            table = Features(
                np.vstack([table.values, munge(table, self.augment, rng)]), table.levels
            )
        return self.fit_net(table, normalise(teacher(table)), rng)


def munge(table: Features, count: int, rng: np.random.Generator) -> Array:
    """Rows that take half of their features from their nearest neighbour (Bucilă et al. 2006).

    A number so taken is also moved, by a normal step as large as the two rows' difference.
    """
    bases, base = np.unique(rng.integers(len(table), size=count), return_inverse=True)
    points = jittered(encode(fit_encoding(table), table), rng)
    own, other = table.values[bases[base]], table.values[nearest_others(points, 1, bases)[base, 0]]
    spread = np.nan_to_num(np.abs(own - other)) * (table.levels == 0)
    return np.where(
        rng.random(own.shape) < 0.5, other + spread * rng.standard_normal(own.shape), own
    )
