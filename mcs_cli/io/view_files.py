"""Views that have files of their own, joined to a dataset's main table by id or else by order."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.frame import Cells, as_text_column, gap_mask, take_or_gap
from mcs_cli.data.roles import ID_NAME
from mcs_cli.data.source import Format
from mcs_cli.data.spelling import match_spellings
from mcs_cli.io import ids
from mcs_cli.io.matrices import open_npy
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Sheet, Stored

# A first column that is not named like an id is one if the files share this much of its values.
SHARED_IDS = 0.5


@dataclass(frozen=True)
class JoinedView:
    """A view's file, with its rows in the order of the main table's."""

    name: str
    sheet: Sheet
    columns: dict[str, Cells]  # without its id
    notes: list[str]


def open_view(path: Path, form: Format) -> Sheet:
    """A view's table or array. The settings that say where the main table lies are not its."""
    if suffix_of(path) == ".npy":
        return open_npy(path)
    return open_sheet(path, form.model_copy(update={"skip": None, "sheet": None}))


def join_view(name: str, view: Sheet, main: Sheet, as_text: Collection[str] = ()) -> JoinedView:
    """Line a view's rows up with the main table's. It is absent on the rows that it lacks.

    `as_text` names the columns that must not be parsed, by either of `prefixed` and their own.
    """
    text_columns = [own for own in view.names if own in as_text or prefixed(name, own) in as_text]
    notes = list(view.notes)
    keys = _id_columns(view, main)
    if keys is None:
        columns = view.read(text_columns).columns
        _require_equal_lengths(name, view, len(next(iter(columns.values()))), main)
        notes.append(f"matched {view.path.name} to the rows by their order, as no id is shared")
        return JoinedView(name, view, columns, notes)

    own_key, main_key = keys
    stored = view.columns([own_key, *text_columns])
    own_ids = ids.as_ids(stored.pop(own_key))
    ids.require_distinct(own_ids, None, view.path)
    rows = ids.locate(ids.as_ids(main.columns([main_key])[main_key]), own_ids)
    if rows.max() < 0:
        raise view.error(
            f"none of its values of {own_key!r} is in {main.path.name}; give both the same ids"
        )
    notes.append(f"joined {view.path.name} by {own_key!r}")
    unused = len(own_ids) - len(np.unique(rows[rows >= 0]))
    if unused:
        notes.append(f"left out {unused:,} row(s) of {view.path.name}, whose ids are in no other")
    columns = {own: take_or_gap(cells, rows) for own, cells in view.frame(stored).columns.items()}
    return JoinedView(name, view, columns, notes)


def prefixed(view: str, column: str) -> str:
    """A column's name in the joined table, if its own would not do."""
    return f"{view}.{column}"


def with_columns(main: Sheet, columns: Mapping[str, Cells], notes: list[str]) -> Sheet:
    """The main sheet with further columns and notes."""
    width = len(main.names)

    def read_columns(as_text: Collection[int]) -> list[Stored]:
        own_places = [place for place in as_text if place < width]
        return [*main.read_columns(own_places), *columns.values()]

    names = [*main.names, *columns]
    return replace(main, names=names, read_columns=read_columns, notes=main.notes + notes)


def count_rows(sheet: Sheet) -> int:
    return len(next(iter(sheet.columns().values())))


def _id_columns(view: Sheet, main: Sheet) -> tuple[str, str] | None:
    """The view's id column and the main table's, if both have one."""
    if not view.has_header or not main.has_header:
        return None
    lookup = main.lookup()
    own_ids = [name for name in view.names if ID_NAME.fullmatch(name)]
    shared = [name for name in own_ids if lookup.find(name)]
    if shared:
        # Of a patient's id and a visit's, only the second tells the rows apart.
        key = max(shared, key=lambda name: _count_distinct(view, name))
        return key, lookup.require(key)

    first = view.names[0]
    if lookup.find(first) and _is_shared_key(view, first, main, lookup.require(first)):
        return first, lookup.require(first)
    main_ids = [name for name in main.names if ID_NAME.fullmatch(name)]
    if own_ids and main_ids:
        return own_ids[0], main_ids[0]
    return None


def _count_distinct(sheet: Sheet, name: str) -> int:
    return len(ids.as_ids(sheet.columns([name])[name]).unique())


def _is_shared_key(view: Sheet, own_name: str, main: Sheet, main_name: str) -> bool:
    """Whether a column's values are all distinct in the view, and mostly in the main table too."""
    own_ids = ids.as_ids(view.columns([own_name])[own_name])
    if len(own_ids.unique()) < len(own_ids):
        return False
    main_ids = ids.as_ids(main.columns([main_name])[main_name])
    found = np.count_nonzero(ids.locate(main_ids, own_ids) >= 0)
    return bool(found > SHARED_IDS * min(len(own_ids), len(main_ids)))


def _require_equal_lengths(name: str, view: Sheet, rows: int, main: Sheet) -> None:
    main_rows = count_rows(main)
    if rows == main_rows:
        return
    if suffix_of(view.path) == ".npy":
        remedy = "give it a row for each, with NaN where it is absent"
    else:
        remedy = "give both files a column `id` to join them by"
    raise view.error(
        f"the view {name!r} has {rows:,} rows, and {main.path.name} has {main_rows:,}; {remedy}"
    )


def agreement(cells: Cells, other: Cells) -> Array:
    """Whether two columns have the same value, on each row where both have one."""
    words = as_text_column(cells).merged()
    other_words = as_text_column(other).merged()
    codes = words.by_row(match_spellings(other_words.spellings, words.spellings), -1)
    are_filled = ~gap_mask(words) & ~gap_mask(other_words)
    return (codes == other_words.codes)[are_filled]
