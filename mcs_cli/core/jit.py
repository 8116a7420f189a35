"""The decorators by which numba compiles every kernel.

A kernel is called from Python and is cached on disk. A step is called from kernels alone.

    kernel           does its arithmetic exactly as written
    lean_kernel      a `kernel` that can make no array, and so counts no references to any
    step             a step of either
    inlined          a `step` that is always copied into its caller

A `fast_` decorator may reorder the arithmetic, and so can use vector instructions for sums.

    fast_kernel, fast_lean_kernel, fast_step, fast_inlined
    fast_pasted      a `fast_inlined` step that is copied in before it is optimised

An `optional_` decorator leaves a function that can also run as plain Python.

    optional_kernel, optional_step
    optional_pasted  an `optional_step` that is copied in before it is optimised
"""

# numba's classes have no types.
# mypy: allow-subclassing-any

import functools
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

from mcs_cli.core.hashing import digest
from mcs_cli.core.lean_import import hidden
from mcs_cli.core.rehearsals import rehearse_others

# numba types a compiled function's arguments itself, and takes NumPy's numbers for Python's.
Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

# Full fastmath would also assume that there is no NaN, and NaN is how a missing value is held.
REORDERED = {"contract", "reassoc", "nsz", "arcp"}

_run_uncompiled = ContextVar("uncompiled", default=False)


def kernel(function: Function, **options: object) -> Function:
    """Compile a function that Python calls. Callers pass C-ordered, writable arrays."""
    # numba checks a cached kernel against its own file alone, and would miss a change to a
    # callee in another. The cache is filed by name, so the name carries a digest of them all.
    function.__qualname__ += f"_{_sources_digest(function.__module__)}"
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        dispatcher = jit(cache=True, no_cfunc_wrapper=True)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        return jit(function)
    if not numba.config.DISABLE_JIT:
        dispatcher.compile = functools.partial(_compile_under_lock, dispatcher)
    return dispatcher


def step(function: Function, **options: object) -> Function:
    """Compile a function that only kernels call."""
    jit = numba.njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    dispatcher = jit(function)
    get_call_template = dispatcher.get_call_template

    def get_template_without_literals(arguments: tuple[object, ...], keywords: object) -> object:
        # To numba, a literal such as 1 has a type of its own, for which it would compile again.
        plain_types = tuple(numba.types.unliteral(argument) for argument in arguments)
        return get_call_template(plain_types, keywords)

    dispatcher.get_call_template = get_template_without_literals
    return dispatcher


# With numba's runtime, each step counts a reference to every array in the tuples that it is given.
# That is slow to compile and to run. Steps inherit this option from the kernel that calls them.
lean_kernel = functools.partial(kernel, _nrt=False)
inlined = functools.partial(step, forceinline=True)

fast_kernel = functools.partial(kernel, fastmath=REORDERED)
fast_lean_kernel = functools.partial(lean_kernel, fastmath=REORDERED)
fast_step = functools.partial(step, fastmath=REORDERED)
fast_inlined = functools.partial(inlined, fastmath=REORDERED)
# numba pastes such a step's source into its caller. Some loops are slower if optimised alone, and
# a step with one caller is then not compiled twice.
fast_pasted = functools.partial(fast_inlined, inline="always")

optional_step: Decorator = register_jitable(error_model="numpy")
optional_pasted: Decorator = register_jitable(error_model="numpy", inline="always")


def optional_kernel(function: Callable[..., None]) -> Callable[..., None]:
    """A kernel that runs as plain Python inside `uncompiled()`. Its steps must be optional too."""
    compiled = kernel(function)

    def call(*arguments: object) -> None:
        if _run_uncompiled.get():
            with np.errstate(all="ignore"):  # as silent as the compiled code
                function(*arguments)
        else:
            compiled(*arguments)

    return call


@contextmanager
def uncompiled(wanted: bool = True) -> Iterator[None]:
    """Run optional kernels as plain Python, which on a few masses is sooner than compiling."""
    token = _run_uncompiled.set(wanted)
    try:
        yield
    finally:
        _run_uncompiled.reset(token)


def _compile_under_lock(dispatcher: Any, signature: object) -> object:
    """Compile or load a kernel while no other process does, so that each is compiled once.

    numba's cache has no lock: two processes that save at once can mix up each other's entries.
    """
    from filelock import FileLock, Timeout

    lock_name = f"{dispatcher.py_func.__module__}.{dispatcher.__name__}.lock"
    lock_path = Path(dispatcher.stats.cache_path, lock_name)
    lock = FileLock(lock_path)

    def is_taken() -> bool:
        try:
            with lock.acquire(blocking=False):
                return False
        except Timeout:
            return True

    # numba's own lock comes first, as it does when one kernel calls another.
    with global_compiler_lock, ExitStack() as stack:
        _load_array_functions()
        with suppress(OSError, NotImplementedError):  # some file systems have no locks
            rehearse_others(dispatcher.py_func.__module__, is_taken)
            stack.enter_context(lock)
        return type(dispatcher).compile(dispatcher, signature)


@functools.cache
def _load_array_functions() -> None:
    """Load numba's array functions, as any first kernel would, but without SciPy's BLAS.

    numba imports that only to choose a loop for `np.convolve`, and it is a tenth of a short run.
    """
    with hidden(("scipy.linalg",)):
        import numba.np.arraymath  # noqa: F401


@functools.cache
def _sources_digest(module_name: str) -> str:
    """A digest of a module's source, and of each module of ours that it imports functions from."""
    module = sys.modules[module_name]
    imported = set()
    for value in vars(module).values():
        origin = str(getattr(value, "__module__", ""))
        if origin.startswith("mcs_cli.") and origin != module_name:
            imported.add(origin)
    source = Path(str(module.__file__)).read_text("utf-8")
    imported_digests = [_sources_digest(origin) for origin in sorted(imported)]
    return digest(source, *imported_digests)[:8]


class _CompilingListener(event.Listener):
    """Tells the user why a first run is slow. numba calls it only when its cache has no answer."""

    def on_start(self, started: event.Event) -> None:
        function = started.data["dispatcher"].py_func
        module_name = function.__module__ or ""  # a function that `exec` made may have none
        if module_name.startswith("mcs_cli."):
            _announce_once()

    def on_end(self, ended: event.Event) -> None:
        pass


@functools.cache
def _announce_once() -> None:
    logging.getLogger(__name__).info("Compiling kernels for this machine; later runs skip this.")


event.register("numba:compile", _CompilingListener())


@kernel
def start_numba() -> None:
    """Nothing. numba takes a quarter of a second to set itself up for its first kernel."""
