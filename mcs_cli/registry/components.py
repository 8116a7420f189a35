"""A catalog entry with its options checked: what `bp` or `{name: bp, hidden: 5}` stands for."""

import functools
import inspect
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, TypeVar, cast, dataclass_transform

from mcs_cli.core import limits
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, under_keys, unknown_name
from mcs_cli.registry import catalog, estimator_names, identity, plugins
from mcs_cli.registry.from_function import wrap_function
from mcs_cli.registry.options import REQUIRED, check_options, is_default, options_of

# The keys that a choice takes beside its options.
TUNE = "tune"  # at any stage, a grid of options to choose among by cross-validation
TUNED_BY = "by"  # within that grid, the metric to choose by
WHEN = "when"  # of a member, the sizes of table on which it takes part
VIEW = "view"  # of a member, the only view of the dataset that it sees
DERIVED = "derived"  # of a member, whether it also gets columns that are derived from the others
SIZES = ("rows", "classes", "columns", "text")  # in `when`; "columns" are those that are not text
TUNABLE_KINDS = ("member", "pool", *catalog.STEPS.values(), "distil")

SizeRanges = dict[str, list[int | None]]  # for some of the SIZES: [least, most], None being open


@dataclass_transform(kw_only_default=True, eq_default=False)
class ComponentBase:
    """The base of every kind of component.

    Each subclass becomes a keyword-only dataclass, whose annotated attributes are its options.
    """

    kind: ClassVar[str]  # its key in the catalog

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        defines_init = "__init__" in vars(cls)
        dataclass(init=not defines_init, kw_only=True, eq=False, repr=False)(cls)


K_co = TypeVar("K_co", bound=ComponentBase, covariant=True)
K = TypeVar("K", bound=ComponentBase)


class SearchWithCode(dict[str, Any]):
    """The description of a user's search, with the class or the function that it names.

    A search is kept as its description among a net's options. The name alone would not lead back
    to the code in a worker, which has no plug-ins in its catalog, or if the code is not registered.
    """

    target: catalog.Target


