"""The self-organising map and Dempster's rule."""

from functools import partial

import numpy as np
from minisom import MiniSom
from pyds import MassFunction

from benchmarks.harness import compare, data, race, timed
from mcs_cli.combine.som import fit_map
from mcs_cli.core.arrays import Array
from mcs_cli.evidence.conjunctive import dempster
from mcs_cli.evidence.masses import Masses


def self_organising_map() -> None:
    rows = [_mapped(name) for name in ("banana", "vehicle", "satimage", "wine", "made-50000")]
    compare(
        "The map against MiniSom: 5 x 5 units, 5,000 steps, the same radii; % is variance "
        "explained",
        rows,
    )


def _mapped(name: str) -> tuple[str, float, float, float, float]:
    x = data(name)[0]

    def peer() -> Array:
        som = MiniSom(5, 5, x.shape[1], 2.5, 0.5, random_seed=0)
        # It has no public way to end at our radius.
        som._sigma_decay_function = lambda first, step, steps: (
            first * (0.3 / first) ** (step / steps)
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
    pairs = [_combined(classes, rows) for classes in (2, 3, 6) for rows in (1000, 100_000)]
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
