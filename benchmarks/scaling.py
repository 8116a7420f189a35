"""How time and memory grow with ten times the rows, members and trials."""

import time
from pathlib import Path

import pandas as pd
import yaml
from sklearn.datasets import make_classification

from benchmarks.commands import scratch, write_data, write_predictions
from benchmarks.harness import python, show

# The largest process: the parent or one of its workers.
PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "mcs_cli", *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""
RULES = ["vote", "dempster", "stacking", "greedy", "knora-u"]
ONCE = {"name": "holdout", "repeats": 1}


def growth() -> None:
    cases = {
        f"rows: {member}": [
            {"dataset": f"{n}.csv", "member": member, "pool": pool, "fusion": RULES}
            for n in (20_000, 200_000)
        ]
        for member, pool in {
            "bp": {"name": "bagging", "size": 5},
            "c45": {"name": "bagging", "size": 5},
            "evidential-net": {"name": "subspaces", "partitions": 2},
        }.items()
    }
    cases["members: 100, 1,000"] = [
        {
            "dataset": "vehicle",
            "member": "c45",
            "pool": {"name": "bagging", "size": size},
            "fusion": [*RULES, "pcr6", "cautious"],
        }
        for size in (100, 1000)
    ]
    cases["trials: 1,000, 10,000"] = [
        {"dataset": "iris", "member": "c45", "protocol": ONCE | {"repeats": n}}
        for n in (1000, 10_000)
    ]
    with scratch() as folder:
        for size in (20_000, 200_000):
            write_data(folder / f"{size}.csv", size)
        rows = [
            [name, *_run(small, folder), *_run(large, folder)]
            for name, (small, large) in cases.items()
        ]
        x, y = make_classification(
            20_000,
            16,
            n_informative=10,
            n_classes=26,
            n_clusters_per_class=1,
            class_sep=2,
            random_state=0,
        )
        pd.DataFrame(x).add_prefix("x").assign(label=y).to_csv(folder / "26.csv", index=False)
        wide = {
            "dataset": "26.csv",
            "member": "evidential-net",
            "fusion": ["dempster", "yager", "murphy"],
        }
        rows.append(["26 classes, 20,000 rows: evidential-net", *_run(wide, folder)])
        files = write_predictions(folder, 5, 1_000_000, 10)
        rows.append(
            [
                "fuse, five files of a million rows",
                *_measure(folder, "fuse", *files, "--rule", "dempster", "--out", "out.csv"),
            ]
        )
    show(
        "Growth; rows go from 20,000 to 200,000",
        ["what", "1x, s", "1x, MB", "10x, s", "10x, MB"],
        rows,
    )


def _run(spec: dict, folder: Path) -> tuple[float, float]:
    (folder / "spec.yaml").write_text(yaml.dump({"protocol": ONCE} | spec))
    return _measure(folder, "run", "spec.yaml", "--no-cache")


def _measure(folder: Path, *arguments: str) -> tuple[float, float]:
    start = time.perf_counter()
    megabytes = float(python("-c", PEAK, *arguments, folder=folder))
    return time.perf_counter() - start, megabytes
