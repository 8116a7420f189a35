"""The one function that cuts rows, and that everything which holds rows out asks it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcs_cli.data.folds import (
    BareRows,
    Fold,
    by_appearance,
    cross_predict,
    cut,
    hold_out,
    is_timed,
    with_every_class,
)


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


def as_lists(folds):
    return [(fold.train.tolist(), fold.test.tolist()) for fold in folds]


def test_two_rows_make_two_folds_and_one_row_makes_none():
    assert sorted(as_lists(cut(BareRows(np.array([0, 1])), 5, 0))) == [([0], [1]), ([1], [0])]
    assert cut(BareRows(np.array([0])), 5, 0) == []
    assert cut(BareRows(np.array([0, 1]), weights=np.zeros(2)), 5, 0) == []


def test_each_period_is_held_out_from_those_before_and_one_time_is_never_parted():
    rows = BareRows(np.zeros(6, int), times=np.array([9, 1, 4, 4, 2, 4]))
    assert as_lists(cut(rows, 2, 0)) == [([1, 4], [2, 3, 5]), ([1, 2, 3, 4, 5], [0])]


def test_if_nearly_all_rows_have_the_last_time_those_are_held_out():
    rows = BareRows(np.zeros(5, int), times=np.array([3, 1, 3, 3, 3]))
    assert as_lists(cut(rows, 2, 0)) == [([1], [0, 2, 3, 4])]


def test_times_that_are_all_equal_order_nothing():
    assert not is_timed(BareRows(np.zeros(3, int), times=np.ones(3)))


def test_classes_are_coded_by_their_first_rows():
    assert by_appearance(np.array([3, 0, 0, 2, 3, 2])).tolist() == [0, 1, 1, 2, 0, 2]


def test_predictions_come_back_in_the_order_of_their_rows():
    folds = [Fold(np.array([0]), np.array([2, 5])), Fold(np.array([0]), np.array([1, 3]))]
    rows, predictions = cross_predict(folds, lambda fold: 10 * fold.test)
    assert (rows.tolist(), predictions.tolist()) == ([1, 2, 3, 5], [10, 20, 30, 50])


def test_a_hold_out_takes_at_least_one_set_of_copies_and_no_weightless_row():
    rows = BareRows(np.zeros(9, int), copies=np.arange(9) // 4, weights=np.arange(9) < 8)
    assert sorted(as_lists([hold_out(rows, 1, 0)])[0]) == [[0, 1, 2, 3], [4, 5, 6, 7]]


def test_any_row_may_be_the_one_that_is_held_out():
    rows = BareRows(np.array([0, 0, 1]))
    assert {hold_out(rows, 1, seed).test.item() for seed in range(20)} == {0, 1, 2}


def test_groups_are_balanced_by_each_classs_share_and_not_by_their_sizes():
    # Each of four groups has one row of the rare class. The other eight have none.
    groups = np.repeat(np.arange(12), 5)
    labels = np.isin(np.arange(60), [1, 6, 11, 16]).astype(int)
    for seed in range(5):
        folds = cut(BareRows(labels, groups), 2, seed)
        assert [labels[fold.test].sum() for fold in folds] == [2, 2]


def test_a_fold_that_tests_only_a_missing_class_is_dropped_and_no_weightless_row_moves():
    rows = BareRows(np.array([0, 0, 1, 2]), weights=np.array([1, 1, 1, 0]))
    folds = [Fold(np.array([0, 1]), np.array([2])), Fold(np.array([0]), np.array([1, 2]))]
    assert as_lists(with_every_class(folds, rows)) == [([0, 2], [1])]


def test_two_folds_in_time_cut_the_rows_into_three_equal_periods():
    folds = cut(BareRows(np.zeros(12, int), times=np.arange(12)), 2, 0)
    assert [fold.test.tolist() for fold in folds] == [[4, 5, 6, 7], [8, 9, 10, 11]]


def test_as_many_groups_as_folds_fill_every_fold():
    rows = BareRows(np.arange(3), groups=np.arange(3))
    assert {len(cut(rows, 3, seed)) for seed in range(10)} == {3}


def test_a_hold_out_of_groups_takes_its_share():
    rows = BareRows(np.zeros(20, int), groups=np.arange(20) // 2)
    assert len(hold_out(rows, 14, 0).test) == 14
