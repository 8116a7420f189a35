"""The estimate that `mcs fit` prints: its scores, and the cautions about twins and dates."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import dataset, labelled, outputs_of, pool_fit, write
from numpy.testing import assert_allclose

from mcs_cli.api import estimate
from mcs_cli.evaluation.metric import Answers
from mcs_cli.system.method import Method


def sized(sizes, classes="ab"):
    """A dataset with this one feature, whose rows take turns at the classes."""
    labels = np.resize(list(classes), len(sizes))
    pd.DataFrame({"size": sizes, "label": labels}).to_csv("t.csv", index=False)
    return dataset("t.csv")


def declare(owner, **values):
    """Set cached properties, which only a large table would give these values."""
    vars(owner).update(values)


def fold(truth, predictions, classes=2, sets=None):
    scores = np.full((len(truth), classes), 1 / classes)
    return Answers(np.array(truth), np.array(predictions), scores, 1, sets)


@pytest.fixture
def estimated(monkeypatch):
    """Makes an estimate from these folds, and from `regrouped` ones if the rows have groups."""

    def from_folds(data, folds, regrouped=None, metrics=(), **stages):
        monkeypatch.setattr(estimate, "held_out_answers", lambda *arguments: regrouped)
        method = Method.of({"member": "naive-bayes", **stages})
        pool = pool_fit(method, data.rows)
        return estimate.estimate_performance(method, data, pool, [0], folds, list(metrics))

    return from_folds


def values_by_name(performance):
    return {metric.name: metric.values for metric in performance.metrics}


def test_each_fold_is_scored_and_an_abstention_is_wrong(estimated):
    folds = [fold([0, 0, 0, 1], [0, 0, -1, 1]), fold([0, 1], [1, 1])]
    result = estimated(sized(range(6)), folds, metrics=["recall", "accuracy"])
    assert (result.folds, result.is_timed, result.with_twins_together) == (2, False, None)
    performance = result.performance
    values = values_by_name(performance)
    assert list(values) == ["accuracy", "balanced-accuracy", "log-loss", "roc-auc", "recall"]
    assert values["accuracy"] == [0.75, 0.5]
    assert (performance.share_answered, performance.accuracy_if_answered) == (5 / 6, 4 / 5)
    assert (performance.mean_cost, performance.lacks_a_class) == (None, False)
    assert not any(metric.is_pooled for metric in performance.metrics)


def test_three_classes_have_no_auc_and_sets_have_a_coverage_and_a_size(estimated):
    sets = np.array([[1, 1, 0], [1, 0, 0], [1, 1, 1]], bool)
    result = estimated(sized(range(6), "abc"), [fold([0, 1, 2], [0, 0, 2], 3, sets)])
    values = values_by_name(result.performance)
    assert list(values)[3:] == ["coverage", "set-size"]
    assert (values["coverage"], values["set-size"]) == ([2 / 3], [2])


def test_folds_that_lack_a_class_are_pooled_for_metrics_that_need_every_class(estimated):
    folds = [fold([0, 0], [0, 1]), fold([0, 1], [0, 1]), fold([0, 1], [0, 1])]
    performance = estimated(sized(range(6)), folds, decide={"costs": {"b": 5}}).performance
    accuracy, balanced = performance.metrics[:2]
    assert (accuracy.values, accuracy.is_pooled) == ([0.5, 1, 1], False)
    assert (balanced.values, balanced.is_pooled) == ([7 / 8] * 3, True)
    assert performance.lacks_a_class
    assert performance.mean_cost == pytest.approx(1 / 6)


def test_with_one_answer_none_or_no_folds(estimated):
    data = sized(range(6))
    assert estimated(data, [fold([0, 1], [0, -1])]).performance.accuracy_if_answered == 1
    assert estimated(data, [fold([0, 1], [-1, -1])]).performance.accuracy_if_answered == 0
    assert estimated(data, []) is None


def test_twins_are_also_kept_together_unless_groups_copies_or_times_say_how(estimated):
    twins = sized([1, 1, 2, 2, 3, 3] * 2)
    shuffled = [fold([0, 1], [0, 1])]
    regrouped = [fold([0, 1], [0, 0])]
    result = estimated(twins, shuffled, regrouped)
    assert values_by_name(result.performance)["accuracy"] == [1]
    assert values_by_name(result.with_twins_together)["accuracy"] == [0.5]
    assert estimated(twins, shuffled, []).with_twins_together is None

    copies = replace(twins)
    declare(copies.rows.features, copies=twins.twins)
    grouped = replace(twins, groups=np.arange(12))
    timed = replace(twins, times=np.arange(12.0))
    for data in (copies, grouped, timed):
        assert estimated(data, shuffled, regrouped).with_twins_together is None


def test_the_datasets_own_cautions_are_passed_on(estimated):
    data = sized(range(6))
    declare(data, deciding_columns=["size"])
    (caution,) = estimated(data, [fold([0, 1], [0, 1])]).cautions
    assert caution.startswith("'size' alone decides the label")


def dated(columns):
    """A dataset with this many date columns, called d0, d1 and so on."""
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(12) * 31 % 200, "D")
    frame = pd.DataFrame({f"d{index}": days + pd.Timedelta(index, "D") for index in range(columns)})
    return dataset(write("t.csv", frame.assign(label=list("ab") * 6).to_csv(index=False)))


@pytest.fixture
def probed(monkeypatch):
    """The rows that the probe is given. Shuffling any date but the first makes it worse."""
    rows_seen = []

    def probe_losses(rows):
        rows_seen.append(rows)
        return np.full(len(rows.labels), 1.0 if len(rows_seen) <= 2 else 2.0)

    monkeypatch.setattr(estimate, "_probe_losses", probe_losses)
    return rows_seen


def test_the_first_five_dates_are_each_shuffled_with_their_month(probed):
    data = dated(6)
    assert estimate._date_cautions(data) == [
        "the date 'd1', 'd2', 'd3' and 'd4' carries weight; if new rows will be later than these, "
        "the scores are too high, so add --time d1"
    ]
    moved = (probed[1].features.values != data.rows.features.values).any(axis=0)
    assert np.array(data.schema.inputs)[moved].tolist() == ["d0", "d0 (month)"]


def test_a_date_is_not_probed_if_it_orders_the_rows_or_has_a_caution_already(probed):
    data = dated(1)
    deciding = replace(data)
    declare(deciding, deciding_columns=["d0"])
    for unprobed in (replace(data, times=np.arange(12.0)), deciding, sized(range(6))):
        assert estimate._date_cautions(unprobed) == []
    assert probed == []


def test_at_most_2000_rows_are_probed(probed):
    many = dated(1).take(np.arange(2002) % 12)
    declare(many, deciding_columns=[])
    assert estimate._date_cautions(many) == []
    assert len(probed[0].labels) == 2000


def test_the_probes_loss_is_each_rows_brier_score(monkeypatch):
    supports = np.array([[[0.5, 0.3, 0.2], [0.1, 0.9, 0.0]]])
    held_out = SimpleNamespace(outputs=outputs_of(supports), truth=np.array([2, 1]))
    pool = SimpleNamespace(out_of_fold=lambda members: {(0,): held_out}[tuple(members)])
    monkeypatch.setattr(estimate, "PoolFit", lambda *arguments, seed: pool)
    losses = estimate._probe_losses(labelled(np.zeros((2, 1)), [2, 1]))
    assert_allclose(losses, [0.25 + 0.09 + 0.64, 0.01 + 0.01])


def test_losses_must_rise_by_5_percent_and_by_3_standard_errors():
    before = np.full(16, 2.0)
    assert estimate._is_clearly_worse(before + 0.101, before)
    assert not estimate._is_clearly_worse(before + 0.099, before)
    noise = np.resize([2, -2], 16)  # whose standard error is 0.5
    assert estimate._is_clearly_worse(before + 1.51 + noise, before)
    assert not estimate._is_clearly_worse(before + 1.49 + noise, before)
    assert not estimate._is_clearly_worse(before[1:] + 9, before)
