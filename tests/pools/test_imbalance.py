"""The pools for imbalanced classes."""

import numpy as np
import pytest
from helpers import blobs, states
from sklearn.metrics import recall_score

from mcs_cli import Ensemble


@pytest.mark.parametrize(
    "pool",
    ["under-bagging", "smote-bagging", "easy-ensemble", "self-paced", "rusboost", "smoteboost"],
)
def test_an_imbalance_pools_first_member_sees_even_classes(pool):
    x, y = blobs([200, 20], spread=6)
    model = Ensemble("naive-bayes", {"name": pool, "size": 2}).fit(x, y)
    assert np.ptp(states(model)[0]["state"]["prior"]) < 1e-9


def test_rusboost_finds_a_faint_rare_class_though_some_trees_are_pruned_to_a_leaf():
    rng = np.random.default_rng(0)
    y = np.tile([0] * 24 + [1], 200)
    x = rng.normal(size=(len(y), 1)) + 0.6 * y[:, None]
    for seed in range(8):
        model = Ensemble("c45", {"name": "rusboost", "size": 20}, random_state=seed)
        predicted = model.fit(x[:600], y[:600]).predict(x[600:])
        assert recall_score(y[600:], predicted, average=None).prod() ** 0.5 > 0.5  # 0.62 at best
