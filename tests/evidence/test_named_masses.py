"""How a `MassFunction` is written, read and refused, on cases worked by hand."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mcs_cli import InputError, MassFunction
from mcs_cli.evidence.mass_function import is_quicker_uncompiled, set_name
from mcs_cli.evidence.masses import Masses

FIRST = MassFunction({"A": 0.5, "A|B": 0.2, "*": 0.3}, "ABC")
SECOND = MassFunction({"B": 0.6, "*": 0.4}, "ABC")


def masses_of(function):
    return pytest.approx(dict(function.items()))


def test_a_set_is_written_in_several_ways_and_the_frame_is_what_the_sets_name():
    function = MassFunction({("C", "A"): 0.25, "B": 0.0, "B|C": 0.25, "*": 0.5})
    assert function.frame == ["A", "B", "C"]
    assert function["A|C"] == function["C", "A"] == 0.25
    assert function["A"] == 0
    written = "MassFunction({'A|C': 0.25, 'B|C': 0.25, '*': 0.5}, frame=['A', 'B', 'C'])"
    assert repr(function) == written


def test_a_class_may_have_a_bar_or_a_star_in_its_name():
    function = MassFunction({"a|b": 0.75, "*": 0.25}, ["a|b", "*", "c"])
    assert function.pignistic() == {"a|b": 0.75, "*": 0.25, "c": 0}


def test_sets_are_named_by_their_classes():
    assert [set_name(focal, "AB") for focal in range(4)] == ["∅", "A", "B", "*"]
    assert set_name(1, "A") == "A"


@pytest.mark.parametrize(
    ("masses", "message"),
    [
        ({"A|B": 0.5, "B|A": 0.5}, r"the set B\|A is given twice"),
        ({(): 0.5, "A": 0.5}, "the empty set has mass"),
        ({"A": 1.5, "B": -0.5}, "the mass of B is negative, down to -0.5;"),
        ({"A": 0.5, "B": 0.50001}, "not 1.00001"),
        ({"A": 0.5, "B": 0.4}, "not 0.9"),
        ({"A|D": 1}, "unknown class 'D'"),
    ],
)
def test_what_is_no_mass_function_is_refused(masses, message):
    with pytest.raises(InputError, match=message):
        MassFunction(masses, "ABC")


def test_masses_that_nearly_sum_to_one_are_scaled_to_it():
    assert MassFunction({"A": 0.9999995})["A"] == 1


def test_belief_and_plausibility_of_any_set():
    sets = ["A", "B", "A|B", "B|C", "C", "*"]
    assert_allclose([FIRST.belief(focal) for focal in sets], [0.5, 0, 0.7, 0, 0, 1])
    assert_allclose([FIRST.plausibility(focal) for focal in sets], [1, 0.5, 1, 0.5, 0.3, 1])


def test_entropy_distance_and_conflict():
    entropy = 0.5 + 0.2 * math.log2(3 / 0.2) + 0.3 * math.log2(7 / 0.3)
    assert FIRST.entropy() == pytest.approx(entropy)
    sure = MassFunction({"B": 1}, "ABC")
    assert SECOND.distance(sure) == pytest.approx(0.4 * math.sqrt(1 - 1 / 3))
    assert FIRST.conflict(SECOND) == pytest.approx(0.3)


def test_discounting_takes_a_reliability_from_zero_to_one():
    assert masses_of(SECOND.discount(0.25)) == {"B": 0.15, "*": 0.85}
    assert masses_of(SECOND.discount(0)) == {"*": 1}
    assert masses_of(SECOND.discount(1)) == {"B": 0.6, "*": 0.4}
    for reliability in (-0.01, 1.01, np.array([0.5, 2])):
        with pytest.raises(InputError, match="a reliability is from 0 to 1"):
            SECOND.discount(reliability)


def test_sources_on_different_frames_are_averaged_on_all_their_classes():
    other = MassFunction({"D": 0.5, "*": 0.5}, "DB")
    mean = MassFunction.average([SECOND, other], weights=[3, 1])
    assert mean.frame == ["A", "B", "C", "D"]
    assert masses_of(mean) == {"B": 0.45, "A|B|C": 0.3, "D": 0.125, "B|D": 0.125}
    assert MassFunction.average([FIRST, SECOND])["B"] == pytest.approx(0.3)
    assert isinstance(MassFunction.average([FIRST])["A"], float)


def test_sources_are_combined_by_dempsters_rule_once_unless_asked_otherwise():
    expected = {"A": 0.2 / 0.7, "B": 0.3 / 0.7, "A|B": 0.08 / 0.7, "*": 0.12 / 0.7}
    assert masses_of(FIRST.combine(SECOND)) == expected
    assert masses_of(SECOND.combine()) == {"B": 0.6, "*": 0.4}
    assert masses_of(SECOND.combine(times=3)) == {"B": 0.936, "*": 0.064}


def test_total_conflict_is_refused_for_one_function_but_gives_zeros_among_rows():
    with pytest.raises(InputError, match="total conflict, so this rule is undefined"):
        MassFunction({"A": 1}).combine(MassFunction({"B": 1}))
    first = MassFunction.of(Masses.of_supports(np.array([[1.0, 0]])), "AB")
    second = MassFunction.of(Masses.of_supports(np.array([[0, 1.0]])), "AB")
    assert first.combine(second)["A"].tolist() == [0]


def test_a_function_of_many_rows_lists_each_set_that_has_mass_in_any():
    rows = MassFunction.of(Masses.of_supports(np.array([[1, 0, 0], [0.25, 0.75, 0]])), "ABC")
    assert {name: mass.tolist() for name, mass in rows.items()} == {"A": [1, 0.25], "B": [0, 0.75]}


@pytest.mark.parametrize(
    ("rows", "sources", "classes", "is_small"),
    [(125, 5, 2, True), (126, 5, 2, False), (1, 2, 6, True), (1, 3, 6, False)],
)
def test_only_small_combinations_are_spared_the_compiler(rows, sources, classes, is_small):
    source = Masses.of_supports(np.ones((rows, classes)))
    assert is_quicker_uncompiled([source] * sources) == is_small


def test_functions_of_many_rows_are_averaged_with_weights_for_each_row():
    first = MassFunction.of(Masses((0b01,), np.ones((2, 1)), 2), "AB")
    second = MassFunction.of(Masses((0b10,), np.ones((2, 1)), 2), "AB")
    assert MassFunction.average([first, second], [[1, 3], [3, 3]])["A"].tolist() == [0.25, 0.5]
