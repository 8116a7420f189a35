"""The ids of rows, kept as Arrow's text so that a million are joined quickly."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.core.words import without_formula_guard
from mcs_cli.data.copies import first_of_each
from mcs_cli.data.frame import TextColumn, as_text_column
from mcs_cli.data.spelling import match_spellings
from mcs_cli.io.arrow import arrow_numbers, cells_from_arrow, texts_by_code, to_numpy
from mcs_cli.io.sheet import Stored

INT64_DIGITS = 18  # any number of this many digits fits
DENSE_SPAN = 4  # ids whose range is at most this many times their count are looked up in a table


def as_ids(column: Stored) -> pa.Array:
    """A column of any type as ids, which are text."""
    if isinstance(column, np.ndarray | TextColumn):
        words = as_text_column(column)
        return texts_by_code(words.codes, words.spellings)
    if pa.types.is_string(column.type) or pa.types.is_integer(column.type):
        return pc.utf8_trim_whitespace(column.cast(pa.string()).combine_chunks())
    return as_ids(cells_from_arrow(column))


def row_number_ids(count: int) -> pa.Array:
    """The ids 1, 2, ... for rows that have none."""
    return arrow_numbers(np.arange(1, count + 1)).cast(pa.string())


def locate(ids: pa.Array, among: pa.Array) -> Array:
    """Where each id is among the others, or -1. Spellings such as 1 and 1.0 are one id."""
    if ids.equals(among):
        return np.arange(len(ids))
    id_numbers = _as_whole_numbers(ids)
    among_numbers = _as_whole_numbers(among)
    if id_numbers is None or among_numbers is None:
        places = _places_by_hash(ids, among)
    else:
        places = _places_of_numbers(id_numbers, among_numbers)

    # Only the ids that are left over on both sides need the slow comparison of spellings.
    unmatched = np.flatnonzero(places < 0)
    times_matched = np.bincount(places + 1, minlength=len(among) + 1)[1:]
    free = np.flatnonzero(times_matched == 0)
    if len(free) and len(unmatched):
        alike = match_spellings(_texts(among, free), _texts(ids, unmatched))
        places[unmatched] = np.where(alike < 0, -1, free[alike])
    return places


def _places_by_hash(ids: pa.Array, among: pa.Array) -> Array:
    return to_numpy(pc.index_in(ids, among), np.int32, -1).astype(int)


def _places_of_numbers(ids: pa.Array, among: pa.Array) -> Array:
    """Where each number first is among the others, or -1. Most ids just count the rows."""
    wanted = to_numpy(ids, np.int64)
    known = to_numpy(among, np.int64)
    lowest = min(wanted.min(), known.min())
    span = max(wanted.max(), known.max()) - lowest + 1
    if span > DENSE_SPAN * len(known):
        return _places_by_hash(ids, among)
    place_of_number = np.full(span, len(known))
    np.minimum.at(place_of_number, known - lowest, np.arange(len(known)))
    places = place_of_number[wanted - lowest]
    return np.where(places < len(known), places, -1)


def _texts(ids: pa.Array, rows: Array) -> list[str]:
    """The ids of some rows, without the apostrophe that guards a formula in a CSV."""
    texts = ids.take(arrow_numbers(rows)).to_pylist()
    return [without_formula_guard(text or "") for text in texts]


def _as_whole_numbers(ids: pa.Array) -> pa.Array | None:
    """The ids as integers, if that loses nothing."""
    if ids.null_count or not pc.all(pc.ascii_is_decimal(ids)).as_py():
        return None
    if to_numpy(pc.binary_length(ids), np.int32).max() > INT64_DIGITS:
        return None
    with_leading_zero = ids.filter(pc.starts_with(ids, "0"))[:2].to_pylist()
    if with_leading_zero not in ([], ["0"]):  # 01 and 1 must stay apart
        return None
    return ids.cast(pa.int64())


def _codes(ids: pa.Array) -> Array:
    """A code for each id, which only its repeats share."""
    numbers = _as_whole_numbers(ids)
    if numbers is None:
        return to_numpy(ids.dictionary_encode().indices, np.int32)
    return _places_of_numbers(numbers, numbers)


def require_distinct(ids: pa.Array, places: Array | None, path: Path) -> None:
    """Refuse an empty or a repeated id.

    `places` says where `locate` found the ids in another file, which spares comparing them again.
    """
    if places is None:
        places = _codes(ids)
    lengths = to_numpy(pc.binary_length(ids), np.int32)
    if not lengths.all():
        raise InputError(f"{path}: row {lengths.argmin() + 1} has no id; fill it in")
    if np.bincount(places).max() > 1:
        repeats = np.setdiff1d(np.arange(len(places)), first_of_each(places))
        row = repeats[0]
        raise InputError(
            f"{path}: the id {ids[row].as_py()!r} comes again in row {row + 1}; keep one"
        )
