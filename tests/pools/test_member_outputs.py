"""Members' outputs, with and without the rows' true classes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mcs_cli.data.features import ClassList, Features
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import OutOfFold, Outputs, tally

CLASSES = ClassList.numbered(3)
SUPPORTS = np.array([[0.7, 0.3, 0], [0.2, 0.8, 0], [0.6, 0.4, 0], [0.1, 0.9, 0]])
MASSES = Masses((0b100, 0b011), np.array([[1, 0], [0.2, 0.8], [0.6, 0.4], [0.8, 0.2]]), 3)
FEATURES = Features.of_numbers(np.arange(4.0)[:, None])


@pytest.fixture
def outputs():
    """Two members on four rows. The second gives masses, and has no output for the last row."""
    return replace(
        Outputs.of([SUPPORTS, MASSES], CLASSES, FEATURES, weights=[2, np.arange(4)]),
        present=np.array([[1, 1, 1, 1], [1, 1, 1, 0]], bool),
        knows_class=np.array([[1, 1, 0], [1, 1, 1]], bool),
    )


def test_masses_are_kept_beside_their_pignistic_supports(outputs):
    assert (outputs.members, len(outputs), outputs.classes) == (2, 4, 3)
    assert outputs.masses == [None, MASSES]
    assert outputs.votes.tolist() == [[0, 1, 0, 1], [2, 0, 2, 2]]
    assert_allclose(outputs.side_by_side()[1], [0.2, 0.8, 0, 0.4, 0.4, 0.2])
    first, second = outputs.sources()
    assert (first.sets, second) == ((0b001, 0b010, 0b100), MASSES)
    assert_array_equal(first.values, SUPPORTS)
    assert Outputs.of([SUPPORTS], CLASSES).masses is None


def test_weights_are_kept_only_if_members_differ_in_them(outputs):
    def weights_kept(*weights):
        return Outputs.of([SUPPORTS] * len(weights), CLASSES, weights=weights).weights

    assert outputs.weights.tolist() == [[2, 2, 2, 2], [0, 1, 2, 3]]
    assert weights_kept(1, 1, 3).tolist() == [1, 1, 3]
    assert weights_kept(3) is None
    assert weights_kept(np.arange(4), np.arange(4)) is None


def test_cached_work_is_done_once_for_each_key(outputs):
    assert outputs.cached("a", lambda: 1) == outputs.cached("a", lambda: 2) == 1
    assert outputs.cached("b", lambda: 3) == 3
    assert outputs.cached("a", lambda: 4) != replace(outputs).cached("a", lambda: 4)


def test_selected_members_bring_all_that_is_theirs(outputs):
    assert outputs.select_members([0, 1]) is outputs
    swapped = outputs.select_members([1, 0])
    assert (swapped.masses, swapped.features) == ([MASSES, None], FEATURES)
    for name in ("supports", "weights", "present", "knows_class"):
        assert_array_equal(getattr(swapped, name), getattr(outputs, name)[::-1])


@pytest.mark.parametrize("index", [np.array([1, 3]), slice(1, None, 2)])
def test_selected_rows_bring_all_that_is_theirs(outputs, index):
    part = outputs.rows(index)
    assert part.votes.tolist() == [[1, 1], [0, 2]]
    assert part.masses[0] is None
    assert part.masses[1].values.tolist() == [[0.2, 0.8], [0.8, 0.2]]
    assert part.features.values.tolist() == [[1], [3]]
    assert part.weights.tolist() == [[2, 2], [1, 3]]
    assert part.present.tolist() == [[True, True], [True, False]]
    by_member = Outputs.of([SUPPORTS] * 2, CLASSES, weights=[1, 2])
    assert by_member.rows(index).weights.tolist() == [1, 2]


def test_an_unknown_class_gets_the_fill(outputs):
    filled = outputs.without_vetoes(0.25)
    assert_allclose(filled.supports[:, 0], [[0.7, 0.3, 0.25], [0, 0, 1]])
    assert filled.masses is None
    assert filled.present is outputs.present


def test_without_a_fill_an_unknown_class_gets_an_even_share(outputs):
    filled = outputs.without_vetoes(0)
    assert_allclose(filled.supports[0], (SUPPORTS + np.array([0, 0, 0.5])) / 1.5)
    assert_allclose(filled.masses[1].belief(), MASSES.belief())


@pytest.fixture
def known(outputs):
    positions = np.arange(4)
    truth = np.array([0, 0, 0, 1])
    return OutOfFold(outputs, truth, positions, np.array([1, 2, 3, 4]), positions + 10, -positions)


def test_accuracy_is_weighted_and_counts_the_rows_that_a_member_has(known):
    assert known.right.tolist() == [[True, False, True, True], [False, True, False, False]]
    assert_allclose(known.accuracies, [8 / 10, 2 / 6])
    assert_allclose(replace(known, weights=known.weights / 100).accuracies, [8 / 10, 2 / 6])
    plain = OutOfFold(replace(known.outputs, present=None), known.truth)
    assert_allclose(plain.accuracies, [3 / 4, 1 / 4])
    absent = OutOfFold(replace(known.outputs, present=np.zeros((2, 4), bool)), known.truth)
    assert absent.accuracies.tolist() == [0, 0]


def test_targets_are_weighted_and_class_counts_are_not(known):
    assert known.targets().tolist() == [[1, 0, 0], [2, 0, 0], [3, 0, 0], [0, 4, 0]]
    assert known.class_counts.tolist() == [3, 1, 0]


def test_a_sample_is_the_first_rows_of_a_shuffle_in_their_own_order(known):
    generator = SimpleNamespace(permutation=lambda count: np.array([3, 1, 0, 2]))
    assert known.sample(4, generator) is known
    part = known.sample(2, generator)
    by_row = [part.labels, part.groups, part.weights, part.times, part.copies]
    assert np.array(by_row).T.tolist() == [[0, 1, 2, 11, -1], [1, 3, 4, 13, -3]]
    assert len(part.outputs) == 2


def test_other_outputs_keep_the_rows(known):
    assert known.with_outputs(known.outputs) is known
    changed = known.with_outputs(known.outputs.select_members([1]))
    assert (changed.outputs.members, changed.weights.tolist()) == (1, [1, 2, 3, 4])


def test_votes_are_tallied_with_a_weight_for_each_member_or_each_vote():
    votes = np.array([[0, 1], [2, 1], [0, 0]])
    assert tally(votes, 3).tolist() == [[2, 0, 1], [1, 2, 0]]
    assert tally(votes, 3, np.array([1, 2, 4])).tolist() == [[5, 0, 2], [4, 3, 0]]
    assert tally(votes, 3, np.array([[1, 2], [3, 4], [5, 7]])).tolist() == [[6, 0, 3], [7, 6, 0]]
