import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, blobs
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mcs_cli
from mcs_cli import BPClassifier, Ensemble, InputError
from mcs_cli.registry.catalog import CATALOG

CLASSIFIERS = [getattr(mcs_cli, name) for name in mcs_cli.__all__ if name.endswith("Classifier")]


@pytest.mark.parametrize(
    "estimator",
    [
        *(classifier() for classifier in CLASSIFIERS),
        Ensemble(),
        Ensemble("c45", {"name": "bagging", "size": 4}, fusion="vote"),
        Ensemble(["naive-bayes", "knn"], correct="som", fusion="stacking", distil="bp"),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    failed = [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]
    # As in scikit-learn's own forests and SVMs, weights change the random draws and the scaling.
    assert [one for one in failed if "sample_weight_equivalence" not in one[0]] == []
    assert len(results) > 40


def test_every_member_has_an_estimator():
    assert {classifier.catalog_name for classifier in CLASSIFIERS} == set(CATALOG["member"])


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
    x, y = frame.drop(columns="class"), frame["class"]
    forest = ExtraTreesClassifier(10)
    model = Ensemble(["c45", BPClassifier(hidden=3), forest], fusion="greedy").fit(x, y)
    assert set(model.predict(x)) == {"good", "bad"}
    assert pickle.loads(pickle.dumps(model)).score(x, y) > 0.9
    assert not hasattr(forest, "estimators_")
    with pytest.raises(ValueError, match="feature names"):
        model.predict(x.rename(columns={"pension": "other"}))


def test_the_spelling_of_labels_and_the_number_of_threads_change_nothing():
    x, y = blobs([30, 30, 30], spread=5)
    names, others = np.array(["a", "b", "c"]), np.array(["z", "x", "y"])
    first, second = (
        Ensemble("bp", {"name": "bagging", "size": 4}, fusion="weighted-vote", n_jobs=jobs).fit(
            x, labels[y]
        )
        for jobs, labels in ((None, names), (2, others))
    )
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


def test_a_bad_option_is_named():
    with pytest.raises(InputError, match="decay of bp should be greater than or equal to 0"):
        BPClassifier(decay=-1).fit(*blobs([5, 5]))
