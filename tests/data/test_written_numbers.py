"""Numbers as people write them."""

import math

from mcs_cli.data.numbers import parse_number, proven_mark

# Each cell's value under a decimal point, its value under a decimal comma, and its unit.
NUMBERS = {
    "12": (12, 12, ""),
    "-1.5": (-1.5, None, ""),
    "2,5": (None, 2.5, ""),
    "1.234": (1.234, 1234, ""),
    "1,234": (1234, 1.234, ""),
    "0.234": (0.234, None, ""),
    "1.234,5": (None, 1234.5, ""),
    "12,34,567": (1234567, None, ""),
    "1'234": (1234, 1234, ""),
    "1.5e3": (1500, None, ""),
    "+5": (5, 5, ""),
    "(5)": (-5, -5, ""),
    "5-": (-5, -5, ""),
    "−５": (-5, -5, ""),
    "$-5": (-5, -5, "$"),
    "-$5": (-5, -5, "$"),
    "USD 3": (3, 3, "USD"),
    "14 km/h": (14, 14, "km/h"),
    "7%": (7, 7, "%"),
    "-Infinity": (math.inf, math.inf, ""),
}


def test_a_number_has_a_value_under_each_mark_and_a_unit():
    assert {text: parse_number(text) for text in NUMBERS} == NUMBERS


def test_words_and_broken_numbers_are_no_numbers():
    for text in ["cat", "", "1.2.3", "(5", "A17"]:
        assert parse_number(text) is None, text


def test_a_number_proves_the_only_mark_under_which_it_can_be_read():
    numbers = [parse_number(text) for text in ["1.5", "1,5", "15", "1,500"]]
    assert [number.mark for number in numbers] == [".", ",", None, None]
    assert [number.ambiguous for number in numbers] == [False, False, False, True]
    assert [numbers[3].under(mark) for mark in (".", ",", None)] == [1500, 1.5, 1500]


def test_the_mark_that_more_cells_prove_wins_and_the_point_wins_a_tie():
    expected = {"1 x 1,234": None, "1 x 2,5": ",", "1.5 2,5": ".", "1.5 2,5 3,5": ","}
    for cells, mark in expected.items():
        assert proven_mark(map(parse_number, cells.split())) == mark, cells
