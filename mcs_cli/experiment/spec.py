"""A spec, checked: its datasets, and its methods with inheritance, lists and sweeps expanded.

`Spec` has the keys as the file gives them. `Experiment` has the components that they stand for.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field, create_model

from mcs_cli.core import limits
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError, under_keys, unknown_name
from mcs_cli.core.strict import Strict, as_list
from mcs_cli.data import bundled
from mcs_cli.data.source import DataSource
from mcs_cli.evaluation.metric import Metric
from mcs_cli.evaluation.protocols import Protocol
from mcs_cli.evaluation.treatment import treatment_options
from mcs_cli.experiment.convergence import Convergence
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.io import collection
from mcs_cli.members.search.minimiser import Minimiser
from mcs_cli.pools.pool import Pool
from mcs_cli.registry.components import TUNE, Component, component, component_of_kind
from mcs_cli.results.conditions import condition_of, is_condition, point_title, without_condition
from mcs_cli.results.header import Header
from mcs_cli.results.metric_values import metrics_by_name
from mcs_cli.results.presentation import Presentation
from mcs_cli.system.method import STAGES, Method

LISTABLE_STAGES = ("member", "fusion")

# A model with one optional key for each stage. Their values are checked later, by the registry.
if TYPE_CHECKING:
    StageKeys = Strict  # a type checker cannot follow a base class that is made at run time
else:
    StageKeys = create_model("StageKeys", __base__=Strict, **dict.fromkeys(STAGES, (Any, None)))


class Choices(StageKeys):
    """What a method may set, or inherit from the top level: the stages, and a sweep."""

    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None


class DatasetEntry(DataSource):
    """A dataset in a spec, with the choices that hold for that dataset alone."""

    protocol: Any = None
    pool: Any = None  # takes the place of any pool of the same name


class Spec(Presentation, Choices):
    """The top level of a spec."""

    seed: int = 0
    metrics: Annotated[list[Any], BeforeValidator(as_list), Field(min_length=1)] = Field(
        default_factory=lambda: ["accuracy"]
    )
    dataset: Annotated[list[DatasetEntry], BeforeValidator(as_list)] = Field(default_factory=list)
    protocol: Any = "5x2cv"
    methods: dict[str, Choices | None] | None = None
    convergence: Convergence | None = None

    @classmethod
    def of(cls, file: SpecFile) -> "Spec":
        """A file's spec. A dataset's bare word names a folder, if no bundled set has that name."""
        if not file.data.get("dataset"):
            return cls.parse(file.data)
        entries = []
        for entry in as_list(file.data["dataset"]):
            is_own_word = isinstance(entry, str) and entry not in ("", *bundled.names())
            if is_own_word and (file.path.parent / entry).is_dir():
                entries.append({"path": entry})
            else:
                entries.append(entry)
        return cls.parse(file.data | {"dataset": entries})

    def names_protocol(self, entry: DatasetEntry) -> bool:
        """Whether a dataset's protocol is given. If not, one is chosen for its times and copies."""
        return entry.protocol is not None or "protocol" in self.model_fields_set


@dataclass(frozen=True)
class Variant:
    """One method of the tables, with its place in a sweep if it has one."""

    method: Method
    sweep: str | None = None  # the name of the sweep that it is a point of
    values: JsonDict = field(default_factory=dict)  # what the sweep's keys are at that point

    @property
    def condition(self) -> JsonDict:
        """The options of the protocol that the sweep sets."""
        return condition_of(self.values)


@dataclass(frozen=True)
class Experiment:
    """A spec with all of its components checked. No data has been read yet."""

    spec: Spec
    folder: Path  # paths in the spec start here
    variants: dict[str, Variant]  # by their names in the tables
    metrics: dict[str, Component[Metric]]
    protocols: list[Component[Protocol]]  # one for each dataset
    pools: list[Component[Pool] | None]  # for each dataset, its own pool if it has one
    searches: dict[str, Component[Minimiser]]  # those that `convergence` compares
    repeats: int | None = None

    @classmethod
    def of(cls, file: SpecFile, repeats: int | None = None) -> "Experiment":
        """Check a spec. `repeats` takes the place of every protocol's own."""
        with file.errors_with_lines():
            spec = Spec.of(file)
            metrics = _metrics(spec)
            spec.metrics = list(metrics)
            variants = _variants(spec)
            searches = _searches(spec)
            protocols, pools = _protocols_and_pools(spec, repeats)
            spec.dataset, origins = _expand_collections(spec.dataset, file.path.parent)
            protocols = [protocols[origin] for origin in origins]
            pools = [pools[origin] for origin in origins]
            if file.earlier:  # the file is the resolved spec of an earlier run
                _restore_sweeps(variants, file.earlier)
            _check_conditions(spec, variants, protocols, repeats)
            if file.earlier:
                repeats = repeats or _repeats_on_own_splits(file.earlier)
            _check_names(spec, variants, searches)
            _check_test(spec, protocols)
        return cls(spec, file.path.parent, variants, metrics, protocols, pools, searches, repeats)

    @property
    def parts(self) -> list[Component[Any]]:
        """The components of every method, then the metrics and the protocols."""
        parts = []
        for variant in self.variants.values():
            parts.extend(variant.method.parts)
        return [*parts, *self.metrics.values(), *self.protocols]


