"""The base of every part of a spec: unknown keys are refused, and errors say where they are."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from mcs_cli.core.errors import InputError, unknown_name

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

LONGEST_VALUE = 60  # characters of a bad value that a message quotes


def as_list(value: object) -> list[Any]:
    """The value as a list, since in a spec one value may stand for a list of one."""
    if isinstance(value, list):
        return value
    return [value]


def _number_as_text(value: object) -> object:
    """A number as text, since YAML reads an unquoted name such as 2024 as a number."""
    if isinstance(value, int | float):
        return str(value)
    return value


Text = Annotated[str, BeforeValidator(_number_as_text)]
Texts = Annotated[list[Text], BeforeValidator(as_list)]


class Strict(BaseModel):
    """A pydantic model that converts no types and takes no unknown keys."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: object) -> object:
        if isinstance(value, dict):
            for key in value:
                if key not in cls.model_fields:
                    raise unknown_name("key", key, cls.model_fields, key)
        return value

    @classmethod
    def parse(cls, value: object) -> Self:
        """Check a value from a spec. Its first fault is raised as an InputError."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
        raise _as_input_error(problem)


def _as_input_error(problem: "ErrorDetails") -> InputError:
    """One of pydantic's findings, in the words of someone who writes YAML."""
    where = problem["loc"]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, ValueError):  # a validator of ours has worded it
        where_within = getattr(cause, "where", ())
        return InputError(str(cause), *where, *where_within)
    key = _innermost_key(where)
    if problem["type"] == "missing":
        return InputError(f"the key {key!r} is missing; add it", *where)
    requirement = _plain_requirement(problem["msg"])
    value = repr(problem["input"])[:LONGEST_VALUE]
    return InputError(f"{key} {requirement}, not {value}", *where)


def _innermost_key(where: tuple[str | int, ...]) -> str:
    """The last key of a mapping on the way to a value. Positions in lists are passed over."""
    for step in reversed(where):
        if isinstance(step, str):
            return step
    return "this"


def _plain_requirement(message: str) -> str:
    """A message of pydantic's, without its subject or its programmer's terms.

    >>> _plain_requirement("Input should be a valid integer")
    'should be a whole number'
    """
    requirement = message.split(" or instance of")[0].removeprefix("Input ")
    requirement = requirement.replace("valid dictionary", "mapping of keys to values")
    requirement = requirement.replace("a valid integer", "a whole number")
    requirement = requirement.replace("valid ", "")
    return requirement[0].lower() + requirement[1:]
