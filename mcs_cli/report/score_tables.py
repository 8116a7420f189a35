"""The tables of scores that a paper would print."""

from mcs_cli.evaluation import metrics
from mcs_cli.report import captions
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.table import Entry, Row, Table, plain
from mcs_cli.results.presentation import View
from mcs_cli.results.results import Results

MOST_ACROSS = 10  # with more methods than this, they go down the page
SHORT = {"Mean rank": "Rank", "Average": "Mean", "W/T/L, by mean": "W/T/L"}  # as column headings


def views(results: Results) -> list[View]:
    wishes = results.presentation
    return wishes.tables or [View(title=wishes.title, metric=metric) for metric in wishes.metrics]


def score_table(results: Results, view: View) -> Table:
    if view.at:
        return _over_sweep(results, view)
    comparison = Comparison(results, view)
    if results.presentation.ranked or len(comparison.methods) > MOST_ACROSS:
        return _methods_down(comparison, view.title)
    rows = [
        [Entry(dataset), *_entries(comparison, dataset, spread=True).values()]
        for dataset in comparison.datasets
    ]
    footer = [plain(label, *cells.values()) for label, cells in _summaries(comparison).items()]
    title = _title(comparison, view.title, spread=True)
    return Table(
        title, ["Dataset", *comparison.methods], rows, footer, captions.caption(comparison)
    )


def number(value: float | None, metric: str, brief: bool = False) -> str:
    if value is None:
        return ""
    if metrics.unit(metric) == 100:
        return f"{100 * value:.{1 if brief else 2}f}"
    return f"{value:.5g}" if metric in ("score", "loss") else f"{value:.3f}"


def _methods_down(comparison: Comparison, title: str | None) -> Table:
    spread = len(comparison.datasets) < 4
    columns = [_entries(comparison, dataset, spread) for dataset in comparison.datasets]
    summaries = {
        SHORT[label]: cells for label, cells in _summaries(comparison).items() if label in SHORT
    }
    methods = comparison.methods
    if comparison.results.presentation.ranked and comparison.ranking:
        ranks = comparison.ranking.mean_ranks
        methods = sorted(methods, key=lambda name: ranks.get(name, len(ranks) + 1))
        summaries = {
            "Rank": {m: f"{ranks[m]:.2f}" if m in ranks else "" for m in methods}
        } | summaries

    def row(method: str) -> Row:
        overall = plain(method, *(cells[method] for cells in summaries.values()))
        return overall + [column[method] for column in columns]

    return Table(
        _title(comparison, title, spread),
        ["Method", *summaries, *comparison.datasets],
        [row(method) for method in methods if method in comparison.rivals],
        [row(method) for method in methods if method not in comparison.rivals],
        captions.caption(comparison),
    )


def _summaries(comparison: Comparison) -> dict[str, dict[str, str]]:
    """The rows below a table of several datasets; one with nothing to say is left out."""
    if len(comparison.scored_datasets) < 2:
        return {}
    ranks = comparison.ranking.mean_ranks if comparison.ranking else {}

    def record(method: str, by_test: bool) -> str:
        return "/".join(map(str, comparison.win_tie_loss(method, by_test) or ()))

    methods = comparison.methods
    rows = {
        "Average": {m: number(comparison.average(m), comparison.metric) for m in methods},
        "W/T/L, by mean": {m: record(m, by_test=False) for m in methods},
        "W/T/L, by test": {m: record(m, by_test=True) for m in methods},
        "Mean rank": {m: f"{ranks[m]:.2f}" if m in ranks else "" for m in methods},
    }
    return {label: cells for label, cells in rows.items() if any(cells.values())}


def _entries(comparison: Comparison, dataset: str, spread: bool) -> dict[str, Entry]:
    best, metric, entries = comparison.best(dataset), comparison.metric, {}
    for method in comparison.methods:
        cell, mark = comparison.cell(dataset, method), comparison.marks.get((dataset, method))
        text = cell.status or number(cell.mean(metric), metric, brief=not spread)
        if cell.status is None and spread and cell.std(metric) is not None:
            text += f" ± {number(cell.std(metric), metric)}"
        if cell.status is None and not cell.complete:
            text += f" ({len(cell.records)}/{cell.expected})"
        entries[method] = Entry(text, method in best, mark.sign if mark else 0)
    return entries


def swept(results: Results, sweep: str) -> dict[str, object]:
    """A sweep's methods, each with its value of the first swept option."""
    return {
        name: next(iter(about["values"].values()))
        for name, about in results.methods.items()
        if about.get("sweep") == sweep
    }


def sweeps(results: Results, view: View) -> list[str]:
    return view.methods or [
        *dict.fromkeys(m["sweep"] for m in results.methods.values() if "sweep" in m)
    ]


def _over_sweep(results: Results, view: View) -> Table:
    """Swept methods down and the chosen values across, the best marked within each column."""
    names = {
        (sweep, str(v)): m
        for sweep in sweeps(results, view)
        for m, v in swept(results, sweep).items()
    }
    whole = Comparison(results, view.model_copy(update={"methods": list(names.values())}))
    rows = []
    for dataset in whole.datasets:
        entries: dict[str | None, Entry] = {None: Entry("")}
        for value in map(str, view.at):
            methods = [method for (_, at), method in names.items() if at == value]
            column = Comparison(results, view.model_copy(update={"methods": methods}))
            column.baseline = None
            entries.update(_entries(column, dataset, spread=True))
        for sweep in sweeps(results, view):
            rows.append(
                plain(dataset, sweep) + [entries[names.get((sweep, str(v)))] for v in view.at]
            )
    option = next(iter(results.methods[whole.methods[0]]["values"]))
    title = f"{_title(whole, view.title, spread=True)}, by {option}"
    return Table(
        title, ["Dataset", "Method", *map(str, view.at)], rows, [], captions.setup(whole), 2
    )


def _title(comparison: Comparison, title: str | None, spread: bool) -> str:
    metric = comparison.metric + (" (%)" if metrics.unit(comparison.metric) == 100 else "")
    repeated = any(about.get("trials", 0) > 1 for about in comparison.results.datasets.values())
    measure = metric + (", mean ± std" if spread else ", mean") * repeated
    return f"{title}: {measure}" if title else measure[0].upper() + measure[1:]
