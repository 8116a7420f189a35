"""How tasks are shared among local workers. Stand-ins take the place of the processes."""

import pickle
import threading
from concurrent import futures
from concurrent.futures import BrokenExecutor, Future

import pytest

from mcs_cli import InputError
from mcs_cli.experiment import processes, workers
from mcs_cli.experiment.tasks import SharedWork, Task, TaskResult
from mcs_cli.experiment.workers import LocalWorkers, packed

WORK = SharedWork(cases=[], metrics={"mine": len})
DIED = "its worker process died, perhaps for want of memory"


class Process:
    """A worker process that does nothing until the test says so."""

    def __init__(self, dead):
        self.dead = dead
        self.ready = Future()
        self.futures = {}  # by the task's number
        self.fate = None
        self.notes_shown = False

    def send_work(self, work):
        if self.dead:
            raise BrokenExecutor
        self.work = pickle.loads(work)
        return self.ready

    def submit(self, function, task):
        if self.dead:
            raise BrokenExecutor
        self.futures[task.case_index] = Future()
        return self.futures[task.case_index]

    def finish(self, number):
        self.futures[number].set_result(f"result {number}")

    def show_notes(self):
        self.notes_shown = True

    def stop(self):
        self.fate = "stopped"

    def keep(self):
        self.fate = "kept"


class Machine:
    """The processes that were started, and what is to happen while the caller waits."""

    def __init__(self):
        self.processes = []
        self.kills_new_processes = False
        self.events = []
        self.waits = 0

    def take(self):
        self.processes.append(Process(dead=self.kills_new_processes))
        return self.processes[-1]

    def wait(self, awaited, timeout, return_when):
        self.waits += 1
        assert self.waits < 50, "the caller would wait for ever"
        assert awaited, "nothing would wake the caller"
        if not any(future.done() for future in awaited):
            self.events.pop(0)()
        return {future for future in awaited if future.done()}, None

    def finish_starting(self):
        for process in self.processes:
            if not process.ready.done():
                process.ready.set_result(None)

    def queues(self):
        return [list(process.futures) for process in self.processes]


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(processes, "take", machine.take)
    monkeypatch.setattr(processes, "keep", Process.keep)
    monkeypatch.setattr(futures, "wait", machine.wait)
    return machine


def local(jobs, caller_helps=False, reusable=True):
    return LocalWorkers(WORK, jobs, caller_helps=caller_helps, reusable=reusable)


def submit(pool, numbers):
    for number in numbers:
        pool.submit(Task(number, None, {"A": None, "B": None}, {}))


def collect(pool):
    task, result = pool.collect()
    return task.case_index, result


def started(machine, jobs, tasks, **options):
    """Workers that all became ready just before the last of these tasks came."""
    pool = local(jobs, **options)
    submit(pool, range(tasks - 1))
    machine.finish_starting()
    submit(pool, [tasks - 1])
    return pool


def test_a_process_is_started_for_each_task_up_to_the_number_of_jobs(machine):
    pool = local(jobs=3)
    counts = []
    for number in range(5):
        submit(pool, [number])
        counts.append(len(machine.processes))
    assert counts == [1, 2, 3, 3, 3]
    assert machine.queues() == [[], [], []]
    assert machine.processes[2].work == WORK


def test_a_task_gets_a_new_process_if_the_others_are_busy(machine):
    started(machine, jobs=3, tasks=2)
    assert machine.queues() == [[0], []]


def test_the_workers_are_full_with_six_waiting_tasks_for_each_job(machine):
    pool = local(jobs=2)
    submit(pool, range(11))
    assert not pool.full
    submit(pool, [11])
    assert pool.full


@pytest.mark.parametrize(
    ("tasks", "queues"),
    [(30, [[0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9, 11]]), (5, [[0, 2], [1]]), (3, [[0], [1]])],
)
def test_queues_hold_six_tasks_at_most_and_shorten_towards_the_end(machine, tasks, queues):
    started(machine, jobs=2, tasks=tasks)
    assert machine.queues() == queues


def test_a_worker_that_is_still_starting_holds_up_no_other(machine):
    pool = local(jobs=2)
    submit(pool, range(2))
    machine.processes[1].ready.set_result(None)
    submit(pool, [2])
    assert machine.queues() == [[], [0]]


def test_collecting_waits_for_a_start_and_then_for_the_task_and_shows_notes(machine):
    pool = local(jobs=1)
    submit(pool, [0])
    (process,) = machine.processes
    machine.events = [machine.finish_starting, lambda: None, lambda: process.finish(0)]
    assert collect(pool) == (0, "result 0")
    assert process.notes_shown


