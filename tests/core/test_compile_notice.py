"""The listener that announces compiling also hears of users' own numba functions."""

import numba

import mcs_cli.core.jit  # noqa: F401 (importing it registers the listener)


def test_a_function_without_a_module_can_be_compiled():
    namespace = {}
    exec("def double(x): return 2 * x", namespace)
    assert namespace["double"].__module__ is None
    assert numba.njit(namespace["double"])(2) == 4
