"""The operations on rows of class scores."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from mcs_cli.core import arrays


def test_a_kernels_input_is_copied_only_if_its_type_or_layout_differs():
    plain = np.arange(6.0).reshape(2, 3)
    assert arrays.as_kernel_input(plain) is plain
    for other in (plain.T, plain.astype(int), np.broadcast_to(plain, (2, 3))):
        copy = arrays.as_kernel_input(other)
        assert (copy.dtype, copy.flags.carray, copy.tolist()) == (float, True, other.tolist())


def test_rows_of_an_absent_array_are_absent():
    assert arrays.take_rows(None, slice(1)) is None
    assert arrays.take_rows(np.array([4, 5, 6]), np.array([2, 0])).tolist() == [6, 4]


def test_scores_are_scaled_to_sum_to_one_and_zeros_become_uniform():
    scores = np.array([[[0.1, 0.3, 0], [2, 2, 4]]])
    assert_allclose(arrays.normalise(scores), [[[0.25, 0.75, 0], [0.25, 0.25, 0.5]]])
    scores[0, 1] = 0
    with np.errstate(all="raise"):
        assert_allclose(arrays.normalise(scores), [[[0.25, 0.75, 0], [1 / 3] * 3]])


def test_softmax_is_scipys_but_for_a_row_that_rules_out_every_class():
    logs = np.array([[[1000, 999, -np.inf], [-1000, -2000, -1003]]])
    assert_allclose(arrays.softmax(logs), special.softmax(logs, axis=-1))
    assert arrays.softmax(np.full((1, 2), -np.inf)).tolist() == [[0, 0]]


def test_only_a_row_with_a_negative_score_is_read_as_logarithms():
    scores = np.array([[[0, 0.5, 3], [-0.5, 0, 2]]])
    expected = [[[0, 0.5, 3], special.softmax([-0.5, 0, 2])]]
    assert_allclose(arrays.non_negative_scores(scores), expected)
    positive = scores[:, 0]
    assert arrays.non_negative_scores(positive) is positive


def test_one_hot_is_the_same_for_few_and_for_many_classes():
    labels = np.array([[2, 0], [1, 2]])
    for classes in (3, 70):
        assert_array_equal(arrays.one_hot(labels, classes), np.eye(classes)[labels])


def test_average_ranks_are_scipys():
    values = np.random.default_rng(0).integers(4, size=(2, 5, 7))
    assert_array_equal(arrays.average_ranks(values), stats.rankdata(values, axis=-1))


def test_blocks_cover_all_rows_with_at_least_one_row_each():
    def blocks(rows, cells_per_row):
        return [list(range(rows)[block]) for block in arrays.row_blocks(rows, cells_per_row, 7)]

    assert blocks(5, 3) == [[0, 1], [2, 3], [4]]
    assert blocks(2, 100) == [[0], [1]]
    assert blocks(8, 0) == blocks(8, 1) == [[0, 1, 2, 3, 4, 5, 6], [7]]
