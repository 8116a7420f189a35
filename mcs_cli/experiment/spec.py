"""A spec, checked: its datasets, and its methods with inheritance, lists and sweeps expanded."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from mcs_cli.core import limits
from mcs_cli.core.arrays import Plain
from mcs_cli.core.errors import InputError, inside, unknown
from mcs_cli.core.strict import Strict, listed
from mcs_cli.data.source import DataSource
from mcs_cli.evaluation.metric import Metric
from mcs_cli.evaluation.protocols import Protocol
from mcs_cli.experiment.convergence import Convergence
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.pools.pool import Pool
from mcs_cli.registry.components import Component, component, in_words, named
from mcs_cli.results.metric_values import metrics_of
from mcs_cli.results.presentation import Presentation
from mcs_cli.system.method import STAGES, Method

NOISE_KEYS = ("protocol.label_noise", "label_noise")


class Choices(Strict):
    """What a method may set, or inherit from the top level."""

    member: Any = None
    pool: Any = None
    select: Any = None
    correct: Any = None
    fusion: Any = None
    calibrate: Any = None
    decide: Any = None
    distil: Any = None
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None


class DatasetEntry(DataSource):
    protocol: Any = None
    pool: Any = None  # takes the place of any pool of the same name


class Spec(Presentation, Choices):
    seed: int = 0
    metrics: Annotated[list[Any], BeforeValidator(listed), Field(min_length=1)] = Field(
        default_factory=lambda: ["accuracy"]
    )
    dataset: Annotated[list[DatasetEntry], BeforeValidator(listed)] = Field(default_factory=list)
    protocol: Any = "5x2cv"
    methods: dict[str, Choices | None] | None = None
    convergence: Convergence | None = None

    def names_protocol(self, entry: DatasetEntry) -> bool:
        """If not, the protocol is chosen to suit the dataset's times and copies."""
        return entry.protocol is not None or "protocol" in self.model_fields_set


@dataclass(frozen=True)
class Variant:
    """A method under its name in the tables."""

    method: Method
    sweep: str | None = None  # the name of the sweep that it is a point of
    values: Plain = field(default_factory=dict)  # and its values there

    @property
    def label_noise(self) -> float | None:
        return next((value for key, value in self.values.items() if key in NOISE_KEYS), None)


@dataclass(frozen=True)
class Experiment:
    spec: Spec
    folder: Path  # paths in the spec start here
    variants: dict[str, Variant]
    metrics: dict[str, Component[Metric]]
    protocols: list[Component[Protocol]]  # one for each dataset
    pools: list[Component[Pool] | None]
    searches: dict[str, Component[Minimiser]]
    repeats: int | None = None

    @classmethod
    def of(cls, file: SpecFile, repeats: int | None = None) -> "Experiment":
        with file.locating():
            spec, metrics = Spec.parse(file.data), dict[str, Component[Metric]]()
            for index, metric in enumerate(spec.metrics):
                with inside("metrics", index):
                    metrics |= metrics_of([metric])
            spec.metrics = [*metrics]
            variants, searches = _variants(spec), _searches(spec)
            for about in file.earlier["methods"] if file.earlier else ():
                if "sweep" in about:  # a resolved spec lists a sweep's points one by one
                    method = variants[about["name"]].method
                    variants[about["name"]] = Variant(method, about["sweep"], about["values"])
            protocols, pools = _per_dataset(spec, repeats)
            for dataset in file.earlier["datasets"] if file.earlier else ():
                if dataset.get("protocol", {}).get("name") == "fixed":
                    repeats = repeats or dataset["trials"]
            titles = [entry.title for entry in spec.dataset]
            for title, count in Counter(titles).most_common(1):
                if count > 1:
                    raise InputError(
                        f"two datasets are called {title!r}; give one a `name`", "dataset"
                    )
            sweeps = [variant.sweep for variant in variants.values() if variant.sweep is not None]
            spec.check_names(titles, list(variants), sweeps, list(searches))
            if str(spec.test).startswith("5x2cv") and any(p.name != "5x2cv" for p in protocols):
                raise InputError(f"the test {spec.test} needs the protocol 5x2cv", "test")
        return cls(spec, file.path.parent, variants, metrics, protocols, pools, searches, repeats)

    @property
    def parts(self) -> list[Component[Any]]:
        methods = (part for variant in self.variants.values() for part in variant.method.parts)
        return [*methods, *self.metrics.values(), *self.protocols]


