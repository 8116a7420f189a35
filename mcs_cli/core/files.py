"""Writing files so that a crash or a full disk never leaves half of one."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcs_cli.core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write; it takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():  # a pipe or a device must not be renamed over
        yield path
        return
    path = path.resolve() if path.is_symlink() else path  # nor must a link
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot write to {path}: {error.strerror or error}; "
            "free some space or choose another place with --out"
        ) from error


def require_writable(folder: Path) -> None:
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output file that is an input or cannot be written."""
    if not path.exists():
        require_writable(path.parent)
    elif any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is one of the inputs; choose another name for --out")
