"""`mcs list` and `mcs init`."""

from pathlib import Path

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, unknown
from mcs_cli.core.locations import shipped
from mcs_cli.core.shell import quoted
from mcs_cli.registry import catalog

LISTS = [*catalog.CATALOG, "dataset", "spec"]
ALIASES = {"fusion": "rule", "searches": "search", "selectors": "select", "corrections": "correct"}


@click.command("list")
@click.argument(
    "kind",
    required=False,
    shell_complete=lambda c, p, typed: [k for k in LISTS if k.startswith(typed)],
)
@click.option("--format", "form", type=click.Choice(["table", "markdown"]), default="table")
@flags.plugin
def list_(kind: str | None, form: str) -> None:
    """List what a spec can name, with options and defaults.

    KIND is one of: members, pools, select, correct, rules, calibrate, decide, distil, searches,
    protocols, metrics, datasets, specs. Without one, only the names are listed.

    \b
    Examples:
      mcs list
      mcs list rules
    """
    from mcs_cli.cli.catalog_tables import listing_of
    from mcs_cli.report.formats import as_markdown, as_text

    wanted = kind and ALIASES.get(kind, kind.removesuffix("s"))
    if wanted and wanted not in LISTS:
        raise unknown("kind", kind, LISTS)
    tables = [
        listing_of(name, bool(wanted) or form == "markdown")
        for name in ([wanted] if wanted else LISTS)
    ]
    texts = (as_markdown(t) if form == "markdown" else as_text(t, output.width()) for t in tables)
    output.emit(["\n\n".join(texts), "\n"])


@click.command()
@click.argument("file", type=flags.FILE, default="experiment.yaml")
def init(file: Path) -> None:
    """Write a starter spec to FILE (experiment.yaml).

    \b
    Example:
      mcs init mine.yaml
    """
    if file.exists():
        raise InputError(f"{file} already exists; give another name")
    output.emit([(shipped("configs") / "starter.yaml").read_text("utf-8")], file)
    click.echo(f"Wrote {file}. Edit it, then: {quoted('mcs', 'run', file)}", err=True)
