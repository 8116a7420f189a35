"""A whole run, from a plan to its report."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from mcs_cli.core import limits
from mcs_cli.core.threads import cores
from mcs_cli.experiment.case import Case
from mcs_cli.experiment.description import describe_run, mismatches
from mcs_cli.experiment.dispatch import Dispatcher, SplitResults, with_metrics
from mcs_cli.experiment.plan import Plan
from mcs_cli.experiment.store import Store
from mcs_cli.experiment.tasks import CaseWork, SharedWork
from mcs_cli.experiment.workers import LocalWorkers, Workers
from mcs_cli.registry import catalog, plugins
from mcs_cli.report.document import Document
from mcs_cli.results.folder import ResultFolder
from mcs_cli.results.header import Header, Record
from mcs_cli.results.results import Results

log = logging.getLogger(__name__)

MOST_JOBS_HELPED = 4  # with more, handing out tasks is work enough for the caller
# A trial within these sizes will not exhaust the memory, and so take the caller down with it.
SMALL_TABLE = 100_000  # rows x columns
SMALL_OUTPUTS = 10_000_000  # members x rows x classes


def execute(
    plan: Plan,
    store: Store,
    *,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None = None,
    patience: float = limits.PATIENCE,
    on_trial_done: Callable[[bool], None] = lambda stored: None,
    earlier: Header | None = None,
    owns_process: bool = False,
) -> Document:
    """Run a plan's trials, write them to the folder `out` if there is one, and make the report.

    `on_trial_done` is called after each trial, with whether the store had it. `earlier` describes
    the run that this one repeats, if any.

    `owns_process` says that this process runs nothing else and keeps BLAS to one thread, so that
    it may run trials too.
    """
    if out is not None:
        ResultFolder(out, plugins.sources).check_run()
    header = describe_run(plan, out)
    if earlier:
        for mismatch in mismatches(earlier, header):
            log.warning(f"this may not repeat that run exactly: {mismatch}")

    records: list[Record] = []
    with ExitStack() as stack:
        folder = None
        if out is not None:
            folder = stack.enter_context(ResultFolder.locked(out, plugins.sources))
        if scheduler is None:
            workers = _local_workers(plan, jobs, owns_process)
        else:
            workers = _cluster_workers(plan, scheduler, patience)
        stack.enter_context(closing(workers))
        if folder:
            folder.begin(header)
        store.check_writable()

        finished_splits = Dispatcher(plan, store, on_trial_done).run(workers)
        for results in with_metrics(finished_splits, plan.experiment.metrics):
            split_records = [results.records[method] for method in results.case.methods]
            records += split_records
            if folder:
                _write_split(folder, results, split_records)

        report = Document(Results(header, records, out))
        if folder:
            folder.finish(report.files())
    if store.unswept:
        store.sweep()
    return report


def _write_split(folder: ResultFolder, results: SplitResults, records: list[Record]) -> None:
    test_rows = np.flatnonzero(results.split.is_test)
    class_names = results.case.data.class_list.names
    folder.append(records, results.answers, test_rows, results.truth, class_names)


def _local_workers(plan: Plan, jobs: int | None, owns_process: bool) -> Workers:
    """Workers on this machine. The calling process is one of them where that is safe."""
    if jobs is None or jobs <= 0:
        jobs = cores()
    work = _work(plan)
    # Other code may crash a process, change its state or start processes of its own.
    built_in = not work.metrics and all(part.built_in for part in plan.experiment.parts)
    small = all(_is_small(case) for case in plan.cases)
    caller_helps = owns_process and built_in and small and 1 < jobs <= MOST_JOBS_HELPED
    return LocalWorkers(work, jobs, caller_helps=caller_helps, reusable=built_in)


def _cluster_workers(plan: Plan, scheduler: str, patience: float) -> Workers:
    from mcs_cli.experiment.cluster import ClusterWorkers

    return ClusterWorkers(_work(plan), scheduler, patience)


def _work(plan: Plan) -> SharedWork:
    """The cases' methods, with those of the user's metrics that an option or a grid names."""
    # As text, so that a name is found however deep it lies.
    all_options = str([(part.options, part.grid) for part in plan.experiment.parts])
    metrics = {}
    for name, code in catalog.CATALOG["metric"].items():
        if not catalog.is_built_in("metric", name) and repr(name) in all_options:
            metrics[name] = code
    cases = [CaseWork(case.methods, case.treatments) for case in plan.cases]
    return SharedWork(cases, metrics)


def _is_small(case: Case) -> bool:
    """Whether a dataset's trials are too small to exhaust the memory."""
    rows = case.data.rows
    columns = case.data.width
    members = max(method.size(columns) for method in case.methods.values())
    outputs = members * rows * len(case.data.class_list)
    return rows * columns <= SMALL_TABLE and outputs <= SMALL_OUTPUTS
