"""Printing results and progress."""

import logging
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcs_cli.core.files import replacing, writing_to

if TYPE_CHECKING:
    from mcs_cli.report.document import Document

log = logging.getLogger(__name__)


def width() -> int:
    return max(40, shutil.get_terminal_size((100, 24)).columns)


def emit(pieces: Iterable[str], path: Path | None = None) -> None:
    """Results are UTF-8, in a file or on stdout, whatever the locale."""
    if path is None:
        for piece in pieces:
            click.echo(piece.encode(), nl=False)
        return
    with writing_to(path), replacing(path) as draft, draft.open("wb") as file:
        file.writelines(piece.encode() for piece in pieces)


def show(report: "Document", options: dict[str, Any], folder: Path | None) -> int:
    """Print a report and its warnings, draw it if asked to, and return the exit status."""
    from mcs_cli.report import captions

    emit([report.render(options["form"], options.get("details", False), width())])
    for warning in captions.warnings(report.results):
        log.warning(warning)
    for (dataset, method), cell in report.results.cells.items():
        if cell.errors:
            log.info(
                f"Failed: {method} on {dataset}, in {len(cell.errors)} trial(s): {cell.errors[0]}"
            )
    if folder is not None and options["figures"]:
        from mcs_cli.report.pages import illustrated
        from mcs_cli.results.folder import Folder

        with Folder.locked(folder) as locked:
            locked.add(illustrated(report))
        log.info(f"Wrote {folder / 'report.html'}, and the figures as SVG and PDF.")
    return int(report.results.failed)


def progress_bar(total: int | None, unit: str) -> Any:
    """It shows on a terminal alone."""
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, as workers are forked
    return tqdm(total=total, unit=unit, leave=False, disable=not sys.stderr.isatty(), miniters=1)
