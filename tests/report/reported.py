"""Results made by hand for the tests of reports, so that nothing has to be trained."""

import json

import numpy as np

from mcs_cli.report.comparison import Comparison
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.presentation import TableSpec
from mcs_cli.results.results import Results

ACCURACY = Scale("accuracy", percent=True)
LOSS = Scale("loss", "lower")
ORACLE = {"upper_bound": True}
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


def results_of(trials, scales=(ACCURACY,), about=None, trained=True, **spec):
    """The results of `trials[dataset][method]`, which is a list with an entry for each fold.

    An entry is a score in the first metric, the message of an error, or the fields of a record.
    `about` adds to what the header says of a dataset or a method, by its name.
    """
    about = about or {}
    datasets = []
    methods = {}
    records = []
    for dataset, folds_of_method in trials.items():
        usual = {
            "name": dataset,
            "trials": max(map(len, folds_of_method.values()), default=0),
            "protocol": {"name": "kfold"},
            "test_over_train": 2 / 3,  # with which the mean of three folds has their variance
        }
        datasets.append(usual | about.get(dataset, {}))
        for method, folds in folds_of_method.items():
            methods[method] = {"name": method} | about.get(method, {})
            for fold, entry in enumerate(folds):
                key = {"dataset": dataset, "method": method, "repeat": 0, "fold": fold}
                records.append(key | _record_fields(entry, scales[0].name))
    if trained:
        spec["seed"] = 7
    header = new_header(spec, list(scales), datasets, list(methods.values()), {"mcs-cli": "1.2"})
    return Results(header, records)


def _record_fields(entry, metric):
    if isinstance(entry, dict):
        return entry
    if isinstance(entry, str):
        return {"error": entry}
    return {"scores": {metric: entry}}


def comparison_of(trials, **options):
    """All methods on all datasets. The arguments are those of `results_of`."""
    return Comparison(results_of(trials, **options), TableSpec())


def scored(accuracy, **fields):
    """A trial with an accuracy, and further fields in its record."""
    return {"scores": {"accuracy": accuracy}, **fields}


def around(mean, std=0.01):
    """The scores of three folds with this mean and this standard deviation."""
    return [mean - std, mean, mean + std]


def by_dataset(**scores):
    """Single trials on the datasets d1, d2 and so on, from each method's score on each."""
    trials = {}
    for method, scores_of_method in scores.items():
        for number, score in enumerate(scores_of_method, start=1):
            trials.setdefault(f"d{number}", {})[method] = [score]
    return trials


def swept(sweep, **values):
    """What a header says of a method that is one point of a sweep."""
    return {"sweep": sweep, "values": values}


def lines_of(table):
    """A table's header, rows and footer, with | between cells and their marks after them."""
    lines = ["|".join(table.header)]
    for row in table.rows:
        lines.append(_line_of(row))
    if table.footer:
        lines.append("--")
    for row in table.footer:
        lines.append(_line_of(row))
    return lines


def _line_of(row):
    texts = []
    for cell in row:
        star = "*" if cell.best else ""
        texts.append(cell.text + star + {1: "+", 0: "", -1: "-"}[cell.sign])
    return "|".join(texts)


def report_on(scores, rows=10_000, **presentation):
    """The JSON report on these accuracies, by method, over ten folds of one dataset."""
    about = {"rows": rows, "test_rows": rows // 10, "classes": {"a": 1}, "test_over_train": 1 / 9}
    results = results_of({"d": scores}, about={"d": about}, **presentation)
    return json.loads(Document(results).render("json"))
