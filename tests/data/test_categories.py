"""Categories are coded, and their class shares learned, without leaking a label."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mcs_cli import Ensemble
from mcs_cli.data.category_statistics import cross_fit
from mcs_cli.data.features import Features
from mcs_cli.data.folds import BareRows


@pytest.mark.parametrize("link", ["groups", "copies", "times"])
def test_a_rows_category_shares_come_from_no_row_related_to_it(link):
    """Each category's five rows share a random label, so any one of them gives it away."""
    codes = np.arange(1000) // 5
    labels = np.random.default_rng(0).integers(2, size=200)[codes]
    features = Features(codes[:, None].astype(float), np.array([200]))

    def giveaway(rows):
        shares = cross_fit(features, rows, np.array([0]))[1].values[:, 0]
        return abs(shares[labels == 1].mean() - shares[labels == 0].mean())

    assert giveaway(BareRows(labels)) > 1
    assert giveaway(BareRows(labels, **{link: codes})) < 0.01


def test_categories_are_coded_from_training_rows_alone():
    features = Features(np.array([[0.0], [2], [1], [np.nan], [2]]), np.array([3]))
    train, test = features.split(np.array([1, 2, 3]), np.array([0, 4]))
    assert_allclose(train.values[:, 0], [0, 1, np.nan])
    assert_allclose(test.values[:, 0], [np.nan, 0])
    assert train.levels == [2]


@pytest.mark.parametrize("member", ["logistic", "forest", "boosting"])
def test_many_categories_are_learned_without_leaking_the_label(member):
    rng = np.random.default_rng(0)
    codes = rng.integers(300, size=3000)
    x = pd.DataFrame({"shop": codes, "unique": rng.integers(2500, size=3000)}).astype("category")
    y = (rng.random(300) < 0.5)[codes] ^ (rng.random(3000) < 0.1)
    assert Ensemble([member]).fit(x[:2400], y[:2400]).score(x[2400:], y[2400:]) > 0.82
