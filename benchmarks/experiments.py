"""Whole experiments, as processes on all cores, beside the same in the usual Python stack.

Both sides are timed alike: warm, with nothing stored from an earlier run.
"""

import io
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.datasets import load_digits

from benchmarks.commands import scratch, write_data
from benchmarks.harness import PEERS, compare, mcs, python, timed
from mcs_cli.core.locations import shipped_folder
from mcs_cli.experiment.spec_file import SpecFile

POOL_SIZE = 100
BAGGED_TABLES = {
    "seeds, pima and wdbc": ["seeds", "pima", "wdbc"],
    "digits, unseen": ["digits"],
    "satimage": ["satimage"],
    "20,000 generated rows, unseen": ["made"],
}
EVIDENTIAL_TABLES = {  # with the number of repeats
    "seeds, pima and wdbc": (["seeds", "pima", "wdbc"], 20),
    "magic": (["magic"], 6),
}

Row = tuple[str, float, float, float, float]


def evidential_table() -> None:
    rows = []
    with scratch() as folder:
        for title, (names, repeats) in EVIDENTIAL_TABLES.items():
            files = [_table(name, folder) for name in names]
            spec = SpecFile.read("seeds").data
            spec["protocol"]["repeats"] = repeats
            peer = ["evidential_table.py", repeats, *files]
            rows.append(_race(f"{title}; {repeats} repeats", spec, files, peer, folder))
    compare("The evidential table against scikit-learn, imbalanced-learn, pyds and joblib", rows)


def bagging(member: str) -> None:
    spec = {"member": member, "pool": {"name": "bagging", "size": POOL_SIZE}, "protocol": "5x2cv"}
    rows = []
    with scratch() as folder:
        for title, names in BAGGED_TABLES.items():
            files = [_table(name, folder) for name in names]
            peer = ["bagging.py", member, POOL_SIZE, *files]
            rows.append(_race(title, spec, files, peer, folder))
    compare(f"{POOL_SIZE} bagged {member} under 5x2cv against scikit-learn, whole process", rows)


def _table(name: str, folder: Path) -> Path:
    """The file of a bundled table, or of one that is made here."""
    path = folder / f"{name}.csv"
    if name == "made":
        write_data(path, 20_000)
    elif name == "digits":
        load_digits(as_frame=True).frame.to_csv(path, index=False)
    else:
        return shipped_folder("datasets") / path.name
    return path


def _race(title: str, spec: dict, files: list[Path], peer: list, folder: Path) -> Row:
    """Both sides' seconds and accuracies. Each line that the peer prints ends in an accuracy."""
    datasets = []
    for file in files:
        target = pd.read_csv(file, nrows=1).columns[-1]
        datasets.append({"path": str(file), "target": target, "nominal": target})
    (folder / "spec.yaml").write_text(yaml.dump(spec | {"dataset": datasets}))
    run = partial(mcs, "run", "spec.yaml", "--no-cache", "--format", "csv", folder=folder)
    run("--repeats", 1)  # which compiles
    seconds, summary = timed(run)
    accuracy = pd.read_csv(io.StringIO(summary))["mean"].mean()

    script, *arguments = peer
    python("-c", "import imblearn, sklearn.neural_network", folder=folder)  # into the disk's cache
    peer_seconds, lines = timed(partial(python, PEERS / script, *arguments, folder=folder))
    peer_accuracy = np.mean([float(line.rpartition(",")[2]) for line in lines.split()])
    return title, seconds, peer_seconds, 100 * accuracy, 100 * peer_accuracy
