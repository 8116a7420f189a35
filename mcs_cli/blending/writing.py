"""Decisions as a prediction file: in mcs's own form, or laid out like another file."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from mcs_cli.blending.classes import Source
from mcs_cli.blending.forms import Form
from mcs_cli.combine.combiner import Combiner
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
# For a stretch of the rows, further columns of finished cells by their headings.
FurtherCells = Callable[[slice], dict[str, pa.Array]]


class OutputColumn(NamedTuple):
    """A column of a file that is laid out like another."""

    heading: str
    holds: Literal["id", "label", "score"]
    class_code: int = -1  # whose score it holds


class Layout(NamedTuple):
    """The columns to write, and how to spell each class."""

    columns: list[OutputColumn]
    labels: list[str]
    has_header: bool = True

    @property
    def has_labels(self) -> bool:
        return any(column.holds == "label" for column in self.columns)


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
    ids: pa.Array,
    decide: Decide,
    blocks: Sequence[slice],
    mapper: Mapper,
    evidence: bool = False,
    further: FurtherCells | None = None,
    id_heading: str = "id",
) -> Iterator[bytes]:
    """Yield CSV in mcs's own form, a block at a time.

    A row on which the rule abstains has an empty prediction. With `evidence`, each row also has its
    conflict, belief and plausibility.
    """

    def block_as_csv(rows: slice) -> bytes:
        decision = decide(rows)
        classes = decision.class_list.names
        header = [id_heading, "prediction"]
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
        if further is not None:
            further_cells = further(rows)
            header.extend(further_cells)
            columns.extend(further_cells.values())

        lines = decision_csv.join_lines(columns)
        if rows == blocks[0]:
            return decision_csv.header_line(header) + lines
        return lines

    return _written_ahead(block_as_csv, blocks, mapper)


def lines_in_layout(
    ids: pa.Array, decide: Decide, blocks: Sequence[slice], mapper: Mapper, layout: Layout
) -> Iterator[bytes]:
    """Yield CSV with the layout's columns, a block at a time."""

    def block_as_csv(rows: slice) -> bytes:
        decision = decide(rows)
        cells = []
        for column in layout.columns:
            if column.holds == "id":
                cells.append(decision_csv.id_cells(ids[rows]))
            elif column.holds == "label":
                cells.append(decision_csv.word_cells(decision.labels, layout.labels))
            else:
                cells.append(decision_csv.share_cells(decision.scores[:, [column.class_code]]))
        return decision_csv.join_lines(cells)

    if layout.has_header:
        yield decision_csv.header_line([column.heading for column in layout.columns])
    yield from _written_ahead(block_as_csv, blocks, mapper)


def warn_of_hidden_decision(layout: Layout, combiner: Combiner) -> None:
    """Warn if the steps have a threshold or sets, and the layout has no column to show them."""
    decider = combiner.decider
    if decider is not None and not layout.has_labels:
        log.warning("the form that is asked for holds only scores, so no threshold or set shows")
    elif decider is not None and decider.coverage is not None:
        log.warning("the form that is asked for has no column for the sets")


def _written_ahead(
    block_as_csv: Callable[[slice], bytes], blocks: Sequence[slice], mapper: Mapper
) -> Iterator[bytes]:
    for start in range(0, len(blocks), BLOCKS_AHEAD):
        yield from mapper(block_as_csv, blocks[start : start + BLOCKS_AHEAD])


def layout_like_input(form: Form, source: Source, class_list: ClassList) -> Layout:
    """The layout of an input file, whose first source is `source`."""
    columns = []
    if form.id_column is not None:
        columns.append(OutputColumn(_id_header(form.id_column, form.has_header), "id"))
    header, score_classes = _columns_like_input(form, source, class_list)
    if source.form.kind == "labels":
        columns.append(OutputColumn(header[0], "label"))
    else:
        for heading, code in zip(header, score_classes, strict=True):
            columns.append(OutputColumn(heading, "score", code))
    return Layout(columns, class_list.names)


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
