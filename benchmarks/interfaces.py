"""Every feature through the command and through Python, on generated tables of four shapes."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import scratch, write_data, write_predictions
from benchmarks.harness import mcs, once, show, timed
from mcs_cli import Ensemble, fuse, load, run

SHAPES = {  # rows, columns and classes
    "small": (150, 20, 3),
    "large": (100_000, 20, 3),
    "wide": (500, 2000, 3),
    "many classes": (5000, 20, 50),
}
EXPLAINED_ROWS = 1000  # at most
SPEC = "{dataset: data.csv, member: [bp, c45], fusion: mean, protocol: {name: holdout, repeats: 4}}"
COMMANDS = [
    "data show data.csv",
    "run spec.yaml --no-cache",
    "report results/spec",
    "fit data.csv --out model.mcs",
    "predict model.mcs data.csv",
    "evaluate model.mcs data.csv",
    "evaluate model.mcs few.csv --importance",
    "predict model.mcs few.csv --explain",
    "export model.mcs --out model.onnx",
    "fuse 0.csv 1.csv 2.csv --rule dempster",
    "fuse 0.csv 1.csv 2.csv --labels labels.csv",
]


def every_feature() -> None:
    """A command is timed once. The first shape is run twice, so that nothing is left to compile."""
    seconds = defaultdict(dict)
    for shape in ["small", *SHAPES]:
        rows, columns, classes = SHAPES[shape]
        with scratch() as folder:
            write_data(folder / "data.csv", rows, columns, classes)
            table = pd.read_csv(folder / "data.csv")
            table[:EXPLAINED_ROWS].to_csv(folder / "few.csv", index=False)
            files = write_predictions(folder, 3, rows, classes)
            (folder / "spec.yaml").write_text(SPEC)
            for command in COMMANDS:
                work = partial(mcs, *command.split(), folder=folder)
                seconds[f"mcs {command}"][shape], _ = once(work)
            for name, call in _python_calls(folder, table, files).items():
                seconds[name][shape], _ = timed(call, 0)
    lines = [[name, *by_shape.values()] for name, by_shape in seconds.items()]
    show("Seconds for every feature, on all cores", ["work", *SHAPES], lines)


def _python_calls(folder: Path, table: pd.DataFrame, files: list[str]) -> dict[str, Callable]:
    features = table.drop(columns="label")
    scores = [pd.read_csv(folder / file, index_col="id").sort_index() for file in files]
    recommended = Ensemble.from_spec("recommended", n_jobs=-1)
    return {
        "run": partial(run, folder / "spec.yaml", cache=False),
        "Ensemble.fit": partial(recommended.fit, features, table["label"]),
        "load and predict_proba": lambda: load(folder / "model.mcs").predict_proba(features),
        "fuse by dempster": partial(fuse, np.array(scores), "dempster"),
    }
