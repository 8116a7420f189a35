"""Reports on specs that are valid, but unlike any that is shipped."""

import csv
import json

import pytest

from mcs_cli import run
from mcs_cli.core.errors import InputError
from mcs_cli.report.document import Document
from mcs_cli.results.header import Scale, new_header
from mcs_cli.results.results import Results

FOLDS = 10


def document_of(scores, about_methods=None, metric="accuracy", datasets=("d",), **presentation):
    """A report on methods that have about these scores on every fold of every dataset."""
    about_dataset = {"trials": FOLDS, "protocol": {"name": "kfold"}, "test_over_train": 1 / 9}
    header = new_header(
        {"seed": 0, **presentation},
        [Scale(metric)],
        [{"name": name, **about_dataset} for name in datasets],
        about_methods or [{"name": name} for name in scores],
    )
    records = []
    for dataset in datasets:
        for method, score in scores.items():
            for fold in range(FOLDS):
                trial = {"dataset": dataset, "method": method, "repeat": 0, "fold": fold}
                records.append({**trial, "scores": {metric: score * (1 + fold / 1000)}})
    return Document(Results(header, records))


def test_a_column_that_was_never_swept_leaves_the_best_of_the_others_marked():
    scores = {"A 1": 0.6, "A 2": 0.9, "B 1": 0.7, "B 2": 0.8}
    methods = [
        {"name": name, "sweep": name[0], "values": {"size": int(name[2])}} for name in scores
    ]
    table = document_of(scores, methods, tables=[{"at": [1, 2, 3]}]).score_tables[0]
    row_a, row_b = table.rows
    assert [cell.best for cell in row_a[2:]] == [False, True, False]
    assert [cell.best for cell in row_b[2:]] == [True, False, False]


def test_a_metric_with_two_options_is_one_column_of_the_trials():
    metric = "gain (hit=2, miss=3)"
    files = document_of({"A": 0.6}, metric=metric).files()
    header, first_trial, *_ = csv.reader(files["trials.csv"].splitlines())
    assert header == ["dataset", "method", "repeat", "fold", metric]
    assert len(first_trial) == len(header)


def test_a_claim_on_the_rank_of_an_oracle_is_not_measured():
    scores = {"Oracle": 0.9, "A": 0.6, "B": 0.7}
    methods = [{"name": "Oracle", "upper_bound": True}, {"name": "A"}, {"name": "B"}]
    claim = {"method": "Oracle", "beats": ["A", "B"], "ranks": True}
    document = document_of(scores, methods, datasets=("d", "e"), claims=[claim])
    (judgement,) = json.loads(document.render("json"))["claims"]
    assert (judgement["measured"], judgement["verdict"]) == ("", "not measured")


def test_a_ranking_explains_its_signs_only_where_it_shows_them():
    def ranking_on(datasets):
        document = document_of({"A": 0.6, "B": 0.9}, datasets=datasets, baseline="A", ranked=True)
        return document.render_ranking(details=False, every_row=False, width=100)

    assert "*+" in ranking_on(["d"])
    assert "+ and - mark" in ranking_on(["d"])
    assert "+ and - mark" not in ranking_on(list("abcdefghijkl"))


def test_a_claim_to_reach_a_cost_is_refused_though_it_does_not_name_the_metric():
    spec = {
        "dataset": "iris",
        "metrics": ["model-size"],
        "methods": {"NB": {"member": "naive-bayes"}},
        "claims": [{"method": "NB", "reaches": 1000}],
    }
    with pytest.raises(InputError, match="this claim needs `beats`"):
        run(spec)
