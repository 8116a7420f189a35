"""A run of two methods on two folds, small enough to check by hand."""

from pathlib import Path

import numpy as np
import pytest

from mcs_cli.core.errors import InputError
from mcs_cli.evaluation.metric import Answers
from mcs_cli.results.folder import ResultFolder
from mcs_cli.results.header import Scale, new_header

FOLDER = Path("R")
CLASSES = ["cat", "=dog"]
ROWS = [np.array([0, 2, 3]), np.array([1, 4])]
TRUTH = [np.array([0, 1, 1]), np.array([0, 1])]
CHANCES = [np.array([0.25, 0.75, 0.125]), np.array([0.375, 0.875])]


def small_header(methods=("net", "svm"), spec=None, **about_dataset):
    dataset = {"name": "pets", "trials": 2, "classes": {"cat": 2, "=dog": 3}, **about_dataset}
    method_infos = [{"name": name} for name in methods]
    return new_header(spec or {}, [Scale("accuracy", percent=True)], [dataset], method_infos)


def record(method="net", fold=0, **fields):
    """A trial's record: one with an error, or else one with scores and counts."""
    key = {"dataset": "pets", "method": method, "repeat": 0, "fold": fold}
    if "error" in fields:
        return key | fields
    return key | {"scores": {"accuracy": 0.5}, "rows": 2, "right": 1} | fields


def answers_on(fold):
    scores = np.column_stack([1 - CHANCES[fold], CHANCES[fold]])
    return Answers(TRUTH[fold], scores.argmax(axis=1), scores, positive=1)


def add_fold(folder, fold):
    """Add a fold on which net answers and svm fails."""
    records = [record("net", fold), record("svm", fold, error="it broke")]
    folder.append(records, {"net": answers_on(fold)}, ROWS[fold], TRUTH[fold], CLASSES)


def write_run(header=None, tables=None):
    with ResultFolder.locked(FOLDER) as folder:
        folder.begin(header or small_header())
        add_fold(folder, 0)
        add_fold(folder, 1)
        folder.finish(tables or {})


def refusal(function, *arguments, **options):
    """The message with which a call is refused."""
    with pytest.raises(InputError) as raised:
        function(*arguments, **options)
    return str(raised.value)


def locked_file(*arguments, **options):
    """Stands in for opening a file that another program has locked."""
    raise PermissionError(13, "in use")
