"""The true classes and the groups of the joined rows, and keeping them out of the sources."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.blending import column_names as named
from mcs_cli.blending.files import PredictionFile
from mcs_cli.blending.forms import SourceForm
from mcs_cli.blending.table import PredictionTable, ReadingOptions, open_table
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import listing
from mcs_cli.data.folds import by_appearance
from mcs_cli.data.frame import Names, Words
from mcs_cli.data.spelling import match
from mcs_cli.io import ids as row_ids
from mcs_cli.io.arrow import numbers_of

FLAWLESS_ROWS = 20  # a real model may well be right on all of fewer rows


@dataclass(frozen=True, eq=False)
class Truth:
    """The labelled rows, in an order that does not depend on the order of the files."""

    path: Path
    column: str
    rows: Array  # their places among the joined rows
    labels: Words
    groups: Array | None


def read_truth(
    path: Path | None, files: Sequence[PredictionFile], ids: pa.Array, options: ReadingOptions
) -> Truth:
    """From a labels file, or without one from the target's column in the prediction files."""
    holder = path or _file_with(options.target or "", files)
    if holder is None:
        raise InputError(
            f"there is no file {options.target}, nor a column of true classes of that name beside "
            "the predictions; give the labels with --labels FILE"
        )
    table, places = _open_lined_up(holder, files, ids, options)
    column = _label_column(table, files, options)
    if table.holds_fractions(column):
        raise table.frame.error(
            f"{column!r} holds fractions, not classes; name the true classes with --target"
        )
    labels = table.labels(column)
    if not labels.spellings:
        raise table.frame.error(f"the column {column!r} is empty; fill in some labels")

    order = np.arange(len(table))
    if path is None and table.ids is not None:
        order = numbers_of(pc.sort_indices(table.ids), np.uint64).astype(int)
    labelled = order[labels.codes[order] >= 0]
    rows = places[labelled]
    if (rows < 0).any():
        lost = table.ids[labelled[rows.argmin()]].as_py()  # type: ignore[index]
        raise InputError(f"no file has the id {lost!r} of {holder}; add it, or remove its label")

    groups = None
    if options.group is not None:
        other = _file_with(options.group, files)
        if table.find(options.group) is None and other is not None:
            table, places = _open_lined_up(other, files, ids, options)
        groups = _groups(table, options.group, places, ids, rows)
    return Truth(holder, column, rows, labels[labelled], groups)


def without_truth(
    file: PredictionFile, places: Array, truth: Truth | None, options: ReadingOptions
) -> PredictionFile:
    """The file without any column of labels that is the truth, or that nothing shows not to be."""
    kept = Names(options.keep, "")
    for source in file.form.sources:
        column = source.columns[0]
        if source.kind != "labels" or kept.find(column) or named.ANSWER.fullmatch(column):
            continue
        if truth is not None and _equals_truth(source, file.values[source], places, truth):
            file = file.without(source, "it equals the labels; --keep overrides")
        elif source.doubtful and not _has_true_classes(source, truth):
            file = file.without(source, "labels beside probabilities; --keep overrides")
    return file


def _open_lined_up(
    path: Path, files: Sequence[PredictionFile], ids: pa.Array, options: ReadingOptions
) -> tuple[PredictionTable, Array]:
    """A table, and where each of its rows is among the joined rows, or -1."""
    id_columns = set()
    if options.id_column is not None:
        id_columns.add(options.id_column)
    for file in files:
        if file.form.id_column is not None and file.form.has_header:
            id_columns.add(file.form.id_column)
    table = open_table(path, replace(options, id_column=None), sorted(id_columns))

    if table.ids is not None and any(file.ids is not None for file in files):
        row_ids.require_distinct(table.ids, None, path)
        return table, row_ids.locate(table.ids, ids)
    if len(table) != len(ids):
        raise table.frame.error(
            f"it has {len(table):,} rows for {len(ids):,}, and no ids join them; add ids"
        )
    given = [file.ids for file in files if file.ids is not None]
    if any((row_ids.locate(own, ids) != np.arange(len(own))).any() for own in given):
        raise table.frame.error("it has no ids, and the files differ in order; add ids to it")
    return table, np.arange(len(ids))


def _file_with(column: str, files: Sequence[PredictionFile]) -> Path | None:
    """The longest of the prediction files in which this column was left out."""
    holders = []
    for file in files:
        if Names(dict(file.form.left_out), file.path).find(column):
            holders.append(file)
    if not holders:
        return None
    return max(holders, key=lambda file: (file.rows, file.origin.name)).path


def _label_column(
    table: PredictionTable, files: Sequence[PredictionFile], options: ReadingOptions
) -> str:
    """The column of true classes: the only one, or the only one that is named like the target."""
    if options.target is not None:
        return table.require(options.target)
    names = [name for name in table.names if name != table.find(options.group)]
    if len(names) == 1:
        return names[0]

    # Predictions often stand under the target's name, as in PassengerId,Survived.
    predicted = set()
    for file in files:
        if len(file.form.sources) == 1 and len(file.form.sources[0].columns) == 1:
            predicted.add(table.find(file.form.sources[0].columns[0]))
    likely = []
    for name in names:
        if named.ANSWER.fullmatch(name) or table.holds_fractions(name):
            continue
        if name in predicted or named.TRUTH.fullmatch(name) or named.TARGET.fullmatch(name):
            likely.append(name)
    if len(likely) != 1:
        raise table.frame.error(
            f"any of {listing(likely or table.names)} may hold the true classes; "
            "name that column with --target"
        )
    return likely[0]


def _groups(table: PredictionTable, name: str, places: Array, ids: pa.Array, rows: Array) -> Array:
    """A code for the group of each of these joined rows."""
    cells = table.labels(table.require(name))
    codes = np.full(len(ids), -1)
    codes[places[places >= 0]] = cells.codes[places >= 0]
    if (codes[rows] < 0).any():
        lost = ids[rows[codes[rows].argmin()]].as_py()
        raise table.frame.error(f"the labelled row {lost!r} has no {name!r}; fill it in")
    # Numbered by first appearance, they do not depend on the order of the file that gave them.
    return by_appearance(codes[rows])


def _codes_in_truth(source: SourceForm, truth: Truth) -> Array:
    """Where each of a source's labels is among the true classes, or -1."""
    return match(truth.labels.spellings, [label for (label,) in source.spellings[0]])


def _has_true_classes(source: SourceForm, truth: Truth | None) -> bool:
    return truth is not None and bool((_codes_in_truth(source, truth) >= 0).all())


def _equals_truth(source: SourceForm, values: Array, places: Array, truth: Truth) -> bool:
    answered = ~np.isnan(values[:, 0])
    _, own, labelled = np.intersect1d(places[answered], truth.rows, return_indices=True)
    if len(own) < FLAWLESS_ROWS and not source.doubtful:
        return False
    answers = _codes_in_truth(source, truth)[values.argmax(axis=1)[answered]]
    return bool((answers[own] == truth.labels.codes[labelled]).all())
