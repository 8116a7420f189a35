"""`mcs list` and `mcs init`."""

from pathlib import Path

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.locations import shipped_folder
from mcs_cli.core.shell import quoted
from mcs_cli.registry.catalog import KINDS, STEPS

LISTS = [*KINDS, "dataset", "spec"]


def _lists_in_words() -> str:
    """The lists as the help names them: a noun in the plural, and a verb such as `select` as is."""
    words = []
    for kind, about in KINDS.items():
        words.append(about.plural if kind == about.noun else kind)
    return ", ".join([*words, "datasets", "specs"])


LIST_HELP = f"""List what a spec can name, with options and defaults.

KIND is one of: {_lists_in_words()}. Without one, only the names are listed.

\b
Examples:
  mcs list
  mcs list rules
"""


def _complete_kind(ctx: click.Context, param: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in LISTS if name.startswith(incomplete)]


@click.command("list", help=LIST_HELP)
@click.argument("kind", required=False, shell_complete=_complete_kind)
@click.option(
    "--format", "output_format", type=click.Choice(["table", "markdown"]), default="table"
)
@flags.plugin
def list_(kind: str | None, output_format: str) -> None:
    from mcs_cli.cli.catalog_tables import listing_of
    from mcs_cli.report.formats import as_markdown, as_text

    names = [_list_called(kind)] if kind else LISTS
    texts = []
    for name in names:
        if output_format == "markdown":
            texts.append(as_markdown(listing_of(name, with_options=True)))
        else:
            texts.append(as_text(listing_of(name, with_options=bool(kind)), output.width()))
    output.emit(["\n\n".join(texts), "\n"])


def _list_called(word: str) -> str:
    """The list that a word means: a kind, its plural, or its stage in a spec."""
    if word in STEPS:
        return STEPS[word]
    for kind, about in KINDS.items():
        if word == about.plural:
            return kind
    singular = word.removesuffix("s")
    if singular not in LISTS:
        raise unknown_name("kind", word, LISTS)
    return singular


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
    starter = shipped_folder("configs") / "starter.yaml"
    output.emit([starter.read_text("utf-8")], file)
    click.echo(f"Wrote {file}. Edit it, then: {quoted('mcs', 'run', file)}", err=True)
