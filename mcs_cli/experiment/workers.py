"""Worker processes on this machine."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, Protocol

from mcs_cli.experiment.plan import Case
from mcs_cli.experiment.trial import Finished, Task, run_task
from mcs_cli.experiment.warm_up import warm_up

FORKS = sys.platform == "linux"
STOPS = {signal.SIGINT, signal.SIGTERM}
QUEUED = 2  # tasks per worker, so that it never waits for the parent
DIED = "its worker process died, perhaps for want of memory"


class Workers(Protocol):
    @property
    def full(self) -> bool: ...

    def submit(self, task: Task) -> None: ...

    def collect(self) -> tuple[Task, Finished]:
        """Wait for any one submitted task."""

    def close(self) -> None: ...


class LocalWorkers:
    """Each worker has an executor of its own, so its death fails one known task and no other.

    Workers start only when there is work. On Linux they are forked: that takes milliseconds,
    and gives them the datasets and the compiled kernels without copying.
    """

    def __init__(self, cases: list[Case], jobs: int | None) -> None:
        self.cases, self.jobs = cases, jobs
        self.queues: dict[Any, deque[tuple[Task, Future[Finished]]]] = {}

    @property
    def full(self) -> bool:
        return len(self.queues) == self.jobs and all(len(q) >= QUEUED for q in self.queues.values())

    def submit(self, task: Task) -> None:
        from joblib import cpu_count

        self.jobs = self.jobs or cpu_count()
        if len(self.queues) < self.jobs and all(self.queues.values()):
            if not self.queues:
                warm_up(self.cases[task.case].methods.values())
            self.queues[self._start()] = deque()
        executor = min(self.queues, key=lambda executor: len(self.queues[executor]))
        with _holding_signals():  # a first task starts the worker, which must not hear them yet
            try:
                future = executor.submit(_run, task)
            except BrokenExecutor as error:
                future = Future()
                future.set_exception(error)
            self.queues[executor].append((task, future))

    def collect(self) -> tuple[Task, Finished]:
        heads = {queue[0][1]: executor for executor, queue in self.queues.items() if queue}
        future = wait(heads, return_when=FIRST_COMPLETED).done.pop()
        executor = heads[future]
        task, _ = self.queues[executor].popleft()
        try:
            return task, future.result()
        except BrokenExecutor:
            executor.shutdown()
            for waiting, _ in self.queues.pop(executor):
                self.submit(waiting)
            return task, Finished(errors=dict.fromkeys(task.methods, DIED))

    def close(self) -> None:
        for executor, queue in self.queues.items():
            # loky's thread crashes if it is stopped before it has passed every task on.
            while not all(future.running() or future.done() for _, future in queue):
                time.sleep(0.001)
            executor.shutdown(kill_workers=True)

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        # loky replaces a worker that has grown, between tasks. That loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        context = multiprocessing.get_context("fork") if FORKS else None
        arguments = (self.cases, os.getpid())
        return ProcessPoolExecutor(1, context=context, initializer=_prepare, initargs=arguments)


@contextlib.contextmanager
def _holding_signals() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOPS) if FORKS else ()
    try:
        yield
    finally:
        if FORKS:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


_cases: list[Case] = []


def _prepare(cases: list[Case], parent: int) -> None:
    _cases[:] = cases
    gc.freeze()  # a collection would otherwise copy every page that came from the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if FORKS:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOPS)
    os.dup2(2, 1)  # whatever a member prints must stay out of the results
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run(task: Task) -> Finished:
    return run_task(_cases, task)
