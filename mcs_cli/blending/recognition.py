"""Recognising the form of a prediction file, from that file alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcs_cli.blending import column_names, source_forms
from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.blending.table import ENOUGH_ROWS, PredictionTable, ReadingOptions
from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import gap_mask
from mcs_cli.data.roles import ID_NAME
from mcs_cli.io.decision_csv import RESERVED_COLUMNS

# A row of rounded probabilities may sum this far from 1. Each column adds the rounding of two
# decimals, though among very many columns those errors cancel.
LEAST_TOLERANCE = 0.03
ROUNDING_PER_COLUMN = 0.005
MOST_COLUMNS_ROUNDED = 20
PERCENT_ROWS = 1000  # the first rows, which show whether a file is in percent
# Columns are one model's scores, with faults to report, if this share of their rows sums to 1.
# Whole numbers need far more, since the labels of two or three models often sum to 1.
LEAST_SHARE_FOR_FRACTIONS = 0.2
LEAST_SHARE_FOR_WHOLE_NUMBERS = 0.9


def recognise_form(table: PredictionTable, options: ReadingOptions, learned: Form | None) -> Form:
    """The form of a file. `learned` is the form that its model had when a blend was learned."""
    kept = set()  # the columns that the user declares to be models
    for name in options.keep:
        column = table.find(name)
        if column is not None:
            kept.add(column)

    reasons = _non_predictions(table, options, kept)
    if learned is not None and learned.columns <= set(table.names):
        for name, reason in learned.left_out:
            if name not in kept:
                reasons.setdefault(name, reason)
    names = [name for name in table.names if name not in reasons]
    if not names:
        raise table.frame.error(
            "it has no column of labels or probabilities, other than true classes and folds; "
            "leave the file out, or name a model's column with --keep"
        )

    sources = (
        _as_learned(table, names, learned)
        or _as_class_scores(table, names)
        or _as_scores_by_model(table, names, options)
        or _as_class_logits(table, names, options)
        or _as_one_model(table, names, options, kept)
        or _as_headerless_scores(table, names, kept)
        or _as_one_model_per_column(table, names, options, kept)
    )
    form = Form(table.id_column, tuple(sources), has_header=table.frame.has_header)
    used = form.columns
    left_out = []
    for name in table.names:
        if name not in used:
            left_out.append((name, reasons.get(name) or _why_unused(name)))
    return replace(form, left_out=tuple(left_out))


def stray_rows(totals: Array, columns: int) -> Array:
    """Which rows do not sum to 1, or in a file of percentages to 100. Empty rows are not strays.

    `totals` (row,) are the sums over so many `columns`.
    """
    tolerance = max(LEAST_TOLERANCE, ROUNDING_PER_COLUMN * min(columns, MOST_COLUMNS_ROUNDED))
    sums_to_100 = np.abs(totals[:PERCENT_ROWS] / 100 - 1) < tolerance
    is_in_percent = np.mean(sums_to_100) > 0.5
    if is_in_percent:
        totals = totals / 100
    return np.abs(totals - 1) > tolerance


# Columns that are left out.


def _non_predictions(
    table: PredictionTable, options: ReadingOptions, kept: set[str]
) -> dict[str, str]:
    """The columns that hold no predictions whatever the form, each with what it is."""
    group = table.find(options.group)
    is_written_by_mcs = "prediction" in table.names
    reasons = {}
    for name in table.names:
        if name in kept:
            continue
        if name == group:
            reasons[name] = "the groups"
        elif is_written_by_mcs and name != "prediction" and RESERVED_COLUMNS.fullmatch(name):
            reasons[name] = "not needed"
        else:
            role = _bookkeeping_role(table, name)
            if role is not None:
                reasons[name] = role

    # Where the target's name heads the only column, it heads predictions.
    target = table.find(options.target)
    other_columns = set(table.names) - set(reasons) - {target}
    if target is not None and other_columns and not table.holds_fractions(target):
        reasons[target] = "the true class"
    return reasons


def _bookkeeping_role(table: PredictionTable, name: str) -> str | None:
    """What a column is, if its name or its cells show that it holds no predictions."""
    if table.holds_fractions(name):
        return None
    if column_names.TRUTH.fullmatch(name):
        return "the true class"
    if column_names.FOLD.fullmatch(name):
        return "the fold"
    if ID_NAME.fullmatch(name) and table.ids is not None and _has_too_many_values(table, name):
        return "another id"
    if gap_mask(table.frame.columns[name]).all() and len(table) >= ENOUGH_ROWS:
        return "empty"
    return None


def _has_too_many_values(table: PredictionTable, name: str) -> bool:
    """Whether a column has too many distinct values to hold labels."""
    return len(table.labels(name).spellings) > max(2, len(table) / 2)


def _why_unused(name: str) -> str:
    """The reason for leaving out a column that the file's form has no use for."""
    if column_names.TARGET.fullmatch(name):
        return "the true class"
    if column_names.ANSWER.fullmatch(name):
        return "the scores say more"
    return "not the model's output"


