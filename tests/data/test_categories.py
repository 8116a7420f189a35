"""Categories are coded, and their class shares learned, without leaking a label."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from mcs_cli import Ensemble
from mcs_cli.data.category_statistics import cross_fit, transform
from mcs_cli.data.features import Features
from mcs_cli.data.folds import BareRows, cut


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


def one_column(codes, levels):
    return Features(np.array(codes, float)[:, None], np.array([levels]))


def prior_strength(codes, is_class, weights):
    """Rows that the prior is worth, from the χ² of categories against classes."""
    prior = np.average(is_class, axis=0, weights=weights)
    categories = set(codes)
    scatter = 0
    for code in categories:
        rows = codes == code
        shares = np.average(is_class[rows], axis=0, weights=weights[rows])
        scatter += weights[rows].sum() * ((shares - prior) ** 2).sum() / (prior @ (1 - prior))
    between = (scatter - (len(categories) - 1)) / (weights.sum() - len(categories))
    return 1 / between - 1


def test_a_category_becomes_its_shrunk_log_odds_and_its_log_count():
    rng = np.random.default_rng(0)
    codes = np.repeat([0, 1, 2, 3], [20, 12, 7, 1])  # 3 stands for a gap, and 4 for a new category
    labels = np.repeat([2, 0, 1, 0, 2, 1, 2, 0], [15, 3, 2, 8, 4, 4, 3, 1])
    weights = np.append(rng.uniform(0.5, 1.5, 39), 0.5)
    rows = BareRows(labels, weights=weights)
    is_class = labels[:, None] == [2, 0]  # the commonest first, and the rarest not at all
    prior = np.average(is_class, axis=0, weights=weights)
    strength = prior_strength(codes, is_class, weights)
    assert 1 < strength < 100

    def numbers(code, train):
        kin = train[codes[train] == code]
        shares = (weights[kin] @ is_class[kin] + strength * prior) / (weights[kin].sum() + strength)
        return [*logit(shares), np.log1p(weights[kin].sum() * weights.sum() / weights[train].sum())]

    features = one_column(np.where(codes == 3, np.nan, codes), 3)
    statistics, out_of_fold = cross_fit(features, rows, np.array([0]))
    assert_allclose(statistics["tables"][0], [numbers(code, np.arange(40)) for code in range(5)])
    for train, test in cut(rows, 10, 0):
        assert_allclose(out_of_fold.values[test], [numbers(code, train) for code in codes[test]])


def table_of(codes, labels, **options):
    rows = BareRows(np.array(labels), **options)
    statistics, _ = cross_fit(one_column(codes, max(codes) + 1), rows, np.array([0]))
    return statistics["tables"][0]


def test_the_prior_is_worth_from_one_row_to_a_hundred():
    decisive = table_of([0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1])
    assert decisive[0, 0] == pytest.approx(logit((3 + 0.5) / (3 + 1)))
    useless = table_of([0] * 5 + [1] * 5, [0, 0, 0, 1, 1, 0, 0, 1, 1, 1])
    assert useless[0, 0] == pytest.approx(logit((3 + 50) / (5 + 100)))


def test_eight_classes_get_a_share_and_a_sure_class_has_finite_odds():
    assert table_of([0] * 12, range(12)).shape == (3, 8 + 1)
    sure = table_of([0, 0, 0], [0, 0, 1], weights=np.array([1, 1, 0]))
    assert sure[0, 0] == pytest.approx(logit(1 - 1e-6))


def test_an_early_row_counts_as_a_new_category_and_a_weightless_one_as_its_own():
    weights = np.array([0.5, 1, 1, 0])
    rows = BareRows(np.array([0, 1, 0, 1]), times=np.arange(4), weights=weights)
    statistics, out_of_fold = cross_fit(one_column([0, 1, 0, 1], 2), rows, np.array([0]))
    assert_allclose(out_of_fold.values[[0, 3]], statistics["tables"][0][[3, 1]])


def test_new_rows_get_their_statistics_after_the_other_columns():
    statistics = {"columns": np.array([0]), "tables": [np.arange(8.0).reshape(4, 2)]}
    features = Features(np.array([[1, 9, 4], [np.nan, 8, 3]]), np.array([2, 0, 5]))
    transformed = transform(statistics, features)
    assert transformed.values.tolist() == [[9, 4, 2, 3], [8, 3, 4, 5]]
    assert transformed.levels.tolist() == [0, 5, 0, 0]
