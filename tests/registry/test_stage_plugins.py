"""Users' own calibrations, decisions, distillations and searches."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs, means, table, write, write_rows
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import mcs_cli
from mcs_cli import (
    BPClassifier,
    Calibration,
    Decider,
    Distillation,
    Ensemble,
    InputError,
    Minimiser,
    SwarmNaiveBayesClassifier,
    fuse,
    load,
    run,
)
from mcs_cli.combine.combiner import Combiner
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.members.search.benchmarks import sphere
from mcs_cli.registry import plugins
from mcs_cli.registry.components import component_of_kind
from mcs_cli.results.results import read_header

PLUGIN = """
import numpy as np
from mcs_cli import Distillation, calibration, decision, distillation, search

@calibration("to-prior")
def to_prior(scores, truth):
    return np.tile(np.bincount(truth), (len(scores), 1))

@calibration("shifted")
def shifted(scores):
    return np.roll(scores, 1, axis=1)

@decision("always")
def always(scores, answer: int = 0):
    return np.full(len(scores), answer)

@distillation("contrary")
class Contrary(Distillation):
    def targets(self, scores, rows):
        return np.roll(scores, 1, axis=1)

@search("nothing")
def nothing(points):
    return np.zeros((2 * len(points), points.shape[1]))

@search("jitter")
def jitter(points, progress, rng):
    return rng.normal(np.repeat(points, 2, axis=0), 0.3 * (1 - progress))
"""
METHODS = """
dataset: iris
protocol: {name: holdout, repeats: 2}
member: naive-bayes
methods:
  plain: {}
  calibrated: {calibrate: shifted}
  decided: {decide: {name: always, answer: 2}}
  distilled: {distil: contrary}
  searched: {member: {name: bp, init: {name: jitter, steps: 2}}}
  tuned: {member: {name: pso-naive-bayes, tune: {search: [{name: jitter, steps: 2}, nothing]}}}
