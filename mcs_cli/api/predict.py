"""Applying a saved model to a file, and writing decisions as CSV."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from mcs_cli.combine.decision import Decision
from mcs_cli.core.arrays import row_blocks
from mcs_cli.core.threads import Mapper
from mcs_cli.core.words import counted
from mcs_cli.data.features import Features
from mcs_cli.data.source import Format
from mcs_cli.io import ids as row_ids
from mcs_cli.io import loading
from mcs_cli.io import prediction_file as cells
from mcs_cli.system.model_file import SavedModel

log = logging.getLogger(__name__)


@dataclass
class Tally:
    """Counts the rows that were hard to decide, over blocks."""

    counts: list[tuple[int, int, int]] = field(default_factory=list)

    def counted(self, decision: Decision) -> Decision:
        self.counts.append((len(decision), decision.conflicts, int(decision.silent.sum())))
        return decision

    def report(self) -> None:
        rows, conflicts, silent = np.sum(self.counts, axis=0).tolist()
        if conflicts:
            log.info(
                f"{conflicts:,} row(s) were in total conflict, and are scored by mean support."
            )
        if silent:
            log.info(f"No answer for {silent:,} row(s): coverage is {1 - silent / rows:.2%}.")


def read_rows(
    model: SavedModel, path: Path, form: Format, id_column: str | None
) -> tuple[pa.Array, Features]:
    """Rows keep their ids if the file has them, and are otherwise numbered from 1."""
    schema = model.schema
    sheet = loading.open_like(path, form, schema, model.system.class_list.names)
    lookup = sheet.lookup()
    if id_column is None:
        found = (lookup.find(name) for name in ("id", schema.identifier) if name)
        id_column = next((name for name in found if name and name not in schema.names), None)
    id_column = id_column and lookup.require(id_column)
    columns = sheet.columns([*schema.nominal, *filter(None, [id_column])])
    frame = sheet.frame({name: columns[name] for name in schema.names})
    log.info("\n  ".join([f"Read {path}: {len(frame):,} rows", *sheet.notes]))
    values = loading.read_like(frame, form, schema)
    features = schema.features(values)
    if len(empty := np.flatnonzero(np.isnan(features.values).all(axis=1))):
        log.warning(
            f"in {path}, {counted(len(empty), 'row')} without any value, the first on "
            f"{frame.place(int(empty[0]))}, got an answer all the same"
        )
    if model.system.wants_raw:
        features = replace(features, raw=schema.as_dataframe(values))
    return row_ids.ids_of(columns[id_column]) if id_column else row_ids.numbered(
        len(frame)
    ), features


def blocks_of(rows: int, cells_per_row: int, whole: bool) -> list[slice]:
    return [slice(None)] if whole else [*row_blocks(rows, max(cells_per_row, 100), 2_000_000)]


def prediction_lines(
    ids: pa.Array,
    decide: Callable[[slice], Decision],
    blocks: Sequence[slice],
    evidence: bool,
    mapper: Mapper,
) -> Iterator[bytes]:
    """The file in pieces. A row on which the rule abstains has an empty prediction."""

    def piece(rows: slice) -> bytes:
        decision = decide(rows)
        classes = decision.class_list.names
        header, numbers = [*map(cells.column_of, classes)], [decision.scores]
        if evidence and (combined := decision.evidence):
            header += [
                "conflict",
                *(f"{kind}({name})" for kind in ("belief", "plausibility") for name in classes),
            ]
            numbers += [
                np.nan_to_num(combined.conflict)[:, None],
                combined.masses.belief(),
                combined.masses.plausibility(),
            ]
        columns = [cells.id_cells(ids[rows]), cells.words_at(decision.labels, classes)]
        if decision.sets is not None:
            header, columns = ["set", *header], [*columns, cells.set_cells(decision.sets, classes)]
        opening = b"" if rows.start else cells.header_line(["id", "prediction", *header])
        return opening + cells.lines([*columns, cells.share_cells(np.hstack(numbers))])

    for start in range(0, len(blocks), 8):  # so that few pieces wait to be written
        yield from mapper(piece, blocks[start : start + 8])
