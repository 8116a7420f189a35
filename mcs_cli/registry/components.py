"""A catalog entry with its options checked: what `bp` or `{name: bp, hidden: 5}` stands for."""

import functools
import inspect
import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar, cast, dataclass_transform

from mcs_cli.core import limits
from mcs_cli.core.arrays import Plain
from mcs_cli.core.errors import InputError, inside, unknown
from mcs_cli.registry import catalog, identity, options, outside, plugins
from mcs_cli.registry.from_function import adapted
from mcs_cli.registry.options import REQUIRED

TUNE, TUNED_BY, WHEN = "tune", "by", "when"


@dataclass_transform(kw_only_default=True, eq_default=False)
class Kind:
    """The base of every kind of component. Annotated attributes are its options."""

    kind: ClassVar[str]  # its key in the catalog

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(init="__init__" not in vars(cls), kw_only=True, eq=False, repr=False)(cls)


K_co = TypeVar("K_co", bound=Kind, covariant=True)
K = TypeVar("K", bound=Kind)


@dataclass(frozen=True)
class Component(Generic[K_co]):
    kind: str
    name: str
    options: Plain
    target: Callable[..., Any] = field(compare=False, repr=False)
    grid: Plain = field(default_factory=dict)  # a member's `tune`
    when: dict[str, list[int | None]] = field(default_factory=dict)  # and its `when`

    @property
    def built_in(self) -> bool:
        return isinstance(catalog.CATALOG[self.kind].get(self.name), str)

    @property
    def is_outside(self) -> bool:
        """Whether it is another library's estimator."""
        return isinstance(self.target, type) and not issubclass(self.target, Kind)

    @functools.cached_property
    def built(self) -> K_co:
        """The object that does the work."""
        if self.grid:
            return cast(K_co, catalog.load(catalog.TUNED)(self))
        if self.is_outside:
            return cast(K_co, catalog.load(catalog.OUTSIDE)(self.target, self.options))
        if isinstance(self.target, type):
            return cast(K_co, self.target(**self.options))
        return cast(K_co, adapted(self.kind, self.name, self.target, self.options))

    def describe(self) -> Plain:
        """The long form, with every default written out."""
        extras = {TUNE: self.grid, WHEN: self.when}
        return {"name": self.name, **self.options} | {k: v for k, v in extras.items() if v}

    def suits(self, rows: int, classes: int) -> bool:
        """Whether a table of this size is within its `when`."""
        sizes = {"rows": rows, "classes": classes}
        return all(
            (low or 0) <= sizes[key] <= (high or sizes[key])
            for key, (low, high) in self.when.items()
        )

    def changed(self, *without: str) -> Plain:
        """The options that differ from their defaults. Seeds hash these, and no others."""
        declared = options.options_of(self.kind, self.target)
        return {
            key: value
            for key, value in self.options.items()
            if key not in without
            and not (key in declared and options.is_default(value, declared[key].default))
        }

    def identity(self) -> Plain | None:
        """Everything that its outputs depend on, besides mcs. None if that cannot be known."""
        if self.built_in:  # though it may name a metric of the user's
            metrics = catalog.CATALOG["metric"]
            names = [v for v in (*self.options.values(), *self.grid.values()) if isinstance(v, str)]
            own = [metrics[name] for name in names if not isinstance(metrics.get(name, ""), str)]
            return identity.of_value(self.describe() | {"$code": own}) if own else self.describe()
        return identity.of_value(self.describe() | {"$code": self.target})

    def label(self, *without: str) -> str:
        """Its name, with the options that differ from their defaults."""
        parts = [f"{key}={in_words(value)}" for key, value in self.changed(*without).items()]
        parts += ["tuned"] * bool(self.grid)
        return f"{self.name} ({', '.join(parts)})" if parts else self.name

    def with_options(self, **changes: object) -> "Component[K_co]":
        return replace(self, options=self.options | changes)

    def grid_points(self) -> list[Plain]:
        axes = {key: values for key, values in self.grid.items() if key != TUNED_BY}
        return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]

    def at(self, point: Plain) -> "Component[K_co]":
        """Untuned, with these options."""
        return replace(self, options=_checked(self, self.options | point), grid={})


def in_words(value: object) -> str:
    if isinstance(value, dict) and "name" in value:
        return str(value["name"])
    if hasattr(value, "get_params"):
        return type(value).__name__
    return str(value).lower() if isinstance(value, bool) else str(value)


def component(base: type[K], value: object) -> Component[K]:
    """Check a name, a mapping of `name` and options, or a Python object."""
    return named(base.kind, value)


