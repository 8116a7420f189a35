"""The catalog as tables, for `mcs list` and the reference page."""

import inspect
import json

from mcs_cli.data import bundled
from mcs_cli.experiment.spec_file import SpecFile, bundled_specs
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.components import REQUIRED, option_help, options_of
from mcs_cli.report.table import Row, Table, plain

TITLES = {
    "member": "Members (member:)",
    "pool": "Pools (pool:)",
    "select": "Selection (select:)",
    "correct": "Correction (correct:)",
    "rule": "Rules (fusion:)",
    "distil": "Distillation (distil:)",
    "search": "Searches (init: of a net)",
    "protocol": "Protocols (protocol:)",
    "metric": "Metrics (metrics:)",
}
SHARED = {"abstain": "Every rule", "decision": "Evidential rules", "discount": "Evidential rules"}


def listing_of(kind: str) -> Table:
    if kind == "spec":
        rows = [
            plain(name, SpecFile.read(path).data.get("title"))
            for name, path in bundled_specs().items()
        ]
        return Table("Specs (mcs run NAME)", ["Name", "Title"], rows, labels=2)
    if kind == "dataset":
        rows = [plain(name, _shape(name), bundled.credit(name)) for name in bundled.names()]
        return Table(
            "Datasets (dataset:)", ["Name", "Rows, features, classes", "Credit"], rows, labels=3
        )
    if kind == "rule":
        plugins.load_entry_points()
    rows, shared = [], {}
    for name, entry in catalog.CATALOG[kind].items():
        target = catalog.load(entry)
        rows.append(plain(name, "", (inspect.getdoc(target) or "").partition("\n")[0]))
        for option in () if kind == "metric" else options_of(target).values():
            if kind == "rule" and option.name in SHARED:
                shared[option.name] = _option(option, SHARED[option.name])
            else:
                rows.append(_option(option))
    return Table(
        TITLES[kind], ["Name", "Option: default", "Meaning"], rows, [*shared.values()], labels=3
    )


def _option(option: inspect.Parameter, owner: str = "") -> Row:
    default = (
        "(required)"
        if option.default is REQUIRED
        else json.dumps(option.default, default=repr).strip('"')
    )
    return plain(owner, f"{option.name}: {default}", option_help(option))


def _shape(name: str) -> str:
    row = bundled.manifest().get(name)
    return f"{row['rows']}, {row['features']}, {row['classes']}" if row else ""
