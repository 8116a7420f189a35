"""Cutting rows into folds. Whatever needs held-out rows asks here, so that none leaks.

A held-out row's group, its copies and everything later than it stay out of its training rows.
Rows of weight 0 are in no fold.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from mcs_cli.core.arrays import Array, Rng, take_rows

FOLDS = 5  # for whatever is learned out of fold


class Rows(Protocol):
    """What decides where rows may be cut. Equal codes in `groups` or `copies` belong together."""

    @property
    def labels(self) -> Array: ...
    @property
    def groups(self) -> Array | None: ...
    @property
    def times(self) -> Array | None: ...
    @property
    def weights(self) -> Array | None: ...
    @property
    def copies(self) -> Array | None: ...


@dataclass(frozen=True, eq=False)
class BareRows:
    """`Rows` without features, for a caller that chooses what a cut is to heed."""

    labels: Array
    groups: Array | None = None
    times: Array | None = None
    weights: Array | None = None
    copies: Array | None = None


class Fold(NamedTuple):
    """The positions of the rows to learn from and of those held out, each in rising order."""

    train: Array
    test: Array


def cut(rows: Rows, count: int, seed: int) -> list[Fold]:
    """Up to `count` folds. There are fewer, or none, where the rows allow no more.

    Rows without times are split at random, with the classes spread evenly. Rows with times are
    cut into `count` + 1 periods, and each but the first is held out from those before it.

    >>> [fold.test for fold in cut(BareRows(np.zeros(6, int), times=np.arange(6)), 2, 0)]
    [array([2, 3]), array([4, 5])]
    """
    return list(cut_lazily(rows, count, seed))


def cut_lazily(rows: Rows, count: int, seed: int) -> Iterator[Fold]:
    """The folds of `cut` one at a time, for when there is one for each row."""
    places, counted = _without_weightless(rows)
    if len(places) < 2:
        return
    forward = is_timed(counted)
    if forward:
        part_of_row = _periods(counted, count + 1)
    else:
        part_of_row = _random_parts(counted, count, np.random.default_rng(seed))
    for part in np.flatnonzero(np.bincount(part_of_row)):
        test = part_of_row == part
        if forward:
            train = part_of_row < part
        else:
            train = ~test
        train &= ~_related(counted, test)
        if train.any():
            yield Fold(places[train], places[test])


def hold_out(rows: Rows, count: int, seed: int) -> Fold:
    """One random fold of `count` rows, or as near as groups and copies allow. Times are ignored."""
    places, counted = _without_weightless(rows)
    rng = np.random.default_rng(seed)
    labels = by_appearance(counted.labels)
    share = count / len(labels)
    if counted.groups is not None:
        part_of_row = _assign_groups(labels, counted.groups, np.array([1 - share, share]), rng)
        test = part_of_row == 1
    elif counted.copies is not None:
        originals, original_of_row = _originals(counted.copies)
        test_count = max(1, round(share * len(originals)))
        test = _stratified_sample(labels[originals], test_count, rng)[original_of_row]
    else:
        test = _stratified_sample(labels, count, rng)
    return Fold(places[~_related(counted, test)], places[test])


def hold_out_for_validation(rows: Rows, count: int, seed: int) -> Fold:
    """One fold of about `count` rows: the latest if the rows have times, and else random ones."""
    if not is_timed(rows):
        return hold_out(rows, count, seed)
    assert rows.times is not None
    second_time = np.unique(rows.times)[1]  # the first is always left to train on
    start = max(np.sort(rows.times)[-count], second_time)
    is_held_out = rows.times >= start
    return Fold(np.flatnonzero(~_related(rows, is_held_out)), np.flatnonzero(is_held_out))


def subsample(rows: Rows, share: float, seed: int) -> Array:
    """The positions of a random share of the rows, with every class and with whole groups.

    With the same seed, a greater share has the same rows and more.
    """
    rng = np.random.default_rng(seed)
    labels = by_appearance(rows.labels)
    # A row is kept once the share passes its threshold. Each class spreads its own evenly.
    if rows.groups is None:
        class_sizes = np.bincount(labels)
        class_starts = class_sizes.cumsum() - class_sizes
        ranks = _shuffled_by_class(labels, rng).argsort() - class_starts[labels]
        thresholds = (ranks + rng.random(len(labels))) / class_sizes[labels]
    else:
        _, group_of_row = np.unique(rows.groups, return_inverse=True)
        thresholds = rng.random(group_of_row.max() + 1)[group_of_row]

    count = max(1, round(share * len(labels)))
    is_kept = thresholds <= np.sort(thresholds)[count - 1]
    for label in np.setdiff1d(labels, labels[is_kept]):
        is_kept |= thresholds == thresholds[labels == label].min()
    return np.flatnonzero(is_kept)


def with_every_class(folds: Sequence[Fold], rows: Rows) -> list[Fold]:
    """Folds for a learner that needs all classes: a class that training lacks is moved there."""
    places, _ = _without_weightless(rows)
    completed = []
    for fold in folds:
        moved = np.zeros(len(rows.labels), bool)
        moved[places] = ~np.isin(rows.labels[places], rows.labels[fold.train])
        test = fold.test[~_related(rows, moved)[fold.test]]
        if len(test):
            completed.append(Fold(np.union1d(fold.train, np.flatnonzero(moved)), test))
    return completed


def tested_rows(folds: Sequence[Fold]) -> tuple[Array, Array]:
    """The rows that some fold holds out, sorted, and the index that sorts the folds' results."""
    rows = np.concatenate([fold.test for fold in folds])
    order = rows.argsort(kind="stable")
    return rows[order], order


