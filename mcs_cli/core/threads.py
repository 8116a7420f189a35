"""Fitting one system's members side by side. The kernels release the GIL, so threads do."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

A = TypeVar("A")
B = TypeVar("B")
BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
THREAD_VARIABLES = (*BLAS_VARIABLES, "OMP_NUM_THREADS")  # which also holds Arrow's reader to one


class Mapper(Protocol):
    def __call__(self, function: Callable[[A], B], items: Iterable[A], /) -> Iterable[B]: ...


def in_turn(function: Callable[[A], B], items: Iterable[A], /) -> Iterable[B]:
    return map(function, items)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def threads(jobs: int | None, interruptible: bool = False) -> Iterator[Mapper]:
    """A `map` over that many threads; -1 is one for each core, and None is no threads.

    If `interruptible`, the caller's own thread only waits, and so hears Ctrl-C at once.
    """
    count = 1 if jobs is None else jobs if jobs > 0 else cores() + 1 + jobs
    if count <= 1 and not interruptible:
        yield in_turn
        return
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(max(1, count))
    try:
        yield executor.map
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no member
