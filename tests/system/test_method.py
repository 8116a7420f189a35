"""Which pool and which members a method ends up with."""

import pytest
from helpers import blobs, states

from mcs_cli import Ensemble
from mcs_cli.system.method import Method


@pytest.mark.parametrize(
    ("choices", "pool"),
    [
        ({"member": "bp"}, "single"),
        ({"member": ["bp", "knn"], "fusion": "vote"}, "single"),
        ({"member": "bp", "fusion": "vote"}, "bagging"),
        ({"member": "evidential-net", "fusion": "vote"}, "subspaces"),
    ],
)
def test_the_pool_that_suits(choices, pool):
    assert Method.of(choices).pool.name == pool


def test_selection_keeps_only_the_chosen_members():
    model = Ensemble("c45", {"name": "bagging", "size": 20}, select="margin").fit(
        *blobs([40, 40], spread=4)
    )
    assert len(states(model)) == 6


def test_a_member_is_kept_only_for_tables_within_its_when():
    members = [
        {"name": "knn", "when": {"rows": [50, None]}},
        {"name": "c45", "when": {"classes": [2, 2]}},
        "bp",
    ]
    for counts, expected in {(9, 9): ["c45", "bp"], (20, 20, 20): ["knn", "bp"]}.items():
        model = Ensemble(members).fit(*blobs(counts))
        assert [kind.name for kind in model.system_.kinds] == expected


def test_weights_after_a_selection_belong_to_the_selected_members():
    x, y = blobs([40, 40])
    members = ["sklearn.dummy.DummyClassifier", "sklearn.dummy.DummyClassifier", "logistic"]
    assert (
        Ensemble(members, select=lambda known: [1, 2], fusion="greedy").fit(x, y).score(x, y) > 0.9
    )
