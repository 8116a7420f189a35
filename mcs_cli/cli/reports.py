"""`mcs report` and `mcs claims`."""

import logging
from pathlib import Path

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import unknown_name
from mcs_cli.core.spared_inputs import note_input

log = logging.getLogger(__name__)


@click.command()
@click.argument("folder", type=flags.FOLDER)
@flags.metrics
@flags.showing
@flags.plugin
def report(
    folder: Path, metrics: tuple[flags.ComponentChoice, ...], showing: flags.ShowingFlags
) -> int:
    """Print a finished or stopped run again, without training.

    \b
    Examples:
      mcs report results/seeds --format latex --baseline MaVot
      mcs report results/seeds --metric roc-auc --figures
    """
    from mcs_cli.report.document import Document
    from mcs_cli.results.folder import ResultFolder
    from mcs_cli.results.header import HEADER, UNFINISHED
    from mcs_cli.results.levels import name_across_levels
    from mcs_cli.results.metric_values import with_metrics
    from mcs_cli.results.results import Results

    results = Results.read(folder)
    if showing.figures:
        ResultFolder(folder).check_figures()
    if metrics:
        results = with_metrics(results, metrics)
    statistics = showing.statistics
    names = [name_across_levels(about) for about in results.methods.values()]
    if statistics.baseline not in (None, *names, *results.methods):
        raise unknown_name("baseline", statistics.baseline, names)
    results.presentation = results.presentation.model_copy(update=statistics.as_spec())
    if results.folder == folder and (folder / UNFINISHED / HEADER).is_file():
        log.info(f"A later, unfinished run is in {folder / UNFINISHED}.")

    document = Document(results)
    text = document.render(
        showing.output_format, showing.details, output.width(), timed=showing.details
    )
    return output.show(document, text, folder if showing.figures else None)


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
