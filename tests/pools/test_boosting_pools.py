"""AdaBoost and its kin: the members' weights, also out of fold."""

import numpy as np
import pytest
from helpers import blobs, dataset, means, pool_fit
from numpy.testing import assert_allclose
from sklearn.ensemble import AdaBoostClassifier
from stub_trainer import stub_trainer, wrong_on

from mcs_cli import Ensemble, run
from mcs_cli.pools.boosting import AdaBoost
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


def test_out_of_fold_each_vote_has_the_weight_of_its_own_fold():
    rows = dataset("pima").rows
    method = Method.of({"member": {"name": "tree", "max_depth": 2}, "pool": "rusboost"})
    pool = pool_fit(method, rows)
    known = pool.out_of_fold(range(10))
    fused = method.combiner.cross_validate(known, 0).outputs.scores
    for number, fold in enumerate(pool.folds):
        members = [pool._fit(index, number) for index in range(10)]
        votes = [pool.predict(member, rows.features.rows(fold.test)) for member in members]
        weights = [member["weight"] for member in members]
        assert np.allclose(fused[fold.test], np.average(votes, axis=0, weights=weights))


def boosted(labels, weights, *mistakes):
    trainer = stub_trainer(labels, weights, answer=wrong_on(*mistakes))
    return list(AdaBoost(size=len(mistakes)).fit(trainer))


def test_each_round_follows_samme_until_a_member_makes_no_error():
    # The fourth class is held out, so there are three.
    members = boosted([0, 1, 2, 0, 3], [1, 1, 1, 1, 0], [0], [1], [4], [])
    assert len(members) == 3
    assert all(member["hard"] for member in members)
    # The errors are 1/4 and 1/9, and a weight is log((1 - error) / error * 2).
    assert_allclose([member["weight"] for member in members[:2]], np.log([6, 16]))
    assert_allclose(members[1]["drawn"], np.array([6, 1, 1, 1, 0]) * 4 / 9)
    assert_allclose(members[2]["drawn"], np.array([6, 16, 1, 1, 0]) * 4 / 24)


def test_a_member_at_chance_or_worse_gets_no_weight_and_changes_no_rows():
    members = boosted([0, 1, 0, 1], None, [0, 1], [0, 1, 2], [0])
    assert [member["weight"] for member in members] == [1e-9, 0, pytest.approx(np.log(3))]
    assert members[2]["drawn"].tolist() == [1, 1, 1, 1]
