"""A member's sample: its drawn rows, its thinning, and its weights as repeated rows."""

import numpy as np
import pytest
from small_samples import sample_of


def numbered_rows(labels, weights=None, **fields):
    """A sample whose one column is the row's number."""
    return sample_of(range(len(labels)), labels, weights, **fields)


def row_numbers(sample):
    return sample.features.values[:, 0].astype(int).tolist()


def test_targets_hold_each_rows_weight_under_its_class():
    targets = numbered_rows([2, 0, 1], [3, 0.5, 0]).targets()
    assert targets.tolist() == [[0, 0, 3], [0.5, 0, 0], [0, 0, 0]]


def test_rows_without_weight_are_left_out_with_their_groups_and_times():
    sample = numbered_rows([0, 1, 2], [2, 0, 3], groups=np.array([7, 8, 9]), times=np.arange(3))
    drawn = sample.nonzero_rows()
    assert row_numbers(drawn) == drawn.labels.tolist() == drawn.times.tolist() == [0, 2]
    assert drawn.weights.tolist() == [2, 3]
    assert drawn.groups.tolist() == [7, 9]


def test_a_sample_within_the_limit_stays_as_it_is():
    sample = numbered_rows([1, 0, 1, 0])
    assert sample.nonzero_rows(at_most=4) is sample
    assert (
        len(sample.nonzero_rows(at_most=2).labels) == 3
    )  # the first, the last, and class 1's first


@pytest.mark.parametrize(
    ("counts", "at_most", "kept"),
    [([9, 4], 5, [3, 2]), ([5, 1, 3], 3, [2, 1, 2]), ([1, 8], 3, [1, 3])],
)
def test_thinning_takes_evenly_spaced_rows_and_the_first_of_each_class(counts, at_most, kept):
    labels = np.repeat(np.arange(len(counts)), counts)[::-1]
    thinned = numbered_rows(labels).nonzero_rows(at_most)
    assert np.bincount(thinned.labels).tolist() == kept
    assert len(set(row_numbers(thinned))) == sum(kept)


@pytest.mark.parametrize(
    ("weights", "are_whole"),
    [([1, 3], True), ([0, 40], True), ([1, 40], False), ([1, 2.5], False)],
)
def test_weights_are_whole_without_fractions_and_up_to_a_mean_of_20(weights, are_whole):
    assert numbered_rows([0, 1], weights).has_whole_weights == are_whole


def test_whole_weights_become_that_many_rows():
    repeated = numbered_rows([0, 1, 1], [2, 0, 3]).repeated()
    assert row_numbers(repeated) == [0, 0, 2, 2, 2]
    assert repeated.weights.tolist() == [1] * 5


@pytest.mark.parametrize("seed", range(3))
def test_other_weights_are_resampled_to_as_many_rows_as_had_weight(seed):
    """Of 4 rows, these weights ask for 2, 0, 0.5, 0.5 and 1."""
    sample = numbered_rows([0, 0, 1, 1, 2], [1, 0, 0.25, 0.25, 0.5], seed=seed)
    offset = np.random.default_rng(seed).random()
    assert row_numbers(sample.repeated()) == [0, 0, 2 if offset > 0.5 else 3, 4]


def test_a_class_that_resampling_misses_keeps_its_heaviest_row():
    sample = numbered_rows([1, 1, 0, 0, 2], [1e-9, 2e-9, 1.5, 1.5, 0])
    assert row_numbers(sample.repeated()) == [1, 2, 2, 3, 3]
