"""Decisions as a prediction file: in mcs's own form, or in that of one of the inputs."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from mcs_cli.blending.classes import Source
from mcs_cli.blending.forms import Form
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import row_blocks
from mcs_cli.core.threads import Mapper
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import singletons
from mcs_cli.io import decision_csv as cells
from mcs_cli.io.sheet import is_unnamed

log = logging.getLogger(__name__)
BLOCK_CELLS = 2_000_000
BLOCKS_AHEAD = 8  # so that few pieces wait to be written

Decide = Callable[[slice], Decision]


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


def blocks_of(rows: int, cells_per_row: int, whole: bool) -> list[slice]:
    """The rows in blocks that are decided one at a time, unless they are needed `whole`."""
    if whole:
        return [slice(None)]
    return list(row_blocks(rows, max(cells_per_row, 100), BLOCK_CELLS))


def prediction_lines(
    ids: pa.Array, decide: Decide, blocks: Sequence[slice], evidence: bool, mapper: Mapper
) -> Iterator[bytes]:
    """mcs's own form, in pieces. A row on which the rule abstains has an empty prediction."""

    def piece(rows: slice) -> bytes:
        decision = decide(rows)
        classes = decision.class_list.names
        header = ["id", "prediction"]
        columns = [cells.id_cells(ids[rows]), cells.words_at(decision.labels, classes)]
        if decision.sets is not None:
            header.append("set")
            columns.append(cells.set_cells(decision.sets, classes))

        header.extend(map(cells.column_of, classes))
        numbers = [decision.scores]
        if evidence and decision.evidence is not None:
            header.append("conflict")
            numbers.append(np.nan_to_num(decision.evidence.conflict)[:, None])
            header.extend(f"belief({name})" for name in classes)
            numbers.append(decision.evidence.masses.belief())
            header.extend(f"plausibility({name})" for name in classes)
            numbers.append(decision.evidence.masses.plausibility())
        columns.append(cells.share_cells(np.hstack(numbers)))

        if rows.start:
            return cells.lines(columns)
        return cells.header_line(header) + cells.lines(columns)

    for start in range(0, len(blocks), BLOCKS_AHEAD):
        yield from mapper(piece, blocks[start : start + BLOCKS_AHEAD])


def lines_in_form(
    ids: pa.Array,
    decide: Decide,
    blocks: Sequence[slice],
    form: Form,
    source: Source,
    class_list: ClassList,
) -> Iterator[bytes]:
    """The form of an input file, whose first source is `source`, in pieces."""
    header, classes = _columns_like(form, source, class_list)
    if form.id_column is not None:
        header.insert(0, _id_header(form.id_column, form.has_header))
    yield cells.header_line(header)
    for rows in blocks:
        decision = decide(rows)
        columns = []
        if form.id_column is not None:
            columns.append(cells.id_cells(ids[rows]))
        if source.form.kind == "labels":
            columns.append(cells.words_at(decision.labels, class_list.names))
        else:
            columns.append(cells.share_cells(decision.scores[:, classes]))
        yield cells.lines(columns)


def _id_header(id_column: str, has_header: bool) -> str:
    if not has_header:
        return "id"
    return "" if is_unnamed(id_column) else id_column


def _columns_like(form: Form, source: Source, class_list: ClassList) -> tuple[list[str], list[int]]:
    """The header of the fused columns, and the class whose score each of them holds."""
    keeps_header = form.has_header and len(form.sources) == 1
    if source.form.kind == "labels":
        return list(source.form.columns) if keeps_header else ["prediction"], []
    if source.form.kind == "probability":
        if keeps_header:
            return list(source.form.columns), [source.lone_class]
        if source.is_assumed:
            return ["prediction"], [source.lone_class]
        return [f"prob_{class_list.names[source.lone_class]}"], [source.lone_class]
    if keeps_header and tuple(sorted(source.sets)) == singletons(len(class_list)):
        return list(source.form.columns), [focal.bit_length() - 1 for focal in source.sets]
    return [cells.column_of(name) for name in class_list.names], list(range(len(class_list)))
