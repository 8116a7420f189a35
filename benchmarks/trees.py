"""Fifty bagged C4.5 trees, fitted and applied."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import PEERS, UNSEEN, compare, percent, split, timed
from mcs_cli import Ensemble
from mcs_cli.core.arrays import Array

WEKA = Path("/usr/share/java/weka.jar")
SETS = {
    "small": ["iris", "seeds", "glass", "sonar", "pima", "wdbc", "vehicle", "vowel", "wireless"],
    "large": ["banana", "satimage", "magic"],
    "unseen": UNSEEN,
}


def _timed_model(model: Any, parts: list[Array]) -> tuple[float, float]:
    x, test, y, truth = parts
    seconds, labels = timed(lambda: model.fit(x, y).predict(test))
    return seconds, percent(labels, truth)


def _ours(jobs: int | None) -> Ensemble:
    return Ensemble("c45", {"name": "bagging", "size": 50}, n_jobs=jobs)


def against_sklearn() -> None:
    """Each side takes the faster of one core and all cores."""
    peer = partial(
        BaggingClassifier, DecisionTreeClassifier(criterion="entropy"), 50, random_state=0
    )
    for title, names in SETS.items():
        rows = []
        for name in names:
            parts = split(name)
            ours = min(_timed_model(_ours(jobs), parts) for jobs in (None, -1))
            theirs = min(_timed_model(peer(n_jobs=jobs), parts) for jobs in (None, -1))
            rows.append((name, ours[0], theirs[0], ours[1], theirs[1]))
        compare(f"Bagged c45 against scikit-learn's bagged trees, {title} sets", rows)


def against_weka() -> None:
    if not (WEKA.exists() and shutil.which("javac")):
        print("\nSkipped Weka: it needs Debian's packages weka and default-jdk.")
        return
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in [*SETS["small"], *SETS["large"], "wine", "digits"]:
            x, test, y, truth = parts = split(name)
            files = [
                _arff(Path(scratch, "a.arff"), x, y),
                _arff(Path(scratch, "b.arff"), test, truth),
            ]
            command = ["java", "-cp", WEKA, PEERS / "BaggedJ48.java", *files]
            seconds, accuracy = map(float, subprocess.check_output(command).split())
            ours = _timed_model(_ours(None), parts)
            rows.append((name, ours[0], seconds, ours[1], accuracy))
    compare("Bagged c45 against Weka's bagged J48 in a warm JVM, one core", rows)


def _arff(path: Path, x: Array, y: Array) -> Path:
    columns = "".join(f"@attribute x{i} numeric\n" for i in range(x.shape[1]))
    header = f"@relation r\n{columns}@attribute y {{{','.join(map(str, np.unique(y)))}}}\n@data"
    np.savetxt(path, np.column_stack([x, y]), "%.9g", ",", header=header, comments="")
    return path
