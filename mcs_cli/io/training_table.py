"""A sheet as a dataset to train on: its target, groups, times and weights, and its features."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mcs_cli.core.advice import Choice, advise
from mcs_cli.core.arrays import Array
from mcs_cli.data import targets
from mcs_cli.data.column_inference import GLANCE, infer_column
from mcs_cli.data.dataset import ColumnUse, Dataset
from mcs_cli.data.features import ClassList
from mcs_cli.data.frame import Frame, TextColumn, as_text_column, gap_mask
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.numbers import is_number_or_boolean
from mcs_cli.data.schema import with_missing_emptied
from mcs_cli.data.settling import UserDeclarations, build_dataset
from mcs_cli.data.source import DataSource
from mcs_cli.data.spelling import ERROR_CELLS, NULL_WORDS
from mcs_cli.data.views import match_views
from mcs_cli.io.given_folds import with_given_folds
from mcs_cli.io.named_columns import NamedColumns, find_named_columns, reason_for_role
from mcs_cli.io.sheet import Sheet, errors_naming, is_unnamed

TABLE_FINDERS = {"separator", "header", "skip", "sheet"}  # settings that say where a table lies


def read_training_table(sheet: Sheet, source: DataSource) -> tuple[Dataset, Frame]:
    """The sheet's dataset, and the frame of those of its rows that the dataset has.

    The source's views are names and patterns of columns. Those in files are joined already.
    """
    named = find_named_columns(sheet, source)
    missing = source.missing or []
    overrides = SpellingOverrides(source.decimal, source.dates)
    text_columns = _text_columns(sheet, named)
    frame = with_missing_emptied(sheet.read(text_columns), missing)
    present = [name for name in frame.columns if not _is_padding(frame, name)]
    candidates = [name for name in present if name not in named.dropped]
    target_use = _choose_target(frame, candidates, named)
    target = target_use.name
    if target not in text_columns:  # it may have been parsed, and 01 is another class than 1
        frame = with_missing_emptied(sheet.read([*text_columns, target]), missing)

    notes = list(sheet.notes)
    frame, labels = labelled_rows(frame, target, source, notes)
    if named.weight:
        frame, labels = _rows_with_weight(frame, labels, named.weight, overrides, notes)
    targets.check_target(frame, target, labels, declared_nominal=target in named.nominal)
    class_list, codes = ClassList.from_names(labels.spellings, labels.codes, source.positive)

    features = {name: frame.columns[name] for name in candidates if name != target}
    declared = UserDeclarations(
        named.nominal, named.kept, named.time, has_groups=bool(named.group), text=named.text
    )
    dataset = build_dataset(
        replace(frame, columns=features), codes, class_list, overrides, declared
    )

    schema = replace(
        dataset.schema,
        header=sheet.names,
        target=target,
        encoding=sheet.encoding,
        missing=missing,
        subheadings=sheet.subheadings,
        layout=source.model_dump(include=TABLE_FINDERS, exclude_none=True),
    )
    dropped = [name for name in present if name in named.dropped and name != target]
    dataset = replace(
        dataset,
        name=source.title,
        schema=schema,
        target=target,
        declared_positive=source.positive,
        unused=dropped + dataset.unused,
        notes=notes + dataset.notes,
        uses=named.uses(frame, present, [*dataset.uses, target_use]),
    )
    if named.group:
        dataset = replace(dataset, group=named.group, groups=_read_groups(frame, named.group))
    if named.time:
        dataset = replace(dataset, times=_read_times(frame, named.time, overrides))
    if named.weight:
        dataset = replace(dataset, weights=_read_weights(frame, named.weight, overrides))
    if named.folds:
        dataset = with_given_folds(dataset, frame, named.folds)
    with errors_naming(sheet.path):
        choices = source.views or sheet.declared.views
        views = match_views(choices, sheet.names, set(dataset.schema.names))
    return dataset.with_views(views), frame


def _text_columns(sheet: Sheet, named: NamedColumns) -> list[str]:
    """The columns whose spelling matters, so that 01 and 1 must not be parsed into one number."""
    names = [*named.nominal, *named.text]
    if named.group:
        names.append(named.group)
    if named.target:
        names.append(named.target)
        return names
    for name in reversed(sheet.names):
        if name not in named.dropped and not is_unnamed(name):
            names.append(name)  # the likely target
            break
    return names


def _is_padding(frame: Frame, name: str) -> bool:
    """Whether a column has neither a name nor a value, as when every row ends in a separator."""
    return is_unnamed(name) and bool(gap_mask(frame.columns[name]).all())


def _choose_target(frame: Frame, candidates: list[str], named: NamedColumns) -> ColumnUse:
    """The named target, or else the default among the candidates. A feature must remain."""
    columns = set(candidates)
    if named.target:
        columns.add(named.target)
    if len(columns) < 2:
        remedy = "drop fewer columns" if named.dropped else advise(Choice("separator"))
        raise frame.error(f"it needs a feature column and a label column; {remedy}")
    if named.target:
        reason = reason_for_role(named.target, frame.declared.target)
        return ColumnUse(named.target, "category", "target", reason)
    eligible = [name for name in candidates if name != named.time and name not in named.text]
    if not eligible:
        raise frame.error(f"no column is left to be the label; {advise(Choice('target'))}")
    target = targets.default_target(frame, eligible, named.nominal)
    reason = "the last column" if target == eligible[-1] else "named like the classes"
    return ColumnUse(target, "category", "target", reason)


def labelled_rows(
    frame: Frame, target: str, source: DataSource, notes: list[str]
) -> tuple[Frame, TextColumn]:
    """The rows that have a label, and their labels. What is left out is added to `notes`."""
    labels = as_text_column(frame.columns[target]).without(ERROR_CELLS)
    if source.missing is None:
        labels = _without_null_words(frame, target, labels)
    is_unlabelled = gap_mask(labels)
    if is_unlabelled.all():
        remedy = advise(Choice("target", condition="to name the class column"))
        raise frame.error(f"the target {target!r} is empty; {remedy}")
    if not is_unlabelled.any():
        return frame, labels.merged()

    # A wholly empty row is no loss, and needs no note.
    unlabelled = np.flatnonzero(is_unlabelled)
    is_empty = np.ones(len(unlabelled), bool)
    for cells in frame.columns.values():
        is_empty &= gap_mask(cells[unlabelled])
    lost = unlabelled[~is_empty]
    if len(lost):
        notes.append(
            f"left out {len(lost):,} row(s) without a label, the first on "
            f"{frame.describe_row(int(lost[0]))} of {Path(frame.origin).name}"
        )
    kept = np.flatnonzero(~is_unlabelled)
    return frame.rows(kept), labels[kept].merged()


def _without_null_words(frame: Frame, target: str, labels: TextColumn) -> TextColumn:
    """The labels with a gap for NA and its kin. Among words it may be a class, and is refused."""
    filled = labels.without(NULL_WORDS)
    if all(map(is_number_or_boolean, filled.spellings[:GLANCE])):
        return filled
    for place, text in enumerate(labels.spellings):
        if text in NULL_WORDS:
            remedy = advise(
                Choice("missing", [text], "if that is no label"),
                Choice("missing", [], "if it is a class"),
            )
            raise frame.error(f"the target {frame.describe_cell(target, labels, place)}; {remedy}")
    return labels


def _rows_with_weight(
    frame: Frame, labels: TextColumn, name: str, overrides: SpellingOverrides, notes: list[str]
) -> tuple[Frame, TextColumn]:
    """The rows whose weight is not 0, and their labels. What is left out is added to `notes`."""
    kept = np.flatnonzero(_read_weights(frame, name, overrides))
    if len(kept) == len(frame):
        return frame, labels
    notes.append(f"left out {len(frame) - len(kept):,} row(s) of weight 0")
    return frame.rows(kept), labels[kept]


def _read_groups(frame: Frame, name: str) -> Array:
    """Each row's group, as a code."""
    codes = as_text_column(frame.columns[name]).merged().codes
    if codes.min() < 0:
        where = frame.describe_row(int(codes.argmin()))
        raise frame.error(f"the group column {name!r} is empty on {where}; fill it in")
    return codes


def _read_times(frame: Frame, name: str, overrides: SpellingOverrides) -> Array:
    """Each row's time, from a column of dates or numbers that are not all the same."""
    column, times = infer_column(name, frame, overrides)
    if column.zone is not None:
        times = column.read_in_order(frame, overrides)
    is_wrong = ~np.isfinite(times)
    if column.kind == "category":
        is_wrong[:] = True
    if is_wrong.any():
        where = frame.describe_row(int(is_wrong.argmax()))
        raise frame.error(f"the time column {name!r} needs a date or a number on {where}; mend it")
    if not np.ptp(times):
        raise frame.error(f"the time column {name!r} has one value; name another, or none")
    return times


def _read_weights(frame: Frame, name: str, overrides: SpellingOverrides) -> Array:
    """Each row's weight, from a column of numbers that are not negative, and not all 0."""
    column, weights = infer_column(name, frame, overrides)
    is_wrong = ~np.isfinite(weights) | (weights < 0)
    if column.kind != "number" or not weights.any():
        is_wrong[:] = True
    if is_wrong.any():
        where = frame.describe_row(int(is_wrong.argmax()))
        raise frame.error(
            f"the weight column {name!r} needs a number from 0 up on {where}; mend it"
        )
    return weights
