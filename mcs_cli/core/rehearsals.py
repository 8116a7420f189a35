"""What a process may compile while it waits for a kernel that another is compiling.

Workers need the same kernels in the same order, so on a first run all but one would only wait. A
rehearsal calls some kernels on a tiny input, and so has them compiled before they are needed.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

Rehearsals = Mapping[str, Callable[[], None]]  # by the package whose kernels each one calls

_current: ContextVar[Rehearsals | None] = ContextVar("rehearsals", default=None)


@contextmanager
def while_waiting(rehearsals: Rehearsals | None) -> Iterator[None]:
    """Within the block, run these whenever a kernel is being compiled elsewhere."""
    token = _current.set(rehearsals)
    try:
        yield
    finally:
        _current.reset(token)


def rehearse_others(awaited_module: str, is_awaited: Callable[[], bool]) -> None:
    """Run the rehearsals of other packages than this module's, for as long as it is awaited."""
    rehearsals = _current.get() or {}
    with while_waiting(None):  # a rehearsal that must wait just waits
        for package, rehearse in rehearsals.items():
            if not awaited_module.startswith(package) and is_awaited():
                rehearse()
