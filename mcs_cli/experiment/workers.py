"""Sharing a run's trials among the workers on this machine."""

import functools
import math
from collections import deque
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from typing import Any, Protocol

from mcs_cli.core.arrays import keep_freed_memory
from mcs_cli.core.errors import InputError, blaming, describe_error
from mcs_cli.experiment import processes, serving
from mcs_cli.experiment.tasks import SharedWork, Task, TaskResult, run_task

MOST_QUEUED = 6  # tasks per worker at most, so that it has work while the parent writes results
MOST_FAILED_STARTS = 3  # rounds of workers that may die before their first task
NOTE_SECONDS = 0.2  # how long a worker's note may wait to be shown
DIED = "its worker process died, perhaps for want of memory"


class Workers(Protocol):
    """What runs a plan's tasks: processes on this machine, or a cluster."""

    @property
    def full(self) -> bool:
        """Whether a task must be collected before another is submitted."""

    def submit(self, task: Task) -> None:
        """Queue a task, without waiting for it."""

    def collect(self) -> tuple[Task, TaskResult]:
        """Wait for any one submitted task."""

    def close(self) -> None:
        """Give up the unfinished tasks, and release the workers."""


def packed(work: SharedWork) -> bytes:
    """Pickle a run's work, with users' functions and classes by value."""
    import cloudpickle

    with blaming("sending the methods to the workers", "leave out what cannot be pickled"):
        return cloudpickle.dumps(work)


def failed(task: Task, reason: str) -> TaskResult:
    """The result of a task whose methods all failed for one reason."""
    return TaskResult(errors=dict.fromkeys(task.methods, reason))


@dataclass(eq=False)
class _Worker:
    """A process or a thread, with the tasks that it has been given, oldest first."""

    start: Callable[[Task], Future[TaskResult]]
    ready: Future[None]  # done once it has the run's work
    process: processes.WorkerProcess | None = None  # None for a thread of the caller
    tasks: deque[tuple[Task, Future[TaskResult]]] = field(default_factory=deque)
    case_index: int | None = None  # of the dataset that it was last sent

    def send(self, task: Task) -> Future[TaskResult]:
        """Queue a task. A process is sent a dataset once, and keeps it until it gets the next."""
        if self.process is None:
            return self.start(task)
        if task.case_index == self.case_index:
            return self.start(task.without_dataset())
        self.case_index = task.case_index
        return self.start(task.with_bare_dataset())

    @property
    def next_future(self) -> Future[TaskResult] | Future[None] | None:
        """What the worker will finish next: its start or its oldest task. None if it is idle."""
        if self.tasks:
            return self.tasks[0][1]
        if not self.ready.done():
            return self.ready
        return None

    def queue_length(self) -> int:
        return len(self.tasks)


class LocalWorkers:
    """Each worker takes its tasks in order, so its death fails one known task and no other.

    With `caller_helps`, one of the `jobs` is a thread of this process, which has its libraries
    loaded already. With `reusable`, workers that end the run idle are kept for the next.
    """

    def __init__(self, work: SharedWork, jobs: int, *, caller_helps: bool, reusable: bool) -> None:
        self.work = work
        self.jobs = jobs
        self.reusable = reusable
        self.backlog: deque[Task] = deque()  # tasks that no worker has yet
        self.workers: list[_Worker] = []
        self.failed_starts = 0
        self.thread = futures.ThreadPoolExecutor(1)
        if caller_helps:
            ready = self.thread.submit(keep_freed_memory)
            self.workers.append(_Worker(self._start_in_thread, ready))

    @property
    def full(self) -> bool:
        return len(self.backlog) >= MOST_QUEUED * self.jobs

    def submit(self, task: Task) -> None:
        self.backlog.append(task)
        self._hand_out()

    def collect(self) -> tuple[Task, TaskResult]:
        while True:
            self._hand_out()
            awaited: dict[Future[Any], _Worker] = {}
            # The shortest queue comes first, so that it is the first to be filled again.
            for worker in sorted(self.workers, key=_Worker.queue_length):
                if worker.process is not None:
                    worker.process.show_notes()
                future = worker.next_future
                if future is not None:
                    awaited[future] = worker
            done, _ = futures.wait(awaited, NOTE_SECONDS, futures.FIRST_COMPLETED)
            for future, worker in awaited.items():
                if future in done and worker.tasks:
                    return self._take_result(worker)

    def close(self) -> None:
        self.thread.shutdown(wait=False, cancel_futures=True)
        for worker in self.workers:
            if worker.process is None:
                continue
            worker.process.show_notes()
            if self.reusable and not worker.tasks:
                processes.keep(worker.process)
            else:
                worker.process.stop()

    @functools.cached_property
    def _packed_work(self) -> bytes:
        return packed(self.work)

    def _start_in_thread(self, task: Task) -> Future[TaskResult]:
        return self.thread.submit(run_task, self.work, task)

    def _hand_out(self) -> None:
        """Give tasks to the workers that are ready, and start more workers if some are left."""
        ready = self._ready_workers()
        starting_workers = len(self.workers) - len(ready)
        while self.backlog and ready:
            worker = min(ready, key=_Worker.queue_length)
            # Queues shorten towards the end, so that the workers finish together.
            room = min(MOST_QUEUED, math.ceil(len(self.backlog) / self.jobs))
            if worker.queue_length() >= room:
                break
            try:
                future = worker.send(self.backlog[0])
            except BrokenExecutor:
                ready.remove(worker)
                if not worker.tasks:  # otherwise `collect` finds which of them it died on
                    self._dismiss(worker)
            else:
                worker.tasks.append((self.backlog.popleft(), future))
        vacancies = self.jobs - len(self.workers)
        unclaimed_tasks = len(self.backlog) - starting_workers
        for _ in range(min(vacancies, unclaimed_tasks)):
            self._add_process()

    def _ready_workers(self) -> list[_Worker]:
        """The workers that have the run's work. Any that died before they had it are dismissed."""
        ready = []
        for worker in list(self.workers):
            if not worker.ready.done():
                continue
            error = worker.ready.exception()
            if error is None:
                ready.append(worker)
            else:
                self._dismiss(worker)
                self._count_failed_start(error)
        return ready

    def _add_process(self) -> None:
        """Take a spare process or a new one, and send it the run's work."""
        work = self._packed_work
        process = processes.take()
        try:
            ready = process.send_work(work)
        except BrokenExecutor as error:
            process.stop()
            self._count_failed_start(error)
            return
        start = functools.partial(process.submit, serving.run)
        self.workers.append(_Worker(start, ready, process))

    def _count_failed_start(self, error: BaseException) -> None:
        self.failed_starts += 1
        if self.failed_starts >= MOST_FAILED_STARTS * self.jobs:
            raise InputError("no worker could be started; check the free memory") from error

    def _take_result(self, worker: _Worker) -> tuple[Task, TaskResult]:
        """A worker's oldest task, which has ended, with what it gave."""
        task, future = worker.tasks.popleft()
        error = future.exception()
        if error is None:
            return task, future.result()
        if isinstance(error, BrokenExecutor):
            self._dismiss(worker)
            return task, failed(task, DIED)
        return task, failed(task, describe_error(error))

    def _dismiss(self, worker: _Worker) -> None:
        """Clear up after a dead worker. The tasks that it had not begun go to others."""
        self.workers.remove(worker)
        for task, _ in reversed(worker.tasks):
            self.backlog.appendleft(task)
        if worker.process is not None:
            worker.process.stop()
