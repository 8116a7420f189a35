"""Reading a table that has a row for each answer."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.blending.answer_columns import REMEDY, AnswerColumns
from mcs_cli.blending.forms import Form
from mcs_cli.blending.source_forms import of_labels
from mcs_cli.blending.table import PredictionTable, ReadingOptions
from mcs_cli.core.arrays import Array
from mcs_cli.core.words import counted, listing
from mcs_cli.data.frame import TextColumn
from mcs_cli.io.arrow import arrow_numbers, to_numpy
from mcs_cli.io.ids import as_ids
from mcs_cli.io.sheet import Sheet

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class AnswerFile:
    """The rows of a table that hold an answer."""

    path: Path
    form: Form
    items: pa.Array
    sources: pa.Array
    labels: TextColumn
    about_items: dict[str, TextColumn]  # the columns of true classes and of groups, if it has them


def read_answers(sheet: Sheet, columns: AnswerColumns, options: ReadingOptions) -> AnswerFile:
    """Read these columns, and log how they were taken. An empty answer is no answer."""
    _refuse_other_forms_options(sheet, options)
    # Items and sources are read as text, so that 01 and 1 stay apart.
    stored = sheet.columns([columns.item, columns.source])
    about_items = {}  # the name that the user typed, by the column's
    for declared in (options.target, options.group):
        column = sheet.lookup().find(declared or "")
        if declared and column is not None and column not in (columns.answer, columns.source):
            about_items[column] = declared
    frame = sheet.frame({name: stored[name] for name in (columns.answer, *about_items)})
    table = PredictionTable(frame, None, columns.item, options.layout)
    if table.holds_fractions(columns.answer):
        raise sheet.error(
            f"{columns.answer!r} holds fractions, but an answer must be a class; round them, "
            "or give a column for each model"
        )
    source_form = of_labels(table, columns.answer, REMEDY)
    labels = table.labels(columns.answer)
    answered = np.flatnonzero(labels.codes >= 0)

    for note in sheet.notes:
        log.info(f"{sheet.path}: {note}.")
    unused = [name for name in sheet.names if name not in (*columns, *about_items)]
    log.info(f"{sheet.path}: {_describe(columns, unused, len(table) - len(answered))}.")
    return AnswerFile(
        sheet.path,
        Form(columns.item, (source_form,), source_column=columns.source),
        _names_on(answered, as_ids(stored[columns.item]), columns.item, sheet),
        _names_on(answered, as_ids(stored[columns.source]), columns.source, sheet),
        TextColumn(labels.codes[answered], labels.spellings),
        {declared: table.labels(name)[answered] for name, declared in about_items.items()},
    )


def _refuse_other_forms_options(sheet: Sheet, options: ReadingOptions) -> None:
    given = {"--id": options.id_column, "--logits": options.logits, "--keep": options.keep}
    for option, value in given.items():
        if value:
            raise sheet.error(
                f"it has a row for each answer, on which {option} has no effect; remove it"
            )


def _names_on(rows: Array, names: pa.Array, column: str, sheet: Sheet) -> pa.Array:
    """A column's names on these rows, none of which may be empty."""
    names = names.take(arrow_numbers(rows))
    lengths = to_numpy(pc.binary_length(names), np.int32)
    if not lengths.all():
        row = sheet.describe_row(int(rows[lengths.argmin()]))
        raise sheet.error(f"{column!r} is empty on {row}; fill it in")
    return names


def _describe(columns: AnswerColumns, unused: list[str], empty_rows: int) -> str:
    """Tell the user what each column was taken for."""
    phrases = [
        f"a row for each answer, with items in {columns.item!r}, sources in {columns.source!r} "
        f"and answers in {columns.answer!r}"
    ]
    if unused:
        phrases.append(f"left out {listing([repr(name) for name in unused], 6)}")
    if empty_rows:
        phrases.append(f"left out {counted(empty_rows, 'row')} without an answer")
    return "; ".join(phrases)
