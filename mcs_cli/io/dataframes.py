"""pandas and polars frames as ours, so that their columns get the kinds that a file's would."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.features import Features
from mcs_cli.data.frame import (
    DURATION,
    TIME,
    Cells,
    ColumnLookup,
    FormatDeclarations,
    Frame,
    TextColumn,
    cells_from_values,
    has_long_integers,
)
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.schema import Schema, Warned, with_missing_emptied
from mcs_cli.data.spelling import as_text
from mcs_cli.data.zones import zoning_of
from mcs_cli.io.sheet import distinct_names

if TYPE_CHECKING:
    import pandas as pd

AnyDataFrame = Any  # of pandas or of polars, which is no dependency and so cannot be named here

MOST_CODES = 20  # a column of text with up to this many whole numbers is one of categories
FEW_ROWS = 8  # up to here, pandas takes longer to hand over columns than a model to predict


def is_dataframe(table: object) -> bool:
    """Whether an object is a DataFrame. Its library is not imported to find out."""
    library = type(table).__module__
    return library.startswith(("pandas", "polars", "geopandas")) and hasattr(table, "columns")


def records_as_dataframe(rows: Any, needs_types: bool = True) -> Any:
    """Records, or one record, as a DataFrame. Anything else is left as it is.

    Unless it `needs_types`, a few records stay objects, as pandas is slow to infer their types.
    """
    records = [rows] if _is_record(rows) else rows
    if not isinstance(records, list | tuple) or not records or not _is_record(records[0]):
        return rows
    if not all(_is_record(record) for record in records):
        raise InputError("X mixes records with other rows; give each row as a dict")

    import pandas as pd

    dicts = [dict(record) for record in records]
    if len(dicts) <= FEW_ROWS and not needs_types:
        for record in dicts:
            for name, value in record.items():
                _require_scalars(name, [value])
        return pd.DataFrame(dicts, dtype=object)
    table = pd.DataFrame(dicts)
    for name, series in table.items():
        if series.dtype == object:
            _require_scalars(name, series)
    return table


def _require_scalars(name: object, values: Iterable[object]) -> None:
    import pandas as pd

    if not all(map(pd.api.types.is_scalar, values)):
        raise InputError(f"{name!r} of X holds a list or a dict; give one value for each key")


def _is_record(row: object) -> bool:
    """Whether a row is a dict, or a pandas Series that is indexed by column names."""
    if type(row).__name__ == "Series" and hasattr(row, "iloc"):
        return all(isinstance(key, str) for key in getattr(row, "index", ()))
    is_sparse_matrix = hasattr(row, "toarray")  # SciPy has one that is a dict too
    return isinstance(row, Mapping) and not is_sparse_matrix


def frame_from_dataframe(table: AnyDataFrame) -> Frame:
    """A training table as a frame, which declares the columns that its types make nominal."""
    columns = [series for _, series in _as_pandas(table).items()]
    series_by_name = dict(zip(_names_of(table), columns, strict=True))
    frame = _frame_of(series_by_name)
    nominal = set()
    for name, series in series_by_name.items():
        is_text = series.dtype.kind not in "iu"  # very long integers are spelt out too
        if series.dtype.name == "category" or (is_text and _are_codes(frame.columns[name])):
            nominal.add(name)
    return replace(frame, declared=FormatDeclarations(nominal=frozenset(nominal)))


def _frame_of(series_by_name: Mapping[str, "pd.Series"]) -> Frame:
    columns = {}
    zonings = {}
    for name, series in series_by_name.items():
        columns[name] = cells_of_series(series)
        if series.dtype.kind == "M" and series.dt.tz is not None:
            zonings[name] = zoning_of(series)
    return Frame(columns, "X", zonings=zonings)


def _are_codes(cells: Cells) -> bool:
    """Whether a column is a few whole numbers that the user has chosen to hold as text."""
    if not isinstance(cells, TextColumn) or not 0 < len(cells.spellings) <= MOST_CODES:
        return False
    return all(text.isdecimal() for text in cells.spellings)


def features_from_dataframe(
    table: AnyDataFrame, schema: Schema, by_name: bool, warned: Warned
) -> Features:
    """The features of new rows. Their columns are found by name, or are training's in order."""
    if by_name and schema.views and schema.header:
        table = _with_lacking_views(_as_pandas(table), schema)
    places = _find_columns(_names_of(table), schema, by_name)
    table = _as_pandas(table)
    if not len(table):
        raise InputError("X has no rows")

    place_of = dict(zip(schema.names, places, strict=True))
    if len(table) <= FEW_ROWS:
        values = table.to_numpy(object, na_value=None)
        columns = {}
        for name, place in place_of.items():
            columns[name] = cells_from_values(values[:, place].tolist())
        frame = Frame(columns, "X")
    else:
        frame = _frame_of({name: table.iloc[:, place] for name, place in place_of.items()})
    frame = with_missing_emptied(frame, schema.missing)
    return schema.features(schema.read(frame, SpellingOverrides(), warned))


def _with_lacking_views(table: "pd.DataFrame", schema: Schema) -> "pd.DataFrame":
    """The table with gaps for the columns of each view that it wholly lacks."""
    lookup = ColumnLookup(_names_of(table), "X", taken=schema.header)
    lacking = schema.columns_of_lacking_views(lookup.find)
    if not lacking:
        return table
    return table.reindex(columns=[*table.columns, *lacking])


def _find_columns(names: list[str], schema: Schema, by_name: bool) -> list[int]:
    """Where each of the schema's columns is in a table whose columns have these names."""
    if by_name:
        lookup = ColumnLookup(names, "X", taken=schema.header)
        # Without a header, training had an array, whose made-up names a table need not have.
        if schema.header or all(lookup.find(name) for name in schema.names):
            names_in_table = [lookup.require(name) for name in schema.names]
            return _places_of(names_in_table, names)

    # The table has all of training's columns, or only those that give features.
    for layout in (schema.header, schema.names):
        if len(layout) == len(names):
            return _places_of(schema.names, layout)
    raise InputError(f"X has {len(names)} features, but the model expects {len(schema.names)}")


def _places_of(wanted: list[str], names: list[str]) -> list[int]:
    """Where each wanted name is among `names`. `list.index` would be slow on a wide table."""
    place_of = {name: place for place, name in enumerate(names)}
    return [place_of[name] for name in wanted]


def _names_of(table: AnyDataFrame) -> list[str]:
    return distinct_names([str(label) for label in table.columns])


def _as_pandas(table: AnyDataFrame) -> "pd.DataFrame":
    return table if hasattr(table, "iloc") else table.to_pandas()


def cells_of_series(series: "pd.Series") -> Cells:
    """A pandas column as numbers, times, durations or text."""
    kind = series.dtype.kind
    if kind == "M":
        return series.dt.tz_localize(None).to_numpy(TIME, na_value=np.datetime64("NaT", "s"))
    if kind == "m":
        return series.to_numpy(DURATION, na_value=np.timedelta64("NaT", "us"))
    if kind in "fiu":
        floats = np.array(series.to_numpy(float, na_value=np.nan))
        if kind == "f" or not has_long_integers(floats):
            return floats

    # Objects may be anything, and only the distinct ones need a look.
    codes, distinct = series.factorize()
    values = distinct.tolist()
    cells = cells_from_values([*values, None])  # a gap's code, -1, finds the last
    if isinstance(cells, TextColumn) or series.dtype.name == "category":
        return TextColumn.of(codes, map(as_text, values))
    return cells[codes]
