"""AdaBoost and its kin: the members' weights, also out of fold."""

import numpy as np
import pytest
from helpers import blobs, dataset, means, pool_fit
from numpy.testing import assert_allclose
from sklearn.ensemble import AdaBoostClassifier

from mcs_cli import Ensemble, run
from mcs_cli.system.method import Method


@pytest.mark.parametrize("classes", [2, 4])
def test_adaboost_gives_scikit_learns_weights_and_labels(classes):
    x, y = blobs([60] * classes, spread=5)
    ours = Ensemble({"name": "tree", "max_depth": 1}, {"name": "adaboost", "size": 20}).fit(x, y)
    theirs = AdaBoostClassifier(n_estimators=20).fit(x, y)
    assert_allclose(
        ours.estimator_weights_, theirs.estimator_weights_ / theirs.estimator_weights_.sum()
    )
    assert (ours.predict(x) == theirs.predict(x)).all()


def test_a_boosters_idle_rounds_do_not_spoil_what_is_learned_out_of_fold():
    spec = {"dataset": "pima", "member": "c45", "pool": {"name": "adaboost", "size": 32}}
    found = means(run(spec | {"methods": {"plain": {}, "calibrated": {"calibrate": "isotonic"}}}))
    assert found["calibrated"] > found["plain"] - 0.015


def test_out_of_fold_each_vote_has_the_say_of_its_own_fold():
    rows = dataset("pima").rows
    method = Method.of({"member": {"name": "tree", "max_depth": 2}, "pool": "rusboost"})
    pool = pool_fit(method, rows)
    known = pool.out_of_fold(range(10))
    fused = method.combiner.cross_validate(known, 0).outputs.scores
    for number, fold in enumerate(pool.folds):
        members = [pool._fit(index, number) for index in range(10)]
        votes = [pool.predict(member, rows.features.rows(fold.test)) for member in members]
        says = [member["weight"] for member in members]
        assert np.allclose(fused[fold.test], np.average(votes, axis=0, weights=says))
