"""The metrics, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, flat, write, write_rows
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics as sk
from sklearn.metrics import balanced_accuracy_score

from mcs_cli.evaluation.metric import Answers
from mcs_cli.registry.components import component_of_kind


def test_no_test_is_named_where_too_many_folds_are_pooled_for_one(mcs):
    write_rows("t.csv", *blobs([40, 40, 3], spread=3))
    write(
        "s.yaml",
        "{dataset: t.csv, methods: {a: {member: knn}, b: {member: c45}}, baseline: a, "
        "protocol: {name: kfold, folds: 21}, metrics: balanced-accuracy}",
    )
    printed = flat(mcs("run", "s.yaml").out)
    assert "No test against a is possible: too many folds are pooled." in printed
    assert "+ and - mark" not in printed


def test_a_class_that_some_folds_lack_is_scored_on_the_pooled_rows(mcs):
    write_rows("t.csv", *blobs([40, 40, 3], spread=3))
    write("s.yaml", "{dataset: t.csv, member: knn, protocol: kfold, metrics: balanced-accuracy}")
    assert "pooled rows" in flat(mcs("run", "s.yaml").out)
    rows = pd.read_csv("results/s/predictions.csv")
    expected = balanced_accuracy_score(rows["truth"], rows["knn"])
    assert pd.read_csv("results/s/summary.csv")["mean"][0] == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.integers(0, 1000), st.integers(2, 5), st.booleans())
def test_metrics_match_scikit_learn(seed, classes, abstaining):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=12)
    distinct_scores = rng.dirichlet(np.ones(classes), 8)
    scores = distinct_scores[rng.integers(8, size=12)]  # so that some rows tie
    labels = np.where(abstaining & (rng.random(12) < 0.3), -1, scores.argmax(axis=1))
    positive = 1 if classes == 2 else None
    occurring = sorted({*truth, *labels} - {-1})
    shared = {"labels": [1] if classes == 2 else occurring, "average": "macro"}
    recalls = sk.recall_score(truth, labels, labels=np.unique(truth), average=None)
    # One for each class, since scikit-learn scores several at once only from 1.7 on.
    briers = [sk.brier_score_loss(truth == k, scores[:, k], pos_label=True) for k in range(classes)]
    expected = {
        "accuracy": sk.accuracy_score(truth, labels),
        "balanced-accuracy": sk.balanced_accuracy_score(truth, labels),
        "macro-f1": sk.f1_score(truth, labels, labels=occurring, average="macro"),
        "f1": sk.f1_score(truth, labels, **shared),
        "precision": sk.precision_score(truth, labels, **shared),
        "recall": sk.recall_score(truth, labels, **shared),
        "mcc": sk.matthews_corrcoef(truth, labels),
        "kappa": sk.cohen_kappa_score(truth, labels),
        "g-mean": recalls.prod() ** (1 / len(recalls)),
        "log-loss": sk.log_loss(truth, scores, labels=range(classes)),
        "brier": sum(briers) / (2 if classes == 2 else 1),
    }
    if len(set(truth)) == classes:
        wanted, given = (truth, scores[:, 1]) if classes == 2 else (np.eye(classes)[truth], scores)
        expected["roc-auc"] = sk.roc_auc_score(wanted, given)
        expected["pr-auc"] = sk.average_precision_score(wanted, given)
    answers = Answers(truth, labels, scores, positive)
    found = {name: component_of_kind("metric", name).built.score(answers) for name in expected}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("score", [0.0, 1e-300, 5e-16, 1.0])
def test_log_loss_of_a_sure_answer_matches_scikit_learn(score):
    truth = np.array([0, 1])
    scores = np.array([[score, 1 - score], [0.0, 1.0]])
    found = component_of_kind("metric", "log-loss").built.score(
        Answers(truth, scores.argmax(axis=1), scores)
    )
    assert_allclose(found, sk.log_loss(truth, scores), rtol=1e-12)
