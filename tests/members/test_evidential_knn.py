"""Evidential k-NN, against Dempster's rule."""

import numpy as np
from numpy.testing import assert_allclose

from mcs_cli import EvidentialKNNClassifier, MassFunction


def test_evidential_knn_combines_its_neighbours_by_dempsters_rule():
    x = np.array([[0.0], [1], [3], [5]])
    y = [0, 0, 1, 1]
    gammas = 0.5 / np.array([0.25, 0.25, 1, 1])  # one over the mean squared distance in the class
    supports = 0.95 * np.exp(-gammas * (x[:, 0] - 1.8) ** 2)
    neighbours = []
    for label, support in zip("AABB", supports, strict=True):
        neighbours.append(MassFunction({label: support, "*": 1 - support}, "AB"))
    expected = neighbours[0].combine(*neighbours[1:]).pignistic()
    found = EvidentialKNNClassifier(neighbours=4).fit(x, y).predict_proba([[1.8]])
    assert_allclose(found[0], list(expected.values()), atol=1e-4)
