"""Mapping over threads."""

import threading
from concurrent import futures

import pytest

from mcs_cli.core import threads


@pytest.mark.parametrize(
    ("jobs", "interruptible", "started"),
    [
        (None, False, []),
        (1, False, []),
        (2, False, [2]),
        (-1, False, [4]),
        (-2, False, [3]),
        (-9, False, []),
        (None, True, [1]),
        (-9, True, [1]),
    ],
)
def test_jobs_are_counted_as_scikit_learn_counts_them(monkeypatch, jobs, interruptible, started):
    counts = []
    executor = futures.ThreadPoolExecutor

    def counting_executor(count):
        counts.append(count)
        return executor(count)

    monkeypatch.setattr(futures, "ThreadPoolExecutor", counting_executor)
    monkeypatch.setattr(threads, "cores", lambda: 4)
    with threads.threads(jobs, interruptible) as mapper:
        assert list(mapper(abs, [-1, 2, -3])) == [1, 2, 3]
    assert counts == started


def test_one_job_runs_in_the_callers_thread():
    with threads.threads(1) as mapper:
        assert list(mapper(lambda _: threading.get_ident(), [0])) == [threading.get_ident()]


def test_leaving_waits_for_no_call_and_cancels_those_not_begun():
    begun = threading.Event()
    released = threading.Event()

    def hold(_):
        begun.set()
        return released.wait(5)

    with threads.threads(1, interruptible=True) as mapper:
        results = mapper(hold, range(2))
        begun.wait(5)
    released.set()
    assert next(results)
    with pytest.raises(futures.CancelledError):
        next(results)
