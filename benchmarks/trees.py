"""Trees and pools of them, fitted and applied."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from imblearn import ensemble as imbalanced
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from benchmarks.harness import PEERS, UNSEEN, compare, file_split, percent, split, timed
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
        RandomForestClassifier, 50, criterion="entropy", max_features=None, random_state=0
    )
    for title, names in SETS.items():
        rows = []
        for name in names:
            parts = split(name)
            ours = min(_timed_model(_ours(jobs), parts) for jobs in (None, -1))
            theirs = min(_timed_model(peer(n_jobs=jobs), parts) for jobs in (None, -1))
            rows.append((name, ours[0], theirs[0], ours[1], theirs[1]))
        compare(f"Bagged c45 against RandomForestClassifier(max_features=None), {title} sets", rows)


def forests(files: list[Path]) -> None:
    rows = []
    for file in files or ["vehicle", "car", "magic"]:
        ours, coded = file_split(file)
        mine, theirs = (
            _timed_model(Ensemble(["forest"]), ours),
            _timed_model(RandomForestClassifier(random_state=0), coded),
        )
        rows.append((Path(file).stem, mine[0], theirs[0], mine[1], theirs[1]))
    compare("forest against RandomForestClassifier on one-hot categories, one core", rows)


def pools() -> None:
    tree, stump, shallow = (DecisionTreeClassifier(max_depth=depth) for depth in (None, 1, 3))
    pairs = {
        "adaboost": (1, {}, AdaBoostClassifier(stump, n_estimators=25)),
        "random-patches": (
            None,
            {},
            BaggingClassifier(tree, 25, max_samples=0.5, max_features=0.5),
        ),
        "under-bagging": (None, {}, imbalanced.BalancedBaggingClassifier(tree, 25)),
        "smote-bagging": (
            None,
            {},
            imbalanced.BalancedBaggingClassifier(tree, 25, sampler=SMOTE()),
        ),
        "rusboost": (3, {}, imbalanced.RUSBoostClassifier(shallow, n_estimators=25)),
        "easy-ensemble": (1, {"rounds": 50}, imbalanced.EasyEnsembleClassifier(5)),
    }
    rows = []
    for size in (500, 20_000):
        x, y = make_classification(size, 20, n_informative=10, weights=[0.85], random_state=0)
        parts = train_test_split(x, y, stratify=y, random_state=0)
        for name, (depth, options, peer) in pairs.items():
            theirs = _timed_model(peer.set_params(random_state=0), parts)
            pool = {
                "name": name,
                "size": len(peer.estimators_),
            } | options  # a booster may stop early
            ours = _timed_model(Ensemble({"name": "tree", "max_depth": depth}, pool), parts)
            rows.append((f"{name}, {size:,} rows", ours[0], theirs[0], ours[1], theirs[1]))
    compare("Pools of trees against scikit-learn and imbalanced-learn, one core", rows)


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
