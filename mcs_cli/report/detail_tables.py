"""The tables that explain a result: the data, the pools, the undecided rows and the costs."""

from typing import Any

import numpy as np

from mcs_cli.report.table import Table, plain
from mcs_cli.results.results import Results

POOL_MEASURES = {
    "worst": "Worst",
    "mean": "Mean",
    "best": "Best",
    "oracle": "Oracle",
    "gap": "Gap",
    "disagreement": "Disagree",
    "double_fault": "Both wrong",
    "q": "Q",
    "kappa": "Kappa",
}


def dataset_table(results: Results) -> Table:
    rows = []
    for name, about in results.datasets.items():
        if "rows" in about:
            counts = sorted(about["classes"].values())
            sizes = (about[key] for key in ("rows", "features", "nominal", "missing"))
            split = f"{about['train_rows']} / {about['test_rows']}"
            rows.append(plain(name, *sizes, len(counts), f"{counts[0]} to {counts[-1]}", split))
        elif "unavailable" in about:
            rows.append(plain(name, "not fetched", *[""] * 6))
    header = [
        "Dataset",
        "Rows",
        "Features",
        "Nominal",
        "Missing",
        "Classes",
        "Class sizes",
        "Train / test",
    ]
    return Table("Datasets", header, rows)


def pools(results: Results) -> list[dict[str, Any]]:
    """Each pool of several members on each dataset, averaged over the trials."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for (dataset, method), cell in results.cells.items():
        about = results.methods[method]
        if not cell.complete or about.get("upper_bound") or "pool" not in cell.records[0]:
            continue
        pool = {"dataset": dataset, "pool": about["pool"], "fused": 0.0}
        if (dataset, about["pool"]) not in found:
            trials = [record["pool"] for record in cell.records]
            for key in trials[0]:
                values = [trial[key] for trial in trials if trial[key] is not None]
                pool[key] = np.mean(values, axis=0).tolist() if values else None
        pool = found.setdefault((dataset, about["pool"]), pool)
        pool["fused"] = max(pool["fused"], cell.mean("accuracy"))
        pool["gap"] = pool["oracle"] - pool["fused"]
    return [pool for pool in found.values() if pool["members"] > 1]


def pool_table(results: Results) -> Table:
    def shown(pool: dict[str, Any], key: str) -> str | None:
        if pool[key] is None:
            return None
        return f"{pool[key]:.2f}" if key in ("q", "kappa") else f"{100 * pool[key]:.1f}"

    found = pools(results)
    names = list(dict.fromkeys(pool["pool"] for pool in found))
    labels = ["dataset", "pool"] if len(names) > 1 else ["dataset"]
    rows = [
        plain(*(pool[key] for key in labels), *(shown(pool, key) for key in POOL_MEASURES))
        for pool in found
    ]
    note = (
        "Worst, mean and best are the members' own test accuracies (%). The oracle is right where "
        "any member is, and the gap is its lead over the pool's best method. Disagreement (%), "
        "double fault (both wrong, %), Q and kappa are means over pairs of members."
    )
    header = [*(label.capitalize() for label in labels), *POOL_MEASURES.values()]
    return Table("Members and their diversity", header, rows, notes=[note], labels=len(labels))


def undecided(results: Results) -> list[dict[str, Any]]:
    """For each cell, its test rows summed over the trials, and how many were hard to decide."""
    found = []
    for (dataset, method), cell in results.cells.items():
        if cell.status is None and cell.total("rows"):
            counts = {
                key: cell.total(key) for key in ("rows", "right", "tied", "conflicts", "abstained")
            }
            coverage = 1 - counts["abstained"] / counts["rows"]
            found.append({"dataset": dataset, "method": method, **counts, "coverage": coverage})
    return found


def undecided_table(results: Results, methods: list[str], only_abstaining: bool) -> Table:
    cells, rows = undecided(results), []
    for method in methods:
        own = [cell for cell in cells if cell["method"] == method]
        count, right, tied, conflicts, abstained = (
            sum(cell[key] for cell in own)
            for key in ("rows", "right", "tied", "conflicts", "abstained")
        )
        if abstained or ((tied or conflicts) and not only_abstaining):
            answered = count - abstained
            accuracy = f"{100 * right / answered:.2f}" if answered else None
            counts = (f"{number:,}" for number in (count, tied, conflicts, abstained))
            rows.append(plain(method, *counts, f"{100 * answered / count:.2f}", accuracy))
    header = ["Method", "Rows", "Tied", "Total conflict", "Abstained", "Coverage (%)", "Right (%)"]
    note = (
        "Test rows are summed over trials and datasets. Right is the accuracy on the rows that got "
        "an answer; in the other tables, no answer counts as wrong."
    )
    return Table("Ties, conflict and coverage", header, rows, notes=[note])


def costs(results: Results) -> list[dict[str, Any]]:
    """Medians over the trials. They depend on the machine, so they never go to stdout."""
    return [
        {
            "dataset": dataset,
            "method": method,
            "accuracy": cell.mean("accuracy"),
            "model_bytes": round(float(np.median(cell.values("model-size")))),
            "predict_microseconds_per_row": 1e6 * float(np.median(cell.values("prediction-time"))),
        }
        for (dataset, method), cell in results.cells.items()
        if cell.status is None and "model-size" in cell.records[0]["scores"]
    ]


def cost_table(results: Results) -> Table:
    rows = [
        plain(dataset, method, f"{100 * accuracy:.2f}", f"{size / 1000:,.1f}", f"{time:.2f}")
        for dataset, method, accuracy, size, time in map(dict.values, costs(results))
    ]
    header = ["Dataset", "Method", "Accuracy (%)", "Size (kB)", "Predicting (µs a row)"]
    return Table("Model size and prediction time", header, rows, labels=2)
