"""Joining the tables of a sweep's levels into one, with a column for each swept option."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mcs_cli.registry.components import short_text
from mcs_cli.report.table import Row, Table, text_row
from mcs_cli.results.levels import Level


def across_levels(
    levels: Sequence[Level], table_of: Callable[[Level], Table | None]
) -> list[Table]:
    """Each level's table: as one, if they have the same columns, and else one after another."""
    shown = []
    for level in levels:
        table = table_of(level)
        if table is not None and table.rows:
            shown.append((level, table))
    if not any(level.condition for level in levels):
        return [table for _, table in shown]
    if not shown:
        return []

    first_level, first = shown[0]
    for level, table in shown:
        same_options = level.condition.keys() == first_level.condition.keys()
        if not same_options or table.header != first.header or table.title != first.title:
            return [_titled(level, table) for level, table in shown]
    if first.header[0] == "Method" and "Rank" in first.header:  # each level has its own order
        return [_titled(level, table) for level, table in shown]
    return [_joined(shown)]


def _titled(level: Level, table: Table) -> Table:
    """A level's own table, whose title names the level."""
    full_title = table.full_title and f"{table.full_title}, at {level.in_words}"
    return replace(table, title=f"{table.title}, at {level.in_words}", full_title=full_title)


def _joined(shown: list[tuple[Level, Table]]) -> Table:
    first_level, first = shown[0]
    options = list(first_level.condition)
    rows = _interleaved([(level, table.rows) for level, table in shown])
    footer = _interleaved([(level, table.footer) for level, table in shown])
    # The level follows the dataset, or whatever else the first column names.
    header = [first.header[0], *options, *first.header[1:]]
    return replace(
        first,
        header=header,
        rows=rows,
        footer=footer,
        notes=_notes(shown),
        label_columns=first.label_columns + len(options),
    )


def _interleaved(rows_of_levels: list[tuple[Level, list[Row]]]) -> list[Row]:
    """All levels' rows, each with its level's values. Those of one dataset come together."""
    rows_by_first_cell: dict[str, list[Row]] = {}
    for level, rows in rows_of_levels:
        values = text_row(*map(short_text, level.condition.values()))
        for row in rows:
            rows_by_first_cell.setdefault(row[0].text, []).append([row[0], *values, *row[1:]])
    interleaved = []
    for rows in rows_by_first_cell.values():
        interleaved += rows
    return interleaved


def _notes(shown: list[tuple[Level, Table]]) -> list[str]:
    """The notes that hold at every level, once, and then a paragraph of each level's own."""
    _, first = shown[0]
    shared = []
    for note in first.notes:
        if all(note in table.notes for _, table in shown):
            shared.append(note)
    notes = list(shared)
    for level, table in shown:
        own = [note for note in table.notes if note not in shared]
        if own:
            notes.append(f"At {level.in_words}: {' '.join(own)}")
    return notes
