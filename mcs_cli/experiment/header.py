"""The description of a run that is saved with its results. It holds no absolute path."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from mcs_cli.core.hashing import derive_seed
from mcs_cli.experiment import environment
from mcs_cli.experiment.plan import Case, Plan
from mcs_cli.experiment.spec import DatasetEntry, Experiment
from mcs_cli.registry.components import Component
from mcs_cli.report.table import listing
from mcs_cli.results.presentation import Presentation
from mcs_cli.results.results import FORMAT
from mcs_cli.system.method import Method

PLOTTED_ROWS, PLOTTED_COLUMNS = 1000, 8


def describe_run(plan: Plan) -> dict[str, Any]:
    experiment, spec = plan.experiment, plan.experiment.spec
    plotted = {
        (f.datasets or [spec.dataset[0].title])[0] for f in spec.figures if f.kind == "scatter"
    }
    datasets = {name: {"name": name, "unavailable": why} for name, why in plan.unavailable.items()}
    datasets |= {c.dataset.name: describe_case(c, c.dataset.name in plotted) for c in plan.cases}
    header = {
        "format": FORMAT,
        "versions": environment.versions() | package_versions(plan.cases),
        "spec": _resolved(experiment),
        "datasets": [datasets[entry.title] for entry in spec.dataset],
        "methods": [
            {"name": name, "pool": pool_in_words(column.method), **column.sweep}
            | ({"upper_bound": True} if column.method.stages.rule.upper_bound else {})
            for name, column in experiment.columns.items()
        ],
    }
    return header | ({"convergence": _convergence(experiment)} if spec.convergence else {})


def describe_case(case: Case, plotted: bool = False) -> dict[str, Any]:
    dataset, protocol = case.dataset, case.protocol.built
    first = zip(range(protocol.per_repeat), case.splits(), strict=False)
    tested = float(np.mean([np.count_nonzero(split.tested) for _, split in first]))
    about = dataset.summary() | {
        "digest": dataset.digest,
        "protocol": case.protocol.describe(),
        "design": protocol.in_words(),
        "trials": case.split_count,
        "train_rows": len(dataset) - round(tested),
        "test_rows": round(tested),
        "test_over_train": tested / (len(dataset) - tested),
        "skipped": case.skipped,
    }
    if plotted and dataset.rows.table.width > 1:
        some = slice(None, None, -(-len(dataset) // PLOTTED_ROWS))
        columns = zip(
            dataset.schema.names[:PLOTTED_COLUMNS],
            dataset.rows.table.values[some].T.tolist(),
            strict=False,
        )
        about["points"] = {"columns": dict(columns), "labels": dataset.rows.labels[some].tolist()}
    return about


def package_versions(cases: list[Case]) -> dict[str, str]:
    """Of the packages that other libraries' members come from."""
    members = (m for case in cases for method in case.methods.values() for m in method.members)
    packages = {m.target.__module__.split(".")[0] for m in members if not m.built_in} - {"sklearn"}
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(packages)}
    return {name: str(version) for name, version in found.items() if version}


def pool_in_words(method: Method) -> str:
    pool, members = method.pool, listing([member.label() for member in method.members])
    if pool.name == "single":
        return f"single {members}"
    size = f"{pool.options['size']} x " if "size" in pool.options else ""
    return f"{pool.label(without='size')} of {size}{members}"


def _resolved(experiment: Experiment) -> dict[str, Any]:
    """The spec in its longest form: every method written out, with every default."""
    spec = experiment.spec
    shown = spec.model_dump(
        include={*Presentation.model_fields, "convergence"}, exclude_defaults=True
    )
    entries = zip(spec.dataset, experiment.protocols, strict=True)
    return shown | {
        "seed": spec.seed,
        "metrics": spec.metrics,
        "dataset": [
            _portable(entry) | {"protocol": protocol.describe()} for entry, protocol in entries
        ],
        "methods": {name: column.method.describe() for name, column in experiment.columns.items()},
    }


def _portable(entry: DatasetEntry) -> dict[str, Any]:
    fields = entry.model_dump(exclude_defaults=True)
    paths = {key: Path(fields[key]) for key in ("path", "test") if key in fields}
    return fields | {key: path.name for key, path in paths.items() if path.is_absolute()}


def _convergence(experiment: Experiment) -> dict[str, Any]:
    """Each search's median curve, and the steps that each run took to come within the tolerance."""
    from mcs_cli.members.search import functions

    task, found = experiment.spec.convergence, {}
    assert task is not None
    function, box = getattr(functions, task.function), (task.dimensions, task.low, task.high)

    def curve(search: Component, seed: int) -> list[float]:
        rng = np.random.default_rng(seed)
        return search.built.minimise(lambda x: function(x - task.centre), *box, rng).history

    for name, search in experiment.searches.items():
        seeds = (derive_seed(experiment.spec.seed, "convergence", run) for run in range(task.runs))
        curves = np.array([curve(search, seed) for seed in seeds])
        steps = (curves > task.tolerance).sum(axis=1)
        found[name] = {"median": np.median(curves, axis=0).tolist(), "steps": steps.tolist()}
    return found
