"""`mcs combine`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError

if TYPE_CHECKING:
    from mcs_cli.report.worked_example import Sources


@click.command()
@click.argument("file")
@click.argument("data", type=flags.FILE, required=False)
@click.option(
    "--rule",
    type=flags.Choice("rule"),
    multiple=True,
    help="Only these.  [default: all belief rules]",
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
@flags.form
@flags.plugin
@flags.file_format
def combine(file: str, data: Path | None, out: Path | None, **given: Any) -> int:
    """Combine a few mass functions by several belief rules.

    FILE has sources down and sets across (A, A|C, * for all classes), or is the example `zadeh` or
    `five-sensors`. If it is a model, the sources are its members on rows of DATA.

    \b
    Examples:
      mcs combine zadeh
      mcs combine five-sensors --rule dempster --rule murphy --steps --format latex
      mcs combine mine.mcs new.csv --row 7
    """
    from mcs_cli.registry.components import named
    from mcs_cli.report import worked_example
    from mcs_cli.report.belief_tables import render_examples, steps_figure

    if bool(data) != bool(given["row"]):
        raise InputError(
            "a model's masses need both DATA and --row, as in: mine.mcs new.csv --row 7"
        )
    if out and not given["steps"]:
        raise InputError("--out takes the figure of --steps; add that, or redirect the table")
    rules = [named("rule", rule) for rule in given["rule"]]
    if data is None:
        tables, usual = [worked_example.typed_sources(file, flags.file_settings(given))], None
    else:
        tables, usual = _members(Path(file), data, given)
    rules = rules or usual or worked_example.belief_rules()
    examples = [
        worked_example.work_out(one, rules, given["discount"], given["steps"]) for one in tables
    ]
    output.emit(
        [render_examples(examples, given["form"], given["details"] or bool(data), output.width())]
    )
    if out and (drawing := steps_figure(examples[0])):
        output.write_files(
            out, {"figures/steps.svg": drawing.svg, "figures/steps.pdf": drawing.pdf}
        )
        logging.getLogger(__name__).info(f"Wrote {out / 'figures/steps.svg'}, and the same as PDF.")
    elif given["steps"]:
        logging.getLogger(__name__).info("For the figure, add --out FOLDER.")
    return int(any(str(c.why).startswith("failed") for one in examples for c in one.combinations))


def _members(model: Path, data: Path, given: dict[str, Any]) -> "tuple[list[Sources], list[Any]]":
    """Each chosen row's members as sources, and the model's own rule."""
    from mcs_cli.api.predict import read_rows
    from mcs_cli.data.spelling import match
    from mcs_cli.report.worked_example import Sources
    from mcs_cli.system.model_file import SavedModel

    saved = SavedModel.load(model)
    system, (ids, features) = saved.system, read_rows(saved, data, flags.file_settings(given), None)
    places = match(ids.to_pylist(), given["row"])
    if places.min() < 0:
        raise InputError(
            f"{data} has no row {given['row'][places.argmin()]!r}; give an id as `mcs predict` "
            "prints it"
        )
    fitted = system.combiner
    before = fitted.before("fusion").transform(system.outputs(features.rows(places)))
    names = [f"{i + 1}: {system.kinds[one['kind']].name}" for i, one in enumerate(system.members)]
    tables = [
        Sources(
            f"row {row}", names, system.class_list.names, before.rows(slice(i, i + 1)).sources()
        )
        for i, row in enumerate(given["row"])
    ]
    rule = fitted.combiner.steps["fusion"]
    if rule.options.get("discount") is True:
        rule = rule.with_options(discount=fitted.states["fusion"]["reliability"])
    return tables, [] if rule.built.needs_labels else [rule]
