"""Features as plain numbers: scaled, with gaps filled and flagged, and categories one-hot."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mcs_cli.data.encoding import check_encoding, encode, fit_encoding
from mcs_cli.data.features import Features

nan = np.nan
MIXED = Features(np.array([[2, 1, 7], [0, nan, 7], [2, 7, 7], [nan, 1, 7]]), np.array([3, 0, 0]))


def column(values, levels=0):
    return Features(np.array(values, float)[:, None], np.array([levels]))


def fences(values):
    *_, low, high = fit_encoding(column(values))["scaling"][:, 0]
    return low, high


def test_numbers_come_first_then_flags_of_gaps_and_then_of_categories():
    # The mean 3 fills the gap, which makes the variance 6.
    standard = np.array([-2, 0, 4, -2]) / 6**0.5
    others = [[0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [1, 0, 1, 0]]
    assert_allclose(encode(fit_encoding(MIXED), MIXED).T, [standard, *others], rtol=1e-6)
    by_range = encode(fit_encoding(MIXED, "range"), MIXED)
    assert_allclose(by_range.T, [[0, 1 / 3, 1, 0], *others], rtol=1e-6)


def test_only_the_hundred_commonest_categories_get_a_flag_and_an_empty_column_gets_one():
    many = column([*range(102), 101], levels=102)
    assert fit_encoding(many)["categories"].tolist() == [*range(99), 101]
    assert fit_encoding(column([nan], levels=1))["categories"].tolist() == [0]
    assert fit_encoding(column([1], levels=2))["categories"].tolist() == [1]


def test_wild_values_are_fenced_in_at_twenty_median_deviations_of_the_distinct_values():
    values = [0] * 30 + [2, 5, 6, 9, 13, 1e6, nan]  # the median is 6, and its deviation 4
    assert fences(values) == (-74, 86)
    assert fences(range(30)) == (-np.inf, np.inf)
    inputs = encode(fit_encoding(column(values), "range"), column([43, 1e9]))
    assert_allclose(inputs[:, 0], [0.5, 1])


def test_a_long_columns_fences_come_from_a_sample_unless_that_has_under_three_values():
    values = np.zeros(20_000)  # of which every second row is sampled
    values[:4] = [1, 5, 0, 1e9]
    assert fences(values) == (5 - 100, 5 + 100)
    values[4] = 3
    assert fences(values) == (1 - 20, 1 + 20)
    assert fences(values[:-1]) == (3 - 40, 3 + 40)


def test_an_encoding_that_looks_beyond_the_columns_is_refused():
    encoding = fit_encoding(MIXED)
    with pytest.raises(ValueError, match="does not fit its columns"):
        encode({**encoding, "nominal": np.array([1, 0, 3])}, MIXED)


def test_an_encoding_whose_arrays_do_not_fit_is_refused():
    encoding = fit_encoding(MIXED)
    check_encoding(encoding)
    faults = {"scaling": np.ones((5, 1)), "categories": np.ones(2), "nominal": np.array([1, 0, -1])}
    for key, array in faults.items():
        with pytest.raises(ValueError, match="do not fit each other"):
            check_encoding({**encoding, key: array})


def test_a_column_is_fenced_only_if_a_few_far_values_make_its_spread():
    assert fences([*range(8), 1e6, 1e6]) == (4 - 40, 4 + 40)
    assert fences([*range(20), 70]) == (-np.inf, np.inf)


def test_a_tiny_range_is_scaled_unless_it_is_rounding_and_absurd_values_stop_at_a_million():
    tiny = fit_encoding(column([1e-9, 1.5e-9]), "range")
    assert encode(tiny, column([1.5e-9, 1, -1])).tolist() == [[1], [1e6], [-1e6]]
    rounded = column([0.3, 0.1 + 0.2])
    assert encode(fit_encoding(rounded), rounded).tolist() == [[0], [0]]
