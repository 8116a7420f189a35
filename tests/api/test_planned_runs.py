"""Planning and running a spec from Python, and the spec of a comparison."""

from pathlib import Path

import pytest
from helpers import write

from mcs_cli import run
from mcs_cli.api.compare import comparison_spec
from mcs_cli.api.run import plan_run
from mcs_cli.core.spared_inputs import is_input, note_input
from mcs_cli.experiment import execution
from mcs_cli.experiment.spec_file import SpecFile

ROWS = "kind,size,label\n" + "".join(f"{'pq'[n % 2]},{n},{'ab'[n > 9]}\n" for n in range(16))
NO_CHOICES = {"member": (), "pool": (), "select": (), "fusion": ()}


@pytest.fixture
def spec():
    protocol = {"name": "kfold", "folds": 2}
    return {"dataset": write("t.csv", ROWS), "protocol": protocol, "member": "naive-bayes"}


def plan(spec, **arguments):
    defaults = {"seed": None, "repeats": None, "cache": True}
    return plan_run(SpecFile(Path("spec"), dict(spec)), **defaults | arguments)


def test_arguments_replace_the_specs_seed_statistics_repeats_and_a_files_target(spec):
    spec |= {"seed": 5, "dataset": ["t.csv", "iris"]}
    planned = plan(spec, seed=0, repeats=3, statistics={"alpha": 0.1}, target="kind")
    assert (planned.file.data["seed"], planned.file.data["alpha"]) == (0, 0.1)
    assert [case.dataset.target for case in planned.plan.cases] == ["kind", "class"]
    assert planned.trial_count == 12
    assert plan(spec).file.data["seed"] == 5


def test_a_method_that_suits_no_dataset_is_refused_unless_it_may_be_skipped(spec):
    spec["methods"] = {"A": {}, "B": {"fusion": {"name": "member", "index": 99}}}
    with pytest.raises(ValueError, match="index"):
        plan(spec)
    assert plan(spec, skip_unfit=True).trial_count == 2


def test_a_run_is_stored_and_writes_files_only_if_asked(spec):
    assert plan(spec).count_stored(pytest.fail) == 0
    earlier_input = note_input(Path(write("earlier.csv", "")))
    result = run(spec)
    assert not is_input(earlier_input)
    assert (len(result.trials), result.errors) == (2, [])
    assert repr(result) == result.table() != result.table("csv")
    assert sorted(path.name for path in Path().iterdir()) == ["earlier.csv", "store", "t.csv"]

    reported = []
    assert plan(spec, repeats=2).count_stored(lambda: reported.append("stored")) == 2
    assert reported == ["stored"] * 2
    assert plan(spec, cache=False).count_stored(pytest.fail) == 0
    _, stored = plan(spec, repeats=2).execute(out=None, jobs=1, scheduler=None)
    assert stored == 2


def test_failed_trials_are_listed_with_their_first_error(spec):
    def broken(supports):
        raise ValueError(f"on {supports.shape[1]} rows")

    write("t.csv", ROWS + "p,16,b\n")
    methods = {"A": {}, "B": {"fusion": broken, "pool": "single"}}
    result = run(spec | {"methods": methods}, cache=False)
    first_error = result.report.results.cells["t", "B"].errors[0]
    assert result.errors == [f"B on t: {first_error}"]


def test_a_run_from_python_does_not_own_its_process(spec, monkeypatch):
    monkeypatch.setattr(execution, "execute", lambda *arguments, **options: options)
    options, _ = plan(spec).execute(out=None, jobs=1, scheduler=None)
    assert options["owns_process"] is False


def test_a_familys_rules_follow_the_named_ones_once_each():
    stages = NO_CHOICES | {"fusion": ("stacking", "mean")}
    file = comparison_spec("rules", None, stages, ("fixed",), {})
    assert list(file.data["methods"])[:5] == ["stacking", "mean", "vote", "majority", "product"]
    assert list(comparison_spec("rules", None, stages, (), {}).data["methods"]) == [
        "stacking",
        "mean",
    ]


def test_paths_start_beside_a_users_spec_unless_the_datasets_are_overridden():
    Path("specs").mkdir()
    spec = write("specs/mine.yaml", "dataset: iris\nmember: knn")
    stages = NO_CHOICES | {"fusion": ("mean",)}
    file = comparison_spec("rules", spec, stages, (), {"metrics": ["f1"]})
    assert (file.path, file.data["metrics"]) == (Path(spec), ["f1"])
    assert comparison_spec("rules", spec, stages, (), {"dataset": []}).path == Path("mine.yaml")
    assert comparison_spec("rules", None, stages, (), {}).path == Path("compare-rules.yaml")