def _metrics(spec: Spec) -> dict[str, Component[Metric]]:
    metrics: dict[str, Component[Metric]] = {}
    for index, choice in enumerate(spec.metrics):
        with under_keys("metrics", index):
            metrics.update(metrics_by_name([choice]))
    return metrics


def _searches(spec: Spec) -> dict[str, Component[Minimiser]]:
    if spec.convergence is None:
        return {}
    searches = {}
    for name, choice in spec.convergence.searches.items():
        with under_keys("convergence", "searches", name):
            searches[name] = component(Minimiser, choice)
    return searches


def _protocols_and_pools(
    spec: Spec, repeats: int | None
) -> tuple[list[Component[Protocol]], list[Component[Pool] | None]]:
    """Each dataset's protocol, and its own pool or None."""
    with under_keys("protocol"):
        spec_protocol = component(Protocol, spec.protocol)
    protocols = []
    pools = []
    for index, entry in enumerate(spec.dataset):
        if entry.protocol is not None:
            with under_keys("dataset", index, "protocol"):
                protocol = component(Protocol, entry.protocol)
        elif entry.time and not spec.names_protocol(entry):
            protocol = component(Protocol, "forward")
        else:
            protocol = spec_protocol
        if repeats:
            protocol = protocol.with_options(repeats=repeats)
        protocols.append(protocol)

        pool = None
        if entry.pool is not None:
            with under_keys("dataset", index, "pool"):
                pool = component(Pool, entry.pool)
        pools.append(pool)
    return protocols, pools


def _expand_collections(
    entries: list[DatasetEntry], folder: Path
) -> tuple[list[DatasetEntry], list[int]]:
    """An entry for each dataset of every folder and glob, and which of `entries` each came from."""
    expanded = []
    origins = []
    for index, entry in enumerate(entries):
        with under_keys("dataset", index):
            datasets = collection.expand(entry, folder)
        expanded += datasets
        origins += [index] * len(datasets)
    collection.warn_of_listed_folds(expanded)
    return expanded, origins


def _restore_sweeps(variants: dict[str, Variant], earlier: Header) -> None:
    """Mark the methods that were points of a sweep. A resolved spec lists them one by one."""
    for about in earlier["methods"]:
        if "sweep" in about:
            method = variants[about["name"]].method
            variants[about["name"]] = Variant(method, about["sweep"], about["values"])


def _repeats_on_own_splits(earlier: Header) -> int | None:
    """How often an earlier run repeated a dataset's own splits, which no spec key holds."""
    for about in earlier["datasets"]:
        protocol = about.get("protocol", {})
        if protocol.get("name") in ("fixed", "given"):
            return int(protocol.get("repeats", about["trials"]))
    return None


def under_condition(protocol: Component[Protocol], condition: JsonDict) -> Component[Protocol]:
    """The protocol with the options that a sweep sets."""
    if not condition:
        return protocol
    return protocol.with_checked_options(condition)


def split_options(protocol: Component[Protocol]) -> JsonDict:
    """The options that decide which rows are tested on. Protocols that share them split alike."""
    treatment = treatment_options(protocol)
    return {key: value for key, value in protocol.options.items() if key not in treatment}


def _check_conditions(
    spec: Spec,
    variants: dict[str, Variant],
    protocols: list[Component[Protocol]],
    repeats: int | None,
) -> None:
    """Refuse a swept option that some dataset's protocol lacks, and claims across other splits."""
    protocols = protocols or [component(Protocol, spec.protocol)]
    splits_of_method = {}
    for name, variant in variants.items():
        if repeats and "repeats" in variant.condition:
            raise InputError("--repeats and the sweep would each set the repeats; remove one")
        try:
            swept = [under_condition(protocol, variant.condition) for protocol in protocols]
        except InputError as error:
            raise InputError(str(error), *_place_of_sweep(spec, name)) from None
        splits_of_method[name] = [split_options(protocol) for protocol in swept]

    for index, claim in enumerate(spec.claims):
        named = [name for name in (claim.method, *claim.beats) if name in variants]
        if any(splits_of_method[name] != splits_of_method[named[0]] for name in named):
            raise InputError(
                "these methods are tested on different rows; name those of one level",
                "claims",
                index,
            )


def _place_of_sweep(spec: Spec, title: str) -> tuple[str, ...]:
    """The keys that lead to the sweep which made the variant of this title."""
    for name, choices in (spec.methods or {}).items():
        if choices is not None and choices.sweep and title.startswith(f"{name} "):
            return ("methods", name, "sweep")
    return ("sweep",)


def _check_names(
    spec: Spec, variants: dict[str, Variant], searches: dict[str, Component[Minimiser]]
) -> None:
    """Refuse two datasets of one name, and any figure or claim that names what is not there."""
    titles = [entry.title for entry in spec.dataset]
    if len(set(titles)) < len(titles):
        title, _count = Counter(titles).most_common(1)[0]
        raise InputError(f"two datasets are called {title!r}; give one a `name`", "dataset")
    sweeps = [variant.sweep for variant in variants.values() if variant.sweep is not None]
    across_levels = [name_across_levels(name, variant) for name, variant in variants.items()]
    spec.check_names(titles, list(variants), sweeps, list(searches), across_levels)


