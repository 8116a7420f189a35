"""The pool of He, Han and Yang (2018): the columns cut into the most diverse blocks."""

import functools
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, MinLen

from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.bounds import Count
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Columns, Labelled
from mcs_cli.evaluation.diversity import disagreement
from mcs_cli.members.bp import BP
from mcs_cli.pools.pool import Fitted, IndependentPool, Trainer


class Subspaces(IndependentPool):
    """The columns cut into blocks, a member on each: the most diverse of several random cuts."""

    searches = True

    block_size: Annotated[Count, "columns in a block; the last holds the rest"] = 3
    partitions: Annotated[int, Ge(1), Le(10_000), "random cuts to choose from"] = 30
    blocks: Annotated[
        Annotated[list[Annotated[list[Annotated[int, Ge(0)] | str], MinLen(1)]], MinLen(1)] | None,
        "your own blocks, as lists of column names or of positions from 0",
    ] = None

    def count(self, kinds: int, width: int) -> int:
        return kinds * (len(self.blocks) if self.blocks else -(-width // self.block_size))

    def fit_member(self, trainer: Trainer, index: int) -> Fitted:
        blocks = self.blocks or _most_diverse(
            trainer.rows, self.block_size, self.partitions, trainer.seed
        )
        return trainer.fit(index, columns=tuple(map(int, blocks[index // len(trainer.kinds)])))

    def widest(self, width: int) -> int:
        return max(map(len, self.blocks)) if self.blocks else self.block_size

    def positions(self, names: list[str]) -> list[list[int]]:
        """The listed blocks, with column names turned into positions."""
        blocks = self.blocks or []
        for column in (column for block in blocks for column in block):
            if isinstance(column, str) and column not in names:
                raise unknown("column in `blocks`:", column, names)
            if isinstance(column, int) and column >= len(names):
                raise InputError(f"`blocks` has column {column}; use 0 to {len(names) - 1}")
        return [[names.index(c) if isinstance(c, str) else c for c in block] for block in blocks]


@functools.lru_cache(maxsize=1)  # asked for by each member of each pool on these rows
def _most_diverse(rows: Labelled, size: int, partitions: int, seed: int) -> list[Columns]:
    """Judged with plain nets on the training rows, so that all members get the same partition."""
    from mcs_cli.members.net import probabilities

    rng, width = np.random.default_rng(seed), rows.features.width
    if width <= size:
        return [tuple(range(width))]
    encoding = fit_encoding(rows.features)
    labels = rows.class_list.first.argsort()[rows.labels]
    inputs, targets = encode(encoding, rows.features), one_hot(labels, rows.classes)
    owners = np.concatenate([encoding["numeric"], encoding["nominal"]])
    plain = BP()

    @functools.cache  # a block that recurs is trained once
    def right(block: Columns) -> Array:
        own = inputs.take(np.flatnonzero((owners[:, None] == block).any(axis=1)), axis=1)
        return probabilities(plain.fit_inputs(own, targets, rng), own).argmax(axis=1) == labels

    cuts = [
        [tuple(sorted(order[start : start + size])) for start in range(0, width, size)]
        for order in (rng.permutation(width).tolist() for _ in range(partitions))
    ]
    return max(cuts, key=lambda blocks: disagreement(np.array([right(b) for b in blocks])))
