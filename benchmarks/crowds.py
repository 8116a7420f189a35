"""Fusing annotators' answers without labels, against the vote and crowd-kit."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import scratch, write_csv
from benchmarks.harness import PEERS, measured, peer_python, percent, show, timed
from mcs_cli import fuse

SOURCES = 10_000
ANSWERS_PER_ITEM = 5
HEADER = ["input", "answers", "mcs, ms", "peer, ms", "ratio", "mcs, %", "vote, %", "peer, %"]


def against_crowd_kit(files: list[Path]) -> None:
    """Each file has items, sources and answers, and a NAME.truth.csv beside it."""
    python = peer_python("crowd-kit", "crowd-kit")
    if python is None:
        return
    rows = []
    for file in files:
        truth = pd.read_csv(file.with_suffix(".truth.csv"), index_col=0).iloc[:, 0]
        rows.append(_compared(file, truth, python))
    if rows:
        rows.append(_means(rows))

    with scratch() as folder:
        for items in (20_000, 200_000):
            answers, truth = _made_up(items, classes=5)
            write_csv(answers, folder / "made.csv")
            rows.append(_compared(folder / "made.csv", truth, python))
    show("dawid-skene against crowd-kit's, each from a DataFrame to labels", HEADER, rows)


def a_million_answers() -> None:
    rows = []
    with scratch() as folder:
        for classes in (2, 5, 20):
            answers, _ = _made_up(1_000_000 // ANSWERS_PER_ITEM, classes)
            write_csv(answers, folder / "answers.csv")
            runs = []
            for _ in range(3):  # the first may compile
                runs.append(measured("fuse", "answers.csv", "--out", "fused.csv", folder=folder))
            rows.append([classes, *np.median(runs, axis=0)])
    title = f"mcs fuse on a million answers of {SOURCES:,} sources, whole process"
    show(title, ["classes", "seconds", "MB"], rows)


def _compared(file: Path, truth: pd.Series, python: Path) -> list:
    """One row of the table."""
    answers = pd.read_csv(file)
    truth = truth[truth.index.isin(answers.iloc[:, 0])]
    columns = list(answers.columns)
    seconds, decision = timed(lambda: fuse(answers, columns=columns))
    vote = fuse(answers, "vote", columns=columns)

    command = [python, "-Wignore", PEERS / "crowdkit_rules.py", file]
    peer = json.loads(subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))
    peer_labels = pd.Series(peer["labels"], peer["items"])

    times = [1e3 * seconds, 1e3 * peer["seconds"], peer["seconds"] / seconds]
    accuracies = []
    for labels in (decision.predictions, vote.predictions, peer_labels):
        accuracies.append(percent(labels[truth.index].to_numpy(), truth.to_numpy()))
    return [file.stem, len(answers), *times, *accuracies]


def _means(rows: list[list]) -> list:
    """The row of means, which is geometric for the ratio."""
    ratio = statistics.geometric_mean(row[4] for row in rows)
    accuracies = np.mean([row[5:] for row in rows], axis=0)
    return ["mean", None, None, None, ratio, *accuracies]


def _made_up(items: int, classes: int) -> tuple[pd.DataFrame, pd.Series]:
    """Shuffled answers of sources that each know some share of the items, and the true classes."""
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=items)
    item = rng.permutation(np.repeat(np.arange(items), ANSWERS_PER_ITEM))
    source = rng.integers(SOURCES, size=len(item))
    knows = rng.random(len(item)) < rng.uniform(0.2, 0.9, SOURCES)[source]
    label = np.where(knows, truth[item], rng.integers(classes, size=len(item)))
    answers = pd.DataFrame({"item": item, "worker": source, "label": label})
    return answers, pd.Series(truth)
