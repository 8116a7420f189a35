"""`mcs evaluate`."""

import logging
from collections.abc import Sequence
from pathlib import Path

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import threads

log = logging.getLogger(__name__)


@click.command()
@click.argument(
    "files",
    nargs=-1,
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True),
    callback=flags.expand_wildcards,
    metavar="MODEL... [DATA]",
)
@flags.metrics
@click.option(
    "--importance", is_flag=True, help="Rank the columns, and show what each member adds."
)
@click.option(
    "--target", metavar="COLUMN", help="The column of true classes.  [default: the model's]"
)
@flags.output_format
@flags.plugin
@flags.layout
def evaluate(
    files: tuple[str, ...],
    metrics: tuple[flags.ComponentChoice, ...],
    importance: bool,
    target: str | None,
    output_format: str,
    layout: flags.LayoutFlags,
) -> None:
    """Score saved models on DATA, and name the columns that have moved.

    Several models are tested against each other. DATA without labels is only set against the
    training table, and without DATA each model is described.

    \b
    Examples:
      mcs evaluate mine.mcs march.csv --importance
      mcs evaluate old.mcs new.mcs march.csv --metric roc-auc
      mcs evaluate mine.mcs
    """
    from mcs_cli.api import evaluate as evaluating
    from mcs_cli.api.predict import files_to_predict
    from mcs_cli.blending.files import numbered_apart
    from mcs_cli.cli import evaluation_tables, model_description
    from mcs_cli.system.model_file import SavedModel

    model_files, data = _models_and_data(files)
    loaded = [SavedModel.load(Path(file)) for file in model_files]
    models = dict(zip(numbered_apart(model_files), loaded, strict=True))
    if not data:
        given = {"--metric": metrics, "--importance": importance, "--target": target}
        for option, value in (given | {"an option for layout": layout.as_spec()}).items():
            if value:
                raise InputError(f"{option} needs DATA; add a file after the model")
        output.emit([model_description.render(models, output_format, output.width())])
        return

    views = [view for model in loaded for view in model.schema.views]
    table, view_files = files_to_predict(data, views)
    request = evaluating.Request(table, layout.as_format(), view_files, target, metrics, importance)
    with threads(-1) as mapper:
        evaluation = evaluating.evaluate(models, request, mapper)
    output.emit([evaluation_tables.render(evaluation, output_format, output.width())])
    if output_format == "csv":  # which has only scores
        for finding in evaluation_tables.findings(evaluation):
            log.info(finding)


def _models_and_data(files: Sequence[str]) -> tuple[list[str], list[str]]:
    """The first file and the models that follow it, and then the others."""
    from mcs_cli.core.archive import is_archive

    for count, file in enumerate(files[1:], start=1):
        if not (file.endswith(".mcs") or is_archive(Path(file))):
            return list(files[:count]), list(files[count:])
    return list(files), []
