"""How time and memory grow with ten times the rows, members and trials."""

from pathlib import Path

import pandas as pd
import yaml
from sklearn.datasets import make_classification

from benchmarks.commands import scratch, write_data
from benchmarks.harness import measured, show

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
    for name in ("columns", "classes"):
        cases[f"{name}: {'200, 2,000' if name == 'columns' else '10, 100'}"] = [
            {"dataset": f"{name}{times}.csv", "member": ["bp", "c45", "forest"], "fusion": RULES}
            for times in (1, 10)
        ]
    with scratch() as folder:
        for times in (1, 10):
            write_data(folder / f"columns{times}.csv", 2000, columns=200 * times)
            write_data(folder / f"classes{times}.csv", 10_000, classes=10 * times)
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
    show(
        "Growth; rows go from 20,000 to 200,000",
        ["what", "1x, s", "1x, MB", "10x, s", "10x, MB"],
        rows,
    )


def _run(spec: dict, folder: Path) -> tuple[float, float]:
    (folder / "spec.yaml").write_text(yaml.dump({"protocol": ONCE} | spec))
    return measured("run", "spec.yaml", "--no-cache", folder=folder)
