"""A component's options: read from its signature, and checked against their annotations."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from mcs_cli.core.arrays import Plain
from mcs_cli.core.errors import InputError, inside, unknown
from mcs_cli.registry import catalog
from mcs_cli.registry.from_function import inputs_of

REQUIRED = inspect.Parameter.empty


@functools.cache
def options_of(kind: str, target: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """A function also has the options that all of its kind share, such as a pool's `size`."""
    parameters = inspect.signature(target, eval_str=inspect.isfunction(target)).parameters
    own = {name: one for name, one in parameters.items() if one.kind < one.VAR_KEYWORD}
    own = {name: one for name, one in own.items() if one.kind != one.VAR_POSITIONAL}
    if isinstance(target, type):
        return own
    asked = inputs_of(kind, target)
    shared = options_of(kind, catalog.adapter(kind))
    return shared | {name: one for name, one in own.items() if name not in asked}


def option_help(option: inspect.Parameter) -> str:
    """Options explain themselves with a string in their annotation."""
    notes = get_args(option.annotation)[1:] if get_origin(option.annotation) is Annotated else ()
    return next((note for note in reversed(notes) if isinstance(note, str)), "")


def is_default(value: object, default: object) -> bool:
    plain = isinstance(value, str | int | float | tuple | list | dict)
    return value is default or (plain and type(value) is type(default) and value == default)


def checked(kind: str, name: str, target: Callable[..., Any], given: Plain) -> Plain:
    """Every option, given or default."""
    valid = options_of(kind, target)
    options = {key: option.default for key, option in valid.items()}
    for key, value in given.items():
        if key not in valid:
            raise unknown(f"option of {name}:", key, valid, key)
        if not is_default(value, options[key]):
            with inside(key):
                options[key] = _checked_value(kind, name, target, key, value)
    for key, value in options.items():
        if value is REQUIRED:
            raise InputError(f"{name} needs the option {key!r}: write {{name: {name}, {key}: ...}}")
    return options


def _checked_value(
    kind: str, name: str, target: Callable[..., Any], key: str, value: Any
) -> object:
    from pydantic import ValidationError

    if hasattr(value, "tolist"):  # NumPy values, as GridSearchCV hands them over
        value = value.tolist()
    try:
        return _validator(kind, target, key)(value)
    except ValidationError as error:
        problems = [problem["msg"] for problem in error.errors()]
        wanted = " or ".join(dict.fromkeys(p.removeprefix("Input should be ") for p in problems))
        if not all(problem.startswith("Input should be ") for problem in problems):
            raise InputError(f"{key} of {name}: {wanted.removeprefix('Value error, ')}") from None
        raise InputError(f"{key} of {name} should be {wanted}, not {value!r:.60}") from None


@functools.cache
def _validator(kind: str, target: Callable[..., Any], key: str) -> Callable[[object], object]:
    from pydantic import ConfigDict, TypeAdapter

    annotation = options_of(kind, target)[key].annotation
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    adapter = TypeAdapter(Any if annotation is REQUIRED else annotation, config=config)
    return functools.partial(adapter.validate_python, strict=True)
