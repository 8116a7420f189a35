"""The table of a dataset's views: each one's own accuracy, and its weight under each rule."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.report.table import Table, text_row
from mcs_cli.results.results import Results

MOST_WEIGHTS = 6  # columns of weights; the JSON report has them all
NOTE = (
    "A view's accuracy is its own member's, on the rows where the view is present. Where it is "
    "absent it says nothing."
)


class ViewSummary(TypedDict):
    """One kind of member on one view, averaged over the trials."""

    dataset: str
    view: str
    member: str
    accuracy: float | None
    present: float | None
    weights: dict[str, float]  # by method, of those that learn any


def summarise_views(results: Results) -> list[ViewSummary]:
    """A summary for each view and kind of member in each pool of each dataset."""
    summaries: dict[tuple[str, str, int], ViewSummary] = {}
    for (dataset, method), cell in results.cells.items():
        if not cell.complete or "views" not in cell.records[0]:
            continue
        by_kind = zip(*(record["views"] for record in cell.records), strict=True)
        for position, trials in enumerate(by_kind):
            key = (dataset, results.methods[method]["pool"], position)
            if key not in summaries:
                summaries[key] = _without_weights(dataset, trials)
            weight = _mean(trial["weight"] for trial in trials)
            if weight is not None:
                summaries[key]["weights"][method] = weight
    return list(summaries.values())


def _without_weights(dataset: str, trials: Sequence[JsonDict]) -> ViewSummary:
    return ViewSummary(
        dataset=dataset,
        view=trials[0]["view"],
        member=trials[0]["member"],
        accuracy=_mean(trial["accuracy"] for trial in trials),
        present=_mean(trial["present"] for trial in trials),
        weights={},
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def view_table(results: Results) -> Table:
    """The views' table. It has no rows unless some members are tied to views."""
    summaries = summarise_views(results)
    weighing: list[str] = []
    for summary in summaries:
        weighing += [method for method in summary["weights"] if method not in weighing]
    weighing = weighing[:MOST_WEIGHTS]

    labels = ["Dataset", "View"]
    if len({summary["member"] for summary in summaries}) > 1:
        labels.append("Member")

    rows = []
    for summary in summaries:
        row = text_row(summary["dataset"], summary["view"], summary["member"])[: len(labels)]
        row += text_row(percent(summary["accuracy"]), percent(summary["present"]))
        for method in weighing:
            weight = summary["weights"].get(method)
            row += text_row("" if weight is None else f"{weight:.2f}")
        rows.append(row)
    header = [*labels, "Accuracy (%)", "Present (%)"]
    header += [f"Weight in {method}" for method in weighing]
    return Table("Views", header, rows, notes=[NOTE], label_columns=len(labels))


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.1f}"
