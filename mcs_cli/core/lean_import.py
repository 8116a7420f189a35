"""Importing a library without the optional packages that it would load at once."""

import functools
import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_importing = threading.Lock()


def import_without(name: str, unneeded: tuple[str, ...]) -> ModuleType:
    """A private copy of a library, to which the `unneeded` packages seem not to be installed.

    Any other code that imports the library still gets all of it.
    """
    with _importing:
        if name in sys.modules:
            return importlib.import_module(name)
        return _private_copy(name, unneeded)


@contextmanager
def hidden(packages: tuple[str, ...]) -> Iterator[None]:
    """Within the block, this thread cannot import these packages, unless they are loaded."""
    hider = _Hider(packages)
    # The list is replaced: if it shrank, a thread that is going through it would skip a finder.
    sys.meta_path = [hider, *sys.meta_path]
    try:
        yield
    finally:
        hider.packages = ()  # in case another thread puts back a list that has it
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hider]


@functools.cache
def _private_copy(name: str, unneeded: tuple[str, ...]) -> ModuleType:
    try:
        with hidden(unneeded):
            return importlib.import_module(name)
    finally:
        for loaded in list(sys.modules):
            if loaded.partition(".")[0] == name:
                del sys.modules[loaded]


class _Hider:
    """A finder of modules that denies some packages to the thread that made it."""

    def __init__(self, packages: tuple[str, ...]) -> None:
        self.packages = packages
        self.thread = threading.get_ident()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self.packages and threading.get_ident() == self.thread:
            raise ModuleNotFoundError(name=name)
