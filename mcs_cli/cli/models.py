"""`mcs fit`, `mcs predict` and `mcs export`."""

import logging
import math
import time
from pathlib import Path

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import InputError, blaming
from mcs_cli.core.shell import quoted
from mcs_cli.core.spared_inputs import check_output_early, check_outputs_early, note_input
from mcs_cli.core.threads import threads

log = logging.getLogger(__name__)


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
@flags.deciding
@click.option("--distil", type=flags.Choice("distil"), help="Keep only one small net: bp.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Stop after this long, and keep the members that have finished.",
)
@click.option("--oof", type=flags.FILE, help="Write the rows' out-of-fold scores, for `mcs fuse`.")
@click.option("--no-estimate", is_flag=True, help="Skip the cross-validated estimate.")
@flags.jobs
@flags.seed
@flags.plugin
@flags.columns
def fit(
    data: str,
    out: Path,
    spec: str,
    method: str | None,
    deciding: flags.DecidingFlags,
    distil: flags.ComponentChoice | None,
    time_limit: float | None,
    oof: Path | None,
    no_estimate: bool,
    jobs: int | None,
    seed: int | None,
    columns: flags.ColumnFlags,
) -> None:
    """Train a system on all rows of DATA, and save it.

    \b
    Examples:
      mcs fit mine.csv --out mine.mcs
      mcs fit mine.csv --out mine.mcs --metric roc-auc --coverage 0.9 --group patient
      mcs fit mine.csv --out small.mcs --distil "{name: bp, augment: 2000}"
      mcs fit mine.csv --out mine.mcs --spec ebnn --method EBNN
    """
    deadline = math.inf
    if time_limit is not None:  # the imports below count towards the limit
        deadline = time.monotonic() + time_limit
    from mcs_cli.api import fit as fitting
    from mcs_cli.cli.fit_tables import describe_fit
    from mcs_cli.experiment.spec import Experiment
    from mcs_cli.experiment.spec_file import SpecFile

    experiment = Experiment.of(SpecFile.read(spec))
    name, chosen = fitting.choose_method(experiment, method)
    chosen = fitting.adapt_method(chosen, deciding.metric, deciding.decide_stage(), distil)
    entry = flags.dataset_entry(data) | columns.as_spec()
    dataset, ids = fitting.load_dataset(experiment, Path(data), entry)
    check_outputs_early({"--out": out, "--oof": oof})
    if seed is None:
        seed = experiment.spec.seed
    metrics = None if no_estimate else fitting.metrics_aimed_at(chosen, deciding.metric)

    name_mid_sentence = name
    if distil:
        name = f"{name}, distilled"
        name_mid_sentence = f"{name},"
    with threads(jobs or -1, interruptible=True) as mapper, output.progress_bar(0, " fits") as bar:
        log.info(f"Fitting {name}...")
        mapper = output.with_progress(mapper, bar)
        validation = fitting.validation_share(experiment)
        fitted = fitting.fit(
            name_mid_sentence,
            chosen,
            dataset,
            seed,
            mapper,
            metrics,
            deadline,
            validation,
            needs_held_out=oof is not None,
        )

    fitted.model.save(out)
    output.emit(describe_fit(name_mid_sentence, fitted, output.width()))
    usage = quoted("mcs", "predict", out, "FILE")
    log.info(f"Saved {out} ({out.stat().st_size / 1000:,.0f} kB). Use it with: {usage}")
    if oof is not None:
        from mcs_cli.api.out_of_fold import TRUTH_COLUMN, out_of_fold_lines

        output.emit(out_of_fold_lines(fitted.held_out, dataset, ids), oof)
        usage = quoted("mcs", "fuse", oof, "OTHERS", "--labels", TRUTH_COLUMN)
        log.info(f"Wrote {oof}. See whether other models add to it with: {usage}")


@click.command()
@click.argument("model", type=flags.FILE)
@click.argument("data", nargs=-1, required=True, type=click.Path(dir_okay=False, allow_dash=True))
@flags.id_column
@flags.like
@click.option(
    "--explain", is_flag=True, help="Add each member's answer, and the columns that count most."
)
@flags.out_file
@flags.plugin
@flags.layout
def predict(
    model: Path,
    data: tuple[str, ...],
    id_column: str | None,
    like: Path | None,
    explain: bool,
    out: Path | None,
    layout: flags.LayoutFlags,
) -> None:
    """Predict the rows of DATA with a saved MODEL, as CSV.

    Columns are matched by name. A label column, or any other, may be there and is not used. A
    view's own file is given as NAME=FILE, and a view that is not given says nothing. With - for
    DATA, the rows are read from stdin.

    \b
    Examples:
      mcs predict mine.mcs new.csv --out predictions.csv
      mcs predict mine.mcs test.csv --like sample_submission.csv --out submission.csv
      mcs predict sensors.mcs new.csv camera=camera.npy
    """
    from mcs_cli.api.predict import files_to_predict, predict_as_csv, read_rows
    from mcs_cli.blending.submission import Submission
    from mcs_cli.system.model_file import SavedModel

    if explain and like is not None:
        raise InputError("--explain has no columns in the sample's form; remove it or --like")
    saved = SavedModel.load(model)
    sample = None if like is None else Submission.read(like, id_column)
    table, view_files = files_to_predict(data, saved.schema.views)
    for file in (table, *view_files.values()):
        note_input(file)
    if out is not None:
        check_output_early(out)
    new = read_rows(saved, table, layout.as_format(), id_column, view_files, sample)
    with blaming(f"the model {model}"):
        output.emit(predict_as_csv(saved, new, sample, explain), out)


@click.command()
@click.argument("model", type=flags.FILE)
@click.option("--out", type=flags.FILE, required=True, help="The ONNX file to write.")
@flags.plugin
def export(model: Path, out: Path) -> None:
    """Write a saved MODEL as ONNX, with its preprocessing and its thresholds.

    \b
    Example:
      mcs export mine.mcs --out mine.onnx
    """
    from mcs_cli.system.export import as_onnx
    from mcs_cli.system.model_file import SavedModel

    saved = SavedModel.load(model)
    output.emit([as_onnx(saved)], out)
    log.info(f"Wrote {out}. Its metadata names the columns of each input, and the classes.")
