"""`mcs report` and `mcs claims`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.spared_inputs import note_input
from mcs_cli.core.words import counted

if TYPE_CHECKING:
    from mcs_cli.results.results import Results

log = logging.getLogger(__name__)


@click.command()
@click.argument(
    "folders", type=flags.FOLDER, nargs=-1, required=True, callback=flags.expand_wildcards
)
@flags.metrics
@flags.showing
@click.option("--out", type=flags.FOLDER, help="Write the figures and report.html here.")
@flags.plugin
def report(
    folders: tuple[Path, ...],
    metrics: tuple[flags.ComponentChoice, ...],
    showing: flags.ShowingFlags,
    out: Path | None,
) -> int:
    """Print a finished or stopped run again, without training.

    Several FOLDERS are merged, if their data and splits agree.

    \b
    Examples:
      mcs report results/seeds --format latex --baseline MaVot
      mcs report results/seeds --metric roc-auc --figures
      mcs report results/baselines results/mine --out results/both
    """
    from mcs_cli.report.document import Document
    from mcs_cli.results.levels import name_across_levels

    folders = tuple(dict.fromkeys(folders))
    results = _read_runs(folders, metrics)
    figure_folder = _figure_folder(folders, out, showing.figures)
    statistics = showing.statistics
    names = [name_across_levels(about) for about in results.methods.values()]
    if statistics.baseline not in (None, *names, *results.methods):
        raise unknown_name("baseline", statistics.baseline, names)
    results.presentation = results.presentation.model_copy(update=statistics.as_spec())

    document = Document(results)
    text = document.render(
        showing.output_format, showing.details, output.width(), timed=showing.details
    )
    return output.show(document, text, figure_folder)


def _read_runs(folders: tuple[Path, ...], metrics: tuple[flags.ComponentChoice, ...]) -> "Results":
    """The results in one folder, or those of several merged, in the metrics that are asked for."""
    from mcs_cli.results.header import HEADER, UNFINISHED
    from mcs_cli.results.merging import merge
    from mcs_cli.results.metric_values import with_metrics
    from mcs_cli.results.results import Results

    runs = []
    for folder in folders:
        run = Results.read(folder)
        if run.folder == folder and (folder / UNFINISHED / HEADER).is_file():
            log.info(f"A later, unfinished run is in {folder / UNFINISHED}.")
        runs.append(with_metrics(run, metrics) if metrics else run)
    if len(runs) == 1:
        return runs[0]
    merged = merge(runs)
    methods = counted(len(merged.methods), "method")
    log.info(
        f"Merged {len(runs)} folders: {methods} on {counted(len(merged.datasets), 'dataset')}."
    )
    return merged


def _figure_folder(folders: tuple[Path, ...], out: Path | None, figures: bool) -> Path | None:
    """Where the figures go, if any are wanted. A run's folder holds only that run's own."""
    from mcs_cli.results.folder import ResultFolder
    from mcs_cli.results.header import HEADER

    if out is None and not figures:
        return None
    if out is None and len(folders) > 1:
        raise InputError("the figures of merged runs need a folder of their own; add --out FOLDER")
    out = out or folders[0]
    is_own = len(folders) == 1 and out.resolve() == folders[0].resolve()
    if not is_own and (out / HEADER).is_file():
        raise InputError(f"{out} holds a run with other figures; choose another folder with --out")
    ResultFolder(out).check_figures()
    return out


@click.command()
@click.argument(
    "folders", type=flags.FOLDER, nargs=-1, required=True, callback=flags.expand_wildcards
)
@click.option("--out", type=flags.FILE, help="Write the page to this file.")
def claims(folders: tuple[Path, ...], out: Path | None) -> None:
    """Gather several runs' claims and verdicts in one Markdown page.

    \b
    Example:
      mcs claims results/ebnn results/ima-bp --out results/README.md
    """
    from mcs_cli.report.pages import claims_page
    from mcs_cli.results.folder import DRAFTS, LEDGER, RUN_FILES
    from mcs_cli.results.results import Results

    # --out must not replace a file of any of the runs.
    for folder in folders:
        for name in [*RUN_FILES, *DRAFTS, LEDGER]:
            note_input(folder / name)
    runs = {folder: Results.read(folder) for folder in folders}
    page_folder = Path() if out is None else out.parent  # the page's links start here
    output.emit([claims_page(runs, page_folder)], out)
