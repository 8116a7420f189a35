"""The contract that every member keeps."""

import numpy as np
import pandas as pd
import pytest
from helpers import TABLE_MEMBERS, blobs, states
from numpy.testing import assert_allclose
from sided_tables import NOISE, SIDE
from sklearn.metrics import balanced_accuracy_score

from mcs_cli import Ensemble
from mcs_cli.data.features import ClassList, Features
from mcs_cli.evidence.masses import as_supports
from mcs_cli.members.member import Sample
from mcs_cli.registry.components import component_of_kind

MEMBERS = [*TABLE_MEMBERS, "sklearn.linear_model.RidgeClassifier"]
every_member = pytest.mark.parametrize("member", MEMBERS)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@every_member
def test_gaps_categories_constants_and_absurd_values(member):
    x, y = blobs([40, 40, 40])
    frame = pd.DataFrame(x).add_prefix("x")
    frame = frame.assign(constant=0.1, empty=np.nan, colour=np.array(["r", "g", "b"])[y])
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)
    test = frame[1::2].copy()
    test.loc[1, "x0"] = 1e300
    test.loc[3, "colour"] = "unseen"
    test.loc[5, "constant"] = 5.0
    model = Ensemble(member, "single").fit(frame[::2], y[::2])
    assert_allclose(model.predict_proba(test).sum(axis=1), 1)
    assert model.score(test, y[1::2]) > 0.85


@every_member
def test_bootstraps_that_miss_a_class_stay_aligned(member):
    x, y = blobs([20, 1, 20], spread=0.3)
    model = Ensemble(member, {"name": "bagging", "size": 12}, fusion="murphy").fit(x, y)
    assert any(len(one["seen"]) == 2 for one in states(model))
    assert (model.predict(x) == y)[y != 1].mean() > 0.9


@every_member
def test_a_member_that_draws_one_class_predicts_it(member):
    x, y = blobs([30, 1])
    model = Ensemble(member, {"name": "bagging", "size": 8}, fusion="weighted-vote").fit(x, y)
    assert any(one["state"] is None for one in states(model))
    assert (model.predict(x[:30]) == 0).all()


@every_member
def test_pure_noise_scores_no_better_than_chance(member):
    x = np.random.default_rng(0).normal(size=(3300, 6))
    y = np.tile([0] * 9 + [1], 330)
    predicted = Ensemble(member, "single").fit(x[:300], y[:300]).predict(x[300:])
    assert balanced_accuracy_score(y[300:], predicted) == pytest.approx(0.5, abs=0.05)


@every_member
def test_a_rows_prediction_does_not_depend_on_the_other_rows(member):
    x, y = blobs([30, 30, 30], spread=3)
    model = Ensemble(member, "single").fit(x, y)
    assert_allclose(
        model.predict_proba(np.vstack([x[:5], 100 * x]))[:5], model.predict_proba(x[:5]), atol=1e-6
    )


@pytest.mark.parametrize(
    "member",
    sorted(
        {*TABLE_MEMBERS} - {"knn", "evidential-knn", "evidential-net", "gaussian-bpa", "perceptron"}
    ),
)
def test_a_row_counts_as_often_as_it_was_drawn(member):
    table = Features.of_numbers(np.zeros((40, 1)))
    learner = component_of_kind("member", member).built
    labels = np.arange(40) % 2
    state = learner.fit(Sample(table, labels, 1.0 + 8 * labels, ClassList.numbered(2), 0))
    assert as_supports(learner.predict_proba(state, table))[0, 1] > 0.51


@every_member
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_weights_in_any_unit_are_relative(member, unit):
    x, y = blobs([40, 40, 40])
    assert Ensemble([member]).fit(x, y, sample_weight=np.full(120, unit)).score(x, y) > 0.9


@pytest.mark.parametrize("member", TABLE_MEMBERS)
def test_that_a_value_is_missing_is_an_input(member):
    x = np.column_stack([np.where(SIDE, 1, np.nan), NOISE])
    assert Ensemble(member, "single").fit(x[:60], SIDE[:60]).score(x[60:], SIDE[60:]) >= 0.95


@pytest.mark.parametrize(
    "member", ["bp", "knn", "svm", "naive-bayes", "tree", "forest", "boosting"]
)
def test_a_wild_cell_scale_or_offset_costs_next_to_nothing(member):
    x, y = blobs([150, 150], features=2, spread=0.7, seed=3)

    def score(rows):
        return Ensemble(member, "single").fit(rows[::2], y[::2]).score(rows[1::2], y[1::2])

    wild = x.copy()
    wild[0] = 1e20, 999_999_999
    assert min(score(wild), score(x * 1e160), score(x + 1e14)) >= score(x) - 0.02
