"""What a run refuses, or warns of, before it trains anything."""

from pathlib import Path

import pytest
from helpers import IRIS_BP, PROBE, fits, write


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dataset: {name: pima, positive: maybe}\nmember: probe.Probe", "`positive` class"),
        ("dataset: pima\nmember: {name: probe.Probe, tune: {pause: []}}", "`tune` needs a list"),
        ("dataset: pima\nmember: probe.Probe\nmetrics: auroc", "unknown metric"),
    ],
)
def test_mistakes_are_refused_before_anything_trains(mcs, text, message):
    write("probe.py", PROBE)
    assert message in mcs("run", write("s.yaml", text), "--plugin", "probe.py", status=2).err
    assert fits() == []


def test_a_quadratic_member_is_announced_before_it_starts(mcs):
    spec = "{dataset: magic, member: [svm, knn], protocol: kfold}"
    warning = mcs("run", write("spec.yaml", spec), "--dry-run").err
    assert "svm takes grows with the square" in warning
    assert "knn takes" not in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            IRIS_BP + "protocol: {name: kfold, folds: 100, repeats: 1000000}",
            "trials is over the limit",
        ),
        (IRIS_BP + "protocol: {name: kfold, folds: 151}", "150 rows cannot fill 151 folds"),
        (IRIS_BP + "protocol: {name: holdout, test: 150}", "leave none to train on"),
        (IRIS_BP + "fusion: {name: mean, weights: [1, 2]}", "2 weights for 25 members"),
        (
            IRIS_BP + "pool: {name: subspaces, blocks: [[petal_lenght]]}",
            "did you mean 'petal_length'",
        ),
        ("{dataset: iris, member: {name: bp, hidden: 1000000}}", "weights in a net"),
        ("{dataset: absent.csv, member: bp}", "no file absent.csv"),
    ],
)
def test_what_cannot_run_on_its_data_is_refused_before_training(mcs, text, message):
    assert message in mcs("run", write("spec.yaml", text), status=2).err
    assert not Path("results").exists()