def _per_dataset(
    spec: Spec, repeats: int | None
) -> tuple[list[Component[Protocol]], list[Component[Pool] | None]]:
    with inside("protocol"):
        usual = component(Protocol, spec.protocol)
    protocols, pools = [], []
    for index, entry in enumerate(spec.dataset):
        with inside("dataset", index, "protocol"):
            protocol = usual if entry.protocol is None else component(Protocol, entry.protocol)
        if entry.time and not spec.names_protocol(entry):
            protocol = component(Protocol, "forward")
        protocols.append(protocol.with_options(repeats=repeats) if repeats else protocol)
        with inside("dataset", index, "pool"):
            pools.append(None if entry.pool is None else component(Pool, entry.pool))
    return protocols, pools


def _searches(spec: Spec) -> dict[str, Component[Minimiser]]:
    searches = {}
    for name, search in spec.convergence.searches.items() if spec.convergence else ():
        with inside("convergence", "searches", name):
            searches[name] = component(Minimiser, search)
    return searches


def _variants(spec: Spec) -> dict[str, Variant]:
    inherited = {key: getattr(spec, key) for key in Choices.model_fields}
    _check_inherited(inherited)
    variants: dict[str, Variant] = {}
    for name, own in (spec.methods or {"": None}).items():
        choices = inherited | (
            {key: getattr(own, key) for key in own.model_fields_set} if own else {}
        )
        with inside(*(("methods", name) if name else ())):
            for title, variant in _expanded(name, choices):
                if title in variants:
                    raise InputError(f"two methods are called {title!r}; name them under `methods`")
                variants[title] = variant
                limits.require(len(variants), limits.METHODS, "methods", "split the spec")
    return variants


def _check_inherited(choices: dict[str, Any]) -> None:
    """First and on their own, so that an error in one points at its line and not at a method's."""
    for stage in STAGES:
        several = stage in ("member", "fusion")
        for index, value in enumerate(listed(choices[stage]) if several else [choices[stage]]):
            with inside(stage, index):
                if value is not None:
                    named(STAGES[stage], value)


def _expanded(name: str, choices: dict[str, Any]) -> Iterator[tuple[str, Variant]]:
    """One for each listed rule and each point of the sweep."""
    rules, sweep = listed(choices["fusion"]), choices["sweep"] or {}
    count = len(rules) * math.prod(map(len, sweep.values()))
    limits.require(count, limits.METHODS, "methods", "sweep over fewer values")
    if not rules:
        raise InputError("`fusion` lists no rule; name one, or remove it", "fusion")
    for rule in rules:
        method = Method.of(choices | {"fusion": rule})
        label = (
            method.combiner.steps["fusion"].label()
            if rule
            else "+".join(m.name.split(".")[-1] for m in method.members)
        )
        base = (f"{name} {label}" if len(rules) > 1 else name or label).strip()
        if not sweep:
            yield base, Variant(method)
        for point in itertools.product(*sweep.values()) if sweep else ():
            values = dict(zip(sweep, point, strict=True))
            shown = ", ".join(
                f"{key.rpartition('.')[2]}={in_words(v)}" for key, v in values.items()
            )
            yield (
                f"{base} ({shown})",
                Variant(_at(method, values), base, values),
            )


def _at(method: Method, values: dict[str, Any]) -> Method:
    """The method with options such as `pool.size`, or whole stages, set to a sweep's values."""
    choices = method.describe(for_python=True)
    try:
        for key, value in values.items():
            if key in NOISE_KEYS:
                component(Protocol, {"name": "kfold", "label_noise": value})
                continue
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
