"""Fitting one method of a spec: which method, on which data, and within what time."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import dataset, write

from mcs_cli import InputError
from mcs_cli.api import fit as fitting
from mcs_cli.core.threads import serial_map
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.system.method import Method

ROWS = "size,age,label\n" + "".join(f"{row},{row * 7 % 5},{'ab'[row > 9]}\n" for row in range(15))
TUNED = {"name": "naive-bayes", "tune": {"smoothing": [0.5]}}


def experiment(**keys):
    return Experiment.of(SpecFile(Path("spec.yaml"), {"member": "naive-bayes", **keys}))


@pytest.fixture
def fit(caplog):
    """Fits a method, given as its stages, to a small table."""
    caplog.set_level("INFO", "mcs_cli.api.fit")
    data = dataset(write("t.csv", ROWS))

    def fit_stages(*arguments, **stages):
        caplog.clear()
        method = Method.of({"member": "naive-bayes", **stages})
        return fitting.fit("Mine", method, data, 0, serial_map, *arguments)

    return fit_stages


def test_a_method_is_chosen_by_name_unless_it_is_the_only_one():
    assert fitting.choose_method(experiment(methods={"A": {}}), None)[0] == "A"
    two = experiment(methods={"A": {}, "B": {"member": "knn"}})
    name, method = fitting.choose_method(two, "B")
    assert (name, method.members[0].name) == ("B", "knn")
    with pytest.raises(InputError, match="has the methods A and B; choose one with --method"):
        fitting.choose_method(two, None)
    with pytest.raises(InputError, match="unknown method 'C'; choose from A, B"):
        fitting.choose_method(two, "C")


def test_a_method_keeps_its_stages_when_it_is_aimed_at_a_metric_or_distilled():
    method = Method.of({"member": "knn", "fusion": "vote", "distil": "bp"})
    assert fitting.adapt_method(method, None, None, None).describe() == method.describe()
    assert fitting.metrics_aimed_at(method, None) == []
    adapted = fitting.adapt_method(method, "f1", None, {"name": "bp", "augment": 7})
    assert adapted.distil.options["augment"] == 7
    assert fitting.metrics_aimed_at(adapted, "brier") == ["brier", "f1"]


def test_the_specs_first_entry_for_a_file_fills_in_what_is_left_open():
    entries = [
        "iris",
        {"path": write("other.csv", ROWS), "target": "age"},
        {"path": write("t.csv", ROWS), "name": "first", "drop": ["age"], "pool": "single"},
        {"path": "t.csv", "name": "second"},
    ]
    spec = experiment(dataset=entries)
    loaded, _ = fitting.load_dataset(spec, Path("t.csv"), {"path": "t.csv"})
    assert (loaded.schema.names, loaded.target) == (["size"], "label")
    loaded, _ = fitting.load_dataset(spec, Path("t.csv"), {"path": "t.csv", "drop": ["size"]})
    assert loaded.schema.names == ["age"]


def test_without_a_deadline_members_are_fitted_side_by_side(fit, caplog, monkeypatch):
    monkeypatch.delattr(fitting.PoolFit, "fit_until_deadline")
    fitted = fit([], member=["naive-bayes"] * 2)
    assert (fitted.members_trained, fitted.estimate.folds) == (2, 5)
    assert caplog.messages == []
    assert fit(None).estimate is None


def test_after_the_deadline_the_first_member_is_kept_and_only_a_free_estimate_is_made(fit, caplog):
    assert fit([], 0, member=["naive-bayes"] * 2).estimate is None
    assert caplog.messages == [
        "Time ran out after 1 of 2 members, and those are kept.",
        "There was no time left for the estimate.",
    ]
    assert fit([], 0, fusion="weighted-vote", pool="single").estimate is not None


def test_what_could_not_be_saved_is_refused_and_a_slow_member_is_warned_of(fit, monkeypatch):
    with pytest.raises(InputError, match="oracle"):
        fit(None, fusion="oracle", pool="single")
    warned_of = []
    monkeypatch.setattr(fitting, "warn_of_slow_members", lambda *given: warned_of.append(given[2]))
    fit(None)
    assert warned_of == [15]


def test_the_outputs_of_a_method_that_learns_nothing_do_not_count_towards_the_limit(
    fit, monkeypatch
):
    monkeypatch.setattr("mcs_cli.core.limits.ARRAY_CELLS", 30)  # 15 rows of 2 classes
    assert fit(None, fusion="weighted-vote", pool="single").members_trained == 1


def test_the_options_that_tuning_chose_are_told_once(fit, caplog):
    fit(None, member=[TUNED, TUNED])
    assert caplog.messages == ["Tuning chose naive-bayes: smoothing=0.5."]


def test_at_most_ten_tuned_choices_are_told(caplog):
    with caplog.at_level("INFO", "mcs_cli"):
        fitting._log_tuning(SimpleNamespace(tuned="abcdefghijk"))
    assert caplog.messages == ["Tuning chose a; b; c; d; e; f; g; h; i; j."]