# The forms. Each function returns the sources that the columns `names` make up, or an empty list
# if the file is not of its form.


def _as_learned(table: PredictionTable, names: list[str], learned: Form | None) -> list[SourceForm]:
    """The learned form, if the header is the same and the rows are too few to show a form."""
    if learned is None or len(table) >= ENOUGH_ROWS or set(names) != learned.columns:
        return []
    sources = []
    for source in learned.sources:
        if source.kind == "labels":  # these rows may have other labels
            source = replace(source_forms.of_labels(table, source.columns[0]), model=source.model)
        sources.append(source)
    return sources


def _as_class_scores(table: PredictionTable, names: list[str]) -> list[SourceForm]:
    """A probability for each class, or a mass for each set, that sum to 1: id,cat,dog."""
    best_columns: list[str] = []
    best_share = 0.0
    for columns in _possible_score_columns(table, names):
        share = _share_summing_to_one(table, columns)
        if share > best_share:
            best_columns = columns
            best_share = share
        if share == 1:
            break
    least_share = LEAST_SHARE_FOR_WHOLE_NUMBERS
    if any(table.holds_fractions(name) for name in best_columns):
        least_share = LEAST_SHARE_FOR_FRACTIONS
    if best_share < least_share:
        return []
    return [source_forms.of_scores(table, best_columns)]


def _as_scores_by_model(
    table: PredictionTable, names: list[str], options: ReadingOptions
) -> list[SourceForm]:
    """Each model's score for each class: id,lgbm_cat,lgbm_dog,net_cat,net_dog."""
    models: dict[str, dict[str, str]] = {}  # for each model, the column of each class
    for name in names:
        model, label = column_names.model_and_class(name)
        if model and table.holds_numbers(name):
            models.setdefault(model, {})[label] = name
    if len(models) < 2:
        return []
    class_sets = {frozenset(column_of) for column_of in models.values()}
    if len(class_sets) > 1:  # the models must agree on the classes
        return []
    (classes,) = class_sets
    if len(classes) < 2:
        return []

    sources = []
    for model, column_of in models.items():
        columns = list(column_of.values())
        sums_to_one = _share_summing_to_one(table, columns) >= LEAST_SHARE_FOR_FRACTIONS
        if not sums_to_one and not options.logits:
            return []  # lgbm_1, lgbm_2, net_1 and net_2 are four models
        source = source_forms.of_scores(table, columns, headers=list(column_of))
        sources.append(replace(source, model=model, logits=not sums_to_one))
    return sources


def _as_class_logits(
    table: PredictionTable, names: list[str], options: ReadingOptions
) -> list[SourceForm]:
    """Any number for each class, if the user says that they are logits: id,cat,dog."""
    if not options.logits:
        return []
    columns = []
    for name in names:
        if table.holds_numbers(name) and not _looks_like_labels(table, name):
            columns.append(name)
    if len(columns) < 2:
        return []
    source = source_forms.of_scores(table, columns)
    return [replace(source, logits=True)]


def _as_one_model(
    table: PredictionTable, names: list[str], options: ReadingOptions, kept: set[str]
) -> list[SourceForm]:
    """One column of probabilities or of labels: id,Survived or id,pred,Survived."""
    names = _without_target(table, names, kept)
    if len(names) == 1:
        return [source_forms.of_column(table, names[0], options)]
    if kept.intersection(names):
        return []

    fractions = []
    answers = []  # labels under a name such as y_pred
    for name in names:
        if table.holds_fractions(name):
            fractions.append(name)
        elif column_names.ANSWER.fullmatch(name):
            answers.append(name)
    if not fractions and len(answers) == 1:
        return [source_forms.of_labels(table, answers[0])]
    if len(fractions) != 1:
        return []

    (score,) = fractions
    if answers and _is_confidence(table, score, answers[0]):
        return [source_forms.of_labels(table, answers[0])]
    if answers or column_names.OUTPUT.fullmatch(score) or column_names.says_probability(score):
        return [source_forms.of_column(table, score, options)]
    return []


