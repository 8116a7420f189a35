"""Reading new rows for a saved model, and predicting them."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending.submission import Submission
from mcs_cli.blending.writing import (
    Tally,
    decision_blocks,
    lines_in_layout,
    prediction_lines,
    warn_of_hidden_decision,
)
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.spared_inputs import STDIN
from mcs_cli.core.threads import threads
from mcs_cli.core.words import counted
from mcs_cli.data.features import Features
from mcs_cli.data.frame import ColumnLookup, Frame
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Format
from mcs_cli.io import ids as row_ids
from mcs_cli.io.like_training import open_like_training, read_like_training
from mcs_cli.io.reading import suffix_of
from mcs_cli.io.sheet import Sheet, Stored
from mcs_cli.system.model_file import SavedModel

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
        elif argument == "-":
            tables.append(STDIN)
        else:
            tables.append(Path(argument))
    if len(tables) > 1:
        remedy = "give a view's file as NAME=FILE" if schema.views else "give one"
        raise InputError(f"{len(tables)} tables are given to predict; {remedy}")
    arrays_last = sorted(view_files.values(), key=lambda file: suffix_of(file) == ".npy")
    return [*tables, *arrays_last][0], view_files


@dataclass(frozen=True, eq=False)
class NewRows:
    """A file's rows, read as a model's training table was."""

    path: Path
    features: Features
    ids: pa.Array
    has_ids: bool  # if not, the rows are numbered from 1


def read_rows(
    model: SavedModel,
    path: Path,
    layout: Format,
    id_column: str | None,
    view_files: Mapping[str, Path] | None = None,
    sample: Submission | None = None,
) -> NewRows:
    """Read a file's rows. Their ids are in `id_column`, or else in the column that seems likely."""
    schema = model.schema
    sheet = open_like_training(path, layout, schema, model.system.class_list.names, view_files)
    id_column = _find_id_column(sheet.lookup(), schema, id_column, sample)
    text_columns = schema.spelt
    if id_column:
        text_columns.append(id_column)
    columns = sheet.columns(text_columns)
    features = features_for(model, sheet, columns, layout)
    if id_column:
        return NewRows(path, features, row_ids.as_ids(columns[id_column]), has_ids=True)
    return NewRows(path, features, row_ids.row_number_ids(len(features)), has_ids=False)


def features_for(
    model: SavedModel, sheet: Sheet, columns: Mapping[str, Stored], layout: Format
) -> Features:
    """The model's features, from the columns of a sheet that was opened like its training table."""
    schema = model.schema
    frame = sheet.frame({name: columns[name] for name in schema.names})
    log.info("\n  ".join([f"Read {sheet.path}: {len(frame):,} rows", *sheet.notes]))
    values = read_like_training(frame, layout, schema)
    features = schema.features(values)
    _warn_of_empty_rows(sheet.path, frame, features)
    if model.system.wants_raw:
        return replace(features, raw=schema.as_dataframe(values))
    return features


def predict_as_csv(model: SavedModel, new: NewRows, sample: Submission | None) -> Iterator[bytes]:
    """Yield the model's predictions as pieces of CSV, in mcs's own form or in the sample's."""
    system = model.system
    ids = new.ids
    order = np.arange(len(ids))
    layout = None
    if sample is not None:
        declared = None if model.training is None else model.training.declared_positive
        layout = sample.layout(system.class_list, declared)
        order = sample.order_of(ids, not new.has_ids, new.path)
        if sample.ids is not None:
            ids = sample.ids
        warn_of_hidden_decision(layout, system.fitted.combiner)

    cells_per_row = len(system.members) * len(system.class_list)
    blocks = decision_blocks(len(ids), cells_per_row, all_at_once=system.fitted.by_batch)
    tally = Tally()

    def decide(rows: slice) -> Decision:
        decision = system.predict(new.features.rows(order[rows]))
        tally.add(decision)
        return decision

    jobs = -1 if len(blocks) > 1 else None
    with threads(jobs) as mapper:
        if layout is None:
            yield from prediction_lines(ids, decide, blocks, mapper)
        else:
            yield from lines_in_layout(ids, decide, blocks, mapper, layout)
    tally.report()


def _find_id_column(
    header: ColumnLookup, schema: Schema, requested: str | None, sample: Submission | None
) -> str | None:
    """The requested column, the sample's, or `id` or the training table's unless a feature."""
    if requested:
        return header.require(requested)
    if requested == "":  # --id "" asks for numbered rows
        return None
    if sample is not None and sample.id_column and sample.has_header:
        column = header.find(sample.id_column)
        if column:
            return column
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