def named(kind: str, value: object) -> Component[Any]:
    """The same by the catalog's key, for code below the package that holds the kind's base.

    >>> named("pool", {"name": "bagging", "size": 5}).describe()
    {'name': 'bagging', 'size': 5, 'rows': 1.0}
    """
    if isinstance(value, Component):
        return value
    if isinstance(value, str) and isinstance(catalog.CATALOG[kind].get(value), str):
        return _with_defaults(kind, value)
    given = dict(value) if isinstance(value, Mapping) else {"name": value}
    # `decide: {coverage: 0.9}` names itself by its option; of several, by the catalog's first.
    implied = (key for key in catalog.CATALOG[kind] if kind == "decide" and key in given)
    choice = given.pop("name", next(implied, None))
    grid, when = (given.pop(key, None) if kind == "member" else None for key in (TUNE, WHEN))
    with inside("name"):
        found = _by_name(kind, choice) if isinstance(choice, str) else _from_python(kind, choice)
    found = replace(found, options=_checked(found, found.options | given), when=_ranges(when or {}))
    with inside(TUNE):
        return found if grid is None else _tuned(found, grid)


@functools.cache
def _with_defaults(kind: str, name: str) -> Component[Any]:
    return named(kind, {"name": name})


def _by_name(kind: str, name: str) -> Component[Any]:
    entries = catalog.CATALOG[kind]
    if name not in entries and kind == "member" and "." in name:
        return Component(kind, name, {}, outside.classifier_class(name))
    if name not in entries:
        plugins.load_entry_points()
    if name not in entries:
        raise unknown(catalog.NOUNS.get(kind, kind), name, entries)
    return Component(kind, name, {}, catalog.load(entries[name]))


def _from_python(kind: str, value: Any) -> Component[Any]:
    if name := getattr(value, "catalog_name", None):  # one of our estimators
        found = _by_name(kind, name)
        own = options.options_of(kind, found.target)
        return replace(found, options={key: getattr(value, key) for key in own})
    is_code = inspect.isfunction(value) or isinstance(value, type)
    target: Any = value if is_code else type(value)
    registered = (name for name, entry in catalog.CATALOG[kind].items() if entry is target)
    name = next(registered, f"{target.__module__}.{target.__name__}")
    if inspect.isfunction(value) or (is_code and issubclass(value, Kind) and value.kind == kind):
        return Component(kind, name, {}, target)
    if isinstance(value, Kind) and value.kind == kind:
        own = options.options_of(kind, target)
        return Component(kind, name, {key: getattr(value, key) for key in own}, target)
    if kind == "member" and hasattr(value, "fit"):
        own_values = (
            value.get_params(deep=False) if hasattr(value, "get_params") and not is_code else {}
        )
        return Component(kind, name, own_values, target)
    example, noun = next(iter(catalog.CATALOG[kind])), catalog.NOUNS.get(kind, kind)
    raise InputError(f"a {noun} is a name or {{name: ..., option: ...}}, such as {example!r}")


def _checked(found: Component[Any], given: Plain) -> Plain:
    if found.is_outside:
        return outside.checked_options(found.target, given)
    return options.checked(found.kind, found.name, found.target, given)


def _ranges(when: Any) -> dict[str, list[int | None]]:
    def is_range(value: object) -> bool:
        return (
            isinstance(value, list)
            and len(value) == 2
            and all(isinstance(end, int | None) for end in value)
        )

    if (
        not isinstance(when, dict)
        or when.keys() - {"rows", "classes"}
        or not all(map(is_range, when.values()))
    ):
        raise InputError(
            "`when` takes ranges of rows and classes, such as {rows: [1000, null]}", WHEN
        )
    return when


def _tuned(found: Component[Any], grid: object) -> Component[Any]:
    axes = {k: v for k, v in grid.items() if k != TUNED_BY} if isinstance(grid, dict) else {}
    if (
        not isinstance(grid, dict)
        or not axes
        or not all(isinstance(v, list) and v for v in axes.values())
    ):
        raise InputError("`tune` needs a list of values for each option, such as {C: [1, 10]}")
    points = math.prod(map(len, axes.values()))
    limits.require(points, limits.GRID_POINTS, "points in a grid", "tune over fewer values")
    named("metric", grid.get(TUNED_BY, "accuracy"))
    tuned = replace(found, grid=grid)
    for key, values in axes.items():
        for value in values:
            tuned.at({key: value})
    return tuned


def runnable(kind: str) -> list[str]:
    """Every name of a kind, users' included, that needs no option to be given."""
    plugins.load_entry_points()
    return [
        name
        for name, entry in catalog.CATALOG[kind].items()
        if all(
            o.default is not REQUIRED
            for o in options.options_of(kind, catalog.load(entry)).values()
        )
    ]
