"""The store's files: what is kept, what is swept, and what happens when the disk refuses."""

import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from mcs_cli import InputError
from mcs_cli.core.files import InUseError
from mcs_cli.experiment import store as store_module
from mcs_cli.experiment.store import Store
from mcs_cli.registry.identity import file_digest

FOLDER = Path("trials")


@pytest.fixture
def store():
    store = Store(FOLDER)
    store.check_writable()
    return store


def put(name, size, last_used):
    (FOLDER / name).write_bytes(bytes(size))
    os.utime(FOLDER / name, (last_used, last_used))


def names():
    return sorted(path.name for path in FOLDER.iterdir())


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_an_entry_comes_back_under_its_own_key_alone(store):
    store.save("a", {"value": 1})
    shutil.copy(FOLDER / "a.entry", FOLDER / "b.entry")
    assert [store.load(key) for key in "abc"] == [{"value": 1}, None, None]


def test_an_entry_is_stale_once_a_file_that_it_read_has_changed(store):
    Path("power.txt").write_text("1")
    store.save("a", {"reads": {"power.txt": file_digest("power.txt")}})
    assert store.load("a") is not None
    Path("power.txt").write_text("2")
    assert Store(FOLDER).load("a") is None


def test_nothing_is_kept_for_unknown_code_or_without_a_folder(store):
    store.save("unstored123", {})
    assert names() == []
    nowhere = Store(None)
    nowhere.check_writable()
    nowhere.save("a", {})
    assert (nowhere.load("a"), nowhere.files()) == (None, [])


@pytest.mark.parametrize(("setting", "limit"), [(None, 2_000_000_000), ("3", 3_000_000), ("0", 0)])
def test_the_limit_is_set_in_megabytes(monkeypatch, setting, limit):
    monkeypatch.delenv("MCS_CACHE_MB", raising=False)
    if setting is not None:
        monkeypatch.setenv("MCS_CACHE_MB", setting)
    assert Store(None).limit == limit


def test_a_limit_that_is_no_whole_number_is_refused(monkeypatch):
    monkeypatch.setenv("MCS_CACHE_MB", "-1")
    with pytest.raises(InputError, match="MCS_CACHE_MB is '-1'; set it to a whole number"):
        Store(None)


def test_only_entries_and_their_drafts_are_listed_and_each_takes_a_block_at_least(store):
    put("a.entry", 5000, last_used=20)
    put("b.entry.7.tmp", 1, last_used=10)
    for other in ("notes.tmp", "a.entry.txt", "entry"):
        put(other, 1, last_used=1)
    listed = [(file.last_used, file.size, Path(file.path).name) for file in sorted(store.files())]
    assert listed == [(10, 4096, "b.entry.7.tmp"), (20, 5000, "a.entry")]


def test_a_file_that_vanishes_while_the_store_is_listed_is_passed_over(store, monkeypatch):
    class Vanished:
        name = "a.entry"
        stat = raising(FileNotFoundError())

    put("b.entry", 1, last_used=10)
    found = [Vanished(), *os.scandir(FOLDER)]
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda folder: found)
        assert len(store.files()) == 1


@pytest.mark.parametrize(
    ("limit", "kept"), [(18_000, "abc"), (17_999, "bc"), (10_999, "b"), (0, "")]
)
def test_a_sweep_keeps_the_latest_used_entries_that_fit(store, limit, kept):
    put("a.entry", 7000, last_used=10)
    put("b.entry", 5000, last_used=30)
    put("c.entry", 6000, last_used=20)
    store.sweep(limit)
    assert names() == [f"{key}.entry" for key in kept]


def test_loading_an_entry_counts_as_using_it(store):
    store.save("a", {})
    os.utime(FOLDER / "a.entry", (10, 10))
    put("b.entry", 1, last_used=20)
    store.load("a")
    store.sweep(4096)
    assert names() == ["a.entry"]


def test_a_sweep_follows_each_quarter_of_the_limit_that_is_written(store):
    entry = {"values": np.zeros(1000)}
    assert store.unswept == 0
    store.save("a", entry)
    written = (FOLDER / "a.entry").stat().st_size + 4096
    store.limit = 4 * 2 * written
    put("old.entry", store.limit, last_used=10)
    store.save("b", entry)
    assert (store.unswept, names()) == (2 * written, ["a.entry", "b.entry", "old.entry"])
    store.save("c", entry)
    assert (store.unswept, names()) == (0, ["a.entry", "b.entry", "c.entry"])


def test_a_sweep_says_nothing_of_a_file_that_another_run_has_deleted(store, monkeypatch, caplog):
    put("a.entry", 1, last_used=10)
    files = store.files()
    store.sweep(0)
    monkeypatch.setattr(store, "files", lambda: files)
    store.sweep(0)
    assert caplog.messages == []


def test_a_sweep_names_the_first_file_that_it_cannot_delete(store, monkeypatch, caplog):
    for age, key in enumerate("abc"):
        put(f"{key}.entry", 1, last_used=10 - age)
    monkeypatch.setattr(Path, "unlink", raising(OSError(errno.EACCES, "Denied")))
    store.sweep(0)
    assert f"cannot delete {FOLDER / 'a.entry'} (Denied) and 2 more from the store" in caplog.text


def test_a_store_that_is_cleared_during_a_run_is_made_again(store):
    FOLDER.rmdir()
    store.save("a", {})
    store.save("b", {})
    assert store.load("b") == {}


def test_a_folder_that_cannot_be_made_is_warned_of_and_done_without(caplog):
    Path("file").touch()
    store = Store(Path("file/trials"))
    store.check_writable()
    assert store.folder is None
    assert "so trials are not kept; set MCS_CACHE_DIR to a folder with room" in caplog.text


@pytest.mark.parametrize(
    ("error", "warning", "folder"),
    [
        (OSError(errno.ENOSPC, "Full"), "cannot write to the store in trials (Full)", None),
        (InUseError("a.entry"), "or read-only, so that trial is not kept", FOLDER),
    ],
)
def test_a_failure_to_save_is_only_a_warning(store, monkeypatch, caplog, error, warning, folder):
    monkeypatch.setattr(store_module, "replacing", raising(error))
    store.save("a", {})
    assert warning in caplog.text
    assert store.folder == folder
