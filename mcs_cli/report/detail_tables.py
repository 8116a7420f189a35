"""The tables that explain a result: the data, the pools, undecided rows, costs and tests.

Where a table's numbers also go into JSON or CSV, one function gathers them and another lays
them out.
"""

from collections import Counter, defaultdict
from typing import TypedDict

import numpy as np

from mcs_cli.core.arrays import JsonDict
from mcs_cli.evaluation.bayesian import Chances
from mcs_cli.report.abridging import abridged
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.rank_sentences import SMALLEST_PRINTED_P
from mcs_cli.report.table import Row, Table, text_row
from mcs_cli.results.cell import Cell
from mcs_cli.results.results import Results

POOL_HEADINGS = {
    "worst": "Worst",
    "mean": "Mean",
    "best": "Best",
    "oracle": "Oracle",
    "gap": "Gap",
    "disagreement": "Disagree",
    "double_fault": "Both wrong",
    "q": "Q",
    "kappa": "Correctness kappa",
}
COEFFICIENTS = ("q", "kappa")  # the measures of a pool that are not percentages
MOST_SETTINGS = 3  # of those that tuning chose, in one row


class RowCounts(TypedDict):
    """A method's test rows on a dataset, summed over the trials, and how they were decided."""

    dataset: str
    method: str
    rows: int
    right: int
    tied: int
    conflicts: int
    abstained: int
    coverage: float


class MedianCosts(TypedDict):
    """What a method costs on a dataset: one row of costs.csv."""

    dataset: str
    method: str
    accuracy: float
    model_bytes: int
    predict_microseconds_per_row: float
    fit_seconds: float | None  # mcs 0.1.0 did not record it


class TuningChoices(TypedDict):
    """What tuning chose for a method on a dataset."""

    dataset: str
    method: str
    chosen: dict[str, int]  # how many fits chose each setting, from the commonest


def dataset_table(results: Results) -> Table:
    """The size and shape of each dataset."""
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
    rows = []
    for name, about in results.datasets.items():
        if "rows" in about:
            class_sizes = about["classes"].values()
            row = text_row(
                name,
                about["rows"],
                about["features"],
                about["nominal"],
                about["missing"],
                len(class_sizes),
                f"{min(class_sizes)} to {max(class_sizes)}",
                f"{about['train_rows']} / {about['test_rows']}",
            )
            rows.append(row)
        elif "unavailable" in about:
            blanks = [""] * (len(header) - 2)
            rows.append(text_row(name, "not fetched", *blanks))
    return Table("Datasets", header, rows)


def pool_measures(results: Results) -> list[JsonDict]:
    """Each pool of several members on each dataset, with its measures averaged over the trials.

    The measures are whichever the records hold, and two more: `fused`, the accuracy of the best
    method that uses the pool, and `gap`, the oracle's lead over that.
    """
    pools: dict[tuple[str, str], JsonDict] = {}
    for (dataset, method), cell in results.cells.items():
        about = results.methods[method]
        if not cell.complete or about.get("upper_bound") or "pool" not in cell.records[0]:
            continue
        key = (dataset, about["pool"])
        if key not in pools:
            pools[key] = {"dataset": dataset, "pool": about["pool"], "fused": 0.0}
            pools[key].update(_mean_pool_measures(cell))
        pool = pools[key]
        pool["fused"] = max(pool["fused"], cell.mean("accuracy"))
        pool["gap"] = pool["oracle"] - pool["fused"]
    return [pool for pool in pools.values() if pool["members"] > 1]


def _mean_pool_measures(cell: Cell) -> JsonDict:
    """Each measure's mean over the trials in which it is defined, or None if there are none."""
    trials = [record["pool"] for record in cell.records]
    means = dict.fromkeys(trials[0])
    for measure in means:
        values = [trial[measure] for trial in trials if trial[measure] is not None]
        if values:
            means[measure] = np.mean(values, axis=0).tolist()  # `accuracies` is a list
    return means


