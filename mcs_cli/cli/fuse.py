"""`mcs fuse`."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.shell import quoted
from mcs_cli.core.spared_inputs import check_outputs_early, note_input
from mcs_cli.core.threads import threads

if TYPE_CHECKING:
    from mcs_cli.blending.files import NamedPath
    from mcs_cli.blending.fusing import Blend, Learned, Request
    from mcs_cli.blending.table import ReadingOptions

log = logging.getLogger(__name__)
FORMAT_BY_SUFFIX = {".csv": "csv", ".json": "json", ".md": "markdown", ".tex": "latex"}
ONLY_SCORES = (
    "asks for scores alone, but --costs and a --metric on labels choose each row's answer; "
    "remove them, or give a sample with labels"
)


class _ReadingFlags(NamedTuple):
    """What the columns of the files stand for."""

    id_column: str | None
    logits: bool
    positive: str | None
    target: str | None
    group: str | None
    keep: tuple[str, ...]
    columns: list[str]
    layout: flags.LayoutFlags


class _LearningFlags(NamedTuple):
    """Which rules and steps are learned, and from which labels."""

    rules: tuple[flags.ComponentChoice, ...]
    families: tuple[str, ...]
    labels: str | None
    deciding: flags.DecidingFlags
    correct: flags.ComponentChoice | None
    calibrate: flags.ComponentChoice | None
    seed: int | None
    repeats: int | None


class _WritingFlags(NamedTuple):
    """What is printed and written."""

    out: Path | None
    output_format: str | None
    like: Path | None
    evidence: bool
    save: Path | None
    reliability: Path | None

    @property
    def as_input(self) -> bool:
        """Whether the fused rows are wanted in the form of the first file."""
        return self.output_format == "input"

    @property
    def wants_rows(self) -> bool:
        """Whether to write the fused rows. Beside --save, some option must be about them."""
        return (
            self.save is None
            or self.out is not None
            or self.output_format is not None
            or self.like is not None
            or self.evidence
        )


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
    type=click.Choice(flags.RULE_FAMILIES),
    multiple=True,
    help="Compare all rules of this family, in place of the usual few.",
)
@click.option(
    "--labels",
    metavar="FILE",
    help="True classes of some or all rows: a file, or a column of the files.",
)
@click.option("--target", metavar="COLUMN", help="The column of true classes.")
@flags.group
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
    "--columns",
    metavar="ITEM,SOURCE,ANSWER",
    callback=flags.three_columns,
    help="The files have a row for each answer, in these columns.",
)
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
@click.option(
    "--reliability", type=flags.FILE, help="Write each source's reliability under dawid-skene."
)
@flags.out_file
@click.option(
    "--format",
    "output_format",
    type=click.Choice([*flags.FORMATS, "input"]),
    help="How a comparison is printed; or `input`, for fused rows laid out like the first file.",
)
@flags.like
@flags.seed
@flags.repeats
@flags.plugin
@flags.layout
@flags.gather("reading", _ReadingFlags)
@flags.gather("learning", _LearningFlags)
@flags.gather("writing", _WritingFlags)
def fuse(
    files: tuple[str, ...],
    using: Path | None,
    reading: _ReadingFlags,
    learning: _LearningFlags,
    writing: _WritingFlags,
) -> int:
    """Fuse other models' prediction files, or see if that helps.

    A file holds labels, one probability, or a column for each class or model. With --labels and no
    --rule, the usual rules are compared with the best single file. A file with a row for each
    annotator's answer needs neither, and is fused by dawid-skene.

    \b
    Examples:
      mcs fuse a.csv b.csv c.csv --rule dempster --evidence
      mcs fuse oof/*.csv --labels train.csv --target Survived --metric roc-auc
      mcs fuse oof/*.csv --labels truth.csv --rule optimal --save blend.mcs
      mcs fuse test/*.csv --using blend.mcs --like sample_submission.csv --out submission.csv
      mcs fuse cat=run7.csv lgbm=run9.csv --using blend.mcs
      mcs fuse answers.csv --columns item,worker,label
    """
    from mcs_cli.blending.candidates import RULE_FOR_ANSWERS, Stages, correction_for, is_comparison
    from mcs_cli.blending.files import named_paths
    from mcs_cli.blending.fusing import Request
    from mcs_cli.blending.table import ReadingOptions

    has_labels = learning.labels is not None or reading.target is not None
    rule_is_assumed = not (using or has_labels or learning.rules or learning.families)
    if rule_is_assumed:
        learning = learning._replace(rules=(RULE_FOR_ANSWERS,))
    compares = using is None and is_comparison(learning.rules, learning.families)
    if using is not None:
        _refuse_learning_flags(reading, learning, writing)
    elif not has_labels:
        _refuse_flags_that_need_labels(reading, learning, compares)
    _check_row_flags(learning.deciding, writing, compares)

    paths = named_paths(files)
    labels_file, target = _labels_file_and_column(learning.labels, reading.target)
    inputs = [named.path for named in paths]
    _check_outputs([*inputs, labels_file, using, writing.like], writing)
    options = ReadingOptions(
        layout=reading.layout.as_format(),
        id_column=reading.id_column,
        logits=reading.logits,
        positive=reading.positive,
        target=target,
        group=reading.group,
        keep=reading.keep,
        columns=tuple(reading.columns),
    )
    if using is not None:
        _fuse_by_saved_blend(paths, options, using, writing)
        return 0

    stages = Stages(
        decide=learning.deciding.decide_stage(),
        correct=correction_for(learning.correct, has_labels),
        calibrate=learning.calibrate,
        metric=learning.deciding.metric,
    )
    request = Request(
        stages=stages,
        rules=learning.rules,
        families=learning.families,
        labels=labels_file,
        seed=learning.seed or 0,
        repeats=learning.repeats or 1,
        will_be_saved=writing.save is not None,
        as_input=writing.as_input,
        rule_is_assumed=rule_is_assumed,
    )
    if compares:
        return _compare_rules(paths, options, request, writing)
    _fuse_by_rule(paths, options, request, writing)
    return 0


# The command's three jobs.


def _fuse_by_saved_blend(
    paths: "list[NamedPath]", options: "ReadingOptions", blend_path: Path, writing: _WritingFlags
) -> None:
    """Write the rows that a saved blend makes of the files."""
    from mcs_cli.blending.fusing import apply_saved_blend
    from mcs_cli.blending.saved import SavedBlend

    saved = SavedBlend.load(blend_path)
    _check_evidence(writing, saved.fitted.combiner.rule.reads_masses)
    with threads(-1) as mapper, blaming("the rule"):
        blend = apply_saved_blend(paths, options, saved, blend_path, mapper)
        positive = options.positive or saved.declared_class
        blend = _laid_out(blend, writing, options.id_column, positive)
        output.emit(blend.lines(writing.evidence, mapper), writing.out)


def _fuse_by_rule(
    paths: "list[NamedPath]", options: "ReadingOptions", request: "Request", writing: _WritingFlags
) -> None:
    """Learn the one requested rule, and write the fused rows, save the blend, or both."""
    from mcs_cli.blending.fusing import learn_from_files
    from mcs_cli.blending.learning import learns_from_all_rows

    combiner = request.stages.combiner_for(request.rules[0])
    _check_evidence(writing, combiner.rule.reads_masses)
    if not learns_from_all_rows(combiner):
        _refuse({"--reliability": writing.reliability}, "needs --rule dawid-skene")
    with threads(-1) as mapper, blaming("the rule"):
        learned = learn_from_files(paths, options, request, mapper)
        assert learned.chosen is not None and learned.blend is not None
        blend = _laid_out(learned.blend, writing, options.id_column, options.positive)
        if blend.layout is not None and not blend.layout.has_labels and writing.save is None:
            _refuse({"--like": combiner.decider}, ONLY_SCORES)
        if learned.verdict is not None and learned.chosen.name in learned.verdict.gains:
            log.info(learned.verdict.advice_on(learned.chosen.name))
        # The summary is a note beside the fused rows, and without them it is the result.
        for sentence in learned.summary:
            if writing.wants_rows:
                log.info(sentence)
            else:
                output.emit([f"{sentence}\n"])

        if writing.save is not None:
            _save_blend(learned, options.positive, writing.save)
        if writing.reliability is not None:
            output.emit(learned.blend.reliability_lines(), writing.reliability)
        if writing.wants_rows:
            output.emit(blend.lines(writing.evidence, mapper), writing.out)


def _compare_rules(
    paths: "list[NamedPath]", options: "ReadingOptions", request: "Request", writing: _WritingFlags
) -> int:
    """Print the comparison of rules, and return the exit status, which is 1 if a rule failed."""
    from mcs_cli.blending.fusing import learn_from_files

    output_format = writing.output_format or "table"
    if writing.output_format is None and writing.out is not None:
        output_format = FORMAT_BY_SUFFIX.get(writing.out.suffix, "table")

    with threads(-1) as mapper, blaming("the rule"):
        learned = learn_from_files(paths, options, request, mapper)
        verdict = learned.verdict
        assert verdict is not None
        text = verdict.render(output_format, output.width(), list(learned.joined.sources))
        output.emit([text], writing.out)
        # A table on the screen ends with the advice.
        if output_format != "table" or writing.out is not None:
            log.info(verdict.advice())
        for sentence in learned.summary:
            log.info(sentence)
        if writing.save is not None:
            _save_blend(learned, options.positive, writing.save)
    return 1 if verdict.failed else 0


def _laid_out(
    blend: "Blend", writing: _WritingFlags, id_column: str | None, positive: str | None
) -> "Blend":
    """The blend that writes its rows in the form that is asked for."""
    from mcs_cli.blending.submission import Submission

    if writing.like is not None:
        return blend.like_sample(Submission.read(writing.like, id_column), positive)
    if writing.as_input:
        return blend.like_input()
    return blend


def _save_blend(learned: "Learned", positive: str | None, path: Path) -> None:
    assert learned.chosen is not None and learned.blend is not None
    learned.blend.save(path, positive)
    usage = quoted("mcs", "fuse", "FILES", "--using", path)
    log.info(f"Saved {learned.chosen.name}. Use it with: {usage}")


# Checks of the options. One that would have no effect is refused, and never dropped in silence.


def _refuse(options: Mapping[str, object], reason: str) -> None:
    """Refuse the first of these options that the user set."""
    for option, value in options.items():
        if value is not None and value is not False and value != ():
            raise InputError(f"{option} {reason}")


def _refuse_learning_flags(
    reading: _ReadingFlags, learning: _LearningFlags, writing: _WritingFlags
) -> None:
    """Refuse the options about learning, for a blend that has been learned already."""
    options = {
        "--rule": learning.rules,
        "--family": learning.families,
        "--labels": learning.labels,
        "--save": writing.save,
        "--reliability": writing.reliability,
        "--correct": learning.correct,
        "--calibrate": learning.calibrate,
        "--seed": learning.seed,
        "--metric": learning.deciding.metric,
        "--repeats": learning.repeats,
        "--group": reading.group,
        "--costs": learning.deciding.costs,
        "--coverage": learning.deciding.coverage,
        "--per-class": learning.deciding.per_class,
    }
    _refuse(options, "has no effect on a saved blend; remove it, or learn the blend again")


def _refuse_flags_that_need_labels(
    reading: _ReadingFlags, learning: _LearningFlags, compares: bool
) -> None:
    from mcs_cli.blending.fusing import NO_RULE

    if compares:
        raise InputError(NO_RULE)
    options = {
        "--metric": learning.deciding.metric,
        "--repeats": learning.repeats,
        "--group": reading.group,
    }
    _refuse(options, "needs true labels; give some with --labels")


def _check_row_flags(deciding: flags.DecidingFlags, writing: _WritingFlags, compares: bool) -> None:
    """Refuse options about fused rows if none are written, or if their format cannot hold them."""
    if compares and writing.save is None:
        about_answers = {
            "--costs": deciding.costs,
            "--coverage": deciding.coverage,
            "--per-class": deciding.per_class,
        }
        _refuse(about_answers, "is for fused rows; give one --rule, or --save")
    if compares:
        about_columns = {
            "--evidence": writing.evidence,
            "--format input": writing.as_input,
            "--like": writing.like,
        }
        _refuse(about_columns, "is for fused rows; give one --rule")
        _refuse({"--reliability": writing.reliability}, "needs --rule dawid-skene, and no other")
    elif writing.as_input or writing.like is not None:
        if writing.as_input:
            _refuse({"--like": writing.like}, "and --format input each set the form; remove one")
        option = "--format" if writing.as_input else "--like"
        further_columns = {"--evidence": writing.evidence, "--coverage": deciding.coverage}
        _refuse(
            further_columns, f"has no column in the form that is asked for; remove it or {option}"
        )
    if not compares and writing.output_format not in (None, "csv", "input"):
        raise InputError("--format of fused rows is csv or input")


def _check_evidence(writing: _WritingFlags, is_evidential: bool) -> None:
    if writing.evidence and not is_evidential:
        raise InputError("--evidence needs an evidential rule, such as --rule dempster")


def _check_outputs(inputs: list[Path | None], writing: _WritingFlags) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or each other."""
    for path in inputs:
        if path is not None:
            note_input(path)
    outputs = {"--out": writing.out, "--save": writing.save, "--reliability": writing.reliability}
    check_outputs_early(outputs)


def _labels_file_and_column(
    labels: str | None, target: str | None
) -> tuple[Path | None, str | None]:
    """The file and the column of the true classes. Without a file, it is the predictions' column.

    `labels` names a file, or else a column of the prediction files.
    """
    if labels is None:
        return None, target
    if target is not None or Path(labels).exists() or Path(labels).suffix:
        return Path(labels), target
    return None, labels
