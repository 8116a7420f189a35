"""Every row's answer is kept, so that other metrics can be computed after a run."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_equal
from pyarrow import parquet
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score
from small_run import (
    CHANCES,
    FOLDER,
    TRUTH,
    answers_on,
    locked_file,
    record,
    refusal,
    small_header,
    write_run,
)

from mcs_cli.evaluation.metric import Answers
from mcs_cli.results import scores_file
from mcs_cli.results.header import TrialKey
from mcs_cli.results.metric_values import metrics_by_name, score_repeat, with_metrics
from mcs_cli.results.results import Results
from mcs_cli.results.row_answers import read_answers
from mcs_cli.results.scores_file import ScoreWriter, read_scores_file

FIRST = TrialKey("pets", "net", 0, 0)


def assert_same(found, expected):
    for field in ("truth", "predictions", "scores", "positive", "sets"):
        assert_equal(getattr(found, field), getattr(expected, field))


@pytest.mark.parametrize(("scores_per_group", "groups"), [(1000, 1), (10, 2)])
def test_answers_of_any_shape_come_back_as_written(monkeypatch, scores_per_group, groups):
    monkeypatch.setattr(scores_file, "SCORES_PER_ROW_GROUP", scores_per_group)
    sets = np.array([[True, False, True]])
    written = {
        TrialKey("pets", "svm", 1, 1): answers_on(0),
        FIRST: answers_on(1),
        FIRST._replace(fold=1): answers_on(1),
        FIRST._replace(fold=1, repeat=1): replace(answers_on(1), sets=np.eye(2, dtype=bool)),
        TrialKey("iris", "svm", 1, 1): Answers(np.array([2]), np.array([-1]), sets / 2, None, sets),
    }
    writer = ScoreWriter(Path("s.parquet"))
    for key, answers in written.items():
        writer.add(key._asdict(), np.arange(len(answers.truth)) + 7, answers)
    writer.close()
    writer.close()

    found = read_scores_file(Path("s.parquet"), {"pets": 1, "iris": None})
    assert list(found) == list(written)
    for key, answers in written.items():
        assert_same(found[key], answers)
    with parquet.ParquetFile("s.parquet") as file:
        assert file.num_row_groups == groups
        assert file.read()["row"].to_pylist()[:5] == [7, 8, 9, 7, 8]


@pytest.fixture
def results():
    """The small run, read back."""
    write_run(small_header(spec={"seed": 0, "claims": [], "tables": []}, positive="=dog"))
    return Results.read(FOLDER)


def test_without_class_scores_the_predictions_serve_where_they_can(results):
    assert list(read_answers(results, "brier")) == [FIRST, FIRST._replace(fold=1)]
    assert_same(read_answers(results)[FIRST], answers_on(0))

    (FOLDER / "scores.parquet").unlink()
    hardened = replace(answers_on(0), scores=answers_on(0).scores.round())
    assert_same(read_answers(results)[FIRST], hardened)
    results.records.append(record("svm"))
    assert read_answers(results)[FIRST._replace(method="svm")].predictions.tolist() == [-1] * 3
    assert refusal(read_answers, results, "brier") == (
        "brier needs each row's class scores, which R lacks, as scores.parquet is gone; run the "
        "spec again"
    )
    (FOLDER / "predictions.csv").unlink()
    assert refusal(read_answers, results).startswith("this needs each row's predictions")


def test_class_scores_are_read_from_format_2_on(results):
    results.header["format"] = 2
    read_answers(results, "brier")
    results.header["format"] = 1
    assert "as it was written by mcs 0.1.0" in refusal(read_answers, results, "brier")


def test_the_positive_class_is_the_recorded_one_or_the_rarer_or_the_later_by_name(results):
    results.datasets["far"] = {"name": "far", "unavailable": "offline"}
    for about, positive in [
        ({"classes": {"a": 1, "b": 9}, "positive": "b"}, 1),
        ({"classes": {"a": 1, "b": 9}, "positive": None}, None),
        ({"classes": {"a": 1, "b": 9}}, 0),
        ({"classes": {"b": 5, "a": 5}}, 0),
        ({"classes": {"a": 1, "b": 9, "c": 9}}, None),
    ]:
        results.datasets["pets"] = about
        assert read_answers(results)[FIRST].positive == positive


def test_answers_that_are_unfinished_or_locked_are_refused_as_such(results, monkeypatch):
    results.records.append(record(fold=2))
    assert "in R are damaged or unfinished (KeyError)" in refusal(read_answers, results)
    monkeypatch.setattr(parquet, "ParquetFile", locked_file)
    assert refusal(read_answers, results).startswith(f"cannot read {FOLDER / 'scores.parquet'}")


def hits(truth, predictions):
    return (truth == predictions).sum()


def test_a_metric_from_a_module_goes_by_its_own_name():
    metrics = metrics_by_name(["brier", hits])
    assert list(metrics) == ["brier", "hits"]


def test_each_fold_is_scored_alone_unless_one_lacks_a_class_that_the_metric_needs():
    metrics = metrics_by_name(["fit-time", "accuracy", "roc-auc"])

    def scored(*folds):
        records = [record(scores={}) for _ in folds]
        score_repeat(records, folds, metrics)
        return records

    first, second = scored(answers_on(0), answers_on(1))
    assert first == record(scores={"accuracy": pytest.approx(2 / 3), "roc-auc": 0.5})
    assert second["scores"] == {"accuracy": 1, "roc-auc": 1}

    one_class = answers_on(1).rows(slice(1, 2))
    assert scored(one_class) == [record(scores={"accuracy": 1, "roc-auc": None})]
    pooled = roc_auc_score([0, 1, 1, 1], [0.25, 0.75, 0.125, 0.875])
    first, second = scored(answers_on(0), one_class)
    assert second["scores"] == {"accuracy": 1, "roc-auc": pytest.approx(pooled)}
    assert second["spread"] == {"roc-auc": None}  # the first fold alone has the other class


def test_other_metrics_come_in_the_order_chosen_and_drop_what_was_about_the_old_ones(results):
    rescored = with_metrics(results, ["f1", "f1", "accuracy", {"name": "brier"}])
    assert list(rescored.scales) == ["f1", "accuracy", "brier"]
    assert rescored.header["spec"] == {"seed": 0}
    assert "claims" in results.header["spec"]
    cell = rescored.cells["pets", "net"]
    assert cell.values("accuracy").tolist() == [0.5, 0.5]  # as recorded
    for fold in (0, 1):
        truth = TRUTH[fold]
        assert cell.values("f1")[fold] == pytest.approx(f1_score(truth, CHANCES[fold] > 0.5))
        assert cell.values("brier")[fold] == pytest.approx(brier_score_loss(truth, CHANCES[fold]))


def test_only_a_metric_that_some_record_lacks_needs_the_saved_answers(results):
    (FOLDER / "scores.parquet").unlink()
    assert refusal(with_metrics, results, ["f1", "brier"]).startswith("brier needs each row's")
    with_metrics(results, ["f1"])
    (FOLDER / "predictions.csv").unlink()
    with_metrics(results, ["f1"])
    results.records[0]["scores"]["fit-time"] = 1.5
    assert refusal(with_metrics, results, ["fit-time"]).startswith("R did not record fit-time")
