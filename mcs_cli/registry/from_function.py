"""How a plain function becomes a component.

The function asks for its inputs by parameter name, as a pytest test asks for fixtures. Its other
parameters are its options.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from mcs_cli.core.arrays import Array, JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.registry import catalog


class FromFunction:
    """The mixin for a kind's adapter: the class that implements the kind by calling a function.

    An adapter also inherits from the kind's base class, so the function gets that class's options
    too, such as a pool's `size`. `wrap_function` makes the instances.
    """

    inputs: ClassVar[tuple[str, ...]]  # what a function of this kind may ask for

    name: str
    function: Callable[..., Any]
    function_options: JsonDict  # the options that are parameters of the function itself
    input_of_parameter: dict[str, str]

    def read_declarations(self) -> None:
        """A hook for setting attributes that depend on the function, called once it is known."""

    def asks_for(self, *inputs: str) -> bool:
        """Whether the function asks for any of these inputs."""
        return any(name in inputs for name in self.input_of_parameter.values())

    def call_with_inputs(self, **getters: Callable[[], object]) -> Any:
        """Call the function with its options and the inputs that it asks for.

        Each keyword is an input's name, with a function that computes the input. Some inputs are
        costly, so only those that are asked for are computed.
        """
        is_users = not catalog.is_part_of_mcs(self.function)
        arguments = {}
        for parameter, input_name in self.input_of_parameter.items():
            value = getters[input_name]()
            if is_users and isinstance(value, np.ndarray):
                value = value.copy()  # the function may change it in place
            arguments[parameter] = value
        return self.function(**arguments, **self.function_options)

    def checked_array(self, value: object, meaning: str, *shapes: tuple[int, ...]) -> Array:
        """The function's result as floats. See `checked_result`."""
        return checked_result(self.name, value, meaning, *shapes)


def checked_result(name: str, value: object, meaning: str, *shapes: tuple[int, ...]) -> Array:
    """What the component `name` returned, as floats. It is refused unless it has such a shape.

    `meaning` describes the first shape, for the error. Minus infinity is allowed, as the logarithm
    of 0.
    """
    try:
        values = np.asarray(value, float)
    except (TypeError, ValueError):
        raise InputError(f"{name} returned no array of numbers; it must return {meaning}") from None
    if values.shape not in shapes:
        raise InputError(
            f"{name} returned the shape {values.shape}; it must return {meaning}, here {shapes[0]}"
        )
    if not (values < np.inf).all():
        raise InputError(f"{name} returned NaN or infinity")
    return values


@functools.cache
def inputs_of(kind: str, function: Callable[..., Any]) -> dict[str, str]:
    """For each of a function's parameters that stands for an input, that input's name.

    A first parameter without a default may have any name, as in `lambda x: x.mean(axis=0)`. It
    then stands for the kind's first input.
    """
    inputs = catalog.adapter(kind).inputs
    parameters = list(inspect.signature(function).parameters.values())
    names = [parameter.name for parameter in parameters]
    input_of_parameter = {name: name for name in names if name in inputs}
    if parameters and inputs[0] not in input_of_parameter:
        first = parameters[0]
        if first.name not in inputs and first.default is first.empty:
            input_of_parameter[first.name] = inputs[0]
    return input_of_parameter


def wrap_function(
    kind: str, name: str, function: Callable[..., Any], options: JsonDict
) -> FromFunction:
    """Make a function into a component. `options` has both the kind's and the function's."""
    adapter = catalog.adapter(kind)
    kind_options = {key: options[key] for key in inspect.signature(adapter).parameters}
    parameters = inspect.signature(function).parameters

    wrapped: FromFunction = adapter(**kind_options)
    wrapped.name = name
    wrapped.function = function
    wrapped.function_options = {key: value for key, value in options.items() if key in parameters}
    wrapped.input_of_parameter = inputs_of(kind, function)
    wrapped.read_declarations()
    return wrapped
