"""Whole processes, as users start them. All may use every core."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.datasets import make_classification

from benchmarks.harness import mcs, measured, once, python, show, timed
from mcs_cli.core.locations import shipped_folder

READ_AND_WRITE = """
import pandas as pd
frames = [pd.read_csv(f"{i}.csv") for i in range(5)]
frames[0].insert(1, "prediction", "c0")
frames[0].to_csv("pandas.csv", index=False)
"""


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    csv.write_csv(
        pa.Table.from_pandas(frame, preserve_index=False),
        path,
        csv.WriteOptions(quoting_style="none"),
    )


def write_data(path: Path, rows: int, columns: int = 20, classes: int = 3) -> None:
    x, y = make_classification(rows, columns, n_informative=10, n_classes=classes, random_state=0)
    write_csv(pd.DataFrame(x.round(5)).add_prefix("x").assign(label=y), path)


def write_predictions(folder: Path, files: int, rows: int, classes: int) -> list[str]:
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=rows)
    pd.DataFrame({"label": [f"c{k}" for k in truth]}).to_csv(
        folder / "labels.csv", index_label="id"
    )
    for index in range(files):
        shares = 0.8 * rng.dirichlet(np.ones(classes), rows) + 0.2 * np.eye(classes)[truth]
        frame = pd.DataFrame(shares.round(6)).add_prefix("c").sample(frac=1, random_state=index)
        write_csv(frame.reset_index(names="id"), folder / f"{index}.csv")
    return [f"{index}.csv" for index in range(files)]


def reading() -> None:
    rows = []
    with scratch() as folder:
        write_data(folder / "data.csv", 50)
        start_up = timed(partial(mcs, "data", "show", "data.csv", folder=folder))[0]
        for size, width in ((100_000, 20), (1_000_000, 20), (500, 2000), (500, 20_000)):
            write_data(folder / "data.csv", size, width)
            (folder / "spec.yaml").write_text("member: naive-bayes")
            arrow = timed(partial(csv.read_csv, folder / "data.csv"))[0]
            ours = timed(partial(mcs, "data", "show", "data.csv", folder=folder))[0]
            mcs(
                "fit",
                "data.csv",
                "--spec",
                "spec.yaml",
                "--out",
                "m.mcs",
                "--no-estimate",
                folder=folder,
            )
            predicting = measured("predict", "m.mcs", "data.csv", folder=folder)
            rows.append(
                [f"{size:,} x {width:,}", ours, arrow, ours / (arrow + start_up), *predicting]
            )
    header = [
        "table",
        "data show, s",
        "Arrow, s",
        "over Arrow + start-up",
        "predict, s",
        "predict, MB",
    ]
    show(f"Reading; start-up is {start_up:.2f} s", header, rows)


def fusing_files() -> None:
    rows = []
    with scratch() as folder:
        for size in (300_000, 1_000_000):
            files = write_predictions(folder, 5, size, 10)
            peer_seconds, _ = timed(partial(python, "-c", READ_AND_WRITE, folder=folder))
            for rule in ("mean", "dempster"):
                command = ("fuse", *files, "--out", "out.csv", "--rule", rule)
                seconds, _ = timed(partial(mcs, *command, folder=folder))
                _, peak = measured(*command, folder=folder)
                name = f"{rule}: 5 files, {size:,} rows, 10 classes"
                rows.append([name, seconds, peak, peer_seconds / seconds])
        for count, size, classes in ((30, 100_000, 3), (3, 3000, 1000)):
            command = (
                "fuse",
                *write_predictions(folder, count, size, classes),
                "--labels",
                "labels.csv",
            )
            name = f"all rules: {count} files, {size:,} rows, {classes:,} classes"
            rows.append([name, *measured(*command, folder=folder)])
    show(
        "mcs fuse on shuffled files",
        ["work", "seconds", "MB", "ratio to pandas' reading and writing"],
        rows,
    )


def overheads() -> None:
    with scratch() as folder:
        seeds = (shipped_folder("configs") / "seeds.yaml").read_text()
        (folder / "misspelt.yaml").write_text(seeds.replace("murphy", "murphey"))
        commands = [
            "--help", "run misspelt.yaml", "run seeds", "run seeds --no-cache",
            *(f"run seeds --no-cache --repeats 2 --jobs {jobs}" for jobs in (1, 2)),
            *(f"run ebnn-5x2 --no-cache --repeats 15 --jobs {jobs}" for jobs in (1, 2)),
            "compare rules --no-cache", "compare rules", "compare members --no-cache",
            "combine five-sensors",
        ]  # fmt: skip
        rows = [
            [
                "python -c 'import sklearn'",
                timed(partial(python, "-c", "import sklearn", folder=folder))[0],
            ]
        ]
        rows += [[f"mcs {c}", timed(partial(mcs, *c.split(), folder=folder))[0]] for c in commands]
        for index, command in enumerate(["run seeds --no-cache", "combine five-sensors"]):
            fresh = {"NUMBA_CACHE_DIR": str(folder / f"kernels{index}")}
            rows.append(
                [
                    f"mcs {command}, first ever",
                    measured(*command.split(), folder=folder, **fresh)[0],
                ]
            )
        (folder / "long.yaml").write_text("{dataset: iris, member: c45, protocol: holdout}")
        mcs("run", "long.yaml", "--repeats", 10_000, "--no-cache", folder=folder)
        report = partial(mcs, "report", "results/long", "--metric", "roc-auc", folder=folder)
        rows.append(["mcs report --metric roc-auc, 10,000 trials", timed(report)[0]])
    show("Overheads; without --no-cache, a run is fully stored", ["command", "seconds"], rows)


def papers() -> None:
    """What `make reproduce-tables` runs."""
    rows = []
    with scratch() as folder:
        for spec in sorted((shipped_folder("configs") / "papers").glob("*.yaml")):
            seconds, _ = once(partial(mcs, "run", spec, "--no-cache", "--figures", folder=folder))
            rows.append([spec.stem, seconds])
    rows.append(["all", sum(seconds for _, seconds in rows)])
    show("The papers", ["spec", "seconds"], rows)


def compile_kernels() -> None:
    """Have the kernels cached, or compiling would count in the work that is timed only once."""
    with scratch() as folder:
        for components in ("rules", "members"):
            mcs("compare", components, "--repeats", 1, folder=folder)
        mcs("fit", "wireless", "--out", "m.mcs", folder=folder)
