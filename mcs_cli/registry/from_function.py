"""How a plain function becomes a component: it asks for what it needs by parameter name."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from mcs_cli.core.arrays import Array, Plain
from mcs_cli.core.errors import InputError
from mcs_cli.registry import catalog


class FromFunction:
    """Mixed into a kind's base class, whose options the function then has too."""

    inputs: ClassVar[tuple[str, ...]]  # what a function may ask for

    name: str
    function: Callable[..., Any]
    settings: Plain
    asked: dict[str, str]  # for each parameter, the input that it stands for

    def bound(self) -> None:
        """Called once it has its function."""

    def asks(self, *inputs: str) -> bool:
        return any(name in inputs for name in self.asked.values())

    def call(self, **offered: Callable[[], object]) -> Any:
        """Inputs are worked out only if asked for. A user's function cannot spoil them."""
        values = {parameter: offered[name]() for parameter, name in self.asked.items()}
        if not self.function.__module__.startswith("mcs_cli."):
            values = {k: v.copy() if isinstance(v, np.ndarray) else v for k, v in values.items()}
        return self.function(**values, **self.settings)

    def array(self, value: object, meaning: str, *shapes: tuple[int, ...]) -> Array:
        """What the function returned, if it has one of these shapes and no NaN."""
        values = np.asarray(value, float)
        if values.shape not in shapes:
            raise InputError(
                f"{self.name} returned the shape {values.shape}; "
                f"it must return {meaning}, here {shapes[0]}"
            )
        if not (values < np.inf).all():
            raise InputError(f"{self.name} returned NaN or infinity")
        return values


@functools.cache
def inputs_of(kind: str, function: Callable[..., Any]) -> dict[str, str]:
    """A first parameter of another name, and with no default, is the kind's first input."""
    inputs, parameters = catalog.adapter(kind).inputs, inspect.signature(function).parameters
    asked = {name: name for name in parameters if name in inputs}
    for first in list(parameters.values())[:1]:
        if first.name not in inputs and inputs[0] not in asked and first.default is first.empty:
            asked[first.name] = inputs[0]
    return asked


def adapted(kind: str, name: str, function: Callable[..., Any], options: Plain) -> FromFunction:
    adapter = catalog.adapter(kind)
    shared, own = (inspect.signature(code).parameters for code in (adapter, function))
    built: FromFunction = adapter(**{key: options[key] for key in shared})
    built.name, built.function, built.asked = name, function, inputs_of(kind, function)
    built.settings = {key: value for key, value in options.items() if key in own}
    built.bound()
    return built
