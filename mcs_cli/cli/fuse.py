"""`mcs fuse`."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.files import check_output, note_input
from mcs_cli.core.shell import quoted
from mcs_cli.core.threads import threads

if TYPE_CHECKING:
    from mcs_cli.blending.files import NamedPath
    from mcs_cli.blending.fusing import Learned, Request
    from mcs_cli.blending.table import ReadingOptions
    from mcs_cli.registry.components import Component

log = logging.getLogger(__name__)
BY_SUFFIX = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}


@dataclass(frozen=True)
class _Wanted:
    """What is to be printed and written."""

    out: Path | None
    form: str | None
    evidence: bool
    save: Path | None

    @property
    def rows(self) -> bool:
        """Beside --save, the fused rows are written only if some option is about them."""
        return self.save is None or self.out is not None or self.form is not None or self.evidence


@click.command()
@click.argument(
    "files",
    type=click.Path(dir_okay=False),
    nargs=-1,
    required=True,
    callback=flags.expand_wildcards,
    metavar="[NAME=]FILE...",
)
@click.option(
    "--rule",
    "rules",
    type=flags.Choice("rule"),
    multiple=True,
    help="Fuse by this; see `mcs list rules`. Several are compared.",
)
@click.option(
    "--family",
    "families",
    type=click.Choice(["fixed", "trained", "belief", "dynamic"]),
    multiple=True,
    help="Compare all rules of this family, in place of the usual few.",
)
@click.option(
    "--labels",
    metavar="FILE",
    help="True classes of some or all rows: a file, or a column of the files.",
)
@click.option("--target", metavar="COLUMN", help="The column of true classes.")
@click.option("--group", metavar="COLUMN", help="Rows that share this value are never separated.")
@flags.deciding
@click.option("--correct", type=flags.Choice("correct"), help="Correct each file first: som.")
@click.option(
    "--calibrate",
    type=flags.Choice("calibrate"),
    help="Calibrate the fused scores: platt, temperature or isotonic.",
)
@click.option("--save", type=flags.FILE, metavar="BLEND", help="Keep what was learned.")
@click.option("--using", type=flags.FILE, metavar="BLEND", help="Fuse by a saved blend.")
@flags.id_column
@click.option(
    "--positive",
    metavar="CLASS",
    help="The class of a lone probability [default: 1, yes or true], and of metrics such as f1 "
    "[default: the rarer].",
)
@click.option("--logits", is_flag=True, help="The files hold logits.")
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="This column is a model, though it looks like the truth.",
)
@click.option("--evidence", is_flag=True, help="Add each row's conflict, belief and plausibility.")
@flags.out_file
@click.option(
    "--format",
    "form",
    type=click.Choice([*flags.FORMATS, "input"]),
    help="Of a comparison; or `input`, for fused rows in the first file's own form.",
)
@flags.seed
@flags.repeats
@flags.plugin
@flags.file_format
def fuse(
    files: tuple[str, ...],
    rules: tuple[object, ...],
    families: tuple[str, ...],
    labels: str | None,
    target: str | None,
    group: str | None,
    metric: str | None,
    costs: str | None,
    coverage: float | None,
    per_class: bool,
    correct: object,
    calibrate: object,
    save: Path | None,
    using: Path | None,
    id_column: str | None,
    positive: str | None,
    logits: bool,
    keep: tuple[str, ...],
    evidence: bool,
    out: Path | None,
    form: str | None,
    seed: int | None,
    repeats: int | None,
    **layout: Any,
) -> int:
    """Fuse other models' prediction files, or see if that helps.

    A file holds labels, one probability, or a column for each class or model. With --labels and no
    --rule, the usual rules are compared with the best single file.

    \b
    Examples:
      mcs fuse a.csv b.csv c.csv --rule dempster --evidence
      mcs fuse oof/*.csv --labels train.csv --target Survived --metric roc-auc
      mcs fuse oof/*.csv --labels truth.csv --rule optimal --save blend.mcs
      mcs fuse test/*.csv --using blend.mcs --format input --out submission.csv
      mcs fuse cat=run7.csv lgbm=run9.csv --using blend.mcs
    """
    from mcs_cli.blending.candidates import Stages
    from mcs_cli.blending.files import named_paths
    from mcs_cli.blending.fusing import Request
    from mcs_cli.blending.table import ReadingOptions

    compares = using is None and (len(rules) != 1 or bool(families))
    is_labelled = labels is not None or target is not None
    with_labels = {"--metric": metric, "--repeats": repeats, "--group": group}
    deciding = {"--costs": costs, "--coverage": coverage, "--per-class": per_class}
    if using is not None:
        why = "has no effect on a saved blend; remove it, or learn the blend again"
        _refuse({"--rule": rules, "--family": families, "--labels": labels, "--save": save}, why)
        _refuse({"--correct": correct, "--calibrate": calibrate, "--seed": seed}, why)
        _refuse(with_labels | deciding, why)
    elif compares and not is_labelled:
        raise InputError("give one rule with --rule, or true labels with --labels to compare rules")
    elif not is_labelled:
        _refuse(with_labels, "needs true labels; give some with --labels")
    if compares and save is None:
        _refuse(deciding, "is for fused rows; give one --rule, or --save")
    _check_form(form, compares, evidence, coverage)

    paths = named_paths(files)
    labels_file, target = _labels_and_target(labels, target)
    _check_outputs([*(path.path for path in paths), labels_file, using], out, save)
    layout_options = flags.file_settings(layout)
    options = ReadingOptions(layout_options, id_column, logits, positive, target, group, keep)
    wanted = _Wanted(out, form, evidence, save)
    if using is not None:
        _use(paths, options, using, wanted)
        return 0
    decide = flags.decision({"costs": costs, "coverage": coverage, "per_class": per_class})
    stages = Stages(_correction(correct, is_labelled), calibrate, metric, decide)
    request = Request(
        stages,
        rules,
        families,
        labels_file,
        seed or 0,
        repeats or 1,
        will_be_saved=save is not None,
        as_input=form == "input",
    )
    return _learn(paths, options, request, wanted)


def _use(paths: "list[NamedPath]", options: "ReadingOptions", using: Path, wanted: _Wanted) -> None:
    from mcs_cli.blending.fusing import apply_saved_blend
    from mcs_cli.blending.saved import SavedBlend

    saved = SavedBlend.load(using)
    _check_evidence(wanted.evidence, saved.fitted.combiner.rule.reads_masses)
    with threads(-1) as mapper, blaming("the rule"):
        blend = apply_saved_blend(paths, options, saved, using, mapper)
        output.emit(blend.lines(wanted.evidence, wanted.form == "input", mapper), wanted.out)


def _learn(
    paths: "list[NamedPath]", options: "ReadingOptions", request: "Request", wanted: _Wanted
) -> int:
    """Returns the exit status, which is 1 if a rule failed in a comparison."""
    from mcs_cli.blending.fusing import learn_from_files
    from mcs_cli.blending.saved import SavedBlend

    if not request.compares:
        _check_evidence(
            wanted.evidence, request.stages.combiner_for(request.rules[0]).rule.reads_masses
        )
    with threads(-1) as mapper, blaming("the rule"):
        learned = learn_from_files(paths, options, request, mapper)
        if request.compares:
            _print_comparison(learned, wanted.form, wanted.out)
        else:
            _print_finding(learned, to_stdout=not wanted.rows)

        if learned.blend is not None and learned.chosen is not None:
            if wanted.save is not None:
                saved = SavedBlend.of(learned.blend.fitted, learned.joined, options.positive)
                saved.save(wanted.save)
                usage = quoted("mcs", "fuse", "FILES", "--using", wanted.save)
                log.info(f"Saved {learned.chosen.name}. Use it with: {usage}")
            if wanted.rows and not request.compares:
                lines = learned.blend.lines(wanted.evidence, wanted.form == "input", mapper)
                output.emit(lines, wanted.out)
    if request.compares and learned.verdict is not None and learned.verdict.failed:
        return 1
    return 0


def _refuse(options: Mapping[str, object], why: str) -> None:
    """Refuse the first of these options that was given, since it would have no effect."""
    for option, value in options.items():
        if value is not None and value is not False and value != ():
            raise InputError(f"{option} {why}")


def _check_form(form: str | None, compares: bool, evidence: bool, coverage: float | None) -> None:
    if compares:
        of_rows = {"--evidence": evidence, "--format input": form == "input"}
        _refuse(of_rows, "is for fused rows; give one --rule")
    elif form == "input":
        further_columns = {"--evidence": evidence, "--coverage": coverage}
        _refuse(further_columns, "has no column in the inputs' form; remove it or --format")
    elif form not in (None, "csv"):
        raise InputError("--format of fused rows is csv or input")


def _check_evidence(is_wanted: bool, is_there: bool) -> None:
    if is_wanted and not is_there:
        raise InputError("--evidence needs an evidential rule, such as --rule dempster")


def _check_outputs(inputs: list[Path | None], out: Path | None, save: Path | None) -> None:
    for path in filter(None, inputs):
        note_input(path)
    for path in filter(None, [out, save]):
        check_output(path)
    if out is not None and save is not None and out.resolve() == save.resolve():
        raise InputError("--out and --save name the same file; give each its own")


def _labels_and_target(labels: str | None, target: str | None) -> tuple[Path | None, str | None]:
    """--labels names a file, or else a column of the prediction files."""
    if labels is None:
        return None, target
    if target is not None or Path(labels).exists() or Path(labels).suffix:
        return Path(labels), target
    return None, labels


def _correction(choice: object, is_labelled: bool) -> "Component[Any] | None":
    """Without labels, a correction learns from the rows on which the files agree."""
    from mcs_cli.registry.components import named

    if choice is None:
        return None
    correction = named("correct", choice)
    if not is_labelled and "reference" in correction.options:
        return correction.with_options(reference="agreement")
    return correction


def _print_comparison(learned: "Learned", form: str | None, out: Path | None) -> None:
    assert learned.verdict is not None
    if form is None:
        form = "table" if out is None else BY_SUFFIX.get(out.suffix, "table")
    output.emit([learned.verdict.render(form, output.width(), list(learned.joined.sources))], out)
    if form != "table" or out is not None:
        log.info(learned.verdict.advice())
    for sentence in learned.summary:
        log.info(sentence)


def _print_finding(learned: "Learned", to_stdout: bool) -> None:
    """What was learned for one rule. It is the result if no rows are printed, and else a note."""
    assert learned.chosen is not None
    if learned.verdict is not None and learned.chosen.name in learned.verdict.gains:
        log.info(learned.verdict.advice_on(learned.chosen.name))
    for sentence in learned.summary:
        if to_stdout:
            output.emit([f"{sentence}\n"])
        else:
            log.info(sentence)
