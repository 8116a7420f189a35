"""What `mcs run` and `mcs compare` ask to be run, and what they print afterwards."""

from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from helpers import IRIS_BP, write

from mcs_cli.cli import output
from mcs_cli.cli import run as command
from mcs_cli.experiment import processes
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.experiment.store import Store


@pytest.fixture
def runner(monkeypatch):
    """Stands in for the workers, and for a run of 1,500 trials that takes 2.5 seconds."""
    stand_in = Mock()
    stand_in.cores.return_value = 4
    stand_in.show.return_value = 0
    stand_in.plan_run.return_value = stand_in.planned
    stand_in.planned.configure_mock(trial_count=1500, started=10)
    stand_in.planned.count_stored.return_value = 1200
    stand_in.planned.execute.return_value = (stand_in.report, 1200)
    monkeypatch.setattr("mcs_cli.api.run.plan_run", stand_in.plan_run)
    monkeypatch.setattr(processes, "start_spares", stand_in.start_spares)
    monkeypatch.setattr(output, "show", stand_in.show)
    monkeypatch.setattr(command, "cores", stand_in.cores)
    monkeypatch.setattr(command, "time", SimpleNamespace(perf_counter=lambda: 12.5))
    write("mine.yaml", IRIS_BP)
    return stand_in


def test_a_run_is_stored_printed_in_full_and_summed_up(mcs, runner):
    folder = Path("results/mine")
    assert mcs("run", "mine.yaml").err.splitlines()[0] == (
        f"1,500 trials (1,200 from the store) in 2.5 s. Results are in {folder}."
    )
    planning = runner.plan_run.call_args.kwargs
    assert (planning["cache"], planning["skip_unfit"]) == (True, False)
    executing = runner.planned.execute.call_args.kwargs
    assert (executing["out"], executing["owns_process"]) == (folder, True)
    runner.show.assert_called_once_with(runner.report, runner.report.render.return_value, None)


def test_figures_are_drawn_in_the_result_folder_or_else_offered(mcs, runner):
    offer = "For figures and report.html: mcs report out --figures"
    assert offer in mcs("run", "mine.yaml", "--out", "out").err
    runner.show.return_value = 1
    assert offer not in mcs("run", "mine.yaml", "--out", "out", "--figures", status=1).err
    assert runner.show.call_args.args[2] == Path("out")


def test_a_resolved_spec_runs_into_a_folder_beside_its_own(mcs, runner, monkeypatch):
    resolved = Mock(path=Path("results/first/resolved-spec.yaml"), earlier={"format": 3})
    monkeypatch.setattr(SpecFile, "read", lambda spec: resolved)
    mcs("run", resolved.path)
    assert runner.planned.execute.call_args.kwargs["out"] == Path("results/first-again")


def test_a_dry_run_only_counts(mcs, runner):
    assert mcs("run", "mine.yaml", "--dry-run").out == "1500 trials: 1200 stored, 300 to run\n"
    runner.planned.execute.assert_not_called()
    runner.start_spares.assert_not_called()


def test_early_workers_leave_a_core_free_and_are_8_at_most(mcs, runner):
    cases = [(1, [], 1), (4, [], 3), (10, [], 8), (4, ["--jobs", 2], 2), (4, ["--jobs", 6], 3)]
    for cores, options, workers in cases:
        runner.cores.return_value = cores
        mcs("run", "mine.yaml", *options)
        runner.start_spares.assert_called_with(workers)
    runner.start_spares.reset_mock()
    command.start_workers(Mock(scheduler="a cluster", dry_run=False))
    runner.start_spares.assert_not_called()


def test_a_comparison_skips_unfit_methods_and_is_printed_as_a_ranking(mcs, runner):
    mcs("compare", "rules", "mine.yaml", "--rule", "mean", "--dataset", "t.csv", "--metric", "f1")
    runner.start_spares.assert_called_once()
    (file,) = runner.plan_run.call_args.args
    assert (file.data["dataset"], file.data["metrics"]) == ([{"path": "t.csv"}], ["f1"])
    assert runner.plan_run.call_args.kwargs["skip_unfit"] is True
    assert runner.planned.execute.call_args.kwargs["out"] == Path("results/compare-rules-mine")
    runner.report.render_ranking.assert_called_once_with(False, False, 100)

    mcs("compare", "rules", "mine.yaml", "--family", "fixed")
    runner.report.render_ranking.assert_called_with(False, True, 100)

    mcs("compare", "pools", "--pool", "single", "--format", "csv")
    assert runner.planned.execute.call_args.kwargs["out"] == Path("results/compare-pools")
    runner.report.render.assert_called_once_with("csv", False, 100)


def test_the_store_is_measured_and_cleared(mcs):
    store = Store.in_cache_folder()
    store.check_writable()
    store.save("0" * 64, {})
    assert mcs("cache").out == f"{store.folder}: 1 entries, 0.0 MB of 2000 MB\n"
    assert "0 entries" in mcs("cache", "--clear").out
