"""A distilled net follows its teacher, and replaces it."""

from pathlib import Path

import numpy as np
import pytest
from helpers import PROBE, ROOT, blobs, dataset, states, table, write
from noise_tables import NOISE_ROWS, fit, noise

from mcs_cli import Ensemble
from mcs_cli.core import archive
from mcs_cli.data.features import Features
from mcs_cli.system.distillation import munge


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_class_that_the_earliest_rows_lack_can_be_distilled(mcs):
    frame = noise(day=range(NOISE_ROWS), town=[f"t{row % 40}" for row in range(NOISE_ROWS)])
    frame.loc[:150, "label"] = "no"
    printed = fit(mcs, frame, "--time", "day", "--distil", "bp", "--coverage", 0.9).out
    assert "forward in time" in printed


def test_a_distilled_model_holds_only_its_net_whatever_its_teacher(mcs, process):
    write("probe.py", PROBE)
    write("spec.yaml", "member: probe.Probe")
    command = ("fit", "iris", "--plugin", "probe.py", "--spec", "spec.yaml", "--out", "model.mcs")
    mcs(*command, "--distil", "bp")
    assert [kind["name"] for kind in archive.read(Path("model.mcs"))["kinds"]] == ["bp"]
    assert len(table(process("predict", "model.mcs", ROOT / "datasets/iris.csv").out)) == 150


def test_a_distilled_net_follows_its_teacher_and_is_all_that_is_kept():
    rows = dataset("glass").rows
    x = rows.features.values
    y = rows.labels
    teacher = Ensemble("c45", "bagging").fit(x[::2], y[::2]).predict_proba(x[1::2])

    def student(augment):
        distil = {"name": "bp", "augment": augment}
        return Ensemble("c45", "bagging", distil=distil).fit(x[::2], y[::2])

    def distance(model):
        return np.abs(model.predict_proba(x[1::2]) - teacher).mean()

    plain = student(0)
    assert distance(student(2000)) < distance(plain) < 0.08
    (net,) = states(plain)
    assert set(net["state"]) == {"encoding", "shape", "weights", "steps"}


def test_munged_rows_keep_categories_whole_and_stay_near_their_rows():
    x, y = blobs([50, 50], features=2, spread=0.1)
    rows = munge(
        Features(np.column_stack([x, y]), np.array([0, 0, 2])), 500, np.random.default_rng(0)
    )
    assert set(rows[:, 2]) == {0, 1}
    assert np.abs(rows[rows[:, 2] == 0, :2] - x[:50].mean(axis=0)).max() < 1
    assert len(np.unique(rows[:, 0])) > 200
