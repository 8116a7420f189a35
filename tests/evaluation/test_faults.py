"""`test_noise`, `test_dropout` and `test_conflict` spoil their shares of the test rows' views."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import PROBE, dataset, fits, means, write

import mcs_cli
from mcs_cli.evaluation.faults import with_faults
from mcs_cli.evaluation.treatment import Treatment

SENSORS = dataset("sensors")
TRAIN = np.arange(200)
TEST = np.arange(200, 1200)
CLEAN = SENSORS.rows.features.values
FAULTS = ["test_noise", "test_dropout", "test_conflict"]


def spoilt(data=SENSORS, test=TEST, **faults):
    return with_faults(data, TRAIN, test, Treatment(**faults), seed=0).rows.features.values


def changed_views(values):
    """Whether each view of each test row has changed, which it does whole or not at all."""
    by_view = []
    for columns in SENSORS.schema.view_columns.values():
        differs = values[TEST][:, columns] != CLEAN[TEST][:, columns]
        assert differs.mean(axis=1)[differs.any(axis=1)].mean() > 0.99
        by_view.append(differs.any(axis=1))
    return np.column_stack(by_view)


@pytest.mark.parametrize(("fault", "share"), [*zip(FAULTS, [0.3, 0.3, 0.3 / 4], strict=True)])
def test_a_fault_strikes_its_share_of_views_and_no_training_row(fault, share):
    values = spoilt(**{fault: 0.3})
    assert (values[TRAIN] == CLEAN[TRAIN]).all()
    assert changed_views(values).mean() == pytest.approx(share, rel=0.12)
    assert (changed_views(values) <= changed_views(spoilt(**{fault: 0.6}))).all()


def test_noise_has_half_of_the_training_range_for_its_deviation():
    noise = (spoilt(test_noise=1) - CLEAN)[TEST]
    assert noise.std(axis=0) == pytest.approx(np.ptp(CLEAN[TRAIN], axis=0) / 2, rel=0.1)


def test_dropout_leaves_each_row_one_view_of_those_that_it_had():
    once = with_faults(SENSORS, TRAIN, TEST, Treatment(test_dropout=0.5), seed=1)
    assert (changed_views(spoilt(once, test_dropout=1)).sum(axis=1) == 3).all()


@pytest.mark.parametrize("test", [TEST, np.array([500])])
def test_a_conflict_is_one_view_of_a_row_of_another_class(test):
    values = spoilt(test=test, test_conflict=1)
    swapped = 0
    for columns in SENSORS.schema.view_columns.values():
        row_of = {tuple(row): place for place, row in enumerate(CLEAN[:, columns])}
        donors = np.array([row_of[tuple(row)] for row in values[test][:, columns]])
        is_swapped = donors != test
        assert (SENSORS.labels[donors] != SENSORS.labels[test])[is_swapped].all()
        swapped += is_swapped
    assert (swapped == 1).all()


def test_without_views_each_column_is_one_and_a_category_stays_a_known_one():
    plain = replace(SENSORS, schema=replace(SENSORS.schema, views={}))
    assert set(np.isnan(spoilt(plain, test_dropout=1))[TEST].sum(axis=1)) == {17}
    car = dataset("car")
    noisy = spoilt(car, test_noise=1)
    assert (noisy != car.rows.features.values).any()
    assert np.isin(noisy, [0, 1, 2, 3]).all()


def test_a_sweep_over_faults_trains_once_and_its_clean_level_is_the_plain_run(mcs):
    spec = "dataset: sensors\nmember: probe.Probe\nprotocol: {name: holdout, repeats: 2}\n"
    sweep = "".join(f"  protocol.{fault}: [0, 0.2]\n" for fault in ("test_noise", "test_conflict"))
    options = ["--plugin", write("probe.py", PROBE), "--format", "csv", "--no-cache"]
    swept = mcs("run", write("s.yaml", f"{spec}sweep:\n{sweep}"), *options).out.splitlines()
    assert len(fits()) == 2
    plain = mcs("run", write("s.yaml", spec), *options).out.splitlines()
    scores = [line.split(",")[-3] for line in swept[1:]]
    assert scores[0] == plain[1].split(",")[-3]
    assert len(set(scores)) == 4


def test_members_on_views_survive_noise_better_than_one_net_on_all_of_them():
    spec = {"dataset": "sensors", "member": "logistic"}
    spec["protocol"] = {"name": "holdout", "repeats": 2, "test_noise": 0.3}
    scores = means(mcs_cli.run(spec | {"methods": {"one": None, "views": {"pool": "views"}}}))
    assert scores["views"] > scores["one"] + 0.03
