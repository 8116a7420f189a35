"""`Ensemble`: its stages and nested options, the inputs that it takes, and saving it."""

import pickle
import stat
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, blobs, messy, near_copies, table
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mcs_cli
from mcs_cli import BPClassifier, Ensemble, load


def test_a_grid_search_reaches_stages_and_a_members_options():
    x, y = blobs([30, 30])
    pipeline = make_pipeline(
        StandardScaler(), Ensemble(BPClassifier(), {"name": "restarts", "size": 2})
    )
    grid = {"ensemble__fusion": ["vote", "dempster"], "ensemble__member__hidden": np.array([2, 3])}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(x, y)
    assert search.best_score_ > 0.9
    assert search.best_estimator_[-1].system_.kinds[0].options["hidden"] == 2


def test_a_dataframe_with_text_and_any_classifier_as_a_member():
    frame = pd.read_csv(ROOT / "datasets/labor.csv")
    x = frame.drop(columns="class")
    y = frame["class"]
    forest = ExtraTreesClassifier(10)
    model = Ensemble(["c45", BPClassifier(hidden=3), forest], fusion="greedy").fit(x, y)
    assert set(model.predict(x)) == {"good", "bad"}
    assert pickle.loads(pickle.dumps(model)).score(x, y) > 0.9
    assert not hasattr(forest, "estimators_")
    with pytest.raises(ValueError, match="feature names"):
        model.predict(x.rename(columns={"pension": "other"}))


def test_the_spelling_of_labels_and_the_number_of_threads_change_nothing():
    x, y = blobs([30, 30, 30], spread=5)
    names = np.array(["a", "b", "c"])
    others = np.array(["z", "x", "y"])
    pool = {"name": "bagging", "size": 4}
    first = Ensemble("bp", pool, fusion="weighted-vote").fit(x, names[y])
    second = Ensemble("bp", pool, fusion="weighted-vote", n_jobs=2).fit(x, others[y])
    assert (others[np.searchsorted(names, first.predict(x))] == second.predict(x)).all()
    assert_allclose(first.predict_proba(x)[:, [1, 2, 0]], second.predict_proba(x), atol=1e-8)


def test_abstentions_are_reported_beside_the_predictions():
    x, y = blobs([30, 30], spread=2)
    model = Ensemble("logistic", "single", fusion={"name": "mean", "abstain": 0.8}).fit(x, y)
    assert (model.abstains(x) == (model.predict_proba(x).max(axis=1) < 0.8)).all()
    assert 0 < model.abstains(x).sum() < 60


def test_a_plain_function_is_a_rule():
    x, y = blobs([20, 20], spread=4)
    ours = Ensemble(["knn", "logistic"], fusion=lambda supports: supports[1]).fit(x, y)
    assert_allclose(ours.predict_proba(x), mcs_cli.LogisticClassifier().fit(x, y).predict_proba(x))


def test_an_ensemble_from_a_spec_is_saved_and_opened(mcs):
    frame, y = messy()
    model = Ensemble.from_spec("recommended").fit(frame, y)
    Path("m.mcs").touch(0o600)
    model.save("m.mcs")
    if sys.platform != "win32":  # which has no such modes
        assert stat.S_IMODE(Path("m.mcs").stat().st_mode) == 0o600
    assert_allclose(load("m.mcs").predict_proba(frame.iloc[:, ::-1]), model.predict_proba(frame))
    assert_allclose(
        table(mcs("predict", "m.mcs", "t.csv").out)[list("abc")],
        model.predict_proba(frame),
        atol=1e-6,
    )
    parts = [one.predict_proba(frame) for one in model.estimators_]
    mean = np.average(parts, 0, model.estimator_weights_)
    assert (model.classes_[mean.argmax(axis=1)] == model.predict(frame)).all()


def test_nested_options_weights_groups_and_sparse_rows():
    x, y = blobs([40, 40], spread=9)
    model = Ensemble("logistic").set_params(pool__size=3, member__decay=0.5)
    assert (len(model.fit(x, y).estimators_), model.get_params()["member__decay"]) == (3, 0.5)
    assert_allclose(model.predict_proba(sparse.csr_array(x)), model.predict_proba(x))
    assert model.fit(x, y, sample_weight=1 + 30 * y).predict(x).mean() > 0.9
    twins = Ensemble([{"name": "knn", "neighbours": 1}, "logistic"], fusion="single-best")
    x, y = blobs([200, 200], spread=3)
    x = near_copies(x, 3)
    y = y.repeat(3)
    assert twins.fit(x, y).system_.kinds[twins.system_.members[0]["kind"]].name == "knn"
    assert twins.fit(x, y, groups=np.arange(1200) // 3).system_.members[0]["kind"] == 1
