"""The map, Dempster's rule and the dynamic rules."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from minisom import MiniSom
from pyds import MassFunction

from benchmarks.harness import PEERS, compare, data, percent, race, split, timed
from mcs_cli.combine.combiner import Stages
from mcs_cli.combine.som import fit_map
from mcs_cli.core.arrays import Array
from mcs_cli.data.features import Features, Labelled
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses
from mcs_cli.pools.outputs import OutOfFold, Outputs
from mcs_cli.pools.training import Recipes, member_output
from mcs_cli.registry.components import component
from mcs_cli.system.method import Method

DESLIB = Path(".venv-deslib")  # DESlib fails on current scikit-learn, so it gets its own


def self_organising_map() -> None:
    rows = [_mapped(name) for name in ("banana", "vehicle", "satimage", "wine", "made-50000")]
    compare("The map against MiniSom: 5 x 5 units, 5,000 steps; % is variance explained", rows)


def _mapped(name: str) -> tuple[str, float, float, float, float]:
    x = data(name)[0]

    def peer() -> Array:
        som = MiniSom(
            5, 5, x.shape[1], 2.5, 0.5, random_seed=0, sigma_decay_function="asymptotic_decay"
        )
        som.random_weights_init(x)
        som.train(x, 5000, random_order=True)
        return som.get_weights().reshape(25, -1)

    def explained(units: Array) -> float:
        left = np.min([((x - unit) ** 2).sum(axis=1) for unit in units], axis=0).mean()
        return 100 * (1 - left / x.var(axis=0).sum())

    ours, theirs = timed(lambda: fit_map(x, 25, 5000, 0.3, np.random.default_rng(0))), timed(peer)
    return name, ours[0], theirs[0], explained(ours[1]), explained(theirs[1])


def dempster_rule() -> None:
    pairs = [_combined(classes, rows) for classes in (3, 6) for rows in (1000, 100_000)]
    note = "10 sources with mass on every set; % is agreement with pyds"
    compare(f"Dempster against pyds (timed on 20 rows and scaled), {note}", [a for a, _ in pairs])
    compare(
        f"Dempster against commonalities by NumPy matrix product, {note}", [b for _, b in pairs]
    )


def _combined(classes: int, rows: int) -> tuple[tuple, tuple]:
    sets = tuple(range(1, 2**classes))
    values = np.random.default_rng(0).dirichlet(np.ones(len(sets)), (10, rows))
    sources = [Masses(sets, source, classes) for source in values]
    zeta = np.array([[a & b == b for b in sets] for a in sets], float)
    inverse = np.linalg.inv(zeta)
    focal = [frozenset(i for i in range(classes) if s >> i & 1) for s in sets]
    functions = [
        [MassFunction(dict(zip(focal, m, strict=True))) for m in values[:, r]] for r in range(20)
    ]

    def by_matrix() -> Array:
        product = values[0] @ zeta
        for source in values[1:]:
            product *= source @ zeta
        masses = product @ inverse
        return masses / masses.sum(axis=1, keepdims=True)

    slow, exact = timed(lambda: [row[0].combine_conjunctive(row[1:]) for row in functions])
    expected = np.array([[row[one] for one in focal] for row in exact])
    ours, fast, combined, masses = race(partial(dempster, sources), by_matrix)
    found = combined.masses.values[:20, np.argsort(combined.masses.sets)]
    same = [100 * np.isclose(m, expected).mean() for m in (found, masses[:20])]
    name = f"{classes} classes, {rows:,} rows"
    return (name, ours, slow * rows / 20, same[0], 100), (name, ours, fast, *same)


def dynamic_rules() -> None:
    if not (DESLIB / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", DESLIB], check=True)
        install = [
            DESLIB / "bin/python",
            "-m",
            "pip",
            "install",
            "-q",
            "deslib",
            "scikit-learn<1.6",
        ]
        if subprocess.run(install, capture_output=True).returncode:
            print("\nSkipped DESlib: it could not be installed beside scikit-learn 1.5.")
            return
        (DESLIB / "ready").touch()
    rows = [
        row
        for name in ("glass", "vehicle", "satimage", "magic", "digits")
        for row in _selected(name)
    ]
    compare("Dynamic rules against DESlib, learning and deciding from 25 trees' outputs", rows)


def _selected(name: str) -> list[tuple]:
    x, test, y, truth = split(name)
    rows, table = Labelled(Features.of_numbers(x), y, y.max() + 1), Features.of_numbers(test)
    method = Method.of({"member": "c45", "pool": "bagging"})
    recipes = Recipes(method, rows, 0)
    known = recipes.known(25).outputs.supports
    tested = np.array(
        [member_output(method, m, table, rows.classes) for m in recipes.members(range(25))]
    )
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "outputs.npz")
        np.savez(file, x=x, y=y, test=test, truth=truth, known=known, tested=tested)
        command = [
            "env",
            "OMP_NUM_THREADS=1",
            DESLIB / "bin/python",
            "-Wignore",
            PEERS / "deslib_rules.py",
            file,
        ]
        peers = json.loads(subprocess.check_output(command))

    def decide(stages: Stages) -> Array:
        state = stages.learn(
            OutOfFold(Outputs(known, features=rows.features), y), 25, rows.class_counts, 0
        )
        return stages.decide(state, Outputs(tested, features=table)).labels

    found = {rule: timed(partial(decide, Stages(component("rule", rule))), 0.2) for rule in peers}
    return [
        (f"{rule}, {name}", found[rule][0], seconds, percent(found[rule][1], truth), accuracy)
        for rule, (seconds, accuracy) in peers.items()
    ]
