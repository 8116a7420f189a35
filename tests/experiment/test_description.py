"""The description of a run, and what a repeat of the run makes of it."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from small_plans import experiment_of, numbers, plan_of, write_table

from mcs_cli import InputError
from mcs_cli.evaluation.treatment import Treatment
from mcs_cli.experiment import environment
from mcs_cli.experiment.description import describe_run, mismatches
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.io import loading
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.registry import catalog

RACE = {"low": -1, "high": 1, "searches": {"A": "pso"}}


def header_of(out=None, **keys):
    return describe_run(plan_of(**keys), out)


def repeated(header, repeats=None):
    return Experiment.of(SpecFile(Path("s.yaml"), header["spec"], earlier=header), repeats)


def test_a_dataset_is_described_with_its_splits():
    protocol = {"name": "kfold", "folds": 3, "repeats": 2}
    (about,) = header_of(protocol=protocol)["datasets"]
    expected = {
        "name": "t",
        "classes": {"a": 3, "b": 5},
        "cautions": [],
        "design": "2 x 3-fold cross-validation",
        "trials": 6,
        "train_rows": 5,
        "test_rows": 3,
        "test_over_train": pytest.approx(0.5),
        "skipped": {},
    }
    assert {key: about[key] for key in expected} == expected
    assert "points" not in about


def test_the_design_mentions_noise_and_copies_and_the_protocols_cautions_are_kept():
    protocol = {"name": "5x2cv", "label_noise": 0.25, "copies": "together"}
    (about,) = header_of(dataset={"path": "t.csv", "time": "x"}, protocol=protocol)["datasets"]
    assert about["design"] == (
        "5x2 cross-validation, with 25% of training labels changed, with equal rows kept together"
    )
    assert "shuffles rows that have a `time`" in about["cautions"][0]


def test_an_unavailable_dataset_keeps_its_place():
    header = header_of(dataset=["vertebral", "t.csv"])
    assert header["datasets"][0].keys() == {"name", "unavailable"}
    assert [about["name"] for about in header["datasets"]] == ["vertebral", "t"]
    assert len(header["spec"]["dataset"]) == 2


def test_a_method_is_described_by_its_pool_and_family_and_any_sweep():
    methods = {
        "A": {"member": ["knn", "c45"], "fusion": "oracle"},
        "B": {"pool": {"name": "bagging", "rows": 0.5}, "sweep": {"pool.size": [3]}},
        "C": {"pool": "subspaces"},
    }
    first, second, third = header_of(methods=methods)["methods"]
    assert first == {
        "name": "A",
        "pool": "single knn and c45",
        "family": "reference",
        "upper_bound": True,
    }
    assert second == {
        "name": "B (size=3)",
        "pool": "bagging (rows=0.5) of 3 x naive-bayes",
        "family": "fixed",
        "sweep": "B",
        "values": {"pool.size": 3},
    }
    assert third["pool"] == "subspaces of naive-bayes"


@pytest.mark.parametrize(
    ("figure", "plotted"),
    [
        ({"kind": "bars"}, []),
        ({"kind": "scatter"}, ["a"]),
        ({"kind": "scatter", "datasets": ["t", "a"]}, ["t"]),
    ],
)
def test_points_are_kept_of_the_first_dataset_that_a_scatter_figure_names(figure, plotted):
    header = header_of(dataset=[write_table("a.csv"), "t.csv"], figures=[figure])
    assert [about["name"] for about in header["datasets"] if "points" in about] == plotted


def test_points_are_of_two_to_eight_columns_and_a_thousand_rows_at_most(monkeypatch):
    def points(rows, columns):
        monkeypatch.setattr(loading, "load", lambda *_: numbers(rows, columns, classes=3))
        return header_of(figures=[{"kind": "scatter"}])["datasets"][0].get("points")

    assert points(8, 1) is None
    assert len(points(1000, 2)["labels"]) == 1000
    thinned = points(1001, 9)
    assert list(thinned["columns"]) == list("01234567")
    assert thinned["columns"]["7"] == list(range(0, 1001, 2))
    assert thinned["labels"][:4] == [0, 2, 1, 0]


def test_the_resolved_spec_writes_out_methods_and_protocols_with_paths_from_the_results():
    def top(truth, scores, k=2):
        return 0.0

    catalog.register("metric", "top", top)
    keys = {"title": "T", "member": "knn", "metrics": ["mcc", "top"]}
    header = header_of(out=Path("results/run"), **keys)
    protocol = {"name": "5x2cv", "repeats": 5, **Treatment()._asdict(), "copies": "apart"}
    assert header["spec"] == {
        "title": "T",
        "seed": 0,
        "metrics": ["mcc", {"name": "top", "k": 2}],
        "dataset": [{"path": "../../t.csv", "protocol": protocol}],
        "methods": {"knn": experiment_of(**keys).variants["knn"].method.describe()},
    }
    assert header["versions"] == environment.versions()
    assert "convergence" not in header


def test_the_resolved_spec_has_a_protocol_as_the_data_settled_it():
    rows = [f"{n}.1,{n}.2,{n}.3,{n % 2}\n" for n in range(20)]
    Path("t.csv").write_text("x,z,w,label\n" + "".join(rows * 2))
    assert header_of()["spec"]["dataset"][0]["protocol"]["copies"] == "together"


def test_a_repeat_recovers_the_sweeps_and_the_repeats_on_a_test_file():
    datasets = [
        write_table("a.csv"),
        {"path": "t.csv", "test": write_table("test.csv", "ab", first_row=8)},
    ]
    methods = {"A": None, "B": {"sweep": {"label_noise": [0.2]}}}
    header = header_of(dataset=datasets, methods=methods, repeats=3)
    assert header["spec"]["dataset"][1]["protocol"]["name"] == "5x2cv"
    header["datasets"].insert(0, {"name": "gone", "unavailable": "fetch it"})
    again = repeated(header)
    variants = [(variant.sweep, variant.condition) for variant in again.variants.values()]
    assert variants == [(None, {}), ("B", {"label_noise": 0.2})]
    assert (again.repeats, repeated(header, repeats=4).repeats) == (3, 4)


def test_each_difference_from_an_earlier_run_gets_a_phrase():
    earlier = {
        "versions": {"numpy": "1", "scipy": "1"},
        "plugins": {"same.py": "1", "gone.py": "1", "edited.py": "1"},
        "datasets": [{"name": "a", "digest": "1"}, {"name": "b", "digest": "1"}],
    }
    now = {
        "versions": {"numpy": "2", "scipy": "1"},
        "plugins": {"same.py": "1", "edited.py": "2"},
        "datasets": [{"name": "a", "digest": "1"}, {"name": "b", "digest": "2"}],
    }
    assert mismatches(earlier, now) == [
        "numpy is now 2, and was 1",
        "the plug-in gone.py is not loaded",
        "the plug-in edited.py has changed",
        "the data of b has changed",
    ]


class Scripted(Minimiser):
    """In each run, evaluates the next row of `paths`, one point in each step."""

    def minimise(self, objective, size, low, high, rng):
        points = np.array(self.paths.pop(0), float)[:, None]
        return SimpleNamespace(history=objective(points))

    run = None  # which only the inherited `minimise` would call


def test_a_race_gives_the_median_curve_and_each_runs_steps_to_the_tolerance(monkeypatch):
    paths = [[5, 4, 3, 2], [3, 2, 2, 2], [9, 8, 7, 6]]
    monkeypatch.setattr(Scripted, "paths", paths, raising=False)
    race = RACE | {"searches": {"A": Scripted}, "centre": 2, "tolerance": 1, "runs": 3}
    history = header_of(convergence=race)["convergence"]["A"]
    assert history == {"median": [9, 4, 1, 0], "steps": [2, 0, 4]}


def test_the_defaults_and_limits_of_a_race():
    def race(**changes):
        return experiment_of(convergence=RACE | changes).spec.convergence

    def searches(count):
        return {str(number): "pso" for number in range(count)}

    default = race()
    assert (default.dimensions, default.centre, default.tolerance, default.runs) == (
        1,
        0,
        1e-4,
        100,
    )
    assert race(dimensions=1, runs=2, tolerance=1e-9)
    assert race(dimensions=1000, runs=1000, searches=searches(20))
    for key, values in {
        "dimensions": [0, 1001],
        "runs": [1, 1001],
        "tolerance": [0],
        "searches": [{}, searches(21)],
    }.items():
        for value in values:
            with pytest.raises(InputError, match=key):
                race(**{key: value})
