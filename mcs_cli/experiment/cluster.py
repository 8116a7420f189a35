"""Workers on a dask.distributed cluster. They need mcs installed, and no shared disk."""

import contextlib
import functools
import importlib
import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from mcs_cli.core.arrays import keep_freed_memory
from mcs_cli.core.errors import InputError, describe_error
from mcs_cli.core.threads import ONE_THREAD
from mcs_cli.experiment import environment
from mcs_cli.experiment.tasks import SharedWork, Task, TaskResult, run_task
from mcs_cli.experiment.workers import DIED, failed, packed

try:
    import distributed
except ImportError:
    raise InputError("--scheduler needs Dask; install mcs with its `dask` extra") from None

CONNECT_SECONDS = 10
CLOSE_SECONDS = 2
POLL_SECONDS = 1  # how long to wait for a task before looking whether any worker is left
RECOUNT_SECONDS = 0.5  # counting the workers is a call to the scheduler, so it is done sparingly

# On a worker: each run's work and each dataset in use, by name, pickled until it is first needed.
_delivered: dict[str, Any] = {}
_one_at_a_time = threading.Lock()  # warning filters belong to the whole process


class _Delivery(distributed.WorkerPlugin):
    """Hands the methods, or a dataset, once to every worker, also to one that joins later."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self.content = content

    def setup(self, worker: distributed.Worker) -> None:
        _delivered[self.name] = self.content

    def teardown(self, worker: distributed.Worker) -> None:
        _delivered.pop(self.name, None)


class ClusterWorkers:
    """Runs tasks through the scheduler at `address`.

    `patience` is how many seconds the cluster may be without any worker.
    """

    def __init__(self, work: SharedWork, address: str, patience: float) -> None:
        for name in ("distributed", "distributed.client"):  # their failures are reported here
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self.address = address
        self.patience = patience
        self.name = f"mcs-{secrets.token_hex(8)}"
        self.versions = _required_versions(work)
        self.running: dict[distributed.Future, Task] = {}
        self.delivered_cases: set[int] = set()  # those whose datasets the workers have
        self.worker_count = 0
        self.counted_at = 0.0
        with self._scheduler_errors():
            self.client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        try:
            with self._scheduler_errors():
                self.client.run(_check_versions, self.versions)
                self.client.register_plugin(_Delivery(self.name, packed(work)))
        except InputError:
            self.close()
            raise

    @property
    def full(self) -> bool:
        # A task queued on a worker that dies shares the blame for it, so none is queued.
        return len(self.running) >= max(1, self.worker_count)

    def submit(self, task: Task) -> None:
        with self._scheduler_errors():
            self._count_workers()
            if task.case_index not in self.delivered_cases:
                self._deliver_dataset(task)
            sent = task.without_dataset()
            future = self.client.submit(_run, self.name, self.versions, sent, pure=False)
        self.running[future] = task

    def _deliver_dataset(self, task: Task) -> None:
        """Hand a task's dataset to the workers, and take back those that are done with."""
        in_use = {running.case_index for running in self.running.values()}
        self._take_back(self.delivered_cases - in_use)
        name = _dataset_name(self.name, task.case_index)
        content = cloudpickle.dumps(task.with_bare_dataset().dataset)
        self.client.register_plugin(_Delivery(name, content))
        self.delivered_cases.add(task.case_index)

    def _take_back(self, cases: set[int]) -> None:
        for case_index in cases:
            self.client.unregister_worker_plugin(_dataset_name(self.name, case_index))
        self.delivered_cases = self.delivered_cases - cases

    def collect(self) -> tuple[Task, TaskResult]:
        with self._scheduler_errors():
            future = self._wait_for_any()
            task = self.running.pop(future)
            try:
                return task, future.result()
            except distributed.KilledWorker:
                return task, failed(task, DIED)

    def close(self) -> None:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            if self.client.status == "running":
                self._take_back(self.delivered_cases)
                self.client.unregister_worker_plugin(self.name)
        with contextlib.suppress(Exception):
            self.client.close(timeout=CLOSE_SECONDS)

    def _wait_for_any(self) -> distributed.Future:
        """The first running task to finish. Raises if the cluster is too long without workers."""
        worker_last_seen = time.monotonic()
        while True:
            for future in self.running:
                if future.done():
                    return future
            with contextlib.suppress(TimeoutError), self.client.as_current():
                distributed.wait(list(self.running), POLL_SECONDS, return_when="FIRST_COMPLETED")
            if self._count_workers():
                worker_last_seen = time.monotonic()
            elif time.monotonic() - worker_last_seen > self.patience:
                raise InputError(
                    f"the cluster at {self.address} has had no worker for {self.patience:g} s; "
                    "start some (a trial may have killed them), or set --patience higher"
                )

    def _count_workers(self) -> int:
        """The number of workers, which the scheduler is asked for unless the count is recent."""
        if time.monotonic() - self.counted_at > RECOUNT_SECONDS:
            self.worker_count = len(self.client.nthreads())
            self.counted_at = time.monotonic()
        return self.worker_count

    @contextlib.contextmanager
    def _scheduler_errors(self) -> Iterator[None]:
        """Turn whatever Dask raises in the block into one short error."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # Dask reports a lost scheduler in many ways
            raise InputError(
                f"cannot use the scheduler at {self.address} ({describe_error(error)}); check that "
                "it is running, and that it and its workers have this version of mcs"
            ) from None


def _required_versions(work: SharedWork) -> dict[str, str]:
    """The versions here of mcs, of its libraries, and of those that the methods come from."""
    components = []
    for case in work.cases:
        for method in case.methods.values():
            components += method.parts
    return environment.versions() | environment.outside_versions(components)


def _check_versions(required: dict[str, str]) -> None:
    """On a worker: refuse to compute with other versions than the caller has."""
    installed = environment.versions()
    for name, required_version in required.items():
        version = installed.get(name)
        if version is None:  # a package that some method comes from
            version = getattr(importlib.import_module(name), "__version__", None)
        if str(version) != required_version:
            raise InputError(
                f"a worker has {name} version {version}, where this machine has "
                f"{required_version}; install the same versions on all workers"
            )


def _run(run_name: str, versions: dict[str, str], task: Task) -> TaskResult:
    """On a worker: run one task of the work that was delivered under this name."""
    _check_versions(versions)
    with _one_at_a_time:
        work = _unpickled(run_name)
        dataset = _unpickled(_dataset_name(run_name, task.case_index))
        _prepare_process()
        return run_task(work, replace(task, dataset=dataset))


def _dataset_name(run_name: str, case_index: int) -> str:
    return f"{run_name}-{case_index}"


def _unpickled(name: str) -> Any:
    """On a worker: what was delivered under this name, which is unpickled once."""
    if isinstance(_delivered[name], bytes):
        _delivered[name] = cloudpickle.loads(_delivered[name])
    return _delivered[name]


@functools.cache
def _prepare_process() -> None:
    # threadpoolctl reaches the libraries that are loaded; the variables reach the rest.
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    keep_freed_memory()
