"""`mcs fuse`, `mcs fit` and `mcs predict`."""

import logging
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, describe
from mcs_cli.core.files import check_output

log = logging.getLogger(__name__)
out_file = click.option("--out", type=flags.FILE, help="Write to this file.  [default: stdout]")


@click.command()
@click.argument("files", type=flags.FILE, nargs=-1, required=True)
@click.option("--rule", type=flags.Choice("rule"), help="See `mcs list rules`.")
@click.option("--labels", type=flags.FILE, help="An id,label file for some or all of the rows.")
@click.option("--correct", type=flags.Choice("correct"), help="Correct each file first: som.")
@click.option("--evidence", is_flag=True, help="Add each row's conflict, belief and plausibility.")
@out_file
@flags.form
@flags.seed
@flags.repeats
@flags.plugin
@flags.file_format
def fuse(
    files: tuple[Path, ...],
    rule: Any,
    labels: Path | None,
    correct: Any,
    evidence: bool,
    out: Path | None,
    **given: Any,
) -> int:
    """Fuse other models' prediction files.

    Each has an `id` column and then a column per class, columns for sets (cat|dog), or one
    `prediction` column. With --labels and no --rule, all rules are compared instead.

    \b
    Examples:
      mcs fuse a.csv b.csv c.csv --rule dempster --evidence
      mcs fuse a.csv b.csv c.csv --labels truth.csv
      mcs fuse a.csv b.csv c.csv --labels truth.csv --rule stacking --out fused.csv
    """
    from mcs_cli.combine.combiner import Stages
    from mcs_cli.io.prediction_file import prediction_lines
    from mcs_cli.registry.components import component

    if rule is None and labels is None:
        raise InputError(
            "give a rule with --rule, or true labels with --labels to compare all rules"
        )
    if out is not None:
        check_output(out, [*files, *filter(None, [labels])])
    correction = None if correct is None else component("correct", correct)
    if correction and labels is None:
        correction = correction.with_options(reference="agreement")
    stages = Stages(component("rule", rule or "mean"), None, correction)
    if evidence and not stages.rule.reads_masses:
        raise InputError("--evidence needs an evidential rule, such as --rule dempster")
    joined = fusing.Files.read(list(files), labels, flags.layout(given))
    if rule is None:
        return _compare_rules(joined, correction, out, given)
    decision = _guarded(f"the rule {stages.fusion.name}", joined.fuse, stages, given["seed"] or 0)
    output.emit(prediction_lines(joined.ids, joined.classes, decision, evidence), out)
    _note_undecided(decision)
    return 0


@click.command()
@click.argument("data", shell_complete=flags.complete_names("dataset"))
@click.option("--out", type=flags.FILE, required=True, help="The model file to write.")
@click.option(
    "--spec",
    default="recommended",
    shell_complete=flags.complete_names("spec"),
    metavar="SPEC",
    help="Take the method from this spec.  [default: recommended]",
)
@click.option("--method", metavar="NAME", help="Which of the spec's methods.")
@click.option("--distil", type=flags.Choice("distil"), help="Keep only one small net: bp.")
@click.option("--no-estimate", is_flag=True, help="Skip the cross-validated estimate.")
@flags.jobs
@flags.seed
@flags.plugin
@flags.columns
def fit(data: str, out: Path, spec: str, method: str | None, distil: Any, **given: Any) -> None:
    """Train a system on all rows of DATA, and save it.

    \b
    Examples:
      mcs fit mine.csv --out mine.mcs
      mcs fit mine.csv --out small.mcs --distil '{name: bp, augment: 2000}'
      mcs fit mine.csv --out mine.mcs --spec ebnn --method EBNN
    """
    from mcs_cli.core.threads import threads
    from mcs_cli.data.source import Source
    from mcs_cli.experiment.spec import Experiment
    from mcs_cli.experiment.spec_file import SpecFile
    from mcs_cli.io.loading import load
    from mcs_cli.registry.components import component
    from mcs_cli.report.formats import as_text

    file = SpecFile.read(spec)
    experiment = Experiment.of(file)
    name, chosen = fitting.choose_method(experiment, method)
    if distil is not None:
        name, chosen = f"{name}, distilled,", replace(chosen, distil=component("distil", distil))
    check_output(out, [Path(data), file.path])
    settings = fitting.settings_for(experiment, Path(data)) | flags.source(data, given)
    dataset = load(Source.parse(settings))
    seed = experiment.spec.seed if given["seed"] is None else given["seed"]
    with threads(given["jobs"] or -1) as mapper, output.progress_bar(None, " fits") as bar:

        def counted(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]:
            return mapper(lambda item: (function(item), bar.update())[0], items)

        fitted = fitting.fit(name, chosen, dataset, seed, counted, not given["no_estimate"])
    fitted.model.save(out)
    if fitted.estimate:
        output.emit([as_text(fitted.estimate, output.width()), "\n"])
    log.info(
        f"Saved {out} ({out.stat().st_size / 1000:,.0f} kB). Use it with: mcs predict {out} FILE"
    )


@click.command()
@click.argument("model", type=flags.FILE)
@click.argument("data", type=flags.FILE)
@click.option("--id", "id_column", metavar="COLUMN", help="The column that names each row.")
@out_file
@flags.plugin
@flags.file_format
def predict(model: Path, data: Path, id_column: str | None, out: Path | None, **given: Any) -> None:
    """Predict the rows of DATA with a saved MODEL, as CSV.

    Columns are matched by name. A label column, or any other, may be there and is not used.

    \b
    Example:
      mcs predict mine.mcs new.csv --out predictions.csv
    """
    from mcs_cli.io.prediction_file import prediction_lines
    from mcs_cli.system.model_file import Model

    if out is not None:
        check_output(out, [model, data])
    loaded, form = Model.load(model), flags.layout(given)
    ids, decision = _guarded(f"the model {model}", fitting.predict, loaded, data, form, id_column)
    output.emit(prediction_lines(ids, loaded.classes, decision), out)
    _note_undecided(decision)


def _compare_rules(joined: Any, correction: Any, out: Path | None, given: dict[str, Any]) -> int:
    from mcs_cli.api.gain import compare, verdict
    from mcs_cli.experiment.comparisons import all_rules
    from mcs_cli.report.document import Document

    rules = all_rules()
    results = compare(joined, rules, correction, given["seed"] or 0, given["repeats"] or 1)
    conclusion = verdict(results, rules)
    text = Document(results).render(given["form"], width=output.width())
    if given["form"] == "table":
        text += f"\n{textwrap.fill(conclusion, output.width(), break_on_hyphens=False)}\n"
    else:
        log.info(conclusion)
    output.emit([text], out)
    return int(results.failed)


def _guarded(subject: str, function: Callable[..., Any], *arguments: Any) -> Any:
    """A user's rule, or another library's member, may raise anything."""
    try:
        return function(*arguments)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{subject} failed ({describe(error)}); check it and its input") from None


def _note_undecided(decision: Any) -> None:
    if decision.conflicts:
        log.info(
            f"{decision.conflicts:,} row(s) were in total conflict, and are scored by mean support."
        )
    if silent := int(decision.silent.sum()):
        coverage = 1 - silent / len(decision.silent)
        log.info(f"No answer for {silent:,} row(s): coverage is {coverage:.2%}.")
