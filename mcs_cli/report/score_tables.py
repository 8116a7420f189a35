"""The tables of scores that a paper would print."""

import math
from collections import Counter
from typing import NamedTuple

from mcs_cli.core.words import listing
from mcs_cli.registry.catalog import USERS_FAMILY
from mcs_cli.report import captions
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.sweeps import sweep_series, swept_option
from mcs_cli.report.table import Row, Table, TableCell, text_row
from mcs_cli.results.levels import baseline_across_levels, name_across_levels
from mcs_cli.results.presentation import TableSpec
from mcs_cli.results.results import Results

MOST_METHODS_ACROSS = 10  # with more methods than this, they go down the page
MOST_DATASETS_WITH_STD = 3  # more columns than this have no room for standard deviations
MOST_TARGETS = 3  # that a title names

# What fits a screen, in the ranking that `mcs compare` prints.
SCREEN_ROWS = 32
SCREEN_COLUMNS = 13
BEST_OF_FAMILY = 4


class _Summary(NamedTuple):
    """One statistic over the datasets, with a text for each method."""

    row_label: str
    column_heading: str | None  # None if it is shown only where the methods go across
    texts: dict[str, str]


def table_views(results: Results) -> list[TableSpec]:
    """The tables that the spec asks for, or else one for each metric."""
    presentation = results.presentation
    if presentation.tables:
        return presentation.tables
    return [TableSpec(title=presentation.title, metric=metric) for metric in presentation.metrics]


def score_table(results: Results, view: TableSpec) -> Table:
    """The scores that a view selects, in the layout that suits them."""
    if view.at:
        return _sweep_table(results, view)
    comparison = Comparison(results, view)
    if results.presentation.ranked or len(comparison.methods) > MOST_METHODS_ACROSS:
        return _methods_down(comparison, view.title)
    return _methods_across(comparison, view.title)


def screen_ranking(comparison: Comparison, every_row: bool) -> Table:
    """A ranking that fits a screen.

    Of many methods it keeps the best few of each family, unless `every_row` is set. Of many
    datasets it keeps only the summaries.
    """
    results = comparison.results
    table = _methods_down(comparison, results.presentation.title)

    if len(table.rows) > SCREEN_ROWS and not every_row:
        best_rows = _best_of_each_family(results, table.rows)
        if len(best_rows) < len(table.rows):
            table.notes.insert(
                0,
                f"These are the best of each family, of {len(table.rows)} ranked. --family shows a "
                "whole one, and --format csv all.",
            )
            table.rows = best_rows

    if len(table.header) > SCREEN_COLUMNS:
        kept = len(table.header) - len(comparison.datasets)
        table.header = table.header[:kept]
        table.rows = [row[:kept] for row in table.rows]
        table.footer = [row[:kept] for row in table.footer]
        datasets = listing(comparison.datasets, captions.MOST_DATASETS_NAMED)
        table.notes.insert(0, f"Over {datasets}; --details shows each.")
        # The + and - marks went with the datasets' columns, so they need no explanation.
        table.notes = [note for note in table.notes if not note.startswith("+ and -")]
    return table


def _best_of_each_family(results: Results, ranked_rows: list[Row]) -> list[Row]:
    """The first few rows of each family of rules, and every row of a user's own rule."""
    rows_seen: Counter[str] = Counter()
    best_rows = []
    for row in ranked_rows:
        method = row[0].text
        family = results.methods[method].get("family", USERS_FAMILY)
        rows_seen[family] += 1
        if family == USERS_FAMILY or rows_seen[family] <= BEST_OF_FAMILY:
            best_rows.append(row)
    return best_rows


def _methods_across(comparison: Comparison, title: str | None) -> Table:
    """A row for each dataset and a column for each method, with the summaries below."""
    rows = []
    for dataset in comparison.datasets:
        cells = _score_cells(comparison, dataset, with_std=True)
        rows.append([TableCell(dataset), *cells.values()])
    footer = []
    for summary in _summaries(comparison):
        footer.append(text_row(summary.row_label, *summary.texts.values()))
    return Table(
        _title(comparison, title, with_std=True),
        ["Dataset", *comparison.methods],
        rows,
        footer,
        notes=captions.caption(comparison),
    )


def _methods_down(comparison: Comparison, title: str | None) -> Table:
    """A row for each method, with its summaries and then its score on each dataset."""
    with_std = len(comparison.datasets) <= MOST_DATASETS_WITH_STD
    score_columns = [_score_cells(comparison, dataset, with_std) for dataset in comparison.datasets]

    methods = comparison.methods
    summary_columns = {}
    if comparison.results.presentation.ranked and comparison.ranking is not None:
        mean_ranks = comparison.ranking.mean_ranks
        methods = sorted(methods, key=lambda method: mean_ranks.get(method, math.inf))
        summary_columns["Rank"] = _rank_texts(comparison)  # it comes first, even on one dataset
    for summary in _summaries(comparison):
        if summary.column_heading is not None:
            summary_columns[summary.column_heading] = summary.texts

    competitor_rows = []
    oracle_rows = []
    for method in methods:
        row = [TableCell(method)]
        for texts in summary_columns.values():
            row.append(TableCell(texts[method]))
        for cells in score_columns:
            row.append(cells[method])
        if method in comparison.competitors:
            competitor_rows.append(row)
        else:
            oracle_rows.append(row)
    return Table(
        _title(comparison, title, with_std),
        ["Method", *summary_columns, *comparison.datasets],
        competitor_rows,
        footer=oracle_rows,
        notes=captions.caption(comparison),
        full_title=_title(comparison, title, with_std=True),
    )