@dataclass(frozen=True)
class Component(Generic[K_co]):
    """A choice of component with checked options. `built` is the object that does the work."""

    kind: str
    name: str  # in the catalog; for code that is not registered, "module.Name"
    options: JsonDict
    target: catalog.Target = field(compare=False, repr=False)
    grid: JsonDict = field(default_factory=dict)  # its `tune`
    when: SizeRanges = field(default_factory=dict)
    view: str | None = None
    columns: tuple[int, ...] | None = None  # that view's, once the dataset is known
    derived: bool = False

    @property
    def built_in(self) -> bool:
        """Whether the component is one of mcs's own, and so is any search that it runs."""
        if self.users_searches:
            return False
        # The name alone cannot tell: a plug-in may have taken it, unknown to a worker's catalog.
        return catalog.is_built_in(self.kind, self.name) and catalog.is_part_of_mcs(self.target)

    @functools.cached_property
    def users_searches(self) -> list[SearchWithCode]:
        """The searches of the user's that an option or the grid names."""
        return [value for value in self._option_values() if isinstance(value, SearchWithCode)]

    def _option_values(self) -> list[object]:
        """The value of each option, and every value that the grid tries."""
        values = list(self.options.values())
        for axis in _axes(self.grid).values():
            values.extend(axis)
        return values

    @property
    def is_outside(self) -> bool:
        """Whether the component is another library's estimator."""
        return isinstance(self.target, type) and not issubclass(self.target, ComponentBase)

    @functools.cached_property
    def built(self) -> K_co:
        """An instance of the kind's base class, with these options.

        A member with a grid tunes itself. Any other stage is tuned by what fits it, and its first
        candidate stands in until then.
        """
        if self.grid and self.kind == "member":
            instance = catalog.load(catalog.TUNED)(self)
        elif self.grid:
            instance = self.candidates[0].built
        elif self.is_outside:
            instance = catalog.load(catalog.OUTSIDE)(self.target, self.options)
        elif isinstance(self.target, type):
            instance = self.target(**self.options)
        else:
            instance = wrap_function(self.kind, self.name, self.target, self.options)
        return cast(K_co, instance)

    def describe(self) -> JsonDict:
        """The component as a spec would give it, with every default written out."""
        long_form = {"name": self.name, **self.options}
        if self.grid:
            long_form[TUNE] = self.grid
        if self.when:
            long_form[WHEN] = self.when
        if self.view is not None:
            long_form[VIEW] = self.view
        if self.derived:
            long_form[DERIVED] = True
        if self.kind == "search" and not self.built_in:
            long_form = SearchWithCode(long_form)
            long_form.target = self.target
        return long_form

    def applies_to(self, sizes: Mapping[str, int]) -> bool:
        """Whether a table of these SIZES lies within the ranges of the member's `when`."""
        for key, (least, most) in self.when.items():
            if least and sizes[key] < least:
                return False
            if most is not None and sizes[key] > most:
                return False
        return True

    def non_default_options(self, *without: str) -> JsonDict:
        """The options that differ from their defaults, leaving out those that are named.

        Seeds are hashed from these alone, so that adding an option moves no result.
        """
        declared = options_of(self.kind, self.target)
        changed = {}
        for key, value in self.options.items():
            has_default_value = key in declared and is_default(value, declared[key].default)
            if not has_default_value and key not in without:
                changed[key] = value
        return changed

    def identity(self) -> JsonDict | None:
        """Everything that the outputs depend on, besides mcs itself; None if that is unknown."""
        code = self._users_metrics()
        if not self.built_in:
            code.append(self.target)
            code.extend(search.target for search in self.users_searches)
        if not code:
            return self.describe()
        return identity.with_digests(self.describe() | {"$code": code})

    def _users_metrics(self) -> list[catalog.Target]:
        """The code of each plug-in metric that an option or the grid names."""
        metrics = []
        for value in [*self._option_values(), self.grid.get(TUNED_BY)]:
            if isinstance(value, str):
                entry = catalog.CATALOG["metric"].get(value)
                if callable(entry):
                    metrics.append(entry)
        return metrics

    def label(self, *without: str) -> str:
        """The name for tables, with the options that differ from their defaults."""
        options = self.non_default_options(*without, *_axes(self.grid))
        details = [f"{key}={short_text(value)}" for key, value in options.items()]
        if self.view is not None and VIEW not in without:
            details.append(f"{VIEW}={self.view}")
        if self.derived and DERIVED not in without:
            details.append(DERIVED)
        if self.grid:
            details.append("tuned")
        if not details:
            return self.name
        return f"{self.name} ({', '.join(details)})"

    def with_options(self, **changes: object) -> "Component[K_co]":
        """A copy with these options changed. They are not checked."""
        return replace(self, options=self.options | changes)

    def grid_points(self) -> list[JsonDict]:
        """Every combination of the grid's options. Without a grid there is one, which is empty."""
        axes = _axes(self.grid)
        combinations = itertools.product(*axes.values())
        return [dict(zip(axes, values, strict=True)) for values in combinations]

    @property
    def candidates(self) -> "list[Component[K_co]]":
        """The component at each point of its grid. Without a grid it is its own only candidate."""
        return self._at_grid_points if self.grid else [self]

    @functools.cached_property
    def _at_grid_points(self) -> "list[Component[K_co]]":
        return [self.with_checked_options(point) for point in self.grid_points()]

    @property
    def tuned_by(self) -> "Component[Any]":
        """The metric that chooses among the candidates."""
        return component_of_kind("metric", self.grid.get(TUNED_BY, "accuracy"))

    def choice_in_words(self, chosen: int) -> str:
        """The candidate at this position, such as "SVC: C=10"."""
        settings = []
        for key, value in self.grid_points()[chosen].items():
            settings.append(f"{key}={short_text(value)}")
        short_name = self.name.rpartition(".")[2]
        return f"{short_name}: {', '.join(settings)}"

    def with_fixed_options(self, changes: JsonDict) -> "Component[K_co]":
        """A copy with these options checked and changed, which still tunes the others."""
        for key in changes:
            if key in _axes(self.grid):
                raise InputError(f"{key} of {self.name} is both set and tuned; remove one")
        return replace(self, options=_checked_options(self, changes))

    def with_checked_options(self, point: JsonDict) -> "Component[K_co]":
        """A copy without a grid, and with these options checked and changed."""
        options = dict(point)
        chosen = _with_derived(self, options)
        return replace(chosen, options=_checked_options(self, options), grid={})


def short_text(value: object) -> str:
    """An option's value, as short as a table's heading needs it."""
    if isinstance(value, dict) and "name" in value:
        return str(value["name"])
    if hasattr(value, "get_params"):
        return type(value).__name__
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)


