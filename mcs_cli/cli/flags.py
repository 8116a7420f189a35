"""Options that several commands share.

A group of options is a decorator, and reaches the command as one value: `@flags.deciding` declares
four options, and the command takes `deciding: DecidingFlags`. These values are named tuples, since
defining dataclasses would slow down every start.
"""

import functools
import glob
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import click

from mcs_cli.core import limits
from mcs_cli.core.errors import InputError
from mcs_cli.registry import catalog

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from mcs_cli.data.source import Format

    _ParamType = click.ParamType["ComponentChoice"]
else:
    _ParamType = click.ParamType  # older versions of click cannot subscript it

Callback = Callable[..., Any]
Decorator = Callable[[Callback], Callback]
ComponentChoice = str | dict[str, object]  # a name, or a spec's {name: ..., option: ...}

FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
FORMATS = ("table", "markdown", "latex", "csv", "json")
RULE_FAMILIES = ("fixed", "trained", "belief", "dynamic")


def together(*decorators: Decorator) -> Decorator:
    """One decorator that acts like these, written one above the other."""

    def decorate(command: Callback) -> Callback:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def gather(parameter: str, group: type[NamedTuple]) -> Decorator:
    """Pass the options that are fields of `group` to the command as the one `parameter`.

    Write this decorator below those options. A field may be a group that was gathered above.
    """

    def decorate(command: Callback) -> Callback:
        @functools.wraps(command)
        def call_with_group(**values: object) -> object:
            fields = [values.pop(name) for name in group._fields]
            values[parameter] = group._make(fields)
            return command(**values)

        return call_with_group

    return decorate


def spec_keys(options: Mapping[str, object]) -> dict[str, object]:
    """The options that the user set, as keys of a spec. A repeated option becomes a list."""
    keys = {}
    for name, value in options.items():
        if value is None or value == ():
            continue
        if isinstance(value, tuple):
            value = list(value)
        keys[name] = value
    return keys


def dataset_entry(name: str) -> dict[str, object]:
    """A spec's dataset entry for an argument that is a bundled dataset's name, or a path."""
    from mcs_cli.data import bundled

    looks_like_path = any(sign in name for sign in (".", "/", os.sep))
    if name not in bundled.names() and (looks_like_path or Path(name).exists()):
        return {"path": name}
    return {"name": name}


# Parsing and completing single options.


class Choice(_ParamType):
    """The type of an option that chooses a component: a name, or a mapping written in YAML."""

    def __init__(self, kind: str) -> None:
        self.name = kind

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> ComponentChoice:
        if not str(value).startswith("{"):
            return value
        from mcs_cli.experiment.spec_file import parse

        assert param is not None
        mapping, _ = parse(value, param.opts[0])
        return mapping

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        names = catalog.CATALOG[self.name]
        return [CompletionItem(name) for name in names if name.startswith(incomplete)]


