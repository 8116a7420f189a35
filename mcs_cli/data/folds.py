"""Dealing rows into stratified parts."""

import numpy as np

from mcs_cli.core.arrays import Array


def deal(labels: Array, folds: int, seed: int, groups: Array | None = None) -> Array:
    """Each row's fold. Classes are spread evenly, and a group stays whole."""
    rng, labels = np.random.default_rng(seed), by_appearance(labels)
    if groups is not None:
        return _deal_groups(labels, groups, np.full(folds, 1 / folds), rng)
    fold = np.empty(len(labels), np.int64)
    fold[_shuffled_by_class(labels, rng)] = rng.permutation(folds)[np.arange(len(labels)) % folds]
    return fold


def hold_out(labels: Array, count: int, seed: int, groups: Array | None = None) -> Array:
    """Which rows are held out: `count` of them, or as near as whole groups allow."""
    rng, share = np.random.default_rng(seed), count / len(labels)
    labels = by_appearance(labels)
    if groups is not None:
        return _deal_groups(labels, groups, np.array([1 - share, share]), rng) == 1
    evenly = (np.arange(count) * len(labels) + rng.integers(len(labels))) // count
    held = np.zeros(len(labels), bool)
    held[_shuffled_by_class(labels, rng)[evenly]] = True
    return held


def in_time_order(times: Array, parts: int) -> Array:
    """Each row's stretch of about equal size. Rows of one time stay together."""
    return np.searchsorted(np.sort(times), times) * parts // len(times)


def by_appearance(labels: Array) -> Array:
    """Codes in order of first appearance, so that how classes are spelt changes no split."""
    first = np.full(labels.max() + 1, len(labels))
    first[labels[::-1]] = np.arange(len(labels))[::-1]
    return first.argsort().argsort()[labels]


def _shuffled_by_class(labels: Array, rng: np.random.Generator) -> Array:
    order = rng.permutation(len(labels))
    return order[labels[order].argsort(kind="stable")]


def _deal_groups(labels: Array, groups: Array, shares: Array, rng: np.random.Generator) -> Array:
    """Each group goes to the part that is furthest behind in that group's classes."""
    groups = np.unique(groups, return_inverse=True)[1]
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    counts /= np.maximum(counts.sum(axis=0), 1)
    filled = np.zeros((len(shares), counts.shape[1]))
    part = np.empty(len(counts), np.int64)
    for turn, group in enumerate(rng.permutation(len(counts))):
        # The first groups open one part each, so that none stays empty.
        part[group] = turn if turn < len(shares) else (filled @ counts[group]).argmin()
        filled[part[group]] += counts[group] / shares[part[group]]
    return part[groups]