def test_the_result_from_the_shortest_queue_comes_first(machine):
    pool = started(machine, jobs=2, tasks=5)
    machine.processes[0].finish(0)
    machine.processes[1].finish(1)
    assert [collect(pool), collect(pool)] == [(1, "result 1"), (0, "result 0")]
    assert machine.queues() == [[0, 2], [1, 3]]


def test_an_idle_worker_is_not_waited_for(machine):
    pool = started(machine, jobs=2, tasks=3)
    first, second = machine.processes
    machine.events = [lambda: first.finish(0), lambda: first.finish(2), lambda: second.finish(1)]
    assert [collect(pool)[0] for _ in range(3)] == [0, 2, 1]


def test_a_death_fails_one_task_and_the_rest_go_to_a_new_process_in_order(machine):
    pool = started(machine, jobs=1, tasks=6)
    assert machine.queues() == [[0, 1, 2]]
    machine.processes[0].futures[0].set_exception(BrokenExecutor())
    assert collect(pool) == (0, TaskResult(errors={"A": DIED, "B": DIED}))
    assert machine.processes[0].fate == "stopped"

    machine.events = [machine.finish_starting, lambda: machine.processes[1].finish(1)]
    assert collect(pool) == (1, "result 1")
    assert machine.queues()[1] == [1, 2, 3]


def test_any_other_error_fails_its_task_and_spares_the_worker(machine):
    pool = started(machine, jobs=1, tasks=2)
    machine.processes[0].futures[0].set_exception(KeyError("x"))
    assert collect(pool)[1].errors == {"A": "KeyError: 'x'", "B": "KeyError: 'x'"}
    assert machine.processes[0].fate is None


def test_a_worker_that_died_idle_is_replaced_and_fails_nothing(machine):
    pool = local(jobs=1)
    submit(pool, [0])
    machine.finish_starting()
    machine.processes[0].dead = True
    submit(pool, [1])
    assert [process.fate for process in machine.processes] == ["stopped", None]
    machine.finish_starting()
    submit(pool, [2])
    assert machine.queues() == [[], [0, 1]]


def test_a_worker_found_dead_with_a_task_still_fails_that_task(machine):
    pool = started(machine, jobs=1, tasks=2)
    (process,) = machine.processes
    process.dead = True
    submit(pool, [2, 3])
    process.futures[0].set_exception(BrokenExecutor())
    assert collect(pool) == (0, TaskResult(errors={"A": DIED, "B": DIED}))


def test_the_third_process_to_die_while_starting_ends_a_run_of_one_job(machine):
    pool = local(jobs=1)
    submit(pool, [0])
    machine.events = [lambda: machine.processes[-1].ready.set_exception(BrokenExecutor())] * 9
    with pytest.raises(InputError, match="no worker could be started; check the free memory"):
        pool.collect()
    assert [process.fate for process in machine.processes] == ["stopped"] * 3


def test_the_sixth_process_that_takes_no_work_ends_a_run_of_two_jobs(machine):
    machine.kills_new_processes = True
    with pytest.raises(InputError, match="no worker could be started"):
        submit(local(jobs=2), range(9))
    assert [process.fate for process in machine.processes] == ["stopped"] * 6


@pytest.mark.parametrize(("reusable", "idle_fate"), [(True, "kept"), (False, "stopped")])
def test_closing_keeps_only_an_idle_worker_that_may_be_used_again(machine, reusable, idle_fate):
    started(machine, jobs=2, tasks=2, reusable=reusable).close()
    assert [process.fate for process in machine.processes] == ["stopped", idle_fate]
    assert all(process.notes_shown for process in machine.processes)


def test_a_helping_caller_is_one_of_the_jobs_and_closing_does_not_wait_for_it(machine, monkeypatch):
    begun = []
    running = threading.Event()
    released = threading.Event()
    ended = threading.Event()

    def run_task(work, task):
        begun.append((work, task.case_index))
        running.set()
        released.wait(5)
        ended.set()

    monkeypatch.setattr(workers, "run_task", run_task)
    monkeypatch.setattr(workers, "keep_freed_memory", lambda: None)
    pool = local(jobs=2, caller_helps=True)
    pool.workers[0].ready.result()
    submit(pool, range(9))
    assert running.wait(5)
    pool.close()
    assert not ended.is_set()
    released.set()
    pool.thread.shutdown()
    assert begun == [(WORK, 0)]  # the tasks that were queued behind it are given up
    assert [process.fate for process in machine.processes] == ["kept"]


def test_work_that_cannot_be_pickled_is_refused():
    with pytest.raises(InputError, match="leave out what cannot be pickled"):
        packed(SharedWork([], {"mine": threading.Lock()}))
