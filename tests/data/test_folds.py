"""The one function that cuts rows, and that everything which holds rows out asks it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli.data.folds import BareRows, cut, hold_out, with_every_class


@st.composite
def any_rows(draw):
    count = draw(st.integers(2, 40))

    def codes(most):
        return st.lists(st.integers(0, most), min_size=count, max_size=count).map(np.array)

    weights = draw(st.none() | codes(2).filter(np.any))
    others = [draw(st.none() | codes(most)) for most in (12, 8, 30)]
    return BareRows(draw(codes(2)), others[0], others[1], weights, others[2])


@given(any_rows(), st.integers(2, 6), st.integers(0, 9))
def test_no_training_row_is_related_to_a_held_out_one_or_later_than_it(rows, count, seed):
    folds = cut(rows, count, seed)
    tested = [row for fold in folds for row in fold.test]
    assert len(folds) <= count
    assert len(tested) == len(set(tested))
    for train, test in folds:
        assert len(train) and len(test)
        for codes in (np.arange(len(rows.labels)), rows.groups, rows.copies):
            assert codes is None or not set(codes[train]) & set(codes[test])
        if rows.weights is not None:
            assert rows.weights[[*train, *test]].all()
        if rows.times is not None and np.ptp(rows.times[[*train, *test]]):
            assert rows.times[train].max() < rows.times[test].min()


@given(any_rows(), st.integers(0, 9))
def test_rows_of_weight_zero_change_no_fold(rows, seed):
    kept = np.arange(len(rows.labels)) if rows.weights is None else np.flatnonzero(rows.weights)
    without = BareRows(*(None if own is None else own[kept] for own in vars(rows).values()))
    for whole, part in zip(cut(rows, 3, seed), cut(without, 3, seed), strict=True):
        assert whole.train.tolist() == kept[part.train].tolist()
        assert whole.test.tolist() == kept[part.test].tolist()


@pytest.mark.parametrize("link", [None, "groups", "copies"])
def test_folds_are_stratified_and_keep_related_rows_together(link):
    labels = np.repeat([0, 1, 2], [50, 25, 25])
    rows = BareRows(labels, **({link: np.arange(100) // 5} if link else {}))
    for train, test in [*cut(rows, 5, 1), hold_out(rows, 20, 1)]:
        assert np.bincount(labels[test]).tolist() == [10, 5, 5]
        assert sorted([*train, *test]) == list(range(100))
        assert not link or not set(train // 5) & set(test // 5)


def test_a_lone_class_is_kept_for_training_and_its_group_is_not_tested():
    rows = BareRows(np.array([0, 1] * 6 + [2]), groups=np.minimum(np.arange(13) // 2, 5))
    folds = with_every_class(cut(rows, 3, 0), rows)
    assert all(set(rows.labels[fold.train]) == {0, 1, 2} for fold in folds)
    assert sorted(row for fold in folds for row in fold.test) == list(range(10))
