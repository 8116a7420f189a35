"""k-NN, evidential k-NN and SMOTE on a few points along a line."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from small_samples import output_of, sample_of

from mcs_cli.members import smote
from mcs_cli.members.evidential_knn import EvidentialKNN
from mcs_cli.members.knn import KNN

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_drawn_row_votes_as_often_as_it_was_drawn_and_each_class_gets_one_more_vote():
    sample = sample_of([0, 1, 2, 9], [1, 2, 0, 2], [2, 0, 1, 1])
    assert_allclose(output_of(KNN(neighbours=3), sample, [0]), [[2 / 6, 3 / 6, 1 / 6]])
    assert_allclose(output_of(KNN(neighbours=9), sample, [0]), [[2 / 7, 3 / 7, 2 / 7]])


def test_weighted_votes_fall_with_distance_and_are_finite_at_none():
    sample = sample_of([0, 0.01, 1], [0, 1, 2])
    votes = np.array([1 / 0.001, 1 / 0.011, 0])
    found = output_of(KNN(neighbours=2, weighted=True, scale="range"), sample, [0])
    assert_allclose(found, [(2 * votes / votes.sum() + 1) / 5], atol=1e-3)


def test_one_neighbour_gives_its_class_a_mass_and_the_rest_to_ignorance():
    sample = sample_of([0, 2, 7], [0, 0, 1])
    masses = output_of(EvidentialKNN(neighbours=1, alpha=0.8), sample, [-1, 9])
    near_first = 0.8 * np.exp(-1 / (2 * np.var([0, 2])))
    near_lone_row = 0.8 * np.exp(-4 / (2 * np.var([0, 2, 7])))  # with the spread of all rows
    assert masses.sets == (0b01, 0b10, 0b11)
    expected = [[near_first, 0, 1 - near_first], [0, near_lone_row, 1 - near_lone_row]]
    assert_allclose(masses.values, expected, atol=1e-4)


def test_rows_that_are_all_equal_give_finite_evidence():
    masses = output_of(EvidentialKNN(alpha=0.5), sample_of([3, 3], [0, 1]), [3])
    assert_allclose(masses.values, 1 / 3, atol=1e-4)


def test_smote_goes_the_drawn_fraction_of_the_way_from_a_row_to_a_neighbour():
    points = np.array([[0], [10], [30], [50], [51], [52], [53], [54]], np.float32)
    labels = np.array([0, 0, 0, 2, 2, 2, 2, 2])  # class 1 has no row, and gets none
    draws = np.array([[0.1, 0.9], [0.6, 0.4], [0.25, 0.5]])  # of rows, neighbours and fractions
    rng = SimpleNamespace(random=lambda shape: draws.reshape(shape))
    grown, grown_labels = smote.balance(points, labels, 2, rng)
    assert grown.tolist() == [*points.tolist(), [7.5], [20]]
    assert grown_labels.tolist() == [*labels, 0, 0]


def test_smote_makes_up_for_a_single_row():
    points = np.array([[4], [0], [1]], np.float32)
    grown, labels = smote.balance(points, np.array([0, 1, 1]), 5, np.random.default_rng(0))
    assert (grown[3:].tolist(), labels[3:].tolist()) == ([[4]], [0])
