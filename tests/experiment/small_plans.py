"""Experiments and plans from a few keys, for the tests of this folder."""

from pathlib import Path

import numpy as np

from mcs_cli.data.dataset import Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.schema import Schema
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile

# The rows of the file that `write_table` writes: five of class b, and three of class a.
LABELS = "bbababab"


def write_table(name="t.csv", labels=LABELS, first_row=0):
    lines = ["x,z,label"]
    for row, label in enumerate(labels, first_row):
        lines.append(f"{row * 3 % 7 + row / 100},{row * 5 % 11}.5,{label}")
    Path(name).write_text("\n".join(lines))
    return name


def last_three(labels):
    """A protocol of one split."""
    return [np.arange(len(labels))[-3:]]


def experiment_of(repeats=None, **keys):
    data = {"dataset": "t.csv", "member": "naive-bayes", **keys}
    return Experiment.of(SpecFile(Path("spec.yaml"), data), repeats)


def plan_of(repeats=None, skip_unfit=False, **keys):
    """A plan on t.csv, which is written unless it exists."""
    if not Path("t.csv").exists():
        write_table()
    return Plan.of(experiment_of(repeats, **keys), skip_unfit)


def case_of(**keys):
    (case,) = plan_of(**keys).cases
    return case


def numbers(rows, columns, classes=2):
    """A dataset in memory, in which each column counts the rows."""
    values = [np.arange(rows, dtype=float)] * columns
    labels = np.arange(rows) % classes
    return Dataset("t", Schema.of_numbers(columns), values, labels, ClassList.numbered(classes))
