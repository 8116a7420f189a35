"""The specs behind `mcs compare`: one stage is varied, and all the others are held."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import bundled_specs
from mcs_cli.core.strict import as_list
from mcs_cli.experiment.spec import Spec
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry.catalog import USERS_FAMILY
from mcs_cli.registry.components import component_of_kind, names_needing_no_options
from mcs_cli.results.conditions import is_condition
from mcs_cli.system.method import STAGES

# The keys that a comparison takes from a spec, besides its stages.
DESIGN_KEYS = ("seed", "dataset", "protocol", "metrics", "test", "alpha", "rope")
NO_SELECTION = "all members"  # the name of the method that selectors are compared with

ChoicesByStage = Mapping[str, Sequence[object]]


class _Subject(NamedTuple):
    """What a subcommand of `mcs compare` compares."""

    stage: str
    title: str
    baseline: str | None  # if it is among the methods; otherwise the first method is


SUBJECTS = {
    "rules": _Subject("fusion", "Fusion rules", "single-best"),
    "members": _Subject("member", "Members", None),
    "pools": _Subject("pool", "Pools", "single"),
    "selectors": _Subject("select", "Selectors", NO_SELECTION),
}


def rule_names(families: tuple[str, ...] = ()) -> list[str]:
    """The names of the rules that need no option to be given.

    `families` narrows them to those families, with the reference rules and the user's own.
    """
    rules = names_needing_no_options("rule")
    if not families:
        return rules
    wanted = (*families, "reference", USERS_FAMILY)
    return [name for name in rules if component_of_kind("rule", name).built.family in wanted]


def vary_one_stage(what: str, file: SpecFile | None, choices: ChoicesByStage) -> SpecFile:
    """The spec for `mcs compare WHAT`, based on the user's spec if there is one.

    `choices` are those of the command line. The varied stage's are compared, and if there are
    none, everything of that kind is.
    """
    subject = SUBJECTS[what]
    bundled = SpecFile.read(bundled_specs()[f"compare-{what}"])
    if file is None:
        file = bundled
    data = _shared_settings(file, bundled)
    _apply_held_choices(data, what, choices)
    _fill_in_stages(data, subject.stage, pool_is_chosen=bool(choices["pool"]))

    methods = _compared_methods(subject.stage, choices[subject.stage], _names_views(data))
    data["title"] = subject.title
    data["ranked"] = True
    data["methods"] = methods
    data["baseline"] = subject.baseline if subject.baseline in methods else next(iter(methods))
    return replace(file, data=data)


def _shared_settings(file: SpecFile, bundled: SpecFile) -> JsonDict:
    """The design and the stages that all compared methods start from.

    They come from the spec's top level, or else from its first method, or else from `bundled`.
    """
    with file.errors_with_lines():
        spec = Spec.of(file)
    data = dict(file.data)
    if not data.get("member") and spec.methods:
        first_method = next(iter(spec.methods.values()))
        if first_method is not None:
            data.update(first_method.model_dump(exclude_unset=True))
    if not data.get("member"):
        data["member"] = bundled.data["member"]
        data.setdefault("pool", bundled.data.get("pool"))
    data.setdefault("dataset", bundled.data["dataset"])

    stages = [stage for stage in STAGES if stage != "distil"]
    shared = {key: data[key] for key in (*DESIGN_KEYS, *stages) if key in data}
    conditions = {key: values for key, values in (spec.sweep or {}).items() if is_condition(key)}
    if conditions:
        shared["sweep"] = conditions
    return shared


def _apply_held_choices(data: JsonDict, what: str, choices: ChoicesByStage) -> None:
    """Put the command line's choices for the stages that are not varied into the spec's data."""
    varied = SUBJECTS[what].stage
    if choices["member"] and varied in ("fusion", "select"):
        data.pop("pool", None)  # the new members get the pool that suits them
    for stage, chosen in choices.items():
        if stage == varied or not chosen:
            continue
        if len(chosen) == 1:
            data[stage] = chosen[0]
        elif stage == "member":  # one pool may hold several kinds
            data[stage] = list(chosen)
        else:
            raise InputError(f"comparing {what} takes one choice of `{stage}`; give just one")


def _fill_in_stages(data: JsonDict, varied: str, pool_is_chosen: bool) -> None:
    """Give the spec's data the rule and the pool that a comparison of this stage needs."""
    if varied == "fusion":
        data["fusion"] = None
        members = as_list(data["member"])
        if len(members) == 1 and data.get("pool") == "single" and not pool_is_chosen:
            # There would be nothing to fuse, so the member gets the pool that suits it.
            data["member"] = members[0]
            data["pool"] = None
    else:
        rules = as_list(data.get("fusion") or "mean")
        data["fusion"] = rules[0]
    if not data.get("pool"):
        data["pool"] = "bagging" if varied == "member" else None


def _names_views(data: JsonDict) -> bool:
    """Whether the spec's data show, before any file is read, that every dataset has views."""
    for entry in as_list(data["dataset"]):
        fields = entry if isinstance(entry, dict) else {"name": entry, "path": entry}
        is_matlab = str(fields.get("path")).endswith(".mat")
        if not (fields.get("views") or is_matlab or fields.get("name") == "sensors"):
            return False
    return True


def _compared_methods(stage: str, choices: Sequence[object], has_views: bool) -> JsonDict:
    """A spec's `methods`, with one for each choice at the stage."""
    kind = STAGES[stage]
    methods: JsonDict = {}
    if stage == "select":
        methods[NO_SELECTION] = {stage: None}
    names = names_needing_no_options(kind)
    if stage == "pool" and not has_views:
        names.remove("views")
    if stage == "member":
        names.remove("text")  # few tables have any, and there it reaches every member as scores
    for choice in choices or names:
        methods[component_of_kind(kind, choice).label()] = {stage: choice}
    return methods
