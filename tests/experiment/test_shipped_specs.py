"""Every spec that comes with the package runs, at a small size."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import (
    write,
)

from mcs_cli.core.locations import bundled_specs
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.report.claims import UNMEASURED, VERDICTS


def reduced(spec):
    """The spec with all its datasets and methods, but few training rows and small pools."""
    repeats = 2 if "claims" in spec else 1  # a claim's interval takes two splits
    spec["protocol"] = {"name": "holdout", "test": 0.9, "repeats": repeats}
    for entry in spec["dataset"]:
        if isinstance(entry, dict):
            entry.pop("protocol", None)

    methods = [method for method in spec.get("methods", {}).values() if method]
    for stages in [spec, *methods]:
        pool = stages.get("pool")
        if isinstance(pool, dict) and pool.get("size", 0) >= 40:
            stages["pool"] = pool | {"size": pool["size"] // 4}
        member = stages.get("member")
        if isinstance(member, dict) and "init" in member:
            search = member["init"]
            if isinstance(search, str):
                search = {"name": search}
            stages["member"] = member | {"init": search | {"steps": 2}}
    if "convergence" in spec:
        spec["convergence"]["runs"] = 3
    return spec


@pytest.mark.parametrize("name", bundled_specs())
def test_every_shipped_spec_runs_at_a_reduced_size(mcs, name):
    spec = reduced(SpecFile.read(name).data)
    options = ["--no-cache"]
    if "figures" in spec:
        options.append("--figures")
    mcs("run", write("spec.yaml", json.dumps(spec)), *options)

    summary = pd.read_csv("results/spec/summary.csv").query("trials > 0")
    first_metric = summary[summary["metric"] == summary["metric"].iloc[0]]
    assert pd.to_numeric(first_metric["mean"]).mean() > 0.55
    figures = list(Path("results/spec").glob("figures/*.svg"))
    assert len(figures) == len(spec.get("figures", []))
    page = mcs("claims", "results/spec").out
    verdicts = sum(page.count(f"| {word} |") for word in [*VERDICTS, UNMEASURED])
    assert verdicts == len(spec.get("claims", []))
