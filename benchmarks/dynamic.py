"""Dynamic selection against DESlib, on the same members' outputs."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from benchmarks.commands import scratch
from benchmarks.harness import PEERS, compare, peer_python, percent, split, timed
from mcs_cli import Ensemble
from mcs_cli.combine.combiner import Combiner
from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features
from mcs_cli.pools.outputs import OutOfFold, Outputs


def against_deslib() -> None:
    python = peer_python("deslib", "deslib", "scikit-learn<1.6")  # it fails on later ones
    if python is None:
        return
    for name in ("made-600", "digits", "made-10000"):
        compare(
            f"Dynamic rules on 100 perceptrons' outputs against DESlib, {name}",
            _selected(name, python),
        )


def _selected(name: str, python: Path) -> list[tuple]:
    x, test, y, truth = split(name)
    system = Ensemble("perceptron", {"name": "bagging", "size": 100}).fit(x[::2], y[::2]).system_
    x, y = x[1::2], y[1::2]
    known, tested = (system.outputs(Features.of_numbers(rows)) for rows in (x, test))
    with scratch() as folder:
        np.savez(
            folder / "o.npz", x=x, y=y, test=test, known=known.supports, tested=tested.supports
        )
        command = [python, "-Wignore", PEERS / "deslib_rules.py", folder / "o.npz"]
        peers = json.loads(
            subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
        )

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
