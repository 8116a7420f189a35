"""A column that says in which fold each row is tested, and the checks that folds do not overlap."""

from dataclasses import replace

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.words import listing
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.frame import Frame, as_text_column
from mcs_cli.data.spelling import natural_order

NEVER_TESTED = -1
TEST_WORDS = ("test", "testing")
TRAINING_WORDS = ("train", "training", "-1")  # the last is as in scikit-learn's PredefinedSplit
MOSTLY_COPIED = 0.5  # with more rows than this in several folds, the folds were made to overlap


def with_given_folds(dataset: Dataset, frame: Frame, name: str) -> Dataset:
    """The dataset with the folds that a column of its frame gives."""
    cells = as_text_column(frame.columns[name]).merged()
    if cells.codes.min() < 0:
        where = frame.describe_row(int(cells.codes.argmin()))
        raise frame.error(f"the folds column {name!r} is empty on {where}; fill it in")
    if len(cells.spellings) < 2:
        raise frame.error(f"the folds column {name!r} has one value; name another, or none")

    fold_of_value = _number_folds(cells.spellings)
    if fold_of_value.max() == NEVER_TESTED:
        raise frame.error(f"the folds column {name!r} marks no row for testing; name another")
    notes = list(dataset.notes)
    untested = [repr(cells.spellings[place]) for place in np.flatnonzero(fold_of_value < 0)]
    if untested:
        notes.append(f"rows whose {name!r} is {listing(untested)} always train")

    dataset = replace(dataset, folds=fold_of_value[cells.codes], notes=notes)
    _require_whole_groups(dataset, frame)
    if name != frame.declared.folds:  # KEEL's folds are checked against their training files
        _require_few_copies(dataset, frame)
    return dataset


def _number_folds(values: list[str]) -> Array:
    """For each value of the column, its fold's number from 0, or NEVER_TESTED.

    >>> _number_folds(["10", "9", "-1"])
    array([ 1,  0, -1])
    >>> _number_folds(["train", "valid", "test"])
    array([-1, -1,  0])
    """
    words = [value.lower() for value in values]
    is_test = np.isin(words, TEST_WORDS)
    if is_test.any():
        return np.where(is_test, 0, NEVER_TESTED)
    folds = np.full(len(values), NEVER_TESTED)
    tested = [place for place in natural_order(values) if words[place] not in TRAINING_WORDS]
    folds[tested] = np.arange(len(tested))
    return folds


def in_several_folds(codes: Array, folds: Array) -> Array:
    """For each row, whether a row of another fold has its code."""
    some_fold = np.empty(codes.max() + 1, int)
    some_fold[codes] = folds
    is_spread = np.zeros(len(some_fold), bool)
    is_spread[codes[folds != some_fold[codes]]] = True
    return is_spread[codes]


def _require_whole_groups(dataset: Dataset, frame: Frame) -> None:
    if dataset.groups is None or dataset.folds is None:
        return
    is_spread = in_several_folds(dataset.groups, dataset.folds)
    if is_spread.any():
        groups = len(np.unique(dataset.groups[is_spread]))
        raise frame.error(
            f"the folds overlap: {groups:,} value(s) of {dataset.group!r} are in several, the "
            f"first on {frame.describe_row(int(is_spread.argmax()))}; put each in one fold, or "
            "remove `folds`"
        )


def _require_few_copies(dataset: Dataset, frame: Frame) -> None:
    copies = dataset.rows.copies
    if copies is None or dataset.folds is None:
        return
    is_spread = in_several_folds(copies, dataset.folds)
    if is_spread.mean() > MOSTLY_COPIED:
        raise frame.error(
            f"the folds overlap: {is_spread.sum():,} of the {len(dataset):,} rows have a copy in "
            f"another fold, the first on {frame.describe_row(int(is_spread.argmax()))}; give each "
            "row once, with the fold that tests it"
        )
