"""`mcs compare`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.cli.run import run_spec

if TYPE_CHECKING:
    from mcs_cli.experiment.spec_file import SpecFile

experiment = flags.together(
    click.argument("spec", required=False, shell_complete=flags.complete_names("spec")),
    click.option(
        "--dataset",
        multiple=True,
        metavar="NAME_OR_FILE",
        help="Repeat it for several.",
        shell_complete=flags.complete_names("dataset"),
    ),
    click.option(
        "--member", type=flags.Choice("member"), multiple=True, help="Repeat it for several."
    ),
    click.option("--pool", type=flags.Choice("pool"), help="How the members are varied."),
    click.option("--protocol", type=flags.Choice("protocol"), help="How the rows are split."),
    click.option(
        "--metric",
        "metrics",
        type=flags.Choice("metric"),
        multiple=True,
        help="Repeat it for several.",
    ),
)


@click.group()
def compare() -> None:
    """Rank fusion rules, members or anyone's scores, with tests.

    \b
    Examples:
      mcs compare rules
      mcs compare scores table.csv
    """


@compare.command()
@experiment
@click.option(
    "--rule", type=flags.Choice("rule"), multiple=True, help="Only these.  [default: all]"
)
@flags.running
def rules(spec: str | None, **given: Any) -> int:
    """Compare fusion rules on the same members and splits.

    SPEC may give the datasets, members, pool and protocol. Options override it.

    \b
    Examples:
      mcs compare rules
      mcs compare rules --plugin mine.py --dataset mine.xlsx --format latex
      mcs compare rules seeds --rule mean --rule '{name: dempster, discount: true}'
    """
    from mcs_cli.experiment.comparisons import of_rules

    file = of_rules(_read(spec), list(given["member"]), given["pool"], list(given["rule"]))
    return _run(file, "compare-rules", spec, given)


@compare.command()
@experiment
@click.option("--rule", type=flags.Choice("rule"), help="What fuses each pool.  [default: mean]")
@flags.running
def members(spec: str | None, **given: Any) -> int:
    """Compare kinds of member under one pool and rule.

    \b
    Examples:
      mcs compare members --dataset glass
      mcs compare members --member bp --member c45 --pool single
    """
    from mcs_cli.experiment.comparisons import of_members

    file = of_members(_read(spec), list(given["member"]), given["pool"], given["rule"])
    return _run(file, "compare-members", spec, given)


@compare.command()
@click.argument("file", type=flags.FILE)
@click.option("--lower-is-better", is_flag=True, help="The scores are errors or losses.")
@click.option("--out", type=flags.FOLDER, help="Write the diagram and report.html here.")
@flags.form
@flags.statistics
@flags.file_format
def scores(file: Path, lower_is_better: bool, out: Path | None, **given: Any) -> int:
    """Rank and test a table with datasets down and methods across.

    \b
    Example:
      mcs compare scores table.csv --baseline C4.5 --out results/table
    """
    from mcs_cli.api.scores_file import read_scores
    from mcs_cli.report.document import Document

    wishes = flags.given(given, "baseline", "alpha")
    results = read_scores(file, flags.layout(given), lower_is_better, wishes)
    status = output.show(Document(results), given | {"figures": True}, out)
    if out is None:
        logging.getLogger(__name__).info("For the critical-difference diagram, add --out FOLDER.")
    return status


def _read(spec: str | None) -> "SpecFile | None":
    from mcs_cli.experiment.spec_file import SpecFile

    return None if spec is None else SpecFile.read(spec)


def _run(file: "SpecFile", name: str, spec: str | None, given: dict[str, Any]) -> int:
    if given["dataset"]:
        file.data["dataset"] = [flags.source(dataset, {}) for dataset in given["dataset"]]
    file.data.update(flags.given(given, "protocol", "metrics"))
    if given["dataset"] or spec is None:  # paths start here, and mistakes are not the file's
        file = replace(file, path=Path(file.path.name), root=None)
    details = given["details"] or given["form"] == "table"
    name = name if spec is None else f"{name}-{file.path.stem}"
    return run_spec(file, name, given | {"details": details}, skip_unfit=True)