"""
SUPPORTS = np.array([[[0.9, 0.1], [0.6, 0.4], [0.2, 0.8]]])
KNOWN = {"known": np.tile(SUPPORTS, (1, 10, 1)), "truth": [0, 1, 1] * 10}


@pytest.fixture
def mine():
    return "--plugin", write("mine.py", PLUGIN)


def jitter(points, progress, rng):
    return rng.normal(np.repeat(points, 2, axis=0), 0.3 * (1 - progress))


@pytest.mark.workers
def test_each_has_its_effect_in_workers_and_is_stored(mcs, mine):
    write("s.yaml", METHODS)
    printed = mcs("run", "s.yaml", *mine, "--format", "csv", "--jobs", 1).out
    accuracy = table(printed).set_index("method")["mean"]
    assert accuracy[["plain", "searched", "tuned"]].min() > 0.8
    assert_allclose(accuracy["decided"], 1 / 3)
    assert accuracy[["calibrated", "distilled"]].max() < 0.2
    again = mcs("run", "results/s/resolved-spec.yaml", *mine, "--format", "csv")
    assert again.out == printed
    assert "6 from the store" in again.err


def test_the_stores_key_changes_with_the_code(tmp_path):
    write("s.yaml", METHODS)
    keys = []
    for edit in ("", "", "# edited"):
        plugins.load_file(tmp_path / write("mine.py", PLUGIN + edit))
        (case,) = Plan.of(Experiment.of(SpecFile.read("s.yaml"))).cases
        keys.append(case.method_keys)
    assert keys[0] == keys[1]
    assert [name for name in keys[0] if keys[0][name] == keys[2][name]] == ["plain"]


def test_a_search_from_python_reaches_a_worker_and_is_never_stored():
    member = {"name": "pso-naive-bayes", "search": lambda points: np.ones((80, 4))}
    assert component_of_kind("member", member).identity() is None
    (accuracy,) = means(run({"dataset": "iris", "member": member}, repeats=1)).values()
    assert accuracy > 0.8


def test_fit_and_predict(mcs, mine):
    write_rows("t.csv", *blobs([20, 30, 40]))
    spec = """
        member: {name: bp, init: {name: jitter, steps: 2}}
        calibrate: to-prior
        decide: {name: always, answer: 1}
        """
    mcs("fit", "t.csv", "--spec", write("s.yaml", spec), "--out", "m.mcs", *mine)
    assert set(table(mcs("predict", "m.mcs", "t.csv", *mine).out)["prediction"]) == {"1"}
    scores = load("m.mcs").predict_proba(pd.read_csv("t.csv"))
    assert_allclose(scores, np.tile([2 / 9, 3 / 9, 4 / 9], (90, 1)))


def test_a_distilled_model_needs_no_plug_in(mcs, process, mine):
    x, y = blobs([30, 30, 30])
    write_rows("t.csv", x, y)
    options = ("--spec", write("s.yaml", "member: naive-bayes"), "--no-estimate", *mine)
    mcs("fit", "t.csv", "--out", "m.mcs", "--distil", "contrary", *options)
    predicted = table(process("predict", "m.mcs", "t.csv").out)["prediction"].astype(int)
    assert np.mean(predicted == (y + 1) % 3) > 0.9


def test_the_command_fuse_takes_a_calibration_and_saves_it(mcs, mine):
    rows = pd.DataFrame(KNOWN["known"][0], columns=["a", "b"]).rename_axis("id")
    rows.to_csv("one.csv")
    rows.to_csv("two.csv")
    pd.DataFrame({"label": list("abb") * 10}).rename_axis("id").to_csv("truth.csv")
    files = ("one.csv", "two.csv")
    options = ("--rule", "mean", "--calibrate", "to-prior", "--labels", "truth.csv")
    mcs("fuse", *files, *options, "--save", "b.mcs", *mine)
    assert set(table(mcs("fuse", *files, "--using", "b.mcs", *mine).out)["prediction"]) == {"b"}


def test_functions_get_what_they_ask_for():
    squared = fuse(SUPPORTS, calibrate=lambda scores: scores**2)
    assert_allclose(squared.scores[0], np.array([81, 1]) / 82)
    assert fuse(SUPPORTS, decide=lambda s, positive: s[:, positive] > 0.3).labels.tolist() == [
        0,
        1,
        1,
    ]

    def nearest_known(scores, known_scores, truth, weights):
        assert_array_equal(weights, 1)
        return np.eye(2)[truth[np.abs(scores[:, :1] - known_scores[:, 0]).argmin(axis=1)]]

    for stage in ("calibrate", "decide"):
        assert fuse(SUPPORTS, **KNOWN, **{stage: nearest_known}).labels.tolist() == [0, 1, 1]
        with pytest.raises(InputError, match="known"):
            fuse(SUPPORTS, **{stage: nearest_known})


def test_classes_learn_and_a_decision_keeps_its_sets():
    class Prior(Calibration):
        def fit(self, known, rng):
            return known.class_counts

        def calibrated(self, state, scores):
            return np.tile(state, (len(scores), 1))

    class Rarest(Decider):
        def fit_answers(self, known, rng):
            return {"counts": known.class_counts}

        def merits(self, policy, decision):
            return np.tile(-policy["counts"], (len(decision), 1))

    assert_allclose(fuse(SUPPORTS, calibrate=Prior, **KNOWN).scores[0], [1 / 3, 2 / 3])
    assert fuse(SUPPORTS, decide=Rarest, **KNOWN).labels.tolist() == [0, 0, 0]
    with_sets = fuse(SUPPORTS, decide=Rarest(coverage=0.9), **KNOWN)
    assert with_sets.sets.tolist() == [[True, False], [True, True], [True, True]]


def test_a_flag_for_coverage_keeps_the_users_decision_and_costs_replace_it():
    combiner = Combiner.of({"decide": lambda scores: scores})
    with_sets = combiner.optimised_for(None, {"coverage": 0.8})
    assert with_sets.steps["decide"].target is combiner.steps["decide"].target
    with_costs = with_sets.optimised_for(None, {"costs": {"a": 2}}).steps["decide"]
    assert (with_costs.name, with_costs.options["coverage"]) == ("costs", 0.8)


def test_an_ensemble_takes_python_objects_and_can_be_cloned_and_pickled():
    class Midpoints(Distillation):
        def synthetic_rows(self, rows, rng):
            return (rows.features.values[1:] + rows.features.values[:-1]) / 2

        def targets(self, scores, rows):
            assert len(scores) == 2 * len(rows.labels) - 1
            return scores

    x, y = blobs([30, 30])
    member = BPClassifier(init={"name": jitter, "steps": 2})
    model = Ensemble([member], distil=Midpoints, calibrate=lambda scores: scores[:, ::-1])
    assert clone(model).set_params(distil__hidden=3).fit(x, y).score(x, y) < 0.1
    fitted = pickle.loads(pickle.dumps(member.fit(x, y)))
    assert fitted.score(x, y) > 0.9
    with pytest.raises(InputError, match="register it with its decorator"):
        fitted.save("m.mcs")


def test_a_search_finds_a_minimum_within_its_budget(mcs, mine):
    batches = []

    def objective(points):
        batches.append(len(points))
        return sphere(points - 0.5)

    search = component_of_kind("search", {"name": jitter, "population": 10, "steps": 30}).built
    assert search.minimise(objective, 3, -1, 1, np.random.default_rng(0)).value < 1e-3
    assert batches == [10] + [20] * 30
    race = "convergence: {low: -1, high: 1, runs: 2, searches: {Mine: jitter, PSO: pso}}"
    write("s.yaml", f"dataset: iris\nmember: naive-bayes\n{race}")
    mcs("run", "s.yaml", *mine, "--repeats", 1)
    curve = read_header(Path("results/s/resolved-spec.yaml"))["convergence"]["Mine"]["median"]
    assert len(curve) == 51
    assert curve[-1] < curve[0]


@pytest.mark.parametrize(
    ("kind", "group", "name"),
    [
        ("calibrate", "calibrations", "soft"),
        ("decide", "decisions", "soft"),
        ("search", "searches", "soft"),
        ("distil", "distillations", "Student"),
    ],
)
def test_a_package_offers_them_by_entry_points(tmp_path, monkeypatch, request, kind, group, name):
    module = """
        from mcs_cli import Distillation
        def soft(first): ...
        class Student(Distillation): ...
        """
    write("offered.py", module)
    (tmp_path / "offered-1.dist-info").mkdir()
    write("offered-1.dist-info/METADATA", "Name: offered\nVersion: 1\n")
    write("offered-1.dist-info/entry_points.txt", f"[mcs_cli.{group}]\nours = offered:{name}\n")
    monkeypatch.syspath_prepend(tmp_path)
    plugins.load_entry_points.cache_clear()
    request.addfinalizer(plugins.load_entry_points.cache_clear)
    assert component_of_kind(kind, "ours").target.__name__ == name


def test_they_are_listed_with_their_options(mcs, mine):
    assert "answer: 0" in mcs("list", "decisions", *mine).out
    assert "jitter" in mcs("list", "searches", *mine).out


def subclass(base, **methods):
    return type("Mine", (base,), {"__module__": __name__, **methods})


def making(rows):
    return {"distil": subclass(Distillation, synthetic_rows=lambda *_: rows)}


def running(run):
    return {"member": SwarmNaiveBayesClassifier(search=subclass(Minimiser, run=run))}


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"calibrate": lambda scores: scores[:, 0]}, r"must return \(rows, classes\)"),
        ({"calibrate": lambda scores: scores * np.nan}, "NaN"),
        ({"calibrate": lambda scores: {"a": 1}}, "no array of numbers"),
        ({"calibrate": subclass(Calibration, calibrated=lambda *_: None)}, "Mine returned"),
        ({"decide": lambda scores: scores.T}, "a class for each row"),
        ({"decide": lambda scores: scores[:, 0] + 2}, "positions from 0 to 1"),
        ({"decide": subclass(Decider, merits=lambda *_: [1, 2])}, "Mine returned"),
        ({"decide": subclass(Decider, fit_answers=lambda *_: 0.5)}, "must return a dict"),
        ({"distil": lambda scores: scores}, "cannot be a function"),
        ({"distil": subclass(Distillation, targets=lambda *_: [1])}, "Mine returned"),
        (making([1, 2]), r"must be \(rows, 2\)"),
        (making([[np.inf, 0]]), "infinity"),
        (making([[0.5, 7]]), "made up a category in column 1"),
        ({"member": BPClassifier(init=lambda points: points)}, "2 x population"),
        (running(lambda *_: None), "must call `end_step`"),
        (running(lambda _, search, *__: search.evaluate([[1]])), r"evaluate \(points, 2\)"),
        (running(lambda *_: 1 / 0), "the search failed: ZeroDivisionError"),
    ],
)
def test_a_bad_result_is_refused(stages, message):
    x = pd.DataFrame({"dose": np.sin(np.arange(30)), "ward": list("abc") * 10})
    with pytest.raises(InputError, match=message):
        Ensemble(**{"member": "naive-bayes", "pool": "single"} | stages).fit(
            x, [0, 1] * 15
        ).predict(x)


def test_a_bad_registration_is_refused():
    with pytest.raises(InputError, match="cannot be a function"):
        mcs_cli.distillation("mine")(jitter)
    with pytest.raises(InputError, match="built-in calibration"):
        mcs_cli.calibration("platt")(jitter)
    with pytest.raises(InputError, match="is no search"):
        mcs_cli.search("mine")(subclass(Decider))


def test_a_users_decision_is_not_exported(mcs, mine):
    write_rows("t.csv", *blobs([20, 20]))
    write("s.yaml", "member: logistic\ndecide: always")
    mcs("fit", "t.csv", "--spec", "s.yaml", "--out", "m.mcs", "--no-estimate", *mine)
    assert "always" in mcs("export", "m.mcs", "--out", "m.onnx", *mine, status=2).err