def _as_headerless_scores(
    table: PredictionTable, names: list[str], kept: set[str]
) -> list[SourceForm]:
    """Columns of fractions without a header, though they do not sum to 1.

    Nothing says that they are models, so they are taken for scores, and reading reports their sums.
    """
    if table.frame.has_header:
        return []
    names = _without_target(table, names, kept)
    numeric = [name for name in names if table.holds_numbers(name)]
    has_fractions = any(table.holds_fractions(name) for name in numeric)
    if len(numeric) < 2 or not has_fractions:
        return []
    return [source_forms.of_scores(table, numeric)]


def _as_one_model_per_column(
    table: PredictionTable, names: list[str], options: ReadingOptions, kept: set[str]
) -> list[SourceForm]:
    """Each column is one model's probability, or its label: id,lgbm,net."""
    names = _without_target(table, names, kept)
    has_numbers = any(table.holds_numbers(name) for name in names)
    has_probabilities = any(table.holds_fractions(name) for name in names)
    sources = []
    for name in names:
        if name in kept or table.holds_fractions(name):
            sources.append(source_forms.of_column(table, name, options))
        elif has_numbers and not table.holds_numbers(name):
            continue  # words beside numbers describe the rows
        elif not has_probabilities:
            sources.append(source_forms.of_labels(table, name))
        elif len(table.labels(name).spellings) <= 2 and not column_names.ANSWER.fullmatch(name):
            # Two labels beside probabilities are a model's answers, or the true classes.
            sources.append(replace(source_forms.of_labels(table, name), doubtful=True))
    if len(sources) == 1:
        return sources
    return [replace(source, model=source.columns[0]) for source in sources]


# What the forms ask of columns.


def _possible_score_columns(table: PredictionTable, names: list[str]) -> list[list[str]]:
    """The sets of columns that might be one model's scores, the likeliest first."""
    numeric = [name for name in names if table.holds_numbers(name)]
    without_answers = [name for name in numeric if not column_names.ANSWER.fullmatch(name)]
    without_target = _without_target(table, without_answers, kept=set())
    # A class that is never predicted has only zeros. Other whole numbers may be the truth.
    fractions_or_zeros = []
    for name in without_target:
        if table.holds_fractions(name) or not table.numbers(name).any():
            fractions_or_zeros.append(name)

    possible = []
    for columns in (without_target, fractions_or_zeros, without_answers):
        if len(columns) > 1 and columns not in possible:
            possible.append(columns)
    return possible


def _share_summing_to_one(table: PredictionTable, columns: Sequence[str]) -> float:
    """The share of the filled rows in which these columns sum to 1."""
    totals = np.zeros(len(table))
    for name in columns:
        totals += table.numbers(name)
    totals = totals[~np.isnan(totals)]
    if not len(totals):
        return 0.0
    return float(1 - stray_rows(totals, len(columns)).mean())


def _without_target(table: PredictionTable, names: list[str], kept: set[str]) -> list[str]:
    """The columns other than labels under a name such as `target`, unless there is nothing else."""
    others = []
    for name in names:
        if name in kept or not column_names.TARGET.fullmatch(name) or table.holds_fractions(name):
            others.append(name)
    return others or names


def _looks_like_labels(table: PredictionTable, name: str) -> bool:
    """Whether a numeric column among logits holds labels, and not logits."""
    if table.holds_fractions(name):
        return False
    if column_names.has_a_role(name):
        return True
    values = table.numbers(name)
    # Labels are from 0 up and vary. A constant is the logit of a reference class.
    return len(table) >= ENOUGH_ROWS and bool(0 <= np.nanmin(values) < np.nanmax(values))


def _is_confidence(table: PredictionTable, score_column: str, answer_column: str) -> bool:
    """Whether a column scores each row's own answer, and so is the probability of no one class."""
    classes = len(table.labels(answer_column).spellings)
    lowest = np.nanmin(table.numbers(score_column))
    if classes < 2 or lowest < 0:
        return False
    # Of two classes, the one that is answered has at least half.
    return classes > 2 or bool(lowest >= 0.5)
