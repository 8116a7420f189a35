"""The specs behind `mcs compare`: one stage varied, and all the others held."""

from dataclasses import replace
from typing import Any

from mcs_cli.core.arrays import Plain
from mcs_cli.core.errors import InputError
from mcs_cli.core.locations import bundled_specs
from mcs_cli.core.strict import listed
from mcs_cli.experiment.spec import Spec
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry.components import named, runnable
from mcs_cli.system.method import STAGES

DESIGN = ("seed", "dataset", "protocol", "metrics", "test", "alpha", "rope")
STAGE_OF = {"rules": "fusion", "members": "member", "pools": "pool", "selectors": "select"}
TITLES = {"rules": "Fusion rules", "members": "Members", "pools": "Pools", "selectors": "Selectors"}
BASELINES = {"rules": "single-best", "pools": "single", "selectors": "all members"}


def rules_of(families: tuple[str, ...] = ()) -> list[str]:
    """With families, their rules and the references."""
    rules = runnable("rule")
    wanted = (*families, "reference", "own")
    return [name for name in rules if not families or named("rule", name).built.family in wanted]


def comparison(what: str, file: SpecFile | None, given: dict[str, list[Any]]) -> SpecFile:
    """`given` has the command line's choices by stage. Those of the varied stage are compared."""
    stage = STAGE_OF[what]
    file, data = _base(file, f"compare-{what}")
    if given["member"] and stage in ("fusion", "select"):
        data.pop("pool", None)  # the new members get the pool that suits them
    for other, choices in given.items():
        if other != stage and len(choices) > 1 and other != "member":
            raise InputError(f"comparing {what} takes one choice of `{other}`; give just one")
        if other != stage and choices:
            data[other] = choices if len(choices) > 1 else choices[0]
    if (
        stage == "fusion"
        and len(listed(data["member"])) == 1
        and not given["pool"]
        and data.get("pool") == "single"
    ):
        data |= {"member": listed(data["member"])[0], "pool": None}  # or there is nothing to fuse
    data["fusion"] = None if stage == "fusion" else listed(data.get("fusion") or "mean")[0]
    data["pool"] = data.get("pool") or ("bagging" if stage == "member" else None)
    methods: Plain = {BASELINES[what]: {stage: None}} if stage == "select" else {}
    for choice in given[stage] or runnable(STAGES[stage]):
        methods[named(STAGES[stage], choice).label()] = {stage: choice}
    baseline = BASELINES.get(what) if BASELINES.get(what) in methods else next(iter(methods))
    return replace(
        file, data=data | {"title": TITLES[what], "methods": methods, "baseline": baseline}
    )


def _base(file: SpecFile | None, bundled: str) -> tuple[SpecFile, Plain]:
    """A spec's data and stages: the top level's, or else its first method's, or else the usual."""
    usual = SpecFile.read(bundled_specs()[bundled])
    file = file or usual
    with file.locating():
        first = next(iter((Spec.parse(file.data).methods or {}).values()), None)
    data = dict(file.data)
    if not data.get("member") and first:
        data |= first.model_dump(exclude_unset=True)
    if not data.get("member"):
        data = {"pool": usual.data.get("pool")} | data | {"member": usual.data["member"]}
    data = {"dataset": usual.data["dataset"]} | data
    kept = (*DESIGN, *STAGES.keys() - {"distil"})
    return file, {key: data[key] for key in kept if key in data} | {"ranked": True}
