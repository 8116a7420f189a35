"""The tables of scores that a paper would print."""

from collections import Counter

from mcs_cli.core.words import listing
from mcs_cli.registry.components import in_words
from mcs_cli.report import captions
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.table import Row, Table, TableCell, plain
from mcs_cli.results.presentation import View
from mcs_cli.results.results import Results

MOST_ACROSS = 10  # with more methods than this, they go down the page
SCREEN_ROWS, SCREEN_COLUMNS = 32, 13
SHORT = {"Mean rank": "Rank", "Average": "Mean", "W/T/L, by mean": "W/T/L"}  # as column headings


def views(results: Results) -> list[View]:
    presentation = results.presentation
    return presentation.tables or [
        View(title=presentation.title, metric=metric) for metric in presentation.metrics
    ]


def score_table(results: Results, view: View) -> Table:
    if view.at:
        return _over_sweep(results, view)
    comparison = Comparison(results, view)
    if results.presentation.ranked or len(comparison.methods) > MOST_ACROSS:
        return _methods_down(comparison, view.title)
    rows = [
        [TableCell(dataset), *_entries(comparison, dataset, spread=True).values()]
        for dataset in comparison.datasets
    ]
    footer = [plain(label, *cells.values()) for label, cells in _summaries(comparison).items()]
    title = _title(comparison, view.title, spread=True)
    return Table(
        title, ["Dataset", *comparison.methods], rows, footer, captions.caption(comparison)
    )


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
        full_title=_title(comparison, title, spread=True),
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
        "Average": {m: comparison.scale.text(comparison.average(m)) for m in methods},
        "W/T/L, by mean": {m: record(m, by_test=False) for m in methods},
        "W/T/L, by test": {m: record(m, by_test=True) for m in methods},
        "Mean rank": {m: f"{ranks[m]:.2f}" if m in ranks else "" for m in methods},
    }
    return {label: cells for label, cells in rows.items() if any(cells.values())}


def _entries(comparison: Comparison, dataset: str, spread: bool) -> dict[str, TableCell]:
    best, metric, entries = comparison.best(dataset), comparison.metric, {}
    for method in comparison.methods:
        cell, mark = comparison.cell(dataset, method), comparison.marks.get((dataset, method))
        text = full = cell.status or comparison.scale.text(cell.mean(metric))
        if cell.status is None:
            full += f" ± {comparison.scale.text(cell.std(metric))}" * (cell.std(metric) is not None)
            text = full if spread else comparison.scale.text(cell.mean(metric), brief=True)
            if not cell.complete:
                text, full = (f"{t} ({len(cell.records)}/{cell.expected})" for t in (text, full))
        entries[method] = TableCell(text, method in best, mark.sign if mark else 0, full)
    return entries


def swept(results: Results, view: View) -> dict[str, dict[str, object]]:
    """Lines of methods, each with its value of the first swept option.

    A sweep over several options has a line for each value of the others.
    """
    lines: dict[str, dict[str, object]] = {}
    for name, about in results.methods.items():
        if about.get("sweep") in sweeps(results, view):
            (_, value), *others = about["values"].items()
            fixed = ", ".join(f"{key.rpartition('.')[2]}={in_words(v)}" for key, v in others)
            lines.setdefault(about["sweep"] + f" ({fixed})" * bool(others), {})[name] = value
    return lines


def sweeps(results: Results, view: View) -> list[str]:
    return view.methods or [
        *dict.fromkeys(m["sweep"] for m in results.methods.values() if "sweep" in m)
    ]


def _over_sweep(results: Results, view: View) -> Table:
    """Swept methods down and the chosen values across, the best marked within each column."""
    lines = swept(results, view)
    names = {(line, str(v)): m for line, points in lines.items() for m, v in points.items()}
    whole = Comparison(results, view.model_copy(update={"methods": list(names.values())}))
    rows = []
    for dataset in whole.datasets:
        entries: dict[str | None, TableCell] = {None: TableCell("")}
        for value in map(str, view.at):
            methods = [method for (_, at), method in names.items() if at == value]
            column = Comparison(results, view.model_copy(update={"methods": methods}))
            column.baseline = None
            entries.update(_entries(column, dataset, spread=True))
        for sweep in lines:
            rows.append(
                plain(dataset, sweep) + [entries[names.get((sweep, str(v)))] for v in view.at]
            )
    option = next(iter(results.methods[whole.methods[0]]["values"]))
    title = f"{_title(whole, view.title, spread=True)}, by {option}"
    return Table(
        title, ["Dataset", "Method", *map(str, view.at)], rows, [], captions.setup(whole), 2
    )


def _title(comparison: Comparison, title: str | None, spread: bool) -> str:
    metric = comparison.scale.heading
    repeated = any(about.get("trials", 0) > 1 for about in comparison.results.datasets.values())
    measure = metric + (", mean ± std" if spread else ", mean") * repeated
    return f"{title}: {measure}" if title else measure[0].upper() + measure[1:]


def overview(comparison: Comparison, every_row: bool) -> Table:
    """A ranking that fits a screen: if the methods are many, the best few of each family."""
    whole, methods = (
        _methods_down(comparison, comparison.results.presentation.title),
        comparison.results.methods,
    )
    if len(whole.rows) > SCREEN_ROWS and not every_row:
        seen, shown = Counter[str](), []
        for row in whole.rows:
            seen[family := methods[row[0].text].get("family", "own")] += 1
            shown += [row] * (seen[family] <= 4 or family == "own")
        if len(shown) < len(whole.rows):
            note = (
                f"These are the best of each family, of {len(whole.rows)} ranked. --family shows a "
                "whole one, and --format csv all."
            )
            whole.rows, whole.notes = shown, [note, *whole.notes]
    if len(whole.header) > SCREEN_COLUMNS:
        kept = len(whole.header) - len(comparison.datasets)
        whole.header = whole.header[:kept]
        whole.rows, whole.footer = (
            [row[:kept] for row in part] for part in (whole.rows, whole.footer)
        )
        whole.notes.insert(0, f"Over {listing(comparison.datasets, 30)}; --details shows each.")
    whole.notes = [
        note for note in whole.notes if len(whole.header) > 4 or not note.startswith("+ and -")
    ]
    return whole
