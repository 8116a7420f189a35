"""Dynamic selection against DESlib: a whole study, and each rule on the same members' outputs."""

import json
import os
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from benchmarks.commands import scratch
from benchmarks.harness import PEERS, compare, data, mcs, peer_python, percent, split, timed
from mcs_cli import Ensemble
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.pools.outputs import OutOfFold, Outputs

FIELD_DATASETS = [
    *("australian", "balance-scale", "breast-cancer", "glass", "hayes-roth"),
    *("pima", "seeds", "sonar", "vehicle", "wdbc"),
]
FIELD_RULES = [
    *("ola", "lca", "mla", "rank", "a-priori", "a-posteriori", "mcb", "knora-e", "knora-u", "knop"),
    *("des-p", "des-knn", "des-clustering", "des-rrc", "des-kl", "des-mi", "meta-des"),
]
FIELD_REPEATS = 20


def _deslib_python() -> Path | None:
    return peer_python("deslib", "deslib", "scikit-learn<1.6")  # it fails on later ones


def _run_peer(python: Path, script: str, *arguments: object) -> dict:
    command = [python, "-Wignore", PEERS / script, *map(str, arguments)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output(command, env=one_thread))


def the_fields_comparison() -> None:
    """100 bagged perceptrons under 17 rules, split 50/25/25. Whole processes, on all cores."""
    python = _deslib_python()
    if python is None:
        return
    spec = {
        "dataset": FIELD_DATASETS,
        "protocol": {"name": "holdout", "test": 0.25, "validation": 0.25, "repeats": FIELD_REPEATS},
        "member": "perceptron",
        "pool": {"name": "bagging", "size": 100},
        "fusion": FIELD_RULES,
    }
    with scratch() as folder:
        (folder / "field.yaml").write_text(yaml.safe_dump(spec))
        arguments = ("run", "field.yaml", "--no-cache", "--format", "json")
        ours, report = timed(partial(mcs, *arguments, folder=folder), 0)
        for name in FIELD_DATASETS:
            x, y = data(name)
            np.savez(folder / f"{name}.npz", x=x, y=y)
        start = time.perf_counter()
        theirs = _run_peer(python, "deslib_study.py", FIELD_REPEATS, *sorted(folder.glob("*.npz")))
        peers = time.perf_counter() - start

    averages = json.loads(report)["averages"]
    accuracy = 100 * np.mean([averages[rule] for rule in FIELD_RULES])
    peer_accuracy = 100 * np.mean(list(theirs.values()))
    title = "The field's comparison of dynamic selection against DESlib, whole process"
    compare(title, [("ten sets, 20 repeats", ours, peers, accuracy, peer_accuracy)])


def against_deslib() -> None:
    python = _deslib_python()
    if python is None:
        return
    inputs = {
        "the field's ten sets": FIELD_DATASETS,
        "digits": ["digits"],
        "made-10000": ["made-10000"],
    }
    for name, datasets in inputs.items():
        rows = _averaged([_selected(dataset, python) for dataset in datasets])
        compare(f"Dynamic rules on 100 perceptrons' outputs against DESlib, {name}", rows)
        ratios = [peer / ours for _, ours, peer, *_ in rows[: len(FIELD_RULES)]]
        least, median, most = np.quantile(ratios, [0, 0.5, 1])
        print(f"\nThe 17 plain rules: least {least:.1f}, median {median:.1f}, most {most:.0f}")


def _averaged(tables: list[list[tuple]]) -> list[tuple]:
    """One table, with each rule's mean seconds and accuracies."""
    rows = []
    for of_rule in zip(*tables, strict=True):
        names, *columns = zip(*of_rule, strict=True)
        means = [None if None in column else np.mean(column) for column in columns]
        rows.append((names[0], *means))
    return rows


def _selected(name: str, python: Path) -> list[tuple]:
    x, test, y, truth = split(name)
    system = Ensemble("perceptron", {"name": "bagging", "size": 100}).fit(x[::2], y[::2]).system_
    x, y = x[1::2], y[1::2]
    known, tested = (system.outputs(Features.of_numbers(rows)) for rows in (x, test))
    with scratch() as folder:
        np.savez(
            folder / "o.npz", x=x, y=y, test=test, known=known.supports, tested=tested.supports
        )
        peers = _run_peer(python, "deslib_rules.py", folder / "o.npz")

    def decide(*rules: Combiner) -> list[Array]:
        # Fresh outputs, so that no region is left over from an earlier timing.
        held, asked = (
            Outputs(o.supports, o.class_list, features=o.features) for o in (known, tested)
        )
        learned = OutOfFold(held, y)
        return [rule.fit(learned, np.bincount(y), 0).decide(asked).labels for rule in rules]

    rules, rows = {rule: Combiner.of({"fusion": yaml.safe_load(rule)}) for rule in peers}, []
    for rule, (seconds, labels) in peers.items():
        ours, (said,) = timed(partial(decide, rules[rule]), 0.05)
        rows.append((rule[:32], ours, seconds, percent(said, truth), percent(labels, truth)))
    together = timed(partial(decide, *rules.values()), 0)[0]
    return [
        *rows,
        ("all together", together, sum(seconds for seconds, _ in peers.values()), None, None),
    ]
