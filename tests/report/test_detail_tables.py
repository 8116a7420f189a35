"""Coverage, conflicts and costs, as a run reports them."""

import json

import pytest

from mcs_cli import run


def test_coverage_conflict_and_the_majority_class_are_reported():
    methods = {
        "Shy": {"member": "logistic", "pool": "single", "fusion": {"name": "mean", "abstain": 0.7}},
        "Torn": {
            "member": "sklearn.tree.DecisionTreeClassifier",
            "pool": {"name": "bagging", "size": 2},
            "fusion": "dempster",
        },
        "Idle": {"member": "sklearn.dummy.DummyClassifier"},
    }
    done = run({"dataset": "pima", "methods": methods}, repeats=1)
    shy, torn, _ = json.loads(done.table("json"))["rows"]
    assert f"{100 * shy['coverage']:.2f}" in done.table()
    assert f"{torn['conflicts']} under Torn" in done.table()
    assert done.summary["mean"][0] == pytest.approx(shy["right"] / 768)
    assert "Idle" in done.warnings[0]
    assert "majority class" in done.warnings[0]


def test_a_distilled_net_costs_less_than_its_teacher():
    methods = {"Bagging": {}, "EBNN": {"distil": "bp"}, "EP": {"select": "margin"}}
    sizes = run(
        {"dataset": "glass", "member": "c45", "pool": "bagging", "methods": methods}, repeats=1
    ).costs["model_bytes"]
    assert sizes[1] < sizes[2] < 0.5 * sizes[0]
