"""The pool of He, Han and Yang (2018): the columns cut into the most diverse blocks."""

import functools
import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le, MinLen

from mcs_cli.core.arrays import Array, Rng, one_hot
from mcs_cli.core.bounds import Count
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Columns, LabelledRows
from mcs_cli.evaluation.diversity import disagreement
from mcs_cli.members.bp import BP
from mcs_cli.pools.pool import FittedMember, IndependentPool, Trainer

ListedColumn = Annotated[int, Ge(0)] | str  # a position or a name
ListedBlock = Annotated[list[ListedColumn], MinLen(1)]
ListedBlocks = Annotated[list[ListedBlock], MinLen(1)]


class Subspaces(IndependentPool):
    """The columns cut into blocks, a member on each: the most diverse of several random cuts."""

    chooses_columns = True
    searches = True

    block_size: Annotated[Count, "columns in a block; the last holds the rest"] = 3
    partitions: Annotated[int, Ge(1), Le(10_000), "random cuts to choose from"] = 30
    blocks: Annotated[
        ListedBlocks | None, "your own blocks, as lists of column names or of positions from 0"
    ] = None

    def member_count(self, kinds: int, width: int) -> int:
        if self.blocks:
            return kinds * len(self.blocks)
        return kinds * math.ceil(width / self.block_size)

    def fit_member(self, trainer: Trainer, index: int) -> FittedMember:
        blocks = self.blocks or _most_diverse_partition(
            trainer.rows, self.block_size, self.partitions, trainer.seed
        )
        block = blocks[index // len(trainer.kinds)]  # each block gets one member of each kind
        columns = tuple(int(column) for column in block)
        return trainer.fit(index, columns=columns)

    def most_columns(self, width: int) -> int:
        if self.blocks:
            return max(len(block) for block in self.blocks)
        return self.block_size

    @staticmethod
    def positions(blocks: ListedBlocks | None, names: list[str]) -> list[list[int]] | None:
        """Listed blocks, with column names turned into positions among `names`."""
        if blocks is None:
            return None
        positions = []
        for block in blocks:
            positions.append([_column_position(column, names) for column in block])
        return positions


def _column_position(column: int | str, names: list[str]) -> int:
    """The position of a column that `blocks` lists, or a refusal if there is no such column."""
    if isinstance(column, str):
        if column not in names:
            raise unknown_name("column in `blocks`:", column, names)
        return names.index(column)
    if column >= len(names):
        raise InputError(f"`blocks` has column {column}; use 0 to {len(names) - 1}")
    return column


@functools.lru_cache(maxsize=1)  # each member of each pool on these rows asks for it
def _most_diverse_partition(
    rows: LabelledRows, block_size: int, partitions: int, seed: int
) -> list[Columns]:
    """Of random partitions of the columns, the one whose blocks' classifiers disagree the most.

    The judges are plain nets on all training rows, so that every kind of member, in every fold,
    gets the same partition.
    """
    from mcs_cli.members.net_kernels import probabilities

    width = rows.features.width
    if width <= block_size:
        return [tuple(range(width))]

    rng = np.random.default_rng(seed)
    encoding = fit_encoding(rows.features)
    inputs = encode(encoding, rows.features)
    # A nominal column is coded as several inputs, which stay together.
    column_of_input = np.concatenate([encoding["numeric"], encoding["nominal"]])
    # Classes are numbered as they first appear, so that their spelling changes no net.
    labels = rows.class_list.appearance_ranks[rows.labels]
    targets = one_hot(labels, rows.classes)

    @functools.cache  # a block that recurs is trained once
    def is_right(block: Columns) -> Array:
        in_block = (column_of_input[:, None] == block).any(axis=1)
        block_inputs = inputs.take(np.flatnonzero(in_block), axis=1)
        net = BP().fit_inputs(block_inputs, targets, rng)
        return probabilities(net, block_inputs).argmax(axis=1) == labels

    def diversity(partition: list[Columns]) -> float:
        right = np.array([is_right(block) for block in partition])
        return disagreement(right)

    candidates = [_random_partition(width, block_size, rng) for _ in range(partitions)]
    return max(candidates, key=diversity)


def _random_partition(width: int, block_size: int, rng: Rng) -> list[Columns]:
    """Shuffle the columns and cut them into blocks. The last block holds the remainder."""
    shuffled = rng.permutation(width).tolist()
    blocks = []
    for start in range(0, width, block_size):
        blocks.append(tuple(sorted(shuffled[start : start + block_size])))
    return blocks
