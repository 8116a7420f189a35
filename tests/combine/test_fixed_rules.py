"""Rules that learn nothing, on cases worked by hand."""

import numpy as np
import pytest
from helpers import outputs_of
from known_supports import THREE, shares, sure_of
from numpy.testing import assert_allclose

from mcs_cli import fuse
from mcs_cli.combine.combiner import Combiner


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
