"""A catalog entry with its options checked: what `bp` or `{name: bp, hidden: 5}` stands for."""

import functools
import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, get_args, get_origin

from mcs_cli.core.errors import InputError, inside, unknown
from mcs_cli.registry import catalog, plugins

REQUIRED = inspect.Parameter.empty
RULE_INPUTS = ("known", "truth")  # what a rule that learns is given after the supports


@dataclass(frozen=True)
class Component:
    kind: str
    name: str
    options: dict[str, Any]
    target: Any = field(compare=False, repr=False)

    @property
    def built_in(self) -> bool:
        return isinstance(catalog.CATALOG[self.kind].get(self.name), str)

    @functools.cached_property
    def built(self) -> Any:
        """The object that does the work."""
        if self.kind == "member" and not self.built_in:
            return catalog.load(catalog.FOREIGN_MEMBER)(self.target, self.options)
        if self.kind == "rule" and not isinstance(self.target, type):
            return catalog.load(catalog.FUNCTION_RULE)(self.target, **self.options)
        return self.target(**self.options)

    def describe(self) -> dict[str, Any]:
        """The long form, with every default written out."""
        return {"name": self.name, **self.options}

    def identity(self) -> dict[str, Any]:
        """Everything that its outputs depend on, besides mcs and its libraries."""
        code = {} if self.built_in else {"$code": plugins.fingerprint(self.target)}
        return self.describe() | code

    def label(self, without: str = "") -> str:
        """Its name, with the options that differ from their defaults."""
        defaults = {name: option.default for name, option in options_of(self.target).items()}
        changed = ", ".join(
            f"{name}={in_words(value)}"
            for name, value in self.options.items()
            if name != without and value != defaults.get(name, REQUIRED)
        )
        return f"{self.name} ({changed})" if changed else self.name

    def with_options(self, **options: Any) -> "Component":
        return replace(self, options=self.options | options)


def in_words(value: Any) -> str:
    if isinstance(value, dict) and "name" in value:
        return str(value["name"])
    return str(value).lower() if isinstance(value, bool) else str(value)


def component(kind: str, value: Any) -> Component:
    """Check a name, or a mapping of `name` and options, against the catalog.

    >>> component("pool", {"name": "bagging", "size": 5}).describe()
    {'name': 'bagging', 'size': 5, 'rows': 1.0}
    """
    if isinstance(value, str) and isinstance(catalog.CATALOG[kind].get(value), str):
        return _with_defaults(kind, value)
    if kind == "member" and hasattr(value, "get_params") and not isinstance(value, type):
        return _from_estimator(value)
    if kind == "rule" and inspect.isfunction(value):
        name = f"{value.__module__}.{value.__name__}"
        return Component(kind, name, _checked_options(name, value, {}), value)
    given = dict(value) if isinstance(value, Mapping) else {"name": value}
    name = given.pop("name", None)
    if not isinstance(name, str):
        example = next(iter(catalog.CATALOG[kind]))
        raise InputError(f"a {kind} is a name or {{name: ..., option: ...}}, such as {example!r}")
    with inside("name"):
        target = _find(kind, name)
    if kind == "member" and name not in catalog.CATALOG[kind]:
        return Component(kind, name, _foreign_options(target, given), target)
    return Component(kind, name, _checked_options(name, target, given), target)


@functools.cache
def _with_defaults(kind: str, name: str) -> Component:
    return component(kind, {"name": name})


@functools.cache
def options_of(target: Any) -> dict[str, inspect.Parameter]:
    parameters = dict(inspect.signature(target, eval_str=inspect.isfunction(target)).parameters)
    if isinstance(target, type):
        return parameters
    options = {
        name: option
        for name, option in list(parameters.items())[1:]
        if name not in RULE_INPUTS and option.kind < option.VAR_KEYWORD
    }
    shared = options_of(catalog.load(catalog.FUNCTION_RULE))["abstain"]
    return {"abstain": shared} | options


def option_help(option: inspect.Parameter) -> str:
    """Options explain themselves with a string in their annotation."""
    notes = get_args(option.annotation)[1:] if get_origin(option.annotation) is Annotated else ()
    return next((note for note in reversed(notes) if isinstance(note, str)), "")


def _find(kind: str, name: str) -> Any:
    entries = catalog.CATALOG[kind]
    if name not in entries and kind == "member" and "." in name:
        return plugins.classifier_class(name)
    if name not in entries and kind == "rule":
        plugins.load_entry_points()
    if name not in entries:
        raise unknown(kind, name, entries)
    return catalog.load(entries[name])


def _checked_options(name: str, target: Any, given: dict[str, Any]) -> dict[str, Any]:
    valid = options_of(target)
    options = {key: option.default for key, option in valid.items()}
    for key, value in given.items():
        if key not in valid:
            raise unknown(f"option of {name}:", key, valid, key)
        if value is not options[key]:
            with inside(key):
                options[key] = _checked_value(name, target, key, value)
    for key, value in options.items():
        if value is REQUIRED:
            raise InputError(f"{name} needs the option {key!r}: write {{name: {name}, {key}: ...}}")
    return options


def _checked_value(name: str, target: Any, key: str, value: Any) -> Any:
    from pydantic import ValidationError

    if hasattr(value, "tolist"):  # NumPy values, as GridSearchCV hands them over
        value = value.tolist()
    try:
        return _adapter(target, key).validate_python(value, strict=True)
    except ValidationError as error:
        wishes = [problem["msg"].removeprefix("Input should be ") for problem in error.errors()]
        wanted = " or ".join(dict.fromkeys(wishes))
        if not all(problem["msg"].startswith("Input should be ") for problem in error.errors()):
            raise InputError(f"{key} of {name}: {wanted.removeprefix('Value error, ')}") from None
        raise InputError(f"{key} of {name} should be {wanted}, not {value!r:.60}") from None


@functools.cache
def _adapter(target: Any, key: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    annotation = options_of(target)[key].annotation
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(Any if annotation is REQUIRED else annotation, config=config)


def _foreign_options(target: type, given: dict[str, Any]) -> dict[str, Any]:
    valid = options_of(target)
    if all(option.kind != option.VAR_KEYWORD for option in valid.values()):
        for key in given.keys() - valid.keys():
            raise unknown(f"option of {target.__name__}:", key, valid, key)
    for key, option in valid.items():
        variadic = option.kind in (option.VAR_KEYWORD, option.VAR_POSITIONAL)
        if option.default is REQUIRED and not variadic and key not in given:
            raise InputError(f"{target.__name__} needs the option {key!r}")
    if target.__module__.startswith("sklearn."):
        _check_values(target(**given))
    return given


def _check_values(estimator: Any) -> None:
    """scikit-learn checks option values first thing in `fit`, so it needs no data for that."""
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(None, None)
    except Exception as error:
        if type(error).__name__ == "InvalidParameterError":
            raise InputError(str(error)) from None


def _from_estimator(estimator: Any) -> Component:
    if name := getattr(estimator, "catalog_name", None):  # one of ours: the pool seeds its members
        options = {key: getattr(estimator, key) for key in options_of(_find("member", name))}
        return component("member", {"name": name, **options})
    target, options = type(estimator), estimator.get_params(deep=False)
    return Component("member", f"{target.__module__}.{target.__name__}", options, target)
