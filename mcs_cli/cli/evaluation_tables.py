"""What `mcs evaluate` prints about models on a file."""

import json
import math
import textwrap

import numpy as np

from mcs_cli.api.evaluate import Difference, Evaluation, ModelEvaluation
from mcs_cli.cli.fit_tables import mean_and_spread
from mcs_cli.core.arrays import JsonDict
from mcs_cli.core.words import counted, listing, printable
from mcs_cli.evaluation.gains import LEVEL
from mcs_cli.report import formats
from mcs_cli.report.document import SUMMARY_COLUMNS, SummaryRow, render_tables
from mcs_cli.report.table import Table, TableCell, text_row
from mcs_cli.results.header import Scale
from mcs_cli.system.importance import SHUFFLES, Importance

MOST_ROWS = 30  # of a table of columns; JSON has them all
MOST_CONFUSED_CLASSES = 30  # with more, the commonest mistakes are listed instead
MOST_MISTAKES = 15
IMPORTANCE_DIGITS = "z.4f"  # a column's or a member's part is small beside the score


def render(evaluation: Evaluation, form: str, width: int) -> str:
    """The evaluation in one of the formats of a report."""
    if form == "csv":
        return formats.as_csv(_summary_rows(evaluation), SUMMARY_COLUMNS)
    if form == "json":
        content = _without_nan(_as_json(evaluation))
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    tables = _tables(evaluation)
    paragraphs = [render_tables(tables, form, width)] if tables else []
    for finding in findings(evaluation):
        if form == "latex":
            paragraphs.append(f"% {printable(finding)}\n")
        elif form == "markdown":
            paragraphs.append(formats.markdown_text(finding) + "\n")
        else:
            paragraphs.append(
                textwrap.fill(printable(finding), width, break_on_hyphens=False) + "\n"
            )
    return "\n".join(paragraphs)


def findings(evaluation: Evaluation) -> list[str]:
    """Sentences on what matters most: the file, its columns, the scores, and the best model."""
    sentences = []
    if evaluation.target is None:
        sentences.append(f"{evaluation.path} has no true classes, so nothing is scored.")
    for one in evaluation.models:
        if one.is_training_table:
            sentences.append(
                f"Caution: {one.name} was trained on these rows, so its scores here are too high."
            )
        sentences.append(_drift_in_words(one))
        fallen = [name for name in one.scores if _against_estimate(evaluation, one, name) < 0]
        if fallen:
            sentences.append(f"{one.name} is clearly worse than its estimate in {listing(fallen)}.")
    leading = [one for one in evaluation.differences if one.metric == evaluation.leading_metric]
    if leading:
        sentences.append(_verdict(evaluation, leading))
    return sentences


def _drift_in_words(one: ModelEvaluation) -> str:
    if one.moved is None:
        return f"{one.name} is too old to tell which columns have moved; fit it again for that."
    if not one.moved:
        return f"No column has clearly moved since {one.name} was trained."
    names = listing([repr(column.name) for column in one.moved], 5)
    return f"Moved since {one.name} was trained: {names}."


def _verdict(evaluation: Evaluation, differences: list[Difference]) -> str:
    """Whether the leader is shown to beat every other model. Its differences come first."""
    leader = differences[0].better
    metric = differences[0].metric
    of_leader = [one for one in differences if one.better == leader]
    closest = max(of_leader, key=lambda one: one.gain.p)
    gain = closest.gain
    if math.isnan(gain.p):
        return "There are too few rows to test the models against each other."
    if gain.estimate == 0:
        return f"{leader} and {closest.worse} are equal in {metric}."
    scale = _scale(evaluation, metric)
    unit = " points" if scale.percent else ""
    lead = f"{_gain_text(scale, gain.estimate)}{unit} (p = {gain.p:.2g})"
    if gain.p < 1 - LEVEL:
        return f"{leader} is the best in {metric}: it beats {closest.worse} by {lead}."
    return (
        f"No model is shown to be the best in {metric}: {leader} leads {closest.worse} by {lead}, "
        "which may be chance."
    )


def _tables(evaluation: Evaluation) -> list[Table]:
    tables = []
    if evaluation.target is not None:
        tables.append(_scores_table(evaluation))
    if any(not math.isnan(one.gain.p) for one in evaluation.differences):
        tables.append(_differences_table(evaluation))
    for one in evaluation.models:
        if one.answers is not None:
            tables.append(_confusion_table(one))
        if one.importance is not None:
            tables.append(_columns_table(evaluation, one, one.importance))
        if one.importance is not None and one.importance.members:
            tables.append(_members_table(evaluation, one, one.importance))
        if one.moved:
            tables.append(_moved_table(one))
    return tables


