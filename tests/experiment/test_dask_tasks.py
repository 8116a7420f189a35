"""How tasks are sent to a cluster. Stand-ins take the place of Dask's client and of the clock."""

import contextlib
import logging
import os
import runpy
import sys
from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from small_plans import case_of

from mcs_cli import InputError
from mcs_cli.experiment import environment
from mcs_cli.experiment.tasks import CaseWork, SharedWork, Task

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("mcs_cli.experiment.cluster")

WORK = SharedWork(cases=[], metrics={"mine": len})


class Client:
    """A client whose workers are this process, and run a task when the test says so."""

    def __init__(self):
        self.status = "running"
        self.workers = 2
        self.times_counted = 0
        self.plugins = {}
        self.calls = {}  # by future
        self.now = 100.0
        self.events = {}  # what happens at each time

    def connect(self, address, **options):
        self.options = options
        return self

    def run(self, function, *arguments):
        function(*arguments)

    def register_plugin(self, plugin):
        self.plugins[plugin.name] = plugin
        plugin.setup(worker=None)

    def unregister_worker_plugin(self, name):
        self.plugins.pop(name).teardown(worker=None)

    def submit(self, function, *arguments, pure):
        assert not pure  # or Dask would hash each task's arrays for its key
        future = Future()
        self.calls[future] = lambda: function(*arguments)
        return future

    def future(self, number):
        return list(self.calls)[number]

    def finish(self, number):
        future = self.future(number)
        future.set_result(self.calls[future]())

    def nthreads(self):
        self.times_counted += 1
        return dict.fromkeys(range(self.workers), 1)

    def as_current(self):
        return contextlib.nullcontext()

    def wait(self, futures, timeout, return_when):
        self.now += timeout
        if self.now > 200:
            pytest.fail("the caller would wait for ever")
        if self.now not in self.events:
            raise TimeoutError
        self.events[self.now]()

    def close(self, timeout):
        self.status = "closed"


@pytest.fixture
def client(monkeypatch, caplog):
    client = Client()
    for name in ("distributed", "distributed.client"):
        caplog.set_level(logging.INFO, name)  # which puts the level back afterwards
    monkeypatch.setattr(distributed, "Client", client.connect)
    monkeypatch.setattr(distributed, "wait", client.wait)
    monkeypatch.setattr(cluster, "time", SimpleNamespace(monotonic=lambda: client.now))
    monkeypatch.setattr(cluster, "_delivered", {})
    monkeypatch.setattr(cluster, "run_task", lambda work, task: (work, task.case_index))
    client.prepared = []
    monkeypatch.setattr(cluster, "threadpool_limits", client.prepared.append)
    monkeypatch.setattr(cluster, "keep_freed_memory", lambda: client.prepared.append("memory"))
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        monkeypatch.setenv(name, "4")
    cluster._prepare_process.cache_clear()
    return client


def connected(tasks=0, work=WORK):
    workers = cluster.ClusterWorkers(work, "stand-in", patience=3)
    submit(workers, range(tasks))
    return workers


def submit(workers, numbers):
    for number in numbers:
        workers.submit(Task(number, None, {"A": None}, {}))


def test_connecting_takes_ten_seconds_at_most_and_leaves_dask_quiet_and_without_a_default(client):
    connected()
    assert client.options == {"timeout": 10, "set_as_default": False}
    assert not logging.getLogger("distributed.client").isEnabledFor(logging.ERROR)


def test_tasks_run_on_the_delivered_work_which_is_unpickled_once(client):
    workers = connected(tasks=2)
    client.finish(1)
    task, (work, number) = workers.collect()
    assert (task.case_index, work, number) == (1, WORK, 1)
    client.events[103] = lambda: client.finish(0)
    task, (same_work, number) = workers.collect()
    assert (task.case_index, number) == (0, 0)
    assert same_work is work


def test_a_worker_is_limited_to_one_thread_before_its_first_task(client):
    connected(tasks=2)
    client.finish(0)
    client.finish(1)
    assert client.prepared == [1, "memory"]
    assert os.environ["OMP_NUM_THREADS"] == "1"


@pytest.mark.parametrize(("worker_count", "room"), [(0, 1), (1, 1), (3, 3)])
def test_there_is_room_for_one_task_on_each_worker(client, worker_count, room):
    client.workers = worker_count
    workers = connected(tasks=room - 1)
    assert not workers.full
    submit(workers, [9])
    assert workers.full


def test_workers_are_counted_twice_a_second_at_most(client):
    workers = connected(tasks=1)
    counts = []
    for client.now in (100.4, 100.6, 101.0, 101.2):
        submit(workers, [0])
        counts.append(client.times_counted)
    assert counts == [1, 2, 2, 3]


def test_a_task_that_kills_its_workers_fails_alone(client):
    workers = connected(tasks=1)
    client.future(0).set_exception(distributed.KilledWorker("task", None, 3))
    _, result = workers.collect()
    assert result.errors == {"A": "its worker process died, perhaps for want of memory"}


def test_patience_is_counted_from_when_a_worker_was_last_seen(client):
    workers = connected(tasks=1)
    client.events[111] = lambda: setattr(client, "workers", 0)
    with pytest.raises(InputError, match=r"^the cluster at stand-in has had no worker for 3 s"):
        workers.collect()
    assert client.now == 114


def test_whatever_dask_raises_becomes_one_short_error(client):
    workers = connected(tasks=1)
    client.future(0).set_exception(OSError("gone"))
    with pytest.raises(InputError, match=r"cannot use the scheduler at stand-in \(OSError: gone"):
        workers.collect()


def test_closing_takes_the_work_off_the_workers(client):
    connected().close()
    assert (client.status, cluster._delivered) == ("closed", {})


def test_closing_asks_nothing_of_a_lost_scheduler(client):
    workers = connected()
    client.status = "connecting"
    workers.close()
    assert (client.status, len(client.plugins)) == ("closed", 1)


def test_a_worker_with_another_version_is_refused_and_the_client_is_closed(client, monkeypatch):
    def run_with_older_numpy(function, *arguments):
        monkeypatch.setitem(environment.versions(), "numpy", "0.1")
        function(*arguments)

    client.run = run_with_older_numpy
    with pytest.raises(InputError, match=r"^a worker has numpy version 0\.1, where this machine"):
        connected()
    assert client.status == "closed"


def test_a_worker_that_joins_later_must_have_the_same_version_of_a_members_package(
    client, monkeypatch
):
    def guess(features):
        return features

    guess.__module__ = "guessing.members"
    package = SimpleNamespace(__version__="1.0", __spec__=None)
    monkeypatch.setitem(sys.modules, "guessing", package)
    case = case_of(member=guess)
    connected(tasks=1, work=SharedWork([CaseWork(case.methods, case.treatments)], {}))
    package.__version__ = "2.0"
    with pytest.raises(InputError, match=r"guessing version 2\.0, where this machine has 1\.0"):
        client.finish(0)


def test_without_dask_the_extra_to_install_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="install mcs with its `dask` extra"):
        runpy.run_path(cluster.__file__)
