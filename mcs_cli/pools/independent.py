"""Pools: which rows and which columns each member learns from."""

import functools
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le, MinLen

from mcs_cli.core import limits
from mcs_cli.core.arrays import Array, one_hot
from mcs_cli.core.bounds import Count
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Columns, Labelled
from mcs_cli.evaluation.diversity import disagreement
from mcs_cli.members.bp import BP

Size = Annotated[int, Ge(1), Le(limits.POOL_SIZE), "members; listed kinds take turns"]
Portion = Annotated[float, Gt(0), Le(1)]


@dataclass(kw_only=True)
class Pool:
    """Member i is the same whatever the pool's size, so small pools start large ones."""

    searches: ClassVar[bool] = False  # whether choosing its columns takes training

    def count(self, kinds: int, features: int) -> int:
        """How many members it has, with `kinds` listed."""
        return getattr(self, "size", kinds)

    def widest(self, features: int) -> int:
        """No member has more columns than this."""
        return features

    def counts(self, rows: int, seed: int) -> Array:
        """How often a member draws each row."""
        return np.ones(rows)

    def columns(self, rows: Labelled, seed: int, index: int, kinds: int) -> Columns | None:
        """A member's columns, or None for all."""
        return None


@dataclass(kw_only=True)
class Single(Pool):
    """Each listed member once, on all rows and columns."""


@dataclass(kw_only=True)
class Restarts(Pool):
    """Members on all the data that differ only in their seeds."""

    size: Size = 10


@dataclass(kw_only=True)
class Bagging(Pool):
    """Each member on a bootstrap sample of the rows."""

    size: Size = 25
    rows: Annotated[Portion, "draws, as a share of the rows"] = 1.0

    def counts(self, rows: int, seed: int) -> Array:
        draws = np.random.default_rng(seed).random(max(1, round(self.rows * rows))) * rows
        return np.bincount(draws.astype(int), minlength=rows).astype(float)


@dataclass(kw_only=True)
class RandomSubspace(Pool):
    """Each member on a random sample of the columns."""

    size: Size = 25
    features: Annotated[Count | Portion, "how many, or what share"] = 0.5

    def columns(self, rows: Labelled, seed: int, index: int, kinds: int) -> Columns:
        width = rows.table.width
        wanted = self.features if isinstance(self.features, int) else np.ceil(self.features * width)
        shuffled = np.random.default_rng(derive_seed(seed, "columns", index)).permutation(width)
        return tuple(sorted(shuffled[: int(wanted)].tolist()))


@dataclass(kw_only=True)
class Subspaces(Pool):
    """The columns cut into blocks, a member on each: the most diverse of several random cuts."""

    searches: ClassVar[bool] = True

    block_size: Annotated[Count, "columns in a block; the last holds the rest"] = 3
    partitions: Annotated[int, Ge(1), Le(10_000), "random cuts to choose from"] = 30
    blocks: Annotated[
        Annotated[list[Annotated[list[Annotated[int, Ge(0)] | str], MinLen(1)]], MinLen(1)] | None,
        "your own blocks, as lists of column names or of positions from 0",
    ] = None

    def count(self, kinds: int, features: int) -> int:
        return kinds * (len(self.blocks) if self.blocks else -(-features // self.block_size))

    def columns(self, rows: Labelled, seed: int, index: int, kinds: int) -> Columns:
        if self.blocks:
            return tuple(map(int, self.blocks[index // kinds]))
        return _most_diverse(rows, self.block_size, self.partitions, seed)[index // kinds]

    def widest(self, features: int) -> int:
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

    rng, width = np.random.default_rng(seed), rows.table.width
    if width <= size:
        return [tuple(range(width))]
    encoding = fit_encoding(rows.table)
    inputs, targets = encode(encoding, rows.table), one_hot(rows.labels, rows.classes)
    owners = np.concatenate([encoding["numeric"], encoding["nominal"]])
    judge = BP()

    @functools.cache  # a block that recurs is trained once
    def right(block: Columns) -> Array:
        own = inputs.take(np.flatnonzero((owners[:, None] == block).any(axis=1)), axis=1)
        return probabilities(judge.fit_inputs(own, targets, rng), own).argmax(axis=1) == rows.labels

    cuts = [
        [tuple(sorted(order[start : start + size])) for start in range(0, width, size)]
        for order in (rng.permutation(width).tolist() for _ in range(partitions))
    ]
    return max(cuts, key=lambda blocks: disagreement(np.array([right(b) for b in blocks])))
