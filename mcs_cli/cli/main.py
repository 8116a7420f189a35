"""The `mcs` command: its subcommands, and how errors and signals end it."""

import gc
import logging
import os
import signal
import sys
import threading
import warnings
from types import FrameType
from typing import NoReturn

import click

from mcs_cli.cli import (
    combine,
    compare,
    data,
    evaluate,
    fuse,
    listing,
    models,
    output,
    reports,
    run,
)
from mcs_cli.core.errors import InputError
from mcs_cli.core.spared_inputs import forget_inputs
from mcs_cli.core.threads import BLAS_VARIABLES
from mcs_cli.core.version import __version__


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
    fuse.fuse,
    combine.combine,
    models.fit,
    models.predict,
    evaluate.evaluate,
    models.export,
    data.data,
    listing.list_,
    listing.init,
    run.cache,
):
    mcs.add_command(command)


STOPPED = "Stopped. Finished trials are stored, so the same command goes on from there."
USAGE_ERROR = 2  # the exit status for a mistake in the input, as click has it
SIGNAL_STATUS = 128  # shells add a signal's number to this for the exit status
UNWINDING_SECONDS = 3  # if the command still runs so long after a signal, a library swallowed it
HANDLING_SECONDS = 0.5  # a main thread that is free to handle Ctrl-C has done so by then
_signal_handled = threading.Event()


class _Stopped(BaseException):
    """Raised on Ctrl-C or SIGTERM. It unwinds the command, which ends the workers."""

    def __init__(self, signal_number: int) -> None:
        self.status = SIGNAL_STATUS + signal_number


class StderrHandler(logging.Handler):
    """Prints the package's notes and warnings on stderr, once each."""

    def __init__(self) -> None:
        super().__init__()
        self.shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        text = record.getMessage()
        if record.levelno >= logging.WARNING:
            text = f"Warning: {text}"
        if text not in self.shown:
            self.shown.add(text)
            output.note(text)


def main() -> None:
    """Set this process up for the command line, run the command, and exit with its status."""
    # Set before NumPy loads: work is spread by trial or by member, not inside a matrix product.
    for variable in BLAS_VARIABLES:
        os.environ[variable] = "1"
    output.use_utf8_in_pipes()
    _log_to_stderr()
    _handle_signals()
    # Collecting garbage among the libraries' own objects takes a third of starting and stopping.
    gc.set_threshold(100_000)

    status = invoke(sys.argv[1:])
    if status > SIGNAL_STATUS:  # a thread may be deep in a member, and would be waited for
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def invoke(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    forget_inputs()
    try:
        return mcs.main(arguments, prog_name="mcs", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        click.echo(f"Error: {error}", err=True)
        return USAGE_ERROR
    except MemoryError:
        click.echo("Error: out of memory; use fewer rows, members or --jobs", err=True)
        return USAGE_ERROR
    except OSError as error:
        click.echo(f"Error: {error}; check the disk and the permissions", err=True)
        return USAGE_ERROR
    except _Stopped as stop:
        click.echo(STOPPED, err=True)
        return stop.status


def _log_to_stderr() -> None:
    """Print the package's log, and every library's warnings as single lines in it."""
    log = logging.getLogger("mcs_cli")
    log.setLevel(logging.INFO)
    log.handlers = [StderrHandler()]
    log.propagate = False
    warnings.showwarning = lambda message, *_: log.warning(" ".join(str(message).split()))


def _handle_signals() -> None:
    """Make Ctrl-C and SIGTERM end the command, whatever it is doing."""
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    if sys.platform == "win32":  # Ctrl-Break ends a command as Ctrl-C does
        signal.signal(signal.SIGBREAK, lambda number, frame: _stop(signal.SIGINT, frame))
        _watch_for_ctrl_c()
    sys.unraisablehook = _exit_if_stop_was_swallowed


def _stop(signal_number: int, frame: FrameType | None) -> NoReturn:
    """Handle a signal by unwinding the command."""
    _signal_handled.set()
    stop = _Stopped(signal_number)
    # An interrupted import or compilation may turn this exception into another, or swallow it.
    sys.excepthook = lambda *_: _exit_at_once(stop.status)
    last_resort = threading.Timer(UNWINDING_SECONDS, _exit_at_once, [stop.status])
    last_resort.daemon = True
    last_resort.start()
    raise stop


def _watch_for_ctrl_c() -> None:
    """Start a thread that exits on a Ctrl-C which the main thread does not handle.

    On Windows the main thread handles no signal while it waits for a member's thread.
    """
    read_end, write_end = os.pipe()
    signal.set_wakeup_fd(write_end)

    def watch() -> None:
        os.read(read_end, 1)
        if not _signal_handled.wait(HANDLING_SECONDS):
            _exit_at_once(SIGNAL_STATUS + signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()


def _exit_if_stop_was_swallowed(unraisable: "sys.UnraisableHookArgs") -> None:
    """Exit if the signal came during a callback from C, out of which no exception can be raised."""
    if isinstance(unraisable.exc_value, _Stopped):
        _exit_at_once(unraisable.exc_value.status)
    sys.__unraisablehook__(unraisable)


def _exit_at_once(status: int) -> NoReturn:
    """Exit without unwinding. Files survive that, and workers end with their parent."""
    click.echo(STOPPED, err=True)
    os._exit(status)
