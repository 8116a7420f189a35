"""The files that a command has read, and the checks that keep it from writing over them."""

from pathlib import Path

from mcs_cli.core.errors import InputError
from mcs_cli.core.files import require_closed, require_writable

_inputs: set[Path] = set()  # the user's files that the current command has read


def note_input(path: Path) -> Path:
    """Record that a user's file is read, so that no command writes over it. Returns the path."""
    _inputs.add(path.absolute())
    return path


def forget_inputs() -> None:
    """Clear the record of files that were read, as a new command starts."""
    _inputs.clear()


def is_input(path: Path) -> bool:
    """Whether this file has been read, under any name or link."""
    if not path.exists():
        return False
    return any(source.exists() and path.samefile(source) for source in _inputs)


def prepare_output(path: Path) -> None:
    """Refuse an output file that is an input, or whose folder cannot be written."""
    if not path.exists():
        require_writable(path.parent)
    elif is_input(path):
        raise InputError(f"{path} is one of the inputs; choose another name for --out")


def check_output_early(path: Path) -> None:
    """Before the work begins, refuse an output file that could not be written after it."""
    prepare_output(path)
    require_closed(path)
