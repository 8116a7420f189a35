"""Finding the rows that are copies of each other."""

import numpy as np

from mcs_cli.data.copies import (
    count_repeats,
    find_copies,
    find_twins,
    first_of_each,
    has_notable_repeats,
)


def test_twins_are_copies_only_where_chance_would_not_make_them():
    rng = np.random.default_rng(0)
    measured = rng.normal(size=(300, 3))
    ticked = rng.integers(2, size=(300, 3)).astype(float)
    assert find_twins(measured.T) is None
    assert len(set(find_twins(ticked.T))) == 8
    assert find_copies(ticked) is None
    measured[0] = [np.nan, 0.0, 1.0]
    copies = find_copies(np.vstack([measured, [-np.nan, -0.0, 1.0]]))
    assert len(set(copies)) == 300
    assert copies[0] == copies[-1]


def test_rows_are_twins_only_if_they_agree_in_every_column():
    columns = np.ones((14, 4))
    columns[13, 1] = 2
    columns[0, 2] = 2
    twins = find_twins(columns)
    assert first_of_each(twins).tolist() == [0, 1, 2]
    assert twins[0] == twins[3]
    assert find_twins([np.array([1e-20, 2e-20])]) is None


def test_twins_are_copies_if_chance_explains_at_most_one_in_a_hundred():
    # 3,000 rows repeat. Shuffled, about 5 would in the first table, and 60 in the second.
    values = np.arange(1000.0).repeat(4)
    assert find_copies(np.column_stack([values, values])) is not None
    assert find_copies(np.column_stack([values, values % 100])) is None


def test_repeats_are_the_rows_after_the_first_of_each_code():
    codes = np.array([7, 3, 7, 5, 3, 7])
    assert count_repeats(codes) == 3
    assert first_of_each(codes).tolist() == [0, 1, 3]


def test_repeats_are_notable_above_a_twentieth_of_some_class():
    twins = np.array([0, *range(59)])
    assert has_notable_repeats(twins, np.repeat([0, 1], [19, 41]))
    assert not has_notable_repeats(twins, np.repeat([0, 1], [20, 40]))
    assert not has_notable_repeats(None, np.zeros(60, int))
