"""Printing results and progress."""

import errno
import io
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from mcs_cli.core.files import replacing, writing_to
from mcs_cli.core.spared_inputs import prepare_output
from mcs_cli.core.threads import Item, Mapper, Result

if TYPE_CHECKING:
    from tqdm import tqdm

    from mcs_cli.report.document import Document

log = logging.getLogger(__name__)
CLOSED_PIPE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second
LEAST_WIDTH = 40  # no table is legible in fewer columns
PIPE_SIZE = (100, 24)  # the columns and lines to assume where there is no terminal


def width() -> int:
    """How many characters a printed line may have."""
    return max(LEAST_WIDTH, shutil.get_terminal_size(PIPE_SIZE).columns)


def use_utf8_in_pipes() -> None:
    """Write redirected output as UTF-8 with plain line breaks, whatever the locale."""
    os.environ["PYTHONIOENCODING"] = "utf-8:backslashreplace"  # for what plug-ins print in workers
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        else:
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def note(text: str) -> None:
    """Print a line on stderr above any progress bar, without the ANSI codes some consoles lack."""
    if "tqdm" not in sys.modules:
        click.echo(text, err=True)
        return
    from tqdm import tqdm

    with tqdm.external_write_mode(sys.stderr):
        click.echo(text, err=True)


def emit(pieces: Iterable[str | bytes], path: Path | None = None) -> None:
    """Write a command's result as UTF-8, to the file at `path` or else to stdout."""
    encoded = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    if path is None:
        for piece in encoded:
            _print(piece)
        return
    prepare_output(path)
    with writing_to(path), replacing(path, keep_work=True) as draft, draft.open("wb") as file:
        file.writelines(encoded)


def _print(content: bytes) -> None:
    try:
        click.echo(content, nl=False)
    except OSError as error:
        if error.errno not in CLOSED_PIPE:
            raise
        # The reader, such as `head`, has had enough. Python's last flush must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """Add files to a result folder, by their paths inside it."""
    from mcs_cli.results.folder import ResultFolder

    with ResultFolder.locked(folder) as locked:
        locked.write_files(files)


def show(report: "Document", text: str, figure_folder: Path | None) -> int:
    """Print a report's `text`, then its warnings and failures, and draw it if given a folder.

    Returns the exit status, which is 1 if a trial failed.
    """
    from mcs_cli.report import captions

    emit([text])
    for warning in captions.result_warnings(report.results):
        log.warning(warning)
    for (dataset, method), cell in report.results.cells.items():
        if cell.errors:
            log.info(
                f"Failed: {method} on {dataset}, in {len(cell.errors)} trial(s): {cell.errors[0]}"
            )
    if figure_folder is not None:
        from mcs_cli.report.pages import figure_files

        write_files(figure_folder, figure_files(report))
        log.info(f"Wrote {figure_folder / 'report.html'}, and the figures as SVG and PDF.")
    return 1 if report.results.any_failed else 0


class _NoBar:
    """Stands in for a progress bar that nobody would see, and so saves importing tqdm."""

    total = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def update(self) -> None:
        pass


def progress_bar(total: int, unit: str) -> "tqdm | _NoBar":
    """A progress bar on stderr, which shows only if that is a terminal."""
    if not sys.stderr.isatty():
        return _NoBar()
    from tqdm import tqdm

    return tqdm(total=total, unit=unit, leave=False, miniters=1)


def with_progress(mapper: Mapper, bar: "tqdm | _NoBar") -> Mapper:
    """A mapper that adds its items to the bar's total, and advances the bar as each is done."""

    def map_and_count(
        function: Callable[[Item], Result], items: Iterable[Item], /
    ) -> Iterable[Result]:
        def call(item: Item) -> Result:
            result = function(item)
            bar.update()
            return result

        items = list(items)
        bar.total += len(items)
        return mapper(call, items)

    return map_and_count
