"""Decisions as a prediction file: in mcs's own form, or in that of one of the inputs."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from mcs_cli.blending.classes import Source
from mcs_cli.blending.forms import Form
from mcs_cli.combine.labelling import Decision
from mcs_cli.core.arrays import row_blocks
from mcs_cli.core.threads import Mapper
from mcs_cli.data.features import ClassList
from mcs_cli.evidence.masses import singletons
from mcs_cli.io import decision_csv
from mcs_cli.io.sheet import is_unnamed

log = logging.getLogger(__name__)
BLOCK_CELLS = 2_000_000  # rows are decided in blocks of this size, to save memory
LEAST_CELLS_PER_ROW = 100  # a row's text takes room too, however few its supports are
BLOCKS_AHEAD = 8  # so that few pieces wait to be written

Decide = Callable[[slice], Decision]


class Tally:
    """Counts the rows that were hard to decide, over blocks that threads may add at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.rows = 0
        self.in_total_conflict = 0
        self.unanswered = 0

    def add(self, decision: Decision) -> None:
        with self._lock:
            self.rows += len(decision)
            self.in_total_conflict += decision.conflicts
            self.unanswered += int(decision.abstains.sum())

    def report(self) -> None:
        """Log the counts that are not 0."""
        if self.in_total_conflict:
            log.info(
                f"{self.in_total_conflict:,} row(s) were in total conflict, and are scored by mean "
                "support."
            )
        if self.unanswered:
            coverage = 1 - self.unanswered / self.rows
            log.info(f"No answer for {self.unanswered:,} row(s): coverage is {coverage:.2%}.")


def decision_blocks(rows: int, cells_per_row: int, all_at_once: bool) -> list[slice]:
    """The blocks in which rows are decided. A step that compares rows needs them `all_at_once`."""
    if all_at_once:
        return [slice(None)]
    return list(row_blocks(rows, max(cells_per_row, LEAST_CELLS_PER_ROW), BLOCK_CELLS))


def prediction_lines(
    ids: pa.Array, decide: Decide, blocks: Sequence[slice], mapper: Mapper, evidence: bool = False
) -> Iterator[bytes]:
    """Yield CSV in mcs's own form, a block at a time.

    A row on which the rule abstains has an empty prediction. With `evidence`, each row also has its
    conflict, belief and plausibility.
    """

    def block_as_csv(rows: slice) -> bytes:
        decision = decide(rows)
        classes = decision.class_list.names
        header = ["id", "prediction"]
        columns = [
            decision_csv.id_cells(ids[rows]),
            decision_csv.word_cells(decision.labels, classes),
        ]
        if decision.sets is not None:
            header.append("set")
            columns.append(decision_csv.set_cells(decision.sets, classes))

        header.extend(decision_csv.class_heading(name) for name in classes)
        numbers = [decision.scores]
        if evidence and decision.evidence is not None:
            header.append("conflict")
            numbers.append(np.nan_to_num(decision.evidence.conflict)[:, None])
            header.extend(f"belief({name})" for name in classes)
            numbers.append(decision.evidence.masses.belief())
            header.extend(f"plausibility({name})" for name in classes)
            numbers.append(decision.evidence.masses.plausibility())
        columns.append(decision_csv.share_cells(np.hstack(numbers)))

        lines = decision_csv.join_lines(columns)
        if rows == blocks[0]:
            return decision_csv.header_line(header) + lines
        return lines

    for start in range(0, len(blocks), BLOCKS_AHEAD):
        yield from mapper(block_as_csv, blocks[start : start + BLOCKS_AHEAD])


def lines_like_input(
    ids: pa.Array,
    decide: Decide,
    blocks: Sequence[slice],
    form: Form,
    source: Source,
    class_list: ClassList,
) -> Iterator[bytes]:
    """Yield CSV in the form of an input file, whose first source is `source`, a block at a time."""
    header, score_classes = _columns_like_input(form, source, class_list)
    if form.id_column is not None:
        header.insert(0, _id_header(form.id_column, form.has_header))
    yield decision_csv.header_line(header)
    for rows in blocks:
        decision = decide(rows)
        columns = []
        if form.id_column is not None:
            columns.append(decision_csv.id_cells(ids[rows]))
        if source.form.kind == "labels":
            columns.append(decision_csv.word_cells(decision.labels, class_list.names))
        else:
            columns.append(decision_csv.share_cells(decision.scores[:, score_classes]))
        yield decision_csv.join_lines(columns)


def _id_header(id_column: str, has_header: bool) -> str:
    if not has_header:
        return "id"
    return "" if is_unnamed(id_column) else id_column


def _columns_like_input(
    form: Form, source: Source, class_list: ClassList
) -> tuple[list[str], list[int]]:
    """The header of the fused columns, and the code of the class whose score each of them holds."""
    # In a file of several models, the header names those models and does not fit the fused column.
    keeps_header = form.has_header and len(form.sources) == 1
    input_header = list(source.form.columns)

    if source.form.kind == "labels":
        header = input_header if keeps_header else ["prediction"]
        return header, []

    if source.form.kind == "probability":
        if keeps_header:
            header = input_header
        elif source.is_assumed:
            header = ["prediction"]
        else:
            header = [f"prob_{class_list.names[source.lone_class]}"]
        return header, [source.lone_class]

    has_column_per_class = tuple(sorted(source.sets)) == singletons(len(class_list))
    if keeps_header and has_column_per_class:
        class_of_column = [singleton.bit_length() - 1 for singleton in source.sets]
        return input_header, class_of_column
    header = [decision_csv.class_heading(name) for name in class_list.names]
    return header, list(range(len(class_list)))
