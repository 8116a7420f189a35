"""Finished outputs on disk, under a hash of all that produced them. Each entry is a file."""

import contextlib
import functools
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from mcs_cli.core import archive
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.core.files import InUseError, replacing, try_writing_in
from mcs_cli.core.locations import cache_folder
from mcs_cli.core.words import listing
from mcs_cli.experiment.store_keys import UNSTORED
from mcs_cli.registry.identity import file_digest

log = logging.getLogger(__name__)

DEFAULT_MEGABYTES = 2000
BLOCK_BYTES = 4096  # the least that a file takes on disk
SWEEP_SHARE = 0.25  # a run sweeps whenever it has written this share of the limit


class StoredFile(NamedTuple):
    """One of the store's files. These sort by their last use."""

    last_used: float
    size: int
    path: str


class Store:
    """A cache of trials' outputs, by key. Past its limit, the entries longest unused are deleted.

    A store with no folder holds nothing. A failure to read or write it never fails a run.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.limit = _limit_in_bytes()
        self.unswept = 0  # bytes written since the last sweep
        self._file_digest = functools.cache(file_digest)  # many entries name the same files

    @classmethod
    def in_cache_folder(cls) -> "Store":
        """The store in the user's cache folder."""
        return cls(cache_folder() / "trials")

    def check_writable(self) -> None:
        """Make the folder. If it cannot be written, warn, and hold nothing from then on."""
        if self.folder is None:
            return
        try:
            try_writing_in(self.folder)
        except OSError as error:
            self._give_up(error)

    def load(self, key: str) -> JsonDict | None:
        """The entry with this key, or None if it is absent, damaged or stale."""
        path = self._path_of(key)
        if path is None:
            return None
        try:
            entry = archive.read(path)
        except (OSError, archive.DamagedError):
            return None
        with contextlib.suppress(OSError):  # this only puts off the entry's turn to be swept
            os.utime(path)

        saved_key = entry.pop("key", None)
        if saved_key != key:
            return None
        for file, digest in entry.get("reads", {}).items():
            if self._file_digest(file) != digest:
                return None
        return entry

    def save(self, key: str, entry: Mapping[str, object]) -> None:
        """Keep an entry if possible, in place of any with the same key."""
        path = self._path_of(key)
        if path is None:
            return
        try:
            with replacing(path) as draft:
                archive.write(draft, {**entry, "key": key})
            self.unswept += path.stat().st_size + BLOCK_BYTES
        except FileNotFoundError:  # the store has just been cleared
            self.check_writable()
        except InUseError as error:  # the rest of the store is still good
            log.warning(f"{error}, so that trial is not kept; close it before the next run")
        except OSError as error:
            self._give_up(error)
        if self.unswept > SWEEP_SHARE * self.limit:
            self.sweep()

    def files(self) -> list[StoredFile]:
        """The store's own files in its folder, including any drafts that a kill left behind."""
        if self.folder is None:
            return []
        files = []
        with contextlib.suppress(OSError):  # the folder may not exist
            for file in os.scandir(self.folder):
                if not _is_entry_or_draft(file.name):
                    continue
                try:
                    status = file.stat()
                except OSError:  # another run may be sweeping too
                    continue
                size = max(status.st_size, BLOCK_BYTES)
                files.append(StoredFile(status.st_mtime, size, file.path))
        return files

    def sweep(self, limit: int | None = None) -> None:
        """Delete the entries longest unused, down to this many bytes or to the store's limit."""
        room = self.limit if limit is None else limit
        self.unswept = 0
        failures = []
        latest_first = sorted(self.files(), reverse=True)
        for file in latest_first:
            if file.size <= room:
                room -= file.size
                continue
            try:
                Path(file.path).unlink(missing_ok=True)
            except OSError as error:
                failures.append(f"{file.path} ({error.strerror})")
        if failures:
            log.warning(
                f"cannot delete {listing(failures, 1)} from the store; close any program that has "
                "it open, and the next sweep or `mcs cache --clear` will"
            )

    def _path_of(self, key: str) -> Path | None:
        """The file for a key, or None if nothing is to be kept under it."""
        if self.folder is None or key.startswith(UNSTORED):
            return None
        return self.folder / f"{key}.entry"

    def _give_up(self, error: OSError) -> None:
        """Warn that the folder cannot be written, and do without it."""
        log.warning(
            f"cannot write to the store in {self.folder} ({error.strerror}), so trials are not "
            "kept; set MCS_CACHE_DIR to a folder with room"
        )
        self.folder = None


def _limit_in_bytes() -> int:
    megabytes = os.environ.get("MCS_CACHE_MB", str(DEFAULT_MEGABYTES))
    if not megabytes.isdecimal():
        raise InputError(f"MCS_CACHE_MB is {megabytes!r}; set it to a whole number of megabytes")
    return int(megabytes) * 10**6


def _is_entry_or_draft(name: str) -> bool:
    """Whether a file of this name is the store's, and so may be deleted."""
    is_draft = ".entry." in name and name.endswith(".tmp")
    return name.endswith(".entry") or is_draft
