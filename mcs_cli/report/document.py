"""A whole report, in each of its formats."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from mcs_cli.report import captions, claims, detail_tables, formats
from mcs_cli.report.comparison import Comparison
from mcs_cli.report.score_tables import score_table, views
from mcs_cli.report.table import Table
from mcs_cli.results.presentation import View
from mcs_cli.results.results import Results

SUMMARY = ["dataset", "method", "metric", "mean", "std", "trials"]


class Document:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.scores = [score_table(results, view) for view in views(results)]

    def tables(self, details: bool = False, timed: bool = False) -> list[Table]:
        """`timed` adds what was measured with a clock, and so differs from run to run."""
        results, wishes = self.results, self.results.presentation
        shown = {m: None for v in views(results) if not v.at for m in v.methods or results.methods}
        tables = [*self.scores, detail_tables.undecided_table(results, [*shown], not details)]
        if wishes.published:
            tables.append(claims.published_table(results))
        tables.append(claims.claim_table(results, timed))
        if details:
            tables += [detail_tables.pool_table(results), detail_tables.dataset_table(results)]
        if timed and any(claim.metric in claims.COSTS for claim in wishes.claims):
            tables.append(detail_tables.cost_table(results))
        return [table for table in tables if table.rows]

    def render(self, form: str, details: bool = False, width: int = 100) -> str:
        if form == "csv":
            return as_csv(summary(self.results), SUMMARY)
        if form == "json":
            return json.dumps(self._data(), indent=2, ensure_ascii=False) + "\n"
        write = {"markdown": formats.as_markdown, "latex": formats.as_latex}.get(form)
        tables = self.tables(details)
        return "\n\n".join(write(t) if write else formats.as_text(t, width) for t in tables) + "\n"

    def files(self) -> dict[str, str]:
        """What every run writes beside its records."""
        results = self.results
        return {
            "table.txt": self.render("table"),
            "table.md": self.render("markdown", details=True),
            "table.tex": self.render("latex"),
            "summary.csv": self.render("csv"),
            "trials.csv": as_csv(trials(results), trial_columns(results)),
            "costs.csv": as_csv(
                costs := detail_tables.costs(results), [*costs[0]] if costs else []
            ),
        }

    def _data(self) -> dict[str, Any]:
        results = self.results
        comparisons = [Comparison(results, View(metric=m)) for m in results.presentation.metrics]
        first, *others = (comparison.statistics() for comparison in comparisons)
        judged = [c for c in results.presentation.claims if c.metric != "prediction-time"]
        return first | {
            "other_metrics": others,
            "summary": summary(results),
            "pools": detail_tables.pools(results),
            "rows": detail_tables.undecided(results),
            "claims": [asdict(claims.judge(results, claim)) for claim in judged],
            "notes": captions.caption(comparisons[0]),
            "warnings": captions.warnings(results),
        }


def summary(results: Results) -> list[dict[str, Any]]:
    """A cell with a failed trial has no mean, and counts the trials that did finish."""
    rows = []
    for (dataset, method), cell in results.cells.items():
        for metric in results.presentation.metrics:
            scores = (None, None) if cell.status else (cell.mean(metric), cell.std(metric))
            values = (dataset, method, metric, *scores, len(cell.records) - len(cell.errors))
            rows.append(dict(zip(SUMMARY, values, strict=True)))
    return rows


def trial_columns(results: Results) -> list[str]:
    return ["dataset", "method", "repeat", "fold", *results.presentation.metrics]


def trials(results: Results) -> list[dict[str, Any]]:
    columns = trial_columns(results)
    records = (r | r.get("scores", {}) for cell in results.cells.values() for r in cell.records)
    return [{column: record.get(column) for column in columns} for record in records]


def as_csv(rows: Iterable[dict[str, Any]], columns: list[str]) -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.12f}"
        return "" if value is None else formats.csv_field(str(value))

    lines = [columns, *([cell(row[column]) for column in columns] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)
