"""`mcs compare`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.cli.run import run_spec, start_workers

STAGE_FLAGS = {"member": "member", "pool": "pool", "select": "select", "fusion": "rule"}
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
    click.option(
        "--pool", type=flags.Choice("pool"), multiple=True, help="How the members are varied."
    ),
    click.option(
        "--select", type=flags.Choice("select"), multiple=True, help="What prunes the pool."
    ),
    click.option("--rule", type=flags.Choice("rule"), multiple=True, help="What fuses the pool."),
    click.option("--protocol", type=flags.Choice("protocol"), help="How the rows are split."),
    flags.metrics,
)


@click.group()
def compare() -> None:
    """Rank rules, members, pools, selectors or anyone's scores.

    All of a kind are ranked, your own included, unless you name some by repeating that kind's
    option. A SPEC may give the datasets, the protocol and the other stages. Options override it.

    \b
    Examples:
      mcs compare rules
      mcs compare scores table.csv
    """


@compare.command()
@experiment
@click.option(
    "--family",
    type=click.Choice(["fixed", "trained", "belief", "dynamic"]),
    multiple=True,
    help="Only these rules, and all of them.",
)
@flags.running
def rules(spec: str | None, **given: Any) -> int:
    """Compare fusion rules on the same members and splits.

    \b
    Examples:
      mcs compare rules --family dynamic
      mcs compare rules --plugin mine.py --dataset mine.xlsx --format latex
      mcs compare rules seeds --rule mean --rule "{name: dempster, discount: true}"
    """
    return _compare("rules", spec, given)


@compare.command()
@experiment
@flags.running
def members(spec: str | None, **given: Any) -> int:
    """Compare kinds of member under one pool and rule.

    \b
    Examples:
      mcs compare members --dataset glass
      mcs compare members --member bp --member c45 --pool single
    """
    return _compare("members", spec, given)


@compare.command()
@experiment
@flags.running
def pools(spec: str | None, **given: Any) -> int:
    """Compare pools of the same member.

    \b
    Example:
      mcs compare pools --member c45 --pool bagging --pool adaboost --pool rotation
    """
    return _compare("pools", spec, given)


@compare.command()
@experiment
@flags.running
def selectors(spec: str | None, **given: Any) -> int:
    """Compare ways to prune one pool.

    \b
    Example:
      mcs compare selectors --plugin mine.py --dataset glass
    """
    return _compare("selectors", spec, given)


@compare.command()
@click.argument("file", type=flags.FILE)
@click.option("--lower-is-better", is_flag=True, help="The scores are errors or losses.")
@click.option("--out", type=flags.FOLDER, help="Write the diagram and report.html here.")
@flags.form
@flags.statistics
@flags.details
@flags.file_format
def scores(file: Path, lower_is_better: bool, out: Path | None, **given: Any) -> int:
    """Rank and test a table of scores: datasets down and methods across, or a row for each score.

    \b
    Example:
      mcs compare scores table.csv --baseline C4.5 --out results/table
    """
    from mcs_cli.report.document import Document
    from mcs_cli.report.imported_scores import read_scores
    from mcs_cli.results.folder import Folder

    presentation = flags.given(given, "baseline", "alpha", "rope", "test")
    results = read_scores(file, flags.file_settings(given), lower_is_better, presentation)
    if out is not None:
        Folder(out).check_figures()
    status = output.show(Document(results), given | {"figures": True}, out, timed=given["details"])
    if out is None:
        logging.getLogger(__name__).info("For the critical-difference diagram, add --out FOLDER.")
    return status


def _compare(what: str, spec: str | None, given: dict[str, Any]) -> int:
    start_workers(given)
    from mcs_cli.experiment.comparisons import comparison, rules_of
    from mcs_cli.experiment.spec_file import SpecFile

    stages = {stage: list(given[flag]) for stage, flag in STAGE_FLAGS.items()}
    if given.get("family"):
        stages["fusion"] += [
            name for name in rules_of(given["family"]) if name not in stages["fusion"]
        ]
    file = comparison(what, None if spec is None else SpecFile.read(spec), stages)
    if given["dataset"]:
        file.data["dataset"] = [flags.source(dataset, {}) for dataset in given["dataset"]]
    file.data.update(flags.given(given, "protocol", "metrics"))
    if given["dataset"] or spec is None:  # paths start here, and mistakes are not the file's
        file = replace(file, path=Path(file.path.name), root=None)
    name = f"compare-{what}" if spec is None else f"compare-{what}-{file.path.stem}"
    return run_spec(file, name, given | {"compares": True}, skip_unfit=True)
