"""`mcs report` and `mcs claims`."""

import logging
from pathlib import Path
from typing import Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import unknown
from mcs_cli.core.files import note_input


@click.command()
@click.argument("folder", type=flags.FOLDER)
@flags.metrics
@flags.showing
@flags.plugin
def report(folder: Path, **given: Any) -> int:
    """Print a finished or stopped run again, without training.

    \b
    Examples:
      mcs report results/seeds --format latex --baseline MaVot
      mcs report results/seeds --metric roc-auc --figures
    """
    from mcs_cli.report.document import Document
    from mcs_cli.results.folder import Folder
    from mcs_cli.results.header import HEADER, UNFINISHED
    from mcs_cli.results.metric_values import with_metrics
    from mcs_cli.results.results import Results

    results = Results.read(folder)
    if given["figures"]:
        Folder(folder).check_figures()
    if given["metrics"]:
        results = with_metrics(results, given["metrics"])
    if given["baseline"] not in (None, *results.methods):
        raise unknown("baseline", given["baseline"], results.methods)
    changes = flags.given(given, "baseline", "alpha", "test", "rope")
    results.presentation = results.presentation.model_copy(update=changes)
    if results.folder == folder and (folder / UNFINISHED / HEADER).is_file():
        logging.getLogger(__name__).info(f"A later, unfinished run is in {folder / UNFINISHED}.")
    return output.show(Document(results), given, folder, timed=given["details"])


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

    for folder in folders:
        for name in [*RUN_FILES, *DRAFTS, LEDGER]:
            note_input(folder / name)
    runs = {folder: Results.read(folder) for folder in folders}
    output.emit([claims_page(runs, out.parent if out else Path())], out)
