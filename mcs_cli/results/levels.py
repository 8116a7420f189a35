"""A run that sweeps its protocol, as one set of results for each level of the sweep.

A condition is not a method. Whatever marks, ranks or tests methods does so within one level.
"""

import copy
from typing import NamedTuple, TypeVar

from mcs_cli.core.arrays import JsonDict
from mcs_cli.results.conditions import point_title, settings_in_words, without_condition
from mcs_cli.results.header import MethodInfo
from mcs_cli.results.presentation import TableSpec
from mcs_cli.results.results import Results

View = TypeVar("View", bound=TableSpec)


class Level(NamedTuple):
    """The results under one condition. Its methods are named without that condition."""

    condition: JsonDict  # empty if nothing is swept
    results: Results
    names: dict[str, str]  # each method's name here, by its name in the whole run

    @property
    def in_words(self) -> str:
        """Such as `label_noise=0.1`."""
        return settings_in_words(self.condition) or "the spec's own protocol"

    def narrowed(self, view: View) -> View | None:
        """A table or a figure with those of its methods that are here, or None if it has none."""
        if not view.methods:
            return view
        methods = []
        for method in view.methods:
            name = self.names.get(method, method)
            if name in self.results.methods and name not in methods:
                methods.append(name)
        if not methods:
            return None
        return view.model_copy(update={"methods": methods})


def has_levels(results: Results) -> bool:
    return any(results.condition(method) for method in results.methods)


def split_by_level(results: Results) -> list[Level]:
    """The levels in the spec's order. A run that sweeps no protocol is its own only level."""
    if not has_levels(results):
        return [Level({}, results, {})]
    conditions: list[JsonDict] = []
    methods_of_level: list[list[str]] = []
    for method, condition in conditions_of_methods(results).items():
        if condition not in conditions:
            conditions.append(condition)
            methods_of_level.append([])
        methods_of_level[conditions.index(condition)].append(method)

    levels = []
    for condition, methods in zip(conditions, methods_of_level, strict=True):
        names = {method: name_across_levels(results.methods[method]) for method in methods}
        levels.append(Level(condition, _part(results, names), names))
    return levels


def conditions_of_methods(results: Results) -> dict[str, JsonDict]:
    """For each method, the value of every swept option in its trials.

    Where a method's own sweep does not set one, it has the value that all protocols give it.
    """
    swept: JsonDict = {}
    for method in results.methods:
        swept.update(results.condition(method))
    protocols = [about["protocol"] for about in results.datasets.values() if "protocol" in about]
    unswept = {}
    for option in swept:
        values = [protocol[option] for protocol in protocols if option in protocol]
        if values and values == values[:1] * len(protocols):
            unswept[option] = values[0]

    conditions = {}
    for method in results.methods:
        known = unswept | results.condition(method)
        conditions[method] = {option: known[option] for option in swept if option in known}
    return conditions


def name_across_levels(about: MethodInfo) -> str:
    """What a method is called whatever its condition."""
    if "sweep" not in about:
        return about["name"]
    return point_title(about["sweep"], without_condition(about["values"]))


def baseline_across_levels(results: Results) -> str | None:
    """The baseline's name in each level. The spec may give its full name in any one of them."""
    baseline = results.presentation.baseline
    if baseline is not None and baseline in results.methods:
        return name_across_levels(results.methods[baseline])
    return baseline


def _part(whole: Results, names: dict[str, str]) -> Results:
    """The results of some methods of one level, under new names. Records keep the old ones."""
    part = copy.copy(whole)
    part.sources = whole.sources or [whole]
    part.records = [record for record in whole.records if record["method"] in names]
    baseline = baseline_across_levels(whole)
    part.presentation = whole.presentation.model_copy(update={"baseline": baseline})

    part.methods = {}
    for method, name in names.items():
        part.methods[name] = _without_its_condition(whole.methods[method], name)
    part.datasets = {}
    part.cells = {}
    for dataset in whole.datasets:
        about = whole.as_split_for(dataset, next(iter(names))).copy()
        about.pop("levels", None)
        part.datasets[dataset] = about
        for method, name in names.items():
            part.cells[dataset, name] = whole.cells[dataset, method]
    return part


def _without_its_condition(about: MethodInfo, name: str) -> MethodInfo:
    renamed = about.copy()
    renamed["name"] = name
    renamed["values"] = without_condition(about.get("values", {}))
    if not renamed["values"]:
        del renamed["values"]
        renamed.pop("sweep", None)
    return renamed
