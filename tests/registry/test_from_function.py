"""How a plain function gets its inputs and its options, and how its result is checked."""

import numpy as np
import pytest

from mcs_cli import InputError
from mcs_cli.registry.from_function import checked_result, inputs_of, wrap_function


def test_inputs_are_asked_for_by_name_and_a_first_parameter_may_have_any():
    cases = [
        (lambda rng, labels, rate=1: 0, {"rng": "rng", "labels": "labels"}),
        (lambda y, rng: 0, {"y": "labels", "rng": "rng"}),
        (lambda rate, labels: 0, {"labels": "labels"}),
        (lambda rng: 0, {"rng": "rng"}),
        (lambda rate=1: 0, {}),
        (lambda: 0, {}),
    ]
    for function, expected in cases:
        assert inputs_of("pool", function) == expected


def test_a_function_gets_its_own_options_and_only_the_inputs_that_it_asks_for():
    def pool(y, index, rate=1):
        return y, index, rate

    wrapped = wrap_function("pool", "mine", pool, {"size": 4, "rate": 3})
    assert (wrapped.name, wrapped.size) == ("mine", 4)
    assert wrapped.asks_for("rng", "labels")
    assert not wrapped.asks_for("rng", "features")
    result = wrapped.call_with_inputs(labels=lambda: "y", index=lambda: 7, rng=pytest.fail)
    assert result == ("y", 7, 3)


def test_only_a_users_function_gets_copies_of_arrays():
    def pool(labels):
        return labels

    labels = np.arange(3)
    wrapped = wrap_function("pool", "mine", pool, {"size": 1})
    assert wrapped.call_with_inputs(labels=lambda: labels) is not labels
    pool.__module__ = "mcs_cli.pools"
    assert wrapped.call_with_inputs(labels=lambda: labels) is labels


def test_a_metric_takes_on_what_its_function_declares():
    def error(truth): ...

    error.better = "lower"
    assert wrap_function("metric", "error", error, {}).better == "lower"


def test_a_result_may_have_any_of_the_shapes_and_hold_minus_infinity():
    values = checked_result("mine", [1, -np.inf], "scores", (3,), (2,))
    assert values.tolist() == [1.0, -np.inf]


def test_a_bad_result_is_refused():
    cases = [
        ("word", "mine returned no array of numbers; it must return scores"),
        ([1], "mine returned the shape (1,); it must return scores, here (2,)"),
        ([1, np.inf], "mine returned NaN or infinity"),
        ([1, np.nan], "mine returned NaN or infinity"),
    ]
    for value, message in cases:
        with pytest.raises(InputError) as caught:
            checked_result("mine", value, "scores", (2,), (3,))
        assert str(caught.value) == message
