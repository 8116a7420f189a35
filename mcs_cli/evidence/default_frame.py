"""The classes that a running member or rule works on: the frame of the mass functions it makes.

A plug-in cannot be left to name them all. The sets that it writes may mention only some, and a
member's sample may lack a class, yet "*" must mean every class or it would rule the others out.
"""

from collections.abc import Sequence
from contextvars import ContextVar

from mcs_cli.core.errors import InputError

_frame: ContextVar[Sequence[str]] = ContextVar("frame", default=())


class MassError(InputError):
    """Sets or numbers that make no mass function."""


def default_frame() -> Sequence[str]:
    """The classes of the member or rule that is running, by position. Outside one it is empty."""
    return _frame.get()


class WorkingOn:
    """Makes `frame` the default in a block, and names the component in an error about masses.

    It wraps every prediction of every member, and a class is quicker to enter than a generator.
    """

    def __init__(self, frame: Sequence[str], component_name: str) -> None:
        self.frame = frame
        self.component_name = component_name

    def __enter__(self) -> None:
        self._token = _frame.set(self.frame)

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        _frame.reset(self._token)
        if isinstance(error, MassError):
            raise InputError(f"{self.component_name}: {error}") from error
