"""What `mcs evaluate` prints about a model when it is given no data."""

import json
from collections.abc import Mapping

import numpy as np

from mcs_cli.cli.fit_tables import estimate_table
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.words import listing
from mcs_cli.report import formats
from mcs_cli.report.document import SUMMARY_COLUMNS, SummaryRow, render_tables
from mcs_cli.report.table import Table, text_row
from mcs_cli.system.model_file import SavedModel

MOST_LISTED = 30  # columns of one kind, classes or members
KIND_HEADINGS = {"number": "Numbers", "category": "Categories", "date": "Dates", "text": "Text"}
NO_ESTIMATE = "It keeps no estimate, as it was fitted in Python, without one, or before mcs 0.3."


def render(models: Mapping[str, SavedModel], form: str, width: int) -> str:
    """The models, by their names, in one of the formats of a report."""
    if form == "csv":
        rows = []
        for name, model in models.items():
            rows += _estimate_rows(name, model)
        return formats.as_csv(rows, SUMMARY_COLUMNS)
    if form == "json":
        content = {"models": [_as_json(name, model) for name, model in models.items()]}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    tables = []
    for name, model in models.items():
        tables += [_facts_table(name, model), _members_table(name, model)]
        if model.estimate is not None:
            tables.append(estimate_table(name, model.estimate))
    return render_tables(tables, form, width)


def _facts_table(name: str, model: SavedModel) -> Table:
    system = model.system
    facts = {}
    if model.schema.target is not None:
        facts["Target"] = model.schema.target
    counts = [f"{label} ({count:,})" for label, count in _class_counts(model).items()]
    facts["Classes (rows)"] = listing(counts, MOST_LISTED)
    for kind, names in _columns_by_kind(model).items():
        facts[KIND_HEADINGS.get(kind, kind)] = listing(names, MOST_LISTED)
    if model.schema.views:
        facts["Views"] = listing(list(model.schema.views), MOST_LISTED)
    for stage, step in system.fitted.combiner.steps.items():
        facts[stage.capitalize()] = step.label()

    notes = system.fitted.decision_in_words(system.class_list)
    if system.row_keepers():
        notes.append(f"It holds training rows, for {listing(system.row_keepers())}.")
    if model.estimate is None:
        notes.append(NO_ESTIMATE)
    rows = [text_row(*fact) for fact in facts.items()]
    return Table(f"The model {name}", ["Part", "Is"], rows, notes=notes, label_columns=2)


def _members_table(name: str, model: SavedModel) -> Table:
    """Each member with any weight that the rule has learned, or if they are many, each kind."""
    system = model.system
    title = f"Members of {name}"
    labels = [system.kinds[member["kind"]].label() for member in system.members]
    weights = system.fitted.weights()
    if weights is None or len(labels) > MOST_LISTED:
        rows = [text_row(label, labels.count(label)) for label in dict.fromkeys(labels)]
        return Table(title, ["Member", "Count"], rows)
    rows = [text_row(label, f"{weight:.2f}") for label, weight in zip(labels, weights, strict=True)]
    return Table(title, ["Member", "Weight"], rows)


def _class_counts(model: SavedModel) -> dict[str, int]:
    system = model.system
    return dict(zip(system.class_list.names, map(int, system.fitted.prior), strict=True))


def _columns_by_kind(model: SavedModel) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for column in model.schema.columns:
        if column.flag_of is None:
            names.setdefault(column.kind, []).append(column.name)
    return names


def _estimate_rows(name: str, model: SavedModel) -> list[SummaryRow]:
    """The estimate in the form of summary.csv, with a trial for each fold."""
    estimate = model.estimate
    if estimate is None:
        return []
    rows = []
    for metric in estimate.on_new_rows.metrics:
        row = SummaryRow(
            dataset=estimate.dataset,
            method=name,
            metric=metric.name,
            mean=None if np.isnan(metric.mean) else metric.mean,
            std=None if np.isnan(metric.spread) else metric.spread,
            trials=estimate.folds,
        )
        rows.append(row)
    return rows


def _as_json(name: str, model: SavedModel) -> JsonDict:
    system = model.system
    weights = system.fitted.weights()
    members = []
    for position, member in enumerate(system.members):
        weight = None if weights is None else weights[position]
        members.append({"member": system.kinds[member["kind"]].label(), "weight": weight})
    return {
        "model": name,
        "target": model.schema.target,
        "classes": _class_counts(model),
        "columns": _columns_by_kind(model),
        "method": model.method,
        "members": members,
        "holds_training_rows": bool(system.row_keepers()),
        "summary": _estimate_rows(name, model),
    }
