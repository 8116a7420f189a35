"""Rows with the very same features: copies of one case, or cases that happen to be alike.

All such rows are called twins. They are called copies when chance cannot explain them.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from mcs_cli.core.arrays import Array

# Rows are copies if chance would explain less than this share of their repeats.
CHANCE_SHARE = 0.01
# Repeats can move an estimate once they are this share of some class's rows.
NOTABLE_SHARE = 0.05
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing


def find_twins(columns: Sequence[Array] | Array) -> Array | None:
    """A code for each row of these columns, which equal rows share. None if all rows differ."""
    hashes = _row_hashes(columns, len(columns[0]))
    if hashes is None:
        return None
    _, codes = np.unique(hashes, return_inverse=True)
    return codes


def find_copies(values: Array) -> Array | None:
    """The codes of `find_twins`, if there are far more twins than chance would make.

    Two patients may well agree in a few categories, but hardly in ten measurements. Chance is
    measured by shuffling each column on its own.

    >>> rows = np.random.default_rng(0).normal(size=(50, 4))
    >>> find_copies(np.vstack([rows, rows])) is None
    False
    >>> find_copies(np.sign(rows)) is None
    True
    """
    twins = find_twins(values.T)
    if twins is None:
        return None
    rng = np.random.default_rng(0)
    shuffled_columns = (rng.permutation(column) for column in values.T)
    by_chance = _row_hashes(shuffled_columns, len(values))
    if by_chance is not None and count_repeats(by_chance) > CHANCE_SHARE * count_repeats(twins):
        return None
    return twins


def count_repeats(codes: Array) -> int:
    """How many rows have the code of an earlier one."""
    ordered = np.sort(codes)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def first_of_each(codes: Array) -> Array:
    """The rows that have no earlier row's code, in their order."""
    _, first_rows = np.unique(codes, return_index=True)
    return np.sort(first_rows)


def has_notable_repeats(twins: Array | None, labels: Array) -> bool:
    """Whether some class has so many repeated rows that they could flatter an estimate."""
    if twins is None:
        return False
    sizes = np.bincount(labels)
    distinct = np.bincount(labels[first_of_each(twins)], minlength=len(sizes))
    return bool((sizes - distinct > NOTABLE_SHARE * sizes).any())


def _row_hashes(columns: Iterable[Array], rows: int) -> Array | None:
    """A hash of each row, or None as soon as the columns so far tell all rows apart."""
    hashes = np.zeros(rows, np.uint64)
    next_check = 3  # a check sorts the rows, so each waits longer than the one before
    for done, column in enumerate(columns, start=1):
        values = np.add(column, 0.0, dtype=float)  # -0.0 and 0.0 differ in their bits
        values[np.isnan(values)] = np.nan  # and so may two NaNs
        hashes ^= hashes >> np.uint64(29)
        hashes += values.view(np.uint64)
        hashes *= MIXER
        if done == next_check:
            if count_repeats(hashes) == 0:
                return None
            next_check *= 4
    if count_repeats(hashes) == 0:
        return None
    return hashes
