"""A cell's status and statistics, and how a metric's values are printed."""

import statistics

import numpy as np
import pytest
from numpy.testing import assert_equal
from small_run import record

from mcs_cli import __version__
from mcs_cli.evaluation.metric import Metric
from mcs_cli.registry.components import component
from mcs_cli.results.cell import Absence, Cell
from mcs_cli.results.header import Scale, new_header


def cell_of(*scores, expected=3):
    return Cell(expected, records=[record(scores={"f1": score}) for score in scores])


def test_a_cell_has_a_status_in_place_of_a_score_and_is_complete_with_all_its_trials():
    failing = [record(), record(error="it broke"), record(error="again")]
    for cell, status, is_complete in [
        (cell_of(0.5, 0.5, 0.5), None, True),
        (cell_of(0.5, 0.5), None, False),
        (cell_of(), "not run", False),
        (Cell(3, records=failing), "failed 2/3", False),
        (Cell(3, Absence("skipped", "too large")), "skipped", False),
    ]:
        assert (cell.status, cell.complete) == (status, is_complete)
    assert Cell(3, records=failing).errors == ["it broke", "again"]


def test_one_trial_without_a_value_leaves_the_metric_undefined():
    assert cell_of(0.5, None).for_metric("f1").status == "undefined"
    assert cell_of(0.5, 0.25).for_metric("f1").status is None
    assert Cell(1, records=[record(error="it broke")]).for_metric("f1").status == "failed 1/1"


def test_the_mean_and_the_sample_deviation_of_the_trials():
    cell = cell_of(0.25, 0.5, 1)
    assert cell.mean("f1") == pytest.approx(1.75 / 3)
    assert cell.std("f1") == pytest.approx(statistics.stdev([0.25, 0.5, 1]))
    assert cell_of(0.25, 0.5).std("f1") == pytest.approx(0.25 / 2**0.5)
    assert cell_of(0.25).std("f1") is None


def test_pooled_folds_count_once_a_repeat_and_are_tested_by_their_pseudo_values():
    records = [
        record(repeat=0, scores={"f1": 0.5}, spread={"f1": 0.25}),
        record(repeat=0, scores={"f1": 0.5}, spread={"f1": None}),
        record(repeat=1, scores={"f1": 1}),
    ]
    cell = Cell(3, records=records)
    assert (cell.is_pooled("f1"), cell.is_pooled("accuracy")) == (True, False)
    assert cell.std("f1") == pytest.approx(statistics.stdev([0.5, 1]))
    assert_equal(cell.values_for_tests("f1"), [0.25, np.nan, 1])


def test_counts_are_summed_over_the_trials_that_have_them():
    assert Cell(3, records=[record(tied=2), record(), record(tied=3)]).total("tied") == 5


def test_each_kind_of_metric_has_its_heading_direction_and_digits():
    for name, heading, direction, unit, text, brief in [
        ("accuracy", "accuracy (%)", 1, 100, "1.23", "1.2"),
        ("log-loss", "log-loss", -1, 1, "0.012", "0.012"),
        ("fit-time", "fit-time", -1, 1, "0.01235", "0.01235"),
    ]:
        scale = Scale.of(name, component(Metric, name).built)
        assert (scale.heading, scale.direction, scale.unit) == (heading, direction, unit)
        assert (scale.text(0.012346), scale.text(0.012346, brief=True)) == (text, brief)
        assert scale.text(None) == ""
        assert Scale(**scale.as_saved()) == scale


def test_a_new_header_has_the_current_format_and_version():
    plain = {"name": "mine", "better": "higher", "percent": False, "classwise": False}
    assert new_header({"seed": 1}, [Scale("mine")], [], []) == {
        "format": 3,
        "versions": {"mcs-cli": __version__},
        "plugins": {},
        "spec": {"seed": 1},
        "metrics": [plain | {"digits": ".3f"}],
        "datasets": [],
        "methods": [],
    }
    header = new_header({}, [], [], [], {"numpy": "2"}, {"mine.py": "digest"})
    assert (header["versions"], header["plugins"]) == ({"numpy": "2"}, {"mine.py": "digest"})
