"""Runs and made-up scores for the tests of reports."""

import json

import numpy as np

from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.results import Results


def report_on(scores, rows=10_000, **presentation):
    """A report on these accuracies, by method, over ten folds of one dataset."""
    dataset = {
        "name": "d",
        "trials": 10,
        "rows": rows,
        "test_rows": rows // 10,
        "classes": {"a": 1},
        "protocol": {"name": "kfold"},
        "test_over_train": 1 / 9,
    }
    scales = [Scale("accuracy", percent=True)]
    methods = [{"name": method} for method in scores]
    header = new_header({"seed": 0, **presentation}, scales, [dataset], methods)
    records = []
    for method, accuracies in scores.items():
        for fold, accuracy in enumerate(accuracies):
            trial = {"dataset": "d", "method": method, "repeat": 0, "fold": fold}
            records.append(trial | {"scores": {"accuracy": accuracy}})
    return json.loads(Document(Results(header, records)).render("json"))


WOBBLE = np.tile([0.01, -0.01], 5)
NET_AND_BAYES = {
    "dataset": "vehicle",
    "baseline": "NB",
    "methods": {
        "NB": {"member": "naive-bayes"},
        "Net": {"member": "bp"},
        "Twin": {"member": "naive-bayes"},
    },
}
