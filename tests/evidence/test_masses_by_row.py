"""A `MassFunction` that is written with an array for each set."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mcs_cli import InputError, MassFunction

ROWS = MassFunction({"A": [0.5, 0.1], "A|B": [0.2, 0.6], "*": 0.3}, "ABC")
PRIOR = MassFunction({"B": 0.6, "*": 0.4}, "ABC")


def as_lists(function):
    return {name: np.round(mass, 9).tolist() for name, mass in function.items()}


@pytest.mark.parametrize("frame", [["A", "B", "C"], ["2", "1", "0"], ["a, b", "{c}", "Theta"]])
def test_it_accepts_what_it_hands_out(frame):
    named = MassFunction.of(ROWS.masses, frame)
    for pairs in (named.items(), named.focal_sets()):
        again = MassFunction(dict(pairs), frame)
        assert again.masses.sets == (0b001, 0b011, 0b111)
        assert_allclose(again.masses.values, [[0.5, 0.2, 0.3], [0.1, 0.6, 0.3]])


def test_changing_what_it_hands_out_leaves_it_as_it_was():
    function = MassFunction({"A": [1.0]})
    function.items()[0][1][:] = 0
    assert function["A"] == [1]


def test_numbers_are_positions_unless_the_classes_are_numbers():
    function = MassFunction({0: [0.5, 1], (np.int64(1), "C"): [0.5, 0]}, "ABC")
    assert as_lists(function) == {"A": [0.5, 1], "B|C": [0.5, 0]}
    assert dict(MassFunction({(1, 2): 1}, [1, 2, 3]).items()) == {"1|2": 1}


def test_the_whole_frame_is_added_to_a_set_of_all_classes_only_if_the_frame_is_known():
    assert MassFunction({"*": 0.25, "A|B": 0.5, "A": 0.25}, "AB")["*"] == 0.75
    with pytest.raises(InputError, match=r"given twice.*give a `frame`"):
        MassFunction({"A": 0.6, "*": 0.4})


def test_rounding_total_conflict_and_an_empty_set_without_mass_are_accepted():
    function = MassFunction({"A": [1 + 1e-9, 0], "B": [-1e-9, 0], (): 0})
    assert as_lists(function) == {"A": [1, 0]}


def test_a_single_function_meets_each_row_of_another():
    for row in range(2):
        alone = MassFunction({name: mass[row] for name, mass in ROWS.items()}, "ABC")
        assert PRIOR.combine(ROWS)["B"][row] == pytest.approx(PRIOR.combine(alone)["B"])
        assert PRIOR.conflict(ROWS)[row] == pytest.approx(0.6 * alone["A"])
        assert PRIOR.distance(ROWS)[row] == pytest.approx(PRIOR.distance(alone))
    assert_allclose(MassFunction.average([PRIOR, ROWS])["A"], [0.25, 0.05])
    assert as_lists(PRIOR.discount(np.array([1, 0.5]))) == {"B": [0.6, 0.3], "*": [0.4, 0.7]}


@pytest.mark.parametrize(
    ("masses", "message"),
    [
        ({"A": [1, 0.5, 1]}, "sum to 1, not 0.5 in 1 of 3 rows; divide"),
        ({"A": [1, 2], (1, 2): [0, -1]}, "{1, 2} is negative in 1 of 2 rows"),
        ({"A": [1, np.nan]}, "A is NaN or infinite in 1 of 2 rows"),
        ({"A": [1, 1], "B": [0, 0, 0]}, "some masses have 2 rows and others 3"),
        ({"A": np.ones((2, 1))}, r"A has the shape \(2, 1\)"),
        ({"A": "much"}, "A is not numeric"),
        ({"A": [1, 0.5], "∅": [0, 0.5]}, "the empty set has mass"),
        ({3: [1, 1]}, "no class has the position 3; count from 0 to 2"),
        ({}, "needs some set"),
    ],
)
def test_what_is_no_mass_function_in_some_row_is_refused(masses, message):
    with pytest.raises(InputError, match=message):
        MassFunction(masses, "ABC")


def test_functions_of_different_lengths_are_not_combined():
    with pytest.raises(InputError, match="some masses have 2 rows and others 3"):
        ROWS.combine(MassFunction({"A": [1, 1, 1]}))
