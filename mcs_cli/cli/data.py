"""`mcs data`."""

import json

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.data import bundled


@click.group()
def data() -> None:
    """Look at a dataset, or download those that are not bundled.

    \b
    Examples:
      mcs data show mine.csv
      mcs data fetch
    """


@data.command()
@click.argument("dataset", metavar="NAME_OR_FILE", shell_complete=flags.complete_names("dataset"))
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table")
@flags.columns
def show(dataset: str, output_format: str, columns: flags.ColumnFlags) -> None:
    """Show what is read from a dataset: each column's kind and role, and why.

    \b
    Examples:
      mcs data show seeds
      mcs data show mine.xlsx --target diagnosis --drop comment
    """
    from mcs_cli.data.source import DataSource
    from mcs_cli.io.loading import load
    from mcs_cli.report.data_tables import describe_columns, describe_dataset
    from mcs_cli.report.formats import as_text

    source = DataSource.parse(flags.dataset_entry(dataset) | columns.as_spec())
    loaded = load(source)
    if output_format == "json":
        description = {**loaded.summary(), "columns": describe_columns(loaded)}
        output.emit([json.dumps(description, indent=2, ensure_ascii=False), "\n"])
        return
    credit = None if source.path else bundled.credit(dataset)
    texts = [as_text(table, output.width()) for table in describe_dataset(loaded, credit)]
    output.emit(["\n\n".join(texts), "\n"])


@data.command()
@click.argument("names", nargs=-1)
def fetch(names: tuple[str, ...]) -> None:
    """Download vertebral and diabetic-retinopathy from the UCI repository.

    They are saved in the folder that MCS_DATA_DIR names, or else in your data folder.

    \b
    Example:
      mcs data fetch vertebral
    """
    from mcs_cli.io.fetch import fetch as download

    problems = []
    for name in names or bundled.REMOTE:
        if name not in bundled.REMOTE:
            raise unknown_name("dataset to fetch:", name, bundled.REMOTE)
        try:
            click.echo(f"{name}: {download(name)}")
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
