"""The parts of a worker process, one at a time. No process is started, and none is signalled."""

import ctypes
import importlib.util
import logging
import os
import signal
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path
from unittest.mock import MagicMock, Mock, call

import cloudpickle
import joblib
import pytest

from mcs_cli.experiment import lifetime, processes, serving, tasks
from mcs_cli.experiment.processes import start_spares  # before a fixture switches it off

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")


def replace_names(monkeypatch, module, *names):
    """Put stand-ins in place of a module's names. The result records their calls, in order."""
    stand_ins = MagicMock()
    for name in names:
        monkeypatch.setattr(module, name, getattr(stand_ins, name))
    return stand_ins


@pytest.fixture
def system(monkeypatch):
    """Stand-ins for all that `processes` starts a worker with. Each worker has the id 77."""
    names = ("loky", "lifetime", "multiprocessing", "threading", "spawn")
    system = replace_names(monkeypatch, processes, *names)
    system.multiprocessing.Pipe.side_effect = lambda duplex: (MagicMock(), MagicMock())
    system.loky.ProcessPoolExecutor.side_effect = lambda **options: Mock(_processes={77: None})
    system.threading.Timer.side_effect = lambda *arguments: Mock()
    monkeypatch.setattr(processes, "_spares", {})
    monkeypatch.setattr(processes, "_start_trackers", processes._start_trackers.__wrapped__)
    return system


def test_a_new_worker_is_a_pool_of_one_that_loads_its_libraries_and_ends_with_its_parent(system):
    worker = processes.take()
    assert system.loky.ProcessPoolExecutor.call_args.kwargs["max_workers"] == 1
    assert system.multiprocessing.Pipe.call_args_list == [call(duplex=False)] * 2
    worker.executor.submit.assert_called_once_with(serving.load_libraries)
    worker.executor._result_queue._writer.close.assert_called_once()
    system.lifetime.tie_to_this_process.assert_called_once_with(77)
    system.threading._register_atexit.assert_called_once_with(processes.stop_spares)


def test_the_caller_is_changed_only_while_the_trackers_start(system, monkeypatch):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    caller = system.multiprocessing.current_process()
    caller.daemon = True
    before = dict(os.environ)
    seen = []

    def start_trackers(name, init_main_module):
        variables = [os.environ["PYTHONWARNINGS"], os.environ["PYTHONSAFEPATH"]]
        seen.extend([caller.daemon, init_main_module, *variables])

    system.spawn.get_preparation_data = start_trackers
    processes.take()
    assert seen == [False, False, "ignore:resource_tracker", "1"]
    assert caller.daemon
    assert dict(os.environ) == before


def test_stopping_a_worker_twice_kills_its_group_once_and_closes_its_pipes(system):
    worker = processes.take()
    worker.stop()
    worker.stop()
    system.lifetime.kill_group.assert_called_once_with(77)
    assert worker.executor.shutdown.called
    assert worker.lifeline.close.called
    assert worker.notes.close.called


def test_a_workers_notes_are_logged_until_it_dies(system, caplog):
    worker = processes.take()
    worker.notes.recv.side_effect = ["first", "second", EOFError]
    with caplog.at_level("INFO", "mcs_cli"):
        worker.show_notes()
    assert caplog.messages == ["first", "second"]


def test_spares_are_topped_up_and_taken_before_any_new_worker(system):
    start_spares(2)
    start_spares(3)
    spares = dict(processes._spares)
    assert [processes.take() for _ in range(3)] == list(spares)
    assert all(timer.cancel.called for timer in spares.values())
    assert processes.take() not in spares


def test_a_kept_worker_lets_go_of_its_run_and_is_stopped_after_a_minute(system):
    worker = processes.take()
    processes.keep(worker)
    worker.executor.submit.assert_called_with(serving.release)
    timer = processes._spares[worker]
    assert timer.start.called
    assert timer.daemon is True  # or it would hold up the caller's exit
    seconds, on_timeout, arguments = system.threading.Timer.call_args.args
    assert (seconds, worker.killed) == (60, False)
    on_timeout(*arguments)
    assert worker.killed


def test_a_dead_worker_is_not_kept(system):
    worker = processes.take()
    worker.executor.submit.side_effect = BrokenExecutor
    processes.keep(worker)
    assert (worker.killed, processes._spares) == (True, {})


def test_a_fork_stops_its_own_spares_and_not_its_parents(system):
    own = processes.take()
    inherited = processes.take()
    inherited.parent_pid += 1
    processes.keep(own)
    processes.keep(inherited)
    processes.stop_spares()
    assert (own.killed, inherited.killed) == (True, False)


def test_a_worker_reads_no_input_prints_to_stderr_and_relays_the_compilers_notes(monkeypatch):
    system = replace_names(monkeypatch, serving, "os", "lifetime", "atexit", "process_executor")
    monkeypatch.setattr(serving, "logging", Mock(wraps=logging, INFO=logging.INFO))
    loggers = {name: logging.Logger(name, "ERROR") for name in ("mcs_cli", "mcs_cli.core.jit")}
    serving.logging.getLogger = loggers.get
    serving.set_up("lifeline", system.notes)

    system.lifetime.end_with_parent.assert_called_once_with("lifeline")
    assert system.os.dup2.call_args_list == [call(system.os.open(), 0), call(2, 1)]
    system.atexit.register.assert_called_once_with(system.os._exit, 0)
    assert loggers["mcs_cli"].hasHandlers()  # or Python would print its warnings
    loggers["mcs_cli.core.jit"].info("Compiling")
    system.notes.send.assert_called_once_with("Compiling")


