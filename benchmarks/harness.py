"""Timing, data and printing for all benchmarks."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets
from sklearn.model_selection import train_test_split
from tabulate import tabulate

from mcs_cli.core.arrays import Array
from mcs_cli.data import bundled
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.folds import BareRows, hold_out
from mcs_cli.data.source import DataSource
from mcs_cli.io import loading

PEERS = Path(__file__).parent / "peers"
SMALL = [name for name, about in bundled.manifest().items() if int(about["rows"]) <= 2500]
UNSEEN = ["wine", "digits", "made-50000"]  # nothing in mcs was tuned on these
# The peak may be a worker's, so every process of the command is watched.
PEAK = """
import psutil, subprocess, sys, time
command = [sys.executable, "-m", "mcs_cli", *sys.argv[1:]]
running, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
while running.poll() is None:
    try:
        for process in [running, *running.children(recursive=True)]:
            status = open(f"/proc/{process.pid}/status").read()
            peak = max(peak, int(status.split("VmHWM:")[1].split()[0]))
    except (OSError, IndexError, psutil.Error):
        pass
    time.sleep(0.05)
print(peak / 1000)
sys.exit(running.returncode)
"""


def timed(work: Callable[[], Any], budget: float = 0.5) -> tuple[float, Any]:
    """The median of three or more warm runs, and the result. A run of over 5 s is timed once."""
    times: list[float] = []
    while len(times) < 4 or (sum(times[1:]) < budget and len(times) < 50):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if times[-1] > 5:
            break
    return statistics.median(times[1:] or times), result


def once(work: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds of one run, and the result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(ours: Callable[[], Any], *peers: Callable[[], Any]) -> tuple[float, float, Any, Any]:
    """Our seconds, the fastest peer's, and both results. Taking turns spreads the noise."""
    turns = [[timed(work, 0.02) for work in (ours, *peers)]]
    while len(turns) < 3 and max(seconds for seconds, _ in turns[0]) < 0.3:
        turns.append([timed(work, 0.02) for work in (ours, *peers)])
    times = np.median([[seconds for seconds, _ in turn] for turn in turns], axis=0)
    best = 1 + times[1:].argmin()
    return times[0], times[best], turns[0][0][1], turns[0][best][1]


def data(name: str) -> tuple[Array, Array]:
    """Standardised, complete numbers and class codes, which every peer can take."""
    if name.startswith("made-") or name in UNSEEN:
        x, y = (
            datasets.make_classification(
                int(name[5:]), 20, n_informative=10, n_classes=3, random_state=0
            )
            if name.startswith("made-")
            else getattr(datasets, f"load_{name}")(return_X_y=True)
        )
        return (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9), y
    rows = loading.load(DataSource.parse(name)).rows
    return encode(fit_encoding(rows.features), rows.features).astype(float), rows.labels


def split(name: str, seed: int = 0) -> list[Array]:
    x, y = data(name)
    return train_test_split(x, y, test_size=0.3, stratify=y, random_state=seed)


def file_split(name: Path | str, seed: int = 0) -> tuple[list[Any], list[Any]]:
    """Two thirds to train on: with categories, and one-hot for the commonest 100 of each."""
    entry = {"path": str(name), "nominal": "class"} if isinstance(name, Path) else name
    dataset = loading.load(DataSource.parse(entry))
    frame, y = dataset.schema.as_dataframe(dataset.values), dataset.labels
    frame = frame.astype(dict.fromkeys(dataset.schema.nominal, "category"))
    coded = encode(fit_encoding(dataset.rows.features), dataset.rows.features)
    test = np.isin(np.arange(len(y)), hold_out(BareRows(y), len(y) // 3, seed).test)
    return [frame[~test], frame[test], y[~test], y[test]], [
        coded[~test],
        coded[test],
        y[~test],
        y[test],
    ]


def python(*arguments: Any, folder: Path, **environment: str) -> str:
    """Run Python in a folder that also holds the store, and return what it prints."""
    variables = os.environ | {"MCS_CACHE_DIR": str(folder / "store"), **environment}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode and "misspelt" not in " ".join(command):
        raise RuntimeError(done.stderr)
    return done.stdout


def peer_python(name: str, *requirements: str) -> Path | None:
    """The Python of a peer that has a venv of its own, or None if it cannot be installed."""
    venv = Path(f".venv-{name}")
    if not (venv / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = [venv / "bin/python", "-m", "pip", "install", "-q", *requirements]
        if subprocess.run(install, capture_output=True).returncode:
            print(f"\nSkipped {name}: pip could not install {' and '.join(requirements)}.")
            return None
        (venv / "ready").touch()
    return venv / "bin/python"


def mcs(*arguments: Any, folder: Path, **environment: str) -> str:
    return python("-m", "mcs_cli", *arguments, folder=folder, **environment)


def measured(*arguments: Any, folder: Path, **environment: str) -> tuple[float, float]:
    """One command's seconds, and the megabytes of its largest process."""
    start = time.perf_counter()
    megabytes = float(python("-c", PEAK, *arguments, folder=folder, **environment))
    return time.perf_counter() - start, megabytes


def show(title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    print(f"\n## {title}\n\n{tabulate(rows, header, 'github', floatfmt='.4g')}", flush=True)


def compare(title: str, rows: list[tuple[str, float, float, Any, Any]]) -> None:
    """Rows of (input, our seconds, the peer's, our accuracy, the peer's), and their means."""
    table = [[name, 1e3 * a, 1e3 * b, b / a, *scores] for name, a, b, *scores in rows]
    scores = [row[3:] for row in rows if row[3] is not None]
    ratio = statistics.geometric_mean(row[3] for row in table)
    table.append(["mean", None, None, ratio, *(np.mean(scores, axis=0) if scores else [None] * 2)])
    show(title, ["input", "mcs, ms", "peer, ms", "ratio", "mcs, %", "peer, %"], table)


def percent(predicted: Array, truth: Array) -> float:
    return 100 * float(np.mean(predicted == truth))