def cross_predict(folds: Sequence[Fold], predict: Callable[[Fold], Array]) -> tuple[Array, Array]:
    """The rows that some fold holds out, and what `predict` gives for each of them."""
    rows, order = tested_rows(folds)
    predictions = [predict(fold) for fold in folds]
    return rows, np.concatenate(predictions)[order]


def is_timed(rows: Rows) -> bool:
    """Whether the rows are cut forward in time."""
    return rows.times is not None and bool(np.ptp(rows.times))


def by_appearance(labels: Array) -> Array:
    """Codes in order of first appearance, so that how classes are spelt changes no split."""
    first_row = np.full(labels.max() + 1, len(labels))
    first_row[labels[::-1]] = np.arange(len(labels))[::-1]  # the earliest row is written last
    rank_of_class = first_row.argsort().argsort()
    return rank_of_class[labels]


def _without_weightless(rows: Rows) -> tuple[Array, Rows]:
    """The positions of the rows whose weight is not 0, and those rows."""
    if rows.weights is None or rows.weights.all():
        return np.arange(len(rows.labels)), rows
    places = np.flatnonzero(rows.weights)
    return places, BareRows(
        labels=rows.labels[places],
        groups=take_rows(rows.groups, places),
        times=take_rows(rows.times, places),
        copies=take_rows(rows.copies, places),
    )


def _related(rows: Rows, chosen: Array) -> Array:
    """Whether each row is chosen, is in a chosen row's group, or is a copy of one."""
    related = chosen.copy()
    for codes in (rows.groups, rows.copies):
        if codes is not None:
            related |= np.isin(codes, codes[chosen])
    return related


def _periods(rows: Rows, count: int) -> Array:
    """Each row's period of time, all of about equal size. Rows of one time stay together."""
    assert rows.times is not None
    earlier_rows = np.searchsorted(np.sort(rows.times), rows.times)
    periods = earlier_rows * count // len(earlier_rows)
    if not periods.any():  # nearly all rows have the last time
        return (rows.times == rows.times.max()).astype(int)
    return periods


def _random_parts(rows: Rows, count: int, rng: Rng) -> Array:
    """Each row's part. A group stays whole, and a copy goes where its original goes."""
    labels = by_appearance(rows.labels)
    if rows.groups is not None:
        return _assign_groups(labels, rows.groups, np.full(count, 1 / count), rng)
    if rows.copies is not None:
        originals, original_of_row = _originals(rows.copies)
        return _assign_rows(labels[originals], count, rng)[original_of_row]
    return _assign_rows(labels, count, rng)


def _originals(copies: Array) -> tuple[Array, Array]:
    """The first row of each set of copies, in rising order, and each row's place among those."""
    _, first_of_set, set_of_row = np.unique(copies, return_index=True, return_inverse=True)
    originals = np.sort(first_of_set)
    return originals, np.searchsorted(originals, first_of_set[set_of_row])


def _assign_rows(labels: Array, count: int, rng: Rng) -> Array:
    """Each row's part. The parts take the rows of each class in turn, which stratifies them."""
    in_turn = rng.permutation(count)[np.arange(len(labels)) % count]
    parts = np.empty(len(labels), np.int64)
    parts[_shuffled_by_class(labels, rng)] = in_turn
    return parts


def _stratified_sample(labels: Array, count: int, rng: Rng) -> Array:
    """Whether each row is among `count` random ones, with the classes in proportion."""
    evenly_spaced = (np.arange(count) * len(labels) + rng.integers(len(labels))) // count
    picked = np.zeros(len(labels), bool)
    picked[_shuffled_by_class(labels, rng)[evenly_spaced]] = True
    return picked


def _shuffled_by_class(labels: Array, rng: Rng) -> Array:
    """The rows sorted by class, and in random order within each class."""
    order = rng.permutation(len(labels))
    return order[labels[order].argsort(kind="stable")]


def _assign_groups(labels: Array, groups: Array, shares: Array, rng: Rng) -> Array:
    """Each row's part, where the parts are to get these `shares` of the rows.

    Each group in turn goes to the part that is furthest behind in that group's classes.
    """
    _, group_of_row = np.unique(groups, return_inverse=True)
    group_count = group_of_row.max() + 1
    class_count = labels.max() + 1
    holdings = np.zeros((group_count, class_count))  # each group's share of each class's rows
    np.add.at(holdings, (group_of_row, labels), 1)
    holdings /= holdings.sum(axis=0)

    filled = np.zeros((len(shares), class_count))  # 1 where a part has its due of a class
    part_of_group = np.empty(group_count, np.int64)
    for turn, group in enumerate(rng.permutation(group_count)):
        if turn < len(shares):  # the first groups open one part each, so that none stays empty
            part = turn
        else:
            part = (filled @ holdings[group]).argmin()
        part_of_group[group] = part
        filled[part] += holdings[group] / shares[part]
    return part_of_group[group_of_row]
