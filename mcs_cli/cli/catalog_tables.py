"""The catalog as tables, for `mcs list` and the reference page."""

import inspect
import json

from mcs_cli.core.locations import bundled_specs
from mcs_cli.data import bundled
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.registry import catalog, plugins
from mcs_cli.registry.options import REQUIRED, option_help, options_of
from mcs_cli.report.table import Row, Table, text_row

EVERY_RULE = "Every rule"
# Options that many components have are listed once, at a table's foot. By kind and option, this
# gives the components that have it.
SHARED_OPTIONS = {
    ("rule", "abstain"): EVERY_RULE,
    ("rule", "decision"): "Belief rules",
    ("rule", "discount"): "Belief rules",
    ("rule", "neighbours"): "Dynamic rules",
    ("rule", "max_rows"): "Dynamic rules",
    ("rule", "frienemy"): "Dynamic rules",
    ("rule", "weighting"): "Dynamic rules",
    ("protocol", "label_noise"): "Every protocol",
    ("select", "keep"): "Every built-in one",
}


def listing_of(name: str, with_options: bool) -> Table:
    """The table of the bundled specs, of the bundled datasets, or of one kind of component."""
    if name == "spec":
        return _specs()
    if name == "dataset":
        return _datasets()
    plugins.load_entry_points()
    if with_options:
        return _components_with_options(name)
    return _components(name)


def _specs() -> Table:
    rows = []
    for name, path in bundled_specs().items():
        rows.append(text_row(name, SpecFile.read(path).data.get("title")))
    return Table("Specs (mcs run NAME)", ["Name", "Title"], rows, label_columns=2)


def _datasets() -> Table:
    rows = []
    for name in bundled.names():
        shape = ""  # which is not on record for a generated or a remote dataset
        about = bundled.manifest().get(name)
        if about is not None:
            shape = f"{about['rows']}, {about['features']}, {about['classes']}"
        rows.append(text_row(name, shape, bundled.credit(name)))
    header = ["Name", "Rows, features, classes", "Credit"]
    return Table("Datasets (dataset:)", header, rows, label_columns=3)


def _components(kind: str) -> Table:
    rows = []
    for name, entry in catalog.CATALOG[kind].items():
        rows.append(text_row(name, _summary(catalog.load(entry))))
    return Table(catalog.KINDS[kind].heading, ["Name", "Meaning"], rows, label_columns=2)


def _components_with_options(kind: str) -> Table:
    rows = []
    shared_rows = {}
    for name, entry in catalog.CATALOG[kind].items():
        target = catalog.load(entry)
        rows.append(text_row(name, "", _summary(target)))
        for option in options_of(kind, target).values():
            owners = SHARED_OPTIONS.get((kind, option.name))
            # A plug-in's option may have the name of a shared one, and mean something else.
            if owners and (owners == EVERY_RULE or catalog.is_built_in(kind, name)):
                shared_rows[option.name] = _option_row(option, owners)
            else:
                rows.append(_option_row(option))
    header = ["Name", "Option: default", "Meaning"]
    return Table(
        catalog.KINDS[kind].heading, header, rows, list(shared_rows.values()), label_columns=3
    )


def _summary(target: catalog.Target) -> str:
    """The first line of a component's docstring."""
    return (target.__doc__ or "").partition("\n")[0]


def _option_row(option: inspect.Parameter, owners: str = "") -> Row:
    if option.default is REQUIRED:
        default = "(required)"
    else:
        default = json.dumps(option.default, default=repr).strip('"')
    return text_row(owners, f"{option.name}: {default}", option_help(option))
