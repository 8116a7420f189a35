"""`mcs compare`."""

import logging
from pathlib import Path
from typing import NamedTuple

import click

from mcs_cli.cli import flags, output
from mcs_cli.cli.run import run_and_print, start_workers

log = logging.getLogger(__name__)


class _DesignFlags(NamedTuple):
    """What is compared, on which data, and by which protocol and metrics."""

    spec: str | None
    dataset: tuple[str, ...]
    member: tuple[flags.ComponentChoice, ...]
    pool: tuple[flags.ComponentChoice, ...]
    select: tuple[flags.ComponentChoice, ...]
    rule: tuple[flags.ComponentChoice, ...]
    protocol: flags.ComponentChoice | None
    metrics: tuple[flags.ComponentChoice, ...]


_design = flags.together(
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
    flags.gather("design", _DesignFlags),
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
@_design
@click.option(
    "--family",
    type=click.Choice(flags.RULE_FAMILIES),
    multiple=True,
    help="Compare all rules of this family, and list every one.",
)
@flags.running
def rules(design: _DesignFlags, family: tuple[str, ...], running: flags.RunningFlags) -> int:
    """Compare fusion rules on the same members and splits.

    \b
    Examples:
      mcs compare rules --family dynamic
      mcs compare rules --plugin mine.py --dataset mine.xlsx --format latex
      mcs compare rules seeds --rule mean --rule "{name: dempster, discount: true}"
    """
    return _compare("rules", design, running, family)


@compare.command()
@_design
@flags.running
def members(design: _DesignFlags, running: flags.RunningFlags) -> int:
    """Compare kinds of member under one pool and rule.

    \b
    Examples:
      mcs compare members --dataset glass
      mcs compare members --member bp --member c45 --pool single
    """
    return _compare("members", design, running)


@compare.command()
@_design
@flags.running
def pools(design: _DesignFlags, running: flags.RunningFlags) -> int:
    """Compare pools of the same member.

    \b
    Example:
      mcs compare pools --member c45 --pool bagging --pool adaboost --pool rotation
    """
    return _compare("pools", design, running)


@compare.command()
@_design
@flags.running
def selectors(design: _DesignFlags, running: flags.RunningFlags) -> int:
    """Compare ways to prune one pool.

    \b
    Example:
      mcs compare selectors --plugin mine.py --dataset glass
    """
    return _compare("selectors", design, running)


@compare.command()
@click.argument("file", type=flags.FILE)
@click.option(
    "--columns",
    metavar="DATASET,METHOD,SCORE",
    callback=flags.three_columns,
    help="The columns of a table that has a row for each score.",
)
@click.option("--lower-is-better", is_flag=True, help="The scores are errors or losses.")
@click.option("--out", type=flags.FOLDER, help="Write the diagram and report.html here.")
@flags.output_format
@flags.statistics
@flags.details
@flags.layout
def scores(
    file: Path,
    columns: list[str],
    lower_is_better: bool,
    out: Path | None,
    output_format: str,
    statistics: flags.StatisticsFlags,
    details: bool,
    layout: flags.LayoutFlags,
) -> int:
    """Rank and test a table of scores: datasets down and methods across, or a row for each score.

    \b
    Examples:
      mcs compare scores table.csv --baseline C4.5 --out results/table
      mcs compare scores runs.csv --columns task,model,f1
    """
    from mcs_cli.report.document import Document
    from mcs_cli.report.imported_scores import read_scores
    from mcs_cli.results.folder import ResultFolder

    results = read_scores(file, layout.as_format(), lower_is_better, statistics.as_spec(), columns)
    if out is not None:
        ResultFolder(out).check_figures()
    report = Document(results)
    text = report.render(output_format, details, output.width(), timed=details)
    status = output.show(report, text, figure_folder=out)
    if out is None:
        log.info("For the critical-difference diagram, add --out FOLDER.")
    return status


def _compare(
    what: str, design: _DesignFlags, running: flags.RunningFlags, families: tuple[str, ...] = ()
) -> int:
    """Run and print the comparison of "rules", "members", "pools" or "selectors"."""
    start_workers(running)
    from mcs_cli.api.compare import comparison_spec
    from mcs_cli.core.advice import Interface, advising_for

    stages = {
        "member": design.member,
        "pool": design.pool,
        "select": design.select,
        "fusion": design.rule,
    }
    datasets = tuple(flags.dataset_entry(dataset) for dataset in design.dataset)
    overrides = flags.spec_keys(
        {"dataset": datasets, "protocol": design.protocol, "metrics": design.metrics}
    )
    file = comparison_spec(what, design.spec, stages, families, overrides)
    name = f"compare-{what}"
    if design.spec is not None:
        name += f"-{file.path.stem}"
    options = ["target"] if len(datasets) == 1 else []  # --target is for all datasets at once
    with advising_for(Interface(options, has_spec=True)):
        return run_and_print(file, name, running, is_comparison=True, unabridged=bool(families))
