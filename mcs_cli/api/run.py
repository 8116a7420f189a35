"""A whole run, from a plan to its report. The commands and the Python API both use it."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mcs_cli.core import limits
from mcs_cli.experiment.dispatch import Runner
from mcs_cli.experiment.header import describe_run
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.spec import Experiment
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.workers import LocalWorkers, Workers
from mcs_cli.report import captions, detail_tables, document
from mcs_cli.report.document import Document
from mcs_cli.results.folder import Folder
from mcs_cli.results.results import Record, Results


def execute(
    plan: Plan,
    store: Store,
    *,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None = None,
    patience: float = limits.PATIENCE,
    advance: Callable[[bool], None] = lambda stored: None,
) -> Document:
    header = describe_run(plan)
    records: list[Record] = []
    with ExitStack() as stack:
        folder = None if out is None else stack.enter_context(Folder.locked(out))
        workers = stack.enter_context(closing(_workers(plan, jobs, scheduler, patience)))
        if folder:
            folder.begin(header)
        store.check_writable()
        for scored in Runner(plan, store, advance).run(workers):
            records += [scored.records[method] for method in scored.case.methods]
            if folder:
                folder.append(scored)
        report = Document(Results(header, records, out))
        if folder:
            folder.finish(report.files())
    if store.unswept:
        store.sweep()
    return report


def _workers(plan: Plan, jobs: int | None, scheduler: str | None, patience: float) -> Workers:
    if scheduler is None:
        return LocalWorkers(plan.cases, jobs)
    from mcs_cli.experiment.cluster import ClusterWorkers

    return ClusterWorkers(plan.cases, scheduler, patience)


@dataclass(frozen=True)
class Run:
    """`summary`, `trials` and `costs` have the columns of the CSV files of those names."""

    summary: pd.DataFrame
    trials: pd.DataFrame
    costs: pd.DataFrame
    errors: list[str]
    warnings: list[str]
    report: Document

    def table(self, format: str = "table") -> str:
        """As `--format` prints it: table, markdown, latex, csv or json."""
        return self.report.render(format)

    def __repr__(self) -> str:
        return self.table()


def run(
    spec: str | Path | Mapping[str, Any],
    *,
    jobs: int | None = None,
    seed: int | None = None,
    repeats: int | None = None,
    out: str | Path | None = None,
    cache: bool = True,
    scheduler: str | None = None,
) -> Run:
    """Run a spec given as a file, a bundled name or a dict. Files are written only with `out`."""
    file = SpecFile(Path("spec"), dict(spec)) if isinstance(spec, Mapping) else SpecFile.read(spec)
    if seed is not None:
        file.data["seed"] = seed
    plan, store = Plan.of(Experiment.of(file, repeats)), Store.usual() if cache else Store(None)
    report = execute(
        plan, store, out=None if out is None else Path(out), jobs=jobs, scheduler=scheduler
    )
    results = report.results
    errors = [
        f"{m} on {d}: {cell.errors[0]}" for (d, m), cell in results.cells.items() if cell.errors
    ]
    tables = (document.summary(results), document.trials(results), detail_tables.costs(results))
    summary, trials, costs = map(pd.DataFrame, tables)
    return Run(summary, trials, costs, errors, captions.warnings(results), report)
