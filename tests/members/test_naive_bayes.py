"""Naive Bayes on categories and coarse columns, and with searched feature weights."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import mcs_cli
from mcs_cli import Ensemble

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_naive_bayes_counts_categories():
    codes = np.random.default_rng(0).integers(3, size=(80, 4))
    y = (codes[:, :2].sum(axis=1) > 2).astype(int)
    frame = pd.DataFrame(codes).astype(str)
    found = mcs_cli.NaiveBayesClassifier().fit(frame, y).predict_proba(frame)
    assert_allclose(found, CategoricalNB().fit(codes, y).predict_proba(codes))


def test_a_class_that_is_constant_in_coarse_columns_does_not_win_by_that_alone():
    rng = np.random.default_rng(0)
    y = (rng.random(2000) < 0.1).astype(int)
    flags = (rng.random((2000, 8)) < 0.03) & (y == 0)[:, None]  # the rare class never has one
    x = np.column_stack([rng.normal(3 * y), flags])
    found = mcs_cli.NaiveBayesClassifier().fit(x[::2], y[::2]).score(x[1::2], y[1::2])
    without_flags = GaussianNB().fit(x[::2, :1], y[::2]).score(x[1::2, :1], y[1::2])
    assert found > without_flags - 0.01
    assert GaussianNB().fit(x[::2], y[::2]).score(x[1::2], y[1::2]) < 0.5


def test_searched_weights_mute_a_feature_that_is_counted_many_times():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    weak = rng.normal(0.7 * y)
    strong = rng.normal(2.5 * y)
    x = np.column_stack([*[weak] * 12, strong])
    plain = Ensemble("naive-bayes", "single").fit(x[::2], y[::2]).score(x[1::2], y[1::2])
    weighted = Ensemble("pso-naive-bayes", "single").fit(x[::2], y[::2]).score(x[1::2], y[1::2])
    assert weighted > plain + 0.08
