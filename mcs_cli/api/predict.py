"""Reading new rows for a saved model, and predicting them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending.writing import Tally, decision_blocks, prediction_lines
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.threads import threads
from mcs_cli.core.words import counted
from mcs_cli.data.features import Features
from mcs_cli.data.frame import ColumnLookup, Frame
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Format
from mcs_cli.io import ids as row_ids
from mcs_cli.io.like_training import open_like_training, read_like_training
from mcs_cli.io.reading import suffix_of
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import System

log = logging.getLogger(__name__)


def files_to_predict(arguments: Sequence[str], schema: Schema) -> tuple[Path, dict[str, Path]]:
    """The main table and each view's file, from arguments such as `new.csv` and `radar=r.npy`.

    Without a main table, the first view's that is one stands for it.
    """
    tables = []
    view_files = {}
    for argument in arguments:
        view, sign, file = argument.partition("=")
        if sign and view in schema.views:
            view_files[view] = Path(file)
        elif sign and schema.views and not Path(argument).exists():
            raise unknown_name("view", view, schema.views)
        else:
            tables.append(Path(argument))
    if len(tables) > 1:
        remedy = "give a view's file as NAME=FILE" if schema.views else "give one"
        raise InputError(f"{len(tables)} tables are given to predict; {remedy}")
    arrays_last = sorted(view_files.values(), key=lambda file: suffix_of(file) == ".npy")
    return [*tables, *arrays_last][0], view_files


def read_rows(
    model: SavedModel,
    path: Path,
    layout: Format,
    id_column: str | None,
    view_files: Mapping[str, Path] | None = None,
) -> tuple[pa.Array, Features]:
    """The ids and the features of a file's rows, read as the model's training table was.

    Without an id column, the rows are numbered from 1.
    """
    schema = model.schema
    sheet = open_like_training(path, layout, schema, model.system.class_list.names, view_files)
    id_column = _find_id_column(sheet.lookup(), schema, id_column)
    text_columns = schema.spelt
    if id_column:
        text_columns.append(id_column)
    columns = sheet.columns(text_columns)
    frame = sheet.frame({name: columns[name] for name in schema.names})
    log.info("\n  ".join([f"Read {path}: {len(frame):,} rows", *sheet.notes]))

    values = read_like_training(frame, layout, schema)
    features = schema.features(values)
    _warn_of_empty_rows(path, frame, features)
    if model.system.wants_raw:
        features = replace(features, raw=schema.as_dataframe(values))

    if id_column:
        return row_ids.as_ids(columns[id_column]), features
    return row_ids.row_number_ids(len(frame)), features


def predict_as_csv(system: System, ids: pa.Array, features: Features) -> Iterator[bytes]:
    """Yield the system's predictions as pieces of a CSV file, a block of rows at a time."""
    cells_per_row = len(system.members) * len(system.class_list)
    blocks = decision_blocks(len(ids), cells_per_row, all_at_once=system.fitted.by_batch)
    tally = Tally()

    def decide(rows: slice) -> Decision:
        decision = system.predict(features.rows(rows))
        tally.add(decision)
        return decision

    jobs = -1 if len(blocks) > 1 else None
    with threads(jobs) as mapper:
        yield from prediction_lines(ids, decide, blocks, mapper)
    tally.report()


def _find_id_column(header: ColumnLookup, schema: Schema, requested: str | None) -> str | None:
    """The requested column, or else `id` or the training table's id column, unless a feature."""
    if requested:
        return header.require(requested)
    if requested == "":  # --id "" asks for numbered rows
        return None
    for name in ("id", schema.identifier):
        column = header.find(name) if name else None
        if column and column not in schema.names:
            return column
    return None


def _warn_of_empty_rows(path: Path, frame: Frame, features: Features) -> None:
    empty = np.flatnonzero(np.isnan(features.values).all(axis=1))
    if len(empty):
        log.warning(
            f"in {path}, {counted(len(empty), 'row')} without any value, the first on "
            f"{frame.describe_row(int(empty[0]))}, got an answer all the same"
        )
