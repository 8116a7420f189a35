"""A user's function as a rule or a selector: what it is given and may return."""

import numpy as np
import pytest
from helpers import means
from known_supports import (
    THREE,
    as_known,
    as_outputs,
    binary,
    built,
    decided,
    learned,
    noisy,
    sure_of,
)
from numpy.testing import assert_allclose

from mcs_cli import InputError, fuse, rule, run
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import Outputs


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


@pytest.mark.parametrize(
    ("function", "family", "traits"),
    [
        (lambda supports: 0, "own", []),
        (lambda masses: 0, "belief", ["reads_masses"]),
        (lambda sources, truth: 0, "belief", ["reads_masses", "learns"]),
        (lambda features: 0, "own", ["learns"]),
        (lambda known_features: 0, "own", ["learns", "keeps_rows"]),
        (lambda region: 0, "dynamic", ["learns", "keeps_rows"]),
    ],
)
def test_what_a_function_asks_for_says_what_kind_of_rule_it_is(function, family, traits):
    step = built("rule", function)
    assert step.family == family
    assert [n for n in ("reads_masses", "learns", "keeps_rows") if getattr(step, n)] == traits


def test_a_rule_keeps_only_what_its_function_asks_for():
    known = as_known(sure_of([0, 1]), [0, 1])
    assert list(learned("rule", lambda known: 0, known)) == ["known"]
    assert list(learned("rule", lambda truth, features: 0, known)) == ["truth", "space"]
    assert list(learned("calibrate", lambda scores, weights: 0, known)) == ["weights"]


def test_a_region_has_seven_rows_unless_the_function_has_the_option_neighbours():
    shapes = []

    def usual(supports, region):
        shapes.append(region.right.shape)
        return supports[0]

    def narrow(supports, region, neighbours=2):
        return usual(supports, region)

    for function in (usual, narrow):
        decided(as_outputs(THREE), function, as_known(*noisy(3, 10, 3, 0)))
    assert shapes == [(3, 1, 7), (3, 1, 2)]


def with_masses():
    first = Masses((0b001, 0b110), np.array([[0.4, 0.6]]), 3)
    return Outputs.of([first, np.array([[0.1, 0.2, 0.7]])], ClassList.numbered(3))


def test_masses_are_laid_out_on_the_classes_then_other_sets_and_last_the_frame():
    def first_member(masses, sets):
        assert sets.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [1, 1, 1]]
        assert masses.tolist() == [[[0.4, 0, 0, 0.6, 0]], [[0.1, 0.2, 0.7, 0, 0]]]
        return 2 * masses[0] - 1e-10

    masses = decided(with_masses(), first_member).evidence.masses
    assert_allclose(masses.values, [[0.4, 0, 0, 0.6, 0]])


def test_a_rule_may_take_and_return_mass_functions():
    decision = decided(with_masses(), lambda sources: sources[0].discount(0.5))
    assert_allclose(decision.evidence.masses.plausibility(), [[0.7, 0.8, 0.8]])


def test_masses_are_refused_if_negative_or_from_a_function_that_cannot_know_their_sets():
    with pytest.raises(InputError, match="returned a negative mass"):
        decided(with_masses(), lambda masses: masses[0] - 1e-8)
    with pytest.raises(InputError, match=r"returned the shape \(1, 5\)"):
        decided(with_masses(), lambda supports: np.ones((1, 5)))


def test_a_correction_a_calibration_and_a_decision_may_be_functions():
    outputs = as_outputs(binary([0.75]))
    assert decided(outputs, correct=lambda supports: supports**2).scores.tolist() == [[0.1, 0.9]]
    assert decided(outputs, calibrate=lambda scores: scores**2).scores.tolist() == [[0.1, 0.9]]
    assert decided(outputs, decide=lambda scores, positive: [1 - positive]).labels.tolist() == [0]


@pytest.mark.parametrize("stage", ["calibrate", "decide"])
def test_a_function_after_the_rule_may_learn_from_the_fused_known_rows(stage):
    def backwards(scores, known_scores, truth, weights):
        assert_allclose(known_scores[:, 1], [0.2, 0.7])
        assert (truth.tolist(), weights.tolist()) == ([0, 1], [2, 3])
        return 1 - scores

    known = as_known(binary([0.1, 0.8], [0.3, 0.6]), [0, 1], weights=[2, 3])
    outputs = as_outputs(binary([0.9], [0.9]))
    assert decided(outputs, known=known, **{stage: backwards}).labels.tolist() == [0]
    assert not built(stage, lambda scores: scores).learns
    assert built("decide", {"name": lambda scores: scores, "coverage": 0.9}).learns