def pool_table(results: Results) -> Table:
    """The members' accuracy and diversity, for each dataset and pool."""
    pools = pool_measures(results)
    descriptions = {pool["pool"] for pool in pools}
    has_several_pools = len(descriptions) > 1
    label_headings = ["Dataset"]
    if has_several_pools:
        label_headings.append("Pool")

    rows = []
    for pool in pools:
        row = text_row(pool["dataset"])
        if has_several_pools:
            row += text_row(_short_pool_name(results, pool["pool"]))
        for measure in POOL_HEADINGS:
            row += text_row(_pool_measure_text(measure, pool[measure]))
        rows.append(row)
    note = (
        "Worst, mean and best are the members' own test accuracies (%). The oracle is right where "
        "any member is, and the gap is its lead over the pool's best method. Disagreement (%), "
        "double fault (both wrong, %), Q and correctness kappa are means over pairs of members, "
        "and count only whether each is right or wrong."
    )
    header = [*label_headings, *POOL_HEADINGS.values()]
    title = "Members and their diversity"
    return Table(title, header, rows, notes=[note], label_columns=len(label_headings))


def _pool_measure_text(measure: str, value: float | None) -> str:
    if value is None:
        return ""
    if measure in COEFFICIENTS:
        return f"{value:.2f}"
    return f"{100 * value:.1f}"


def _short_pool_name(results: Results, pool: str) -> str:
    """A pool's description, abridged.

    Two pools may differ only in what is left out, so an abridged one also names a method.
    """
    short = abridged(pool)
    if short == pool:
        return pool
    methods = [name for name, about in results.methods.items() if about.get("pool") == pool]
    return f"{short} for {abridged(methods[0])}"


def row_counts(results: Results) -> list[RowCounts]:
    """The counts of test rows of every cell that has a score."""
    all_counts = []
    for (dataset, method), cell in results.cells.items():
        if cell.status is not None or not cell.total("rows"):
            continue
        counts = RowCounts(
            dataset=dataset,
            method=method,
            rows=cell.total("rows"),
            right=cell.total("right"),
            tied=cell.total("tied"),
            conflicts=cell.total("conflicts"),
            abstained=cell.total("abstained"),
            coverage=1 - cell.total("abstained") / cell.total("rows"),
        )
        all_counts.append(counts)
    return all_counts


def undecided_table(results: Results, methods: list[str], only_abstaining: bool) -> Table:
    """Those of the methods that met ties or total conflict, or left rows without an answer."""
    all_counts = row_counts(results)
    rows = []
    for method in methods:
        total = right = tied = conflicts = abstained = 0
        for counts in all_counts:
            if counts["method"] == method:
                total += counts["rows"]
                right += counts["right"]
                tied += counts["tied"]
                conflicts += counts["conflicts"]
                abstained += counts["abstained"]
        if only_abstaining and not abstained:
            continue
        if not (abstained or tied or conflicts):
            continue
        answered = total - abstained
        coverage = f"{100 * answered / total:.2f}"
        accuracy = f"{100 * right / answered:.2f}" if answered else ""
        row = text_row(method)
        for count in (total, tied, conflicts, abstained):
            row += text_row(f"{count:,}")
        row += text_row(coverage, accuracy)
        rows.append(row)
    header = ["Method", "Rows", "Tied", "Total conflict", "Abstained", "Coverage (%)", "Right (%)"]
    note = (
        "Test rows are summed over trials and datasets. Right is the accuracy on the rows that got "
        "an answer; in the other tables, no answer counts as wrong."
    )
    return Table("Ties, conflict and coverage", header, rows, notes=[note])


def median_costs(results: Results) -> list[MedianCosts]:
    """Each cell's median costs. They depend on the machine, so a run does not print them."""
    all_costs = []
    for (dataset, method), cell in results.cells.items():
        if cell.status is not None:
            continue
        recorded = cell.records[0]["scores"]
        if "model-size" not in recorded:
            continue
        fit_seconds = None
        if "fit-time" in recorded:
            fit_seconds = _median(cell, "fit-time")
        medians = MedianCosts(
            dataset=dataset,
            method=method,
            accuracy=cell.mean("accuracy"),
            model_bytes=round(_median(cell, "model-size")),
            predict_microseconds_per_row=1e6 * _median(cell, "prediction-time"),
            fit_seconds=fit_seconds,
        )
        all_costs.append(medians)
    return all_costs


def _median(cell: Cell, metric: str) -> float:
    return float(np.median(cell.values(metric)))


