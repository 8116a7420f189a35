"""Rules that learn nothing, on cases worked by hand."""

import numpy as np
import pytest
from helpers import outputs_of
from known_supports import THREE, as_outputs, binary, built, decided, shares, sure_of
from numpy.testing import assert_allclose

from mcs_cli import fuse
from mcs_cli.combine.combiner import Combiner
from mcs_cli.combine.rules.fixed import median


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "vote": shares(2, 1, 0),
        "majority": shares(2, 1, 0),
        "mean": shares(1.1, 1.15, 0.75),
        "product": shares(0.025, 0.045, 0.015),
        "dempster": shares(0.025, 0.045, 0.015),
        "min": shares(0.1, 0.25, 0.2),
        "max": shares(0.5, 0.6, 0.3),
        "median": shares(0.5, 0.3, 0.25),
        "borda": shares(4, 3.5, 1.5),
        "murphy": shares(1.1**3, 1.15**3, 0.75**3),
        "yager": np.array([[0.025, 0.045, 0.015]]) + 0.915 / 3,
    }.items(),
)
def test_fixed_rules_worked_by_hand(name, expected):
    assert_allclose(fuse(THREE, name).scores, expected)


@pytest.mark.parametrize("name", ["dempster", "product", "min"])
def test_total_conflict_falls_back_to_the_mean_and_is_counted(name):
    decision = fuse(sure_of([0, 0], [1, 0], [1, 0]), name)
    assert_allclose(decision.scores, [[1 / 3, 2 / 3], [1, 0]])
    assert decision.conflicts == 1


def test_product_survives_three_hundred_members():
    assert_allclose(
        fuse([[[0.999, 0.001]], [[0.001, 0.999]]] * 150, "product").scores, [[0.5, 0.5]]
    )


@pytest.mark.parametrize("name", ["mean", "product", "weighted-mean"])
def test_a_weight_of_zero_silences_a_member(name):
    assert_allclose(
        fuse([[[0.3, 0.7]], [[1, 0]]], {"name": name, "weights": [1, 0]}).scores, [[0.3, 0.7]]
    )


def test_the_oracle_is_right_where_any_member_is():
    fitted = Combiner.of({"fusion": "oracle"}).fit(None, np.ones(2), 0)
    outputs = outputs_of(sure_of([0, 0, 1], [0, 1, 1]))
    assert fitted.decide(outputs, np.array([1, 1, 1])).labels.tolist() == [0, 1, 1]


def test_weights_from_the_option_or_else_from_the_pool():
    supports = binary([0.2, 0.2], [0.7, 0.7])
    by_member = np.array([3.0, 1.0])
    by_row = np.array([[3.0, 1.0], [1.0, 4.0]])
    cases = [
        ("mean", by_member, [0.325, 0.325]),
        ("mean", by_row, [0.325, 0.6]),
        ("mean", np.zeros(2), [0.45, 0.45]),
        ({"name": "mean", "weights": [1, 4]}, by_member, [0.6, 0.6]),
        ("vote", by_row, [0.25, 0.8]),
        ({"name": "vote", "weights": [1, 4]}, None, [0.8, 0.8]),
        ("majority", by_member, [0.25, 0.25]),
    ]
    for rule, pool_weights, expected in cases:
        decision = decided(as_outputs(supports, weights=pool_weights), rule)
        assert_allclose(decision.scores, binary(expected)[0])


def test_a_weight_in_the_product_is_a_power():
    decision = fuse(binary([0.2], [0.64]), {"name": "product", "weights": [2, 0.5]})
    assert_allclose(decision.scores, shares(0.8**2 * 0.6, 0.2**2 * 0.8))


@pytest.mark.parametrize("members", [1, 2, 4, 5])
def test_the_median_is_numpys(members):
    supports = np.random.default_rng(0).dirichlet([1, 1, 1], (members, 1))
    assert_allclose(fuse(supports, "median").scores, shares(*np.median(supports, axis=0)[0]))
    assert_allclose(median(supports), np.median(supports, axis=0))


def test_a_member_does_not_veto_a_class_of_which_it_does_not_know():
    knows_class = np.array([[True, True, True], [True, True, False]])
    outputs = as_outputs([[[0.1, 0.2, 0.7]], [[0.6, 0.4, 0]]], knows_class=knows_class)
    expected = {
        "product": shares(0.06, 0.08, 0.35),
        "dempster": shares(0.06, 0.08, 0.35),
        "min": shares(0.1, 0.2, 0.7),
        "mean": shares(0.7, 0.6, 0.7),
    }
    for rule, scores in expected.items():
        assert_allclose(decided(outputs, rule).scores, scores)


def test_a_majority_abstains_up_to_one_half_or_to_a_higher_threshold():
    assert built("rule", "majority").abstention_threshold == 0.5
    assert built("rule", {"name": "majority", "abstain": 0.7}).abstention_threshold == 0.7
    assert built("rule", {"name": "mean", "abstain": 0.3}).abstention_threshold == 0.3


def test_where_all_members_are_wrong_the_oracle_answers_as_the_first():
    fitted = Combiner.of({"fusion": "oracle"}).fit(None, np.ones(3), 0)
    outputs = outputs_of(sure_of([1, 0], [0, 1], classes=3))
    assert fitted.decide(outputs, np.array([2, 1])).labels.tolist() == [1, 1]


def test_one_member_answers_alone_even_in_a_tie():
    outputs = as_outputs(binary([0.9, 0.9], [0.5, 0.2]))
    decision = decided(outputs, {"name": "member", "index": 1})
    assert_allclose(decision.scores[:, 1], [0.5, 0.2])
    assert decision.labels.tolist() == [0, 0]
