"""Worker processes on this machine."""

import contextlib
import os
import pickle
import queue
import signal
import sys
import threading
from collections import deque
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Protocol

from mcs_cli.core.errors import blaming, describe
from mcs_cli.core.threads import cores
from mcs_cli.experiment import fork_server
from mcs_cli.experiment.trial import Finished, Task, Work, run_task
from mcs_cli.experiment.warm_up import miniatures

QUEUED = 3  # tasks per worker, so that it never waits for the parent
DIED = "its worker process died, perhaps for want of memory"


class Workers(Protocol):
    @property
    def full(self) -> bool: ...

    def submit(self, task: Task) -> None: ...

    def collect(self) -> tuple[Task, Finished]:
        """Wait for any one submitted task."""

    def close(self) -> None: ...


def packed(work: Work) -> bytes:
    import cloudpickle

    with blaming("sending the methods to the workers", "leave out what cannot be pickled"):
        return cloudpickle.dumps(work)


class LocalWorkers:
    """Each worker takes its tasks in order, so its death fails one known task and no other."""

    def __init__(self, work: Work, jobs: int | None) -> None:
        self.work, self.jobs, self.packed = work, jobs if jobs and jobs > 0 else cores(), b""
        self.queues: dict[Connection, deque[Task]] = {}
        self.processes: dict[Connection, int] = {}

    @property
    def full(self) -> bool:
        return len(self.queues) == self.jobs and all(len(q) >= QUEUED for q in self.queues.values())

    def submit(self, task: Task) -> None:
        if len(self.queues) < self.jobs and all(self.queues.values()):
            self._start()
        worker = min(self.queues, key=lambda worker: len(self.queues[worker]))
        self.queues[worker].append(task)
        with contextlib.suppress(OSError):  # `collect` finds that it has died
            worker.send(task)

    def collect(self) -> tuple[Task, Finished]:
        ready = wait([worker for worker, tasks in self.queues.items() if tasks])
        worker = next(
            one for one in sorted(self.queues, key=lambda w: len(self.queues[w])) if one in ready
        )
        try:
            finished = worker.recv()
        except (EOFError, OSError):
            task, *waiting = self.queues.pop(worker)
            del self.processes[worker]
            worker.close()
            for other in waiting:
                self.submit(other)
            return task, Finished(errors=dict.fromkeys(task.methods, DIED))
        return self.queues[worker].popleft(), finished

    def close(self) -> None:
        for worker, process in self.processes.items():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
            worker.close()

    def _start(self) -> None:
        methods = (
            [] if self.packed else [m for case in self.work.cases for m in case.methods.values()]
        )
        self.packed = self.packed or packed(self.work)
        worker, self.processes[worker] = fork_server.fork_worker(miniatures(methods))
        self.queues[worker] = deque()
        with contextlib.suppress(OSError):
            worker.send((Path.cwd(), os.environ | fork_server.ONE_THREAD, sys.path))
            worker.send_bytes(self.packed)


class InProcess:
    """For a system that cannot fork."""

    def __init__(self, work: Work) -> None:
        self.work, self.tasks = work, list[Task]()

    @property
    def full(self) -> bool:
        return bool(self.tasks)

    def submit(self, task: Task) -> None:
        self.tasks.append(task)

    def collect(self) -> tuple[Task, Finished]:
        return self.tasks[-1], run_task(self.work, self.tasks.pop())

    def close(self) -> None:
        pass


def work(parent: Connection) -> None:
    """A worker's life. A thread takes tasks in, so neither side waits for the other to read."""
    folder, variables, sys.path[:] = parent.recv()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    content, tasks = parent.recv_bytes(), queue.SimpleQueue[bytes]()

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                tasks.put(parent.recv_bytes())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    given: Work | None = None
    while task := pickle.loads(tasks.get()):
        try:
            given, content = given or pickle.loads(content), b""
            finished = run_task(given, task)
        except Exception as error:
            finished = Finished(errors=dict.fromkeys(task.methods, describe(error)))
        sys.stdout.flush()
        parent.send(finished)
