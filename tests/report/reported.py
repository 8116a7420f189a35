"""Runs and made-up scores for the tests of reports."""

import json

import numpy as np

from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, header_of
from mcs_cli.results.results import Results


def report_on(scores, rows=10_000, **presentation):
    """A report on these accuracies, by method, over ten folds of one dataset."""
    about = {"name": "d", "trials": 10, "rows": rows, "test_rows": rows // 10, "classes": {"a": 1}}
    about |= {"protocol": {"name": "kfold"}, "test_over_train": 1 / 9}
    header = header_of(
        {"seed": 0, **presentation},
        [Scale("accuracy", percent=True)],
        [about],
        [{"name": m} for m in scores],
    )
    records = [
        {"dataset": "d", "method": m, "repeat": 0, "fold": fold, "scores": {"accuracy": value}}
        for m, values in scores.items()
        for fold, value in enumerate(values)
    ]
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
