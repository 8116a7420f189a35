"""Other libraries' estimators as members behave as they do alone."""

import textwrap

import pandas as pd
import pytest
from helpers import FOUR_FOLDS, blobs, table, write, write_rows
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mcs_cli import Ensemble, run


@pytest.mark.workers
def test_a_plug_ins_class_works_inside_another_estimator(mcs):
    """As an option, and in a grid. Each has a plug-in of its own, so neither helps the other."""
    code = "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n"
    plugins = ("--plugin", write("first.py", code), "--plugin", write("second.py", code))
    methods = """
        methods:
          Option:
            member:
              name: sklearn.ensemble.BaggingClassifier
              estimator: {name: first.Mine, var_smoothing: 0.001}
          Grid:
            member:
              name: sklearn.ensemble.BaggingClassifier
              tune: {estimator: [{name: second.Mine, var_smoothing: 0.001}]}
    """
    write("s.yaml", FOUR_FOLDS + textwrap.dedent(methods))
    done = mcs("run", "s.yaml", *plugins, "--jobs", 1, "--format", "csv")
    as_option, in_grid = table(done.out)["mean"]
    assert as_option > 0.9
    assert in_grid > 0.9


@pytest.mark.parametrize("first", [0, 1])
def test_an_outside_estimator_does_what_it_does_alone_whatever_the_first_label(first):
    x, y = blobs([160, 40], spread=9)
    x = StandardScaler().fit_transform(x)
    y[0] = first
    for member in (
        LogisticRegression(class_weight={0: 1, 1: 9}),
        DummyClassifier(strategy="constant", constant=1),
    ):
        assert_allclose(
            Ensemble([member]).fit(x, y).predict_proba(x),
            member.fit(x, y).predict_proba(x),
            atol=1e-4,
        )
    write_rows("t.csv", x, y)
    spec = (
        "{dataset: t.csv, metrics: recall, member: {name: sklearn.linear_model.LogisticRegression, "
        "class_weight: {0: 1, 1: 99}}}"
    )
    assert run(write("s.yaml", spec), repeats=1).summary["mean"][0] > 0.85


def test_frozen_members_and_pipelines_that_pick_columns_by_name():
    x, y = blobs([40, 40], spread=4)
    frame = pd.DataFrame(x).add_prefix("x")
    picking = make_pipeline(
        make_column_transformer((StandardScaler(), ["x2"])), LogisticRegression()
    )
    frozen = FrozenEstimator(LogisticRegression().fit(frame[::3], y[::3]))
    for member in (picking, frozen):
        found = Ensemble([member]).fit(frame, y).predict_proba(frame)
        assert_allclose(found, member.fit(frame, y).predict_proba(frame), atol=1e-6)
