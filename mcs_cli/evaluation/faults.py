"""Sources that fail at test time (Xu et al. 2024): noisy, absent, or telling of another class.

A dataset without views has one for each column. Each fault has its own random numbers, and with
the same seed a greater share spoils the same views and more.
"""

from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array, Rng
from mcs_cli.core.hashing import derive_seed
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.schema import Schema
from mcs_cli.data.texts import gaps_of
from mcs_cli.evaluation.treatment import Treatment

NOISE_DEVIATION = 0.5  # as a share of the column's range in training
NOISY_CATEGORIES = 0.5  # the share of a noisy view's categories that are drawn anew


def with_faults(
    dataset: Dataset, train: Array, test: Array, treatment: Treatment, seed: int
) -> Dataset:
    """The dataset with the views of its `test` rows spoilt as the treatment asks."""
    views = _columns_of_views(dataset.schema)
    values = [column.copy() for column in dataset.values]

    def rng(fault: str) -> Rng:
        return np.random.default_rng(derive_seed(seed, fault))

    if treatment.test_conflict:
        _swap_views(values, views, dataset, test, treatment.test_conflict, rng("test conflict"))
    if treatment.test_noise:
        _add_noise(values, views, dataset, train, test, treatment.test_noise, rng("test noise"))
    if treatment.test_dropout:
        _remove_views(values, views, test, treatment.test_dropout, rng("test dropout"))
    return replace(dataset, values=values)


def _columns_of_views(schema: Schema) -> list[list[int]]:
    """For each view, its positions among the schema's columns."""
    positions: dict[str, list[int]] = {}
    for position, column in enumerate(schema.columns):
        positions.setdefault(column.source, []).append(position)
    if not schema.views:
        return list(positions.values())
    views = []
    for names in schema.views.values():
        columns = []
        for name in names:
            columns += positions[name]
        views.append(columns)
    return views


def _draws(values: list[Array], views: list[list[int]], test: Array, rng: Rng) -> Array:
    """A random number from 0 to 1 for each (test row, view), or -1 where the view is absent."""
    draws = rng.random((len(test), len(views)))
    for view, columns in enumerate(views):
        is_absent = np.all([gaps_of(values[column][test]) for column in columns], axis=0)
        draws[is_absent, view] = -1
    return draws


def _swap_views(
    values: list[Array],
    views: list[list[int]],
    dataset: Dataset,
    test: Array,
    share: float,
    rng: Rng,
) -> None:
    """On a share of the test rows, replace one view by that of a row of another class."""
    is_spoilt = rng.random(len(test)) < share
    view_of_row = _draws(values, views, test, rng).argmax(axis=1)
    donors = _rows_of_other_classes(dataset.labels, test, rng)
    for view, columns in enumerate(views):
        rows = np.flatnonzero(is_spoilt & (view_of_row == view))
        for column in columns:
            values[column][test[rows]] = dataset.values[column][donors[rows]]


def _rows_of_other_classes(labels: Array, test: Array, rng: Rng) -> Array:
    """For each test row, a random row of another class: a test row, if there is such a one."""
    chances = rng.random(len(test))
    donors = np.empty(len(test), int)
    for label in np.unique(labels[test]):
        candidates = test[labels[test] != label]
        if not len(candidates):
            candidates = np.flatnonzero(labels != label)
        rows = labels[test] == label
        donors[rows] = candidates[(chances[rows] * len(candidates)).astype(int)]
    return donors


def _add_noise(
    values: list[Array],
    views: list[list[int]],
    dataset: Dataset,
    train: Array,
    test: Array,
    share: float,
    rng: Rng,
) -> None:
    """In a share of the views, add normal noise to numbers and redraw some categories and texts."""
    is_noisy = rng.random((len(test), len(views))) < share
    for view, positions in enumerate(views):
        for position in positions:
            column = dataset.schema.columns[position]
            is_known = np.isfinite(dataset.coded_values[position][train])
            known = dataset.values[position][train][is_known]
            if column.flag_of or not len(known):
                continue
            clean = values[position][test]
            if column.kind in ("number", "date"):
                noisy = clean + rng.normal(0, NOISE_DEVIATION * np.ptp(known), len(test))
            else:
                is_redrawn = (rng.random(len(test)) < NOISY_CATEGORIES) & ~gaps_of(clean)
                noisy = np.where(is_redrawn, rng.choice(known, len(test)), clean)
            values[position][test] = np.where(is_noisy[:, view], noisy, clean)


def _remove_views(
    values: list[Array], views: list[list[int]], test: Array, share: float, rng: Rng
) -> None:
    """Make each view absent by this chance, but leave every row one."""
    draws = _draws(values, views, test, rng)
    is_removed = draws < share
    is_removed[np.arange(len(test)), draws.argmax(axis=1)] = False
    for view, columns in enumerate(views):
        for column in columns:
            values[column][test[is_removed[:, view]]] = np.nan
