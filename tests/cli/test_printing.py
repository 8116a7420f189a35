"""Writing results, notes and progress, to a terminal, a pipe or a file."""

import errno
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import pytest
from helpers import write

from mcs_cli import InputError
from mcs_cli.cli import output
from mcs_cli.core.spared_inputs import note_input


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def test_lines_are_as_wide_as_the_terminal_from_40_up_and_100_in_a_pipe(monkeypatch):
    for columns, width in [("39", 40), ("41", 41)]:
        monkeypatch.setenv("COLUMNS", columns)
        assert output.width() == width
    monkeypatch.delenv("COLUMNS")
    with monkeypatch.context() as patch:
        patch.setattr(os, "get_terminal_size", Mock(side_effect=OSError))
        assert output.width() == 100


def test_a_pipe_gets_utf_8_and_a_terminal_escapes_what_it_cannot_show(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    pipe = io.TextIOWrapper(io.BytesIO(), "ascii", newline="\r\n")
    terminal = Terminal(io.BytesIO(), "ascii", newline="\r\n")
    for stream, expected in [(pipe, "±\n".encode()), (terminal, b"\\xb1\r\n")]:
        monkeypatch.setattr(output, "sys", SimpleNamespace(stdout=io.StringIO(), stderr=stream))
        output.use_utf8_in_pipes()
        print("±", file=stream, flush=True)
        assert stream.buffer.getvalue() == expected
    assert os.environ["PYTHONIOENCODING"] == "utf-8:backslashreplace"


def test_a_note_goes_to_stderr_and_clears_any_progress_bar(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "tqdm", raising=False)
    output.note("first")
    assert "tqdm" not in sys.modules
    monkeypatch.setitem(sys.modules, "tqdm", MagicMock())
    output.note("second")
    sys.modules["tqdm"].tqdm.external_write_mode.assert_called_once_with(sys.stderr)
    assert capsys.readouterr() == ("", "first\nsecond\n")


def test_a_result_goes_to_stdout_or_to_a_file_that_is_no_input(capsys):
    output.emit(["±", b"1"])
    assert capsys.readouterr() == ("±1", "")
    path = Path(write("out.txt", "old"))
    output.emit(["±", b"1\n"], path)
    assert path.read_bytes() == "±1\n".encode()
    with pytest.raises(InputError, match="one of the inputs"):
        output.emit(["new"], note_input(path))


def test_a_result_that_cannot_replace_its_file_is_kept(monkeypatch):
    replacing = Mock(wraps=output.replacing)
    monkeypatch.setattr(output, "replacing", replacing)
    output.emit(["1"], Path("out.txt"))
    replacing.assert_called_once_with(Path("out.txt"), keep_work=True)


def test_a_closed_pipe_ends_the_command_quietly_and_any_other_error_is_raised(monkeypatch):
    stand_in = Mock()
    stand_in.click.echo.side_effect = [OSError(errno.ENOSPC, "full"), OSError(errno.EPIPE, "pipe")]
    for name in ("click", "os", "sys"):
        monkeypatch.setattr(output, name, getattr(stand_in, name))
    with pytest.raises(OSError, match="full"):
        output.emit(["text"])
    output.emit(["text"])
    stand_in.os.dup2.assert_called_once_with(stand_in.os.open(), stand_in.sys.stdout.fileno())
    stand_in.sys.exit.assert_called_once_with(1)


def test_only_a_terminal_gets_a_progress_bar_and_it_is_wiped_at_the_end(monkeypatch):
    tqdm = Mock()
    monkeypatch.setitem(sys.modules, "tqdm", Mock(tqdm=tqdm))
    monkeypatch.setattr(output, "sys", SimpleNamespace(stderr=io.StringIO()))
    assert output.progress_bar(0, "trial").total == 0
    output.sys.stderr = Terminal(io.BytesIO())
    output.progress_bar(5, "trial")
    tqdm.assert_called_once_with(total=5, unit="trial", leave=False, miniters=1)


def test_a_mappers_items_are_added_to_the_bar_and_counted_as_they_are_done():
    bar = Mock(total=2)
    assert list(output.with_progress(map, bar)(abs, iter([-1, -2, 3]))) == [1, 2, 3]
    assert (bar.total, bar.update.call_count) == (5, 3)


def test_a_report_is_followed_by_its_warnings_and_failures(monkeypatch, capsys, caplog):
    cells = {("iris", "A"): Mock(errors=[]), ("iris", "B"): Mock(errors=["first", "second"])}
    report = Mock(results=Mock(cells=cells, any_failed=True))
    monkeypatch.setattr("mcs_cli.report.captions.result_warnings", lambda results: ["a doubt"])
    with caplog.at_level("INFO", "mcs_cli"):
        assert output.show(report, "table\n", None) == 1
    assert capsys.readouterr().out == "table\n"
    assert caplog.messages == ["a doubt", "Failed: B on iris, in 2 trial(s): first"]
