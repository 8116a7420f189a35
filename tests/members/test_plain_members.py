"""Naive Bayes, logistic regression and k-NN give scikit-learn's probabilities."""

import pytest
from helpers import blobs
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mcs_cli

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    ("ours", "peer", "tolerance"),
    [
        (mcs_cli.NaiveBayesClassifier(), GaussianNB(), 1e-4),
        (mcs_cli.LogisticClassifier(), LogisticRegression(tol=1e-8), 5e-3),
        (mcs_cli.KNNClassifier(), KNeighborsClassifier(), 1e-9),
        (mcs_cli.KNNClassifier(weighted=True), KNeighborsClassifier(weights="distance"), 2e-3),
    ],
)
def test_supports_match_scikit_learn(ours, peer, tolerance):
    x, y = blobs([60, 50, 40], spread=4)
    expected = make_pipeline(StandardScaler(), peer).fit(x[::2], y[::2]).predict_proba(x[1::2])
    if isinstance(peer, KNeighborsClassifier):  # with Laplace's one vote for each class
        expected = (5 * expected + 1) / 8
    assert_allclose(ours.fit(x[::2], y[::2]).predict_proba(x[1::2]), expected, atol=tolerance)