def cost_table(results: Results) -> Table:
    """Each method's accuracy on each dataset, beside its times and its size."""
    rows = []
    for medians in median_costs(results):
        fit_milliseconds = ""
        if medians["fit_seconds"] is not None:
            fit_milliseconds = f"{1000 * medians['fit_seconds']:,.1f}"
        row = text_row(
            medians["dataset"],
            medians["method"],
            f"{100 * medians['accuracy']:.2f}",
            fit_milliseconds,
            f"{medians['predict_microseconds_per_row']:.2f}",
            f"{medians['model_bytes'] / 1000:,.1f}",
        )
        rows.append(row)
    header = [
        "Dataset",
        "Method",
        "Accuracy (%)",
        "Training (ms)",
        "Predicting (µs a row)",
        "Size (kB)",
    ]
    note = "Medians over the trials, on one core. Training includes out-of-fold fits and tuning."
    return Table("Costs", header, rows, notes=[note], label_columns=2)


def tuning_choices(results: Results) -> list[TuningChoices]:
    """How often tuning chose each setting, for every cell in which something was tuned."""
    all_choices = []
    for (dataset, method), cell in results.cells.items():
        settings = []
        for record in cell.records:
            settings += record.get("tuned", [])
        if settings:
            chosen = dict(Counter(settings).most_common())
            all_choices.append(TuningChoices(dataset=dataset, method=method, chosen=chosen))
    return all_choices


def tuning_table(results: Results) -> Table:
    """The settings that tuning chose most often."""
    rows = []
    for choices in tuning_choices(results):
        chosen = choices["chosen"]
        for shares in _shares_by_component(chosen):
            if len(shares) > MOST_SETTINGS:
                shares = [*shares[:MOST_SETTINGS], "..."]
            rows.append(text_row(choices["dataset"], choices["method"], "; ".join(shares)))
    header = ["Dataset", "Method", "Setting (share of the fits)"]
    return Table("Chosen by tuning", header, rows, label_columns=len(header))


def _shares_by_component(chosen: dict[str, int]) -> list[list[str]]:
    """For each component that was tuned, its settings with their shares of its own fits."""
    counts_of_component: dict[str, dict[str, int]] = defaultdict(dict)
    for setting, count in chosen.items():
        name, _, _ = setting.partition(": ")
        counts_of_component[name][setting] = count
    all_shares = []
    for counts in counts_of_component.values():
        fits = sum(counts.values())
        all_shares.append([f"{setting} ({count / fits:.0%})" for setting, count in counts.items()])
    return all_shares


def pairwise_table(comparison: Comparison) -> Table:
    """The p of Wilcoxon's test for every pair of methods. It has no rows on a single dataset."""
    ranking = comparison.testable_ranking
    methods = []
    p_texts = {}  # by the row's method and the column's
    if ranking is not None:
        methods = ranking.methods
        for (first, second), (p, adjusted_p) in ranking.all_pairs.items():
            p_texts[first, second] = _p_text(p)
            p_texts[second, first] = _p_text(adjusted_p)
    rows = []
    for method in methods:
        row = text_row(method)
        for other in methods:
            row += text_row(p_texts.get((method, other)))
        rows.append(row)
    title = f"Wilcoxon's test across datasets: {comparison.metric}"
    note = "Above the diagonal p is plain. Below it, it is Holm-adjusted over all pairs."
    return Table(title, ["Method", *methods], rows, notes=[note])


def _p_text(p: float) -> str:
    if p >= SMALLEST_PRINTED_P:
        return f"{p:.3f}"
    return f"<{SMALLEST_PRINTED_P}"


def bayesian_table(comparison: Comparison) -> Table:
    """The Bayesian tests against the baseline: across the datasets, and then on each."""
    rows = []
    for method, chances in comparison.chances_across_datasets.items():
        rows.append(_row_of_chances("all", method, chances))
    for (dataset, method), chances in comparison.chances_by_dataset.items():
        rows.append(_row_of_chances(dataset, method, chances))
    note = (
        f"The probability that a method is better than {comparison.baseline}, within "
        f"{comparison.rope * comparison.scale.unit:g} of it, or worse: by the correlated t test on "
        "one dataset, and by the signed-rank test across all (Benavoli et al. 2017)."
    )
    title = f"Bayesian comparison: {comparison.scale.heading}"
    header = ["Dataset", "Method", "Better", "Equivalent", "Worse"]
    return Table(title, header, rows, notes=[note], label_columns=2)


def _row_of_chances(dataset: str, method: str, chances: Chances) -> Row:
    row = text_row(dataset, method)
    for chance in chances:
        row += text_row(f"{chance:.3f}")
    return row
