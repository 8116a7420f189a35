"""A component's options: how they are read from its signature, and checked."""

from typing import Annotated, Literal

import numpy as np
import pytest
from annotated_types import Ge
from pydantic import AfterValidator

from mcs_cli import InputError
from mcs_cli.registry.options import check_options, is_default, option_help, options_of


class Token:
    """A type that pydantic does not know."""


def require_even(number):
    if number % 2:
        raise ValueError("it must be even")
    return number


def draw(
    labels,
    needed,
    rate: "Annotated[float, 'an earlier note', 'how fast', Ge(0)]" = 0.5,
    depth: int | Literal["auto"] = "auto",
    pairs: Annotated[int, AfterValidator(require_even)] | Literal["all"] = 2,
    token: Token | None = None,
    sentinel: int = "unset",
    *others,
    **keywords,
):
    """A pool with options of every sort."""


def checked(**requested):
    return check_options("pool", "draw", draw, {"needed": 1} | requested)


def test_a_functions_options_are_its_kinds_and_its_parameters_other_than_inputs():
    names = ["size", "needed", "rate", "depth", "pairs", "token", "sentinel"]
    assert list(options_of("pool", draw)) == names


def test_help_is_the_last_string_of_an_annotation():
    def pool(labels, bare: Annotated[int, Ge(0)], only: Annotated[int, "all"], word: Literal["a"]):
        pass

    options = options_of("pool", pool)
    assert [option_help(options[name]) for name in ("bare", "only", "word")] == ["", "all", ""]
    assert option_help(options_of("pool", draw)["rate"]) == "how fast"


def test_a_default_has_the_same_type_and_value():
    token = Token()
    for value, default in [(token, token), (None, None), ([1], [1]), (float("0.5"), 0.5)]:
        assert is_default(value, default) is True
    for value, default in [(1, 1.0), (True, 1), (2, 1), (np.ones(2), np.ones(2))]:
        assert is_default(value, default) is False


def test_defaults_are_added_and_numpy_values_become_plain():
    token = Token()
    options = checked(depth=np.int64(3), token=token, sentinel="unset")
    assert options == {
        "size": 25,
        "needed": 1,
        "rate": 0.5,
        "depth": 3,
        "pairs": 2,
        "token": token,
        "sentinel": "unset",
    }
    assert type(options["depth"]) is int


def test_a_bad_option_is_refused_in_one_line_under_its_key():
    cases = [
        ("rate", -1, "rate of draw should be greater than or equal to 0, not -1"),
        ("rate", "0.1", "rate of draw should be a valid number, not '0.1'"),
        ("rate", np.inf, "rate of draw should be a finite number, not inf"),
        ("depth", "deep", "depth of draw should be a valid integer or 'auto', not 'deep'"),
        ("pairs", 3, "pairs of draw: it must be even or 'all'"),
        ("rat", 1, "unknown option of draw: 'rat'; did you mean 'rate'?"),
    ]
    for key, value, message in cases:
        with pytest.raises(InputError) as caught:
            checked(**{key: value})
        assert (str(caught.value), caught.value.where) == (message, (key,))


def test_an_option_without_a_default_must_be_given():
    with pytest.raises(InputError, match="draw needs the option 'needed': write"):
        check_options("pool", "draw", draw, {})
