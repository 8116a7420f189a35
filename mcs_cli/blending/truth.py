"""The true classes and the groups of the joined rows, and keeping them out of the sources."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.blending import column_names
from mcs_cli.blending.files import PredictionFile
from mcs_cli.blending.forms import SourceForm
from mcs_cli.blending.table import PredictionTable, ReadingOptions, open_table
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import counted, listing
from mcs_cli.data.features import ClassList
from mcs_cli.data.folds import by_appearance
from mcs_cli.data.frame import ColumnLookup, TextColumn
from mcs_cli.data.spelling import match_spellings
from mcs_cli.io import ids as row_ids
from mcs_cli.io.arrow import to_numpy

log = logging.getLogger(__name__)
# Labels that are right on so many rows, and never wrong, are the true classes. A real model may
# well be right on all of fewer.
FLAWLESS_ROWS = 20


@dataclass(frozen=True, eq=False)
class Truth:
    """The labelled rows, in an order that does not depend on the order of the files."""

    path: Path
    column: str
    rows: Array  # their positions among the joined rows
    labels: TextColumn
    groups: Array | None

    def codes_in(self, class_list: ClassList) -> Array:
        """The code of each labelled row's class."""
        return match_spellings(class_list.names, self.labels.spellings)[self.labels.codes]


def read_truth(
    path: Path | None, files: Sequence[PredictionFile], ids: pa.Array, options: ReadingOptions
) -> Truth:
    """Read the true classes of the joined rows, which have these `ids`.

    They are in the labels file at `path`, or without one in the prediction files' target column.
    """
    labels_path = path or _file_with_column(options.target or "", files)
    if labels_path is None:
        raise _no_such_column(options)
    table, positions = _open_lined_up(labels_path, files, ids, options)
    column = _label_column(table, files, options)
    labels = _read_classes(table, column)

    table_rows = _labelled_rows(table, labels, is_labels_file=path is not None)
    joined_rows = positions[table_rows]
    if (joined_rows < 0).any():
        assert table.ids is not None  # without ids, every row has a position
        lost = table.ids[table_rows[joined_rows.argmin()]].as_py()
        raise InputError(
            f"no file has the id {lost!r} of {labels_path}; add it, or remove its label"
        )

    groups = None
    if options.group is not None:
        # The groups stand beside the labels, or else in one of the prediction files.
        groups_path = _file_with_column(options.group, files)
        if table.find(options.group) is None and groups_path is not None:
            table, positions = _open_lined_up(groups_path, files, ids, options)
        groups = _read_groups(table, options.group, positions, ids, joined_rows)
    return Truth(labels_path, column, joined_rows, labels[table_rows], groups)


def read_item_truth(path: Path | None, by_item: PredictionTable, options: ReadingOptions) -> Truth:
    """Read the true classes of the items of files that have a row for each answer.

    They are in the labels file at `path`, or else in `by_item`, which has those files' own columns.
    """
    if path is not None:
        return item_truth(open_table(path, options, [str(by_item.id_column)]), by_item, options)
    if by_item.find(options.target) is None:
        raise _no_such_column(options)
    return item_truth(by_item, by_item, options)


def item_truth(table: PredictionTable, by_item: PredictionTable, options: ReadingOptions) -> Truth:
    """The true classes that a table gives for the items of `by_item`. Others are left out."""
    ids = by_item.ids
    assert ids is not None
    labels_path = Path(table.frame.origin)
    if table.ids is None:
        raise table.frame.error(f"it names no items; head their column {by_item.id_column}")
    row_ids.require_distinct(table.ids, None, labels_path)
    positions = row_ids.locate(table.ids, ids)
    column = _label_column(table, [], options)
    labels = _read_classes(table, column)

    table_rows = _labelled_rows(table, labels, is_labels_file=table is not by_item)
    is_answered = positions[table_rows] >= 0
    if not is_answered.any():
        raise table.frame.error("none of its labelled items has an answer; spell the items alike")
    if not is_answered.all():
        lost = counted(int((~is_answered).sum()), "labelled item")
        log.info(f"{labels_path}: left out {lost} that no source answered.")
    table_rows = table_rows[is_answered]
    joined_rows = positions[table_rows]

    groups = None
    if options.group is not None:
        if table.find(options.group) is None and by_item.find(options.group) is not None:
            groups = _read_groups(by_item, options.group, np.arange(len(ids)), ids, joined_rows)
        else:
            groups = _read_groups(table, options.group, positions, ids, joined_rows)
    return Truth(labels_path, column, joined_rows, labels[table_rows], groups)


def without_truth(
    file: PredictionFile, positions: Array, truth: Truth | None, options: ReadingOptions
) -> PredictionFile:
    """The file without its columns of labels that are the true classes, or may well be.

    `positions` are those of the file's rows among the joined rows.
    """
    kept = ColumnLookup(options.keep, "")
    for source in file.form.sources:
        column = source.columns[0]
        if source.kind != "labels" or kept.find(column) or column_names.ANSWER.fullmatch(column):
            continue
        if truth is not None and _equals_truth(source, file.values[source], positions, truth):
            file = file.without(source, "it equals the labels; --keep overrides")
        elif source.doubtful and not _answers_true_classes(source, truth):
            file = file.without(source, "labels beside probabilities; --keep overrides")
    return file


def _no_such_column(options: ReadingOptions) -> InputError:
    return InputError(
        f"there is no file {options.target}, nor a column of true classes of that name beside "
        "the predictions; give the labels with --labels FILE"
    )


