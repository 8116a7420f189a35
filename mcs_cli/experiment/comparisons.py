"""The specs behind `mcs compare rules` and `mcs compare members`."""

from dataclasses import replace
from typing import Any

from mcs_cli.experiment.spec import Spec
from mcs_cli.experiment.spec_file import SpecFile, bundled_specs
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.components import REQUIRED, component, options_of

DESIGN = ("seed", "dataset", "protocol", "metrics", "test", "alpha")
KEPT = (*DESIGN, "member", "pool", "select", "correct")


def all_rules() -> list[str]:
    """Every rule, users' included, that needs no option to be given."""
    plugins.load_entry_points()
    targets = {name: catalog.load(entry) for name, entry in catalog.CATALOG["rule"].items()}
    return [
        name
        for name, target in targets.items()
        if all(option.default is not REQUIRED for option in options_of(target).values())
    ]


def of_rules(file: SpecFile | None, members: list[Any], pool: Any, rules: list[Any]) -> SpecFile:
    """Every rule on the members and splits of a spec, or of the bundled one."""
    file, data = _base(file, "compare-rules")
    if members:
        data["member"] = members
    if members or pool:
        data["pool"] = pool
    lone = not isinstance(data["member"], list) or len(data["member"]) == 1
    if lone and data.get("pool") == "single" and not pool:
        del data["pool"]  # one member leaves nothing to fuse, so it gets the pool that suits it
    methods = {component("rule", rule).label(): {"fusion": rule} for rule in rules or all_rules()}
    baseline = "single-best" if "single-best" in methods else next(iter(methods))
    return replace(
        file, data=data | {"title": "Fusion rules", "methods": methods, "baseline": baseline}
    )


def of_members(file: SpecFile | None, members: list[Any], pool: Any, rule: Any) -> SpecFile:
    """Every kind of member under one pool and rule."""
    file, data = _base(file, "compare-members")
    fusion = rule or file.data.get("fusion") or "mean"
    data["fusion"] = fusion[0] if isinstance(fusion, list) and fusion else fusion
    data["pool"] = pool or data.get("pool") or "bagging"
    kinds = members or list(catalog.CATALOG["member"])
    methods = {component("member", kind).label(): {"member": kind} for kind in kinds}
    return replace(
        file, data=data | {"title": "Members", "methods": methods, "baseline": next(iter(methods))}
    )


def _base(file: SpecFile | None, bundled: str) -> tuple[SpecFile, dict[str, Any]]:
    """A spec's data and members: the top level's, or else its first method's, or else the usual."""
    usual = SpecFile.read(bundled_specs()[bundled])
    file = file or usual
    with file.locating():
        first = next(iter((Spec.parse(file.data).methods or {}).values()), None)
    data = dict(file.data)
    if not data.get("member") and first:
        data |= first.model_dump(exclude_unset=True)
    if not data.get("member"):
        data = {"pool": usual.data["pool"]} | data | {"member": usual.data["member"]}
    data = {"dataset": usual.data["dataset"]} | data
    return file, {key: data[key] for key in KEPT if key in data} | {"ranked": True}