def component(base: type[K], value: object) -> Component[K]:
    """Check a choice for the kind that has this base class. See `component_of_kind`."""
    return component_of_kind(base.kind, value)


def component_of_kind(kind: str, value: object) -> Component[Any]:
    """Check a choice of component: a name, a mapping of `name` and options, or a Python object.

    `kind` is a key of the catalog. Code that can import the kind's base class calls `component`,
    whose result is typed.

    >>> component_of_kind("pool", {"name": "bagging", "size": 5}).describe()
    {'name': 'bagging', 'size': 5, 'rows': 1.0}
    """
    if isinstance(value, Component):
        return value
    if isinstance(value, str) and catalog.is_built_in(kind, value):
        return _with_defaults(kind, value)
    if isinstance(value, SearchWithCode):
        search = Component[Any](kind, value["name"], {}, value.target)
        options = {key: option for key, option in value.items() if key != "name"}
        return search.with_checked_options(options)
    if isinstance(value, Mapping):
        return _from_mapping(kind, value)
    return _from_mapping(kind, {"name": value})


def names_needing_no_options(kind: str) -> list[str]:
    """The names of a kind, plug-ins included, that can be used without giving any option."""
    plugins.load_entry_points()
    names = []
    for name, entry in catalog.CATALOG[kind].items():
        declared = options_of(kind, catalog.load(entry))
        if all(option.default is not REQUIRED for option in declared.values()):
            names.append(name)
    return names


@functools.cache
def _with_defaults(kind: str, name: str) -> Component[Any]:
    """A built-in component with its default options, which need checking only once."""
    return _from_mapping(kind, {"name": name})


def _from_mapping(kind: str, mapping: Mapping[str, object]) -> Component[Any]:
    """The component for a mapping of `name`, options, `tune` and a member's further keys."""
    options = dict(mapping)
    name = options.pop("name", _implied_name(kind, mapping))
    with under_keys("name"):
        chosen = _look_up(kind, name) if isinstance(name, str) else _from_python(kind, name)

    if kind == "member":
        chosen = replace(chosen, when=_checked_ranges(options.pop(WHEN, None)))
        if VIEW in options and VIEW not in options_of(kind, chosen.target):
            chosen = replace(chosen, view=_checked_view(options.pop(VIEW)))
        chosen = _with_derived(chosen, options)
    grid = options.pop(TUNE, None) if _takes_a_grid(chosen) else None
    if grid is None:
        return replace(chosen, options=_checked_options(chosen, options))

    with under_keys(TUNE):
        _check_grid(grid)
    options = _first_values_of_required(chosen, grid) | options
    chosen = replace(chosen, options=_checked_options(chosen, options))
    with under_keys(TUNE):
        return _with_grid(chosen, grid)


def _takes_a_grid(chosen: Component[Any]) -> bool:
    """Whether `tune` means a grid. Past the members, a plug-in may have an option of that name."""
    if chosen.kind == "member":
        return True
    return chosen.kind in TUNABLE_KINDS and TUNE not in options_of(chosen.kind, chosen.target)


def _implied_name(kind: str, options: Mapping[str, object]) -> str | None:
    """A decision may be named by an option, as in `{coverage: 0.9}`. The catalog's first wins."""
    if kind == "decide":
        for name in catalog.CATALOG[kind]:
            if name in options:
                return name
    return None


def _look_up(kind: str, name: str) -> Component[Any]:
    """The component of this name, as yet without options."""
    entries = catalog.CATALOG[kind]
    if name not in entries:
        if kind == "member" and "." in name:
            return Component(kind, name, {}, estimator_names.classifier_class(name))
        plugins.load_entry_points()  # which is slow, and so left until a name is missing
    if name not in entries:
        raise unknown_name(catalog.KINDS[kind].noun, name, entries)
    return Component(kind, name, {}, catalog.load(entries[name]))


def _from_python(kind: str, value: Any) -> Component[Any]:
    """The component for a function, a class or an instance. An instance brings its options."""
    catalog_name = getattr(value, "catalog_name", None)
    if catalog_name:  # one of mcs's estimators, such as BPClassifier
        member = _look_up(kind, catalog_name)
        return replace(member, options=_options_held_by(value, kind, member.target))
    if inspect.isfunction(value):
        return Component(kind, _name_of(kind, value), {}, value)

    is_class = isinstance(value, type)
    target = value if is_class else type(value)
    options = {}
    if issubclass(target, ComponentBase) and target.kind == kind:
        if not is_class:
            options = _options_held_by(value, kind, target)
    elif kind == "member" and hasattr(value, "fit"):
        if not is_class and hasattr(value, "get_params"):
            options = value.get_params(deep=False)
    else:
        noun = catalog.KINDS[kind].noun
        example = next(iter(catalog.CATALOG[kind]))
        raise InputError(f"a {noun} is a name or {{name: ..., option: ...}}, such as {example!r}")
    return Component(kind, _name_of(kind, target), options, target)