def test_libraries_are_loaded_without_collecting_garbage_which_is_then_resumed(monkeypatch):
    system = replace_names(monkeypatch, serving, "gc", "keep_freed_memory")
    serving.load_libraries()
    steps = [name for name, _, _ in system.mock_calls]
    assert steps == ["gc.disable", "keep_freed_memory", "gc.freeze", "gc.enable"]


def test_a_worker_takes_on_each_runs_work_and_surroundings_and_then_lets_go(monkeypatch, tmp_path):
    def run_task(work, task):
        return work, task, joblib.effective_n_jobs(4)

    monkeypatch.setattr(tasks, "run_task", run_task)
    worker_os = Mock(environ={"OLD": "1"}, chdir=os.chdir)
    monkeypatch.setattr(serving, "os", worker_os)
    worker_sys = Mock(path=["old"], prefix=str(tmp_path))
    monkeypatch.setattr(serving, "sys", worker_sys)
    for name in ("first", "second"):
        Path(name).mkdir()
        serving.receive(cloudpickle.dumps(name), name, {"RUN": name}, [name])
        assert (Path.cwd().name, worker_os.environ, worker_sys.path) == (
            name,
            {"RUN": name},
            [name],
        )
        task = tasks.Task(0, None, {}, {}, dataset=f"data of {name}")
        for sent in (task, task.without_dataset()):  # the dataset is sent once
            work, received, jobs = serving.run(sent)
            assert (work, received.dataset, jobs) == (name, f"data of {name}", 1)
        assert serving._received == []  # the work is not held twice
        serving.release()
        assert Path.cwd() == tmp_path
    assert worker_sys.stdout.flush.call_count == 4

    serving.receive(b"unused", ".", {}, [])
    serving.release()
    assert serving._received == []


@posix_only
def test_a_worker_leads_a_group_which_ends_when_its_lifeline_closes(monkeypatch):
    system = replace_names(monkeypatch, lifetime, "os", "fcntl", "signal", "threading")
    system.os.getpid.return_value = 77
    system.lifeline.recv_bytes.side_effect = EOFError
    lifetime.end_with_parent(system.lifeline)
    system.os.setsid.assert_called_once()
    assert system.fcntl.fcntl.call_args_list == [
        call(system.lifeline, system.fcntl.F_SETOWN, -77),
        call(system.lifeline, system.fcntl.F_SETFL, system.os.O_ASYNC),
    ]
    system.threading.Thread.return_value.start.assert_called_once()
    watcher = system.threading.Thread.call_args.kwargs
    assert watcher["daemon"]

    system.reset_mock()
    watcher["target"]()
    assert system.mock_calls == [
        call.lifeline.recv_bytes(),
        call.os.getpid(),
        call.os.killpg(77, system.signal.SIGKILL),
        call.os.kill(77, system.signal.SIGKILL),
    ]


@posix_only
def test_ctrl_c_is_blocked_only_while_a_child_starts():
    def is_blocked():
        return signal.SIGINT in signal.pthread_sigmask(signal.SIG_BLOCK, [])

    with lifetime.children_ignore_interrupts():
        assert is_blocked()
    assert not is_blocked()


@pytest.fixture
def windows(monkeypatch):
    """A copy of `lifetime` as Windows imports it, with stand-ins for the system's calls."""
    spec = importlib.util.spec_from_file_location("lifetime_on_windows", lifetime.__file__)
    module = importlib.util.module_from_spec(spec)
    kernel32 = Mock(**{"CreateJobObjectW.return_value": 5, "OpenProcess.return_value": 6})
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(ctypes, "WinDLL", lambda name: kernel32, raising=False)
        spec.loader.exec_module(module)
    module.os = Mock(**{"getpid.return_value": 77})
    module.signal = Mock()
    module.threading = Mock()
    return module


def test_on_windows_a_worker_joins_a_job_that_kills_when_it_is_closed(windows):
    windows.end_with_parent(lifeline=None)
    kernel32 = windows._kernel32
    # The numbers are from winnt.h: PROCESS_SET_QUOTA and PROCESS_TERMINATE, then the class of
    # extended limits, their 144 bytes, and JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE at byte 16.
    kernel32.OpenProcess.assert_called_once_with(0x0100 | 0x0001, False, 77)
    _, limits_class, limits, _ = kernel32.SetInformationJobObject.call_args.args
    assert (limits_class, list(limits)) == (9, [0] * 4 + [0x2000] + [0] * 31)
    job, process = kernel32.AssignProcessToJobObject.call_args.args
    assert (job.value, process.value) == (5, 6)
    kernel32.CloseHandle.assert_called_once_with(process)
    windows.signal.signal.assert_called_once_with(windows.signal.SIGBREAK, windows.signal.SIG_IGN)

    windows.kill_group(78)
    windows.os.kill.assert_called_once_with(78, windows.signal.SIGTERM)


def test_on_windows_ctrl_c_is_ignored_only_while_a_child_starts(windows):
    set_handler = windows._kernel32.SetConsoleCtrlHandler
    with windows.children_ignore_interrupts():
        set_handler.assert_called_with(None, True)
    set_handler.assert_called_with(None, False)