def _scale(evaluation: Evaluation, metric: str) -> Scale:
    return Scale.of(metric, evaluation.metrics[metric])


def _against_estimate(evaluation: Evaluation, one: ModelEvaluation, metric: str) -> int:
    """1 or -1 if the score is clearly better or worse than the model's estimate, and else 0."""
    estimate = one.estimates.get(metric)
    if estimate is None:
        return 0
    score = one.scores[metric]
    return evaluation.metrics[metric].direction * estimate.side_of(score.low, score.high)


def _scores_table(evaluation: Evaluation) -> Table:
    rows = []
    for metric in evaluation.metrics:
        scale = _scale(evaluation, metric)
        for one in evaluation.models:
            if metric not in one.scores:
                continue
            score = one.scores[metric]
            value = "undefined" if math.isnan(score.value) else scale.text(score.value)
            interval = ""
            if not math.isnan(score.low):
                interval = f"{scale.text(score.low)} to {scale.text(score.high)}"
            estimate = mean_and_spread(one.estimates[metric]) if metric in one.estimates else ""
            value_cell = TableCell(value, sign=_against_estimate(evaluation, one, metric))
            rows.append(
                [*text_row(scale.heading, one.name), value_cell, *text_row(interval, estimate)]
            )

    notes = []
    header = ["Metric", "Model", "Score", "95% interval", "Estimate"]
    if any(one.estimates for one in evaluation.models):
        notes.append(
            "The estimate is from the model's training: mean ± std over the folds. + and - mark a "
            "score that is clearly better or worse than that."
        )
    else:
        header.pop()
    if evaluation.group is not None:
        notes.append(f"Rows with the same {evaluation.group!r} count as one case.")
    class_list = evaluation.models[0].model.system.class_list
    if class_list.positive is not None:
        notes.append(f"The positive class is {class_list.names[class_list.positive]!r}.")
    title = (
        f"Scores on {counted(evaluation.rows, 'row')} of {evaluation.path}, "
        f"predicting {evaluation.target!r}"
    )
    rows = [row[: len(header)] for row in rows]
    return Table(title, header, rows, notes=[" ".join(notes)], label_columns=2)


def _gain_text(scale: Scale, gain: float) -> str:
    return f"{100 * gain:z.2f}" if scale.percent else format(gain, IMPORTANCE_DIGITS)


def _differences_table(evaluation: Evaluation) -> Table:
    rows = []
    for metric, better, worse, gain in evaluation.differences:
        scale = _scale(evaluation, metric)
        gain_cell = TableCell(_gain_text(scale, gain.estimate), sign=int(gain.p < 1 - LEVEL))
        interval = f"{_gain_text(scale, gain.low)} to {_gain_text(scale, gain.high)}"
        names = text_row(scale.heading, better, worse)
        rows.append([*names, gain_cell, *text_row(interval, f"{gain.p:.2g}")])
    note = "+ marks a gain with p below 0.05. The tests are paired over rows."
    if len(evaluation.models) > 2:
        note += " Each metric's p-values are adjusted for the number of pairs by Holm's method."
    header = ["Metric", "Leader", "Other", "Gain", "95% interval", "p"]
    return Table("The models against each other", header, rows, notes=[note], label_columns=3)


def _confusion_table(one: ModelEvaluation) -> Table:
    assert one.answers is not None
    classes = one.model.system.class_list.names
    counts = one.answers.confusions(len(classes))
    title = f"Answers of {one.name}, by true class"
    if len(classes) > MOST_CONFUSED_CLASSES:
        np.fill_diagonal(counts, 0)
        rows = []
        for cell in (-counts).argsort(axis=None, kind="stable")[:MOST_MISTAKES]:
            truth, answer = divmod(cell, len(classes))
            if counts[truth, answer]:
                rows.append(text_row(classes[truth], classes[answer], f"{counts[truth, answer]:,}"))
        header = ["True class", "Answer", "Rows"]
        return Table(f"The commonest mistakes of {one.name}", header, rows, label_columns=2)

    header = ["True class", *classes]
    unanswered = one.answers.counts.actual.astype(int) - counts.sum(axis=1)
    if unanswered.any():
        header.append("(no answer)")
        counts = np.column_stack([counts, unanswered])
    rows = []
    for name, of_class in zip(classes, counts.tolist(), strict=True):
        rows.append(text_row(name, *(f"{count:,}" for count in of_class)))
    return Table(title, header, rows)


