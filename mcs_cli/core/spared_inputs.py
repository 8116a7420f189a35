"""The files that a command has read, and the checks that keep it from writing over them."""

import functools
import sys
from collections.abc import Mapping
from pathlib import Path

from mcs_cli.core.errors import InputError
from mcs_cli.core.files import require_closed, require_writable

STDIN = Path("<stdin>")  # what `-` is called in messages
_inputs: set[Path] = set()  # the user's files that the current command has read


def note_input(path: Path) -> Path:
    """Record that a user's file is read, so that no command writes over it. Returns the path."""
    _inputs.add(path.absolute())
    return path


@functools.cache
def read_stdin() -> bytes:
    """All of the standard input. It is kept, as a reader may need a second try."""
    return sys.stdin.buffer.read()


def forget_inputs() -> None:
    """Clear the record of files that were read, as a new command starts."""
    _inputs.clear()
    read_stdin.cache_clear()


def is_input(path: Path) -> bool:
    """Whether this file has been read, under any name or link."""
    if not path.exists():
        return False
    return any(source.exists() and path.samefile(source) for source in _inputs)


def prepare_output(path: Path, option: str = "--out") -> None:
    """Refuse an output file that is an input, or whose folder cannot be written."""
    if not path.exists():
        require_writable(path.parent)
    elif is_input(path):
        raise InputError(f"{path} is one of the inputs; choose another name for {option}")


def check_output_early(path: Path, option: str = "--out") -> None:
    """Before the work begins, refuse an output file that could not be written after it."""
    prepare_output(path, option)
    require_closed(path)


def check_outputs_early(path_of_option: Mapping[str, Path | None]) -> None:
    """Check each of the outputs that are given, and that no two are the same file."""
    option_of_file: dict[Path, str] = {}
    for option, path in path_of_option.items():
        if path is None:
            continue
        check_output_early(path, option)
        earlier = option_of_file.setdefault(path.resolve(), option)
        if earlier != option:
            raise InputError(f"{earlier} and {option} name the same file; give each its own")
