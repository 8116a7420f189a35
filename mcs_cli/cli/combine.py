"""`mcs combine`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError

if TYPE_CHECKING:
    from mcs_cli.report.worked_example import Example

log = logging.getLogger(__name__)


@click.command()
@click.argument("file")
@click.argument("data", type=flags.FILE, required=False)
@click.option(
    "--rule",
    type=flags.Choice("rule"),
    multiple=True,
    help="Combine by this rule; repeat it for several.  [default: all belief rules]",
)
@click.option("--steps", is_flag=True, help="Show the masses as sources accumulate.")
@click.option(
    "--details", is_flag=True, help="Add belief, plausibility, conflict, and the sources' measures."
)
@click.option(
    "--discount",
    type=click.FloatRange(0, 1),
    multiple=True,
    metavar="RELIABILITY",
    help="One for all sources, or one for each.",
)
@click.option("--row", multiple=True, metavar="ID", help="With a model and DATA: a row to show.")
@click.option("--out", type=flags.FOLDER, help="Write the figure of --steps here.")
@flags.output_format
@flags.plugin
@flags.layout
def combine(
    file: str,
    data: Path | None,
    rule: tuple[flags.ComponentChoice, ...],
    steps: bool,
    details: bool,
    discount: tuple[float, ...],
    row: tuple[str, ...],
    out: Path | None,
    output_format: str,
    layout: flags.LayoutFlags,
) -> int:
    """Combine a few mass functions by several belief rules.

    FILE has sources down and sets across (A, A|C, * for all classes), or is the example `zadeh` or
    `five-sensors`. If it is a model, the sources are its members on rows of DATA.

    \b
    Examples:
      mcs combine zadeh
      mcs combine five-sensors --rule dempster --rule murphy --steps --format latex
      mcs combine mine.mcs new.csv --row 7
    """
    from mcs_cli.api.combine import any_rule_failed, examples_from_file, examples_from_model
    from mcs_cli.registry.components import component_of_kind
    from mcs_cli.report.belief_tables import render_examples

    if bool(data) != bool(row):
        raise InputError(
            "a model's masses need both DATA and --row, as in: mine.mcs new.csv --row 7"
        )
    if out is not None and not steps:
        raise InputError("--out takes the figure of --steps; add that, or redirect the table")

    rules = [component_of_kind("rule", choice) for choice in rule]
    file_format = layout.as_format()
    if data is None:
        examples = examples_from_file(file, file_format, rules, discount, steps)
    else:
        examples = examples_from_model(Path(file), data, file_format, row, rules, discount, steps)
        details = True  # among them are the probabilities by which the model predicts
    output.emit([render_examples(examples, output_format, details, output.width())])

    if out is not None:
        _write_steps_figure(examples[0], out)
    elif steps:
        log.info("For the figure, add --out FOLDER.")
    return 1 if any_rule_failed(examples) else 0


def _write_steps_figure(example: "Example", folder: Path) -> None:
    from mcs_cli.report.belief_tables import steps_figure

    figure = steps_figure(example)
    assert figure is not None, "every example has a figure"
    output.write_files(folder, {"figures/steps.svg": figure.svg, "figures/steps.pdf": figure.pdf})
    log.info(f"Wrote {folder / 'figures/steps.svg'}, and the same as PDF.")
