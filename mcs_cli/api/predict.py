"""Reading new rows for a saved model, and predicting them."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.blending.submission import Submission
from mcs_cli.blending.writing import (
    FurtherCells,
    Tally,
    decision_blocks,
    lines_in_layout,
    prediction_lines,
    warn_of_hidden_decision,
)
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError, unknown_name
from mcs_cli.core.spared_inputs import STDIN
from mcs_cli.core.threads import threads
from mcs_cli.core.words import counted
from mcs_cli.data.features import Features
from mcs_cli.data.frame import ColumnLookup, Frame
from mcs_cli.data.profile import Profile
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Format
from mcs_cli.data.texts import gaps_of
from mcs_cli.io import decision_csv
from mcs_cli.io import ids as row_ids
from mcs_cli.io.like_training import open_like_training, read_like_training
from mcs_cli.io.reading import suffix_of
from mcs_cli.io.sheet import Sheet, Stored
from mcs_cli.system.explanation import Explainer
from mcs_cli.system.model_file import SavedModel
from mcs_cli.system.system import LEAST_CELLS_PER_ROW

log = logging.getLogger(__name__)
EXPLAINED_ROW_CELLS = 1000  # explaining is slow, so smaller blocks share it among the cores


def files_to_predict(
    arguments: Sequence[str], views: Collection[str]
) -> tuple[Path, dict[str, Path]]:
    """The main table and each view's file, from arguments such as `new.csv` and `radar=r.npy`.

    Without a main table, the first view's that is one stands for it.
    """
    tables = []
    view_files = {}
    for argument in arguments:
        view, sign, file = argument.partition("=")
        if sign and view in views:
            view_files[view] = Path(file)
        elif sign and views and not Path(argument).exists():
            raise unknown_name("view", view, views)
        elif argument == "-":
            tables.append(STDIN)
        else:
            tables.append(Path(argument))
    if len(tables) > 1:
        remedy = "give a view's file as NAME=FILE" if views else "give one"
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
    ids = row_ids.as_ids(columns[id_column]) if id_column else None
    values = take_values(schema, sheet, columns, layout)
    del sheet, columns  # which hold the file's bytes, and any other columns
    features = features_for(model, values)
    if ids is None:
        return NewRows(path, features, row_ids.row_number_ids(len(features)), has_ids=False)
    return NewRows(path, features, ids, has_ids=True)


def take_values(
    schema: Schema, sheet: Sheet, columns: dict[str, Stored], layout: Format
) -> list[Array]:
    """The values of the schema's columns, which are taken out of a sheet's stored `columns`.

    Each is freed once it is converted, so that a large table is never held twice.
    """
    parts = []
    for name in schema.names:
        parts.append(sheet.frame({name: columns.pop(name)}))
        pa.default_memory_pool().release_unused()
    frame = Frame.side_by_side(parts)
    log.info("\n  ".join([f"Read {sheet.path}: {len(frame):,} rows", *sheet.notes]))
    values = read_like_training(frame, layout, schema)
    _warn_of_empty_rows(frame, values)
    return values


def features_for(model: SavedModel, values: list[Array]) -> Features:
    """The model's features, from the values of its schema's columns."""
    features = model.schema.features(values)
    if model.system.wants_raw:
        return replace(features, raw=model.schema.as_dataframe(values))
    return features


def predict_as_csv(
    model: SavedModel, new: NewRows, sample: Submission | None, explains: bool = False
) -> Iterator[bytes]:
    """Yield the model's predictions as pieces of CSV, in mcs's own form or in the sample's.

    If it `explains`, mcs's own form also has each member's answer and the reasons.
    """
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

    cells_per_row = max(len(system.members) * len(system.class_list), LEAST_CELLS_PER_ROW)
    explanation = None
    if explains:
        explanation = _explaining(model, new.features)
        cells_per_row = max(cells_per_row, EXPLAINED_ROW_CELLS)
    blocks = decision_blocks(len(ids), cells_per_row, all_at_once=system.fitted.by_batch)
    tally = Tally()

    def decide(rows: slice) -> Decision:
        decision = system.predict(new.features.rows(order[rows]))
        tally.add(decision)
        return decision

    jobs = -1 if len(blocks) > 1 else None
    with threads(jobs) as mapper:
        if layout is None:
            yield from prediction_lines(ids, decide, blocks, mapper, further=explanation)
        else:
            yield from lines_in_layout(ids, decide, blocks, mapper, layout)
    tally.report()


def _explaining(model: SavedModel, features: Features) -> FurtherCells:
    """The function that gives the cells which explain a stretch of these rows."""
    system = model.system
    if model.training is None:
        log.info("This model is too old to know its columns' typical values, so this file's serve.")
        profile = Profile.of(features)
    else:
        profile = model.training.profile
    explainer = Explainer(system, model.schema, profile)

    def cells_of(rows: slice) -> dict[str, pa.Array]:
        explanation = explainer.explain(features.rows(rows))
        cells = {}
        for name, votes in zip(system.member_names(), explanation.votes, strict=True):
            cells[f"member({name})"] = decision_csv.word_cells(votes, system.class_list.names)
        for place, columns in enumerate(explanation.columns):
            cells[f"reason({place + 1})"] = decision_csv.word_cells(columns, model.schema.names)
            cells[f"effect({place + 1})"] = decision_csv.number_cells(explanation.effects[place])
        return cells

    return cells_of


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


def _warn_of_empty_rows(frame: Frame, values: list[Array]) -> None:
    is_empty = np.ones(len(frame), bool)
    for column in values:
        is_empty &= gaps_of(column)
    empty = np.flatnonzero(is_empty)
    if len(empty):
        log.warning(
            f"in {frame.origin}, {counted(len(empty), 'row')} without any value, the first on "
            f"{frame.describe_row(int(empty[0]))}, got an answer all the same"
        )