def name_across_levels(name: str, variant: Variant) -> str:
    """What a method is called whatever its condition, which is its name in each level's tables."""
    if variant.sweep is None:
        return name
    return point_title(variant.sweep, without_condition(variant.values))


def _check_test(spec: Spec, protocols: list[Component[Protocol]]) -> None:
    """Refuse a statistical test that the protocols do not allow."""
    needs_5x2cv = str(spec.test).startswith("5x2cv")
    if needs_5x2cv and any(protocol.name != "5x2cv" for protocol in protocols):
        raise InputError(f"the test {spec.test} needs the protocol 5x2cv", "test")


def _variants(spec: Spec) -> dict[str, Variant]:
    """Every method of the tables, by name. Without `methods`, the top level is one, unnamed."""
    inherited = {key: getattr(spec, key) for key in Choices.model_fields}
    _check_inherited(inherited)
    variants: dict[str, Variant] = {}
    methods = spec.methods or {"": None}
    for name, overrides in methods.items():
        choices = dict(inherited)
        if overrides is not None:
            for key in overrides.model_fields_set:
                choices[key] = getattr(overrides, key)
            if overrides.sweep:  # the study's conditions hold for this method too
                choices["sweep"] = _swept_conditions(spec.sweep, overrides.sweep) | overrides.sweep

        location = ("methods", name) if name else ()
        with under_keys(*location):
            for title, variant in _expand(name, choices):
                if title in variants:
                    raise InputError(f"two methods are called {title!r}; name them under `methods`")
                variants[title] = variant
                limits.require(len(variants), limits.METHODS, "methods", "split the spec")
    return variants


def _swept_conditions(sweep: JsonDict | None, besides: JsonDict) -> JsonDict:
    """The keys of a sweep that are options of the protocol, less those that `besides` has too."""
    conditions = {}
    for key, values in (sweep or {}).items():
        if is_condition(key) and condition_of({key: values}).keys() - condition_of(besides).keys():
            conditions[key] = values
    return conditions


def _check_inherited(choices: JsonDict) -> None:
    """Check the top level's choices alone, so that an error points at them and not at a method."""
    for stage, kind in STAGES.items():
        values = as_list(choices[stage]) if stage in LISTABLE_STAGES else [choices[stage]]
        for index, value in enumerate(values):
            if value is not None:
                with under_keys(stage, index):
                    component_of_kind(kind, value)


def _expand(name: str, choices: JsonDict) -> Iterator[tuple[str, Variant]]:
    """A titled variant for each of a method's rules, at each point of its sweep."""
    rules = as_list(choices["fusion"])
    sweep = choices["sweep"] or {}
    sweep_size = math.prod(len(values) for values in sweep.values())
    limits.require(len(rules) * sweep_size, limits.METHODS, "methods", "sweep over fewer values")
    if not rules:
        raise InputError("`fusion` lists no rule; name one, or remove it", "fusion")

    for rule in rules:
        method = Method.of(choices | {"fusion": rule})
        label = _label(method, names_rule=bool(rule))
        if len(rules) > 1:
            title = f"{name} {label}".strip()
        else:
            title = (name or label).strip()
        if sweep:
            yield from _sweep_points(title, method, sweep)
        else:
            yield title, Variant(method)


def _label(method: Method, names_rule: bool) -> str:
    """What tells a method from others: its rule if the spec names one, and else its members."""
    if names_rule:
        return method.combiner.steps["fusion"].label()
    return "+".join(member.name.rpartition(".")[2] for member in method.members)


def _sweep_points(
    title: str, method: Method, sweep: dict[str, list[Any]]
) -> Iterator[tuple[str, Variant]]:
    """A variant for each combination of a sweep's values, titled like `Mean (size=3)`."""
    for combination in itertools.product(*sweep.values()):
        values = dict(zip(sweep, combination, strict=True))
        try:
            swept = _with_values(method, values)
        except InputError as error:  # its place is in the sweep, not under the stage
            raise InputError(str(error), "sweep") from None
        yield point_title(title, values), Variant(swept, title, values)


def _with_values(method: Method, values: JsonDict) -> Method:
    """The method with options such as `pool.size`, or whole stages, set to a sweep's values."""
    choices = method.describe(for_python=True)
    for key, value in without_condition(values).items():
        stage, _, option = key.partition(".")
        if key == "protocol":
            raise InputError("a sweep sets a protocol's options; name one, such as protocol.train")
        if option and stage in choices:
            for choice in as_list(choices[stage]):
                if option in choice.get(TUNE, ()):
                    raise InputError(f"{key} is both swept and tuned; remove one")
                choice[option] = value
        elif not option and stage in STAGES:
            choices[stage] = value
        else:
            raise unknown_name("stage in a sweep:", stage, [*choices, "protocol"])
    return Method.of(choices)
