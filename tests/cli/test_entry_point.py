"""How the command starts, and how errors and signals end it.

Signals, threads and exits are stand-ins here, so no process is signalled or ended.
"""

import logging
import runpy
import signal
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, call

import click
import pytest
from helpers import write

from mcs_cli import InputError
from mcs_cli.cli import main
from mcs_cli.core.spared_inputs import is_input, note_input

STOPPED = "Stopped. Finished trials are stored, so the same command goes on from there.\n"


@pytest.fixture
def system(monkeypatch):
    """Stands in for every module through which `main` changes its process."""
    stand_in = Mock()
    stand_in.os.environ = {}
    stand_in.os.pipe.return_value = ("read end", "write end")
    stand_in.signal.configure_mock(SIGINT=2, SIGTERM=15, SIGBREAK=21)
    stand_in.sys.configure_mock(argv=["mcs", "cache"], platform="linux", __unraisablehook__=Mock())
    stand_in.log = logging.Logger("stand-in")
    monkeypatch.setattr(main, "logging", Mock(wraps=logging, INFO=20, WARNING=30))
    main.logging.getLogger = {"mcs_cli": stand_in.log}.get
    for name in ("gc", "os", "signal", "sys", "threading", "warnings", "_signal_handled"):
        monkeypatch.setattr(main, name, getattr(stand_in, name))
    monkeypatch.setattr(main.output, "use_utf8_in_pipes", stand_in.use_utf8_in_pipes)
    monkeypatch.setattr(main, "invoke", stand_in.invoke)
    stand_in.invoke.return_value = 0
    return stand_in


def handlers(system):
    """Start the command, and return its handler for each signal."""
    main.main()
    return dict(installed.args for installed in system.signal.signal.call_args_list)


def stop_raised_by(handler, signal_number):
    with pytest.raises(main._Stopped) as caught:
        handler(signal_number, None)
    return caught.value


def test_each_way_to_end_has_its_message_and_status(mcs, monkeypatch):
    cases = [
        (InputError("bad spec"), 2, "Error: bad spec\n"),
        (MemoryError(), 2, "Error: out of memory; use fewer rows, members or --jobs\n"),
        (OSError("disk full"), 2, "Error: disk full; check the disk and the permissions\n"),
        (click.ClickException("refused"), 1, "Error: refused\n"),
        (main._Stopped(signal.SIGINT), 130, STOPPED),
    ]
    for error, status, message in cases:
        monkeypatch.setattr(main.mcs.commands["cache"], "callback", Mock(side_effect=error))
        done = mcs("cache", status=status)
        assert (done.out, done.err) == ("", message)


def test_a_command_forgets_the_inputs_of_the_one_before(mcs):
    path = note_input(Path(write("a.csv", "")))
    assert mcs("--version").out.startswith("mcs, version")
    assert not is_input(path)


def test_help_is_at_most_100_columns_wide():
    context = main.mcs.make_context("mcs", ["cache"])
    assert (context.max_content_width, context.help_option_names) == (100, ["-h", "--help"])


def test_the_process_is_set_up_and_exits_with_the_commands_status(system):
    system.invoke.return_value = 128
    main.main()
    assert system.os.environ == {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    system.use_utf8_in_pipes.assert_called_once()
    assert [name for name, _, _ in system.gc.mock_calls] == ["set_threshold", "freeze"]
    system.invoke.assert_called_once_with(["cache"])
    system.sys.exit.assert_called_once_with(128)
    system.os._exit.assert_not_called()


def test_after_a_signal_no_thread_is_waited_for(system):
    system.invoke.return_value = 129
    main.main()
    system.os._exit.assert_called_once_with(129)


def test_notes_and_warnings_are_printed_once_each_on_one_line(system, capsys):
    main.main()
    for _ in range(2):
        system.log.debug("hidden")
        system.log.info("a note")
        system.warnings.showwarning("two\n  lines", UserWarning, "file.py", 1)
    assert capsys.readouterr() == ("", "a note\nWarning: two lines\n")
    assert not system.log.propagate


def test_a_signal_unwinds_the_command_and_ends_it_in_3_seconds_at_most(system, capsys):
    by_signal = handlers(system)
    assert list(by_signal) == [2, 15]
    assert stop_raised_by(by_signal[15], 15).status == 143
    system._signal_handled.set.assert_called_once()

    seconds, give_up, arguments = system.threading.Timer.call_args.args
    timer = system.threading.Timer.return_value
    assert (seconds, timer.daemon, timer.start.call_count) == (3, True, 1)
    give_up(*arguments)
    system.sys.excepthook(ImportError, ImportError(), None)  # which the stop was turned into
    assert system.os._exit.call_args_list == [call(143), call(143)]
    assert capsys.readouterr() == ("", 2 * STOPPED)


def test_a_stop_that_cannot_be_raised_still_ends_the_command(system):
    stop = stop_raised_by(handlers(system)[2], 2)
    other = SimpleNamespace(exc_value=ValueError())
    system.sys.unraisablehook(other)
    system.sys.__unraisablehook__.assert_called_once_with(other)
    system.os._exit.assert_not_called()
    system.sys.unraisablehook(SimpleNamespace(exc_value=stop))
    system.os._exit.assert_called_once_with(130)


def test_on_windows_a_thread_ends_a_command_that_does_not_handle_ctrl_c(system):
    system.sys.platform = "win32"
    assert stop_raised_by(handlers(system)[21], 21).status == 130
    system.signal.set_wakeup_fd.assert_called_once_with("write end")
    thread = system.threading.Thread
    assert (thread.call_args.kwargs["daemon"], thread.return_value.start.call_count) == (True, 1)

    watch = thread.call_args.kwargs["target"]
    for is_handled, exits in [(True, []), (False, [call(130)])]:
        system._signal_handled.wait.return_value = is_handled
        watch()
        assert system.os._exit.call_args_list == exits
    system.os.read.assert_called_with("read end", 1)
    system._signal_handled.wait.assert_called_with(0.5)


def test_running_as_a_module_takes_only_the_current_folder_off_the_path(monkeypatch):
    monkeypatch.setattr(main, "main", Mock())
    monkeypatch.delitem(sys.modules, "mcs_cli.__main__", raising=False)
    here = str(Path.cwd())
    for path, left in [([here, "other"], ["other"]), (["other", here], ["other", here])]:
        monkeypatch.setattr(sys, "path", path)
        runpy.run_module("mcs_cli.__main__", run_name="__main__")
        assert sys.path == left
    runpy.run_module("mcs_cli.__main__")  # as a worker imports it
    assert main.main.call_count == 2
