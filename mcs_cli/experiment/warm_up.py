"""Compiling or loading the kernels that some methods need, once, before their workers start."""

import contextlib
import importlib
import warnings
from collections.abc import Iterable

import numpy as np

from mcs_cli.core.arrays import Plain
from mcs_cli.data.encoding import encode, fit_encoding
from mcs_cli.data.features import ClassList, Features, Labelled
from mcs_cli.pools.training import PoolFit
from mcs_cli.system.method import Method
from mcs_cli.system.system import System

_tried: set[str] = set()
_pools: dict[str, PoolFit] = {}


def miniatures(methods: Iterable[Method]) -> list[Plain]:
    """Small methods that use the same kernels. Users' code runs in workers alone."""
    found: list[Plain] = []
    for method in {id(method): method for method in methods}.values():
        members = [
            {"name": one.name}
            | {key: value for key, value in one.changed().items() if key in ("init", "extra")}
            for one in method.members
            if one.built_in
        ]
        pool = method.pool
        small = {
            key: 2 for key in ("size", "block_size", "partitions", "rounds") if key in pool.options
        }
        steps = {stage: step.name for stage, step in method.combiner.steps.items() if step.built_in}
        found += [{"member": [one], "pool": "single"} for one in members]
        distil = method.distil and {"name": "bp", "augment": min(2, method.distil.built.augment)}
        found.append(
            {
                **steps,
                "member": members[:1] or [{"name": "naive-bayes"}],
                "pool": {"name": pool.name, **small} if pool.built_in else "single",
                "decide": None,
                "distil": distil,
            }
        )
        found += [{"import": "sklearn.ensemble"}] * any(one.is_outside for one in method.members)
    return [*{str(one): one for one in found}.values()]


def load_compiler() -> None:
    features = Features.of_numbers(np.zeros((1, 1)))
    encode(fit_encoding(features), features)


def warm_up(methods: Iterable[Plain]) -> None:
    values = np.random.default_rng(0).normal(size=(20, 2))
    features = Features(np.column_stack([values, values[:, 0] > 1]), np.array([0, 0, 2]))
    rows = Labelled(features, np.arange(20) % 2, ClassList.numbered(2))
    for choices in (one for one in methods if str(one) not in _tried):
        _tried.add(str(choices))
        # What fails here (a rule that needs an option, say) is for the trials to report.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            if "import" in choices:
                importlib.import_module(choices["import"])
                continue
            method = Method.of(choices)
            pool = PoolFit(method.members, method.pool, rows, 0)
            System.fit(method, _pools.setdefault(str((method.members, method.pool)), pool)).predict(
                features
            )