def complete_names(kind: Literal["spec", "dataset"]) -> Callback:
    """A shell completion that offers the bundled specs or datasets, and files."""

    def complete(
        ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> "list[str] | list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from mcs_cli.core.locations import bundled_specs
        from mcs_cli.data import bundled

        names = bundled_specs() if kind == "spec" else bundled.names()
        matches = [name for name in names if name.startswith(incomplete)]
        if not matches:
            return [CompletionItem(incomplete, type="file")]
        # A shell offers either our words or its own files, so the files are listed here too.
        return matches + _paths_starting_with(incomplete)

    return complete


def _paths_starting_with(incomplete: str) -> list[str]:
    """The files and folders that a shell would offer: hidden ones only once a dot is typed."""
    folder, start = os.path.split(incomplete)
    paths = []
    for path in sorted(Path(folder).glob(f"{glob.escape(start)}*")):
        if path.name.startswith(".") and not start:
            continue
        paths.append(f"{path}/" if path.is_dir() else str(path))
    return paths


def expand_wildcards(
    ctx: click.Context, param: click.Parameter, patterns: tuple[str | Path, ...]
) -> tuple[str | Path, ...]:
    """Expand `oof/*.csv`, which cmd and PowerShell leave to the program.

    A pattern that matches nothing stays as it is.
    """
    paths = []
    for pattern in patterns:
        matches: list[str | Path] = []
        if not Path(pattern).exists() and any(sign in str(pattern) for sign in "*?"):
            brackets_as_text = str(pattern).replace("[", "[[]")
            matches += sorted(glob.glob(brackets_as_text))  # noqa: PTH207 (it may be absolute)
        if not matches:
            matches.append(pattern)
        for match in matches:
            paths.append(param.type.convert(match, param, ctx))
    return tuple(paths)


def three_columns(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str]:
    """Split the names of three different columns at their commas."""
    if text is None:
        return []
    names = [name.strip() for name in text.split(",")]
    if len(names) != 3 or len(set(names) - {""}) != 3:
        raise click.BadParameter(f"name three different columns, as {param.metavar}")
    return names


def _load_plugins(ctx: click.Context, param: click.Parameter, paths: tuple[Path, ...]) -> None:
    from mcs_cli.registry.plugins import load_file

    if ctx.resilient_parsing:  # a shell is asking for completions, which must run no user's code
        return
    for path in paths:
        load_file(path)


# Single options.

plugin = click.option(
    "--plugin",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    multiple=True,
    callback=_load_plugins,
    expose_value=False,
    help="Run this Python file of your own components first.",
)
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1, 4096), help="Cores to use.  [default: all]", metavar="N"
)
seed = click.option("--seed", type=int, metavar="N", help="Use this seed.")
target = click.option(
    "--target", metavar="COLUMN", help="A file's label column.  [default: the last]"
)
repeats = click.option(
    "--repeats", type=click.IntRange(1), metavar="N", help="Repeat the protocol this often."
)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(FORMATS),
    default="table",
    help="What is printed.  [default: table]",
)
details = click.option(
    "--details", is_flag=True, help="Also print further tests, diversity, ties and the datasets."
)
metrics = click.option(
    "--metric", "metrics", type=Choice("metric"), multiple=True, help="Repeat it for several."
)
out_file = click.option("--out", type=FILE, help="Write to this file.  [default: stdout]")
like = click.option(
    "--like",
    type=FILE,
    metavar="SAMPLE",
    help="Write the columns, the order and the kind of answer of this sample submission.",
)
id_column = click.option(
    "--id", "id_column", metavar="COLUMN", help="The column that names each row."
)
group = click.option(
    "--group", metavar="COLUMN", help="Rows that share this value are never separated."
)


# Groups of options.


class StatisticsFlags(NamedTuple):
    """How methods are tested against each other."""

    baseline: str | None
    alpha: float | None
    test: str | None
    rope: float | None

    def as_spec(self) -> dict[str, object]:
        return spec_keys(self._asdict())


statistics = together(
    click.option("--baseline", metavar="METHOD", help="Test the other methods against this one."),
    click.option(
        "--alpha",
        type=click.FloatRange(1e-6, 0.5),
        metavar="P",
        help="The tests' level.  [default: 0.05]",
    ),
    click.option(
        "--test",
        type=click.Choice(["5x2cv-f", "5x2cv-t", "corrected-t", "paired-t", "bayesian"]),
        metavar="TEST",
        help="The test against the baseline: 5x2cv-f, 5x2cv-t, corrected-t, paired-t or bayesian.",
    ),
    click.option(
        "--rope",
        type=click.FloatRange(0),
        metavar="POINTS",
        help="Differences that Bayesian tests call equivalent.  [default: 1]",
    ),
    gather("statistics", StatisticsFlags),
)


class ShowingFlags(NamedTuple):
    """How a report is printed and drawn."""

    output_format: str
    statistics: StatisticsFlags
    details: bool
    figures: bool


showing = together(
    output_format,
    statistics,
    details,
    click.option("--figures", is_flag=True, help="Also write the figures and report.html."),
    gather("showing", ShowingFlags),
)


class RunningFlags(NamedTuple):
    """Where and how an experiment runs, and what overrides its spec."""

    out: Path | None
    showing: ShowingFlags
    jobs: int | None
    seed: int | None
    repeats: int | None
    target: str | None
    no_cache: bool
    dry_run: bool
    scheduler: str | None
    patience: float