def _name_of(kind: str, target: catalog.Target) -> str:
    """The name that a class or a function was registered under, or else its dotted name."""
    for name, entry in catalog.CATALOG[kind].items():
        if entry is target:
            return name
    return f"{target.__module__}.{target.__name__}"


def _options_held_by(instance: object, kind: str, target: catalog.Target) -> JsonDict:
    return {key: getattr(instance, key) for key in options_of(kind, target)}


def _checked_options(chosen: Component[Any], changes: JsonDict) -> JsonDict:
    """A component's options with these changes, all checked."""
    options = chosen.options | changes
    if chosen.is_outside:
        return estimator_names.checked_estimator_options(chosen.target, options)
    return check_options(chosen.kind, chosen.name, chosen.target, options)


def _with_derived(chosen: Component[Any], options: JsonDict) -> Component[Any]:
    """The member with the `derived` that is taken out of `options`, unless it is its own option."""
    if chosen.kind != "member" or DERIVED not in options:
        return chosen
    if DERIVED in options_of(chosen.kind, chosen.target):
        return chosen
    derived = options.pop(DERIVED)
    if not isinstance(derived, bool):
        raise InputError(f"`derived` is true or false, not {derived!r:.60}", DERIVED)
    return replace(chosen, derived=derived)


def _checked_view(view: object) -> str | None:
    if view is None:
        return None
    if not isinstance(view, str | int):
        raise InputError("`view` takes the name of one view; list a member for each", VIEW)
    return str(view)


def _checked_ranges(when: object) -> SizeRanges:
    """A member's `when`, refused unless it has only ranges of SIZES."""
    if not when:
        return {}
    if isinstance(when, dict) and all(_is_size_range(key, ends) for key, ends in when.items()):
        return when
    raise InputError(
        "`when` takes ranges of rows, classes, columns and text, such as {rows: [1000, null]}", WHEN
    )


def _is_size_range(key: object, ends: object) -> bool:
    if key not in SIZES or not isinstance(ends, list) or len(ends) != 2:
        return False
    return all(end is None or isinstance(end, int) for end in ends)


def _axes(grid: JsonDict) -> JsonDict:
    """The options that a grid varies, each with its values."""
    return {key: values for key, values in grid.items() if key != TUNED_BY}


def _check_grid(grid: object) -> None:
    """Refuse a `tune` that is no grid, has too many points, or names no known metric."""
    if not isinstance(grid, dict):
        grid = {}  # which is refused below
    axes = _axes(grid)
    if not axes or not all(isinstance(values, list) and values for values in axes.values()):
        raise InputError("`tune` needs a list of values for each option, such as {C: [1, 10]}")
    points = math.prod(len(values) for values in axes.values())
    limits.require(points, limits.GRID_POINTS, "points in a grid", "tune over fewer values")
    component_of_kind("metric", grid.get(TUNED_BY, "accuracy"))  # which refuses an unknown one


def _first_values_of_required(chosen: Component[Any], grid: Any) -> JsonDict:
    """A value for each option that has no default and is left to the grid."""
    if chosen.is_outside:
        return {}
    declared = options_of(chosen.kind, chosen.target)
    first_values = {}
    for key, values in _axes(grid).items():
        if key in declared and declared[key].default is REQUIRED:
            first_values[key] = values[0]
    return first_values


def _with_grid(chosen: Component[Any], grid: Any) -> Component[Any]:
    """The component with a `tune` grid, each of whose values has been checked."""
    checked_grid = dict(grid)
    for key, values in _axes(grid).items():
        checked_grid[key] = [_checked_grid_value(chosen, key, value) for value in values]
    return replace(chosen, grid=checked_grid)


def _checked_grid_value(chosen: Component[Any], key: str, value: object) -> object:
    """Check a value in a grid. It stays as it was written, unless it must carry a user's code."""
    checked = chosen.with_checked_options({key: value}).options.get(key)
    return checked if isinstance(checked, SearchWithCode) else value