def _labelled_rows(table: PredictionTable, labels: TextColumn, is_labels_file: bool) -> Array:
    """The rows of the table that have a label."""
    # Which prediction file holds the labels must not matter, so its rows are sorted by id.
    rows = np.arange(len(table))
    if not is_labels_file and table.ids is not None:
        rows = to_numpy(pc.sort_indices(table.ids), np.uint64).astype(int)
    return rows[labels.codes[rows] >= 0]


def _open_lined_up(
    path: Path, files: Sequence[PredictionFile], ids: pa.Array, options: ReadingOptions
) -> tuple[PredictionTable, Array]:
    """Open a table, and give each of its rows' position among the joined rows, or -1."""
    likely_ids = set()
    if options.id_column is not None:
        likely_ids.add(options.id_column)
    for file in files:
        if file.form.id_column is not None and file.form.has_header:
            likely_ids.add(file.form.id_column)
    table = open_table(path, replace(options, id_column=None), sorted(likely_ids))

    ids_by_file = [file.ids for file in files if file.ids is not None]
    if table.ids is not None and ids_by_file:
        row_ids.require_distinct(table.ids, None, path)
        return table, row_ids.locate(table.ids, ids)

    # Without ids the table is joined by position, so the files must agree on an order.
    if len(table) != len(ids):
        raise table.frame.error(
            f"it has {len(table):,} rows for {len(ids):,}, and no ids join them; add ids"
        )
    for file_ids in ids_by_file:
        if (row_ids.locate(file_ids, ids) != np.arange(len(file_ids))).any():
            raise table.frame.error("it has no ids, and the files differ in order; add ids to it")
    return table, np.arange(len(ids))


def _file_with_column(column: str, files: Sequence[PredictionFile]) -> Path | None:
    """The longest of the prediction files that have this column beside their predictions."""
    with_column = []
    for file in files:
        left_out = dict(file.form.left_out)
        if ColumnLookup(left_out, file.path).find(column):
            with_column.append(file)
    if not with_column:
        return None
    longest = max(with_column, key=lambda file: (file.rows, file.origin.name))
    return longest.path


def _label_column(
    table: PredictionTable, files: Sequence[PredictionFile], options: ReadingOptions
) -> str:
    """The column of true classes: the only one, or the only one that is named like the target."""
    if options.target is not None:
        return table.require(options.target)
    group = table.find(options.group)
    names = [name for name in table.names if name != group]
    if len(names) == 1:
        return names[0]

    # Predictions often stand under the target's name, as in PassengerId,Survived.
    predicted = _columns_named_like_predictions(table, files)
    likely = []
    for name in names:
        if column_names.ANSWER.fullmatch(name) or table.holds_fractions(name):
            continue
        has_usual_name = column_names.TRUTH.fullmatch(name) or column_names.TARGET.fullmatch(name)
        if has_usual_name or name in predicted:
            likely.append(name)
    if len(likely) != 1:
        raise table.frame.error(
            f"any of {listing(likely or table.names)} may hold the true classes; "
            "name that column with --target"
        )
    return likely[0]


def _columns_named_like_predictions(
    table: PredictionTable, files: Sequence[PredictionFile]
) -> list[str]:
    """The table's columns that have the name of some file's only column of predictions."""
    names = []
    for file in files:
        if len(file.form.columns) != 1:
            continue
        (predictions,) = file.form.columns
        column = table.find(predictions)
        if column is not None:
            names.append(column)
    return names


def _read_classes(table: PredictionTable, column: str) -> TextColumn:
    """A column of true classes, which must have some, and no fractions."""
    if table.holds_fractions(column):
        raise table.frame.error(
            f"{column!r} holds fractions, not classes; name the true classes with --target"
        )
    labels = table.labels(column)
    if not labels.spellings:
        raise table.frame.error(f"the column {column!r} is empty; fill in some labels")
    return labels


def _read_groups(
    table: PredictionTable, name: str, positions: Array, ids: pa.Array, labelled_rows: Array
) -> Array:
    """A code for the group of each labelled row, from the table's column `name`.

    Both `positions`, of the table's rows, and `labelled_rows` count among the joined rows.
    """
    cells = table.labels(table.require(name))
    is_joined = positions >= 0
    group_of_row = np.full(len(ids), -1)
    group_of_row[positions[is_joined]] = cells.codes[is_joined]

    groups = group_of_row[labelled_rows]
    if (groups < 0).any():
        lost = ids[labelled_rows[groups.argmin()]].as_py()
        raise table.frame.error(f"the labelled row {lost!r} has no {name!r}; fill it in")
    # Numbered by first appearance, they do not depend on the order of the file that gave them.
    return by_appearance(groups)


def _codes_in_truth(source: SourceForm, truth: Truth) -> Array:
    """The code of each of a source's distinct labels among the true classes, or -1."""
    labels = [label for (label,) in source.spellings[0]]
    return match_spellings(truth.labels.spellings, labels)


def _answers_true_classes(source: SourceForm, truth: Truth | None) -> bool:
    """Whether every label of a source is known to be one of the true classes."""
    if truth is None:
        return False
    return bool((_codes_in_truth(source, truth) >= 0).all())


def _equals_truth(source: SourceForm, values: Array, positions: Array, truth: Truth) -> bool:
    """Whether a source's labels, one-hot in `values`, are right on every labelled row."""
    is_answered = ~np.isnan(values[:, 0])
    shared_rows, in_answers, in_truth = np.intersect1d(
        positions[is_answered], truth.rows, return_indices=True
    )
    if len(shared_rows) < FLAWLESS_ROWS and not source.doubtful:
        return False
    source_codes = values.argmax(axis=1)[is_answered]
    answers = _codes_in_truth(source, truth)[source_codes]
    return bool((answers[in_answers] == truth.labels.codes[in_truth]).all())
