"""The decorators that compile kernels: their options, their cache and their patch to numba."""

import inspect
import sys
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest
from helpers import write
from numba.core.event import trigger_event

from mcs_cli.core import jit


def test_numba_still_types_a_call_where_we_widen_its_literals():
    """If this fails, `jit.step` must follow numba's new way, or kernels compile several times."""
    from numba.core.dispatcher import Dispatcher

    assert [*inspect.signature(Dispatcher.get_call_template).parameters] == ["self", "args", "kws"]
    twice = jit.step(lambda x: 2 * x)
    assert numba.njit(lambda: twice(1) + twice(2))() == 6
    assert len(twice.signatures) == 1


def test_a_users_function_without_a_module_can_be_compiled():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert namespace["double"].__module__ is None
    assert numba.njit(namespace["double"])(2) == 4


@pytest.fixture
def compiled_calls(monkeypatch):
    """Replaces numba by a stand-in that compiles nothing, and notes the calls of its kernels."""
    calls = []

    class Dispatcher:
        def __init__(self, function, options):
            self.py_func = function
            self.__name__ = function.__name__
            self.options = options
            self.stats = SimpleNamespace(cache_path=Path.cwd())

        def __call__(self, *arguments):
            calls.append(arguments)

        def compile(self, signature):
            return [path.name for path in Path().glob("*.lock")]

    def njit(function=None, **options):
        if function is None:
            return lambda function: Dispatcher(function, options)
        return Dispatcher(function, options)

    monkeypatch.setattr(numba, "njit", njit)
    return calls


def test_a_kernel_is_cached_releases_the_gil_and_is_compiled_under_a_lock(compiled_calls):
    def add():
        pass

    kernel = jit.kernel(add)
    assert kernel.options["cache"]
    assert kernel.options["nogil"]
    assert kernel.compile("signature") == [f"{__name__}.add.lock"]


def test_an_optional_kernel_is_plain_python_only_inside_the_block(compiled_calls):
    plain_calls = []
    kernel = jit.optional_kernel(lambda number: plain_calls.append(number))
    kernel(1)
    with jit.uncompiled():
        with jit.uncompiled(False):
            kernel(2)
        kernel(3)
    kernel(4)
    assert (compiled_calls, plain_calls) == ([(1,), (2,), (4,)], [3])


def test_a_kernels_name_in_the_cache_changes_with_the_source_of_its_callees(
    compiled_calls, monkeypatch
):
    def cached_name(version, callee_source):
        callee = SimpleNamespace(__module__=f"mcs_cli.callee{version}")
        callee_module = SimpleNamespace(__file__=write("callee.py", callee_source))
        monkeypatch.setitem(sys.modules, callee.__module__, callee_module)

        def kernel():
            pass

        kernel.__module__ = f"mcs_cli.caller{version}"
        module = SimpleNamespace(__file__=write("caller.py", ""), callee=callee, kernel=kernel)
        monkeypatch.setitem(sys.modules, kernel.__module__, module)
        return jit.kernel(kernel).py_func.__qualname__

    assert cached_name(1, "old") == cached_name(2, "old") != cached_name(3, "new")


def test_compiling_our_own_kernels_is_announced_once(caplog):
    def compile_from(module):
        dispatcher = SimpleNamespace(py_func=SimpleNamespace(__module__=module))
        with trigger_event("numba:compile", {"dispatcher": dispatcher}):
            pass

    caplog.set_level("INFO", "mcs_cli")
    jit._announce_once.cache_clear()
    compile_from("users_module")
    assert caplog.messages == []
    compile_from("mcs_cli.a")
    compile_from("mcs_cli.b")
    assert caplog.messages == ["Compiling kernels for this machine; later runs skip this."]
