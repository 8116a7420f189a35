"""The patch to numba that keeps a kernel's steps from compiling several times."""

import inspect

import numba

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
