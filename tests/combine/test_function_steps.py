"""A user's function as a rule or a selector: what it is given and may return."""

import numpy as np
import pytest
from helpers import means
from known_supports import THREE, sure_of
from numpy.testing import assert_allclose

from mcs_cli import InputError, fuse, rule, run


def test_an_experiment_fuses_the_selected_members_and_not_the_first():
    spec = {"dataset": "iris", "member": ["sklearn.dummy.DummyClassifier", "logistic"]}
    methods = {
        "last": {"select": lambda known: [1]},
        "own": {"fusion": {"name": "member", "index": 1}},
    }
    found = means(run(spec | {"methods": methods}, repeats=1))
    assert found["last"] == found["own"] > 0.9


def test_a_rule_is_given_features_and_may_return_masses():
    def nearest(features, known_features, truth):
        return np.eye(2)[truth[np.abs(features - known_features.T).argmin(axis=1)]]

    flat_supports = np.full((1, 2, 2), 0.5)
    rows = {"known": flat_supports, "truth": [0, 1], "known_features": [[0], [9]]}
    assert fuse(flat_supports, nearest, features=[[8], [1]], **rows).labels.tolist() == [1, 0]
    found = fuse([[[0.8, 0.2]]], lambda masses, sets: masses[0] / 2 + sets.all(axis=1) / 2)
    assert_allclose(found.scores, [[0.65, 0.35]])


def test_a_users_rule_may_take_options_learn_and_return_logs():
    @rule("nudged")
    def nudged(supports, known, truth, power=1.0):
        supports *= np.bincount(truth) ** power
        return np.log(supports[0]) - 9

    supports = np.array([[[0.5, 0.5]]])
    found = fuse(
        supports, {"name": "nudged", "power": 2}, known=sure_of([0, 0, 0]), truth=[0, 1, 1]
    )
    assert_allclose(found.scores, [[0.2, 0.8]])


@pytest.mark.parametrize(
    ("function", "message"), [(lambda s: s, "shape"), (lambda s: s[0] * np.nan, "NaN")]
)
def test_a_users_rule_that_misbehaves_is_named(function, message):
    rule("mine")(function)
    with pytest.raises(InputError, match=message):
        fuse(THREE, "mine")
