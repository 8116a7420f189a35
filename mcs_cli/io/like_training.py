"""Reading another file of a table in the way that its training file was read."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError
from mcs_cli.data.frame import ColumnLookup, Frame
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.schema import Schema, with_missing_emptied
from mcs_cli.data.source import Format
from mcs_cli.io.reading import open_sheet
from mcs_cli.io.sheet import Expected, Sheet

MOST_ABSENT_NAMES = 10  # that a message lists


def open_like_training(
    path: Path,
    form: Format,
    schema: Schema,
    classes: Sequence[str],
    view_files: Mapping[str, Path] | None = None,
) -> Sheet:
    """Open another file of a table, with its columns under the names that they had in training.

    The files of any views are joined to it. A view of which no column is given is absent.
    """
    view_files = view_files or {}
    try:
        return _open_with_names(path, form, schema, classes, view_files)
    except InputError as first_error:
        # Training's own settings come second: on a clean file, its `skip` would lose rows.
        if not schema.layout:
            raise
        given = form.model_dump(include=set(Format.model_fields), exclude_none=True)
        try:
            layout = Format.parse(schema.layout | given)
            return _open_with_names(path, layout, schema, classes, view_files)
        except InputError:
            raise first_error from None


def _open_with_names(
    path: Path, form: Format, schema: Schema, classes: Sequence[str], view_files: Mapping[str, Path]
) -> Sheet:
    if schema.views:
        from mcs_cli.io.new_views import open_with_views

        sheet = open_with_views(path, form, schema, _expectations(schema, classes), view_files)
    else:
        sheet = open_sheet(path, form, _expectations(schema, classes))
    if not sheet.has_header:
        sheet.names = _names_by_width(sheet, schema)

    lookup = ColumnLookup(sheet.names, sheet.path, taken=schema.header)
    name_in_file = {name: lookup.find(name) for name in schema.header or schema.names}
    absent = [name for name in schema.names if not name_in_file.get(name)]
    if absent:
        listed = ", ".join(map(repr, absent[:MOST_ABSENT_NAMES]))
        raise sheet.error(
            f"it lacks the column(s) {listed}; add them under the names that they had in training"
        )

    name_in_training = {}
    for training_name, file_name in name_in_file.items():
        if file_name and file_name != training_name:
            name_in_training[file_name] = training_name
    sheet.names = [name_in_training.get(name, name) for name in sheet.names]
    return sheet


def read_like_training(frame: Frame, form: Format, schema: Schema) -> list[Array]:
    """The values of the schema's columns in another file's frame, read as training's were."""
    missing = schema.missing + (form.missing or [])
    if form.missing is not None and not any(form.missing):  # the user wants no such words at all
        missing = []
    overrides = SpellingOverrides(form.decimal, form.dates)
    return schema.read(with_missing_emptied(frame, missing), overrides)


def _expectations(schema: Schema, classes: Sequence[str]) -> Expected:
    """What a reader may assume of another file of the schema's table."""
    words = set(classes)
    for column in schema.columns:
        words.update(column.categories or ())

    marks = {column.decimal for column in schema.columns}
    if "," in marks:
        decimal = ","
    elif "." in marks:
        decimal = "."
    else:
        decimal = None
    return Expected(
        schema.names,
        schema.header,
        frozenset(words),
        schema.encoding,
        decimal,
        schema.subheadings,
        skipped=Format.parse(schema.layout).skip or 0,
        text=schema.text,
    )


def _names_by_width(sheet: Sheet, schema: Schema) -> list[str]:
    """Names for a file with no header: all of training's, all but the target, or the features."""
    without_target = [name for name in schema.header if name != schema.target]
    for names in (schema.header, without_target, schema.names):
        if len(names) == len(sheet.names):
            return list(names)
    raise sheet.error(
        f"it has no header and {len(sheet.names)} columns, where training had "
        f"{len(schema.header)}; add a header row"
    )
