"""Every spec that comes with the package runs, at a small size."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, write

from mcs_cli.core.locations import bundled_specs
from mcs_cli.data import bundled
from mcs_cli.experiment.spec_file import SpecFile
from mcs_cli.report.claims import UNMEASURED, VERDICTS_WORST_FIRST

MOST_ROWS = 2000


def reduced_dataset(entry):
    """A dataset's entry without its own protocol, and on a sample if the dataset is large."""
    entry = {"name": entry} if isinstance(entry, str) else dict(entry)
    entry.pop("protocol", None)
    about = bundled.manifest().get(entry["name"])
    if about is not None and int(about["rows"]) > MOST_ROWS and not about["nominal_columns"]:
        entry["path"] = f"{entry['name']}.csv"
        rows = pd.read_csv(ROOT / "datasets" / entry["path"])
        rows.sample(MOST_ROWS, random_state=0).to_csv(entry["path"], index=False)
    return entry


def reduced_stages(stages):
    """A method, or a spec's defaults, with a quarter of a large pool and a short search."""
    stages = dict(stages or {})
    pool = stages.get("pool")
    if isinstance(pool, dict) and pool.get("size", 0) >= 40:
        stages["pool"] = pool | {"size": pool["size"] // 4}
    member = stages.get("member")
    if isinstance(member, dict) and "init" in member:
        search = member["init"]
        if isinstance(search, str):
            search = {"name": search}
        stages["member"] = member | {"init": search | {"steps": 2}}
    return stages


def reduced(spec):
    """The spec with all its datasets and methods, but few training rows and small pools."""
    spec = reduced_stages(spec)
    repeats = 2 if "claims" in spec else 1  # a claim's interval takes two splits
    spec["protocol"] = {"name": "holdout", "test": 0.9, "repeats": repeats}
    if isinstance(spec["dataset"], list):
        spec["dataset"] = [reduced_dataset(entry) for entry in spec["dataset"]]
    if "methods" in spec:
        spec["methods"] = {name: reduced_stages(stages) for name, stages in spec["methods"].items()}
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
    verdicts = sum(page.count(f"| {word} |") for word in [*VERDICTS_WORST_FIRST, UNMEASURED])
    assert verdicts == len(spec.get("claims", []))
