"""The `boosting` member: LightGBM's trees as arrays, and early stopping."""

from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np
import pytest
from helpers import near_copies, states
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.metrics import log_loss

from mcs_cli import Ensemble
from mcs_cli.data.features import ClassList, Features, LabelledRows
from mcs_cli.members.trees import leaf_sums
from mcs_cli.members.trees.lightgbm_text import read_trees
from mcs_cli.pools.training import PoolFit
from mcs_cli.system.method import Method


@pytest.mark.parametrize("classes", [2, 3])
def test_boosted_trees_as_our_arrays_give_lightgbms_answers(classes):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=(2000, 2)), rng.integers(70, size=2000)])
    y = (x[:, 2] + (x[:, 0] > 0) + (x[:, 1] > 1)).astype(int) % classes
    x[rng.random(x.shape) < [0.1, 0, 0.1]] = np.nan
    theirs = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1, min_data_per_group=5)
    theirs.fit(x, y, categorical_feature=[2])
    x[:50, 1] = np.nan
    trees = read_trees(theirs.booster_.model_to_string(), classes)
    found = softmax(leaf_sums(trees, Features(x, np.array([0, 0, 70]))), axis=1)
    assert_allclose(found, theirs.predict_proba(x), atol=1e-5)


def test_boosting_stops_early_on_whole_groups():
    rng = np.random.default_rng(0)
    x = near_copies(rng.normal(size=(200, 4)), 5)
    y = rng.integers(2, size=200).repeat(5)

    def trees(groups):
        model = Ensemble(["boosting"]).fit(x, y, groups=groups)
        return len(states(model)[0]["state"]["roots"])

    assert 5 * trees(groups=np.arange(1000) // 5) < trees(groups=None)


def test_the_folds_of_a_pool_stop_at_the_round_of_their_least_mean_loss():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4))
    y = (x[:, 0] + rng.normal(size=500) > 0).astype(int)
    rows = LabelledRows(Features.of_numbers(x), y, ClassList.numbered(2))

    def fitted_pool(**options):
        method = Method.of({"member": {"name": "boosting"} | options, "pool": "folds"})
        pool = PoolFit(method.members, method.pool, rows, seed=0)
        (member,) = pool.members([0])
        lengths = {len(model["state"]["roots"]) for model in member["models"]}
        return lengths, log_loss(y, pool.out_of_fold([0]).outputs.supports[0])

    (length,), loss = fitted_pool()
    assert 5 < length < 100
    assert fitted_pool(rounds=length + 5) == ({length}, loss)
    assert fitted_pool(rounds=length - 1)[1] > loss


def test_a_booster_is_silent_in_a_thread_that_did_not_start_it(capfd):
    def in_new_threads(function, items):
        for item in items:
            with ThreadPoolExecutor(1) as thread:
                yield thread.submit(function, item).result()

    values = np.random.default_rng(0).normal(size=(100, 3))
    labels = (values[:, 0] > 0).astype(int)
    rows = LabelledRows(Features.of_numbers(values), labels, ClassList.numbered(2))
    method = Method.of({"member": "boosting", "pool": "folds"})
    PoolFit(method.members, method.pool, rows, 0, in_new_threads).members([0])
    assert capfd.readouterr().out == ""
