"""Lining up the rows of several files, by id or else by position."""

import logging
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from mcs_cli.blending.files import PredictionFile
from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.threads import Mapper
from mcs_cli.io import ids as row_ids
from mcs_cli.io.arrow import arrow_numbers

log = logging.getLogger(__name__)


def line_up(files: Sequence[PredictionFile], mapper: Mapper) -> tuple[pa.Array, list[Array]]:
    """The ids of all files, and for each file the positions (row,) of its rows among those ids.

    The ids are in the first file's order, followed by those that only other files have.
    """
    if any(file.ids is None for file in files):
        return _by_position(files)
    return _by_id(files, mapper)


def _by_id(files: Sequence[PredictionFile], mapper: Mapper) -> tuple[pa.Array, list[Array]]:
    first = files[0]
    row_ids.require_distinct(first.ids, None, first.path)

    def locate_in_first(file: PredictionFile) -> Array:
        return row_ids.locate(file.ids, first.ids)

    positions_in_first = list(mapper(locate_in_first, files))
    ids: pa.Array = first.ids
    positions_by_file = []
    for file, positions in zip(files, positions_in_first, strict=True):
        is_new = positions < 0
        if is_new.all():
            raise InputError(
                f"{file.path} shares no id with {first.path}; name their id column with --id"
            )
        if is_new.any():
            row_ids.require_distinct(file.ids, None, file.path)
            ids, positions = append_new_ids(ids, file.ids)
        row_ids.require_distinct(file.ids, positions, file.path)
        positions_by_file.append(positions)
    return ids, positions_by_file


def append_new_ids(ids: pa.Array, file_ids: pa.Array) -> tuple[pa.Array, Array]:
    """The ids followed by a file's new ones, and the positions of all the file's ids among them."""
    positions = row_ids.locate(file_ids, ids)
    new_rows = np.flatnonzero(positions < 0)
    positions[new_rows] = len(ids) + np.arange(len(new_rows))
    new_ids = file_ids.take(arrow_numbers(new_rows))
    return pa.concat_arrays([ids, new_ids]), positions


def _by_position(files: Sequence[PredictionFile]) -> tuple[pa.Array, list[Array]]:
    first = files[0]
    for file in files:
        if file.rows != first.rows:
            raise InputError(
                f"{file.path} has {file.rows:,} rows and {first.path} {first.rows:,}, and a file "
                "without ids is joined by position; give all files ids, or equal lengths"
            )
    positions = np.arange(first.rows)
    id_columns = [file.ids for file in files if file.ids is not None]
    for other in id_columns[1:]:
        if (row_ids.locate(other, id_columns[0]) != positions).any():
            raise InputError(
                "some files have no ids, and the others differ in order; give all files ids"
            )
    log.info("Joined the rows by position, as not every file has ids.")
    ids = id_columns[0] if id_columns else row_ids.row_number_ids(first.rows)
    return ids, [positions] * len(files)
