"""New rows for a model that has views, which may come in several files and may lack some."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import Cells, ColumnLookup
from mcs_cli.data.schema import Schema
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet, suffix_of
from mcs_cli.io.sheet import Expected, Sheet
from mcs_cli.io.view_files import count_rows, join_view, open_view, prefixed, with_columns


def open_with_views(
    path: Path, form: Format, schema: Schema, expected: Expected, files: Mapping[str, Path]
) -> Sheet:
    """The main table with the views' files joined to it, and with gaps for views that it lacks.

    `path` may itself be one of the `files`, which then gives the rows their order and their ids.
    """
    if path in files.values():
        main = open_view(path, form)
    else:
        main = open_sheet(path, form, _without_views(expected, schema, files))

    columns: dict[str, Cells] = {}
    notes = []
    names = list(main.names)
    for view, file in files.items():
        sheet = main if file == path else open_view(file, form)
        _refuse_wider_array(view, sheet, schema)
        if file == path:
            names = [_name_in_training(schema, view, name) or name for name in names]
            continue
        joined = join_view(view, sheet, main, schema.spelt)
        notes += joined.notes
        for own, cells in joined.columns.items():
            name = _name_in_training(schema, view, own)
            if name is not None:
                columns[name] = cells
    if path in files.values():
        main = replace(main, names=names, header_line=1)
    if not main.has_header:  # its columns are then known only by their number
        return with_columns(main, columns, notes)

    _require_whole_views(schema, files, [*names, *columns])
    lookup = ColumnLookup([*names, *columns], path, taken=schema.header)
    lacking = schema.columns_of_lacking_views(lookup.find)
    if lacking:
        columns.update(dict.fromkeys(lacking, np.full(count_rows(main), np.nan)))
    return with_columns(main, columns, notes)


def _without_views(expected: Expected, schema: Schema, files: Mapping[str, Path]) -> Expected:
    """What may be assumed of the main table, which lacks the columns that are in other files."""
    elsewhere = {name for view in files for name in schema.views[view]}
    names = [name for name in expected.names if name not in elsewhere]
    header = [name for name in expected.header if name not in elsewhere]
    return replace(expected, names=names, header=header)


def _name_in_training(schema: Schema, view: str, column: str) -> str | None:
    """What the model calls a column of a view's file, or None if it does not use it."""
    for name in (prefixed(view, column), column):
        if name in schema.views[view]:
            return name
    return None


def _refuse_wider_array(view: str, sheet: Sheet, schema: Schema) -> None:
    """Refuse another embedding than training's, whose first columns would be read in silence."""
    last = prefixed(view, sheet.names[-1])
    if suffix_of(sheet.path) == ".npy" and last not in schema.header:
        raise sheet.error(
            f"it has {len(sheet.names):,} columns, and the view {view!r} had "
            f"{len(schema.views[view]):,}; give it as it was in training"
        )


def _require_whole_views(schema: Schema, files: Mapping[str, Path], names: list[str]) -> None:
    """Refuse a view's file that lacks columns, as it would otherwise pass for an absent view."""
    given = set(names)
    for view, file in files.items():
        lacking = [name for name in schema.views[view] if name not in given]
        if lacking:
            raise InputError(
                f"{file} lacks {len(lacking):,} of the {len(schema.views[view]):,} columns of the "
                f"view {view!r}, such as {lacking[0]!r}; give it as it was in training"
            )
