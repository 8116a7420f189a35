"""What a model keeps of each feature's distribution."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mcs_cli.data.features import TEXT, Features
from mcs_cli.data.profile import Profile
from mcs_cli.data.texts import Texts

GAP = np.nan
LEVELS = np.array([0, 3, TEXT, 0])
VALUES = [[5, 0, 0, GAP], [1, 0, 1, GAP], [GAP, 2, GAP, GAP]] * 2
FEATURES = Features(np.array(VALUES), LEVELS, texts=Texts(["long text", "hi"]))


def test_numbers_categories_lengths_and_gaps_are_measured_each_by_itself():
    profile = Profile.of(FEATURES)
    assert_allclose(profile.gap_shares, [1 / 3, 0, 1 / 3, 1])
    assert_array_equal(profile.quantiles, [[1, 0, 2, GAP], [5, 2, 9, GAP]])
    assert_allclose(profile.shares_by_feature(LEVELS)[1], [2 / 3, 0, 1 / 3])


def test_a_long_sorted_table_is_sampled_fairly():
    profile = Profile.of(Features.of_numbers(np.linspace(0, 1, 50_000)[:, None]))
    assert profile.rows == 5000
    assert_allclose(profile.quantiles[:, 0], np.linspace(0.0125, 0.9875, 40), atol=0.02)


@pytest.mark.parametrize(
    "damage",
    [
        {"rows": 0},
        {"gap_shares": np.zeros(3)},
        {"quantiles": np.zeros((0, 4))},
        {"quantiles": np.zeros(4)},
        {"category_shares": [np.zeros(4)]},
    ],
)
def test_a_profile_that_does_not_fit_its_columns_is_refused(damage):
    profile = Profile.of(FEATURES)
    profile.check(LEVELS)
    with pytest.raises(ValueError, match="does not fit"):
        replace(profile, **damage).check(LEVELS)
