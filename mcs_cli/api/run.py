"""Running a spec. `mcs run`, `mcs compare` and `mcs_cli.run` all plan and execute it here.

The modules that train and report are imported inside the functions, so that a mistake in a spec is
reported at once. So is pandas, which the commands do without.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mcs_cli.core import limits
from mcs_cli.core.spared_inputs import forget_inputs
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile

if TYPE_CHECKING:
    import pandas as pd

    from mcs_cli.experiment.plan import Plan
    from mcs_cli.experiment.store import Store
    from mcs_cli.report.document import Document


@dataclass(frozen=True)
class Run:
    """The results of a run.

    `summary`, `trials` and `costs` have the columns of the CSV files of those names.
    """

    summary: "pd.DataFrame"
    trials: "pd.DataFrame"
    costs: "pd.DataFrame"
    errors: list[str]
    warnings: list[str]
    report: "Document"

    def table(self, format: str = "table") -> str:
        """The report as `--format` prints it: table, markdown, latex, csv or json."""
        return self.report.render(format)

    def __repr__(self) -> str:
        return self.table()


def run(
    spec: str | Path | Mapping[str, object],
    *,
    jobs: int | None = None,
    seed: int | None = None,
    repeats: int | None = None,
    out: str | Path | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Run:
    """Run an experiment.

    Parameters
    ----------
    spec : path, bundled name or dict
        The experiment. In a dict, any component may also be a Python function, class or estimator.
    jobs : int, optional
        Worker processes; by default one for each core.
    seed, repeats : int, optional
        These override the spec's seed, and its protocol's number of repeats.
    out : path, optional
        The result folder. Without it, no file is written. It is refused if the run would replace
        or delete one of its own inputs there.
    cache : bool, default=True
        Whether to reuse finished trials from the store on disk, and to add new ones to it.
    scheduler : str, optional
        The address of a Dask cluster to run on.

    Returns
    -------
    Run
        It has the DataFrames `summary`, `trials` and `costs`, the lists `errors` (of failed trials)
        and `warnings`, and the method `table(format)`, which gives the report as text.
    """
    forget_inputs()  # what an earlier call read is no input of this one
    if isinstance(spec, Mapping):
        file = SpecFile(Path("spec"), dict(spec))
    else:
        file = SpecFile.read(spec)
    planned = plan_run(file, seed=seed, repeats=repeats, cache=cache)
    folder = None if out is None else Path(out)
    report, _ = planned.execute(out=folder, jobs=jobs, scheduler=scheduler)
    return _with_dataframes(report)


def _with_dataframes(report: "Document") -> Run:
    """A report, with its tables as DataFrames."""
    import pandas as pd

    from mcs_cli.report import captions, detail_tables, document

    results = report.results
    errors = []
    for (dataset, method), cell in results.cells.items():
        if cell.errors:
            errors.append(f"{method} on {dataset}: {cell.errors[0]}")
    return Run(
        summary=pd.DataFrame(document.summary_rows(results)),
        trials=pd.DataFrame(document.trial_rows(results)),
        costs=pd.DataFrame(detail_tables.median_costs(results)),
        errors=errors,
        warnings=captions.result_warnings(results),
        report=report,
    )


@dataclass(frozen=True)
class PlannedRun:
    """A run whose spec is checked and whose data are read, but of which nothing is trained yet."""

    file: SpecFile
    plan: "Plan"
    store: "Store"
    started: float  # by `time.perf_counter`, just before the data were read

    @property
    def trial_count(self) -> int:
        return sum(case.trial_count for case in self.plan.cases)

    def count_stored(self, after_trial: Callable[[], object]) -> int:
        """How many of the trials the store has. `after_trial` is called for each of those."""
        from mcs_cli.experiment.dispatch import Dispatcher

        counter = _StoredTrials(after_trial)
        if self.store.files():
            dispatcher = Dispatcher(self.plan, self.store, counter.on_trial_done)
            for _ in dispatcher.survey():  # which reports the stored trials as it goes
                pass
        return counter.count

    def execute(
        self,
        *,
        out: Path | None,
        jobs: int | None,
        scheduler: str | None,
        patience: float = limits.PATIENCE,
        after_trial: Callable[[], object] = lambda: None,
        owns_process: bool = False,
    ) -> tuple["Document", int]:
        """Run the trials, and return the report and how many of them came from the store.

        `owns_process` says that this process runs nothing else, and so may run trials itself.
        """
        from mcs_cli.experiment.execution import execute

        counter = _StoredTrials(after_trial)
        report = execute(
            self.plan,
            self.store,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            patience=patience,
            on_trial_done=counter.on_trial_done,
            earlier=self.file.earlier,
            owns_process=owns_process,
        )
        return report, counter.count


class _StoredTrials:
    """Counts the finished trials that came from the store, and reports every finished trial."""

    def __init__(self, after_trial: Callable[[], object]) -> None:
        self.after_trial = after_trial
        self.count = 0

    def on_trial_done(self, was_stored: bool) -> None:
        if was_stored:
            self.count += 1
        self.after_trial()


def plan_run(
    file: SpecFile,
    *,
    seed: int | None,
    repeats: int | None,
    cache: bool,
    target: str | None = None,
    statistics: Mapping[str, object] | None = None,
    skip_unfit: bool = False,
) -> PlannedRun:
    """Check a spec, read its data and make the splits.

    `seed`, `repeats` and the keys in `statistics` replace the spec's, and `target` replaces the
    label column of each dataset that is a file. With `skip_unfit`, a method that does not suit a
    dataset is skipped there, and not refused.
    """
    if seed is not None:
        file.data["seed"] = seed
    if statistics is not None:
        file.data.update(statistics)
    experiment = Experiment.of(file, repeats)
    for entry in experiment.spec.dataset:
        if target and entry.path:
            entry.target = target

    from mcs_cli.experiment.plan import Plan
    from mcs_cli.experiment.store import Store

    started = time.perf_counter()
    plan = Plan.of(experiment, skip_unfit or file.skips_unfit)
    store = Store.in_cache_folder() if cache else Store(None)
    return PlannedRun(file, plan, store, started)
