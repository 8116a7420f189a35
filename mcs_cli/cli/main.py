"""The `mcs` command: its subcommands, and how errors and signals end it."""

import logging
import os
import signal
import sys
import warnings
from typing import Any

import click

from mcs_cli.cli import catalogue, compare, data, models, reports, run
from mcs_cli.errors import InputError
from mcs_cli.version import __version__


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="mcs")
def mcs() -> None:
    """Run, compare and ship multiple classifier systems.

    \b
    Examples:
      mcs run seeds
      mcs compare rules
      mcs fit mine.csv --out mine.mcs
    """


for command in (
    run.run,
    compare.compare,
    reports.report,
    reports.claims,
    models.fuse,
    models.fit,
    models.predict,
    data.data,
    catalogue.list_,
    catalogue.init,
    run.cache,
):
    mcs.add_command(command)


class _Terminated(BaseException):
    """SIGTERM, unwound like Ctrl-C so that the workers are ended."""


class _Messages(logging.Handler):
    """The package's notes and warnings, on stderr and once each."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = "Warning: " * (record.levelno >= logging.WARNING) + record.getMessage()
        if text not in self.shown:
            self.shown.add(text)
            click.echo("\r\033[K" * sys.stderr.isatty() + text, err=True)  # over any progress bar


def main() -> None:
    # Set before NumPy loads: work is spread by trial or by member, not inside a matrix product.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    log = logging.getLogger("mcs_cli")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_Messages()], False
    warnings.showwarning = lambda message, *_: log.warning(" ".join(str(message).split()))
    signal.signal(signal.SIGTERM, _terminate)
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    try:
        return mcs.main(arguments, prog_name="mcs", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        return _say(f"Error: {error}", 2)
    except MemoryError:
        return _say("Error: out of memory; use fewer rows, members or --jobs", 2)
    except OSError as error:
        return _say(f"Error: {error}; check the disk and the permissions", 2)
    except (click.Abort, KeyboardInterrupt):
        return _say("Stopped. The same command goes on from the trials that were stored.", 130)
    except _Terminated:
        return _say("Terminated.", 128 + signal.SIGTERM)


def _say(message: str, status: int) -> int:
    click.echo(message, err=True)
    return status


def _terminate(*_: Any) -> None:
    raise _Terminated
