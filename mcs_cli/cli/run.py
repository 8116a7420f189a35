"""`mcs run` and `mcs cache`."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.shell import quoted
from mcs_cli.core.threads import cores
from mcs_cli.core.words import counted

if TYPE_CHECKING:
    from mcs_cli.experiment.spec_file import SpecFile

log = logging.getLogger(__name__)
MOST_EARLY_WORKERS = 8  # the run may turn out to be short, or stored already


@click.command()
@click.argument("spec", shell_complete=flags.complete_names("spec"))
@flags.running
def run(spec: str, running: flags.RunningFlags) -> int:
    """Run a spec, print its table and write a result folder.

    SPEC is a YAML file, or the name of a bundled spec (see `mcs list specs`). A result folder's
    resolved-spec.yaml repeats that run.

    \b
    Examples:
      mcs run configs/seeds.yaml
      mcs run mine.yaml --repeats 5 --format latex --baseline vote
    """
    start_workers(running)
    from mcs_cli.experiment.spec_file import SpecFile

    file = SpecFile.read(spec)
    if file.earlier:  # a resolved spec, which lies in the result folder of the run that it repeats
        name = f"{file.path.resolve().parent.name}-again"
    else:
        name = file.path.stem
    return run_and_print(file, name, running)


def start_workers(running: flags.RunningFlags) -> None:
    """Start workers early, so that they load their libraries while the spec and data are read."""
    if running.scheduler or running.dry_run:
        return
    from mcs_cli.experiment import processes

    free_cores = max(1, cores() - 1)  # this process keeps one busy
    count = min(free_cores, MOST_EARLY_WORKERS)
    if running.jobs is not None:
        count = min(count, running.jobs)
    processes.start_spares(count)


def run_and_print(
    file: "SpecFile",
    name: str,
    running: flags.RunningFlags,
    is_comparison: bool = False,
    unabridged: bool = False,
) -> int:
    """Run a spec into results/`name`, print its report, and return the exit status.

    A comparison skips the methods that do not suit a dataset. It is printed as a ranking that fits
    a screen, unless it is wanted `unabridged`.
    """
    from mcs_cli.api.run import plan_run

    showing = running.showing
    planned = plan_run(
        file,
        seed=running.seed,
        repeats=running.repeats,
        target=running.target,
        statistics=showing.statistics.as_spec(),
        cache=not running.no_cache,
        skip_unfit=is_comparison,
    )
    total = planned.trial_count
    if running.dry_run:
        with output.progress_bar(total, "trial") as bar:
            stored = planned.count_stored(bar.update)
        click.echo(f"{total} trials: {stored} stored, {total - stored} to run")
        return 0

    out = running.out or Path("results", name)
    with output.progress_bar(total, "trial") as bar:
        report, stored = planned.execute(
            out=out,
            jobs=running.jobs,
            scheduler=running.scheduler,
            patience=running.patience,
            after_trial=bar.update,
            owns_process=True,
        )
    seconds = time.perf_counter() - planned.started

    if is_comparison and showing.output_format == "table":
        text = report.render_ranking(showing.details, unabridged, output.width())
    else:
        text = report.render(showing.output_format, showing.details, output.width())
    status = output.show(report, text, out if showing.figures else None)
    log.info(
        f"{counted(total, 'trial')} ({stored:,} from the store) in {seconds:.1f} s. "
        f"Results are in {out}."
    )
    if not showing.figures:
        log.info(f"For figures and report.html: {quoted('mcs', 'report', out, '--figures')}")
    return status


@click.command()
@click.option("--clear", is_flag=True, help="Delete every stored trial.")
def cache(clear: bool) -> None:
    """Show the size of the store of finished trials, or clear it.

    MCS_CACHE_DIR moves the store, and MCS_CACHE_MB sets its limit.

    \b
    Examples:
      mcs cache
      mcs cache --clear
    """
    from mcs_cli.experiment.store import Store

    store = Store.in_cache_folder()
    if clear:
        store.sweep(limit=0)
    sizes = [file.size for file in store.files()]
    used = f"{sum(sizes) / 1e6:.1f} MB of {store.limit / 1e6:g} MB"
    click.echo(f"{store.folder}: {len(sizes)} entries, {used}")
