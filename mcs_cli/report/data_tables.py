"""What `mcs data show` prints."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.dataset import Dataset
from mcs_cli.report.table import Table, listing, plain


def describe_dataset(dataset: Dataset, credit: str | None) -> list[Table]:
    schema, summary, rows = dataset.schema, dataset.summary(), []
    for name, categories, values in zip(
        schema.names, schema.categories, dataset.rows.table.by_column, strict=True
    ):
        known = values[~np.isnan(values)]
        kind = "number" if categories is None else "nominal"
        rows.append(plain(name, kind, _held(known, categories), len(values) - len(known)))
    rows += [plain(name, "not used", "", "") for name in dataset.unused]
    title = (
        f"{dataset.name}: {summary['rows']:,} rows, {summary['features']} features "
        f"({summary['nominal']} nominal), {summary['missing']:,} missing values"
    )
    classes = [
        plain(label, count, f"{100 * count / len(dataset):.1f}")
        for label, count in summary["classes"].items()
    ]
    notes = [f"Credit: {credit}."] if credit else []
    return [
        Table(title, ["Column", "Kind", "Values", "Missing"], rows, labels=3),
        Table(
            f"Target {dataset.target!r}: {len(classes)} classes",
            ["Class", "Rows", "%"],
            classes,
            notes=notes,
        ),
    ]


def _held(values: Array, categories: list[str] | None) -> str:
    if not len(values):
        return "nothing"
    return listing(categories, 5) if categories else f"{values.min():g} to {values.max():g}"
