"""Out-of-fold outputs never come from a member that saw the row."""

import numpy as np
import pytest
from helpers import SIZED_POOLS, labelled, pool_fit, random_rows
from sklearn.metrics import balanced_accuracy_score

from mcs_cli import Pool
from mcs_cli.system.method import Method


@pytest.mark.parametrize("pool", SIZED_POOLS)
def test_no_pool_resamples_a_row_that_is_held_out(pool):
    rng = np.random.default_rng(0)
    rows = labelled(rng.normal(size=(600, 4)), (rng.random(600) > 0.7).astype(int))
    method = Method.of({"member": "tree", "pool": {"name": pool, "size": 2}})
    known = pool_fit(method, rows).out_of_fold([0, 1])
    for votes in known.outputs.votes:
        assert balanced_accuracy_score(known.truth, votes) < 0.58


@pytest.mark.parametrize("pool", ["single", {"name": "bagging", "size": 3}])
def test_out_of_fold_outputs_never_come_from_a_member_that_saw_the_row(pool):
    method = Method.of({"member": {"name": "knn", "neighbours": 1}, "pool": pool})
    assert pool_fit(method, labelled(*random_rows())).out_of_fold([0]).accuracies[0] < 0.6


def test_a_pool_cannot_give_weight_to_a_held_out_row():
    class Careless(Pool):
        def fit(self, trainer):
            yield trainer.fit(0, np.ones(len(trainer.sample.labels)))

    rng = np.random.default_rng(0)
    rows = labelled(rng.normal(size=(300, 3)), rng.integers(2, size=300))
    method = Method.of({"member": "tree", "pool": Careless})
    assert pool_fit(method, rows).out_of_fold([0]).accuracies[0] < 0.6
