"""What names the rows of a training table: a column of its own, or else their numbers."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcs_cli.data.dataset import Dataset
from mcs_cli.data.frame import Cells, ColumnLookup, Frame, TextColumn, gap_mask
from mcs_cli.data.roles import ID_NAME
from mcs_cli.io.sheet import is_unnamed

if TYPE_CHECKING:
    import pyarrow as pa


class TrainingIds(NamedTuple):
    """An id for each row of a dataset, and the heading to write them under."""

    heading: str
    cells: Cells

    @classmethod
    def of(cls, dataset: Dataset, frame: Frame) -> "TrainingIds":
        """The ids of a dataset that was read from this frame. Rows are numbered as in the file."""
        names = [name for name in dataset.unused if ID_NAME.fullmatch(name)]
        if dataset.schema.identifier is not None:
            names.append(dataset.schema.identifier)
        for name in sorted(names, key=is_unnamed):  # a leftover index gives way to a real id
            if _tells_rows_apart(frame.columns[name]):
                return cls("id" if is_unnamed(name) else name, frame.columns[name])

        has_other_ids = ColumnLookup(frame.columns, frame.origin).find("id") is not None
        positions = np.arange(len(frame)) if frame.positions is None else frame.positions
        return cls("row_id" if has_other_ids else "id", positions + 1.0)

    def as_text(self) -> "pa.Array":
        from mcs_cli.io.ids import as_ids

        return as_ids(self.cells)


def _tells_rows_apart(cells: Cells) -> bool:
    if gap_mask(cells).any():
        return False
    distinct = cells.spellings if isinstance(cells, TextColumn) else np.unique(cells)
    return len(distinct) == len(cells)
