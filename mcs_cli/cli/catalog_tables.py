"""The catalog as tables, for `mcs list` and the reference page."""

import inspect
import json

from mcs_cli.core.locations import bundled_specs
from mcs_cli.data import bundled
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.options import REQUIRED, option_help, options_of
from mcs_cli.report.table import Row, Table, plain

TITLES = {
    "member": "Members (member:)",
    "pool": "Pools (pool:)",
    "select": "Selection (select:)",
    "correct": "Correction (correct:)",
    "rule": "Rules (fusion:)",
    "calibrate": "Calibration (calibrate:)",
    "decide": "Decisions (decide:)",
    "distil": "Distillation (distil:)",
    "search": "Searches (init: of a net)",
    "protocol": "Protocols (protocol:)",
    "metric": "Metrics (metrics:)",
}
SHARED = {  # options that are listed once, with whose they are
    "rule": {"abstain": "Every rule"}
    | dict.fromkeys(["decision", "discount"], "Belief rules")
    | dict.fromkeys(["neighbours", "max_rows", "frienemy", "weighting"], "Dynamic rules"),
    "protocol": {"label_noise": "Every protocol"},
    "select": {"keep": "Every built-in one"},
}


def listing_of(kind: str, options: bool = True) -> Table:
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
    plugins.load_entry_points()
    rows, shared = [], {}
    for name, entry in catalog.CATALOG[kind].items():
        target = catalog.load(entry)
        meaning = (target.__doc__ or "").partition("\n")[0]
        rows.append(plain(name, "", meaning) if options else plain(name, meaning))
        for option in options_of(kind, target).values() if options else ():
            owner = SHARED.get(kind, {}).get(option.name)
            if owner and (isinstance(entry, str) or owner.startswith("Every r")):
                shared[option.name] = _option(option, owner)
            else:
                rows.append(_option(option))
    header = ["Name", *["Option: default"] * options, "Meaning"]
    return Table(TITLES[kind], header, rows, [*shared.values()], labels=len(header))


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
