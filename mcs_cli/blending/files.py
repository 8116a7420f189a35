"""Reading a prediction file's values, as its form says."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mcs_cli.blending.answer_columns import answer_columns, require_row_for_each_item
from mcs_cli.blending.answer_files import AnswerFile, read_answers
from mcs_cli.blending.forms import Form, SourceForm
from mcs_cli.blending.recognition import recognise_form, stray_rows
from mcs_cli.blending.table import PredictionTable, ReadingOptions, sheet_at, table_of
from mcs_cli.core.arrays import Array, one_hot, row_blocks, row_sums, softmax
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import ColumnLookup

CACHED_CELLS = 50_000  # a block of this size is turned from columns into rows within the cache
MOST_COLUMNS_COUNTED = 100  # so that a block of a very wide table still has many rows


@dataclass(frozen=True)
class NamedPath:
    """A file, and the name that the model in it goes by."""

    path: Path
    name: str
    is_named_by_user: bool = False

    @classmethod
    def parse(cls, argument: str) -> "NamedPath":
        """Parse FILE or NAME=FILE. An existing file such as lr=0.1.csv is taken as a whole."""
        name, _, rest = argument.partition("=")
        if name and rest and not Path(argument).exists():
            return cls(Path(rest), name, is_named_by_user=True)
        return cls(Path(argument), Path(argument).name)


@dataclass(frozen=True, eq=False)
class PredictionFile:
    """A prediction file that has been read."""

    origin: NamedPath
    form: Form
    ids: pa.Array | None
    rows: int
    # For each source an array (row, set of classes), with NaN in a row that the source lacks. A
    # lone probability has two columns: the other class's, and its own.
    values: dict[SourceForm, Array]

    @property
    def path(self) -> Path:
        return self.origin.path

    def without(self, source: SourceForm, reason: str) -> "PredictionFile":
        """The file with this source left out, for a reason that is shown to the user."""
        return replace(self, form=self.form.without(source, reason))


class Files(NamedTuple):
    """The files that were read, by their form. One of the two lists is empty."""

    predictions: list[PredictionFile]  # with a row for each item
    answers: list[AnswerFile]  # with a row for each answer


def named_paths(arguments: Sequence[str]) -> list[NamedPath]:
    """Parse the arguments, and give every file a name of its own."""
    parsed = [NamedPath.parse(argument) for argument in arguments]
    paths_by_name = defaultdict(list)
    for file in parsed:
        paths_by_name[file.name].append(file.path)

    names = []
    for file in parsed:
        namesakes = paths_by_name[file.name]
        if len(namesakes) == 1:
            names.append(file.name)
        elif file.is_named_by_user:
            raise InputError(f"the name {file.name!r} is given to two files; give each its own")
        else:
            names.append(_name_with_folders(file.path, namesakes))

    renamed = []
    for file, name in zip(parsed, numbered_apart(names), strict=True):  # a file may come twice
        renamed.append(replace(file, name=name))
    return renamed


def _name_with_folders(path: Path, namesakes: Sequence[Path]) -> str:
    """A file's path from the folder that it shares with all files of the same name."""
    folders = [other.absolute().parent for other in namesakes]
    path = path.absolute()
    with suppress(ValueError):  # folders on several drives have nothing in common
        path = path.relative_to(os.path.commonpath(folders))
    return path.as_posix()


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that has come before.

    >>> numbered_apart(["a", "b", "a"])
    ['a', 'b', 'a#2']
    """
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct


def read_files(
    origins: Sequence[NamedPath], options: ReadingOptions, learned: Sequence[Form | None]
) -> Files:
    """Read prediction files, or files that have a row for each answer.

    `learned` has, for each file, the form that its model's file had when a saved blend was learned,
    or None.
    """
    files = Files([], [])
    for origin, form in zip(origins, learned, strict=True):
        file = _read_file(origin, options, form)
        if isinstance(file, AnswerFile):
            files.answers.append(file)
        else:
            files.predictions.append(file)
    pa.default_memory_pool().release_unused()
    if files.answers and files.predictions:
        raise InputError(
            f"{files.answers[0].path} has a row for each answer, and {files.predictions[0].path} "
            "one for each item; write them in one form"
        )

    source_columns = []
    for file in files.predictions:
        source_columns += sorted(file.form.columns)
    for name in options.keep:
        ColumnLookup(source_columns, "the files, in --keep").require(name)
    return files


def _read_file(
    origin: NamedPath, options: ReadingOptions, learned: Form | None
) -> PredictionFile | AnswerFile:
    sheet = sheet_at(origin.path, options)
    columns = answer_columns(sheet, options, learned)
    if columns is not None:
        if origin.is_named_by_user:
            raise sheet.error(f"its sources are named in {columns.source!r}; remove {origin.name}=")
        return read_answers(sheet, columns, options)

    likely_ids = []
    if learned is not None:
        if learned.id_column is not None:
            likely_ids.append(learned.id_column)
        if options.logits:  # what the user says now outranks the learned form
            learned = None
        elif any(source.logits for source in learned.sources):
            options = replace(options, logits=True)

    table = table_of(sheet, origin.path, options, likely_ids)
    del sheet  # which holds the file's bytes
    form = recognise_form(table, options, learned)
    require_row_for_each_item(table, form, options)
    readers = {"scores": _read_scores, "probability": _read_probability, "labels": _read_labels}
    values = {}
    for source in form.sources:
        read_values = readers[source.kind]
        values[source] = read_values(table, source)
    return PredictionFile(origin, form, table.ids, len(table), values)


def _read_labels(table: PredictionTable, source: SourceForm) -> Array:
    """A column of labels as a one-hot array (row, label)."""
    labels = table.labels(source.columns[0])
    values = one_hot(labels.codes, len(labels.spellings))
    values[labels.codes < 0] = np.nan
    return values


def _read_probability(table: PredictionTable, source: SourceForm) -> Array:
    """A lone probability as an array (row, 2), with its complement first."""
    (column,) = source.columns
    probabilities = table.numbers(column)
    if source.logits:
        # This is the logistic function, in a form that cannot overflow.
        probabilities = 0.5 + 0.5 * np.tanh(probabilities / 2)
    outside = (probabilities < 0) | (probabilities > 1)
    if outside.any():
        row = int(outside.argmax())
        raise table.frame.error(
            f"{column!r} has {probabilities[row]:g} on {table.frame.describe_row(row)}; "
            "give probabilities from 0 to 1 and no other numbers, or add --logits"
        )
    return np.column_stack([1 - probabilities, probabilities])


def _read_scores(table: PredictionTable, source: SourceForm) -> Array:
    """Columns of scores as an array (row, column) in which each row sums to 1."""
    columns = [table.numbers(name) for name in source.columns]
    values = _column_stack(columns)
    totals = row_sums(values)[:, 0]
    rows_with_gaps = np.flatnonzero(np.isnan(totals))
    _require_whole_rows(table, source, values, rows_with_gaps)
    if source.logits:
        return softmax(values.clip(max=np.finfo(float).max / 2))  # infinity is certainty

    wrong = stray_rows(totals, len(source.columns))
    if np.nanmin(values) < 0:
        wrong |= (values < 0).any(axis=1)
    if wrong.any():
        row = int(wrong.argmax())
        raise table.frame.error(
            f"the scores on {table.frame.describe_row(row)} sum to {totals[row]:g} and the least "
            f"is {values[row].min():g}; give probabilities or masses, which are from 0 up and "
            "sum to 1, or add --logits"
        )
    values /= totals[:, None]
    return values


def _require_whole_rows(
    table: PredictionTable, source: SourceForm, values: Array, rows_with_gaps: Array
) -> None:
    """Refuse a row that has only some of its scores. A row may be empty altogether."""
    is_empty = np.isnan(values[rows_with_gaps]).all(axis=1)
    partly_filled = rows_with_gaps[~is_empty]
    if len(partly_filled):
        row = int(partly_filled[0])
        column = source.columns[np.isnan(values[row]).argmax()]
        raise table.frame.error(
            f"{column!r} is empty on {table.frame.describe_row(row)}; fill it in"
        )


def _column_stack(columns: Sequence[Array]) -> Array:
    """`np.column_stack`, in blocks of rows, which is faster on large tables."""
    values = np.empty((len(columns[0]), len(columns)))
    cells_per_row = min(len(columns), MOST_COLUMNS_COUNTED)
    for rows in row_blocks(len(values), cells_per_row, CACHED_CELLS):
        pieces = [column[rows] for column in columns]
        values[rows] = np.array(pieces).T
    return values