def _sweep_table(results: Results, view: TableSpec) -> Table:
    """A row for each dataset and series, and a column for each of the view's swept values."""

    def comparison_of(methods: list[str]) -> Comparison:
        return Comparison(results, view.model_copy(update={"methods": methods}))

    all_series = sweep_series(results, view)
    method_at = {}  # by the series' name, and the value as text
    for name, series in all_series.items():
        for method, swept_value in series.items():
            method_at[name, str(swept_value)] = method
    whole = comparison_of(list(method_at.values()))
    values = [str(value) for value in view.at]

    rows: list[Row] = []
    tested = None
    for dataset in whole.datasets:
        dataset_rows = {name: text_row(dataset, name) for name in all_series}
        for value in values:
            # The best is marked within each column.
            method_of_series = {}
            for name in all_series:
                if (name, value) in method_at:
                    method_of_series[name] = method_at[name, value]
            column = comparison_of(list(method_of_series.values()))
            column.baseline = _baseline_among(results, column.methods)
            if column.baseline is not None:
                tested = column
            cells = _score_cells(column, dataset, with_std=True)
            for name, row in dataset_rows.items():
                if name in method_of_series:
                    row.append(cells[method_of_series[name]])
                else:
                    row.append(TableCell(""))
        rows += dataset_rows.values()

    first_series = next(iter(all_series.values()))
    title = f"{_title(whole, view.title, with_std=True)}, by {swept_option(results, first_series)}"
    header = ["Dataset", "Method", *values]
    notes = captions.describe_setup(whole)
    if tested is not None:
        notes += captions.explain_marks(tested, baseline_across_levels(results))
    return Table(title, header, rows, notes=notes, label_columns=2)


def _baseline_among(results: Results, methods: list[str]) -> str | None:
    """The baseline of a column whose methods are one level of a swept protocol; else None."""
    conditions = [results.condition(method) for method in methods]
    if not conditions[0] or any(condition != conditions[0] for condition in conditions):
        return None
    baseline = baseline_across_levels(results)
    for method in methods:
        if name_across_levels(results.methods[method]) == baseline:
            return method
    return None


def _score_cells(comparison: Comparison, dataset: str, with_std: bool) -> dict[str, TableCell]:
    """Each method's score on a dataset, or the reason that it has none, with its marks."""
    scale = comparison.scale
    best_methods = comparison.best_methods(dataset)
    table_cells = {}
    for method in comparison.methods:
        cell = comparison.cell(dataset, method)
        if cell.status is None:
            mean = cell.mean(comparison.metric)
            std = cell.std(comparison.metric)
            brief_text = scale.text(mean, brief=True)
            full_text = scale.text(mean)
            if std is not None:
                full_text += f" ± {scale.text(std)}"
            if not cell.complete:
                progress = f" ({len(cell.records)}/{cell.expected_trials})"
                brief_text += progress
                full_text += progress
        else:
            brief_text = full_text = cell.status
        mark = comparison.marks.get((dataset, method))
        table_cells[method] = TableCell(
            full_text if with_std else brief_text,
            best=method in best_methods,
            sign=0 if mark is None else mark.sign,
            full_text=full_text,
        )
    return table_cells


def _summaries(comparison: Comparison) -> list[_Summary]:
    """The statistics over a table's datasets, if it has several. An empty one is left out."""
    if len(comparison.scored_datasets) < 2:
        return []
    averages = {}
    for method in comparison.methods:
        averages[method] = comparison.scale.text(comparison.average(method))
    summaries = [
        _Summary("Average", "Mean", averages),
        _Summary("W/T/L, by mean", "W/T/L", _win_tie_loss_texts(comparison, by_test=False)),
        _Summary("W/T/L, by test", None, _win_tie_loss_texts(comparison, by_test=True)),
        _Summary("Mean rank", "Rank", _rank_texts(comparison)),
    ]
    return [summary for summary in summaries if any(summary.texts.values())]


def _win_tie_loss_texts(comparison: Comparison, by_test: bool) -> dict[str, str]:
    texts = dict.fromkeys(comparison.methods, "")
    for method in comparison.methods:
        counts = comparison.win_tie_loss(method, by_test)
        if counts is not None:
            texts[method] = f"{counts.wins}/{counts.ties}/{counts.losses}"
    return texts


def _rank_texts(comparison: Comparison) -> dict[str, str]:
    texts = dict.fromkeys(comparison.methods, "")
    if comparison.ranking is not None:
        for method, rank in comparison.ranking.mean_ranks.items():
            texts[method] = f"{rank:.2f}"
    return texts


def _title(comparison: Comparison, title: str | None, with_std: bool) -> str:
    """A table's title: the spec's, if it gives one, and then what the numbers are."""
    measure = comparison.scale.heading
    trial_counts = [comparison.about(name).get("trials", 0) for name in comparison.results.datasets]
    if max(trial_counts) > 1:
        measure += ", mean"
        if with_std:
            measure += " ± std"
    targets = _targets_of_users_files(comparison)
    if targets:
        measure += f", predicting {listing(targets, MOST_TARGETS)}"
    if title:
        return f"{title}: {measure}"
    return measure[0].upper() + measure[1:]


def _targets_of_users_files(comparison: Comparison) -> list[str]:
    """The quoted names of the columns that are predicted. A bundled dataset's is always `class`."""
    results = comparison.results
    entries = results.header["spec"].get("dataset", [])
    from_files = set()
    for name, entry in zip(results.datasets, entries, strict=False):
        if "path" in entry or "target" in entry:
            from_files.add(name)
    targets = []
    for name in comparison.datasets:
        target = results.datasets[name].get("target")
        if name in from_files and target and repr(target) not in targets:
            targets.append(repr(target))
    return targets
