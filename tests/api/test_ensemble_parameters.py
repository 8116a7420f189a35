"""`Ensemble`'s nested parameters, and the members and weights that it shows."""

import numpy as np
import pytest
from helpers import blobs, write
from numpy.testing import assert_allclose
from sklearn.ensemble import BaggingClassifier
from sklearn.naive_bayes import GaussianNB

from mcs_cli import Ensemble, InputError, NaiveBayesClassifier


def test_deep_parameters_have_each_stages_options():
    model = Ensemble(["knn", BaggingClassifier(GaussianNB())], "bagging", fusion="no-such-rule")
    params = model.get_params()
    assert (params["member__0"], params["member__0__neighbours"]) == ("knn", 5)
    assert params["member__1__estimator__var_smoothing"] == 1e-9
    assert params["pool__size"] == 25
    assert not [key for key in params if key.startswith(("fusion__", "select__"))]
    assert not [key for key in model.get_params(deep=False) if "__" in key]


def test_an_option_is_set_on_a_name_a_mapping_a_class_or_an_estimator():
    cases = [
        ("naive-bayes", {"name": "naive-bayes", "smoothing": 0.5}),
        ({"name": "naive-bayes", "smoothing": 0.1}, {"name": "naive-bayes", "smoothing": 0.5}),
    ]
    for member, changed in cases:
        assert Ensemble(member).set_params(member__smoothing=0.5).member == changed
    model = Ensemble(GaussianNB).set_params(member__var_smoothing=0.5)
    assert model.member == {"name": GaussianNB, "var_smoothing": 0.5}
    estimator = NaiveBayesClassifier()
    assert Ensemble(estimator).set_params(member__smoothing=0.5).member is estimator
    assert estimator.smoothing == 0.5


def test_a_stage_is_set_before_its_options_and_the_pool_may_be_implied():
    model = Ensemble().set_params(pool__size=3, pool="restarts", random_state=4)
    assert (model.pool, model.random_state) == ({"name": "restarts", "size": 3}, 4)
    assert Ensemble().set_params(pool__size=3).pool == {"name": "bagging", "size": 3}


def test_a_member_of_a_list_is_reached_by_its_position_or_by_its_name():
    members = ["c45", ("near", "knn")]
    model = Ensemble(members).set_params(member__0="bp", member__near__neighbours=3)
    assert model.member == ["bp", ("near", {"name": "knn", "neighbours": 3})]
    assert members == ["c45", ("near", "knn")]


def test_a_bad_nested_parameter_is_refused():
    cases = {
        "keep__size": "Invalid parameter 'keep__size' for Ensemble",
        "size": "Invalid parameter 'size' for estimator",
        "select__keep": "there is no select to set 'keep' of; give one",
        "fusion__size": "unknown option of mean: 'size'",
        "member__hidden": "name one member, as in member__0__hidden",
    }
    for key, message in cases.items():
        with pytest.raises(ValueError, match=message):
            Ensemble(["bp"]).set_params(**{key: 1})


def test_a_spec_gives_the_stages_and_the_seed_unless_they_are_changed():
    spec = write("s.yaml", "seed: 7\nmember: knn\nmethods: {A: {}, B: {fusion: vote}}")
    model = Ensemble.from_spec(spec, "B", pool="single")
    assert (model.random_state, model.pool, model.fusion["name"]) == (7, "single", "vote")


def test_each_member_is_an_ensemble_of_itself_alone():
    x, y = blobs([6, 9], spread=4)
    members = ["naive-bayes", {"name": "naive-bayes", "smoothing": 0.5}]
    model = Ensemble(members, fusion="vote").fit(x, y)
    second = model.estimators_[1]
    assert (second.member, second.pool, second.fusion) == (members[1], "single", None)
    expected = NaiveBayesClassifier(smoothing=0.5).fit(x, y).predict_proba(x)
    assert_allclose(second.predict_proba(x), expected)


def test_weights_are_the_rules_or_else_the_pools():
    x, y = blobs([6, 9])
    model = Ensemble(["naive-bayes"] * 2).fit(x, y)
    model.system_.members[0]["weight"] = 4
    assert_allclose(model.estimator_weights_, [0.8, 0.2])

    model.set_params(fusion={"name": "weighted-mean", "weights": [1, 3]}).fit(x, y)
    assert_allclose(model.estimator_weights_, [0.25, 0.75])

    model.set_params(fusion="weighted-vote").fit(x, y)
    model.system_.fitted.states["fusion"]["weights"] = [3.0, 2.0]
    assert_allclose(model.estimator_weights_, np.array([3, 2]) / 5)


def test_a_named_members_options_are_listed_under_its_name_and_can_be_set_back():
    model = Ensemble([("near", "knn"), "c45"])
    params = model.get_params()
    assert (params["member__near"], params["member__near__neighbours"]) == ("knn", 5)
    assert model.set_params(**params).get_params()["member__1__min_leaf"] == 2
    with pytest.raises(InputError, match="name one member, as in member__near__neighbours"):
        model.set_params(member__neighbours=3)
