"""pandas and polars frames as ours, so that their columns get the kinds that a file's would."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from mcs_cli.core.errors import InputError
from mcs_cli.data.features import Features
from mcs_cli.data.frame import (
    TIME,
    Cells,
    ColumnLookup,
    FormatDeclarations,
    Frame,
    TextColumn,
    cells_from_values,
)
from mcs_cli.data.kinds import SpellingOverrides
from mcs_cli.data.schema import Schema, Warned, with_missing_emptied
from mcs_cli.data.spelling import as_text

if TYPE_CHECKING:
    import pandas as pd

AnyDataFrame = Any  # of pandas or of polars, which is no dependency and so cannot be named here

MOST_CODES = 20  # a column of text with up to this many whole numbers is one of categories
FEW_ROWS = 8  # up to here, pandas takes longer to hand over columns than a model to predict


def is_dataframe(table: object) -> bool:
    """Whether an object is a DataFrame. Its library is not imported to find out."""
    library = type(table).__module__
    return library.startswith(("pandas", "polars", "geopandas")) and hasattr(table, "columns")


def records_as_dataframe(rows: Any) -> Any:
    """Records, or one record, as a DataFrame. Anything else is left as it is."""
    records = [rows] if _is_record(rows) else rows
    if not isinstance(records, list | tuple) or not records or not _is_record(records[0]):
        return rows
    if not all(_is_record(record) for record in records):
        raise InputError("X mixes records with other rows; give each row as a dict")

    import pandas as pd

    dicts = [dict(record) for record in records]
    table = pd.DataFrame(dicts)
    for name, series in table.items():
        if series.dtype == object and not all(map(pd.api.types.is_scalar, series)):
            raise InputError(f"{name!r} of X holds a list or a dict; give one value for each key")
    return table


def _is_record(row: object) -> bool:
    """Whether a row is a dict, or a pandas Series that is indexed by column names."""
    if type(row).__name__ == "Series" and hasattr(row, "iloc"):
        return all(isinstance(key, str) for key in getattr(row, "index", ()))
    is_sparse_matrix = hasattr(row, "toarray")  # SciPy has one that is a dict too
    return isinstance(row, Mapping) and not is_sparse_matrix


def frame_from_dataframe(table: AnyDataFrame) -> Frame:
    """A training table as a frame, which declares the columns that its types make nominal."""
    columns = {}
    nominal = set()
    for label, series in _as_pandas(table).items():
        name = str(label)
        columns[name] = _cells_of_series(series)
        if series.dtype.name == "category" or _are_codes(columns[name]):
            nominal.add(name)
    return Frame(columns, "X", declared=FormatDeclarations(nominal=frozenset(nominal)))


def _are_codes(cells: Cells) -> bool:
    """Whether a column is a few whole numbers that the user has chosen to hold as text."""
    if not isinstance(cells, TextColumn) or not 0 < len(cells.spellings) <= MOST_CODES:
        return False
    return all(text.isdecimal() for text in cells.spellings)


def features_from_dataframe(
    table: AnyDataFrame, schema: Schema, by_name: bool, warned: Warned
) -> Features:
    """The features of new rows. Their columns are found by name, or are training's in order."""
    names = [str(label) for label in table.columns]
    places = _find_columns(names, schema, by_name)
    table = _as_pandas(table)
    if not len(table):
        raise InputError("X has no rows")

    columns = {}
    if len(table) <= FEW_ROWS:
        values = table.to_numpy(object, na_value=None)
        for name, place in zip(schema.names, places, strict=True):
            columns[name] = cells_from_values(values[:, place].tolist())
    else:
        for name, place in zip(schema.names, places, strict=True):
            columns[name] = _cells_of_series(table.iloc[:, place])
    frame = with_missing_emptied(Frame(columns, "X"), schema.missing)
    return schema.features(schema.read(frame, SpellingOverrides(), warned))


def _find_columns(names: list[str], schema: Schema, by_name: bool) -> list[int]:
    """Where each of the schema's columns is in a table whose columns have these names."""
    if by_name:
        lookup = ColumnLookup(names, "X")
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


def _as_pandas(table: AnyDataFrame) -> "pd.DataFrame":
    return table if hasattr(table, "iloc") else table.to_pandas()


def _cells_of_series(series: "pd.Series") -> Cells:
    """A pandas column as numbers, times or text."""
    kind = series.dtype.kind
    if kind == "M":  # times, which keep their local hour
        return series.dt.tz_localize(None).to_numpy().astype(TIME)
    if kind == "m":  # durations
        return series.dt.total_seconds().to_numpy(float)
    if kind in "fiu":
        return np.array(series.to_numpy(float, na_value=np.nan))

    # Objects may be anything, and only the distinct ones need a look.
    codes, distinct = series.factorize()
    values = distinct.tolist()
    cells = cells_from_values([*values, None])  # a gap's code, -1, finds the last
    if isinstance(cells, TextColumn) or series.dtype.name == "category":
        return TextColumn.of(codes, map(as_text, values))
    return cells[codes]