running = together(
    click.option("--out", type=FOLDER, help="The result folder.  [default: results/NAME]"),
    showing,
    jobs,
    seed,
    repeats,
    target,
    plugin,
    click.option("--no-cache", is_flag=True, help="Neither read nor write the store."),
    click.option(
        "--dry-run", is_flag=True, help="Count the trials and the stored ones; train nothing."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster."),
    click.option(
        "--patience",
        type=click.FloatRange(0),
        default=limits.PATIENCE,
        metavar="SECONDS",
        help="How long that cluster may have no worker.",
        show_default=True,
    ),
    gather("running", RunningFlags),
)


class DecidingFlags(NamedTuple):
    """How scores become answers."""

    metric: str | None
    costs: str | None
    coverage: float | None
    per_class: bool

    def decide_stage(self) -> dict[str, object] | None:
        """The options of a spec's `decide` stage for the costs and the coverage, if any is set."""
        if self.per_class and not self.coverage:
            raise InputError("--per-class needs --coverage; add it")
        stage: dict[str, object] = {}
        if self.costs:
            stage["costs"] = _parse_costs(self.costs)
        if self.coverage:
            stage["coverage"] = self.coverage
            stage["per_class"] = self.per_class
        return stage or None


def _parse_costs(text: str) -> object:
    """The costs that the text spells out in YAML, or else those in the file that it names."""
    from mcs_cli.core.advice import NO_SETTINGS, advising_for
    from mcs_cli.experiment.spec_file import parse
    from mcs_cli.io.cost_file import read_costs

    if text.lstrip().startswith(("{", "[")):
        costs, _ = parse(text, "--costs")
        return costs
    with advising_for(NO_SETTINGS):  # the options for layout are the data's, not this file's
        return read_costs(Path(text))


deciding = together(
    click.option("--metric", type=Choice("metric"), help="Learn weights and thresholds for this."),
    click.option(
        "--costs", metavar="COSTS", help='Answer at the least cost: "{ill: 5}", or a file of costs.'
    ),
    click.option(
        "--coverage",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        metavar="SHARE",
        help="Add a set of classes that holds the true one this often.",
    ),
    click.option("--per-class", is_flag=True, help="Give each class that coverage."),
    gather("deciding", DecidingFlags),
)


class LayoutFlags(NamedTuple):
    """How a file is laid out. Whatever is not set is found out from the file."""

    encoding: str | None
    separator: str | None
    decimal: str | None
    header: bool | None
    skip: int | None
    sheet: str | None
    missing: tuple[str, ...]
    dates: str | None

    def as_spec(self) -> dict[str, object]:
        return spec_keys(self._asdict())

    def as_format(self) -> "Format":
        from mcs_cli.data.source import Format

        return Format.parse(self.as_spec())


def _advising_own_options(command: Callback) -> Callback:
    """Let the readers' messages advise the options of this command, and no others."""

    @functools.wraps(command)
    def call_advising(**values: object) -> object:
        from mcs_cli.core.advice import Interface, advising_for

        parameters = click.get_current_context().command.params
        options = [str(parameter.name) for parameter in parameters]
        with advising_for(Interface(options)):
            return command(**values)

    return call_advising


layout = together(
    click.option("--encoding", metavar="NAME", help="Such as utf-8, cp1252 or gbk."),
    click.option(
        "--separator",
        type=click.Choice([",", ";", "|", "tab", "whitespace"]),
        metavar="SIGN",
        help="One of , ; | tab whitespace.",
    ),
    click.option(
        "--decimal", type=click.Choice([".", ","]), metavar="SIGN", help="The decimal mark."
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
    ),
    click.option("--skip", type=click.IntRange(0), metavar="N", help="Lines above the table."),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet."),
    click.option(
        "--missing",
        metavar="WORD",
        multiple=True,
        help="Read this as missing; --missing= for no further word.",
    ),
    click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"]),
        metavar="ORDER",
        help="day-first or month-first.",
    ),
    gather("layout", LayoutFlags),
    _advising_own_options,
)


class ColumnFlags(NamedTuple):
    """The roles of a training table's columns, and the layout of its file."""

    target: str | None
    drop: tuple[str, ...]
    keep: tuple[str, ...]
    nominal: tuple[str, ...]
    text: tuple[str, ...]
    group: str | None
    time: str | None
    weight: str | None
    positive: str | None
    layout: LayoutFlags

    def as_spec(self) -> dict[str, object]:
        """The keys of a dataset entry, in which roles and layout stand side by side."""
        roles = self._asdict()
        del roles["layout"]
        return spec_keys(roles) | self.layout.as_spec()


columns = together(
    target,
    click.option("--drop", metavar="COLUMN", multiple=True, help="Leave this column out."),
    click.option(
        "--keep",
        metavar="COLUMN",
        multiple=True,
        help="Use this column, though it looks like an id.",
    ),
    click.option(
        "--nominal", metavar="COLUMN", multiple=True, help="Read this column as categories."
    ),
    click.option("--text", metavar="COLUMN", multiple=True, help="Read this column as free text."),
    group,
    click.option(
        "--time", metavar="COLUMN", help="Rows are in this order: validate on later ones."
    ),
    click.option("--weight", metavar="COLUMN", help="How much each row counts in training."),
    click.option(
        "--positive", metavar="CLASS", help="The positive class.  [default: the rarer of two]"
    ),
    layout,
    gather("columns", ColumnFlags),
)
