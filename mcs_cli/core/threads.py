"""Fitting one system's members side by side. The kernels release the GIL, so threads do."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
THREAD_VARIABLES = (*BLAS_VARIABLES, "OMP_NUM_THREADS")  # Arrow's reader also obeys the last one
# A worker's environment. Trials already fill the cores, and sums must not depend on the number of
# threads.
ONE_THREAD = dict.fromkeys(THREAD_VARIABLES, "1")


class Mapper(Protocol):
    """A function like the built-in `map`, which may spread the calls over threads."""

    def __call__(
        self, function: Callable[[Item], Result], items: Iterable[Item], /
    ) -> Iterable[Result]: ...


def serial_map(function: Callable[[Item], Result], items: Iterable[Item], /) -> Iterable[Result]:
    """The mapper that makes its calls one after another, in the caller's thread."""
    return map(function, items)


def cores() -> int:
    """How many cores this process may use, within its affinity and its container's quota."""
    import joblib

    return joblib.cpu_count()


@contextmanager
def threads(jobs: int | None, interruptible: bool = False) -> Iterator[Mapper]:
    """Yield a mapper that uses `jobs` threads; -1 is one for each core, and None is no threads.

    If `interruptible`, the caller's own thread only waits, and so hears Ctrl-C at once.
    """
    count = _thread_count(jobs)
    if count <= 1 and not interruptible:
        yield serial_map
        return
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(max(1, count))
    try:
        yield executor.map
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no member


def _thread_count(jobs: int | None) -> int:
    """`jobs` read as scikit-learn reads `n_jobs`: -1 is all cores, and -2 is all but one."""
    if jobs is None:
        return 1
    if jobs > 0:
        return jobs
    return cores() + 1 + jobs
