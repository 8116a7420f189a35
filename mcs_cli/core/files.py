"""Writing files safely: a crash, a full disk or a file in use never leaves half of a file."""

import errno
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mcs_cli.core.errors import InputError

# Windows' codes for renaming or deleting a file that is open: access denied, which a read-only file
# also gives, and a sharing or a lock violation.
IN_USE_CODES = (5, 32, 33)
# Seconds between tries, 2.5 in all. A virus scanner lets go within that time; Excel does not.
PAUSES = (0.01, 0.04, 0.15, 0.3, 0.5, 0.5, 0.5, 0.5)
OWNER_ONLY = 0o600  # the mode of a file that only its owner may read and write


class InUseError(OSError):
    """Another program holds the file open, and on Windows nobody can then replace it."""

    def __init__(self, path: Path) -> None:
        super().__init__(errno.EACCES, "it is open in another program, or read-only", str(path))

    def __str__(self) -> str:
        return f"cannot replace {self.filename}: {self.strerror}"


def _move(source: Path, target: Path, known_as: Path | None = None) -> None:
    """Rename a file, and wait a little if it is in use. An error names `known_as`, or `source`."""
    for pause in (*PAUSES, 0):
        try:
            source.replace(target)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in IN_USE_CODES:
                raise
        time.sleep(pause)
    raise InUseError(known_as or source)


def _hidden_beside(path: Path) -> Path:
    """A random, hidden name in the same folder, from which a rename to `path` is atomic."""
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")


def _discard(path: Path) -> None:
    """Delete a temporary file if possible. A leftover is no reason to fail."""
    with suppress(OSError):
        try:
            path.unlink()
        except PermissionError:  # Windows deletes no read-only file
            path.chmod(OWNER_ONLY)
            path.unlink()


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path` to write to. It is gone after the block."""
    draft = _hidden_beside(path)
    try:
        if path.exists():  # so that a private file's new content is never readable by others
            draft.touch(OWNER_ONLY)
        yield draft
    finally:
        _discard(draft)


@contextmanager
def replacing(path: Path, *, keep_work: bool = False) -> Iterator[Path]:
    """Yield a path to write; it takes the place of `path` only if the block succeeds.

    With `keep_work`, what was written for a file in use is saved under another name.
    """
    if path.exists() and not path.is_file():  # a pipe or a device must not be renamed over
        yield path
        return
    if path.is_symlink():  # nor must a link
        path = path.resolve()
    with drafting(path) as draft:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        try:
            _move(draft, path, known_as=path)
        except InUseError as error:
            if not keep_work:
                raise
            spare = shutil.copy(draft, _unused_name(path))
            raise InputError(
                f"{error}. The new file is saved as {spare}; close the old one, and put the new "
                "one in its place"
            ) from error


def _unused_name(path: Path) -> Path:
    """The first of NAME-2, NAME-3 and so on that does not exist, with the path's suffix."""
    number = 2
    while True:
        candidate = path.with_stem(f"{path.stem}-{number}")
        if not candidate.exists():
            return candidate
        number += 1


def replace_together(drafts: Mapping[Path, Path], stale: Iterable[Path] = ()) -> None:
    """Give each path its draft and delete the stale files: all of this, or on failure none.

    The old files all leave before a new one comes, so that not even a kill mixes the two. The last
    of the paths is the first to leave and the last to come.
    """
    set_aside = {}
    for path in [*reversed(list(drafts)), *stale]:
        if path.is_file():
            set_aside[path] = _hidden_beside(path)
    moves = list(set_aside.items())
    for path, draft in drafts.items():
        if path in set_aside:
            shutil.copymode(path, draft)
        moves.append((draft, path))

    _move_all_or_none(moves)
    for hidden in set_aside.values():
        _discard(hidden)


def _move_all_or_none(moves: Iterable[tuple[Path, Path]]) -> None:
    """Rename each source to its target. On any failure, undo the renames that were made."""
    done = []
    try:
        for source, target in moves:
            _move(source, target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            _move(target, source)
        raise


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a failure to write in the block into an InputError that names the path."""
    try:
        yield
    except InUseError as error:
        raise InputError(f"{error}; close it, or choose another place with --out") from error
    except OSError as error:
        raise InputError(
            f"cannot write to {path}: {error.strerror or error}; "
            "free some space or choose another place with --out"
        ) from error


def unreadable(path: Path, error: OSError) -> InputError:
    """The error for a file that could not be opened."""
    remedy = "check the path"
    if isinstance(error, PermissionError):
        remedy = "close any program that has it open, and check that it is a file you may read"
    return InputError(f"cannot read {path}: {error.strerror or error}; {remedy}")


def try_writing_in(folder: Path) -> None:
    """Make the folder, and raise OSError if no file can be made in it."""
    folder.mkdir(parents=True, exist_ok=True)
    # Not tempfile: on Windows it tries two billion names in a folder that is closed to the user.
    with drafting(folder / "probe") as probe:
        probe.touch()


def require_writable(folder: Path) -> None:
    """Make the folder, and refuse it if no file can be made in it."""
    with writing_to(folder):
        try_writing_in(folder)


def require_closed(path: Path) -> None:
    """Refuse a file that another program holds open, before any work is done for it."""
    if not path.is_file():
        return
    with writing_to(path):
        try:
            _move(path, path)  # changes nothing, but fails as replacing it would
        except InUseError:
            raise
        except OSError:  # the writing itself will tell whether this matters
            return
