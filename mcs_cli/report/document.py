"""A whole report, in each of its formats."""

import json
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import TypedDict

from mcs_cli.report import captions, detail_tables, formats
from mcs_cli.report.claims import judge
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.json_statistics import JsonObject, averages_of, statistics_of
from mcs_cli.report.latex import as_latex
from mcs_cli.report.level_tables import across_levels
from mcs_cli.report.published_tables import claim_table, published_table
from mcs_cli.report.rank_sentences import conclusion
from mcs_cli.report.score_tables import score_table, screen_ranking, table_views
from mcs_cli.report.table import Table
from mcs_cli.report.view_tables import summarise_views, view_table
from mcs_cli.results.header import TrialKey
from mcs_cli.results.levels import Level, baseline_across_levels, has_levels, split_by_level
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

    `score_tables` holds its tables of scores. If the protocol is swept, methods are marked, ranked
    and tested within each of the `levels`.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.levels = split_by_level(results)
        self.score_tables: list[Table] = []
        for view in table_views(results):
            if view.at:  # its columns are the levels, if it runs along them
                self.score_tables.append(score_table(results, view))
            else:
                self.score_tables += self._of_view(view, score_table)

    def _of_view(
        self, view: TableSpec, table_of: Callable[[Results, TableSpec], Table]
    ) -> list[Table]:
        """The table of a view, across the levels that have any of its methods."""

        def of_level(level: Level) -> Table | None:
            narrowed = level.narrowed(view)
            return None if narrowed is None else table_of(level.results, narrowed)

        return across_levels(self.levels, of_level)

    def _of_all_methods(self, table_of: Callable[[Comparison], Table]) -> list[Table]:
        """A table on all methods and datasets in the first metric, across the levels."""
        return self._of_view(TableSpec(), lambda results, view: table_of(Comparison(results, view)))

    def _of_levels(self, table_of: Callable[[Results], Table]) -> list[Table]:
        return across_levels(self.levels, lambda level: table_of(level.results))

    def tables(self, details: bool = False, timed: bool = False) -> list[Table]:
        """The report's tables that have any rows, the scores first.

        `timed` adds what was measured with a clock, and so differs from run to run.
        """
        results = self.results
        has_few_methods = all(len(level.results.methods) <= MOST_PAIRED for level in self.levels)
        tables = list(self.score_tables)
        tables += self._view_tables(details)
        tables += self._of_levels(detail_tables.tuning_table)
        tables += across_levels(self.levels, lambda level: _undecided_table(level, details))
        if results.presentation.published:
            tables.append(published_table(results))
        tables.append(claim_table(results, timed))
        if results.presentation.test == "bayesian" or (details and has_few_methods):
            tables += self._of_all_methods(detail_tables.bayesian_table)
        if details:
            if timed or has_few_methods:
                tables += self._of_all_methods(detail_tables.pairwise_table)
            tables += self._of_levels(detail_tables.pool_table)
            tables += self._of_levels(detail_tables.dataset_table)
        if timed:
            tables += self._of_levels(detail_tables.cost_table)
        return [table for table in tables if table.rows]

    def _view_tables(self, details: bool) -> list[Table]:
        """The views' own scores: at the first level, or with `details` at each."""
        if details:
            return self._of_levels(view_table)
        first = self.levels[0]
        table = view_table(first.results)
        if first.condition:
            table.title += f", at {first.in_words}"
        return [table]

    def methods_paragraph(self) -> str:
        """The experiment's design and tests, as a paper's section on methods would state them."""
        first = Comparison(self.levels[0].results, TableSpec())
        if not has_levels(self.results):
            return captions.methods_paragraph(first)
        return captions.methods_paragraph(first, [level.in_words for level in self.levels])

    def render(
        self, form: str, details: bool = False, width: int = 100, timed: bool = False
    ) -> str:
        """The report in one format: table, markdown, latex, csv or json."""
        if form == "csv":
            return formats.as_csv(summary_rows(self.results), SUMMARY_COLUMNS)
        if form == "json":
            return (
                json.dumps(_json_report(self.results, self.levels), indent=2, ensure_ascii=False)
                + "\n"
            )
        text = render_tables(self.tables(details, timed), form, width)
        if form == "markdown" and details:
            text += _warnings_as_markdown(self.results)
        return text

    def render_ranking(self, details: bool, every_row: bool, width: int) -> str:
        """What `mcs compare` prints: tables that fit a screen, and last what they show.

        `every_row` keeps every method's row, and `details` prints the full tables instead.
        """

        def ranking(results: Results, view: TableSpec) -> Table:
            return screen_ranking(Comparison(results, view), every_row)

        tables = self.tables(details)
        if not details:
            # The tables of scores come first, and give way to their rankings.
            rankings = []
            for view in table_views(self.results):
                rankings += self._of_view(view, ranking)
            tables[: len(self.score_tables)] = rankings
            if len(self.results.datasets) <= MOST_POOL_ROWS:
                for pool_table in self._of_levels(detail_tables.pool_table):
                    if len(pool_table.rows) <= MOST_POOL_ROWS:
                        tables.append(pool_table)
        text = render_tables(tables, "table", width)
        for level in self.levels:
            ending = conclusion(Comparison(level.results, TableSpec()))
            if ending is None:
                continue
            if level.condition:
                ending = ending.replace("Conclusion", f"Conclusion at {level.in_words}", 1)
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


def _undecided_table(level: Level, details: bool) -> Table:
    """The ties and abstentions of those methods that the tables of scores show, sweeps aside."""
    methods: list[str] = []
    for view in table_views(level.results):
        narrowed = level.narrowed(view)
        if narrowed is not None and not view.at:
            methods += narrowed.methods or level.results.methods
    distinct = list(dict.fromkeys(methods))
    return detail_tables.undecided_table(level.results, distinct, only_abstaining=not details)


def _json_report(results: Results, levels: list[Level]) -> JsonObject:
    """The statistics in the first metric, followed by everything else that needs no clock.

    If the protocol is swept, each of the `levels` has its own statistics.
    """
    if has_levels(results):
        report = averages_of(Comparison(results, TableSpec()))
        report["baseline"] = baseline_across_levels(results)
        report["levels"] = [
            {"level": level.condition, **_findings(level.results)} for level in levels
        ]
    else:
        report = _findings(results)

    judgements = []
    for claim in results.presentation.claims:
        if claim.metric not in TIMED:
            judgements.append(asdict(judge(results, claim)))
    return {
        **report,
        "summary": summary_rows(results),
        "tuned": detail_tables.tuning_choices(results),
        "rows": detail_tables.row_counts(results),
        "claims": judgements,
        "warnings": captions.result_warnings(results),
    }


def _findings(results: Results) -> JsonObject:
    """All that sets methods against each other, which is sound only within one level."""
    metrics = results.presentation.metrics
    comparisons = [Comparison(results, TableSpec(metric=metric)) for metric in metrics]
    statistics = [statistics_of(comparison) for comparison in comparisons]
    return {
        **statistics[0],
        "other_metrics": statistics[1:],
        "pools": detail_tables.pool_measures(results),
        "views": summarise_views(results),
        "notes": captions.caption(comparisons[0]),
    }


def _warnings_as_markdown(results: Results) -> str:
    warnings = captions.result_warnings(results)
    if not warnings:
        return ""
    text = "\n### Warnings\n\n"
    for warning in warnings:
        text += f"- {formats.markdown_text(warning)}\n"
    return text