def _columns_table(evaluation: Evaluation, one: ModelEvaluation, importance: Importance) -> Table:
    scale = _scale(evaluation, evaluation.leading_metric)
    rows = []
    for column, mean, std in importance.columns[:MOST_ROWS]:
        rows.append(text_row(column, f"{_gain_text(scale, mean)} ± {_gain_text(scale, std)}"))
    notes = [
        f"Mean ± std over {SHUFFLES} shuffles of {counted(importance.rows, 'row')}. Columns that "
        "tell the same thing hide each other's importance."
    ]
    notes += _note_on_rest(len(importance.columns))
    title = f"Importance to {one.name}: how much worse {scale.heading} is with a column shuffled"
    return Table(title, ["Column", "Importance"], rows, notes=notes)


def _members_table(evaluation: Evaluation, one: ModelEvaluation, importance: Importance) -> Table:
    scale = _scale(evaluation, evaluation.leading_metric)
    system = one.model.system
    rows = []
    for members, alone, added in importance.members:
        options = system.kinds[system.members[members[0]]["kind"]].label()
        name = _name_of_members(one, members)
        rows.append(text_row(name, options, scale.text(alone), _gain_text(scale, added)))
    note = "What a member adds is how much worse the others do without it, with nothing relearned."
    title = f"Members of {one.name}, in {scale.heading}"
    return Table(title, ["Member", "Kind", "Alone", "Adds"], rows, notes=[note], label_columns=2)


def _name_of_members(one: ModelEvaluation, members: list[int]) -> str:
    first = one.model.system.member_names()[members[0]]
    if len(members) == 1:
        return first
    return f"{first} and {len(members) - 1} more"


def _moved_table(one: ModelEvaluation) -> Table:
    assert one.moved is not None
    rows = []
    for column in one.moved[:MOST_ROWS]:
        rows.append(text_row(column.name, column.in_training, column.now, f"{column.shift:.2f}"))
    notes = [
        "Numbers are shown by their median and their middle 80%. The shift is from 0 for the same "
        "distribution to 1 for no overlap."
    ]
    notes += _note_on_rest(len(one.moved))
    header = ["Column", "In training", "Now", "Shift"]
    title = f"Columns that have moved since {one.name} was trained"
    return Table(title, header, rows, notes=notes, label_columns=3)


def _note_on_rest(columns: int) -> list[str]:
    if columns <= MOST_ROWS:
        return []
    return [f"`--format json` has the other {columns - MOST_ROWS:,} too."]


def _summary_rows(evaluation: Evaluation) -> list[SummaryRow]:
    """The scores in the form of summary.csv, with their standard errors; then any importances."""
    rows = []

    def add(model: str, metric: str, mean: float, std: float, trials: int = 1) -> None:
        row = SummaryRow(
            dataset=evaluation.path.stem,
            method=model,
            metric=metric,
            mean=None if math.isnan(mean) else mean,
            std=None if math.isnan(std) else std,
            trials=trials,
        )
        rows.append(row)

    for one in evaluation.models:
        for metric, score in one.scores.items():
            add(one.name, metric, score.value, score.standard_error)
        if one.importance is None:
            continue
        for column, mean, std in one.importance.columns:
            add(one.name, f"importance({column})", mean, std, SHUFFLES)
        for members, _, added in one.importance.members:
            add(one.name, f"added({_name_of_members(one, members)})", added, math.nan)
    return rows


def _as_json(evaluation: Evaluation) -> JsonDict:
    differences = []
    for metric, better, worse, gain in evaluation.differences:
        differences.append({"metric": metric, "leader": better, "other": worse, **gain._asdict()})
    return {
        "dataset": str(evaluation.path),
        "rows": evaluation.rows,
        "target": evaluation.target,
        "models": [_model_as_json(one) for one in evaluation.models],
        "differences": differences,
        "summary": _summary_rows(evaluation),
        "findings": findings(evaluation),
    }


def _model_as_json(one: ModelEvaluation) -> JsonDict:
    scores = {}
    for metric, score in one.scores.items():
        estimate = one.estimates[metric].mean if metric in one.estimates else None
        scores[metric] = {
            "score": score.value,
            "low": score.low,
            "high": score.high,
            "estimate": estimate,
        }
    classes = one.model.system.class_list.names
    content: JsonDict = {
        "model": one.name,
        "classes": classes,
        "scores": scores,
        "confusions": None
        if one.answers is None
        else one.answers.confusions(len(classes)).tolist(),
        "moved": None if one.moved is None else [column._asdict() for column in one.moved],
    }
    if one.importance is not None:
        content["importance"] = [column._asdict() for column in one.importance.columns]
        content["members"] = []
        for members, alone, added in one.importance.members:
            name = _name_of_members(one, members)
            content["members"].append({"member": name, "alone": alone, "added": added})
    return content


def _without_nan(value: object) -> object:
    """The value with None for each NaN in it, as JSON has no such number."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    if isinstance(value, float) and math.isnan(value):
        return None
    return value
