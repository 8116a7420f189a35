"""Starting and ending local worker processes, with loky, the process pool of joblib.

`joblib.Parallel` shares one pool with the caller, and ends it when any worker dies. Here each
worker is a pool of its own, so a death touches one known trial.
"""

import functools
import logging
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from joblib.externals import loky
from joblib.externals.loky.backend import get_context, spawn

from mcs_cli.core.threads import ONE_THREAD
from mcs_cli.experiment import lifetime, serving

Result = TypeVar("Result")

IDLE_SECONDS = 60  # how long a spare worker waits for a run, holding its memory
# The environment variables that a worker starts with.
START_ENVIRONMENT = ONE_THREAD | {
    "PYTHONSAFEPATH": "1",  # or a file in the current folder could stand in for a library
    "PYTHONFAULTHANDLER": "",  # a crash is reported as a failed trial, without a traceback
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}
_lock = threading.RLock()
_spares: dict["WorkerProcess", threading.Timer] = {}  # each with the timer that will end it


class WorkerProcess:
    """A process that loads its libraries at once, and then runs what it is given in order."""

    def __init__(self) -> None:
        self.parent_pid = os.getpid()
        self.killed = False
        their_lifeline, self.lifeline = multiprocessing.Pipe(duplex=False)
        self.notes, their_notes = multiprocessing.Pipe(duplex=False)
        with _lock, their_lifeline, their_notes, _allowing_children():
            _start_trackers()
            self.executor = loky.ProcessPoolExecutor(
                max_workers=1,
                context=get_context("loky"),  # which never runs the caller's script again
                initializer=serving.set_up,
                initargs=(their_lifeline, their_notes),
                env=START_ENVIRONMENT,
            )
            with lifetime.children_ignore_interrupts():
                self.pid = self._start_process()
                self.executor.submit(serving.load_libraries)
        self._patch_executor()
        lifetime.tie_to_this_process(self.pid)

    def _start_process(self) -> int:
        """Start the process before loky watches it, as loky forgets the id of one that dies."""
        self.executor._adjust_process_count()
        (pid,) = self.executor._processes
        return int(pid)

    def _patch_executor(self) -> None:
        """Reach past loky's interface. pyproject.toml has a ceiling on joblib for this."""
        # With our copy of this end open, half a result from a dying worker is awaited for ever.
        self.executor._result_queue._writer.close()
        # loky's own way needs psutil or pgrep, and misses the children of a dead worker.
        self.executor._executor_manager_thread.kill_workers = lambda reason="": self._kill()
        # This runs before loky's hook, which would wait for the libraries to load.
        threading._register_atexit(stop_spares)  # type: ignore[attr-defined]

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Queue a call. Raises `BrokenExecutor` if the process is known to be dead."""
        return self.executor.submit(function, *arguments)

    def send_work(self, work: bytes) -> Future[None]:
        """Send a run's pickled work, with this process's folder, environment and import path."""
        variables = os.environ | ONE_THREAD
        return self.submit(serving.receive, work, str(Path.cwd()), variables, sys.path)

    def show_notes(self) -> None:
        """Log what the worker has logged since the last call."""
        try:
            while self.notes.poll():
                logging.getLogger(__name__).info(self.notes.recv())
        except (EOFError, OSError):
            return  # it has died, which its trial will tell

    def stop(self) -> None:
        """End the worker at once, with any process that it has started."""
        self._kill()
        self.executor.shutdown()
        self.lifeline.close()
        self.notes.close()

    def _kill(self) -> None:
        if not self.killed:  # later on, its number may be another process's
            self.killed = True
            lifetime.kill_group(self.pid)


def start_spares(count: int) -> None:
    """Start workers early, so that they load their libraries while the caller reads the data."""
    for _ in range(count - len(_spares)):
        _add_spare(WorkerProcess())


def take() -> WorkerProcess:
    """A spare worker, or else a new one."""
    for worker in list(_spares):
        if _claim(worker):
            return worker
    return WorkerProcess()


def keep(worker: WorkerProcess) -> None:
    """Hold an idle worker for a while, so that the next run need not start one."""
    try:
        worker.submit(serving.release)
    except BrokenExecutor:
        worker.stop()
    else:
        _add_spare(worker)


def _add_spare(worker: WorkerProcess) -> None:
    timer = threading.Timer(IDLE_SECONDS, _stop_spare, [worker])
    timer.daemon = True
    _spares[worker] = timer
    timer.start()


def stop_spares() -> None:
    for worker in list(_spares):
        _stop_spare(worker)


def _stop_spare(worker: WorkerProcess) -> None:
    if _claim(worker):
        worker.stop()


def _claim(worker: WorkerProcess) -> bool:
    """Take a worker off the spares. False if another thread was first, or this is a fork."""
    timer = _spares.pop(worker, None)
    if timer is None or worker.parent_pid != os.getpid():
        return False
    timer.cancel()
    return True


@functools.cache
def _start_trackers() -> None:
    """Start the processes that free loky's semaphores if we are killed, and have them keep quiet.

    They take no settings but the environment's, which is changed for that moment.
    """
    variables = START_ENVIRONMENT | {"PYTHONWARNINGS": "ignore:resource_tracker"}
    earlier = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        with lifetime.children_ignore_interrupts():
            spawn.get_preparation_data("worker", init_main_module=False)
    finally:
        for name in variables.keys() - earlier.keys():
            os.environ.pop(name, None)
        os.environ.update(earlier)


@contextmanager
def _allowing_children() -> Iterator[None]:
    """Let a worker of the caller's `multiprocessing.Pool` start processes.

    Python forbids that in case they outlive it, which ours cannot.
    """
    caller = multiprocessing.current_process()
    was_daemon = caller.daemon
    caller.daemon = False
    try:
        yield
    finally:
        caller.daemon = was_daemon
