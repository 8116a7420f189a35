"""What `mcs data show` prints."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.words import counted, listing
from mcs_cli.data.dataset import Dataset
from mcs_cli.data.dates import times_of
from mcs_cli.data.kinds import Column
from mcs_cli.data.views import presence
from mcs_cli.report.table import Table, text_row

MOST_CATEGORIES = 5  # that a column's row names


def describe_dataset(dataset: Dataset, credit: str | None) -> list[Table]:
    """Tables of a dataset's columns, its classes and any views. `credit` says whose data it is."""
    summary = dataset.summary()
    features = counted(summary["features"], "feature")
    title = (
        f"{dataset.name}: {summary['rows']:,} rows, {features} "
        f"({summary['nominal']} nominal), {summary['missing']:,} missing values"
    )
    tables = [_column_table(dataset, title), _class_table(dataset, summary["classes"], credit)]
    if dataset.schema.views:
        tables.append(_view_table(dataset))
    return tables


def describe_columns(dataset: Dataset) -> list[dict[str, str]]:
    """Each column's name, kind and role, and the reason for them."""
    columns = []
    for use in dataset.uses:
        kind = "nominal" if use.kind == "category" else use.kind
        columns.append({"name": use.name, "kind": kind, "role": use.role, "why": use.reason})
    return columns


def _column_table(dataset: Dataset, title: str) -> Table:
    contents = {}
    for column, values, missing_count in zip(
        dataset.schema.columns, dataset.coded_values, dataset.gap_counts, strict=True
    ):
        if missing_count:
            values = values[np.isfinite(values)]
        contents[column.name] = (_values_in_words(column, values), missing_count)

    rows = []
    for about in describe_columns(dataset):
        shown_values, gaps = contents.get(about["name"], ("", ""))  # only features have these
        rows.append(text_row(*about.values(), shown_values, gaps))
    header = ["Column", "Kind", "Role", "Why", "Values", "Missing"]
    return Table(title, header, rows, label_columns=5)


def _class_table(dataset: Dataset, class_sizes: dict[str, int], credit: str | None) -> Table:
    rows = []
    for name, size in class_sizes.items():
        rows.append(text_row(name, size, f"{100 * size / len(dataset):.1f}"))
    notes = []
    if credit:
        notes.append(f"Credit: {credit}.")
    for caution in dataset.cautions:
        notes.append(f"Caution: {caution}.")
    if dataset.repeated_rows:
        notes.append(f"{dataset.repeated_rows:,} row(s) are duplicates of others in every feature.")
    title = f"Target {dataset.target!r}: {len(rows)} classes"
    return Table(title, ["Class", "Rows", "%"], rows, notes=notes)


def _view_table(dataset: Dataset) -> Table:
    rows = []
    for view, columns in dataset.schema.view_columns.items():
        names = listing(dataset.schema.views[view], MOST_CATEGORIES)
        absent = np.count_nonzero(~presence(dataset.rows.features, columns))
        rows.append(text_row(view, names, absent))
    return Table("Views", ["View", "Columns", "Absent rows"], rows, label_columns=2)


def _values_in_words(column: Column, values: Array) -> str:
    """A column's categories, its number of texts, or the range of its dates or numbers."""
    if column.categories is not None:
        return listing(column.categories, MOST_CATEGORIES)
    if column.kind == "text":
        return counted(len(np.unique(values)), "distinct text")
    ends = np.array([values.min(), values.max()])
    if column.kind == "date":
        first_day, last_day = times_of(ends).astype("datetime64[D]")
        return f"{first_day} to {last_day}"
    return f"{ends[0]:g} to {ends[1]:g} {column.unit}".strip()
