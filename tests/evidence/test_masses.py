"""Masses for many rows, on bitmasks, and the lattice of their focal sets."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mcs_cli import InputError
from mcs_cli.evidence import masses as m
from mcs_cli.evidence.lattice import on_lattice
from mcs_cli.evidence.masses import Masses

A, B, C = 0b001, 0b010, 0b100
TWO_ROWS = Masses((A, A | B, A | B | C), np.array([[0.5, 0.2, 0.3], [0.0, 0.4, 0.6]]), 3)


def uniform_on(sets, classes):
    return Masses(tuple(sets), np.full((1, len(sets)), 1 / len(sets)), classes)


def test_a_set_is_a_bitmask_of_any_width():
    assert m.full_frame(3) == 0b111
    assert m.bitmask([0, 3, 3]) == 0b1001
    assert m.singletons(3) == (A, B, C)
    holds = m.membership((1 << 72, 0b110), 73)
    assert np.argwhere(holds).tolist() == [[0, 72], [1, 1], [1, 2]]


def test_belief_pignistic_probability_and_plausibility_of_each_class():
    assert_allclose(TWO_ROWS.belief(), [[0.5, 0, 0], [0, 0, 0]])
    assert_allclose(TWO_ROWS.pignistic(), [[0.7, 0.2, 0.1], [0.4, 0.4, 0.2]])
    assert_allclose(TWO_ROWS.plausibility(), [[1, 0.5, 0.3], [1, 1, 0.6]])


def test_rows_are_taken_by_a_slice_or_by_positions():
    for index in (slice(1, 2), np.array([1])):
        assert TWO_ROWS.rows(index).values.tolist() == [[0.0, 0.4, 0.6]]


def test_each_row_may_be_discounted_by_a_reliability_of_its_own():
    discounted = TWO_ROWS.discounted(np.array([0.8, 0.25]))
    assert discounted.sets == TWO_ROWS.sets
    assert_allclose(discounted.values, [[0.4, 0.16, 0.44], [0, 0.1, 0.9]])


def test_supports_and_masses_stand_in_for_each_other():
    supports = np.array([[0.1, 0.2, 0.7]])
    assert m.as_masses(supports).sets == (A, B, C)
    assert m.as_masses(TWO_ROWS) is TWO_ROWS
    assert m.as_supports(supports) is supports
    assert_allclose(m.as_supports(TWO_ROWS), TWO_ROWS.pignistic())


def test_blocks_of_rows_are_stacked_on_all_their_sets():
    joined = m.stacked([TWO_ROWS.rows(slice(1)), np.array([[0.1, 0.2, 0.7]])])
    assert joined.sets == (A, B, A | B, C, A | B | C)
    assert joined.values.tolist() == [[0.5, 0, 0.2, 0, 0.3], [0.1, 0.2, 0, 0.7, 0]]
    assert m.stacked([TWO_ROWS]).classes == 3


def test_an_average_has_weights_for_each_row():
    sure_of_b = Masses((B,), np.ones((2, 1)), 3)
    mean = m.average([TWO_ROWS, sure_of_b], np.array([[0.8, 0.25], [0.2, 0.75]]))
    assert mean.sets == (A, B, A | B, A | B | C)
    assert_allclose(mean.values, [[0.4, 0.2, 0.16, 0.24], [0, 0.75, 0.1, 0.15]])


def test_a_lattice_has_the_singletons_the_frame_and_all_intersections_smallest_first():
    lattice, _ = on_lattice([uniform_on([0b0111, 0b1110], 4)])
    assert lattice.sets == (0b0001, 0b0010, 0b0100, 0b1000, 0b0110, 0b0111, 0b1110, 0b1111)


@pytest.mark.parametrize("sets", [range(1, 16), [0b0111, 0b1110, 0b1001]])
def test_the_fast_transforms_are_sums_over_supersets_and_subsets(sets):
    lattice, _ = on_lattice([uniform_on(sets, 4)])
    masks = np.array(lattice.sets)
    is_within = (masks[:, None] & masks) == masks[:, None]
    values = np.random.default_rng(0).random((len(masks), 2))
    assert_allclose(lattice.sum_supersets(values.copy()), is_within @ values)
    assert_allclose(lattice.sum_subsets(values.copy()), is_within.T @ values)
    assert_allclose(lattice.undo_supersets(is_within @ values), values)
    assert_allclose(lattice.undo_subsets(is_within.T @ values), values)


def all_but_one(count, classes):
    """Sets that lack one class each. They have 2^count intersections, with the frame."""
    return [m.full_frame(classes) ^ (1 << left_out) for left_out in range(count)]


def test_a_focal_set_without_room_gives_its_mass_to_the_smallest_kept_superset(monkeypatch):
    monkeypatch.setattr("mcs_cli.evidence.lattice.LARGE_FRAME_SETS", 9)
    # Three sets fill the room: their 8 intersections, and the empty set.
    sets = all_but_one(4, 17)
    with pytest.warns(UserWarning, match="over 9 intersections, so the widest") as caught:
        lattice, (widened,) = on_lattice([uniform_on([*sets, m.full_frame(17)], 17)])
    assert caught[0].filename == __file__
    assert len(lattice.sets) == 17 + 8
    assert widened.sets == (m.full_frame(17), *sets[1:])
    assert_allclose(widened.values, [[0.4, 0.2, 0.2, 0.2]])


def test_only_frames_of_over_twelve_classes_are_short_of_room(monkeypatch):
    monkeypatch.setattr("mcs_cli.evidence.lattice.LARGE_FRAME_SETS", 8)
    with warnings.catch_warnings(action="error"):
        on_lattice([uniform_on(all_but_one(3, 12), 12)])
    with pytest.warns(UserWarning, match="supersets"):
        on_lattice([uniform_on(all_but_one(3, 13), 13)])


def test_over_4096_focal_sets_are_refused():
    with pytest.raises(InputError, match="4,097 focal sets is over the limit of 4,096; merge"):
        on_lattice([uniform_on(range(1, 4098), 13)])
