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


@pytest.mark.parametrize("name", bundled_specs())
def test_every_shipped_spec_runs_at_a_reduced_size(mcs, name):
    spec = SpecFile.read(name).data
    spec["protocol"] = {"name": "holdout", "test": 0.9, "repeats": 2}
    for entry in spec["dataset"]:
        if isinstance(entry, dict):
            entry.pop("protocol", None)
    if name == "ima-bp":
        spec["methods"]["IMA-BP"]["member"]["init"] = {"name": "ima", "steps": 2}
        spec["methods"]["Soft"]["member"] = spec["methods"]["Hard"]["member"] = spec["methods"][
            "Voting IMA-BP"
        ]["member"] = spec["methods"]["IMA-BP"]["member"]
        spec["convergence"]["runs"] = 3
    mcs(
        "run",
        write("spec.yaml", json.dumps(spec)),
        "--no-cache",
        *["--figures"] * ("figures" in spec),
    )
    summary = pd.read_csv("results/spec/summary.csv").query("trials > 0")
    summary = summary[summary["metric"] == summary["metric"].iloc[0]]
    assert pd.to_numeric(summary["mean"]).mean() > 0.55
    assert len(list(Path("results/spec").glob("figures/*.svg"))) == len(spec.get("figures", []))
    page = mcs("claims", "results/spec").out
    verdicts = sum(page.count(f"| {word} |") for word in [*VERDICTS, UNMEASURED])
    assert verdicts == len(spec.get("claims", []))
