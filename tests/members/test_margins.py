"""Another library's margins become calibrated probabilities."""

import numpy as np
import pytest
from helpers import blobs, means, states, table, write, write_rows
from numpy.testing import assert_allclose
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Perceptron, RidgeClassifier
from sklearn.metrics import log_loss, recall_score, roc_auc_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from mcs_cli import Ensemble, load, run


def halves(counts, spread=4):
    """Training rows that are standardised already, so that a lone estimator sees the same."""
    x, y = blobs(counts, spread=spread)
    x = StandardScaler().fit(x[::2]).transform(x)
    names = np.array(["d", "b", "a", "c"])[y]
    return x[::2], names[::2], x[1::2], names[1::2]


@pytest.mark.parametrize("counts", [[400, 400], [900, 100], [200] * 3, [300, 200, 100, 60]])
@pytest.mark.parametrize(
    "estimator", [SVC(), SVC(decision_function_shape="ovo"), RidgeClassifier(), LinearSVC()]
)
def test_margins_become_probabilities_and_labels_stay(estimator, counts):
    x, y, new, truth = halves(counts)
    model = Ensemble([estimator]).fit(x, y)
    found = model.predict_proba(new)
    assert (model.predict(new) == estimator.fit(x, y).predict(new)).all()
    if len(counts) == 2:
        by_margins = roc_auc_score(truth, estimator.decision_function(new))
        assert roc_auc_score(truth, found[:, 1]) == pytest.approx(by_margins, abs=1e-4)
    per_class = type(estimator)()
    platt = CalibratedClassifierCV(per_class).fit(x, y).predict_proba(new)
    assert log_loss(truth, found) < 1.1 * log_loss(truth, platt)


def test_margins_are_calibrated_on_rows_that_the_estimator_has_not_seen():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 5))
    y = rng.integers(2, size=600)
    found = Ensemble([SVC(C=1000, gamma=1)]).fit(x[:300], y[:300]).predict_proba(x[300:])
    assert log_loss(y[300:], found) < np.log(2) + 0.02


@pytest.mark.parametrize("classes", [3, 4])
def test_a_frozen_estimators_pairwise_margins_are_read_as_pairs(classes):
    x, y, new, _ = halves([80] * classes)
    by_pair = Ensemble([FrozenEstimator(SVC(decision_function_shape="ovo").fit(x, y))]).fit(x, y)
    by_class = Ensemble([FrozenEstimator(SVC(decision_function_shape="ovr").fit(x, y))]).fit(x, y)
    assert_allclose(by_pair.predict_proba(new), by_class.predict_proba(new), atol=1e-5)


def test_calibration_does_not_undo_class_weights_in_a_pool():
    x, y, new, truth = halves([900, 100], spread=8)
    alone = RidgeClassifier(class_weight="balanced")
    pooled = Ensemble(alone, {"name": "bagging", "size": 9}, fusion="mean").fit(x, y)
    found = recall_score(truth, pooled.predict(new), pos_label="b")
    expected = recall_score(truth, alone.fit(x, y).predict(new), pos_label="b")
    assert found > expected - 0.05


def test_a_class_of_one_row_leaves_margins_usable():
    x, y = blobs([30, 1, 30])
    assert Ensemble([Perceptron()]).fit(x, y).score(x, y) > 0.9


def test_a_run_scores_an_svc_by_its_margins_and_a_saved_model_keeps_them(mcs):
    members = {name: {"member": name} for name in ("sklearn.svm.SVC", "svm")}
    found = means(run({"dataset": "pima", "metrics": "roc-auc", "methods": members}, repeats=1))
    assert found["sklearn.svm.SVC"] == pytest.approx(found["svm"], abs=0.01)
    x, y = blobs([40, 40], spread=6)
    write_rows("t.csv", x, y)
    mcs("fit", "t.csv", "--spec", write("s.yaml", "member: sklearn.svm.SVC"), "--out", "m.mcs")
    assert table(mcs("predict", "m.mcs", "t.csv").out)["1"].nunique() > 40


def test_an_svc_that_was_saved_without_a_calibration_answers_with_its_labels():
    x, y = blobs([40, 40], spread=6)
    model = Ensemble([SVC()]).fit(x, y)
    del states(model)[0]["state"]["calibration"]
    model.save("m.mcs")
    assert_allclose(load("m.mcs").predict_proba(x), np.eye(2)[model.predict(x)])
