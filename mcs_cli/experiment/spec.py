"""A spec, checked: its datasets, and its methods with inheritance, lists and sweeps expanded."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mcs_cli.core import limits
from mcs_cli.core.errors import InputError, inside, unknown
from mcs_cli.core.strict import Strict, listed
from mcs_cli.data.source import Source
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry import catalog
from mcs_cli.registry.components import Component, component, in_words
from mcs_cli.results.presentation import Presentation
from mcs_cli.system.method import KINDS, STAGES, Method


class Choices(Strict):
    """What a method may set, or inherit from the top level."""

    member: Any = None
    pool: Any = None
    select: Any = None
    correct: Any = None
    fusion: Any = None
    distil: Any = None
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None


class DatasetEntry(Source):
    protocol: Any = None
    pool: Any = None  # takes the place of any pool of the same name


class Convergence(Strict):
    """Minimisers on a benchmark function whose minimum, 0, is moved to `centre`."""

    function: Literal["sphere", "rastrigin"] = "sphere"
    dimensions: Annotated[int, Field(ge=1, le=1000)] = 1
    centre: float = 0.0
    low: float
    high: float
    tolerance: Annotated[float, Field(gt=0)] = 1e-4
    runs: Annotated[int, Field(ge=2, le=1000)] = 100
    searches: Annotated[dict[str, Any], Field(min_length=1, max_length=20)]


class Spec(Presentation, Choices):
    seed: int = 0
    dataset: Annotated[list[DatasetEntry], BeforeValidator(listed)] = Field(default_factory=list)
    protocol: Any = "5x2cv"
    methods: dict[str, Choices | None] | None = None
    convergence: Convergence | None = None


@dataclass(frozen=True)
class Column:
    """A method under its name in the tables."""

    method: Method
    sweep: dict[str, Any] = field(default_factory=dict)  # the sweep's name and this one's values


@dataclass(frozen=True)
class Experiment:
    spec: Spec
    folder: Path  # paths in the spec start here
    columns: dict[str, Column]
    protocols: list[Component]  # one for each dataset
    pools: list[Component | None]
    searches: dict[str, Component]
    repeats: int | None = None

    @classmethod
    def of(cls, file: SpecFile, repeats: int | None = None) -> "Experiment":
        with file.locating():
            spec = Spec.parse(file.data)
            for index, metric in enumerate(spec.metrics):
                if metric not in catalog.CATALOG["metric"]:
                    raise unknown("metric", metric, catalog.CATALOG["metric"], "metrics", index)
            spec.metrics = list(dict.fromkeys(spec.metrics))
            columns, searches = _columns(spec), _searches(spec)
            protocols, pools = _per_dataset(spec, repeats)
            titles = [entry.title for entry in spec.dataset]
            for title, count in Counter(titles).most_common(1):
                if count > 1:
                    raise InputError(
                        f"two datasets are called {title!r}; give one a `name`", "dataset"
                    )
            sweeps = [column.sweep["sweep"] for column in columns.values() if column.sweep]
            spec.check_names(titles, list(columns), sweeps, list(searches))
            if str(spec.test).startswith("5x2cv") and any(p.name != "5x2cv" for p in protocols):
                raise InputError(f"the test {spec.test} needs the protocol 5x2cv", "test")
        return cls(spec, file.path.parent, columns, protocols, pools, searches, repeats)


def _per_dataset(spec: Spec, repeats: int | None) -> tuple[list[Component], list[Component | None]]:
    with inside("protocol"):
        usual = component("protocol", spec.protocol)
    protocols, pools = [], []
    for index, entry in enumerate(spec.dataset):
        with inside("dataset", index, "protocol"):
            protocol = usual if entry.protocol is None else component("protocol", entry.protocol)
        protocols.append(protocol.with_options(repeats=repeats) if repeats else protocol)
        with inside("dataset", index, "pool"):
            pools.append(None if entry.pool is None else component("pool", entry.pool))
    return protocols, pools


def _searches(spec: Spec) -> dict[str, Component]:
    searches = {}
    for name, search in spec.convergence.searches.items() if spec.convergence else ():
        with inside("convergence", "searches", name):
            searches[name] = component("search", search)
    return searches


def _columns(spec: Spec) -> dict[str, Column]:
    inherited = {key: getattr(spec, key) for key in Choices.model_fields}
    _check_inherited(inherited)
    columns: dict[str, Column] = {}
    for name, own in (spec.methods or {"": None}).items():
        choices = inherited | (own.model_dump(exclude_unset=True) if own else {})
        with inside(*(("methods", name) if name else ())):
            for title, column in _expanded(name, choices):
                if title in columns:
                    raise InputError(f"two methods are called {title!r}; name them under `methods`")
                columns[title] = column
                limits.require(len(columns), limits.METHODS, "methods", "split the spec")
    return columns


def _check_inherited(choices: dict[str, Any]) -> None:
    """First and on their own, so that an error in one points at its line and not at a method's."""
    for stage in STAGES:
        several = stage in ("member", "fusion")
        for index, value in enumerate(listed(choices[stage]) if several else [choices[stage]]):
            with inside(stage, index):
                if value is not None:
                    component(KINDS.get(stage, stage), value)


def _expanded(name: str, choices: dict[str, Any]) -> Iterator[tuple[str, Column]]:
    """One column for each listed rule and each point of the sweep."""
    rules, sweep = listed(choices["fusion"]), choices["sweep"] or {}
    count = len(rules) * math.prod(map(len, sweep.values()))
    limits.require(count, limits.METHODS, "methods", "sweep over fewer values")
    if not rules:
        raise InputError("`fusion` lists no rule; name one, or remove it", "fusion")
    for rule in rules:
        method = Method.of(choices | {"fusion": rule})
        label = (
            method.fusion.label()
            if rule
            else "+".join(m.name.split(".")[-1] for m in method.members)
        )
        base = (f"{name} {label}" if len(rules) > 1 else name or label).strip()
        if not sweep:
            yield base, Column(method)
        for point in itertools.product(*sweep.values()) if sweep else ():
            values = dict(zip(sweep, point, strict=True))
            shown = ", ".join(
                f"{key.rpartition('.')[2]}={in_words(v)}" for key, v in values.items()
            )
            yield (
                f"{base} ({shown})",
                Column(_at(method, values), {"sweep": base, "values": values}),
            )


def _at(method: Method, values: dict[str, Any]) -> Method:
    """The method with options such as `pool.size`, or whole stages, set to a sweep's values."""
    choices = method.describe()
    try:
        for key, value in values.items():
            stage, _, option = key.partition(".")
            if stage not in (choices if option else STAGES):
                raise unknown("stage in a sweep:", stage, choices)
            for choice in listed(choices.get(stage)) if option else ():
                choice[option] = value
            if not option:
                choices[stage] = value
        return Method.of(choices)
    except InputError as error:
        raise InputError(str(error), "sweep") from None
