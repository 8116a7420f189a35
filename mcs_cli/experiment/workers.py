"""Worker processes on this machine."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any, Protocol

from mcs_cli.experiment.plan import Case
from mcs_cli.experiment.trial import Finished, Task, run_task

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
    and gives them the datasets and the loaded libraries without copying.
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
            self.queues[self._start()] = deque()
        executor = min(self.queues, key=lambda executor: len(self.queues[executor]))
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
        for executor in self.queues:
            executor.shutdown(kill_workers=True)

    def _start(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        context = multiprocessing.get_context("fork") if sys.platform == "linux" else None
        arguments = (self.cases, os.getpid(), not self.queues)
        return ProcessPoolExecutor(1, context=context, initializer=_prepare, initargs=arguments)


_cases: list[Case] = []


def _prepare(cases: list[Case], parent: int, first: bool) -> None:
    _cases[:] = cases
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(2, 1)  # whatever a member prints must stay out of the results
    logging.getLogger("mcs_cli.compiled.jit").disabled = not first  # one announcement is enough
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run(task: Task) -> Finished:
    return run_task(_cases, task)
