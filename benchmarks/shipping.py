"""After the fit: the exported system, the importance of columns, and predicting many rows."""

import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.commands import scratch
from benchmarks.harness import PEERS, file_split, mcs, measured, peer_python, python, show, timed
from mcs_cli import load

DAMAGED_SHARE = 0.03  # of the test cells are gaps, and as many categories are new
ROWS = 10_000
COLUMNS = 30
PEERS_IMPORTANCE = """
import sys
import pandas as pd
from sklearn.inspection import permutation_importance
from mcs_cli import load

rows = pd.read_csv("new.csv")
truth = rows.pop("label")
jobs = int(sys.argv[1])
permutation_importance(load("m.mcs"), rows, truth, scoring="neg_log_loss", n_jobs=jobs)
"""


def exported_rows(files: list[Path]) -> None:
    """The recommended system in onnxruntime, in an environment that has nothing else."""
    runtime = peer_python("onnxruntime", "onnxruntime")
    if runtime is None:
        return
    rows = []
    for file in files or ["vehicle", "car", "magic"]:
        with scratch() as folder:
            own_seconds = _export(file, folder)
            command = [runtime, PEERS / "onnx_row.py", folder / "m.onnx", folder / "rows.npz"]
            milliseconds, error = map(float, subprocess.check_output(command).split())
            megabytes = (folder / "m.onnx").stat().st_size / 1e6
        rows.append([Path(file).stem, milliseconds, 1e3 * own_seconds, error, megabytes])
    header = ["table", "one row, ms", "in mcs, ms", "largest difference", "MB"]
    show("The exported system on one core", header, rows)


def _export(file: Path | str, folder: Path) -> float:
    """Write m.onnx, and test rows with the model's own scores. Returns its seconds for one row."""
    (training, test, labels, _), _ = file_split(file)
    nominal = list(training.select_dtypes("category"))
    options = []
    for name in ["label", *nominal]:
        options += ["--nominal", name]
    training.assign(label=labels).to_csv(folder / "x.csv", index=False)
    mcs("fit", "x.csv", "--out", "m.mcs", "--no-estimate", *options, folder=folder)
    mcs("export", "m.mcs", "--out", "m.onnx", folder=folder)

    rng = np.random.default_rng(0)
    test = test.astype(dict.fromkeys(nominal, object))
    test = test.mask(rng.random(test.shape) < DAMAGED_SHARE)
    for name in nominal:
        test[name] = test[name].mask(rng.random(len(test)) < DAMAGED_SHARE, "never seen")
    model = load(folder / "m.mcs")
    used = list(model.feature_names_in_)
    np.savez(
        folder / "rows.npz",
        numbers=test[[name for name in used if name not in nominal]].to_numpy(float),
        categories=test[[name for name in used if name in nominal]].to_numpy().astype(str),
        expected=model.predict_proba(test),
    )
    seconds, _ = timed(partial(model.predict_proba, test[:1]), 0.1)
    return seconds


def importance() -> None:
    """Whole processes. Both shuffle each column five times, and score by log-loss."""
    with scratch() as folder:
        _fit_made_table(folder)
        ours = partial(mcs, "evaluate", "m.mcs", "--importance", folder=folder)
        ours("few.csv")  # which compiles
        seconds, _ = timed(partial(ours, "new.csv"))
        rows = []
        for jobs in (1, -1):
            peer_seconds, _ = timed(partial(python, "-c", PEERS_IMPORTANCE, jobs, folder=folder))
            rows.append([f"n_jobs={jobs}", seconds, peer_seconds, peer_seconds / seconds])
        explain = partial(mcs, "predict", "m.mcs", "new.csv", "--explain", folder=folder)
        explain_seconds, _ = timed(explain)
    title = f"Importance on {ROWS:,} rows by {COLUMNS} columns, against permutation_importance"
    show(title, ["peer", "mcs, s", "peer, s", "ratio"], rows)
    show("Explaining those rows", ["s"], [[explain_seconds]])


def a_million_rows() -> None:
    with scratch() as folder:
        new = _fit_made_table(folder)
        pd.concat([new] * (1_000_000 // ROWS)).to_csv(folder / "many.csv", index=False)
        mcs("predict", "m.mcs", "few.csv", folder=folder)  # which compiles
        cost = measured("predict", "m.mcs", "many.csv", "--out", "out.csv", folder=folder)
    show(f"mcs predict on a million rows of {COLUMNS} columns", ["s", "MB"], [cost])


def _fit_made_table(folder: Path) -> pd.DataFrame:
    """Fit m.mcs to generated rows. Further rows are returned, and written as new.csv."""
    values, labels = make_classification(2 * ROWS, COLUMNS, n_informative=10, random_state=0)
    frame = pd.DataFrame(values.round(4)).add_prefix("x").assign(label=labels)
    frame[:ROWS].to_csv(folder / "x.csv", index=False)
    frame[ROWS:].to_csv(folder / "new.csv", index=False)
    frame[-20:].to_csv(folder / "few.csv", index=False)
    mcs("fit", "x.csv", "--out", "m.mcs", folder=folder)
    return frame[ROWS:]
