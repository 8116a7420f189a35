"""A component's options: read from its signature, and checked against their annotations."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, under_keys, unknown_name
from mcs_cli.registry import catalog
from mcs_cli.registry.from_function import inputs_of

REQUIRED = inspect.Parameter.empty  # the default of an option that has none
PYDANTIC_PREFIX = "Input should be "  # of pydantic's messages about a type or a bound


@functools.cache
def options_of(kind: str, target: catalog.Target) -> dict[str, inspect.Parameter]:
    """The options of a class or a function, by name.

    A function's are its parameters other than inputs, after those that all of its kind share, such
    as a pool's `size`.
    """
    signature = inspect.signature(target, eval_str=inspect.isfunction(target))
    parameters = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            parameters[name] = parameter
    if isinstance(target, type):
        return parameters

    for name in inputs_of(kind, target):
        parameters.pop(name, None)
    return options_of(kind, catalog.adapter(kind)) | parameters


def option_help(option: inspect.Parameter) -> str:
    """An option's help, which is the last string in its `Annotated[...]`."""
    if get_origin(option.annotation) is Annotated:
        for note in reversed(get_args(option.annotation)[1:]):
            if isinstance(note, str):
                return note
    return ""


def is_default(value: object, default: object) -> bool:
    """Whether a value is the default in type as well: 1 is not 1.0, and arrays are not compared."""
    if value is default:
        return True
    is_comparable = isinstance(value, str | int | float | tuple | list | dict)
    return is_comparable and type(value) is type(default) and value == default


def check_options(kind: str, name: str, target: catalog.Target, requested: JsonDict) -> JsonDict:
    """Check the requested options of the component `name`, and add the defaults of the others."""
    declared = options_of(kind, target)
    options = {key: option.default for key, option in declared.items()}
    for key, value in requested.items():
        if key not in declared:
            raise unknown_name(f"option of {name}:", key, declared, key)
        if not is_default(value, declared[key].default):
            with under_keys(key):
                options[key] = _validated(value, _validator(kind, target, key), f"{key} of {name}")
    for key, value in options.items():
        if value is REQUIRED:
            raise InputError(f"{name} needs the option {key!r}: write {{name: {name}, {key}: ...}}")
    return options


def _validated(value: object, validate: Callable[[object], object], subject: str) -> object:
    """The validated value. pydantic's errors are put in one line about the `subject`."""
    from pydantic import ValidationError

    if hasattr(value, "tolist"):  # NumPy values, as GridSearchCV hands them over
        value = value.tolist()
    try:
        return validate(value)
    except ValidationError as error:
        messages = [problem["msg"] for problem in error.errors()]  # one for each type of a union

    distinct = dict.fromkeys(message.removeprefix(PYDANTIC_PREFIX) for message in messages)
    expected = " or ".join(distinct)
    if all(message.startswith(PYDANTIC_PREFIX) for message in messages):
        raise InputError(f"{subject} should be {expected}, not {value!r:.60}")
    raise InputError(f"{subject}: {expected.removeprefix('Value error, ')}")


@functools.cache
def _validator(kind: str, target: catalog.Target, key: str) -> Callable[[object], object]:
    """A function that checks a value against an option's annotation, converting no types."""
    from pydantic import ConfigDict, TypeAdapter

    annotation = options_of(kind, target)[key].annotation
    if annotation is inspect.Parameter.empty:
        annotation = Any
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return functools.partial(TypeAdapter(annotation, config=config).validate_python, strict=True)
