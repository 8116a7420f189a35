"""A whole report, in each of its formats."""

import json
import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from typing import TypedDict

from mcs_cli.report import captions, detail_tables, formats
from mcs_cli.report.claims import judge
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.json_statistics import JsonObject, statistics_of
from mcs_cli.report.latex import as_latex
from mcs_cli.report.published_tables import claim_table, published_table
from mcs_cli.report.rank_sentences import conclusion
from mcs_cli.report.score_tables import score_table, screen_ranking, table_views
from mcs_cli.report.table import Table
from mcs_cli.results.header import TrialKey
from mcs_cli.results.presentation import TIMED, TableSpec
from mcs_cli.results.results import Results

MOST_PAIRED = 20  # of more methods, a run's details leave out the tables of pairs
MOST_POOL_ROWS = 7  # under a ranking on the screen


class SummaryRow(TypedDict):
    """One row of summary.csv. A cell with a failed trial has no mean and no deviation."""

    dataset: str
    method: str
    metric: str
    mean: float | None
    std: float | None
    trials: int  # those that finished


SUMMARY_COLUMNS = list(SummaryRow.__annotations__)
TRIAL_KEY_COLUMNS = list(TrialKey._fields)  # in trials.csv, a column for each metric follows


class Document:
    """The report on some results.

    `score_tables` holds its tables of scores. `comparison` is of all methods on all datasets, in
    the first metric.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.comparison = Comparison(results, TableSpec())
        self.score_tables = [score_table(results, view) for view in table_views(results)]

    def tables(self, details: bool = False, timed: bool = False) -> list[Table]:
        """The report's tables that have any rows, the scores first.

        `timed` adds what was measured with a clock, and so differs from run to run.
        """
        results = self.results
        has_few_methods = len(results.methods) <= MOST_PAIRED
        tables = [
            *self.score_tables,
            detail_tables.tuning_table(results),
            detail_tables.undecided_table(
                results, _tabulated_methods(results), only_abstaining=not details
            ),
        ]
        if results.presentation.published:
            tables.append(published_table(results))
        tables.append(claim_table(results, timed))
        if results.presentation.test == "bayesian" or (details and has_few_methods):
            tables.append(detail_tables.bayesian_table(self.comparison))
        if details:
            if timed or has_few_methods:
                tables.append(detail_tables.pairwise_table(self.comparison))
            tables.append(detail_tables.pool_table(results))
            tables.append(detail_tables.dataset_table(results))
        if timed:
            tables.append(detail_tables.cost_table(results))
        return [table for table in tables if table.rows]

    def render(
        self, form: str, details: bool = False, width: int = 100, timed: bool = False
    ) -> str:
        """The report in one format: table, markdown, latex, csv or json."""
        if form == "csv":
            return formats.as_csv(summary_rows(self.results), SUMMARY_COLUMNS)
        if form == "json":
            return json.dumps(_json_report(self.results), indent=2, ensure_ascii=False) + "\n"
        text = render_tables(self.tables(details, timed), form, width)
        if form == "markdown" and details:
            text += _warnings_as_markdown(self.results)
        return text

    def render_ranking(self, details: bool, every_row: bool, width: int) -> str:
        """What `mcs compare` prints: tables that fit a screen, and last what they show.

        `every_row` keeps every method's row, and `details` prints the full tables instead.
        """
        results = self.results
        tables = self.tables(details)
        if not details:
            # The tables of scores come first, and each gives way to its ranking.
            for index, view in enumerate(table_views(results)):
                tables[index] = screen_ranking(Comparison(results, view), every_row)
            if len(results.datasets) <= MOST_POOL_ROWS:
                pool_table = detail_tables.pool_table(results)
                if 0 < len(pool_table.rows) <= MOST_POOL_ROWS:
                    tables.append(pool_table)
        text = render_tables(tables, "table", width)
        ending = conclusion(self.comparison)
        if ending is not None:
            text += f"\n{textwrap.fill(ending, width, break_on_hyphens=False)}\n"
        return text

    def files(self) -> dict[str, str]:
        """The tables that every run writes beside its records, by file name."""
        results = self.results
        costs = detail_tables.median_costs(results)
        cost_columns = list(costs[0]) if costs else []
        return {
            "table.txt": self.render("table"),
            "table.md": self.render("markdown", details=True),
            "table.tex": self.render("latex"),
            "summary.csv": self.render("csv"),
            "trials.csv": formats.as_csv(trial_rows(results), _trial_columns(results)),
            "costs.csv": formats.as_csv(costs, cost_columns),
        }


def render_tables(tables: Iterable[Table], form: str, width: int = 100) -> str:
    """Tables one after another: as markdown, as latex, or else as text of at most `width`."""
    texts = []
    for table in tables:
        if form == "markdown":
            texts.append(formats.as_markdown(table))
        elif form == "latex":
            texts.append(as_latex(table))
        else:
            texts.append(formats.as_text(table, width))
    return "\n\n".join(texts) + "\n"


def summary_rows(results: Results) -> list[SummaryRow]:
    """The rows of summary.csv: one for each dataset, method and metric."""
    rows = []
    for (dataset, method), cell in results.cells.items():
        finished = len(cell.records) - len(cell.errors)
        for metric in results.presentation.metrics:
            mean = std = None
            if cell.for_metric(metric).status is None:
                mean = cell.mean(metric)
                std = cell.std(metric)
            row = SummaryRow(
                dataset=dataset, method=method, metric=metric, mean=mean, std=std, trials=finished
            )
            rows.append(row)
    return rows


def trial_rows(results: Results) -> list[dict[str, object]]:
    """The rows of trials.csv: one for each trial, with None for the scores of one that failed."""
    columns = _trial_columns(results)
    rows = []
    for cell in results.cells.values():
        for record in cell.records:
            fields: dict[str, object] = {**record, **record.get("scores", {})}
            row = {column: fields.get(column) for column in columns}
            rows.append(row)
    return rows


def _trial_columns(results: Results) -> list[str]:
    return TRIAL_KEY_COLUMNS + results.presentation.metrics


def _tabulated_methods(results: Results) -> list[str]:
    """The methods that the tables of scores show, those of sweeps aside, each once."""
    methods: list[str] = []
    for view in table_views(results):
        if not view.at:
            methods += view.methods or results.methods
    return list(dict.fromkeys(methods))


def _json_report(results: Results) -> JsonObject:
    """The statistics in the first metric, followed by everything else that needs no clock."""
    presentation = results.presentation
    comparisons = [Comparison(results, TableSpec(metric=metric)) for metric in presentation.metrics]
    statistics = [statistics_of(comparison) for comparison in comparisons]
    judgements = []
    for claim in presentation.claims:
        if claim.metric not in TIMED:
            judgements.append(asdict(judge(results, claim)))
    return {
        **statistics[0],
        "other_metrics": statistics[1:],
        "summary": summary_rows(results),
        "tuned": detail_tables.tuning_choices(results),
        "pools": detail_tables.pool_measures(results),
        "rows": detail_tables.row_counts(results),
        "claims": judgements,
        "notes": captions.caption(comparisons[0]),
        "warnings": captions.result_warnings(results),
    }


def _warnings_as_markdown(results: Results) -> str:
    warnings = captions.result_warnings(results)
    if not warnings:
        return ""
    text = "\n### Warnings\n\n"
    for warning in warnings:
        text += f"- {formats.markdown_text(warning)}\n"
    return text
