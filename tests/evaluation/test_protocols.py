"""How protocols split the rows, and label noise."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import FOUR_FOLDS, blobs, dataset, labelled, means, table, write

from mcs_cli import run
from mcs_cli.evaluation.protocols import Forward
from mcs_cli.evaluation.treatment import with_noise
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile


def test_label_noise_changes_that_share_of_training_labels_alone(mcs):
    rows = dataset("iris").rows
    assert np.sum(with_noise(rows, 0.2, 0).labels != rows.labels) == 30
    write("s.yaml", FOUR_FOLDS + "member: tree\nsweep: {protocol.label_noise: [0.0, 0.4]}")
    clean, noisy = table(mcs("run", "s.yaml", "--format", "csv").out)["mean"]
    assert clean > noisy + 0.2
    unswept = run({"dataset": "iris", "member": "tree", "protocol": {"name": "kfold", "folds": 4}})
    assert means(unswept)["tree"] == pytest.approx(clean)
    assert pd.read_csv("results/s/predictions.csv")["truth"].value_counts().tolist() == [50] * 3


def test_forward_trains_on_the_past_alone():
    times = np.random.default_rng(0).integers(30, size=100)
    rows = dataclasses.replace(labelled(*blobs([50, 50])), times=times)
    parts = list(Forward().split(rows, 0))
    assert len(parts) == 5
    for train, test in parts:
        assert times[train].max() < times[test].min()


def splits(protocol, dataset="iris", seed=0):
    """Whether each split tests each row, as (split, row)."""
    spec = {"dataset": dataset, "member": "bp", "protocol": protocol, "seed": seed}
    (case,) = Plan.of(Experiment.of(SpecFile(Path("x"), spec))).cases
    return np.array([split.is_test for split in case.splits()])


@pytest.mark.parametrize(
    ("protocol", "trials", "tested"),
    [
        ("5x2cv", 10, 75),
        ("5-fold-3-2", 10, 60),
        ({"name": "kfold", "repeats": 2}, 20, 15),
        ("holdout", 10, 45),
        ({"name": "holdout", "test": 30}, 10, 30),
    ],
)
def test_protocols_are_stratified_fresh_and_seeded(protocol, trials, tested):
    masks = splits(protocol)
    assert len(np.unique(masks, axis=0)) == trials
    assert (masks.reshape(trials, 3, 50).sum(axis=2) == tested // 3).all()
    assert (splits(protocol) == masks).all()
    assert (splits(protocol, seed=1) != masks).any()


def test_cross_validation_tests_each_row_once_a_repeat():
    assert (splits("5x2cv").reshape(5, 2, 150).sum(axis=1) == 1).all()
