"""What runs inside a local worker process, in the order in which it is called."""

import atexit
import contextlib
import functools
import gc
import logging
import math
import os
import pickle
import sys
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import joblib
from joblib.externals.loky import process_executor

from mcs_cli.core.arrays import keep_freed_memory
from mcs_cli.experiment import lifetime

if TYPE_CHECKING:
    from mcs_cli.data.dataset import Dataset
    from mcs_cli.experiment.tasks import SharedWork, Task, TaskResult

STDIN = 0
STDOUT = 1
STDERR = 2
_received: list[bytes] = []  # the work of the current run, until a trial first needs it
_datasets: dict[int, "Dataset"] = {}  # the one that was last sent, by its case's index


class _Relay(logging.Handler):
    """Sends the package's notes to the parent, which shows them."""

    def __init__(self, notes: Connection) -> None:
        super().__init__()
        self.notes = notes

    def emit(self, record: logging.LogRecord) -> None:
        self.notes.send(record.getMessage())


def set_up(lifeline: Connection, notes: Connection) -> None:
    """Tie a new process to its parent, and redirect its streams and its log."""
    lifetime.end_with_parent(lifeline)
    with contextlib.suppress(OSError):  # a program with a window may have no streams
        os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
        os.dup2(STDERR, STDOUT)  # whatever a member prints stays out of the results
    logging.getLogger("mcs_cli").addHandler(logging.NullHandler())
    compiler_log = logging.getLogger("mcs_cli.core.jit")
    compiler_log.setLevel(logging.INFO)
    compiler_log.addHandler(_Relay(notes))
    # loky would take a large dataset for a leak, and swap the worker for one without the work.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    atexit.register(os._exit, 0)  # nobody need wait while the libraries are unloaded


def load_libraries() -> None:
    """Import what every trial needs, and start numba."""
    gc.disable()  # collecting among the libraries' own objects would take a third of starting
    from mcs_cli.core.jit import start_numba
    from mcs_cli.experiment import trial  # noqa: F401

    start_numba()
    keep_freed_memory()
    gc.freeze()
    gc.enable()


def receive(work: bytes, folder: str, variables: dict[str, str], path: list[str]) -> None:
    """Take a run's work, with the caller's folder, environment and import path as they now are."""
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path[:] = path
    _received[:] = [work]


def run(task: "Task") -> "TaskResult":
    """Run one task of the work that was last received."""
    from mcs_cli.experiment.tasks import run_task

    if task.dataset is None:
        task = replace(task, dataset=_datasets[task.case_index])
    else:
        _datasets.clear()
        _datasets[task.case_index] = task.dataset
    try:
        # Trials already fill the cores, so a member's own `n_jobs` starts no more processes.
        with joblib.parallel_config(backend="sequential"):
            return run_task(_work(), task)
    finally:
        if sys.stdout is not None:
            sys.stdout.flush()


def release() -> None:
    """Let go of a finished run's data, and of its folder, which Windows could not delete."""
    _received.clear()
    _datasets.clear()
    _work.cache_clear()
    os.chdir(sys.prefix)


@functools.cache
def _work() -> "SharedWork":
    """The received work. Unpickling may run users' code, so a fault in it must fail a trial."""
    work: SharedWork = pickle.loads(_received[0])
    _received.clear()
    return work
