"""Compiling the kernels that some methods need, once, before their workers start."""

import contextlib
import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import Features, Labelled
from mcs_cli.pools.training import Recipes
from mcs_cli.registry.components import component
from mcs_cli.system.method import Method
from mcs_cli.system.system import System


def warm_up(methods: Iterable[Method]) -> None:
    """Train each method in miniature. Users' code is left out: it runs in workers alone."""
    values = np.random.default_rng(0).normal(size=(20, 2))
    table = Features(np.column_stack([values, values[:, 0] > 1]), np.array([0, 0, 2]))
    rows, pools = Labelled(table, np.arange(20) % 2, 2), dict[str, Recipes]()
    encode(fit_encoding(table), table)
    for method in {str(small): small for small in map(_miniature, methods)}.values():
        recipes = pools.setdefault(str((method.members, method.pool)), Recipes(method, rows, 0))
        # What fails here (weights for a larger pool, say) is for the trials to report.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            System.train(method, recipes).decide(table)


def _miniature(method: Method) -> Method:
    members = tuple(m for m in method.members if m.built_in) or (
        component("member", "naive-bayes"),
    )
    halves = {"name": "subspaces", "block_size": 2, "partitions": 1}
    return replace(
        method,
        members=members,
        pool=component("pool", halves if method.pool.built.searches else "single"),
        fusion=method.fusion if method.fusion.built_in else component("rule", "mean"),
        distil=method.distil
        and method.distil.with_options(augment=min(2, method.distil.options["augment"])),
    )
