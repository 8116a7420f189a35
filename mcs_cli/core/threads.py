"""Training one system's members side by side. The kernels release the GIL, so threads do."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from mcs_cli.pools.training import Mapper


@contextmanager
def threads(jobs: int | None) -> Iterator[Mapper]:
    """A `map` over that many threads; -1 is one for each core, and None is no threads."""
    if jobs in (None, 1):
        yield map
        return
    from joblib import Parallel, delayed

    def mapper(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
        return parallel(map(delayed(function), items))

    with Parallel(jobs, backend="threading") as parallel:
        yield mapper
