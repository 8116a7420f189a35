"""How a part of a spec is checked, and how its faults are worded."""

import pytest
from pydantic import TypeAdapter, ValidationError

from mcs_cli import InputError
from mcs_cli.core import bounds
from mcs_cli.core.strict import Strict, Texts


class Step(Strict):
    size: int
    rate: float = 1.0


class Plan(Strict):
    steps: list[Step] | None = None
    names: Texts | None = None


def test_one_value_stands_for_a_list_and_a_number_for_its_text():
    assert Plan.parse({"names": 2024}).names == ["2024"]
    assert Plan.parse({"names": ["a", 1.5]}).names == ["a", "1.5"]


@pytest.mark.parametrize(
    ("step", "message", "key"),
    [
        ({}, "the key 'size' is missing; add it", ["size"]),
        ({"sise": 1}, "unknown key 'sise'; did you mean 'size'?", ["sise"]),
        ({"size": "1", "rate": "x"}, "size should be a whole number, not '1'", ["size"]),
        ({"size": 1, "rate": float("inf")}, "rate should be a finite number, not inf", ["rate"]),
        ({"size": 1, "rate": "x" * 70}, "rate should be a number, not '" + "x" * 59, ["rate"]),
        (5, "steps should be a mapping of keys to values, not 5", []),
    ],
)
def test_the_first_fault_is_worded_plainly_and_located(step, message, key):
    with pytest.raises(InputError) as caught:
        Plan.parse({"steps": [step]})
    assert (str(caught.value), caught.value.where) == (message, ("steps", 0, *key))


def test_a_fault_of_the_whole_value_has_no_key():
    with pytest.raises(InputError, match="this should be a mapping of keys to values, not 5"):
        Plan.parse(5)


@pytest.mark.parametrize(
    ("kind", "allowed", "refused"),
    [
        (bounds.Count, [1, 1_000_000], [0, 1_000_001]),
        (bounds.Neighbours, [1, 1000], [0, 1001]),
        (bounds.Positive, [0.01], [0]),
        (bounds.NonNegative, [0], [-0.01]),
        (bounds.Share, [0, 1], [-0.01, 1.01]),
        (bounds.Fraction, [0.01, 0.99], [0, 1]),
        (bounds.Portion, [0.01, 1], [0, 1.01]),
    ],
)
def test_an_options_type_has_its_bounds(kind, allowed, refused):
    check = TypeAdapter(kind).validate_python
    assert list(map(check, allowed)) == allowed
    for value in refused:
        with pytest.raises(ValidationError):
            check(value)
