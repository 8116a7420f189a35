"""`mcs fit`, `mcs predict` and `mcs export`."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from mcs_cli.cli import flags, output
from mcs_cli.core.errors import blaming
from mcs_cli.core.files import check_output, note_input
from mcs_cli.core.shell import quoted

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
    help="Then keep the members that have finished.",
)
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
      mcs fit mine.csv --out mine.mcs --metric roc-auc --coverage 0.9 --group patient
      mcs fit mine.csv --out small.mcs --distil "{name: bp, augment: 2000}"
      mcs fit mine.csv --out mine.mcs --spec ebnn --method EBNN
    """
    deadline = time.monotonic() + (math.inf if given["time_limit"] is None else given["time_limit"])
    from mcs_cli.api import fit as fitting
    from mcs_cli.core.threads import threads
    from mcs_cli.data.source import DataSource
    from mcs_cli.experiment.spec import Experiment
    from mcs_cli.experiment.spec_file import SpecFile
    from mcs_cli.io.loading import load
    from mcs_cli.report.document import render
    from mcs_cli.system.method import Method

    experiment = Experiment.of(SpecFile.read(spec))
    name, chosen = fitting.choose_method(experiment, method)
    combiner = chosen.combiner.aimed_at(given["metric"], flags.decision(given))
    stages = {"member": chosen.members, "pool": chosen.pool, "distil": distil or chosen.distil}
    name, chosen = f"{name}, distilled," if distil else name, Method.of(stages | combiner.steps)
    dataset = load(
        DataSource.parse(fitting.settings_for(experiment, Path(data)) | flags.source(data, given))
    )
    check_output(out)
    seed = experiment.spec.seed if given["seed"] is None else given["seed"]
    metrics = (
        None
        if given["no_estimate"]
        else [*filter(None, [given["metric"], getattr(combiner.decider, "maximise", None)])]
    )
    with (
        threads(given["jobs"] or -1, interruptible=True) as mapper,
        output.progress_bar(0, " fits") as bar,
    ):

        def counted(function: Callable[[Any], Any], items: Iterable[Any], /) -> Iterable[Any]:
            bar.total = (bar.total or 0) + len(items := [*items])
            return mapper(lambda item: (function(item), bar.update())[0], items)

        log.info(f"Fitting {name.rstrip(',')}...")
        fitted = fitting.fit(name, chosen, dataset, seed, counted, metrics, deadline)
    fitted.model.save(out)
    if fitted.tables:
        output.emit([render(fitted.tables, "table", output.width())])
    system = fitted.model.system
    for sentence in system.combiner.decision_in_words(system.class_list):
        output.emit([f"\n{sentence}\n"])
    usage = quoted("mcs", "predict", out, "FILE")
    log.info(f"Saved {out} ({out.stat().st_size / 1000:,.0f} kB). Use it with: {usage}")


@click.command()
@click.argument("model", type=flags.FILE)
@click.argument("data", type=flags.FILE)
@flags.id_column
@flags.out_file
@flags.plugin
@flags.file_format
def predict(model: Path, data: Path, id_column: str | None, out: Path | None, **given: Any) -> None:
    """Predict the rows of DATA with a saved MODEL, as CSV.

    Columns are matched by name. A label column, or any other, may be there and is not used.

    \b
    Example:
      mcs predict mine.mcs new.csv --out predictions.csv
    """
    from mcs_cli.api.predict import predict_as_csv, read_rows
    from mcs_cli.system.model_file import SavedModel

    note_input(data)
    saved = SavedModel.load(model)
    if out is not None:
        check_output(out)
    system = saved.system
    ids, features = read_rows(saved, data, flags.file_settings(given), id_column)
    with blaming(f"the model {model}"):
        output.emit(predict_as_csv(system, ids, features), out)


@click.command()
@click.argument("model", type=flags.FILE)
@click.option("--out", type=flags.FILE, required=True, help="The ONNX file to write.")
@flags.plugin
def export(model: Path, out: Path) -> None:
    """Write a net with its preprocessing as ONNX.

    \b
    Example:
      mcs fit mine.csv --out small.mcs --distil bp
      mcs export small.mcs --out small.onnx
    """
    from mcs_cli.system.export import as_onnx
    from mcs_cli.system.model_file import SavedModel

    output.emit([as_onnx(SavedModel.load(model))], out)
    log.info(f"Wrote {out}. Its metadata names the columns of each input, and the classes.")
