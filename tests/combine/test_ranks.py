"""Averaging of ranks, with and without labels."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from mcs_cli import fuse


def test_rank_averaging_ignores_each_models_scale():
    chances = np.array([[0.9, 0.91, 0.92], [0.3, 0.1, 0.5]])
    found = fuse(np.stack([1 - chances, chances], axis=2), "rank-mean").scores[:, 1]
    assert_allclose(found, np.array([0.5 + 1.5, 1.5 + 0.5, 2.5 + 2.5]) / 6)


def test_with_labels_a_mean_of_ranks_is_a_probability_that_keeps_their_order():
    rng = np.random.default_rng(0)
    truth = (rng.random(4000) < 0.05).astype(int)
    logits = np.array([[1], [5]]) * (2 * truth + rng.normal(size=(2, 4000)) - 1)
    supports = 1 / (1 + np.exp(np.stack([logits, -logits], axis=2)))
    learned = fuse(supports, "rank-mean", known=supports, truth=truth)
    assert learned.scores[:, 1].mean() == pytest.approx(truth.mean(), abs=0.005)
    assert learned.labels.mean() < 0.06
    plain = roc_auc_score(truth, fuse(supports, "rank-mean").scores[:, 1])
    assert roc_auc_score(truth, learned.scores[:, 1]) == pytest.approx(plain, abs=0.001)
