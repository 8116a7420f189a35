"""Replacing files so that a failure never leaves half of one, and never touches an input."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest
from helpers import link, write

from mcs_cli import InputError
from mcs_cli.core import files, spared_inputs

A, B, C = Path("a.csv"), Path("b.csv"), Path("c.csv")
with_modes = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


def folder_contents():
    return {path.name: path.read_text() for path in Path().iterdir()}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def replace_with(path, text, **options):
    with files.replacing(path, **options) as draft:
        draft.write_text(text)


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr(files.time, "sleep", slept.append)
    return slept


@pytest.fixture
def fail_on(monkeypatch, pauses):
    """Makes each rename from or to a path fail, with one of Windows' codes."""
    rename = Path.replace

    def arrange(path, code):
        def replace(source, target):
            if path in (source, target):
                error = OSError(errno.EIO, "it failed")
                error.winerror = code
                raise error
            return rename(source, target)

        monkeypatch.setattr(Path, "replace", replace)

    return arrange


def test_a_file_is_replaced_only_if_the_block_succeeds():
    replace_with(A, "old")
    with pytest.raises(KeyError), files.replacing(A) as draft:
        draft.write_text("half")
        raise KeyError
    assert folder_contents() == {"a.csv": "old"}


@with_modes
def test_a_draft_is_private_and_then_gets_the_old_files_mode():
    Path(write(A, "old")).chmod(0o640)
    with files.replacing(A) as draft:
        assert mode_of(draft) == 0o600
    assert mode_of(A) == 0o640
    files.replace_together({A: write(B, "new")})
    assert mode_of(A) == 0o640
    replace_with(C, "new")
    assert mode_of(C) == mode_of(write(B, "any new file"))


def test_a_link_is_written_through():
    link(B, write(A, "old"))
    replace_with(B, "new")
    assert (B.is_symlink(), A.read_text()) == (True, "new")


@with_modes
def test_a_pipe_is_written_in_place():
    os.mkfifo(A)
    with files.replacing(A) as draft:
        assert draft == A


def test_a_read_only_draft_is_still_deleted(monkeypatch):
    unlink = Path.unlink

    def unlink_as_on_windows(path):
        if not mode_of(path) & stat.S_IWUSR:
            raise PermissionError
        unlink(path)

    monkeypatch.setattr(Path, "unlink", unlink_as_on_windows)
    with files.drafting(A) as draft:
        draft.touch()
        draft.chmod(0o400)
    assert folder_contents() == {}


@pytest.mark.parametrize("code", [5, 32, 33])
def test_a_file_in_use_is_waited_for_and_then_refused(fail_on, pauses, code):
    fail_on(write(A, "old"), code)
    with pytest.raises(files.InUseError) as caught:
        replace_with(A, "new")
    assert str(caught.value) == "cannot replace a.csv: it is open in another program, or read-only"
    assert sum(pauses) == pytest.approx(2.5)
    assert folder_contents() == {"a.csv": "old"}


def test_work_for_a_file_in_use_is_kept_under_the_first_free_name(fail_on):
    fail_on(write(A, "old"), 32)
    for name in ("a-2.csv", "a-3.csv"):
        with pytest.raises(InputError, match=f"The new file is saved as {name};"):
            replace_with(A, "new", keep_work=True)
    assert folder_contents() == {"a.csv": "old", "a-2.csv": "new", "a-3.csv": "new"}


def test_any_other_failure_is_reported_at_once(fail_on, pauses):
    fail_on(A, 112)
    message = "cannot write to a.csv: it failed; free some space"
    with pytest.raises(InputError, match=message), files.writing_to(A):
        replace_with(A, "new")
    assert pauses == []


def test_files_are_replaced_and_stale_ones_deleted_all_together_or_not_at_all(fail_on):
    drafts = {write(A, "old a"): write(Path("1"), "new a"), B: write(Path("2"), "new b")}
    stale = [write(C, "stale"), Path("absent")]
    before = folder_contents()
    fail_on(B, 32)
    with pytest.raises(files.InUseError):
        files.replace_together(drafts, stale)
    assert folder_contents() == before

    fail_on(None, 32)
    files.replace_together(drafts, stale)
    assert folder_contents() == {"a.csv": "new a", "b.csv": "new b"}


def test_an_outputs_folder_is_made_and_tried(monkeypatch):
    for _ in range(2):
        spared_inputs.check_output_early(Path("new/deep/out.csv"))
    assert list(Path("new/deep").iterdir()) == []

    def refuse(path):
        raise PermissionError(errno.EACCES, "denied")

    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(InputError, match=r"cannot write to \.: denied"):
        spared_inputs.check_output_early(A)


def test_only_a_file_in_use_is_refused_early(fail_on):
    fail_on(A, 32)
    spared_inputs.check_output_early(A)  # which does not exist yet
    with pytest.raises(InputError, match="read-only; close it, or choose another place"):
        spared_inputs.check_output_early(write(A, "old"))
    fail_on(A, 112)
    spared_inputs.check_output_early(A)


def test_an_input_is_no_output_until_the_next_command():
    spared_inputs.note_input(write(A, "data"))
    spared_inputs.note_input(C)  # which does not exist
    assert not spared_inputs.is_input(C)
    spared_inputs.check_output_early(write(B, "old output"))
    with pytest.raises(InputError, match="is one of the inputs"):
        spared_inputs.check_output_early(A.absolute())
    spared_inputs.forget_inputs()
    spared_inputs.check_output_early(A)


def test_advice_on_an_unreadable_file_depends_on_the_cause():
    error = files.unreadable(A, OSError(errno.EIO, "it failed"))
    assert str(error) == "cannot read a.csv: it failed; check the path"
    assert "denied; close any program" in str(files.unreadable(A, PermissionError("denied")))
