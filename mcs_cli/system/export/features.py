"""From the graph's inputs to the features, as `Schema.features` makes them."""

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.data.kinds import Column
from mcs_cli.data.numbers import parse_number
from mcs_cli.data.schema import Schema
from mcs_cli.data.spelling import match_spellings
from mcs_cli.system.export.graph import Graph, WideTable

CALENDAR_CYCLE = 146_097  # days in 400 years, after which the calendar repeats
WEEKDAY_OF_EPOCH = 3.0  # 1 January 1970 was a Thursday, and Monday is 0


def number_columns(schema: Schema) -> list[Column]:
    """The columns of the input `numbers`."""
    return [column for column in schema.columns if column.categories is None]


def add_features(table: WideTable, schema: Schema) -> Array:
    """Add the graph's inputs to the table, and return each feature's position in it."""
    graph = table.graph
    positions_of: dict[str, list[int]] = {}  # by the column's name

    numbers = number_columns(schema)
    if numbers:
        positions = table.add(_numbers(graph, numbers, schema.missing), len(numbers))
        for column, position in zip(numbers, positions, strict=True):
            positions_of[column.name] = [position]

    nominal = [column for column in schema.columns if column.categories is not None]
    if nominal:
        positions = table.add(_category_codes(graph, nominal), len(nominal))
        for column, position in zip(nominal, positions, strict=True):
            positions_of[column.name] = [position]

    dates = [column for column in numbers if column.parts]
    if dates:
        days = table.take(np.array([positions_of[column.name][0] for column in dates]))
        part_count = max(column.parts for column in dates)
        parts = [table.add(part(graph, days), len(dates)) for part in CALENDAR[:part_count]]
        for column, positions in zip(dates, np.transpose(parts), strict=True):
            positions_of[column.name].extend(positions[: column.parts])

    return np.concatenate([positions_of[column.name] for column in schema.columns])


def _numbers(graph: Graph, columns: list[Column], missing: list[str]) -> str:
    """The input `numbers`, with NaN for infinity and for a marker of gaps such as -999."""
    graph.inputs["numbers"] = (np.float64, ["rows", len(columns)])
    is_gap = graph.IsInf("numbers")
    heeds_markers = [column.kind == "number" and column.flag_of is None for column in columns]
    for marker in missing:
        number = parse_number(marker)
        if number is not None and number.point is not None:
            is_marker = graph.Equal("numbers", np.where(heeds_markers, number.point, np.nan))
            is_gap = graph.Or(is_gap, is_marker)
    return graph.Where(is_gap, np.nan, "numbers")


def _category_codes(graph: Graph, columns: list[Column]) -> str:
    """Each text's position among its column's categories, or NaN if it is none of them.

    One lookup numbers the texts of all columns, and a second finds each pair of text and column.
    """
    graph.inputs["categories"] = (object, ["rows", len(columns)])
    number_of_text = {"": 0}  # which is also the number of every unknown text
    pairs = [0]  # an operator's list may not be empty
    codes = [np.nan]
    for place, column in enumerate(columns):
        for text, code in _codes_by_spelling(column.categories or []).items():
            number = number_of_text.setdefault(text, len(number_of_text))
            pairs.append(number * len(columns) + place)
            codes.append(float(code))

    numbers = graph.LabelEncoder(
        "categories",
        keys_strings=list(number_of_text),
        values_int64s=list(number_of_text.values()),
        default_int64=0,
    )
    pair = graph.Add(graph.Mul(numbers, len(columns)), np.arange(len(columns)))
    found = graph.LabelEncoder(pair, keys_int64s=pairs, values_floats=codes, default_float=np.nan)
    return graph.cast(found, np.float64)


def _codes_by_spelling(categories: list[str]) -> dict[str, int]:
    """Each category's code, also as a caller's data frame may spell it: 7.0 for 7, or True."""
    spellings = []
    for category in categories:
        spellings += [category, category.lower(), category.upper(), category.capitalize()]
        if category.lstrip("-").isdecimal():
            spellings += [str(int(category)), f"{int(category)}.0"]
    codes = match_spellings(categories, spellings).tolist()
    return {text: code for text, code in zip(spellings, codes, strict=True) if code >= 0}


def _weekday(graph: Graph, days: str) -> str:
    return _remainder(graph, graph.Add(graph.Floor(days), WEEKDAY_OF_EPOCH), 7.0)


def _month(graph: Graph, days: str) -> str:
    # A table for one cycle of the calendar gives the month of any day.
    dates = np.arange(CALENDAR_CYCLE).astype("datetime64[D]")
    months_since_epoch = dates.astype("datetime64[M]").astype(int)
    month_of_day = (months_since_epoch % 12 + 1).astype(np.uint8)

    day_of_cycle = _remainder(graph, graph.Floor(days), float(CALENDAR_CYCLE))
    is_missing = graph.IsNaN(days)
    index = graph.cast(graph.Where(is_missing, 0.0, day_of_cycle), np.int64)
    month = graph.cast(graph.Gather(month_of_day, index), np.float64)
    return graph.Where(is_missing, np.nan, month)


def _hour(graph: Graph, days: str) -> str:
    return graph.Mul(graph.Sub(days, graph.Floor(days)), 24.0)


CALENDAR = [_weekday, _month, _hour]  # the parts of a date, from its days since 1970


def _remainder(graph: Graph, values: str, divisor: float) -> str:
    """Python's `values % divisor`. ONNX's Mod would be negative for the days before 1970."""
    quotient = graph.Floor(graph.Div(values, divisor))
    return graph.Sub(values, graph.Mul(quotient, divisor))
