"""The base of every part of a spec: unknown keys are refused, and errors say where they are."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from mcs_cli.core.errors import InputError, unknown


def listed(value: Any) -> Any:
    """One value may stand for a list of one."""
    return value if isinstance(value, list) else [value]


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[list[Text], BeforeValidator(listed)]


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        if isinstance(value, dict):
            for key in value:
                if key not in cls.model_fields:
                    raise unknown("key", key, cls.model_fields, key)
        return value

    @classmethod
    def parse(cls, value: Any) -> Self:
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            problem = error.errors()[0]
        where, cause = problem["loc"], problem.get("ctx", {}).get("error")
        if isinstance(cause, ValueError):
            raise InputError(str(cause), *where, *getattr(cause, "where", ()))
        key = next((key for key in reversed(where) if isinstance(key, str)), "this")
        if problem["type"] == "missing":
            raise InputError(f"the key {key!r} is missing; add it", *where)
        wish = problem["msg"].split(" or instance of")[0].removeprefix("Input ")
        wish = wish.replace("valid dictionary", "mapping of keys to values")
        wish = wish.replace("a valid integer", "a whole number").replace("valid ", "")
        raise InputError(f"{key} {wish[0].lower()}{wish[1:]}, not {problem['input']!r:.60}", *where)
