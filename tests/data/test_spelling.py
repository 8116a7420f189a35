"""Which spellings are one value, in one column and between files."""

import numpy as np

from mcs_cli.data import spelling


def test_a_whole_float_is_spelt_as_an_integer():
    values = [3.0, np.float32(-2), -0.0, 2.5, 7, " cat ", True]
    expected = ["3", "-2", "0", "2.5", "7", "cat", "True"]
    assert [spelling.as_text(value) for value in values] == expected


def test_one_column_merges_only_what_programs_spell_differently():
    cells = ["12.0", "TRUE", "+12", "1.2e+01", "true", "12,00", "012", "a  b", "a b", "A b"]
    values, places = spelling.merge_spellings(cells)
    assert values == ["12.0", "TRUE", "012", "a  b", "A b"]
    assert places.tolist() == [0, 1, 0, 0, 1, 0, 2, 3, 3, 4]


def test_another_file_may_differ_in_case_zeros_and_decimal_mark():
    known = ["cat", "7", "0", "-1.5"]
    places = spelling.match_spellings(known, ["CAT", "007", "00", "−1,50", "dog", "cat."])
    assert places.tolist() == [0, 1, 2, 3, -1, -1]


def test_long_ids_that_one_float_would_hold_stay_apart():
    known = ["90071992547409920", "90071992547409921"]
    assert spelling.match_spellings(known, ["090071992547409921"]).tolist() == [1]


def test_the_closest_match_wins_and_two_candidates_are_no_match():
    places = spelling.match_spellings(
        ["Cat", "cat", "01", "1"], ["Cat", "cat", "CAT", "1.0", "001"]
    )
    assert places.tolist() == [0, 1, -1, 3, -1]


def test_a_near_miss_differs_only_in_idle_punctuation():
    known = ["yes", "no-show"]
    assert spelling.near_misses(known, "No_Show.") == ["no-show"]
    assert spelling.near_misses(known, "no") == []


def test_lookalikes_are_words_of_at_least_two_letters():
    assert spelling.lookalikes(["a", "no", "A", "yes", "No."]) == (1, 4)
    assert spelling.lookalikes(["a", "A", "1", "01", "b2", "B2"]) is None


def test_numbers_sort_by_value_before_words_which_sort_by_their_parts():
    names = ["c10", "B", "10", "c2", "9.5", "a", "-1", "c2x10", "c2x9"]
    ordered = [names[place] for place in spelling.natural_order(names)]
    assert ordered == ["-1", "9.5", "10", "a", "B", "c2", "c2x9", "c2x10", "c10"]


def test_a_focal_set_may_be_typed_in_several_ways():
    for text in ["m1({A, C})", "A|C", " A ; C "]:
        assert spelling.classes_in(text) == ["A", "C"]
    assert spelling.classes_in("m(Θ)") is None
