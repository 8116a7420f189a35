"""What `mcs fit` prints about its model: the estimate, the members' weights and the thresholds."""

import numpy as np

from mcs_cli.api.fit import Fit
from mcs_cli.report.document import render_tables
from mcs_cli.report.table import Table, text_row
from mcs_cli.report.view_tables import NOTE, percent
from mcs_cli.results.header import Scale
from mcs_cli.system.training_record import Estimate, MetricEstimate, Performance
from mcs_cli.system.view_scores import ViewScore


def describe_fit(name: str, fit: Fit, width: int) -> list[str]:
    """The pieces of text that describe a fit of the method called `name`."""
    system = fit.model.system
    tables = []
    if fit.estimate is not None:
        tables.append(estimate_table(name, fit.estimate))
    weights = system.fitted.weights()
    if fit.views:
        tables.append(_views_table(fit.views))
    elif weights:
        tables.append(_members_table(fit, weights))

    pieces = []
    if tables:
        pieces.append(render_tables(tables, "table", width))
    for sentence in system.fitted.decision_in_words(system.class_list):
        pieces.append(f"\n{sentence}\n")
    return pieces


def _views_table(views: list[ViewScore]) -> Table:
    header = ["View", "Member", "Accuracy (%)", "Present (%)"]
    if views[0]["weight"] is not None:
        header.append("Weight")
    rows = []
    for score in views:
        row = text_row(score["view"], score["member"])
        row += text_row(percent(score["accuracy"]), percent(score["present"]))
        if score["weight"] is not None:
            row += text_row(f"{score['weight']:.2f}")
        rows.append(row)
    return Table("Views, out of fold", header, rows, notes=[NOTE], label_columns=2)


def _members_table(fit: Fit, weights: list[float]) -> Table:
    system = fit.model.system
    rows = []
    for member, weight in zip(system.members, weights, strict=False):
        kind = system.kinds[member["kind"]]
        rows.append(text_row(kind.label(), f"{weight:.2f}"))
    notes = []
    dropped = fit.members_trained - len(weights)
    if dropped > 0:
        notes.append(f"{dropped} other member(s) got no weight, and are not saved.")
    return Table("Members", ["Member", "Weight"], rows, notes=notes)


def estimate_table(name: str, estimate: Estimate) -> Table:
    """The estimate for the method called `name`, with notes on how to read it."""
    dataset = estimate.dataset
    if estimate.with_twins_together is None:
        lines = {dataset: estimate.performance}
    else:
        lines = {
            f"{dataset}, new rows": estimate.with_twins_together,
            f"{dataset}, repeats": estimate.performance,
        }
    cells_by_line = {label: _cells(performance) for label, performance in lines.items()}

    # One line may have headings that the other lacks, as when only there the rule abstains.
    headings: list[str] = []
    for cells in cells_by_line.values():
        headings += [heading for heading in cells if heading not in headings]
    rows = []
    for label, cells in cells_by_line.items():
        texts = [cells.get(heading, "") for heading in headings]
        rows.append(text_row(label, *texts))

    notes = _notes(estimate)
    if any(performance.lacks_a_class for performance in lines.values()):
        notes.append("Some folds lack a class, so scores without a spread are of the pooled rows.")
    design = "validation forward in time" if estimate.is_timed else "cross-validation"
    title = (
        f"Estimate for {name} by {estimate.folds}-fold {design}, "
        f"predicting {estimate.target!r}: mean ± std"
    )
    return Table(title, ["Dataset", *headings], rows, notes=[" ".join(notes)])


def _cells(performance: Performance) -> dict[str, str]:
    """One line of the estimate's table, by heading."""
    cells = {_scale(metric).heading: mean_and_spread(metric) for metric in performance.metrics}
    if performance.mean_cost is not None:
        cells["expected cost"] = f"{performance.mean_cost:.4g}"
    if performance.share_answered < 1:
        cells["coverage of answers (%)"] = f"{100 * performance.share_answered:.2f}"
        cells["accuracy if answered (%)"] = f"{100 * performance.accuracy_if_answered:.2f}"
    return cells


def _scale(metric: MetricEstimate) -> Scale:
    return Scale(metric.name, percent=metric.percent)


def mean_and_spread(metric: MetricEstimate) -> str:
    """A metric's mean over the folds, with their standard deviation if there is one."""
    if np.isnan(metric.mean):
        return "undefined"
    mean = _scale(metric).text(metric.mean)
    if np.isnan(metric.spread):
        return mean
    return f"{mean} ± {_scale(metric).text(metric.spread)}"


def _notes(estimate: Estimate) -> list[str]:
    """Sentences on what may flatter the estimate, or else an assurance, and on how to read it."""
    notes = [f"Caution: {caution}." for caution in estimate.cautions]
    if not notes:
        notes.append(
            "Neither the members nor their selection and fusion learned from the rows that they "
            "are scored on."
        )
    notes.append(f"The majority class alone gets {estimate.majority_share:.2%}.")
    if estimate.group:
        notes.append(f"Rows with the same {estimate.group!r} were never separated.")
    if estimate.has_copies:
        notes.append("No row was scored by a model that saw a copy of it.")
    if estimate.with_twins_together is not None:
        notes.append(
            f"{estimate.repeated_rows:,} rows have the features of another. If they are copies, "
            "believe the first line, in which no row was scored by a model that saw its twin. If "
            "they are real cases that will recur, believe the second."
        )
    return notes
